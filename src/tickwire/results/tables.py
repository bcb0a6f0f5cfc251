"""Results as a folder of Parquet or CSV tables, described by run.json."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from tickwire.results.results import Results

FORMAT_VERSION = 1
FORMATS = ("parquet", "csv")
_TABLES = ("flows", "drops", "scalars", "series")
# run.json vouches for the others: it is the first to go and the last to come.
FILES = ("run.json", *(f"{table}.{format}" for table in _TABLES for format in FORMATS))


def write(
    results: Results,
    folder: Path,
    format: str,
    about: Mapping[str, str],
    variables: Mapping[str, str],
) -> None:
    folder.mkdir()
    for table in _TABLES:
        frames = (
            results.rows.series.frames() if table == "series" else iter([getattr(results, table)])
        )
        (_write_csv if format == "csv" else _write_parquet)(frames, folder / f"{table}.{format}")
    description = {
        "format_version": FORMAT_VERSION,
        **about,
        "variables": dict(variables),
        "seed": results.seed,
        "time": results.time,
        "reason": results.reason,
        "event_count": results.event_count,
        "fingerprint": results.fingerprint,
        "ledger": results.ledger._asdict(),
    }
    (folder / "run.json").write_text(json.dumps(description, indent=2) + "\n")


def _write_csv(frames: Iterator[pl.DataFrame], path: Path) -> None:
    import polars as pl

    # A leading apostrophe keeps a spreadsheet from taking a name for a formula.
    as_text = pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1")
    with path.open("wb") as file:
        for number, frame in enumerate(frames):
            frame.with_columns(as_text).write_csv(file, include_header=number == 0)


def _write_parquet(frames: Iterator[pl.DataFrame], path: Path) -> None:
    from polars.io.plugins import register_io_source

    first = next(frames)

    def source(*_pushed_down: object) -> Iterator[pl.DataFrame]:
        yield first
        yield from frames

    register_io_source(source, schema=first.schema).sink_parquet(path)
