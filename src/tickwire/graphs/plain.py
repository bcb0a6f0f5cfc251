"""JBotSim's plain format: two ranges, places and wires."""

import re
import warnings

from tickwire.graphs import common
from tickwire.graphs.attributes import RADIO
from tickwire.graphs.common import Graph, number
from tickwire.kernel.errors import InputError, Place

_RANGES = {"cR": "communication_range", "sR": "sensing_range"}
_NODE = re.compile(r"([^\s\[]+)\s*\[\s*x\s*=([^,]*),\s*y\s*=([^,]*)(?:,\s*z\s*=([^,]*))?\]")
_LINK = re.compile(r"([^\s<]+?)\s*(<?-->)\s*(\S+)")


def read(text: str, place: Place) -> Graph:
    graph = common.new_graph(wireless=True)
    for line, here in common.lines_of(text, place):
        words = line.split()
        if len(words) == 2 and words[0] in _RANGES:
            graph.graph[_RANGES[words[0]]] = number(words[1], words[0], here, 0)
        elif node := _NODE.fullmatch(line):
            given = dict(zip("xyz", node.groups()[1:], strict=True))
            axes = {
                a: number(text.strip(), a, here) for a, text in given.items() if text is not None
            }
            common.add_node(graph, node[1], here, axes)
        elif link := _LINK.fullmatch(line):
            common.add_link(graph, [link[1], link[3]], link[2] == "-->", here, {})
        else:
            hint = "Lines are like 'cR 100', 'sR 0', '0 [x = 10, y = 20]', '0 <--> 1' and '0 --> 1'"
            raise InputError(f"cannot read {line[:60]!r}", here, hint)
    for word, name in _RANGES.items():
        if name not in graph.graph:
            hint = "A plain file begins like 'cR 100' and 'sR 0'"
            raise InputError(f"the line {word} is missing", Place(place.file, 1), hint)
    return graph


def write(graph: Graph) -> str:
    usual = common.usual_radio(graph)
    if any(node[name] != usual[name] for _, node in graph.nodes(data=True) for name in RADIO):
        warnings.warn("a plain file gives all nodes one range: XML keeps each's own", stacklevel=5)
    lines = [
        f"cR {usual['communication_range'] if usual['wireless'] else 0.0}",
        f"sR {usual['sensing_range']}",
    ]
    # JBotSim's reader wants z on all lines or on none.
    axes = "xyz" if any(z for _, z in graph.nodes(data="z")) else "xy"
    for id, node in graph.nodes(data=True):
        lines.append(f"{id}  [{', '.join(f'{axis} = {node[axis]}' for axis in axes)}]")
    for source, destination, directed, data in common.links_of(graph):
        if data["wired"]:
            lines.append(f"{source} {'-->' if directed else '<-->'} {destination}")
    return "\n".join(lines).replace(" inf", " Infinity") + "\n"
