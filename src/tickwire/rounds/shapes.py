"""The usual graphs. These functions are methods of Topology.

Each adds new nodes and returns them. In a running topology they start once all are linked. Wired
shapes have their radios off. Wireless ones are spaced so that the topology's range gives the shape.
"""

# Not compiled: it is off the hot path.

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, pairwise
from typing import TYPE_CHECKING

from tickwire.kernel.errors import InputError
from tickwire.rounds import members
from tickwire.rounds.node import Node

if TYPE_CHECKING:
    from tickwire.rounds.topology import Topology

Maker = Callable[[], Node] | None
Place = tuple[float, float]

MARGIN = 0.1  # of the area's shorter side
_SPACING = 0.9  # of the range: neighbours are in it, and those of a diagonal are not


def add_line(
    self: Topology, count: int, node_class: Maker = None, *, wired: bool = True
) -> list[Node]:
    """Add a path."""
    return add_grid(self, count, 1, node_class, wired=wired)


def add_grid(
    self: Topology, columns: int, rows: int, node_class: Maker = None, *, wired: bool = True
) -> list[Node]:
    """Add a grid, row by row."""
    places = _lattice(self, columns, rows, wired)
    return _add(self, node_class, places, _lattice_pairs(columns, rows, False) if wired else None)


def add_torus(self: Topology, columns: int, rows: int, node_class: Maker = None) -> list[Node]:
    """Add a wired grid whose rows and columns are rings."""
    places = _lattice(self, columns, rows, True)
    return _add(self, node_class, places, _lattice_pairs(columns, rows, True))


def add_ring(
    self: Topology,
    count: int,
    node_class: Maker = None,
    *,
    wired: bool = True,
    directed: bool = False,
) -> list[Node]:
    """Add a ring. If it is directed, links lead from each node to the next."""
    if directed and not wired:
        raise InputError("only a wired ring can be directed")
    half_step = math.sin(math.pi / max(2, _count(count)))
    radius = None if wired else _SPACING * self.communication_range / (2 * half_step)
    pairs = [(index, (index + 1) % count) for index in range(count) if count > 1]
    return _add(self, node_class, circle(self, count, radius), pairs if wired else None, directed)


def add_complete(
    self: Topology, count: int, node_class: Maker = None, *, wired: bool = True
) -> list[Node]:
    """Add nodes that are all linked with each other."""
    places = circle(self, _count(count), None if wired else _SPACING * self.communication_range / 2)
    return _add(self, node_class, places, combinations(range(count), 2) if wired else None)


def add_random(self: Topology, count: int, node_class: Maker = None) -> list[Node]:
    """Add nodes at random places in the area: with their ranges, a random geometric graph."""
    make = node_class or self.node_class
    with members.starting_together(self._clock):
        return [self.add_node(new_node(make)) for _ in range(_count(count))]


def circle(topology: Topology, count: int, radius: float | None = None) -> list[Place]:
    """Return places round the middle of the area, clockwise from the top."""
    if radius is None:
        radius = (0.5 - MARGIN) * min(topology.width, topology.height)
    x, y = topology.width / 2, topology.height / 2
    angles = (math.tau * index / count for index in range(count))
    return [(x + radius * math.sin(angle), y - radius * math.cos(angle)) for angle in angles]


def fitted(topology: Topology, places: Sequence[Sequence[float]]) -> list[Place]:
    """Return the places, centred and scaled to fill the area but for a margin."""
    if not places:
        return []
    margin = MARGIN * min(topology.width, topology.height)
    xs, ys = [float(place[0]) for place in places], [float(place[1]) for place in places]
    rooms = [(topology.width, max(xs) - min(xs)), (topology.height, max(ys) - min(ys))]
    scale = min(((side - 2 * margin) / extent for side, extent in rooms if extent), default=1.0)
    left = (topology.width - scale * (min(xs) + max(xs))) / 2
    top = (topology.height - scale * (min(ys) + max(ys))) / 2
    return [(left + scale * x, top + scale * y) for x, y in zip(xs, ys, strict=True)]


def _count(count: int) -> int:
    if not hasattr(count, "__index__") or count < 0:
        raise InputError(f"a number of nodes is a whole number, 0 or more, not {count!r}")
    return operator.index(count)


def _lattice(topology: Topology, columns: int, rows: int, wired: bool) -> list[Place]:
    columns, rows = _count(columns), _count(rows)
    cells = [(column, row) for row in range(rows) for column in range(columns)]
    if wired:
        return fitted(topology, cells)
    step = _SPACING * topology.communication_range
    left, top = (
        (topology.width - step * (columns - 1)) / 2,
        (topology.height - step * (rows - 1)) / 2,
    )
    return [(left + step * column, top + step * row) for column, row in cells]


def _lattice_pairs(columns: int, rows: int, wraps: bool) -> Iterable[tuple[int, int]]:
    lines = [range(row * columns, (row + 1) * columns) for row in range(rows)]
    lines += [range(column, rows * columns, columns) for column in range(columns)]
    for line in lines:
        yield from pairwise(line)
        if wraps and len(line) > 2:
            yield line[-1], line[0]


def _add(
    topology: Topology,
    node_class: Maker,
    places: list[Place],
    wires: Iterable[tuple[int, int]] | None,
    directed: bool = False,
) -> list[Node]:
    nodes = [new_node(node_class or topology.node_class) for _ in places]
    with members.starting_together(topology._clock):
        for node, place in zip(nodes, places, strict=True):
            node.change(wireless=wires is None)
            topology.add_node(node, *place)
        for source, destination in wires or ():
            topology.add_link(nodes[source], nodes[destination], directed)
    return nodes


def new_node(make: Callable[[], Node]) -> Node:
    if not callable(make):
        raise InputError(f"{make!r} cannot make nodes", hint="Pass the class, without () after it")
    node = make()
    members.check_new(node)
    return node
