"""GraphML, which holds all that `Topology.to_networkx` gives."""

import re
from typing import Any

import networkx as nx

from tickwire.kernel.errors import InputError, Place
from tickwire.rounds.graphs import SETTINGS
from tickwire.scenario.topology_files import common
from tickwire.scenario.topology_files.common import Graph
from tickwire.scenario.xmldoc import parse_xml

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(text: str, place: Place) -> Graph:
    # NetworkX knows no lines, and makes up the nodes that an edge names by mistake.
    root: Any = parse_xml(text, place)
    declared = common.new_graph()
    for node in root.iter("node"):
        common.add_node(declared, node.get("id", ""), node.place, {})
    for edge in root.iter("edge"):
        common.ends(declared, [edge.get("source", ""), edge.get("target", "")], edge.place)
    try:
        graph: Graph = nx.parse_graphml(text, node_type=str)
    except (nx.NetworkXError, ValueError, KeyError, TypeError, SyntaxError) as error:
        raise InputError(f"this is not GraphML: {error}", place) from None
    graph = nx.relabel_nodes(graph, common.key_of)
    for key, attributes in graph.nodes(data=True):
        attributes.update(graph.graph.get("node_default", {}) | attributes)
        attributes["place"] = declared.nodes.get(key, {}).get("place", place)
    for *_, data in graph.edges(data=True):
        data.update(graph.graph.get("edge_default", {}) | data)
        data.pop("place", None)
    graph.graph = {name: graph.graph[name] for name in SETTINGS if name in graph.graph}
    return graph


def write(graph: Graph) -> str:
    if not any(directed for _, _, directed, _ in common.links_of(graph)):
        graph = graph.to_undirected()
    for *_, attributes in [*graph.nodes(data=True), *graph.edges(data=True)]:
        if not isinstance(attributes.get("color", ""), str):
            attributes["color"] = f"#{common.hex_color(attributes['color'])}"
        for name, value in list(attributes.items()):
            if value is None:
                del attributes[name]
            elif type(value) not in (bool, int, float):
                plain = value.item() if hasattr(value, "item") else str(value)  # NumPy's, or any
                attributes[name] = _NOT_IN_XML.sub("", plain) if isinstance(plain, str) else plain
    return "\n".join(nx.generate_graphml(graph)) + "\n"
