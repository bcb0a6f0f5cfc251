"""Saves results so that they appear whole or not at all, and replace nothing unasked."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from tickwire.kernel.errors import InputError
from tickwire.kernel.names import numbered
from tickwire.results import omnetpp, tables

if TYPE_CHECKING:
    from tickwire.results.results import Results

FORMATS = (*tables.FORMATS, "omnetpp")


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}", hint=f"Use one of {', '.join(FORMATS)}")


def file_name(name: str) -> str:
    """Return `name` with only such characters as are safe in a file's name."""
    return re.sub(r"[^\w#=,+.-]|^\.|\.$", "_", name)


def save(
    results: Results,
    folder: Path,
    format: str,
    name: str,
    overwrite: bool,
    about: Mapping[str, str],
    variables: Mapping[str, str],
) -> list[Path]:
    check_format(format)
    name = file_name(name)
    suffixes = [".sca", ".vec"] if format == "omnetpp" else [""]
    folder.mkdir(parents=True, exist_ok=True)
    if overwrite and (format == "omnetpp" or tables.can_replace(folder / name, format)):
        staging = Path(tempfile.mkdtemp(prefix=f".{name}.", suffix=".partial", dir=folder))
    else:
        name, staging = _reserve(folder, name, suffixes)
    try:
        drafts = [staging / f"{name}{suffix}" for suffix in suffixes]
        if format == "omnetpp":
            omnetpp.write(results, drafts[0], drafts[1], about, variables)
        else:
            tables.write(results, drafts[0], format, about, variables)
        return [_publish(draft, folder / draft.name) for draft in drafts]
    finally:
        shutil.rmtree(staging)


def _reserve(folder: Path, name: str, suffixes: list[str]) -> tuple[str, Path]:
    """Find a free name. Its staging folder also keeps other processes from choosing it."""
    for candidate in numbered(name):
        staging = folder / f".{candidate}.partial"
        try:
            staging.mkdir()
        except FileExistsError:
            continue
        if not any((folder / f"{candidate}{suffix}").exists() for suffix in suffixes):
            break
        staging.rmdir()
    return candidate, staging


def _publish(draft: Path, target: Path) -> Path:
    if not (draft.is_dir() and target.is_dir()):
        return draft.replace(target)
    # File by file, so that whatever else the user keeps in that folder stays.
    for earlier in tables.files_in(target):
        (target / earlier).unlink(missing_ok=True)
    for file in tables.files_in(draft)[::-1]:
        (draft / file).replace(target / file)
    return target
