"""Which files are the user's own, and which of them a model reads."""

import hashlib
import importlib.util
import os
import sys
import sysconfig
import traceback
from functools import cache
from pathlib import Path
from typing import Any

import tickwire

_PACKAGE = Path(tickwire.__file__).resolve().parent


@cache
def _foreign_folders() -> tuple[str, ...]:
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    system = ["/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share"]
    folders = [str(_PACKAGE), str(Path(caches, "tickwire")), *python, *system]
    return tuple(os.path.realpath(folder) + os.sep for folder in folders)


@cache
def is_own(path: str) -> bool:
    """Tell a path of the user's from one of Python, an installed package or the system."""
    real = os.path.realpath(path)
    # A cluster's module system puts other environments' packages on the path.
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(real).parts)
    return not (is_installed or (real + os.sep).startswith(_foreign_folders()))


def is_own_module(name: str | None) -> bool:
    """Tell whether a module is the user's source: a script, a notebook or a file beside them."""
    module = sys.modules.get(name or "")
    if name == "__main__" or module is None:
        return True
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and file.endswith(".py") and is_own(file)


def file_digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


@cache
def release_digest() -> str:
    """Return tickwire's version, a digest that tells apart edited copies, and Python's."""
    source = b"".join(file.read_bytes() for file in sorted(_PACKAGE.rglob("*.py")))
    digest = hashlib.sha256(source).hexdigest()[:16]
    return f"{tickwire.__version__} {digest} {sys.implementation.cache_tag}"


def _is_only_looked_at() -> bool:
    """Tell whether source is opened for a traceback, or to look for a class, and not to be run."""
    callers = (
        frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    return any(name in ("linecache", "tickwire.scenario.source") for name in callers)


class Watcher:
    """Notes each of the user's files that this process reads. It cannot be removed again."""

    def __init__(self) -> None:
        self._read: dict[Path, str] | None = None
        self._written: set[Path] = set()
        self._digests: dict[tuple[Path, int, int], str | None] = {}
        sys.addaudithook(self._on_event)

    def start(self) -> None:
        self._read = {}

    def stop(self) -> dict[Path, str]:
        """Return the files read since `start`, each with its digest at that moment."""
        read, self._read = self._read or {}, None
        return {path: digest for path, digest in read.items() if path not in self._written}

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._read is not None and not isinstance(arguments[0], int):
            read, self._read = self._read, None  # so as not to see our own reading
            try:
                self._note(os.fsdecode(arguments[0]), arguments[2], read)
            finally:
                self._read = read

    def _note(self, name: str, flags: int, read: dict[Path, str]) -> None:
        if name.endswith(".pyc") and "__pycache__" in name:
            name = importlib.util.source_from_cache(name)
        path = Path(os.path.abspath(name))  # noqa: PTH100, as it drops each ".."
        if not is_own(str(path)) or (path.suffix == ".py" and _is_only_looked_at()):
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
        elif path.is_file():
            status = path.stat()
            version = (path, status.st_mtime_ns, status.st_size)
            if version not in self._digests:
                self._digests[version] = file_digest(path)
            if digest := self._digests[version]:
                read.setdefault(path, digest)
