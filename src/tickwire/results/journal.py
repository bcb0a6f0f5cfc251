"""A study's folder, as it is read.

runs.jsonl has a short line for each finished run, which points at a long one in details.jsonl. Both
only grow, and a run's line is written last, so a run is there whole or not at all.
"""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tickwire.kernel.errors import InputError, Place
from tickwire.results import omnetpp_reader, stored, tables
from tickwire.results.frames import SCHEMAS, columns_of
from tickwire.results.results import Results
from tickwire.results.series import SavedSeries

DESCRIPTION, RUNS, DETAILS = "study.json", "runs.jsonl", "details.jsonl"
OWN_FILES = (RUNS, DETAILS, DESCRIPTION)
FAILURES = "failures.json"
EARLIER = ".earlier-"  # after a study's name, and before a number, once its model has changed


class Failure(NamedTuple):
    """A run that gave no results."""

    name: str
    error: str
    command: str  # what repeats it
    is_refusal: bool = False  # its input was refused, as opposed to the model raising


def details_of(results: Results) -> dict[str, Any]:
    columns = {table: columns_of(results.rows, table) for table in SCHEMAS}
    return {"tables": columns, **stored.extras_of(results)}


def lines_of(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield the line of each stored run, passing over any that was cut short."""
    if not (folder / RUNS).exists():
        return
    with (folder / RUNS).open("rb") as file:
        for line in file:
            try:
                yield json.loads(line)
            except ValueError:
                continue


def failures_of(folder: Path, description: Mapping[str, Any]) -> list[Failure]:
    # The file has a number if a user's own has its name.
    names = [name for name in description.get("written", [FAILURES]) if name.startswith("failures")]
    files = [folder / name for name in names if (folder / name).exists()]
    return [Failure(**it) for file in files for it in stored.read_description(file)["failures"]]


def is_omnetpp(file: str) -> bool:
    return file.endswith(omnetpp_reader.SUFFIXES)


def path_of(folder: Path, file: str) -> Path:
    """Return where a run's file belongs. OMNeT++'s tools look for theirs beside the study."""
    if is_omnetpp(file):  # they are inside it while it is set aside
        return folder / file if (folder / file).exists() else folder.parent / file
    return folder / ("captures" if file.endswith(".pcapng") else "series") / file


def earlier_folders(folder: Path) -> list[Path]:
    return sorted(p for p in folder.parent.iterdir() if p.name.startswith(folder.name + EARLIER))


def stored_run(
    folder: Path, study_id: str, line: dict[str, Any], owner: object
) -> stored.StoredRun:
    """`owner` is kept alive with the run, for a folder that lasts only as long as it does."""
    load = partial(_load, folder, study_id, line, owner)
    return stored.StoredRun(
        line["name"], line["parameters"], line["repetition"], line, line["figures"], load
    )


def _load(folder: Path, study_id: str, line: dict[str, Any], owner: object) -> Results:
    folder, details = _details(folder, study_id, line)
    series = SavedSeries(None)
    for file in line["files"]:
        path = path_of(folder, file)
        if path.suffix in (".parquet", ".csv", ".vec"):
            series = SavedSeries(partial(_open_series, path, details["series_units"], owner))
    return stored.assemble(line | details, details["tables"], series)


def _open_series(path: Path, units: dict[str, str], _owner: object) -> Any:
    is_vec = path.suffix == ".vec"
    return omnetpp_reader.open_vectors(path) if is_vec else tables.open_series(path, units)


def _details(folder: Path, study_id: str, line: dict[str, Any]) -> tuple[Path, dict[str, Any]]:
    for candidate in _whereabouts(folder):
        try:
            with (candidate / DETAILS).open("rb") as file:
                file.seek(line["details"][0])
                details = json.loads(file.read(line["details"][1]))
            if details["study"] == study_id:
                return candidate, details
        except OSError, ValueError, TypeError, KeyError:
            continue
    problem = f"the results of {line['name']} are gone or damaged"
    raise InputError(problem, Place(str(folder)), "Run the study again with --overwrite")


def _whereabouts(folder: Path) -> Iterator[Path]:
    """Since it was opened, a study may have made way for one of a changed model."""
    yield folder
    if folder.parent.is_dir():
        yield from earlier_folders(folder)
