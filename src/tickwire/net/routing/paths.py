"""Shortest paths through the wiring, worked out when first needed.

A leaf is a host with one link. Leaves are left out of the graph, and all those behind one router
or switch share one search, so the cost does not grow with their number.
"""

from heapq import heappop, heappush
from math import inf
from typing import TYPE_CHECKING, Any, Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from tickwire.components.component import Component
from tickwire.components.state import Subclassable
from tickwire.kernel.constructible import Constructible
from tickwire.net.address import Address
from tickwire.net.interface import Interface

if TYPE_CHECKING:
    from tickwire.net.host import Host
    from tickwire.net.internet import Internet

_MOST_DISTANCES_KEPT: Final = 16_000_000
_TOLERANCE: Final = 1e-12  # sums that differ by less are equal: 1ms + 2ms is 3ms


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Costs(Subclassable):
    """What each step of a path costs. No path takes a step that costs infinitely much."""

    def __init__(self, metric: str) -> None:
        self.metric: str = metric

    def of_link(self, sender: Interface, receiver: Interface) -> float:
        return sender.cost_to(receiver, self.metric)

    def of_relay(self, device: Component) -> float:
        return 0.0 if getattr(device, "forwarding", True) else inf


class _Edge:
    """A cell has no interface of its own, so edges into one and out of one lack an end."""

    def __init__(
        self, start: _Vertex, end: _Vertex, way_out: Interface | None, way_in: Interface | None
    ) -> None:
        self.start: _Vertex = start
        self.end: _Vertex = end
        self.way_out: Interface | None = way_out
        self.way_in: Interface | None = way_in
        self.cost: float = 0.0


class _Vertex:
    """A switch, a cell, or a host that is no leaf."""

    def __init__(self, index: i64, relay_cost: float) -> None:
        self.index: i64 = index
        self.relay_cost: float = relay_cost
        self.outgoing: list[_Edge] = []
        self.incoming: list[_Edge] = []


class _Distances:
    """How far each vertex is from a goal, by Dijkstra's method."""

    def __init__(self, goal: _Vertex, count: i64) -> None:
        self.goal: _Vertex = goal
        self.values: vec[float] = vec[float]([inf] * count)
        self.values[goal.index] = 0.0
        # The heap holds each distance once, so that equal costs are as fast as breadth-first.
        heap, rings = [0.0], {0.0: [goal]}
        while heap:
            distance = heappop(heap)
            for vertex in rings.pop(distance):
                if self.values[vertex.index] != distance:
                    continue
                for edge in vertex.incoming:
                    farther = self.by_way_of(edge.end, edge.cost)
                    if farther < self.values[edge.start.index]:
                        self.values[edge.start.index] = farther
                        ring = rings.get(farther)
                        if ring is None:
                            ring = rings[farther] = []
                            heappush(heap, farther)
                        ring.append(edge.start)

    def by_way_of(self, vertex: _Vertex, cost: float) -> float:
        rest = self.values[vertex.index]
        if vertex is not self.goal:
            cost += vertex.relay_cost
        # Even a free step adds something, or packets could go round among equally near routers.
        return rest + max(cost, max(rest * 1e-14, 1e-300))

    def best_edges(self, vertex: _Vertex) -> list[_Edge]:
        here = self.values[vertex.index]
        return [
            edge
            for edge in vertex.outgoing
            if self.values[edge.end.index] < here
            and self.by_way_of(edge.end, edge.cost) <= here * (1.0 + _TOLERANCE) < inf
        ]


class _Graph:
    def __init__(self, internet: Internet, costs: Costs) -> None:
        self.vertices: dict[object, _Vertex] = {}
        self._costs: Costs = costs
        self._distances: dict[_Vertex, _Distances] = {}
        for link in internet.links:
            if link.a.planned_peer is not link.b:
                continue
            start, end = self._vertex_of(link.a), self._vertex_of(link.b)
            if start is not None and end is not None:
                _join(start, end, link.a, link.b, costs.of_link(link.a, link.b))
                _join(end, start, link.b, link.a, costs.of_link(link.b, link.a))
        for cell in internet.cells:
            if is_by_pairs(costs):
                self._add_pairs(cell.members)
            else:
                self._add_hub(cell, cell.members)
        for vertex in self.vertices.values():
            vertex.outgoing.sort(key=_interface_order)

    def distances_to(self, goal: _Vertex) -> _Distances:
        distances = self._distances.get(goal)
        if distances is None:
            if len(self._distances) * len(self.vertices) > _MOST_DISTANCES_KEPT:
                del self._distances[next(iter(self._distances))]
            distances = self._distances[goal] = _Distances(goal, len(self.vertices))
        return distances

    def _add_hub(self, cell: object, members: list[Interface]) -> None:
        hub = self.vertices[cell] = _Vertex(len(self.vertices), 0.0)
        for member in members:
            vertex = self._vertex_of(member)
            if vertex is not None:
                other = members[-1] if member is members[0] else members[0]
                _join(vertex, hub, member, None, self._costs.of_link(member, other))
                _join(hub, vertex, None, member, 0.0)

    def _add_pairs(self, members: list[Interface]) -> None:
        for sender in members:
            for receiver in members:
                start, end = self._vertex_of(sender), self._vertex_of(receiver)
                if start is not None and end is not None and start is not end:
                    _join(start, end, sender, receiver, self._costs.of_link(sender, receiver))

    def _vertex_of(self, interface: Interface) -> _Vertex | None:
        if interface.switch is None and is_leaf(interface.host, self._costs):
            return None
        device = interface._owner
        assert device is not None
        vertex = self.vertices.get(device)
        if vertex is None:
            vertex = _Vertex(len(self.vertices), self._costs.of_relay(device))
            self.vertices[device] = vertex
        return vertex


def _join(
    start: _Vertex, end: _Vertex, way_out: Interface | None, way_in: Interface | None, cost: float
) -> None:
    if cost < inf:
        edge = _Edge(start, end, way_out, way_in)
        edge.cost = cost
        start.outgoing.append(edge)
        end.incoming.append(edge)


def _interface_order(edge: _Edge) -> tuple[str, int]:
    return ("", 0) if edge.way_out is None else (edge.way_out.kind, edge.way_out.index)


def is_by_pairs(costs: Costs) -> bool:
    """Only by this metric can the best way between two members of a cell lead through a third."""
    return costs.metric == "error_rate"


def is_leaf(host: Host, costs: Costs) -> bool:
    return len(host.linked) == 1 and (host.linked[0].cell is None or not is_by_pairs(costs))


@mypyc_attr(serializable=True)
class ShortestPaths(Constructible):
    def __init__(self, costs: Costs) -> None:
        self.costs: Costs = costs
        self._graph: _Graph | None = None

    def forget(self) -> None:
        self._graph = None

    def next_hops(self, host: Host, destination: Host) -> list[tuple[Interface, Address]]:
        """Return the way out and the next router of each cheapest path, in interface order."""
        if not host.linked or not destination.linked:
            return []
        if self._graph is None:
            self._graph = _Graph(host.internet, self.costs)
        graph = self._graph
        last = destination.linked[0] if is_leaf(destination, self.costs) else None
        if last is not None and last.planned_peer is not None:
            if self.costs.of_link(last.planned_peer, last) == inf:
                return []
            if last.planned_peer._owner is host:
                return [(last.planned_peer, _address(last))]
        goal = graph.vertices.get(destination if last is None else _neighbor(last))
        if goal is None or (last is not None and goal.relay_cost == inf):
            return []
        distances = graph.distances_to(goal)
        hops: list[tuple[Interface, Address]] = []
        if not is_leaf(host, self.costs):
            start = graph.vertices.get(host)
            for edge in [] if start is None else distances.best_edges(start):
                assert edge.way_out is not None
                _descend(distances, edge.way_out, edge.end, edge.way_in, last, hops)
            return hops
        first = host.linked[0]
        peer = first.planned_peer
        cost = 1.0 if peer is None else self.costs.of_link(first, peer)
        vertex = graph.vertices.get(_neighbor(first))
        if vertex is not None and distances.by_way_of(vertex, cost) < inf:
            _descend(distances, first, vertex, peer, last, hops)
        return hops

    def __getstate__(self) -> tuple[Any, ...]:
        return (self.costs,)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.costs, self._graph = state[0], None


def _descend(
    distances: _Distances,
    way_out: Interface,
    first: _Vertex,
    first_way_in: Interface | None,
    leaf: Interface | None,
    hops: list[tuple[Interface, Address]],
) -> None:
    """Follow the cheapest paths through switches and cells, and note the hosts that they reach."""
    ahead = [(first, first_way_in)]
    for vertex, way_in in ahead:
        if way_in is not None and way_in.switch is None:
            hops.append((way_out, _address(way_in)))
        elif vertex is distances.goal and leaf is not None:
            hops.append((way_out, _address(leaf)))
        else:
            ahead.extend([(edge.end, edge.way_in) for edge in distances.best_edges(vertex)])


def _neighbor(leaf: Interface) -> object:
    return leaf.cell if leaf.planned_peer is None else leaf.planned_peer._owner


def _address(interface: Interface) -> Address:
    assert interface.address is not None
    return interface.address
