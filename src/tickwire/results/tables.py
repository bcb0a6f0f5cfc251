"""Results as a folder of Parquet or CSV tables, described by run.json."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tickwire.kernel.errors import InputError, Place
from tickwire.results import stored
from tickwire.results.frames import SCHEMAS, SERIES_SCHEMA, lazy
from tickwire.results.metrics import figures_of
from tickwire.results.series import SavedSeries

if TYPE_CHECKING:
    import polars as pl

    from tickwire.results.results import Results

FORMATS = ("parquet", "csv")
DESCRIPTION = "run.json"
# A leading apostrophe keeps a spreadsheet from taking a name for a formula.
_LIKE_A_FORMULA = r"'*[=+\-@\t\r]"


def write(
    results: Results,
    folder: Path,
    format: str,
    about: Mapping[str, str],
    variables: Mapping[str, str],
) -> None:
    folder.mkdir()
    for table in SCHEMAS:
        write_frames(iter([getattr(results, table)]), folder / f"{table}.{format}")
    write_frames(results.rows.series.frames(), folder / f"series.{format}")
    description = {
        "format_version": stored.FORMAT_VERSION,
        "format": format,
        **about,
        "variables": dict(variables),
        **stored.outcome_of(results),
        "figures": figures_of(results),
        **stored.extras_of(results),
    }
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n")


def files_in(folder: Path) -> list[str]:
    """Return the files that a run saved in `folder`. The first, run.json, vouches for the rest."""
    try:
        return _files(stored.read_description(folder / DESCRIPTION, "format")["format"])
    except InputError:
        return []


def can_replace(folder: Path, format: str) -> bool:
    """Tell whether a run saved in `folder` would replace nothing but an earlier run's files."""
    others = set(_files(format)).difference(files_in(folder))
    return not folder.is_file() and not any((folder / name).exists() for name in others)


def _files(format: str) -> list[str]:
    return [DESCRIPTION, *(f"{table}.{format}" for table in (*SCHEMAS, "series"))]


def read(folder: Path) -> stored.StoredRun:
    needed = ["format", "variables", "figures", "ledger", "series_units", *stored.OUTCOME]
    saved = stored.read_description(folder / DESCRIPTION, *needed)
    parameters = {name: stored.value_of(text) for name, text in saved["variables"].items()}
    repetition, load = int(saved.get("repetition", 0)), partial(_load, folder, saved)
    return stored.StoredRun(folder.name, parameters, repetition, saved, saved["figures"], load)


def _load(folder: Path, saved: dict[str, Any]) -> Results:
    import polars as pl

    tables: dict[str, Any] = {}
    for table, schema in stored.schemas_of(saved).items():
        file = folder / f"{table}.{saved['format']}"
        try:
            rows = _scan(file, schema).collect()
        except pl.exceptions.PolarsError as error:
            problem = f"it is damaged: {str(error).splitlines()[0]}"
            raise InputError(problem, Place(str(file)), "Run it again") from None
        tables[table] = [column.to_list() for column in rows]
    series = partial(open_series, folder / f"series.{saved['format']}", saved["series_units"])
    return stored.assemble(saved, tables, SavedSeries(series))


def open_series(file: Path, units: dict[str, str]) -> tuple[pl.LazyFrame, dict[str, str]]:
    return _scan(file, SERIES_SCHEMA), units


def write_frames(frames: Iterator[pl.DataFrame], path: Path) -> None:
    """Write at least one frame, in the format that the path's suffix names."""
    import polars as pl

    try:
        (_write_csv if path.suffix == ".csv" else _write_parquet)(frames, path)
    except pl.exceptions.ComputeError as error:  # how it reports a full disk in mid-file
        raise OSError(str(error)) from None


def _write_csv(frames: Iterator[pl.DataFrame], path: Path) -> None:
    import polars as pl

    as_text = pl.col(pl.String).str.replace(f"^({_LIKE_A_FORMULA})", "'$1")
    with path.open("wb") as file:
        for number, frame in enumerate(frames):
            if number == 0:
                names = pl.DataFrame([frame.columns], orient="row")
                names.with_columns(as_text).write_csv(file, include_header=False)
            frame.with_columns(as_text).write_csv(file, include_header=False)


def _write_parquet(frames: Iterator[pl.DataFrame], path: Path) -> None:
    import polars as pl

    first = list(islice(frames, 3))
    if len(first) < 3:  # streaming takes a while to start
        pl.concat(first).write_parquet(path)
    else:
        lazy(lambda: chain(first, frames), first[0].schema).sink_parquet(path, compression_level=1)


def _scan(file: Path, schema: dict[str, type]) -> pl.LazyFrame:
    import polars as pl

    if not file.is_file():
        raise InputError("this part of the results is missing", Place(str(file)), "Run it again")
    if file.suffix != ".csv":
        return pl.scan_parquet(file, glob=False, hive_partitioning=False)
    as_it_was = pl.col(pl.String).str.replace(f"^'({_LIKE_A_FORMULA})", "$1")
    return pl.scan_csv(file, schema=pl.Schema(schema), glob=False).with_columns(as_it_was)
