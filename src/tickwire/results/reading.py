"""`read_results`: finds out what a path holds."""

import os
from pathlib import Path

from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.results import journal, omnetpp_reader, tables
from tickwire.results.results import Results
from tickwire.results.stored import StoredRun, read_description
from tickwire.results.study import StudyResults


def read_results(path: str | os.PathLike[str]) -> Results | StudyResults:
    """Open saved results. Whatever is large stays on disk until it is asked for.

    One run's folder, or its .sca or .vec file, gives `Results`. A study's folder, or a folder of
    runs, gives `StudyResults`.
    """
    path = Path(path)
    if not path.exists():
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*")))
        raise InputError("there is no such file or folder", Place(str(path)), hint)
    if path.is_file() and path.suffix.lower() in omnetpp_reader.SUFFIXES:
        runs = omnetpp_reader.read(path)
        return runs[0].load() if len(runs) == 1 else StudyResults(path.stem, _told_apart(runs))
    if path.is_file():
        raise InputError("this is not a .sca or .vec file", Place(str(path)), "Name its folder")
    if (path / tables.DESCRIPTION).exists():
        return tables.read(path.absolute()).load()
    return _study(path) if (path / journal.DESCRIPTION).exists() else _collection(path)


def _study(folder: Path) -> StudyResults:
    folder = folder.resolve()
    description = read_description(folder / journal.DESCRIPTION, "id", "name")
    lines = {line["name"]: line for line in journal.lines_of(folder)}
    runs = [journal.stored_run(folder, description["id"], line, None) for line in lines.values()]
    return StudyResults(description["name"], runs, journal.failures_of(folder, description), folder)


def _collection(folder: Path) -> StudyResults:
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    studies = [
        path
        for path in paths
        if journal.EARLIER not in path.name and (path / journal.DESCRIPTION).exists()
    ]
    taken = {file for study in studies for run in journal.lines_of(study) for file in run["files"]}
    files = {
        path.stem: path
        for path in paths
        if path.suffix.lower() in omnetpp_reader.SUFFIXES and path.name not in taken
    }
    singles = [path for path in paths if (path / tables.DESCRIPTION).exists()]
    choices = [*studies, *singles, *files.values()]
    if not choices:
        raise InputError("there are no results here", Place(str(folder)), "Name the folder of -o")
    if studies and len(choices) > 1:
        hint = f"Name one, such as {' or '.join(map(str, choices[:3]))}"
        raise InputError("this holds the results of several commands", Place(str(folder)), hint)
    if studies:
        return _study(studies[0])
    runs = [tables.read(path.absolute()) for path in singles]
    runs += [run for file in files.values() for run in omnetpp_reader.read(file.absolute())]
    return StudyResults(folder.resolve().name, _told_apart(runs))


def _told_apart(runs: list[StoredRun]) -> list[StoredRun]:
    """Add parameters where runs would otherwise be taken for repetitions of one another."""
    configs = [run.outcome.get("config") or run.outcome.get("file") for run in runs]
    if len(set(configs)) > 1:
        runs = [
            run._replace(parameters={"config": config, **run.parameters})
            for run, config in zip(runs, configs, strict=True)
        ]
    if len({(*sorted(run.parameters.items()), run.repetition) for run in runs}) < len(runs):
        runs = [run._replace(parameters={"run": run.name, **run.parameters}) for run in runs]
    return runs
