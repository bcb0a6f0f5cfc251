"""A study's folder, as it is written. See results/journal.py for how it is read."""

import itertools
import json
import linecache
import os
import shutil
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tickwire.kernel.errors import InputError, Place
from tickwire.results import journal, tables
from tickwire.results.files import file_name, writing_to
from tickwire.results.frames import SCHEMAS
from tickwire.results.stored import FORMAT_VERSION, read_description
from tickwire.results.study import StudyResults
from tickwire.study.own_files import file_digest
from tickwire.study.packing import mirrored
from tickwire.study.task import Outcome

_LARGEST_COPY = 64_000_000  # bytes; of a larger input, only the digest is kept
_COPIES, _STAGING = "model", ".partial"
_TABLES = [f"{table}.{format}" for table in ("runs", *SCHEMAS) for format in tables.FORMATS]


@contextmanager
def open_store(
    folder: Path, parts: Mapping[str, str], about: Mapping[str, Any], overwrite: bool
) -> Iterator[Store]:
    """Yield the store in `folder`, holding only runs of a model whose digests are `parts`."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder.with_name(f".{folder.name}.lock"), timeout=0)
    with writing_to(folder.parent):
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            hint = "Wait for it, or choose another folder with -o"
            problem = "another command is running this study"
            raise InputError(problem, Place(str(folder)), hint) from None
    try:
        with writing_to(folder):
            _make_way(folder, parts, overwrite)
            store = Store(folder, parts, about)
        yield store
    finally:
        shutil.rmtree(folder / _STAGING, ignore_errors=True)
        lock.release()


class Store:
    def __init__(self, folder: Path, parts: Mapping[str, str], about: Mapping[str, Any]) -> None:
        self.folder = folder.resolve()
        self.staging = self.folder / _STAGING
        """Where a run's files are written, before it is added."""
        self.staging.mkdir(parents=True, exist_ok=True)
        file = folder / journal.DESCRIPTION
        old = read_description(file) if file.exists() else {}
        self.id: str = old.get("id") or uuid.uuid4().hex
        self._description = {
            "format_version": FORMAT_VERSION,
            "id": self.id,
            **about,
            "parts": old.get("parts", {}) | dict(parts),
            "files": old.get("files", {}),
        }
        _write_json(file, self._description)
        self._lines = {line["name"]: line for line in journal.lines_of(folder)}
        for name in (journal.RUNS, journal.DETAILS):
            _end_line(folder / name)
        for name in _TABLES:  # they would lack the runs to come
            (folder / name).unlink(missing_ok=True)

    def has(self, name: str, format: str) -> bool:
        """Tell whether a run is stored in this format, with nothing of it lost or cut short."""
        line = self._lines.get(name)
        if line is None or line["format"] != format:
            return False
        files = line["files"].items()
        return sum(line["details"]) <= _size(self.folder / journal.DETAILS) and all(
            _size(journal.path_of(self.folder, file)) == size for file, size in files
        )

    def add(self, outcome: Outcome) -> None:
        assert outcome.line is not None
        with writing_to(self.folder):
            for file in outcome.line["files"]:
                target = journal.path_of(self.folder, file)
                target.parent.mkdir(exist_ok=True)
                (self.staging / file).replace(target)
            details = f'{{"study": "{self.id}", '.encode() + outcome.details[1:] + b"\n"
            offset = _append(self.folder / journal.DETAILS, details)
            line = outcome.line | {"details": [offset, len(details)]}
            _append(self.folder / journal.RUNS, json.dumps(line).encode() + b"\n")
        self._lines[line["name"]] = line

    def depend_on(self, read: Mapping[Path, str]) -> None:
        """Record the files that a run read. Refuse any that other runs saw otherwise."""
        known = self._description["files"]
        count = len(known)
        for path, digest in read.items():
            name = os.path.relpath(path, self.folder)
            if name not in known and (here := file_digest(path)):
                known[name] = here
                self.keep_copy(str(path))
            if known.get(name, digest) != digest:
                problem = "it changed while the study ran, or a worker has another copy of it"
                raise InputError(problem, Place(str(path)), "Give the same command again")
        if len(known) > count:
            with writing_to(self.folder):
                _write_json(self.folder / journal.DESCRIPTION, self._description)

    def keep_copy(self, source: str) -> None:
        """Copy one of the model's files, or a notebook's cell, into the folder."""
        path, copies = Path(source).absolute(), self.folder / _COPIES
        is_near = path.is_relative_to(Path.cwd())
        copy = (
            copies / path.relative_to(Path.cwd()) if is_near else mirrored(path, copies / "_root")
        )
        with writing_to(self.folder):
            if 0 <= _size(path) <= _LARGEST_COPY:
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
            elif not path.exists() and (lines := linecache.getlines(source)):
                (copies / "_cells").mkdir(parents=True, exist_ok=True)
                (copies / "_cells" / file_name(path.name)).write_text("".join(lines), "utf-8")

    def results(
        self, names: Sequence[str], failures: Sequence[journal.Failure], owner: object
    ) -> StudyResults:
        runs = [journal.stored_run(self.folder, self.id, self._lines[n], owner) for n in names]
        return StudyResults(self._description["name"], runs, failures, self.folder)

    def record_failures(self, failures: Sequence[journal.Failure]) -> None:
        with writing_to(self.folder):
            (self.folder / journal.FAILURES).unlink(missing_ok=True)
            if failures:
                entries = [failure._asdict() for failure in failures]
                content = {"format_version": FORMAT_VERSION, "failures": entries}
                _write_json(self.folder / journal.FAILURES, content)

    def write_tables(self, format: str) -> None:
        """Write the tables of all stored runs, for other programs to read."""
        study = self.results(list(self._lines), (), None)
        parts = {"runs": iter([study.table]), **{name: study.batches(name) for name in SCHEMAS}}
        with writing_to(self.folder):
            for name, frames in parts.items():
                draft = self.staging / f"{name}.{format if format in tables.FORMATS else 'csv'}"
                tables.write_frames(frames, draft)
                draft.replace(self.folder / draft.name)


def _make_way(folder: Path, parts: Mapping[str, str], overwrite: bool) -> None:
    """Set aside the runs of another model, and bring back any that were set aside for this one."""
    if (folder / journal.DESCRIPTION).exists():
        if overwrite or not any(journal.lines_of(folder)):
            _empty(folder)
        elif changes := _changes(folder, parts):
            names = (
                folder.with_name(f"{folder.name}{journal.EARLIER}{n}") for n in itertools.count(1)
            )
            aside = next(name for name in names if not name.exists())
            _move_omnetpp_files(folder, folder.parent, folder)
            folder.rename(aside)
            text = f"changed since the stored runs: {', '.join(changes)}. They are now in {aside}"
            warnings.warn(text, stacklevel=7)
    if not folder.exists() and not overwrite:
        for earlier in journal.earlier_folders(folder):
            if (earlier / journal.DESCRIPTION).exists() and not _changes(earlier, parts):
                earlier.rename(folder)
                _move_omnetpp_files(folder, folder, folder.parent)
                break


def _changes(folder: Path, parts: Mapping[str, str]) -> list[str]:
    old = read_description(folder / journal.DESCRIPTION, "parts", "files")
    files = {os.path.normpath(folder.resolve() / name): was for name, was in old["files"].items()}
    return [
        *(name for name, digest in parts.items() if old["parts"].get(name, digest) != digest),
        *(os.path.relpath(file) for file, was in files.items() if file_digest(Path(file)) != was),
    ]


def _files_of_runs(folder: Path) -> list[str]:
    return [file for line in journal.lines_of(folder) for file in line["files"]]


def _move_omnetpp_files(folder: Path, source: Path, target: Path) -> None:
    for file in _files_of_runs(folder):
        if (source / file).exists():
            (source / file).replace(target / file)


def _empty(folder: Path) -> None:
    """Delete what a study wrote, and leave whatever else the user keeps there."""
    for file in _files_of_runs(folder):
        journal.path_of(folder, file).unlink(missing_ok=True)
    for name in (journal.RUNS, journal.DETAILS, journal.FAILURES, *_TABLES, journal.DESCRIPTION):
        (folder / name).unlink(missing_ok=True)
    shutil.rmtree(folder / _COPIES, ignore_errors=True)
    if not any(folder.iterdir()):
        folder.rmdir()


def _write_json(file: Path, content: object) -> None:
    draft = file.parent / _STAGING / file.name
    draft.write_text(json.dumps(content, indent=2) + "\n")
    draft.replace(file)


def _append(path: Path, content: bytes) -> int:
    with path.open("ab") as file:
        offset = file.tell()
        file.write(content)
    return offset


def _end_line(path: Path) -> None:
    """See that a line that was cut short does not spoil the next."""
    if _size(path) > 0:
        with path.open("r+b") as file:
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.write(b"\n")


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else -1
