"""Tells the user's own files and modules from those of Python, packages and the system."""

# Not compiled: it is off the hot path.

import os
import sys
import sysconfig
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType


@cache
def _foreign_folders() -> tuple[str, ...]:
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    system = ["/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share"]
    folders = [str(Path(__file__).parent.parent), str(Path(caches, "tickwire")), *python, *system]
    return tuple(os.path.realpath(folder) + os.sep for folder in folders)


@cache
def is_own(path: str) -> bool:
    real = os.path.realpath(path)
    # A cluster's module system puts other environments' packages on the path.
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(real).parts)
    return not (is_installed or (real + os.sep).startswith(_foreign_folders()))


def source_of(module: object) -> str:
    """Return the .py file that a module came from, or ""."""
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) and file.endswith(".py") else ""


def is_own_module(name: str | None) -> bool:
    """Tell whether a module is the user's source: a script, a notebook or a file beside them."""
    module = sys.modules.get(name or "")
    if name == "__main__" or module is None:
        return True
    return bool(source := source_of(module)) and is_own(source)


def forget(modules: Mapping[str, ModuleType]) -> None:
    """See that the next import of each of these modules runs its file again."""
    for name, module in modules.items():
        if sys.modules.get(name) is module:
            del sys.modules[name]
            package, _, last = name.rpartition(".")
            if getattr(sys.modules.get(package), "__dict__", {}).get(last) is module:
                delattr(sys.modules[package], last)
