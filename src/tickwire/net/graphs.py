"""Builds a network from a NetworkX graph, or from a GraphML or GML file such as Topology Zoo's."""

# Not compiled: it only sets networks up.

import math
import re
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from tickwire.kernel.errors import InputError, Place
from tickwire.net.device import Device
from tickwire.net.ethernet.switch import Switch
from tickwire.net.host import Host, Router
from tickwire.net.link import Channel

if TYPE_CHECKING:
    from tickwire.net.network import Network

_KINDS: Final = {"router": Router, "host": Host, "switch": Switch}
_EARTH_RADIUS: Final = 6_371_000.0  # m
_SPEED_IN_FIBRE: Final = 2e8  # m/s
_LARGEST_FILE: Final = 64 * 2**20


def add_graph(net: Network, graph: Any, **link: Any) -> dict[str, Device]:
    """Add a router for each node and a link for each edge, and return the routers by name.

    `graph` is a NetworkX graph, or the path of a .graphml or .gml file. A node's `label` names it,
    and its `kind` can make it a "host" or a "switch". An edge's `rate` (or `LinkSpeedRaw`),
    `delay`, `weight` and error rates go before the keywords, which are those of `Network.link`.
    Between nodes with a `Latitude` and a `Longitude`, the delay is that of a straight fibre.
    """
    if not isinstance(graph, str | PathLike):
        return _add(net, graph, link)
    try:
        return _add(net, _read(Path(graph)), link)
    except InputError as error:
        raise InputError(error.cause, error.place or Place(str(graph)), error.hint) from None


def _add(net: Network, graph: Any, defaults: dict[str, Any]) -> dict[str, Device]:
    if not hasattr(graph, "is_directed"):
        raise InputError(f"a graph is one of NetworkX's or a file's path, not {graph!r}")
    if graph.is_directed():
        hint = "Links carry traffic both ways. Pass graph.to_undirected()"
        raise InputError("the graph is directed", hint=hint)
    names = _names(graph)
    positions = {node: _position(data, names[node]) for node, data in graph.nodes(data=True)}
    is_map = any(positions.values())
    # Everything is checked before anything is added, so that a refusal leaves no half network.
    models = {node: _model(data, names[node]) for node, data in graph.nodes(data=True)}
    links = []
    for a, b, data in graph.edges(data=True):
        if a == b:
            continue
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


def _names(graph: Any) -> dict[Any, str]:
    """Names stand in paths and in lists apart by spaces, so they keep to letters and digits."""
    names, counts = {}, dict[str, int]()
    for node, data in graph.nodes(data=True):
        stem = name = "_".join(re.findall(r"\w+", str(data.get("label", node)))) or "node"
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


def _read(path: Path) -> Any:
    import networkx

    suffix = path.suffix.lower()
    if suffix not in (".graphml", ".gml"):
        raise InputError("this is no graph file", hint="Its name must end in .graphml or .gml")
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"a graph file holds {_LARGEST_FILE // 2**20} MiB at most")
        if suffix == ".graphml":
            return networkx.read_graphml(path)
        # Topology Zoo has parallel links, but does not say so as NetworkX wants.
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if not re.search(r"^\s*multigraph\s", text, re.MULTILINE):
            text = re.sub(r"(?m)^(\s*graph\s*\[)", r"\1 multigraph 1 ", text, count=1)
        return networkx.parse_gml(text, label="id")
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except Exception as error:  # NetworkX's readers raise all kinds, for a file that is not right
        line = re.search(r"(?:line |at \()(\d+)", str(error))
        place = Place(str(path), int(line[1]) if line else None)
        raise InputError(f"invalid {suffix[1:].upper()}: {error}", place) from None
