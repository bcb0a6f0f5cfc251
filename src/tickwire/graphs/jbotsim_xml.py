"""JBotSim's XML, version 1.0. Its `speed` and icons change no result and are passed over."""

import re
from collections.abc import Callable, Iterable
from configparser import ConfigParser
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tickwire.graphs import common
from tickwire.graphs.common import Graph
from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.xmldoc import parse_xml

VERSION = "1.0"
_HEADING = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'

# By attribute: our name for it, and its kind.
RADIO = {
    "communication-range": ("communication_range", "length"),
    "sensing-range": ("sensing_range", "length"),
    "wireless-enabled": ("wireless", "flag"),
}
PLACE = {axis: (axis, "number") for axis in "xyz"}
NODE = {
    **PLACE,
    **RADIO,
    "color": ("color", "color"),
    "direction": ("direction", "number"),
    "size": ("icon_size", "whole"),
    "iconSize": ("icon_size", "whole"),
    "class": ("class", "text"),
}
_TOPOLOGY = {**RADIO, "width": ("width", "whole"), "height": ("height", "whole")}
_LINK = {"directed": ("directed", "flag"), "width": ("width", "whole"), "color": NODE["color"]}
# By element: the option of Topology that can stand in for a Java class, and the class we are like.
_CLASSES = {
    "message-engine": ("engine", ("DefaultMessageEngine", "MessageEngine")),
    "link-resolver": ("link_rule", ("LinkResolver",)),
    "scheduler": ("", ("Scheduler", "DefaultScheduler")),
    "clock-class": ("", ("DefaultClock", "JClock")),
}
Table = dict[str, tuple[str, str]]


def read(data: bytes, place: Place) -> Graph:
    return read_topology(only_child(data, place, "topology", "Read a trace with load_recording"))


def write(graph: Graph) -> str:
    return document(topology_element(graph))


def only_child(data: bytes, place: Place, tag: str, hint: str) -> Any:
    root: Any = parse_xml(data, place)
    if root.tag != "jbotsim":
        raise InputError(
            f"the root is <{root.tag}>, not <jbotsim>", root.place, "Name a GraphML file .graphml"
        )
    if root.get("version") != VERSION:
        problem = f"this release reads version {VERSION}, not {root.get('version')}"
        raise InputError(problem, root.place, f'Begin with <jbotsim version="{VERSION}">')
    if [child.tag for child in root] != [tag]:
        raise InputError(f"<jbotsim> must hold one <{tag}>", root.place, hint)
    return root[0]


def read_topology(element: Any) -> Graph:
    graph = common.new_graph(wireless=True, foreign={})
    graph.graph.update(attributes(element, _TOPOLOGY, also=["speed"]))
    class_names: dict[str, str] = {}
    for part in children(element, ["classes", "graph"]):
        if part.tag == "classes":
            _read_classes(part, graph, class_names)
            continue
        for child in children(part, ["node", "link"]):
            if child.tag == "node":
                node = attributes(child, NODE, required=["id"], also=["icon"])
                name = node.get("class", "default")
                node["class"] = class_names.get(name, name)
                common.add_node(graph, child.get("id").strip(), child.place, node)
            else:
                data = attributes(child, _LINK, required=["src", "dst"])
                names = [child.get("src").strip(), child.get("dst").strip()]
                common.add_link(graph, names, data.pop("directed", False), child.place, data)
    return graph


def _read_classes(element: Any, graph: Graph, class_names: dict[str, str]) -> None:
    for child in children(element, ["node-class", *_CLASSES]):
        attributes(child, {}, required=["id", "class"])
        name = child.get("class")
        if child.tag == "node-class":
            class_names[child.get("id")] = name
        elif name.rpartition(".")[2] not in _CLASSES[child.tag][1]:
            if not _CLASSES[child.tag][0]:
                raise InputError(f"{name} is a Java class", child.place, "Remove this line")
            graph.graph["foreign"][_CLASSES[child.tag][0]] = name, child.place


def children(element: Any, tags: list[str]) -> Iterable[Any]:
    for child in element:
        if child.tag not in tags:
            hint = did_you_mean(child.tag, tags) or f"It can hold: {', '.join(tags)}"
            raise InputError(f"<{element.tag}> cannot hold <{child.tag}>", child.place, hint)
        yield child


def attributes(
    element: Any, table: Table, required: Iterable[str] = (), also: Iterable[str] = ()
) -> dict[str, Any]:
    """Return the attributes that are in `table`, by our names. Refuse missing and unknown ones."""
    known, found = [*table, *required, *also], {}
    for name, text in element.items():
        if name not in known:
            hint = did_you_mean(name, known) or f"It has: {', '.join(known)}"
            raise InputError(f"<{element.tag}> has no attribute {name}", element.place, hint)
        if name in table:
            found[table[name][0]] = _value(text.strip(), name, table[name][1], element.place)
    for name in required:
        if name not in element.attrib:
            raise InputError(f"<{element.tag}> needs the attribute {name}", element.place)
    return found


def _value(text: str, name: str, kind: str, place: Place) -> Any:
    if kind == "flag":
        if text.lower() not in ConfigParser.BOOLEAN_STATES:
            raise InputError(f"{name} must be true or false, not {text!r}", place)
        return ConfigParser.BOOLEAN_STATES[text.lower()]
    if kind == "color":
        if not re.fullmatch(r"None|[0-9a-fA-F]{1,16}", text):
            raise InputError(f"{text!r} is not a colour", place, "Write it like ffff8000")
        return None if text == "None" else f"#{int(text, 16) & 0xFFFFFF:06x}"
    if kind == "text":
        return text
    return common.number(text, name, place, *([] if kind == "number" else [0]))


_SPELLINGS: dict[str, Callable[[Any], str]] = {
    "flag": lambda is_on: str(bool(is_on)).lower(),
    "color": lambda color: f"ff{common.hex_color(color)}",
    "whole": lambda number: f"{number:.15g}",
    "length": lambda number: str(number).replace("inf", "INF"),
}


def spelt(values: dict[str, Any], table: Table) -> dict[str, str]:
    """Undo `attributes`."""
    return {
        name: _SPELLINGS.get(kind, str)(values[ours])
        for name, (ours, kind) in table.items()
        if values.get(ours) is not None and name != "size"
    }


def topology_element(graph: Graph) -> Element:
    usual = common.usual_radio(graph)
    topology = Element("topology", spelt(graph.graph | usual, _TOPOLOGY))
    inside = SubElement(topology, "graph")
    for id, node in graph.nodes(data=True):
        SubElement(inside, "node", {"id": str(id), **spelt(common.unusual(node, usual), NODE)})
    for source, destination, directed, data in common.links_of(graph):
        if data.get("wired", True):
            looks = spelt({**data, "directed": directed}, _LINK)
            SubElement(inside, "link", {"src": str(source), "dst": str(destination), **looks})
    return topology


def document(content: Element) -> str:
    root = Element("jbotsim", version=VERSION)
    root.append(content)
    indent(root)
    return f"{_HEADING}{tostring(root, encoding='unicode')}\n"
