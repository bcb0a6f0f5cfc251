"""Keeps the wired and wireless links of a topology."""

from typing import TYPE_CHECKING, Any

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.errors import InputError
from tickwire.rounds.adjacency import (
    BOTH,
    ENTRY_BITS,
    FLAGS,
    IN,
    OUT,
    WIRE_SHIFT,
    Adjacency,
    directions,
)
from tickwire.rounds.hooks import Notices
from tickwire.rounds.link import Link, link_key
from tickwire.rounds.rules import LinkRule
from tickwire.space.cells import FLAG_BITS
from tickwire.space.grid import Grid

if TYPE_CHECKING:
    from tickwire.rounds.node import Node


@mypyc_attr(serializable=True)
class Links:
    """A direction of a pair is linked if it is wired, or in range, or both. That is one link.

    While nobody would notice a link come or go, a node's links are found only when some are read.
    """

    def __init__(self, nodes: list[Node], notices: Notices) -> None:
        self._pairs: Adjacency = Adjacency()
        self.data: dict[tuple[int, int, bool], dict[str, Any]] = {}
        self.losses: i64 = 0  # of directed links, ever
        self.rule: Any = None
        self._nodes: list[Node] = nodes
        self._notices: Notices = notices
        self._grid: Grid = Grid()
        self._asks_rule: bool = False
        self._torus: tuple[float, float] | None = None
        self._behind: list[Node] = []

    @property
    def pairs(self) -> Adjacency:
        self.catch_up()
        return self._pairs

    def catch_up(self) -> None:
        """Do the refreshes that were put off. They happened unwatched, so nobody is told."""
        if self._behind:
            behind, self._behind = self._behind, []
            for node in behind:
                node._is_behind = False
                for entry in self._changes(node):
                    self._write(node._slot, entry >> ENTRY_BITS, entry & FLAGS)

    def start_over(self, rule: Any, width: float, height: float) -> None:
        """Take a new rule or area. Every node must be tuned and refreshed after this."""
        self.catch_up()
        self.rule, self._grid = rule, Grid()
        self._asks_rule = rule is not None and type(rule).allows is not LinkRule.allows
        self._torus = (width, height) if rule is not None and rule.wraps else None
        for node in self._nodes:
            node._is_on_air = False

    def tune(self, node: Node) -> None:
        """Put a node in the grid as its range and its wireless switch now are."""
        reach: float = node.communication_range
        if self.rule is not None and node.wireless:
            reach = self.rule.reach(node)
            if reach != reach:
                raise InputError(f"{type(self.rule).__name__}.reach() must return a number")
        self._take_off_air(node)
        if node.wireless:
            x, y = self._place_of(node)
            self._grid.add(node._slot, x, y, node._z, reach)
            node._is_on_air = True

    def move(self, node: Node) -> None:
        if self.is_watched():
            self.catch_up()
        if node._is_on_air:
            x, y = self._place_of(node)
            self._grid.move(node._slot, x, y, node._z)

    def refresh(self, node: Node) -> None:
        if self.is_watched():
            self.catch_up()
            for entry in self._changes(node):
                self._change(node._slot, entry >> ENTRY_BITS, entry & FLAGS)
        elif not node._is_behind:
            node._is_behind = True
            self._behind.append(node)

    def remove(self, node: Node) -> None:
        self._take_off_air(node)
        while len(self.pairs.rows[node._slot]):
            self._change(node._slot, self.pairs.rows[node._slot][-1] >> ENTRY_BITS, 0)

    def wire(self, source: Node, destination: Node, directed: bool, is_wired: bool) -> bool:
        """Add or remove a wire, and return whether that changed anything."""
        wires: i64 = (OUT if directed else BOTH) << WIRE_SHIFT
        old = self.pairs.flags(source._slot, destination._slot)
        new = old | wires if is_wired else old & ~wires
        self._change(source._slot, destination._slot, new)
        return new != old

    def leads(self, source: Node, destination: Node) -> bool:
        return directions(self.pairs.flags(source._slot, destination._slot)) & OUT != 0

    def between(self, source: Node, destination: Node, directed: bool) -> Link | None:
        flags = self.pairs.flags(source._slot, destination._slot)
        needed: i64 = OUT if directed else BOTH
        if directions(flags) & needed != needed:
            return None
        return Link(self, source, destination, directed, flags)

    def neighbors(self, node: Node, ways: i64) -> list[Node]:
        """Return the nodes that are linked OUT, IN or BOTH ways."""
        row, nodes = self.pairs.rows[node._slot], self._nodes
        return [nodes[entry >> ENTRY_BITS] for entry in row if directions(entry) & ways == ways]

    def of(self, node: Node, ways: i64) -> list[Link]:
        """Return a node's directed links OUT or IN, or for BOTH its undirected ones."""
        found = []
        for entry in self.pairs.rows[node._slot]:
            if directions(entry) & ways == ways:
                other = self._nodes[entry >> ENTRY_BITS]
                found.append(self._view(node, other, ways, entry & FLAGS))
        return found

    def every(self, nodes: list[Node], directed: bool) -> list[Link]:
        ways: i64 = OUT if directed else BOTH
        found = []
        for node in nodes:
            for entry in self.pairs.rows[node._slot]:
                other = self._nodes[entry >> ENTRY_BITS]
                if directions(entry) & ways == ways and (directed or node._id < other._id):
                    found.append(Link(self, node, other, directed, entry & FLAGS))
        return found

    def _view(self, node: Node, other: Node, ways: i64, flags: i64) -> Link:
        if ways == IN:
            return Link(self, other, node, True, flags >> 1)
        return Link(self, node, other, ways == OUT, flags)

    def is_watched(self) -> bool:
        return self._asks_rule or self._has_audience()

    def _has_audience(self) -> bool:
        return self._notices.wants_links or len(self.data) > 0

    def _changes(self, node: Node) -> vec[i64]:
        found = self._in_reach(node._slot) if node._is_on_air else vec[i64]()
        if self._asks_rule:
            found = self._allowed(node, found)
        return self._pairs.changes(node._slot, found)

    def _write(self, slot: i64, other: i64, flags: i64) -> i64:
        """Set a pair's flags, and return the old ones."""
        old_flags = self._pairs.flags(slot, other)
        self._pairs.set_flags(slot, other, flags)
        if directions(old_flags) & ~directions(flags):
            self.losses += 1
        return old_flags

    def _change(self, slot: i64, other: i64, flags: i64) -> None:
        old_flags = self._write(slot, other, flags)
        if self._has_audience():
            old, new = directions(old_flags), directions(flags)
            node, peer = self._nodes[slot], self._nodes[other]
            for way in (OUT, IN):
                if (old ^ new) & way:
                    is_added = new & way != 0
                    known_as = flags if is_added else old_flags
                    if old | way == BOTH:
                        self._announce(self._view(node, peer, BOTH, known_as), is_added)
                    self._announce(self._view(node, peer, way, known_as), is_added)
                    old ^= way

    def _announce(self, link: Link, is_added: bool) -> None:
        if not is_added:
            self.data.pop(link_key(link.source._slot, link.destination._slot, link.directed), None)
        event = "link_added" if is_added else "link_removed"
        if link.directed:
            event = "directed_" + event
        self._notices.for_node(link.source, event, (link,))
        self._notices.for_node(link.destination, event, (link,))
        self._notices.for_listeners(event, (link,))

    def _take_off_air(self, node: Node) -> None:
        self.catch_up()
        if node._is_on_air:
            self._grid.remove(node._slot)
            node._is_on_air = False

    def _place_of(self, node: Node) -> tuple[float, float]:
        torus = self._torus
        return (node._x, node._y) if torus is None else (node._x % torus[0], node._y % torus[1])

    def _in_reach(self, slot: i64) -> vec[i64]:
        torus = self._torus
        if torus is None:
            return self._grid.around(slot)
        ways: dict[int, int] = {}
        for shift_x in (-torus[0], 0.0, torus[0]):
            for shift_y in (-torus[1], 0.0, torus[1]):
                for entry in self._grid.around(slot, shift_x, shift_y):
                    ways[entry >> FLAG_BITS] = ways.get(entry >> FLAG_BITS, 0) | entry & BOTH
        return vec[i64]([other << FLAG_BITS | ways[other] for other in sorted(ways)])

    def _allowed(self, node: Node, found: vec[i64]) -> vec[i64]:
        allowed = vec[i64]()
        for entry in found:
            other = self._nodes[entry >> FLAG_BITS]
            if entry & OUT and not self.rule.allows(node, other):
                entry &= ~OUT
            if entry & IN and not self.rule.allows(other, node):
                entry &= ~IN
            if entry & BOTH:
                allowed = append(allowed, entry)
        return allowed
