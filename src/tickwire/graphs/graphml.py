"""GraphML, which holds all that `Topology.to_networkx` gives."""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import networkx as nx

from tickwire.graphs import common
from tickwire.graphs.common import Graph
from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.xmldoc import parse_xml, with_plain_comments

_NAMESPACE = "{http://graphml.graphdrawing.org/xmlns}"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(data: bytes, place: Place) -> Graph:
    places = _places(parse_xml(data, place))
    root = fromstring(with_plain_comments(data))
    _flatten(root, place)
    key_of: Any = common.key_of  # the stubs take only a type
    try:
        graph: Graph = nx.parse_graphml(tostring(root, encoding="unicode"), node_type=key_of)
    except (nx.NetworkXError, ValueError, KeyError, TypeError, SyntaxError) as error:
        raise InputError(f"this is not GraphML: {error}", place) from None
    for _, attributes in graph.nodes(data=True):
        attributes.update(graph.graph.get("node_default", {}) | attributes)
    for *_, attributes in graph.edges(data=True):
        attributes.update(graph.graph.get("edge_default", {}) | attributes)
    nx.set_node_attributes(common.adopted(graph, place), places, "place")
    return graph


def _places(root: Any) -> dict[int | str, Place]:
    """NetworkX knows no lines, and makes up the nodes that an edge names by mistake."""
    declared = common.new_graph()
    for node in root.iter("node"):
        common.add_node(declared, node.get("id", ""), node.place, {})
    for edge in root.iter("edge"):
        common.ends(declared, [edge.get("source", ""), edge.get("target", "")], edge.place)
    for element in [*root.iter("hyperedge"), *root.iter("locator")]:
        hint = "Write the graph out as nodes and edges"
        raise InputError(f"<{element.tag}> is not supported", element.place, hint)
    return dict(declared.nodes(data="place"))


def _flatten(root: Element, place: Place) -> None:
    """Make it what NetworkX reads whole: one graph, with no other inside and one kind of edge."""
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = _NAMESPACE + element.tag
    for key in root.iterfind("{*}key"):
        key.attrib = {"attr.name": key.get("id", ""), "attr.type": "string"} | key.attrib
    graphs = root.findall("{*}graph")
    if not graphs:
        raise InputError("this is not GraphML: it has no <graph>", place)
    if len(graphs) > 1:
        raise InputError(f"there are {len(graphs)} graphs", place, "Keep one in each file")
    edges = [
        (edge, edge.attrib.pop("directed", graph.get("edgedefault")) in ("true", "1", "directed"))
        for graph in root.iterfind(".//{*}graph")
        for edge in graph.iterfind("{*}edge")
    ]
    linked = {edge.get(end) for edge, _ in edges for end in ("source", "target")}
    # A node that holds others is only their group, unless an edge ends at it.
    nodes = [
        node
        for node in root.iterfind(".//{*}node")
        if node.find(".//{*}node") is None or node.get("id") in linked
    ]
    for node in nodes:
        node.attrib.pop("yfiles.foldertype", None)
        node[:] = node.findall("{*}data")
    top, has_arcs = graphs[0], any(is_directed for _, is_directed in edges)
    top[:] = [*top.findall("{*}data"), *nodes, *(edge for edge, _ in edges)]
    top.set("edgedefault", "directed" if has_arcs else "undirected")
    for edge, is_directed in edges:
        if has_arcs and not is_directed:
            back = {"source": edge.get("target", ""), "target": edge.get("source", "")}
            SubElement(top, edge.tag, edge.attrib | back).extend(list(edge))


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
