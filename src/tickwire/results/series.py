"""Where series go once they leave the recorder: memory, a temporary file, or saved results."""

import io
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from tickwire.kernel.files import writing_to
from tickwire.results.frames import SERIES_SCHEMA, lazy
from tickwire.stats.recorder import Chunk, Label, Recorder

if TYPE_CHECKING:
    import polars as pl


class SeriesStore:
    """Chunks of rows, only ever added to. A copy of it is in memory and shares no file."""

    _folder = Path()

    def __init__(self) -> None:
        self._file: IO[bytes] = io.BytesIO()
        self._column_sizes: list[int] = []

    def add(self, chunk: Chunk) -> None:
        if chunk.series:
            with writing_to(self._folder):
                self._file.seek(0, io.SEEK_END)
                self._file.writelines(chunk)
                self._file.flush()
            self._column_sizes.append(len(chunk.series))

    def move_to_disk(self, folder: Path) -> None:
        if isinstance(self._file, io.BytesIO):
            with writing_to(folder):
                folder.mkdir(parents=True, exist_ok=True)
                # It has no name, so not even a killed process leaves it behind.
                file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
                weakref.finalize(self, _discard, file)
                file.write(self._file.getvalue())
                file.flush()
            self._file, self._folder = file, folder

    def view(self, recorder: Recorder) -> SeriesView:
        labels, per_second = list(recorder.series), recorder.scheduler.scale.per_second
        return SeriesView(self, len(self._column_sizes), recorder.unwritten(), labels, per_second)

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
    tail: Chunk  # not in the store, as the run may go on
    labels: list[Label]
    ticks_per_second: float

    @property
    def units(self) -> dict[str, str]:
        return units_of(self.labels)

    @property
    def is_empty(self) -> bool:
        return self.chunk_count == 0 and not self.tail.series

    def scan(self) -> pl.LazyFrame:
        return lazy(self.frames, SERIES_SCHEMA)

    def numbered(self) -> Iterator[pl.DataFrame]:
        """Yield frames of series (an index into `labels`), time and value."""
        import polars as pl

        for chunk in chain(
            self.store.chunks(self.chunk_count), [self.tail] * bool(self.tail.series)
        ):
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
        yield pl.DataFrame(schema=SERIES_SCHEMA)
        for rows in self.numbered():
            labels = {"component": components[rows["series"]], "name": names[rows["series"]]}
            yield pl.DataFrame(labels).hstack(rows.drop("series"))


class SavedSeries:
    """Like SeriesView, for series in a file. `open` returns their rows and their units by name."""

    def __init__(self, open: Callable[[], tuple[pl.LazyFrame, dict[str, str]]] | None) -> None:
        self._open = open

    @cached_property
    def _opened(self) -> tuple[pl.LazyFrame, dict[str, str]]:
        import polars as pl

        return self._open() if self._open else (pl.LazyFrame(schema=SERIES_SCHEMA), {})

    @property
    def units(self) -> dict[str, str]:
        return self._opened[1]

    @property
    def is_empty(self) -> bool:
        return not self.labels

    @cached_property
    def labels(self) -> list[Label]:
        pairs = self.scan().select("component", "name").unique(maintain_order=True).collect()
        return [Label(path, name, unit_of(self.units, path, name)) for path, name in pairs.rows()]

    def scan(self) -> pl.LazyFrame:
        return self._opened[0]

    def numbered(self) -> Iterator[pl.DataFrame]:
        import polars as pl

        pairs = [label[:2] for label in self.labels]
        numbers = pl.LazyFrame(pairs, {"component": str, "name": str}, orient="row")
        rows = self.scan().join(
            numbers.with_row_index("series"), ["component", "name"], maintain_order="left"
        )
        yield from rows.select("series", "time", "value").collect_batches()

    def frames(self) -> Iterator[pl.DataFrame]:
        import polars as pl

        yield pl.DataFrame(schema=SERIES_SCHEMA)
        yield from self.scan().collect_batches()


def units_of(labels: Iterable[Label]) -> dict[str, str]:
    """Return the units by name, and by component and name where they differ, for `unit_of`."""
    units: dict[str, str] = {}
    for component, name, unit in labels:
        if units.setdefault(name, unit) != unit:
            units[f"{component} {name}"] = unit
    return units


def unit_of(units: dict[str, str], component: str, name: str) -> str:
    return units.get(f"{component} {name}", units.get(name, ""))


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # what a full disk did not take is still in its buffer
        file.close()


def _column(raw: bytes, kind: type[pl.DataType]) -> pl.Series:
    import polars as pl

    return pl.Series([raw]).bin.reinterpret(dtype=pl.Array(kind, len(raw) // 8)).explode()
