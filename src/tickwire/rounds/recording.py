"""Records how a topology changes, and plays that again under any algorithm."""

# Not compiled: it is off the hot path.

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from tickwire.rounds import graphs
from tickwire.rounds.node import Node
from tickwire.rounds.topology import Topology

if TYPE_CHECKING:
    import networkx as nx


class Change(NamedTuple):
    round: int
    kind: str  # "add", "remove", "move", "tune", "select", "wire" or "unwire"
    node: int
    details: dict[str, Any]  # a node's attributes, or a wire's `destination` and `directed`


@dataclass
class Recording:
    """A graph and its changes: of nodes, places, ranges and wires. Not messages, nor crashes."""

    graph: nx.Graph[Any]
    changes: list[Change] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)  # of Topology, for its replays

    def replay(self, *, on_end: Callable[[], object] | None = None, **options: Any) -> Topology:
        """Return a new topology that goes through these changes. It takes Topology's options.

        The changes of a round are made in their order, after every node's `on_clock`.
        """
        topology = Topology.from_networkx(self.graph, **self.options | options)
        nodes = dict(zip(self.graph, topology.nodes, strict=True))
        player = _Player(topology, nodes, self, on_end)
        topology.add_listener("clock", player.play)
        return topology


class Recorder:
    """Makes a `recording` of a topology from now on. The next round is its round 0."""

    def __init__(self, topology: Topology) -> None:
        self.recording = Recording(topology.to_networkx(directed=True))
        self._topology, self._first_round = topology, topology._clock.rounds_begun + 1
        self._ids = {node._serial: node._id for node in topology.nodes}
        for event, listener in self._listeners().items():
            topology.add_listener(event, listener)

    def stop(self) -> Recording:
        for event, listener in self._listeners().items():
            self._topology.remove_listener(event, listener)
        return self.recording

    def _listeners(self) -> dict[str, Callable[..., object]]:
        return {
            "node_added": self._added,
            "node_removed": self._removed,
            "movement": self._moved,
            "tuning": self._tuned,
            "selection": self._selected,
            "wiring": self._wired,
        }

    def _added(self, node: Node) -> None:
        if node._serial not in self._ids:
            self._ids[node._serial] = node._id
            self._note("add", node, graphs.attributes_of(node))

    def _removed(self, node: Node) -> None:
        self._note("remove", node, {})
        del self._ids[node._serial]

    def _moved(self, node: Node) -> None:
        self._note("move", node, {"x": node._x, "y": node._y, "z": node._z})

    def _tuned(self, node: Node) -> None:
        self._note("tune", node, {name: getattr(node, name) for name in graphs.RADIO})

    def _selected(self, node: Node) -> None:
        self._note("select", node, {})

    def _wired(self, source: Node, destination: Node, directed: bool, is_wired: bool) -> None:
        self._added(destination)
        details = {"destination": self._ids[destination._serial], "directed": directed}
        self._note("wire" if is_wired else "unwire", source, details)

    def _note(self, kind: str, node: Node, details: dict[str, Any]) -> None:
        self._added(node)  # its on_start comes before the news of its addition
        round = max(0, self._topology._clock.rounds_begun - self._first_round)
        self.recording.changes.append(Change(round, kind, self._ids[node._serial], details))


class _Player:
    def __init__(
        self,
        topology: Topology,
        nodes: dict[Any, Node],
        recording: Recording,
        on_end: Callable[[], object] | None,
    ) -> None:
        self._topology, self._nodes, self._on_end = topology, nodes, on_end
        self._to_come = sorted(recording.changes, key=lambda change: change.round)[::-1]

    def play(self) -> None:
        topology = self._topology
        while self._to_come and self._to_come[-1].round < topology._clock.rounds_begun:
            self._make(self._to_come.pop())
        topology._graph.refresh_deferred()
        if not self._to_come:
            topology.remove_listener("clock", self.play)
            if self._on_end is not None:
                self._on_end()

    def _make(self, change: Change) -> None:
        topology, (_, kind, id, details) = self._topology, change
        if kind == "add":
            node = graphs.node_with(details.get("node_class") or topology.node_class, details)
            is_free = id not in topology._graph.by_id
            self._nodes[id] = topology.add_node(node, id=id if is_free else None)
            return
        node, other = self._nodes[id], self._nodes[details.get("destination", id)]
        if node._is_removed or other._is_removed:  # by the algorithm that runs this time
            return
        if kind == "remove":
            topology.remove_node(node)
        elif kind == "move":
            Node.move_to(node, **details)
        elif kind == "tune":
            node.change(**details)
        elif kind == "select":
            topology.select(node)
        else:
            topology._graph.wire(node, other, details["directed"], kind == "wire")
            topology._graph.notices.tell()
