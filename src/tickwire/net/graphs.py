"""Builds a network from a NetworkX graph, or from a graph file such as Topology Zoo's."""

# Not compiled: it only sets networks up.

import math
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from os import PathLike
from typing import TYPE_CHECKING, Any, Final
from unicodedata import normalize

from tickwire.components.overrides import nearest
from tickwire.graphs.formats import read_graph
from tickwire.kernel.errors import InputError, Place
from tickwire.net.channel import Channel
from tickwire.net.device import Device
from tickwire.net.ethernet.switch import Switch
from tickwire.net.host import Host, Router

if TYPE_CHECKING:
    from tickwire.net.network import Network

_KINDS: Final = {"router": Router, "host": Host, "switch": Switch}
_TERMS: Final = {*Channel.parameters(), "LinkSpeedRaw"}
_SYNONYMS: Final = dict.fromkeys(["bandwidth", "bw", "capacity", "datarate", "bitrate"], "rate") | {
    "latency": "delay",
    "loss": "packet_error_rate",
}
_EARTH_RADIUS: Final = 6_371_000.0  # m
_SPEED_IN_FIBRE: Final = 2e8  # m/s


def add_graph(net: Network, graph: Any, **link: Any) -> dict[str, Device]:
    """Add a router for each node and a link for each edge, and return the routers by name.

    `graph` is a NetworkX graph, or the path of a graph file. A node's `label` names it,
    and its `kind` can make it a "host" or a "switch". An edge's `rate` (or `LinkSpeedRaw`),
    `delay`, `weight` and error rates go before the keywords, which are those of `Network.link`.
    Between nodes with a `Latitude` and a `Longitude`, the delay is that of a straight fibre.
    In a file, nodes whose radios reach each other are linked too.
    """
    if not isinstance(graph, str | PathLike):
        return _add(net, graph, link)
    from tickwire.graphs.radio import pairs_in_range

    read = read_graph(graph)
    for a, b in list(pairs_in_range(read)):
        read.add_edges_from(ends for ends in [(a, b), (b, a)] if not read.has_edge(*ends))
    try:
        return _add(net, read, link)
    except InputError as error:
        raise InputError(error.cause, error.place or Place(str(graph)), error.hint) from None


def _add(net: Network, graph: Any, defaults: dict[str, Any]) -> dict[str, Device]:
    if not hasattr(graph, "is_directed"):
        raise InputError(f"a graph is one of NetworkX's or a file's path, not {graph!r}")
    if "intervals" in graph.graph:
        raise InputError("a network's links do not vary in rounds", hint="Use load_topology")
    names = _names(graph)
    positions = {node: _position(data, names[node]) for node, data in graph.nodes(data=True)}
    is_map = any(positions.values())
    # Everything is checked before anything is added, so that a refusal leaves no half network.
    models = {node: _model(data, names[node]) for node, data in graph.nodes(data=True)}
    links = []
    for a, b, data in _two_way_edges(graph, names):
        own = {name: data[name] for name in Channel.parameters() if name in data}
        found = {"rate": data["LinkSpeedRaw"]} if "LinkSpeedRaw" in data else {}
        if (here := positions[a]) and (there := positions[b]):
            found["delay"] = _great_circle(here, there) / _SPEED_IN_FIBRE
        keywords, label = defaults | found | own, f"the link from {names[a]} to {names[b]}"
        for name in ("rate", "delay") if is_map else ("rate",):
            if name not in keywords:
                raise InputError(f"{label} has no {name}", hint=f"Pass {name}= for such links")
        Channel.checked({k: v for k, v in keywords.items() if k in Channel.parameters()}, label)
        links.append((names[a], names[b], keywords))
    devices = {names[node]: net.add(names[node], model()) for node, model in models.items()}
    for a, b, keywords in links:
        net.link(devices[a], devices[b], **keywords)
    return devices


@cache
def _meant_by(attribute: object) -> str | None:
    name = str(attribute).lower()
    return _SYNONYMS.get(name) or nearest(name, Channel.parameters())


def _two_way_edges(graph: Any, names: dict[Any, str]) -> Iterator[tuple[Any, Any, Any]]:
    """Yield each edge that is no self-loop. Of a directed graph, two opposite arcs are one edge."""
    slips: dict[str, str] = {}
    unpaired = defaultdict[tuple[Any, Any], list[Any]](list)
    for a, b, data in graph.edges(data=True):
        terms = {name: data[name] for name in data if name in _TERMS}
        for name in data.keys() - terms.keys():
            if (meant := _meant_by(name)) and meant not in terms:
                slips[name] = meant
        if terms in unpaired[b, a]:
            unpaired[b, a].remove(terms)
        elif a != b:
            if graph.is_directed():
                unpaired[a, b].append(terms)
            yield a, b, terms
    for name, meant in sorted(slips.items()):
        warnings.warn(f"the edges' {name!r} is not read. Links take {meant!r}", stacklevel=5)
    for (a, b), arcs in unpaired.items():
        if arcs:
            problem = f"the graph is directed: no link like {names[a]} -> {names[b]} leads back"
            hint = "Links carry traffic both ways. Make the graph undirected"
            raise InputError(problem, hint=hint)


def _names(graph: Any) -> dict[Any, str]:
    """Names stand in paths and in lists apart by spaces, so they keep to letters and digits."""
    names, counts = {}, dict[str, int]()
    for node, data in graph.nodes(data=True):
        label = normalize("NFC", str(data.get("label", node)))  # or an accent would split a word
        stem = name = "_".join(re.findall(r"\w+", label)) or "node"
        while name in counts:
            counts[stem] += 1
            name = f"{stem}_{counts[stem]}"
        names[node], counts[name] = name, 1
    return names


def _model(data: dict[str, Any], name: str) -> type[Device]:
    kind = str(data.get("kind", "router"))
    if kind not in _KINDS:
        raise InputError(f"{name} is of the kind {kind!r}", hint=f"Use {', '.join(_KINDS)}")
    return _KINDS[kind]


def _position(data: dict[str, Any], name: str) -> tuple[float, float] | None:
    if "Latitude" not in data or "Longitude" not in data:
        return None
    try:
        latitude, longitude = float(data["Latitude"]), float(data["Longitude"])
    except TypeError, ValueError:
        latitude = longitude = math.nan
    if not (abs(latitude) <= 90 and abs(longitude) <= 360):
        where = f"{data['Latitude']!r}, {data['Longitude']!r}"
        raise InputError(f"{name} is at {where}", hint="Give Latitude and Longitude in degrees")
    return math.radians(latitude), math.radians(longitude)


def _great_circle(a: tuple[float, float], b: tuple[float, float]) -> float:
    across = math.cos(a[0]) * math.cos(b[0]) * math.sin((b[1] - a[1]) / 2) ** 2
    haversine = min(1.0, math.sin((b[0] - a[0]) / 2) ** 2 + across)
    return 2 * _EARTH_RADIUS * math.asin(math.sqrt(haversine))
