"""graph6: the undirected links and nothing else."""

import warnings

import networkx as nx

from tickwire.graphs import common
from tickwire.graphs.common import Graph
from tickwire.kernel import limits
from tickwire.kernel.errors import InputError, Place

_HEADER = ">>graph6<<"
_MAX_NODES = 5_000  # its size grows with the square


def read(text: str, place: Place) -> Graph:
    lines = list(common.lines_of(text.replace(_HEADER, "", 1), place))
    if len(lines) != 1:
        hint = "Keep one graph, on one line"
        raise InputError(f"there are {len(lines)} graphs", lines[1][1] if lines else place, hint)
    line, here = lines[0]
    limits.check((12 * len(line)) ** 0.5, _MAX_NODES + 1, "nodes for graph6", here)
    try:
        if min(line) < "?":
            raise ValueError("it has a character below '?'")
        return nx.from_graph6_bytes(line.encode("ascii"))
    except (nx.NetworkXError, ValueError, IndexError) as error:
        hint = "sparse6 and digraph6 are not read"
        raise InputError(f"this is not graph6: {error}", here, hint) from None


def write(graph: Graph) -> str:
    limits.check(len(graph), _MAX_NODES, "nodes for graph6")
    both_ways = nx.convert_node_labels_to_integers(graph, ordering="sorted").to_undirected(True)
    if 2 * both_ways.number_of_edges() != graph.number_of_edges():
        warnings.warn("graph6 cannot hold one-way links, so they are left out", stacklevel=5)
    ordered: Graph = nx.empty_graph(len(graph))
    ordered.add_edges_from(both_ways.edges())
    return str(nx.to_graph6_bytes(ordered).decode())
