"""The neighbour grid: which points reach which, at a cost that their number does not change."""

import math
from typing import Any, Final

from librt.vecs import append, pop, vec
from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError
from tickwire.space.cells import FLAG_BITS, Cells

MAX_COORDINATE: Final = 1e12
NO_REACH: Final = -1.0
"""The reach of a point that others can reach, and that reaches none, however near."""

_FINEST_SIDE: Final = 2.0**-20
_ANY_DISTANCE: Final = 8 * MAX_COORDINATE
# A point is x, y, z, reach, and the side of its level's cells.
_POINT: Final = 5
_ABSENT: Final = -1.0
_SHORT_LIST: Final = 48


def check_position(x: float, y: float, z: float) -> None:
    if not (abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE and abs(z) <= MAX_COORDINATE):
        raise InputError(
            f"({x:g}, {y:g}, {z:g}) is not a position",
            hint=f"Each coordinate must be a number within ±{MAX_COORDINATE:g}",
        )


def distance(dx: float, dy: float, dz: float) -> float:
    """Return a vector's length, rounded as the grid rounds it."""
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@mypyc_attr(serializable=True)
class Level:
    """The points whose reach is over half of `side` and up to all of it, and those with less."""

    def __init__(self, side: float) -> None:
        self.side: float = side
        self.widest: float = 0.0
        self.own: Cells = Cells(side)
        self.lesser: Cells = Cells(side)


@mypyc_attr(serializable=True)
class Grid(Constructible):
    """Holds points, each with a reach. One reaches another if their distance is at most that.

    The caller numbers the points, densely from 0. There is a level of cells for each power of two
    among the reaches, and a pair is looked for at the level of its longer reach. So one point that
    reaches far does not make the cells of all others large.
    """

    def __init__(self) -> None:
        self._points: vec[float] = vec[float]()
        self._levels: list[Level] = []
        self._found: vec[i64] = vec[i64]()

    def add(self, point: i64, x: float, y: float, z: float, reach: float) -> None:
        check_position(x, y, z)
        reach = min(reach, _ANY_DISTANCE)
        side = 0.0 if reach < 0.0 else self._level_for(reach).side
        at = point * _POINT
        while len(self._points) < at + _POINT:
            self._points = append(self._points, _ABSENT)
        points = self._points
        points[at], points[at + 1], points[at + 2] = x, y, z
        points[at + 3], points[at + 4] = reach, side
        for level in self._levels:
            if level.side == side:
                level.widest = max(level.widest, reach)
                level.own.add(point, x, y, z, reach)
            elif level.side > side:
                level.lesser.add(point, x, y, z, reach)

    def move(self, point: i64, x: float, y: float, z: float) -> None:
        check_position(x, y, z)
        points, at = self._points, point * _POINT
        points[at], points[at + 1], points[at + 2] = x, y, z
        side = points[at + 4]
        for level in self._levels:
            if level.side >= side:
                (level.own if level.side == side else level.lesser).move(point, x, y, z)

    def set_reach(self, point: i64, reach: float) -> None:
        points, at = self._points, point * _POINT
        self.remove(point)
        self.add(point, points[at], points[at + 1], points[at + 2], reach)

    def remove(self, point: i64) -> None:
        side = self._points[point * _POINT + 4]
        self._points[point * _POINT + 4] = _ABSENT
        for level in self._levels:
            if level.side >= side:
                (level.own if level.side == side else level.lesser).remove(point)

    def around(self, point: i64, shift_x: float = 0.0, shift_y: float = 0.0) -> vec[i64]:
        """Return the others that a point reaches or is reached by, in order of their numbers.

        Each is `number << FLAG_BITS | flags`, with the flags REACHES and IS_REACHED. The shift
        displaces the point for this search. The next search overwrites the result.
        """
        points, at = self._points, point * _POINT
        x, y, z = points[at] + shift_x, points[at + 1] + shift_y, points[at + 2]
        reach, side = points[at + 3], points[at + 4]
        found = _emptied(self._found)
        for level in self._levels:
            if level.side >= side:
                found = level.own.search(found, point, x, y, z, reach, level.widest)
            if level.side == side:
                found = level.lesser.search(found, point, x, y, z, reach, reach)
        self._found = found
        return _sorted(found)

    def numbers_around(self, point: i64) -> list[int]:
        """Like `around`, without the flags and for the caller to keep."""
        return [entry >> FLAG_BITS for entry in self.around(point)]

    def _level_for(self, reach: float) -> Level:
        for level in self._levels:
            if reach <= level.side and (reach > level.side / 2.0 or level.side == _FINEST_SIDE):
                return level
        side = _FINEST_SIDE
        while side < reach:
            side *= 2.0
        level = Level(side)
        points = self._points
        for at in range(i64(0), i64(len(points)), _POINT):
            if 0.0 <= points[at + 4] < side:
                x, y, z = points[at], points[at + 1], points[at + 2]
                level.lesser.add(at // _POINT, x, y, z, points[at + 3])
        self._levels.append(level)
        return level

    def __getstate__(self) -> tuple[Any, ...]:
        return list(self._points), self._levels

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._points, self._levels, self._found = vec[float](state[0]), state[1], vec[i64]()


def _emptied(numbers: vec[i64]) -> vec[i64]:
    """Empty a vec and keep its buffer."""
    while len(numbers):
        numbers, _ = pop(numbers)
    return numbers


def _sorted(numbers: vec[i64]) -> vec[i64]:
    if len(numbers) > _SHORT_LIST:
        return vec[i64](sorted(list(numbers)))  # noqa: C414
    for end in range(i64(1), i64(len(numbers))):
        number, at = numbers[end], end
        while at > 0 and numbers[at - 1] > number:
            numbers[at] = numbers[at - 1]
            at -= 1
        numbers[at] = number
    return numbers
