"""What the canvas shows of a model, as a figure for a paper."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure

from tickwire.results.plots.canvas import COLORS, File, drawing, figure_of, verbatim
from tickwire.results.prefixes import scaled
from tickwire.study.model_file import simulation_of
from tickwire.viewer.scene import Scene

_MOST_NAMED = 60  # nodes
_MOST_LABELLED = 20  # links
_LINK_COLOR, _DOWN_COLOR = "#8a8a8a", "#c8c8c8"
_LOOKS = {
    "router": ("o", COLORS[1]),
    "switch": ("D", COLORS[2]),
    "access_point": ("^", COLORS[2]),
    "host": ("s", COLORS[0]),
    "server": ("s", COLORS[0]),
    "composite": ("s", COLORS[2]),
}


def plot_topology(model: Any, *, file: File = None, ax: Axes | None = None) -> Figure:
    """Draw a network, topology or simulation as it is now. `file` is a PNG, SVG or PDF."""
    world = simulation_of(model).world
    frame = Scene(world, "").frame()
    if world.stage < 0:  # nothing is up yet, and that is no outage
        frame["down"] = []
    places = np.reshape(frame["xy"], (-1, 2))
    size = float(np.clip(60 / np.sqrt(max(1, len(places))), 1.5, 13))  # of a node, in points
    size = max(size, 12) if len(places) <= _MOST_NAMED else size
    with drawing(ax, file) as axes:
        _draw_links(axes, frame, places, size)
        _draw_nodes(axes, frame, places, size)
        axes.set_aspect("equal", "datalim")
        axes.margins(0.1)
        axes.invert_yaxis()  # as on the canvas
        axes.set_axis_off()
    return figure_of(axes)


def _draw_nodes(ax: Axes, frame: dict[str, Any], places: Any, size: float) -> None:
    down = set(frame["down"])
    for kind in dict.fromkeys(frame["kinds"]):
        marker, usual = _LOOKS.get(kind, ("o", COLORS[0]))
        nodes = [node for node, its in enumerate(frame["kinds"]) if its == kind]
        own = [_color(frame["colors"].get(node), usual) for node in nodes]
        colors = [_DOWN_COLOR if n in down else color for n, color in zip(nodes, own, strict=True)]
        x, y = places[nodes].T
        ax.scatter(x, y, size**2, colors, marker=marker, edgecolors="white", lw=size / 15, zorder=3)
    if len(places) <= _MOST_NAMED:
        below: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "top"}
        inside: dict[str, Any] = {"color": "white", "ha": "center", "va": "center_baseline"}
        for name, kind, place in zip(frame["names"], frame["kinds"], places, strict=True):
            if kind == "node":  # whose name is a number
                ax.annotate(name, place, size=size / 2, weight="bold", **inside)
            else:
                ax.annotate(verbatim(name), place, (0, -size / 2 - 3), size=8, **below)


def _draw_links(ax: Axes, frame: dict[str, Any], places: Any, size: float) -> None:
    pairs = np.reshape([*frame["radio"], *frame["oneWay"]], (-1, 2)).astype(int)
    ax.add_collection(LineCollection(places[pairs], colors=_DOWN_COLOR, lw=size / 12, zorder=1))
    links = frame["links"]
    arrows = [link for link in links if link["directed"] and len(places) <= _MOST_NAMED]
    lines = [link for link in links if not (arrows and link["directed"])]
    ax.add_collection(
        LineCollection(
            [places[[link["a"], link["b"]]] for link in lines],
            colors=[_color(link["color"], _LINK_COLOR) for link in lines],
            linestyles=[":" if link["cut"] else "-" for link in lines] or "-",
            lw=size / 10,
        )
    )
    for link in arrows:
        looks = {"color": _color(link["color"], _LINK_COLOR), "shrinkB": size / 2 + 1}
        style = {"arrowstyle": "-|>", "ls": ":" if link["cut"] else "-", **looks}
        ax.annotate("", places[link["b"]], places[link["a"]], arrowprops=style, zorder=2)
    for link in links if len(links) <= _MOST_LABELLED else ():
        cells = [cell if isinstance(cell, str) else scaled(*cell) for cell in link["label"]]
        x, y = places[[link["a"], link["b"]]].mean(axis=0)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        text = verbatim("\n".join(cells))
        ax.text(x, y, text, size=6.5, color="#555555", ha="center", va="center", bbox=box)


def _color(given: object, usual: str) -> str:
    return given if isinstance(given, str) and is_color_like(given) else usual
