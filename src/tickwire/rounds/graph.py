"""The nodes of a topology, and when their links and sensing are brought up to date."""

from typing import TYPE_CHECKING

from mypy_extensions import i64, mypyc_attr

from tickwire.rounds.hooks import Notices
from tickwire.rounds.links import Links
from tickwire.rounds.sensing import Sensing

if TYPE_CHECKING:
    from tickwire.rounds.node import Node


@mypyc_attr(serializable=True)
class Graph:
    """Numbers the nodes by slot. Unlike an id, a removed node's slot is given out again."""

    def __init__(self) -> None:
        self.by_slot: list[Node] = []
        self.by_id: dict[int, Node] = {}
        self.notices: Notices = Notices()
        self.links: Links = Links(self.by_slot, self.notices)
        self.sensing: Sensing | None = None  # until some node has a sensing range
        self.is_deferred: bool = False
        self.removals: i64 = 0
        self._additions: i64 = 0
        self._free_slots: list[int] = []
        self._stale: list[Node] = []

    def nodes(self) -> list[Node]:
        return list(self.by_id.values())

    def seat(self, node: Node) -> None:
        """Give a node a slot, and no links yet."""
        if self._free_slots:
            node._slot = self._free_slots.pop()
            self.by_slot[node._slot] = node
        else:
            node._slot = len(self.by_slot)
            self.by_slot.append(node)
        node._serial = self._additions
        self._additions += 1
        self.by_id[node._id] = node
        self.links.pairs.make_room(node._slot)
        if self.sensing is not None:
            self.sensing.add(node)
        else:
            self._begin_sensing_for(node)

    def unseat(self, node: Node) -> None:
        self.links.remove(node)
        if self.sensing is not None:
            self.sensing.remove(node)
        del self.by_id[node._id]
        self._free_slots.append(node._slot)
        self.removals += 1

    def moved(self, node: Node) -> None:
        if not self.is_deferred:
            self.links.move(node)
        if self.sensing is not None:
            self.sensing.move(node)
        self.refresh(node)
        self.announce_movement(node)

    def announce_movement(self, node: Node) -> None:
        if self.notices.wants_movement:
            self.notices.for_node(node, "movement", ())
            self.notices.for_listeners("movement", (node,))
        self.notices.tell()

    def wire(self, source: Node, destination: Node, directed: bool, is_wired: bool) -> bool:
        """Add or remove a wire, and return whether that changed anything. Nobody is told yet."""
        has_changed = self.links.wire(source, destination, directed, is_wired)
        if has_changed:
            self.notices.for_listeners("wiring", (source, destination, directed, is_wired))
        return has_changed

    def radio_changed(self, node: Node) -> None:
        self.notices.for_listeners("tuning", (node,))
        self.go_on_air(node)

    def go_on_air(self, node: Node) -> None:
        self.links.tune(node)
        self.refresh(node)
        self.notices.tell()

    def all_radios_changed(self) -> None:
        """Make only the net changes, and none that holds while just some nodes are done."""
        nodes = self.nodes()
        for node in nodes:
            self.links.tune(node)
        for node in nodes:
            self.refresh(node)
        self.notices.tell()

    def sensing_range_changed(self, node: Node) -> None:
        self.notices.for_listeners("tuning", (node,))
        self._tune_sensing(node)
        self.refresh(node)
        self.announce_movement(node)

    def all_sensing_ranges_changed(self) -> None:
        nodes = self.nodes()
        for node in nodes:
            self._tune_sensing(node)
        for node in nodes:
            self.refresh(node)
        self.notices.tell()

    def refresh(self, node: Node) -> None:
        if not self.is_deferred:
            self.links.refresh(node)
            if self.sensing is not None:
                self.sensing.refresh(node)
        elif not node._is_stale:
            node._is_stale = True
            self._stale.append(node)

    def refresh_deferred(self) -> None:
        if not self._stale:
            return
        stale, self._stale, is_watched = self._stale, [], self.links.is_watched()
        for node in stale:
            node._is_stale = False
            if not node._is_removed:
                self.links.move(node)
                if not is_watched:  # it only takes a note, which need not wait for all the moves
                    self.links.refresh(node)
        if is_watched or self.sensing is not None:
            self._refresh_all([node for node in stale if not node._is_removed], is_watched)
        self.notices.tell()

    def _refresh_all(self, nodes: list[Node], with_links: bool) -> None:
        if with_links:
            for node in nodes:
                self.links.refresh(node)
        if self.sensing is not None:
            for node in nodes:
                self.sensing.refresh(node)

    def _tune_sensing(self, node: Node) -> None:
        if self.sensing is not None:
            self.sensing.tune(node)
        else:
            self._begin_sensing_for(node)

    def _begin_sensing_for(self, observer: Node) -> None:
        if observer.sensing_range > 0.0:
            self.sensing = Sensing(self.by_slot, self.notices)
            for node in self.by_id.values():
                self.sensing.add(node)
