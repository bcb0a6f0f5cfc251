"""Topologies and their recordings as files. Every format is read into a NetworkX graph."""

import os
import warnings
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from tickwire.kernel.errors import InputError, Place
from tickwire.rounds.dynamic import TimeVaryingGraph
from tickwire.rounds.graphs import RADIO
from tickwire.rounds.node import Node
from tickwire.rounds.recording import Recording
from tickwire.rounds.topology import Topology
from tickwire.scenario.source import located, read_text

__all__ = ["load_recording", "load_topology", "save_recording", "save_topology", "topology_text"]

File = str | os.PathLike[str]
NodeClasses = Mapping[str, Callable[[], Node]]

# By suffix, the module that has `read`, `write` or both.
FORMATS = {
    "plain": "plain",
    "xml": "jbotsim_xml",
    "dot": "dot",
    "gv": "dot",
    "xdot": "dot",
    "graphml": "graphml",
    "g6": "graph6",
    "tikz": "tikz",
    "tvg": "tvg",
}
_PLAIN_NODES = ("default", "io.jbotsim.core.Node", "jbotsim.Node", "Node")


def load_topology(
    file: File,
    *,
    format: str | None = None,
    into: Topology | None = None,
    node_classes: NodeClasses | None = None,
    period: int | None = None,
    **options: Any,
) -> Topology:
    """Return a new topology from a file, or add the file's nodes and links `into` one.

    `options` are Topology's, and come before the file's. `node_classes` has the class for each name
    in the file, as a file never makes us import one. `period` repeats a time-varying graph.
    """
    place = Place(str(file))
    read = _function("read", format or Path(file).suffix, place)
    graph = read(read_text(Path(file)), place)
    schedule = graph.graph.get("intervals")
    if period is not None and schedule is None:
        raise InputError("only a time-varying graph has a period", place)
    if into is not None and options.keys() - {"node_class"}:
        raise InputError("with into=, the topology keeps its own settings", hint="Set them on it")
    _settle(graph, [], node_classes or {}, options, into is not None)
    try:
        topology = Topology.from_networkx(_empty_like(graph), **options) if into is None else into
        if schedule is not None:
            # This refuses a bad period before anything is added.
            TimeVaryingGraph(Topology(), {}, period)
        nodes = topology.add_graph(graph, options.get("node_class"))
    except InputError as error:
        raise located(error, place) from None
    if schedule is not None:
        intervals: Any = {(nodes[a], nodes[b]): own for (a, b), own in schedule.items()}
        TimeVaryingGraph(topology, intervals, period)
    return topology


def topology_text(topology: Topology, format: str) -> str:
    """Return the text of a file. Warn if its links would differ when it is read back."""
    write = _function("write", format, None)
    graph = topology.to_networkx(directed=True)
    if len({type(node) for node in topology.nodes}) > 1:
        for node in topology.nodes:
            graph.nodes[node.id]["class"] = type(node).__name__
    if topology.link_rule is not None and format.lstrip(".").lower() not in ("g6", "tikz"):
        warnings.warn("a file cannot hold a link rule: pass it to load_topology", stacklevel=2)
    return str(write(graph))


def save_topology(topology: Topology, file: File, *, format: str | None = None) -> None:
    """Write the nodes and links as they are now, in the format that the suffix names."""
    _write_text(file, topology_text(topology, format or Path(file).suffix))


def load_recording(
    file: File, *, node_classes: NodeClasses | None = None, **options: Any
) -> Recording:
    """Read one of JBotSim's XML traces, or one of ours. `options` are for its replays."""
    from tickwire.scenario.topology_files import jbotsim_trace

    recording = jbotsim_trace.read(read_text(Path(file)), Place(str(file)))
    added = [change.details for change in recording.changes if change.kind == "add"]
    recording.options = options
    _settle(recording.graph, added, node_classes or {}, options, False)
    return recording


def save_recording(recording: Recording, file: File) -> None:
    from tickwire.scenario.topology_files import jbotsim_trace

    _write_text(file, jbotsim_trace.write(recording))


def _function(verb: str, format: str, place: Place | None) -> Any:
    name = FORMATS.get(format.lstrip(".").lower())
    if name is None:
        hint = f"Use a suffix or format= out of {', '.join(FORMATS)}"
        raise InputError(f"{format!r} is not a format of topologies", place, hint)
    function = getattr(import_module(f"{__name__}.{name}"), verb, None)
    if function is None:
        raise InputError(f"{name} can only be {'written' if verb == 'read' else 'read'}", place)
    return function


def _empty_like(graph: Any) -> Any:
    empty = type(graph)()
    empty.graph.update(graph.graph)
    return empty


def _settle(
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


def _write_text(file: File, text: str) -> None:
    try:
        Path(file).write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", Place(str(file))) from None
