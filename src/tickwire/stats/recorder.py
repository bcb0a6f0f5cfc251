"""The register of a simulation's statistics, and the buffer that their series go through."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.constructible import Constructible
from tickwire.kernel.scheduler import Scheduler

if TYPE_CHECKING:
    from tickwire.stats.statistics import Statistic

RESIDUAL_ENERGY: Final = "residual_energy_capacity"
LINEAR_SERIES: Final = (RESIDUAL_ENERGY,)
"""These go straight from each value to the next. Other levels hold until they change."""

Selection = bool | Callable[[str, str], bool]
"""All, none, or a function of a component's path and a statistic's name."""


class Label(NamedTuple):
    component: str
    name: str
    unit: str


class Chunk(NamedTuple):
    """Rows of series, as three columns of native 64-bit values."""

    series: bytes  # indexes into Recorder.series
    ticks: bytes
    values: bytes


def selects(selection: Selection, component: str, name: str) -> bool:
    return selection if isinstance(selection, bool) else selection(component, name)


@mypyc_attr(serializable=True)
class Recorder(Constructible):
    """Knows what is to be recorded, and from when."""

    def __init__(self, scheduler: Scheduler, warmup: i64, series: Selection) -> None:
        self.scheduler: Scheduler = scheduler
        self.warmup: i64 = warmup
        self.series: list[Label] = []
        self.lazy: dict[Statistic, None] = {}  # those that write rows only when they change
        self._wanted: Selection = series
        self._series: vec[i64] = vec[i64]()
        self._ticks: vec[i64] = vec[i64]()
        self._values: vec[float] = vec[float]()

    def is_recording(self) -> bool:
        return self.warmup == 0 or self.scheduler.now >= self.warmup

    def open_series(self, component: str, name: str, unit: str) -> i64:
        """Return the number to `write` under, or -1 if this series is not wanted."""
        if not selects(self._wanted, component, name):
            return -1
        self.series.append(Label(component, name, unit))
        return len(self.series) - 1

    def write(self, series: i64, value: float) -> None:
        self.write_at(series, self.scheduler.now, value)

    def write_at(self, series: i64, tick: i64, value: float) -> None:
        self._series = append(self._series, series)
        self._ticks = append(self._ticks, tick)
        self._values = append(self._values, value)

    def buffered(self) -> i64:
        return len(self._series)

    def drain(self) -> Chunk:
        chunk = self._chunk()
        self._series, self._ticks, self._values = vec[i64](), vec[i64](), vec[float]()
        return chunk

    def unwritten(self) -> Chunk:
        """Return the rows that bring each series up to now, without changing anything."""
        draft = Recorder(self.scheduler, self.warmup, False)
        if self.is_recording():
            for statistic in self.lazy:
                statistic.catch_up(draft)
        return draft.drain()

    def _chunk(self) -> Chunk:
        return Chunk(_raw(self._series), _raw(self._ticks), _raw(self._values))

    def __getstate__(self) -> tuple[Any, ...]:
        return self.scheduler, self.warmup, self.series, self.lazy, self._wanted, self._chunk()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.scheduler, self.warmup, self.series, self.lazy, self._wanted, chunk = state
        self._series = vec[i64](memoryview(chunk.series).cast("q").tolist())
        self._ticks = vec[i64](memoryview(chunk.ticks).cast("q").tolist())
        self._values = vec[float](memoryview(chunk.values).cast("d").tolist())


def _raw(column: Any) -> bytes:
    return memoryview(column).tobytes()
