"""Which modules are compiled, and whether the compiled ones are of today's source.

setup.py reads this file too, so it imports nothing of the package.
"""

import os
import sys
import warnings
import zlib
from functools import cache
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader
from pathlib import Path

_PACKAGE = Path(__file__).parent
_HOT = ["kernel", "stats", "components", "space", "net", "rounds", "simulation"]
_COLD = b"# Not compiled:"  # a module's way to stay out, followed by its reason
STAMP = "_built_from.txt"


def hot_files() -> list[Path]:
    """Return the source files that are compiled."""
    files = sorted(file for package in _HOT for file in (_PACKAGE / package).rglob("*.py"))
    return [file for file in files if file.name != "__init__.py" and _COLD not in file.read_bytes()]


def source_stamp() -> str:
    """Return the stamp of an extension that was built from this source, for this Python."""
    checksum = 0
    for file in hot_files():
        checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"{checksum:08x} {sys.implementation.cache_tag}"


@cache
def why_uncompiled() -> str | None:
    """Return why the extension is not in use, or None if it is."""
    stamp = _PACKAGE / STAMP
    if os.environ.get("TICKWIRE_PURE"):
        return "TICKWIRE_PURE is set"
    if not stamp.exists():
        return "it was installed without a C compiler or Python's headers"
    if stamp.read_text() != source_stamp():
        return "its source has changed since it was compiled"
    return None


def shun_stale_extension() -> None:
    """Make the package load from source alone, unless the extension is there and current."""
    if why_uncompiled():
        for folder in {_PACKAGE, *(file.parent for file in hot_files())}:
            finder = FileFinder(str(folder), (SourceFileLoader, SOURCE_SUFFIXES))
            sys.path_importer_cache[str(folder)] = finder


@cache
def warn_if_slow() -> None:
    if why_uncompiled() and not os.environ.get("TICKWIRE_PURE"):
        warnings.warn(
            f"tickwire runs uncompiled, as {why_uncompiled()}. The results are the same, but it "
            "is some 40 times slower. Install it again with a compiler at hand.",
            RuntimeWarning,
            stacklevel=4,
        )
