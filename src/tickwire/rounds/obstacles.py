"""Things that wireless links cannot pass through. They do not stop movement or sensing."""

# Not compiled: users subclass these freely.

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from tickwire.kernel.errors import InputError
from tickwire.rounds.rules import LinkRule
from tickwire.space.grid import check_position

if TYPE_CHECKING:
    from tickwire.rounds.node import Node

Point = tuple[float, ...]


class Obstacle:
    """A line that only touches an obstacle is blocked too."""

    def blocks(self, a: Point, b: Point) -> bool:
        """Tell whether the straight line between two places, each (x, y, z), meets it."""
        raise NotImplementedError

    def distance(self, place: Point) -> float:
        raise NotImplementedError


class Disc(Obstacle):
    """A circle and its inside, at every height."""

    def __init__(self, x: float, y: float, radius: float) -> None:
        check_position(x, y, 0.0)
        if not radius >= 0:
            raise InputError(f"a radius must be 0 or more, not {radius}")
        self.x, self.y, self.radius = x, y, radius

    def blocks(self, a: Point, b: Point) -> bool:
        return _distance_to_line((self.x, self.y), a, b) <= self.radius

    def distance(self, place: Point) -> float:
        return max(0.0, math.dist(place[:2], (self.x, self.y)) - self.radius)


class Wall(Obstacle):
    """A line through two or more points (x, y), at every height."""

    def __init__(self, *points: Point) -> None:
        if len(points) < 2 or any(len(point) != 2 for point in points):
            raise InputError(f"a wall needs two or more points (x, y), not {points!r}")
        for x, y in points:
            check_position(x, y, 0.0)
        self.points = list(points)

    def blocks(self, a: Point, b: Point) -> bool:
        return any(_lines_meet(a, b, c, d) for c, d in pairwise(self.points))

    def distance(self, place: Point) -> float:
        return min(_distance_to_line(place, c, d) for c, d in pairwise(self.points))


class Box(Obstacle):
    """A block between two opposite corners. With corners (x, y), it is there at every height."""

    def __init__(self, corner: Point, opposite: Point) -> None:
        if not len(corner) == len(opposite) in (2, 3):
            raise InputError("a box needs two corners, both (x, y) or both (x, y, z)")
        for point in (corner, opposite):
            check_position(point[0], point[1], point[-1])
        self.low = tuple(map(min, corner, opposite, strict=True))
        self.high = tuple(map(max, corner, opposite, strict=True))

    def blocks(self, a: Point, b: Point) -> bool:
        enters, leaves = 0.0, 1.0  # as shares of the way from a to b
        for start, end, low, high in zip(a, b, self.low, self.high, strict=False):
            if start != end:
                first, last = sorted((side - start) / (end - start) for side in (low, high))
                enters, leaves = max(enters, first), min(leaves, last)
            elif not low <= start <= high:
                return False
        return enters <= leaves

    def distance(self, place: Point) -> float:
        axes = zip(place, self.low, self.high, strict=False)
        return math.hypot(*(max(low - at, 0.0, at - high) for at, low, high in axes))


class ObstacleRule(LinkRule):
    """Links nodes that are in range and in sight. Each pair is tested against every obstacle."""

    def __init__(self, *obstacles: Obstacle | Iterable[Obstacle]) -> None:
        groups = (each if isinstance(each, Iterable) else [each] for each in obstacles)
        self.obstacles = [obstacle for group in groups for obstacle in group]
        for obstacle in self.obstacles:
            if not isinstance(obstacle, Obstacle):
                raise InputError(f"{obstacle!r} is not an obstacle", hint="Use Disc, Wall or Box")

    def allows(self, source: Node, destination: Node) -> bool:
        a, b = sorted((_place(source), _place(destination)))  # so that both ways round alike
        return not any(obstacle.blocks(a, b) for obstacle in self.obstacles)

    def sensed_by(self, node: Node) -> list[Obstacle]:
        """Return the obstacles that are nearer to a node than its sensing range."""
        return [each for each in self.obstacles if each.distance(_place(node)) < node.sensing_range]


def _place(node: Node) -> Point:
    return node._x, node._y, node._z


def _distance_to_line(point: Point, a: Point, b: Point) -> float:
    dx, dy, px, py = b[0] - a[0], b[1] - a[1], point[0] - a[0], point[1] - a[1]
    length_squared = dx * dx + dy * dy
    share = min(1.0, max(0.0, (px * dx + py * dy) / length_squared)) if length_squared else 0.0
    return math.hypot(px - share * dx, py - share * dy)


def _side(a: Point, b: Point, point: Point) -> float:
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])


def _lines_meet(a: Point, b: Point, c: Point, d: Point) -> bool:
    boxes_meet = all(
        min(a[axis], b[axis]) <= max(c[axis], d[axis])
        and min(c[axis], d[axis]) <= max(a[axis], b[axis])
        for axis in (0, 1)
    )
    return boxes_meet and max(_side(a, b, c) * _side(a, b, d), _side(c, d, a) * _side(c, d, b)) <= 0
