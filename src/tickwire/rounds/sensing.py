"""Keeps who senses whom."""

import math
from typing import TYPE_CHECKING

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from tickwire.rounds.adjacency import ENTRY_BITS, FLAGS, IN, OUT, Adjacency
from tickwire.rounds.hooks import Notices
from tickwire.space.cells import FLAG_BITS
from tickwire.space.grid import NO_REACH, Grid

if TYPE_CHECKING:
    from tickwire.rounds.node import Node


@mypyc_attr(serializable=True)
class Sensing:
    """A node senses those that are nearer than its sensing range, whatever the links are."""

    def __init__(self, nodes: list[Node], notices: Notices) -> None:
        self._nodes: list[Node] = nodes
        self._notices: Notices = notices
        self._pairs: Adjacency = Adjacency()
        self._grid: Grid = Grid()

    def add(self, node: Node) -> None:
        self._pairs.make_room(node._slot)
        self._grid.add(node._slot, node._x, node._y, node._z, _reach(node))

    def tune(self, node: Node) -> None:
        self._grid.set_reach(node._slot, _reach(node))

    def move(self, node: Node) -> None:
        self._grid.move(node._slot, node._x, node._y, node._z)

    def refresh(self, node: Node) -> None:
        self._match(node, self._grid.around(node._slot))

    def remove(self, node: Node) -> None:
        self._grid.remove(node._slot)
        self._match(node, vec[i64]())

    def sensed_by(self, node: Node) -> list[Node]:
        found = self._grid.around(node._slot)
        return [self._nodes[entry >> FLAG_BITS] for entry in found if entry & OUT]

    def _match(self, node: Node, found: vec[i64]) -> None:
        for entry in self._pairs.changes(node._slot, found):
            slot, flags = entry >> ENTRY_BITS, entry & FLAGS
            changed = flags ^ self._pairs.flags(node._slot, slot)
            self._pairs.set_flags(node._slot, slot, flags)
            if changed & OUT:
                self._announce(node, self._nodes[slot], flags & OUT != 0)
            if changed & IN:
                self._announce(self._nodes[slot], node, flags & IN != 0)

    def _announce(self, observer: Node, target: Node, is_sensed: bool) -> None:
        event = "sensing_in" if is_sensed else "sensing_out"
        self._notices.for_node(observer, event, (target,))
        self._notices.for_listeners(event, (observer, target))


def _reach(node: Node) -> float:
    sensing_range: float = node.sensing_range
    return math.nextafter(sensing_range, 0.0) if sensing_range > 0.0 else NO_REACH
