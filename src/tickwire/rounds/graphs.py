"""To and from NetworkX, which has the graph algorithms and the layouts. Methods of Topology."""

# Not compiled: it is off the hot path.

from collections.abc import Callable, Hashable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from tickwire.graphs.attributes import RADIO as RADIO
from tickwire.graphs.attributes import SETTINGS as SETTINGS
from tickwire.kernel import units
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.rounds import members, shapes
from tickwire.rounds.link import Link
from tickwire.rounds.node import Node, place

if TYPE_CHECKING:
    import networkx as nx

    from tickwire.rounds.topology import Topology

_LOOKS = ("color", "label", "icon_size")
_DERIVED = ("wired", "length")  # of an edge
_LARGEST_FOR_SPRINGS = 400
_LAYOUTS = ("circular", "kamada_kawai", "planar", "random", "spectral", "spiral", "spring")


def to_networkx(self: Topology, directed: bool = False) -> nx.Graph[Any]:
    """Return a copy of the graph as it is now: its `links`, or its `directed_links`.

    Its nodes are ids, with place, ranges and looks. Its edges have `length`, `wired` and `data`.
    """
    import networkx as nx

    graph: nx.Graph[Any] = nx.DiGraph() if directed else nx.Graph()
    graph.graph.update({name: getattr(self, name) for name in SETTINGS})
    graph.add_nodes_from((node._id, attributes_of(node)) for node in self.nodes)
    for link in self.directed_links if directed else self.links:
        both_ways = link.source.link_with(link.destination)
        data = {**_data_of(both_ways), **_data_of(link), "length": link.length, "wired": link.wired}
        graph.add_edges_from([(link.source._id, link.destination._id, data)])
    return graph


def add_graph(
    self: Topology, graph: nx.Graph[Any] | str | PathLike[str], node_class: shapes.Maker = None
) -> dict[Hashable, Node]:
    """Add a NetworkX graph or a graph file as wired nodes, and return the node of each key.

    Keys become ids if all are whole numbers that are free, and else labels. Nodes take the
    attributes that `to_networkx` gives, or `pos`; without a place they are laid out. An edge's
    attributes become its link's `data`, and one with `wired=False` is left to the radios.
    Self-loops are left out, and parallel edges become one link.
    """
    import networkx as nx

    if isinstance(graph, str | PathLike):
        from tickwire.rounds.graph_files import add_file

        return add_file(self, graph, node_class)
    if not isinstance(graph, nx.Graph):
        raise InputError(f"a graph is one of NetworkX's or a file's path, not {graph!r}")
    keeps_ids = all(members.is_id(key) and key not in self._graph.by_id for key in graph)
    places, nodes = _places(self, graph), {}
    for key, attributes in graph.nodes(data=True):
        named = {} if keeps_ids else {"label": key}
        make = attributes.get("node_class") or node_class or self.node_class
        try:
            nodes[key] = node_with(make, {"wireless": False, **named, **places[key], **attributes})
        except InputError as error:
            raise InputError(
                f"node {key}: {error.cause}", attributes.get("place"), error.hint
            ) from None
    with members.starting_together(self._clock):
        for key, node in nodes.items():
            self.add_node(node, id=key if keeps_ids else None)
        for source, destination, data in graph.edges(data=True):
            if source != destination and data.get("wired", True):
                _wire(self, nodes[source], nodes[destination], graph.is_directed(), data)
    return nodes


def layout(self: Topology, kind: str | Callable[[Any], Mapping[Any, Any]] = "spring") -> None:
    """Move the nodes to fill the area, which changes wireless links as any move does.

    `kind` is one of NetworkX's layouts, by name or as a function, or "fit" to scale and centre.
    """
    nodes = self.nodes
    if kind == "fit":
        places = shapes.fitted(self, [(node._x, node._y) for node in nodes])
    else:
        places = _laid_out(self, to_networkx(self), kind)
    for node, (x, y) in zip(nodes, places, strict=True):
        Node.move_to(node, x, y)


def attributes_of(node: Node) -> dict[str, Any]:
    attributes = {"x": node._x, "y": node._y, "z": node._z, "direction": node._direction}
    attributes |= {name: getattr(node, name) for name in (*RADIO, *_LOOKS)}
    return {name: value for name, value in attributes.items() if value is not None}


def node_with(make: Callable[[], Node], attributes: Mapping[str, Any]) -> Node:
    """Return a new node with those of the attributes that `attributes_of` gives."""
    node = shapes.new_node(make)
    node.change(**{name: attributes[name] for name in (*RADIO, *_LOOKS) if name in attributes})
    x, y, z = (units.number(attributes.get(axis, 0.0), "") for axis in "xyz")
    place(node, x, y, z)
    if "direction" in attributes:
        node.direction = units.number(attributes["direction"], "")
    return node


def _data_of(link: Link | None) -> dict[str, Any]:
    return {} if link is None else link._data or {}


def _wire(topology: Topology, source: Node, destination: Node, directed: bool, data: Any) -> None:
    link = topology.add_link(source, destination, directed)
    data = {name: value for name, value in data.items() if name not in _DERIVED}
    if data:
        link.data.update(data)
        both_ways = source.link_with(destination)
        if both_ways is not None and _data_of(destination.link_with(source, True)) == data:
            both_ways.data.update(data)


def _places(topology: Topology, graph: nx.Graph[Any]) -> dict[Hashable, dict[str, float]]:
    """Return a place for each node, which its own x and y override."""
    attributes = [attributes for _, attributes in graph.nodes(data=True)]
    if all("x" in each and "y" in each for each in attributes):
        places = [(0.0, 0.0)] * len(graph)
    elif all(not isinstance(each.get("pos", ""), str) for each in attributes):
        places = shapes.fitted(topology, [each["pos"] for each in attributes])
    elif len(graph) <= _LARGEST_FOR_SPRINGS:
        places = _laid_out(topology, graph, "spring")
    else:
        places = shapes.circle(topology, len(graph))
    return {key: {"x": x, "y": y} for key, (x, y) in zip(graph, places, strict=True)}


def _laid_out(topology: Topology, graph: nx.Graph[Any], kind: Any) -> list[shapes.Place]:
    import networkx as nx

    bare: nx.Graph[Any] = nx.Graph()  # without weights, which may be anything
    bare.add_nodes_from(graph)
    bare.add_edges_from(graph.edges())
    if callable(kind):
        places = kind(bare)
    elif kind in _LAYOUTS:
        seed = {"seed": topology.sim.seed % 2**32} if kind in ("spring", "random") else {}
        places = getattr(nx, f"{kind}_layout")(bare, **seed)
    else:
        hint = did_you_mean(str(kind), _LAYOUTS) or f"There are: fit, {', '.join(_LAYOUTS)}"
        raise InputError(f"there is no layout {kind!r}", hint=hint)
    return shapes.fitted(topology, [places[key] for key in graph])
