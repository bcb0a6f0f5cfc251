"""What the formats share. A graph's nodes have the attributes of `Topology.to_networkx`."""

import math
from collections.abc import Iterator
from typing import Any

import networkx as nx

from tickwire.graphs.attributes import RADIO, SETTINGS
from tickwire.kernel.errors import InputError, Place

Graph = Any  # a NetworkX graph
DEFAULTS: dict[str, Any] = {"z": 0.0, "direction": -math.pi / 2, "icon_size": 10.0}
TOPOLOGY_DEFAULTS = {"communication_range": 100.0, "sensing_range": 0.0}


def new_graph(**settings: Any) -> Graph:
    """Return an empty graph, in which a two-way link is an arc each way."""
    graph: Graph = nx.MultiDiGraph()
    graph.graph.update(settings)
    return graph


def number(text: Any, name: str, place: Place, minimum: float = -math.inf) -> float:
    try:
        value = float(text)
    except ValueError, TypeError:
        value = math.nan
    if not value >= minimum:
        kind = "a number" if minimum == -math.inf else f"a number, {minimum:g} or more"
        raise InputError(f"{name} must be {kind}, not {text!r}", place, "Write it like 12.5")
    return value


def value_of(text: str) -> float | str:
    """Return an attribute of no declared type as a number, if it is spelt as one."""
    try:
        return float(text)
    except ValueError:
        return text


def key_of(name: str) -> int | str:
    """Return a node's name as an id, if it is spelt as one."""
    return (
        int(name)
        if name.isascii() and name.isdigit() and len(name) < 16 and name == str(int(name))
        else name
    )


def add_node(graph: Graph, name: str, place: Place, attributes: dict[str, Any]) -> None:
    if key_of(name) in graph:
        raise InputError(f"there is a node {name} already", place, "Give it another id")
    graph.add_nodes_from([(key_of(name), {**attributes, "place": place})])


def ends(graph: Graph, names: list[str], place: Place) -> list[int | str]:
    for name in names:
        if key_of(name) not in graph:
            raise InputError(f"there is no node {name}", place, "Declare it before its links")
    return [key_of(name) for name in names]


def add_link(
    graph: Graph, names: list[str], directed: bool, place: Place, data: dict[str, Any]
) -> None:
    pair = ends(graph, names, place)
    for source, destination in [pair] if directed else [pair, pair[::-1]]:
        graph.edges[source, destination, graph.add_edge(source, destination)].update(data)


def two_ends(graph: Graph, names: list[str], place: Place) -> list[int | str]:
    if names[0] == names[1]:
        raise InputError(f"node {names[0]} is linked to itself", place, "Remove that link")
    return ends(graph, names, place)


def adopted(graph: Graph, place: Place) -> Graph:
    """Return a graph that NetworkX has read, with only our settings and with a `place` on nodes."""
    graph.graph = {name: graph.graph[name] for name in SETTINGS if name in graph.graph}
    nx.set_node_attributes(graph, dict.fromkeys(graph, place), "place")
    return graph


def links_of(graph: Graph) -> Iterator[tuple[int, int, bool, dict[str, Any]]]:
    """Yield source, destination, whether it is directed, and data. Two alike are one undirected."""
    for source, destination, data in graph.edges(data=True):
        if graph.get_edge_data(destination, source) != data:
            yield source, destination, True, data
        elif str(source) < str(destination) if isinstance(source, str) else source < destination:
            yield source, destination, False, data


def usual_radio(graph: Graph) -> dict[str, Any]:
    """Return the settings to write for the topology: what all its nodes have, or else its own."""
    usual = {}
    for name in RADIO:
        own = graph.graph.get(name, TOPOLOGY_DEFAULTS.get(name, False))
        values = {value for _, value in graph.nodes(data=name, default=own)}
        usual[name] = values.pop() if len(values) == 1 else own
    return usual


def unusual(attributes: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    expected = DEFAULTS | usual
    return {
        name: value
        for name, value in attributes.items()
        if name not in expected or expected[name] != value
    }


def hex_color(color: Any) -> str:
    """Return a colour as rrggbb. A whole number stands for one of a palette."""
    from matplotlib.colors import to_hex

    try:
        return to_hex(f"C{abs(color)}" if isinstance(color, int) else color)[1:]
    except ValueError, TypeError:
        hint = "Use a name such as 'red', text such as '#ff8000', or a whole number"
        raise InputError(f"{color!r} is not a colour", hint=hint) from None


def lines_of(text: str, place: Place) -> Iterator[tuple[str, Place]]:
    """Yield the lines that are not empty."""
    for line_number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield line.strip(), Place(place.file, line_number)
