"""The files that a run depends on, and their digests."""

import builtins
import hashlib
import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache, update_wrapper
from pathlib import Path
from typing import Any, Self

import tickwire
from tickwire.kernel.own_code import is_own

_open = open


def absolute(name: str | os.PathLike[str]) -> Path:
    return Path(os.path.abspath(name))  # noqa: PTH100, as it drops each ".."


def file_digest(path: Path) -> str | None:
    """Return the digest of a regular file that can be read."""
    if path.is_file():
        with suppress(OSError), _open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def own_digests(names: Iterable[str | os.PathLike[str]]) -> dict[Path, str]:
    """Return the digests of those names that are files of the user's."""
    paths = [absolute(name) for name in names if os.path.isfile(name)]  # noqa: PTH113, is faster
    versions = [(path, path.stat()) for path in paths if is_own(str(path))]
    found = {path: _digest_of(path, now.st_ctime_ns, now.st_mtime_ns) for path, now in versions}
    return {path: digest for path, digest in found.items() if digest}


@lru_cache(4096)
def _digest_of(path: Path, *_version: int) -> str | None:
    return file_digest(path)


@cache
def release_digest() -> str:
    """Return tickwire's version, a digest that tells apart edited copies, and Python's."""
    files = sorted(Path(tickwire.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    return f"{tickwire.__version__} {digest} {sys.implementation.cache_tag}"


class OpenedFiles:
    """Stands in for `open` inside `with`, and notes the user's files that go through it.

    One serves all runs of a process, since a library that is imported meanwhile may hold on to it.
    """

    def __init__(self) -> None:
        update_wrapper(self, _open)
        self.read: dict[Path, str] = {}
        """With its digest when it was first opened, each file that was read and not written."""
        self.written: set[Path] = set()

    def __enter__(self) -> Self:
        self.read, self.written = {}, set()
        vars(builtins)["open"] = vars(io)["open"] = self
        return self

    def __exit__(self, *_: object) -> None:
        vars(builtins)["open"] = vars(io)["open"] = _open

    def __call__(self, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        opened = _open(file, mode, *arguments, **options)
        if not isinstance(file, int):
            path = absolute(os.fsdecode(file))
            if not set(mode).isdisjoint("wax+"):
                self.written.add(path)
                self.read.pop(path, None)
            # Source is also opened to look for a class. It counts once it is imported.
            elif path.suffix != ".py" and path not in self.read and path not in self.written:
                self.read |= own_digests([path])
        return opened
