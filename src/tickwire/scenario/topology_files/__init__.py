"""Topologies and their recordings as files. Every format is read into a NetworkX graph."""

import warnings
from pathlib import Path
from typing import Any

from tickwire.graphs.formats import File, graph_text, read_graph
from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.files import DATA_BYTES, read_bytes
from tickwire.rounds.graph_files import NodeClasses, add_settled, settle
from tickwire.rounds.recording import Recording
from tickwire.rounds.topology import Topology
from tickwire.scenario.source import located

__all__ = ["load_recording", "load_topology", "save_recording", "save_topology", "topology_text"]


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
    graph = read_graph(file, format)
    if into is not None and options.keys() - {"node_class"}:
        raise InputError("with into=, the topology keeps its own settings", hint="Set them on it")
    settle(graph, [], node_classes or {}, options, into is not None)
    place = Place(str(file))
    try:
        topology = Topology.from_networkx(_empty_like(graph), **options) if into is None else into
    except InputError as error:
        raise located(error, place) from None
    add_settled(topology, graph, options.get("node_class"), period, place)
    return topology


def topology_text(topology: Topology, format: str) -> str:
    """Return the text of a file. Warn if its links would differ when it is read back."""
    graph = topology.to_networkx(directed=True)
    if len({type(node) for node in topology.nodes}) > 1:
        for node in topology.nodes:
            graph.nodes[node.id]["class"] = type(node).__name__
    if topology.link_rule is not None and format.lstrip(".").lower() not in ("g6", "tikz"):
        warnings.warn("a file cannot hold a link rule: pass it to load_topology", stacklevel=2)
    return graph_text(graph, format)


def save_topology(topology: Topology, file: File, *, format: str | None = None) -> None:
    """Write the nodes and links as they are now, in the format that the suffix names."""
    _write_text(file, topology_text(topology, format or Path(file).suffix))


def load_recording(
    file: File, *, node_classes: NodeClasses | None = None, **options: Any
) -> Recording:
    """Read one of JBotSim's XML traces, or one of ours. `options` are for its replays."""
    from tickwire.scenario.topology_files import jbotsim_trace

    recording = jbotsim_trace.read(read_bytes(Path(file), limit=DATA_BYTES), Place(str(file)))
    added = [change.details for change in recording.changes if change.kind == "add"]
    recording.options = options
    settle(recording.graph, added, node_classes or {}, options, False)
    return recording


def save_recording(recording: Recording, file: File) -> None:
    from tickwire.scenario.topology_files import jbotsim_trace

    _write_text(file, jbotsim_trace.write(recording))


def _empty_like(graph: Any) -> Any:
    empty = type(graph)()
    empty.graph.update(graph.graph)
    return empty


def _write_text(file: File, text: str) -> None:
    try:
        Path(file).write_bytes(text.encode())
    except UnicodeError as error:
        raise InputError(f"cannot write a label: {error}", Place(str(file))) from None
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", Place(str(file))) from None
