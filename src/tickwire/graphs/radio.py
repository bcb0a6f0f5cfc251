"""The wireless links that a file implies by its nodes' places and ranges."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from tickwire.graphs.common import TOPOLOGY_DEFAULTS, Graph, number


def pairs_in_range(graph: Graph) -> Iterator[tuple[Any, Any]]:
    """Yield the pairs of nodes whose radios are on and reach each other."""
    radios = []
    for node, own in graph.nodes(data=True):
        given = {"z": 0.0, **TOPOLOGY_DEFAULTS, **graph.graph, **own}
        if given.get("wireless") and "x" in own and "y" in own:
            names = ("communication_range", "x", "y", "z")
            reach, *point = (number(given[name], name, own["place"]) for name in names)
            radios += [(point, reach, node)] if reach > 0 else []
    radios.sort(key=lambda radio: radio[0])
    for first, (here, reach, node) in enumerate(radios):
        end = bisect_right(radios, here[0] + reach, key=lambda radio: radio[0][0])
        for there, other_reach, other in radios[first + 1 : end]:
            if math.dist(here, there) <= min(reach, other_reach):
                yield node, other
