"""Where series go once they leave the recorder: memory, or a temporary file."""

from __future__ import annotations

import io
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from tickwire.kernel.time import TimeScale
from tickwire.stats.recorder import Chunk, Label

if TYPE_CHECKING:
    import polars as pl


class SeriesStore:
    """Chunks of rows, only ever added to. A copy of it is in memory and shares no file."""

    def __init__(self) -> None:
        self._file: IO[bytes] = io.BytesIO()
        self._column_sizes: list[int] = []

    def add(self, chunk: Chunk) -> None:
        if chunk.series:
            self._file.seek(0, io.SEEK_END)
            self._file.writelines(chunk)
            self._column_sizes.append(len(chunk.series))

    def move_to_disk(self, folder: Path) -> None:
        if isinstance(self._file, io.BytesIO):
            folder.mkdir(parents=True, exist_ok=True)
            # It has no name, so not even a killed process leaves it behind.
            file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
            weakref.finalize(self, file.close)
            file.write(self._file.getvalue())
            self._file = file

    def view(self, labels: list[Label], scale: TimeScale) -> SeriesView:
        return SeriesView(self, len(self._column_sizes), labels, scale.per_second)

    def chunks(self, count: int) -> Iterator[Chunk]:
        offset = 0
        for size in self._column_sizes[:count]:
            self._file.seek(offset)
            offset += 3 * size
            yield Chunk(self._file.read(size), self._file.read(size), self._file.read(size))

    def __getstate__(self) -> tuple[bytes, list[int]]:
        self._file.seek(0)
        return self._file.read(), self._column_sizes

    def __setstate__(self, state: tuple[bytes, list[int]]) -> None:
        self._file, self._column_sizes = io.BytesIO(state[0]), state[1]


class SeriesView(NamedTuple):
    """The series as they stood at one moment."""

    store: SeriesStore
    chunk_count: int
    labels: list[Label]
    ticks_per_second: float

    def numbered(self) -> Iterator[pl.DataFrame]:
        """Yield frames of series (an index into `labels`), time and value."""
        import polars as pl

        for chunk in self.store.chunks(self.chunk_count):
            ticks = _column(chunk.ticks, pl.Int64)
            # By a column, since Polars divides by a constant inexactly, through its reciprocal.
            time = ticks / pl.repeat(self.ticks_per_second, len(ticks), eager=True).rechunk()
            series, value = _column(chunk.series, pl.Int64), _column(chunk.values, pl.Float64)
            yield pl.DataFrame({"series": series, "time": time, "value": value})

    def frames(self) -> Iterator[pl.DataFrame]:
        """Yield frames of component, name, time and value. The first is empty."""
        import polars as pl

        components = pl.Series([label.component for label in self.labels], dtype=pl.String)
        names = pl.Series([label.name for label in self.labels], dtype=pl.String)
        yield pl.DataFrame(schema={"component": str, "name": str, "time": float, "value": float})
        for rows in self.numbered():
            labels = {"component": components[rows["series"]], "name": names[rows["series"]]}
            yield pl.DataFrame(labels).hstack(rows.drop("series"))


def _column(raw: bytes, kind: type[pl.DataType]) -> pl.Series:
    import polars as pl

    return pl.Series([raw]).bin.reinterpret(dtype=pl.Array(kind, len(raw) // 8)).explode()
