"""GML, as NetworkX, yEd and the Internet Topology Zoo write it."""

import re

import networkx as nx

from tickwire.graphs import common
from tickwire.graphs.common import Graph
from tickwire.kernel.errors import InputError, Place


def read(text: str, place: Place) -> Graph:
    # Topology Zoo has parallel links, but does not say so as NetworkX wants.
    if not re.search(r"(?m)(^|\[)\s*multigraph\s", text):
        text = re.sub(r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    try:
        graph: Graph = nx.parse_gml(text.split("\n"), label="id")
    except Exception as error:  # NetworkX's reader raises all kinds, for a file that is not right
        line = re.search(r"(?:line |at \()(\d+)", str(error))
        here = Place(place.file, int(line[1]) if line else None)
        raise InputError(f"this is not GML: {error}", here) from None
    groups = [node for node, is_group in graph.nodes(data="isGroup") if is_group]  # yEd's
    graph.remove_nodes_from([node for node in groups if not graph.degree(node)])
    for attributes in [graph.graph, *(attributes for _, attributes in graph.nodes(data=True))]:
        if "wireless" in attributes:  # GML has no booleans
            attributes["wireless"] = bool(attributes["wireless"])
    return common.adopted(graph, place)
