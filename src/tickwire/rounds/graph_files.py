"""Adds the graph of a file to a topology, with the classes, radios and intervals that it names."""

# Not compiled: it is off the hot path.

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from tickwire.graphs.attributes import RADIO
from tickwire.graphs.formats import File, read_graph
from tickwire.kernel.errors import InputError, Place
from tickwire.rounds.dynamic import TimeVaryingGraph
from tickwire.rounds.node import Node
from tickwire.rounds.shapes import Maker
from tickwire.rounds.topology import Topology

NodeClasses = Mapping[str, Callable[[], Node]]

_PLAIN_NODES = ("default", "io.jbotsim.core.Node", "jbotsim.Node", "Node")


def add_file(topology: Topology, file: File, node_class: Maker) -> dict[Hashable, Node]:
    graph = read_graph(file)
    settle(graph, [], {}, {"node_class": node_class} if node_class else {}, True)
    return add_settled(topology, graph, node_class, None, Place(str(file)))


def settle(
    graph: Any, later: list[Any], classes: NodeClasses, options: dict[str, Any], is_guest: bool
) -> None:
    """Give each node its class and its radio, and refuse the classes that we have nothing for."""
    for option, (name, place) in graph.graph.pop("foreign", {}).items():
        if option not in options:
            raise InputError(f"{name} is a Java class", place, f"Pass a Python one as {option}=")
    for attributes in [*(attributes for _, attributes in graph.nodes(data=True)), *later]:
        name = str(attributes.pop("class", "default"))
        found = classes.get(name) or classes.get(name.replace("$", ".").rpartition(".")[2])
        if found is None and name not in _PLAIN_NODES and "node_class" not in options:
            hint = f"Pass node_classes={{{name!r}: ...}}, or node_class= for all such nodes"
            raise InputError(f"the node class {name} is unknown", attributes.get("place"), hint)
        attributes["node_class"] = found
        for setting in RADIO if is_guest else ():
            if setting in graph.graph:
                attributes.setdefault(setting, graph.graph[setting])
        attributes.setdefault(
            "wireless", options.get("wireless", graph.graph.get("wireless", False))
        )


def add_settled(
    topology: Topology, graph: Any, node_class: Maker, period: int | None, place: Place
) -> dict[Hashable, Node]:
    schedule = graph.graph.get("intervals")
    try:
        if period is not None and schedule is None:
            raise InputError("only a time-varying graph has a period")
        if schedule is not None:
            # This refuses a bad period before anything is added.
            TimeVaryingGraph(Topology(), {}, period)
        nodes = topology.add_graph(graph, node_class)
    except InputError as error:
        raise InputError(error.cause, error.place or place, error.hint) from None
    if schedule is not None:
        intervals: Any = {(nodes[a], nodes[b]): own for (a, b), own in schedule.items()}
        TimeVaryingGraph(topology, intervals, period)
    return nodes
