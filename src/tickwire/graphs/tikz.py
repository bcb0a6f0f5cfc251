"""A TikZ picture, for a paper or a slide. As in JBotSim, 50 units are 1 cm."""

import math
from typing import Any

from tickwire.graphs import common
from tickwire.graphs.common import Graph

_UNITS_PER_CM = 50
_LARGEST_CM = 500  # TeX's lengths end at 575 cm
_AS_TEXT = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **dict.fromkeys(map(chr, range(32)), " "),
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def write(graph: Graph) -> str:
    nodes, height = graph.nodes(data=True), graph.graph["height"]
    extent = max((max(abs(node["x"]), abs(height - node["y"])) for _, node in nodes), default=0)
    units_per_cm = max(_UNITS_PER_CM, 2 * extent / _LARGEST_CM)
    discs, dots, lines = [], [], []
    for id, node in nodes:
        at = f"({node['x'] / units_per_cm:.3f},{(height - node['y']) / units_per_cm:.3f})"
        if 0 < node["sensing_range"] < math.inf:
            radius = min(node["sensing_range"] / units_per_cm, _LARGEST_CM / 2)
            discs.append(rf"\fill[gray, opacity=0.2] {at} circle ({radius:.3f});")
        style = f"draw, circle, inner sep=1.5, fill={_color(node.get('color'), 'gray')}"
        dots.append(rf"\node[{style}] (v{id}) at {at} {{}};")
        if "label" in node:
            dots.append(
                rf"\node[above] at (v{id}.north) {{{str(node['label']).translate(_AS_TEXT)}}};"
            )
    for source, destination, directed, data in common.links_of(graph):
        color, width = _color(data.get("color"), "darkgray"), 0.4 * (data.get("width") or 1)
        style = f"draw={color}, line width={width:g}pt"
        lines.append(
            rf"\draw[{style}{', ->' if directed else ''}] (v{source}) -- (v{destination});"
        )
    body = "".join(f"  {line}\n" for line in discs + dots + lines)
    return f"\\begin{{tikzpicture}}\n{body}\\end{{tikzpicture}}\n"


def _color(color: Any, default: str) -> str:
    if color is None:
        return default
    red, green, blue = bytes.fromhex(common.hex_color(color))
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"
