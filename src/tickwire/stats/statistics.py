"""The kinds of statistic that a component can keep. None records during the warm-up period."""

import math

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.errors import InputError
from tickwire.stats.recorder import Recorder


@mypyc_attr(serializable=True)
class Statistic:
    def __init__(self, name: str, unit: str, has_series: bool = True) -> None:
        self.name: str = name
        self.unit: str = unit
        self.has_series: bool = has_series
        self.series: i64 = -1
        self.recorder: Recorder

    def attach(self, recorder: Recorder, component: str) -> None:
        self.recorder = recorder
        if self.has_series:
            self.series = recorder.open_series(component, self.name, self.unit)

    def catch_up(self, recorder: Recorder) -> None:
        """Write to `recorder` the rows that its series still lacks, if it is in `Recorder.lazy`."""

    def summary(self) -> list[tuple[str, float]]:
        """Return the figures that become scalars, each named `statistic:figure`."""
        raise NotImplementedError


@mypyc_attr(serializable=True)
class Scalar(Statistic):
    """One figure, which goes by the statistic's name alone."""

    def __init__(self, name: str, unit: str, value: float) -> None:
        super().__init__(name, unit, False)
        self.value: float = float(value)  # uncompiled, a NumPy integer would reach the files

    def summary(self) -> list[tuple[str, float]]:
        return [("", self.value)]


@mypyc_attr(serializable=True)
class Counter(Statistic):
    """Counts occurrences. Its series has the count so far."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "")
        self.count: i64 = 0

    def add(self) -> None:
        if self.recorder.is_recording():
            self.count += 1
            if self.series >= 0:
                self.recorder.write(self.series, float(self.count))

    def summary(self) -> list[tuple[str, float]]:
        return [("count", float(self.count))]


@mypyc_attr(serializable=True)
class PacketCounter(Statistic):
    """Counts packets and their bytes. Its series has the size of each."""

    def __init__(self, name: str, has_series: bool = True) -> None:
        super().__init__(name, "B", has_series)
        self.count: i64 = 0
        self.bytes: i64 = 0

    def add(self, size: i64) -> None:
        if self.recorder.is_recording():
            self.count += 1
            self.bytes += size
            if self.series >= 0:
                self.recorder.write(self.series, float(size))

    def summary(self) -> list[tuple[str, float]]:
        return [("count", float(self.count)), ("bytes", float(self.bytes))]


@mypyc_attr(serializable=True)
class Tally(Statistic):
    """Summarises observations, such as delays."""

    def __init__(self, name: str, unit: str, has_series: bool = True) -> None:
        super().__init__(name, unit, has_series)
        self.count: i64 = 0
        self.least: float = 0.0
        self.most: float = 0.0
        # Sums are of distances from the first value, which keeps the variance precise.
        self._first: float = 0.0
        self._sum: float = 0.0
        self._squares: float = 0.0

    def check_unit(self, unit: str) -> None:
        """Refuse another unit. Converting to the first would let the unit differ by the seed."""
        if unit and unit != self.unit:
            first = f"in {self.unit}" if self.unit else "without a unit"
            problem = f"{self.name!r} was first recorded {first}, and now in {unit}"
            raise InputError(problem, hint="Record all its values in one unit")

    def add_zero(self) -> None:
        """`add(0.0)`, which only has to count if the first value was 0 too."""
        if self.count and self._first == 0.0 and self.series < 0:
            self.count += 1
        else:
            self.add(0.0)

    def add(self, value: float) -> None:
        if not self.recorder.is_recording():
            return
        if self.count == 0:
            self._first = self.least = self.most = value
        elif value < self.least:
            self.least = value
        elif value > self.most:
            self.most = value
        self.count += 1
        distance = value - self._first
        self._sum += distance
        self._squares += distance * distance
        if self.series >= 0:
            self.recorder.write(self.series, value)

    def summary(self) -> list[tuple[str, float]]:
        count = float(self.count)
        if not count:
            return []
        mean = self._first + self._sum / count
        figures = [("count", count), ("mean", mean), ("min", self.least), ("max", self.most)]
        if count > 1:
            spread = max(0.0, self._squares - self._sum * self._sum / count)
            figures.append(("stddev", math.sqrt(spread / (count - 1))))
        return figures


@mypyc_attr(serializable=True)
class Gauge(Statistic):
    """Follows a level over time, such as a queue's length. The level outlives the warm-up.

    Its average is over the time in which it has a level: from when it joins the simulation, or
    without `starts_at_zero` from the first `set`, and not between `clear` and the next `set`.
    """

    def __init__(self, name: str, unit: str, starts_at_zero: bool = True) -> None:
        super().__init__(name, unit)
        self.level: float = 0.0
        self.starts_at_zero: bool = starts_at_zero
        self._has_level: bool = False
        self._has_rows: bool = False
        self._since: i64 = 0
        self._duration: i64 = 0
        self._area: float = 0.0
        self._most: float = 0.0

    def attach(self, recorder: Recorder, component: str) -> None:
        super().attach(recorder, component)
        if self.starts_at_zero and not self._has_level:
            self._has_level, self._since = True, recorder.scheduler.now
        if self.series >= 0 and not recorder.is_recording():
            recorder.lazy[self] = None

    def set(self, level: float) -> None:
        if self.recorder.is_recording():
            held = self._time_held()
            self._duration += held
            self._area += self.level * float(held)
            self._most = max(self._most, self.level)
            if self.series >= 0:
                if held and not self._has_rows:
                    self._write_opening(self.recorder)
                self._has_rows = True
                self.recorder.write(self.series, level)
        self.level, self._since, self._has_level = level, self.recorder.scheduler.now, True

    def clear(self) -> None:
        """Note that what it measures is gone. The series shows that as 0."""
        self.set(0.0)
        self._has_level = False

    def catch_up(self, recorder: Recorder) -> None:
        if self.level and not self._has_rows:
            self._write_opening(recorder)

    def summary(self) -> list[tuple[str, float]]:
        held = self._time_held()
        if self._duration + held <= 0:
            return []
        average = (self._area + self.level * float(held)) / float(self._duration + held)
        return [("timeavg", average), ("max", max(self._most, self.level))]

    def _write_opening(self, recorder: Recorder) -> None:
        recorder.write_at(self.series, max(self._since, recorder.warmup), self.level)

    def _time_held(self) -> i64:
        start = max(self._since, self.recorder.warmup)
        return self.recorder.scheduler.now - start if self._has_level else 0
