"""A neighbour grid for things that move all the time."""

import math
from heapq import heappop, heappush
from typing import Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.constructible import Constructible
from tickwire.space.grid import Grid
from tickwire.space.mobility import Mobility

# A mover may stray by this share of its reach before the grid is told.
_SLACK: Final = 0.125
_LEAST_REACH: Final = 1.0


@mypyc_attr(serializable=True)
class Tracker(Constructible):
    """Finds the movers that may be in reach of one, without asking each where it is.

    It sets no timer: a search first puts right those that may have strayed since the last one.
    """

    def __init__(self) -> None:
        self.changes: i64 = 0
        """While this stays the same after `catch_up`, so does every result of `near`."""
        self._grid: Grid = Grid()
        self._movers: list[Mobility | None] = []
        self._slacks: list[float] = []
        self._checks: list[tuple[float, int]] = []  # a heap of when each may have strayed
        self._next_checks: list[float] = []  # other entries in the heap are out of date

    def add(self, mover: Mobility, reach: float, time: float) -> i64:
        """Track a mover that has begun, and return its number: 0, 1, 2 and so on."""
        number, reach = len(self._movers), max(reach, _LEAST_REACH)
        mover.advance(time)
        self._grid.add(number, mover.x, mover.y, mover.z, reach * (1.0 + 2.0 * _SLACK))
        self._movers.append(mover)
        self._slacks.append(reach * _SLACK)
        self._next_checks.append(time)
        self._check_later(number, mover, time)
        return number

    def check_again(self, number: i64, time: float) -> None:
        """Take note that a mover's path has changed."""
        self._next_checks[number] = time
        heappush(self._checks, (time, int(number)))

    def remove(self, number: i64) -> None:
        self._grid.remove(number)
        self._movers[number] = None
        self.changes += 1

    def catch_up(self, time: float) -> None:
        while self._checks and self._checks[0][0] <= time:
            due, number = heappop(self._checks)
            mover = self._movers[number]
            if mover is not None and due == self._next_checks[number]:
                mover.advance(time)
                self._grid.move(number, mover.x, mover.y, mover.z)
                self._check_later(number, mover, time)

    def near(self, number: i64, time: float) -> list[int]:
        """Return, in order, all others that it reaches or that reach it, and a few just beyond."""
        self.catch_up(time)
        return self._grid.numbers_around(number)

    def _check_later(self, number: int, mover: Mobility, time: float) -> None:
        self.changes += 1
        until = max(mover.stays_within(self._slacks[number], time), math.nextafter(time, math.inf))
        self._next_checks[number] = until
        if until < math.inf:
            heappush(self._checks, (until, number))
