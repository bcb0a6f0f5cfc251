"""A study's folder, as it is written. See results/journal.py for how it is read.

Users keep files of their own there, so only those are deleted or replaced that the journal names,
or that study.json lists with the digest that they still have.
"""

import itertools
import json
import linecache
import os
import shutil
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.files import writing_to
from tickwire.kernel.names import numbered
from tickwire.results import journal, tables
from tickwire.results.files import file_name
from tickwire.results.frames import SCHEMAS
from tickwire.results.stored import FORMAT_VERSION, read_description
from tickwire.results.study import StudyResults
from tickwire.study.failures import warn
from tickwire.study.inputs import absolute, file_digest
from tickwire.study.packing import mirrored
from tickwire.study.task import Outcome

_LARGEST_COPY = 64_000_000  # bytes; of a larger input, only the digest is kept
_COPIES = Path("model")


@contextmanager
def open_store(
    folder: Path, parts: Mapping[str, str], about: Mapping[str, Any], overwrite: bool
) -> Iterator[Store]:
    """Yield the store in `folder`, holding only runs of a model whose digests are `parts`."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder.with_name(f".{folder.name}.lock"), timeout=0)
    staging = folder.resolve().with_name(f".{folder.name}.staging")  # on its file system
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
            staging.mkdir(exist_ok=True)
            _make_way(folder, parts, overwrite)
            store = Store(folder, staging, parts, about)
        yield store
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        lock.release()


class Store:
    def __init__(
        self, folder: Path, staging: Path, parts: Mapping[str, str], about: Mapping[str, Any]
    ) -> None:
        self.folder = folder.resolve()
        self.staging = staging
        """Where files are written, before they are added."""
        self._own_parts, self._about = parts, about
        self._read: dict[Path, str] = {}  # by this command's runs
        self._copied: list[str] = []
        self._open()

    def _open(self) -> None:
        file = self.folder / journal.DESCRIPTION
        old = read_description(file) if file.exists() else {}
        for name in (journal.RUNS, journal.DETAILS):
            if not old and (self.folder / name).exists():
                hint = "Move it, or choose another folder with -o"
                raise InputError("it belongs to no study", Place(str(self.folder / name)), hint)
            _end_line(self.folder / name)
        self.folder.mkdir(exist_ok=True)
        self.id: str = old.get("id") or uuid.uuid4().hex
        self.parts: dict[str, str] = old.get("parts", {}) | dict(self._own_parts)
        self._written: dict[str, str] = old.get("written", {})
        for name in [name for name in self._written if "/" not in name]:
            _delete(self.folder / name, self._written.pop(name))  # tables lack the runs to come
        self._description = {
            "format_version": FORMAT_VERSION,
            "id": self.id,
            **self._about,
            "parts": self.parts,
            "files": old.get("files", {}),
            "written": self._written,
        }
        self._describe()
        self.lines = {line["name"]: line for line in journal.lines_of(self.folder)}
        self._files_of_runs = set(_files_of_runs(self.folder))

    def start_afresh(self, change: str) -> None:
        """Set aside the stored runs."""
        read, copied, self._read, self._copied = self._read, self._copied, {}, []
        with writing_to(self.folder):
            _set_aside(self.folder, change)
            self._open()
        self.depend_on(read)
        self.keep_copies(copied)

    def has(self, name: str, format: str) -> bool:
        """Tell whether a run is stored in this format, with nothing of it lost or cut short."""
        line = self.lines.get(name)
        if line is None or line["format"] != format:
            return False
        files = line["files"].items()
        return sum(line["details"]) <= _size(self.folder / journal.DETAILS) and all(
            _size(journal.path_of(self.folder, file)) == size for file, size in files
        )

    def is_contradicted_by(self, line: Mapping[str, Any]) -> bool:
        """Tell whether a run that was made again has other results than the stored one."""
        lines = (line, self.lines.get(line["name"], {}))
        return len({each["results_digest"] for each in lines if "results_digest" in each}) > 1

    def add(self, outcome: Outcome) -> None:
        assert outcome.line is not None
        with writing_to(self.folder):
            files = {self._add_file(name): size for name, size in outcome.line["files"].items()}
            details = f'{{"study": "{self.id}", '.encode() + outcome.details[1:] + b"\n"
            offset = _append(self.folder / journal.DETAILS, details)
            named = {os.path.relpath(path, self.folder): it for path, it in outcome.named.items()}
            line = outcome.line | {"files": files, "details": [offset, len(details)]}
            line["named_files"] = named
            text = json.dumps(line)
            _append(self.folder / journal.RUNS, text.encode() + b"\n")
        self.lines[line["name"]] = json.loads(text)  # as a later command will find it
        self._files_of_runs.update(files)

    def depend_on(self, read: Mapping[Path, str]) -> None:
        """Record the files that a run read. Refuse any that other runs saw otherwise."""
        new = [path for path in read if path not in self._read]
        known = self._description["files"]
        for path, digest in read.items():
            name = os.path.relpath(path, self.folder)
            if name not in known and (here := file_digest(path)):
                known[name] = here
            if known.get(name, digest) != digest:
                problem = "it changed while the study ran, or a worker has another copy of it"
                raise InputError(problem, Place(str(path)), "Give the same command again")
        self._read |= read
        if new:
            with writing_to(self.folder):
                self._describe()
            self.keep_copies(map(str, new))

    def keep_copies(self, sources: Iterable[str]) -> None:
        """Copy the model's files, or a notebook's cells, into the folder."""
        for source in sources:
            self._copied.append(source)
            path, draft = absolute(source), self.staging / "copy"
            if path.is_relative_to(Path.cwd()):
                name = _COPIES / path.relative_to(Path.cwd())
            else:
                name = mirrored(path, _COPIES / "_root")
            with writing_to(self.folder):
                draft.unlink(missing_ok=True)
                draft.touch(_mode_of_copy(path))
                if 0 <= _size(path) <= _LARGEST_COPY:
                    shutil.copyfile(path, draft)
                    self._publish(draft, name)
                elif not path.exists() and (lines := linecache.getlines(source)):
                    draft.write_text("".join(lines), "utf-8")
                    self._publish(draft, _COPIES / "_cells" / file_name(path.name))

    def results(
        self, names: Sequence[str], failures: Sequence[journal.Failure], owner: object
    ) -> StudyResults:
        runs = [journal.stored_run(self.folder, self.id, self.lines[n], owner) for n in names]
        return StudyResults(self._description["name"], runs, failures, self.folder)

    def record_failures(self, failures: Sequence[journal.Failure]) -> None:
        if failures:
            entries = [failure._asdict() for failure in failures]
            content = {"format_version": FORMAT_VERSION, "failures": entries}
            with writing_to(self.folder):
                self._publish(self._json(content, journal.FAILURES), Path(journal.FAILURES))

    def write_tables(self, format: str) -> None:
        """Write the tables of all stored runs, for other programs to read."""
        study = self.results(list(self.lines), (), None)
        parts = {"runs": iter([study.table]), **{name: study.batches(name) for name in SCHEMAS}}
        with writing_to(self.folder):
            for name, frames in parts.items():
                draft = self.staging / f"{name}.{format if format in tables.FORMATS else 'csv'}"
                tables.write_frames(frames, draft)
                self._publish(draft, Path(draft.name))

    def _add_file(self, name: str) -> str:
        draft = self.staging / name

        def is_ours(path: Path) -> bool:  # a command that was killed may have left a twin
            return path.name in self._files_of_runs or file_digest(path) == file_digest(draft)

        return draft.replace(_place_for(journal.path_of(self.folder, name), is_ours)).name

    def _publish(self, draft: Path, name: Path) -> None:
        def key(path: Path) -> str:
            return path.relative_to(self.folder).as_posix()

        def is_ours(path: Path) -> bool:
            return self._written.get(key(path), "") == file_digest(path)

        target = _place_for(self.folder / name, is_ours)
        # In this order, the list is true wherever the command is cut short.
        target.unlink(missing_ok=True)
        self._written[key(target)] = file_digest(draft) or ""
        self._describe()
        draft.replace(target)

    def _describe(self) -> None:
        draft = self._json(self._description, journal.DESCRIPTION)
        draft.replace(self.folder / journal.DESCRIPTION)

    def _json(self, content: object, name: str) -> Path:
        draft = self.staging / name
        draft.write_text(json.dumps(content, indent=2) + "\n")
        return draft


def _place_for(wanted: Path, is_ours: Callable[[Path], bool]) -> Path:
    """Return `wanted`, or a numbered name beside it if a file of the user's is there."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    names = map(wanted.with_stem, numbered(wanted.stem))
    place = next(path for path in names if not os.path.lexists(path) or is_ours(path))
    if place != wanted:
        text = f"{os.path.relpath(wanted)} is not the study's own, which goes to {place.name}"
        warn(text)
    return place


def _mode_of_copy(original: Path) -> int:
    """A copy is for its owner alone, unless anybody can reach and read the original."""
    real = original.resolve()
    mode = real.stat().st_mode if real.exists() else 0
    is_public = mode & stat.S_IROTH and all(p.stat().st_mode & stat.S_IXOTH for p in real.parents)
    return 0o600 | (mode & 0o044 if is_public else 0)


def _make_way(folder: Path, parts: Mapping[str, str], overwrite: bool) -> None:
    """Set aside the runs of another model, and bring back any that were set aside for this one."""
    if (folder / journal.DESCRIPTION).exists():
        old = read_description(folder / journal.DESCRIPTION, "parts", "files")
        if "written" in old and (overwrite or not any(journal.lines_of(folder))):
            _empty(folder, old["written"])
        elif changes := _changes(folder, parts):
            _set_aside(folder, ", ".join(changes))
    if not folder.exists() and not overwrite:
        stored = [it for it in journal.earlier_folders(folder) if (it / journal.RUNS).exists()]
        for earlier in sorted(stored, key=lambda it: -(it / journal.RUNS).stat().st_mtime):
            if (earlier / journal.DESCRIPTION).exists() and not _changes(earlier, parts):
                earlier.rename(folder)
                _move_omnetpp_files(folder, folder, folder.parent)
                break


def _set_aside(folder: Path, change: str) -> None:
    names = (folder.with_name(f"{folder.name}{journal.EARLIER}{n}") for n in itertools.count(1))
    aside = next(name for name in names if not name.exists())
    _move_omnetpp_files(folder, folder.parent, folder)
    folder.rename(aside)
    text = f"changed since the stored runs: {change}. They are now in {os.path.relpath(aside)}"
    warn(text)


def _changes(folder: Path, parts: Mapping[str, str]) -> list[str]:
    old = read_description(folder / journal.DESCRIPTION, "parts", "files")
    if old["parts"].get("tickwire") != parts["tickwire"]:  # whose digests do not compare with ours
        return ["the release of tickwire or Python"]
    return [
        *(name for name, digest in parts.items() if old["parts"].get(name, digest) != digest),
        *changed_files(folder, old["files"]),
    ]


def changed_files(folder: Path, digests: Mapping[str, str]) -> list[str]:
    """Return which of these files, named from a study's folder, now have another digest."""
    files = {absolute(folder.resolve() / name): was for name, was in digests.items()}
    return [os.path.relpath(file) for file, was in files.items() if file_digest(file) != was]


def _files_of_runs(folder: Path) -> list[str]:
    return [Path(file).name for line in journal.lines_of(folder) for file in line["files"]]


def _move_omnetpp_files(folder: Path, source: Path, target: Path) -> None:
    for file in _files_of_runs(folder):
        if journal.is_omnetpp(file) and (source / file).exists() and not (target / file).exists():
            (source / file).rename(target / file)


def _empty(folder: Path, written: Mapping[str, str]) -> None:
    """Delete what a study wrote, and leave whatever else the user keeps there."""
    of_runs = [journal.path_of(folder, file) for file in _files_of_runs(folder)]
    others = {folder / name: digest for name, digest in written.items()}
    for path, digest in others.items():
        if absolute(path).is_relative_to(absolute(folder)):
            _delete(path, digest)
    for path in [*of_runs, *(folder / name for name in journal.OWN_FILES)]:
        path.unlink(missing_ok=True)
    parents = {
        it for path in [*of_runs, *others] for it in path.parents if it.is_relative_to(folder)
    }
    for parent in sorted(parents | {folder}, reverse=True):
        with suppress(OSError):
            parent.rmdir()


def _delete(path: Path, digest: str) -> None:
    if file_digest(path) == digest:
        path.unlink()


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
