"""How many bytes a flow had delivered by any time, in little memory."""

from typing import Any, Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

_THINNING: Final = 5  # a gap between points has at most 1/32 of the deliveries before it


@mypyc_attr(serializable=True)
class Progress:
    """The bytes delivered from the tick `since` on. Its size grows as their logarithm."""

    def __init__(self, since: i64) -> None:
        self.since: i64 = since
        self._bytes: i64 = 0
        self._latest: i64 = since
        self._count: i64 = 0
        self._next_point: i64 = 0
        self._points: vec[i64] = vec[i64]()  # a tick, the bytes by then, and so on

    def add(self, size: i64, now: i64) -> None:
        if self._count > self._next_point and now > self._latest:
            self._points = append(append(self._points, self._latest), self._bytes)
            self._next_point = self._count + (self._count >> _THINNING)
        self._count += 1
        self._bytes += size
        self._latest = now

    def by(self, tick: i64) -> float:
        """Return the bytes by a tick after `since`: exact from the latest delivery on."""
        if tick >= self._latest:
            return float(self._bytes)
        points: list[int] = [self.since, 0, *self._points, self._latest, self._bytes]
        after = 2
        while points[after] <= tick:
            after += 2
        start, before, end, total = points[after - 2 : after + 2]
        return before + (total - before) * (int(tick) - start) / (end - start)

    def __getstate__(self) -> tuple[Any, ...]:
        counts = self._bytes, self._latest, self._count, self._next_point
        return self.since, counts, list(self._points)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.since, self._points = state[0], vec[i64](state[2])
        self._bytes, self._latest, self._count, self._next_point = state[1]
