"""Graphviz's DOT, with JBotSim's attributes. In DOT y grows upwards, so it is flipped."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

from pyparsing import ParseBaseException

from tickwire.graphs import common
from tickwire.graphs.attributes import RADIO
from tickwire.graphs.common import Graph, number
from tickwire.kernel import limits
from tickwire.kernel.errors import InputError, Place

_AREA = {"area_width": "width", "area_height": "height"}
_OF_DEVICES = ("kind", "Latitude", "Longitude")
_OF_DRAWING = re.compile(r"style|dir|pos|lp|penwidth|jbotsim\w+|_\w+_")
_USUAL_HEIGHT = 400.0
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"', re.S)
_MAX_CHARACTERS = 1_000_000  # pydot reads about a thousand edges a second
_MAX_DEPTH = 8  # pydot's time doubles with each level


def read(text: str, place: Place) -> Graph:
    source = _parse(text, place)
    reader = _Reader(text, place, source.get_type() == "digraph")
    reader.walk(source.obj_dict, {}, {})
    return reader.finish(source.get_strict())


def _parse(text: str, place: Place) -> Any:
    limits.check(len(text), _MAX_CHARACTERS, "characters of DOT (GraphML takes more)", place)
    depth = 0
    for brace in re.findall("[{}]", _QUOTED.sub("", text)):
        depth += 1 if brace == "{" else -1
        limits.check(depth, _MAX_DEPTH, "levels of subgraphs", place)
    try:
        # pydot calls pyparsing by deprecated names, which is nothing that a user can mend.
        with warnings.catch_warnings(action="ignore"):
            from pydot.dot_parser import GraphParser

            graphs = list(GraphParser.parser.parse_string(text, parse_all=True))
    except ParseBaseException as error:
        hint = f"Look at column {error.column} and what follows"
        raise InputError("this is not DOT", Place(place.file, error.lineno), hint) from None
    if len(graphs) != 1:
        raise InputError(f"there are {len(graphs)} graphs", place, "Keep one in each file")
    return graphs[0]


class _Reader:
    def __init__(self, text: str, place: Place, is_directed: bool) -> None:
        self._text, self._file, self._is_directed = text, place, is_directed
        self._settings: dict[str, str] = {}
        self._nodes: dict[str, dict[str, str]] = {}
        self._edges: list[tuple[str, str, dict[str, str]]] = []

    def walk(self, body: Any, node_defaults: Any, edge_defaults: Any) -> list[str]:
        """Go through a graph's statements in their order, and return the nodes that it names."""
        defaults = {
            "node": dict(node_defaults),
            "edge": dict(edge_defaults),
            "graph": self._settings,
        }
        self._settings.update(_attributes(body))
        named: list[str] = []
        for statement in _statements(body):
            if statement["type"] == "edge":
                sources, targets = (self._end(end, defaults) for end in statement["points"])
                attributes = defaults["edge"] | _attributes(statement)
                self._edges += [(a, b, attributes) for a in sources for b in targets]
                named += sources + targets
            elif statement["type"] != "node":
                named += self._end(statement, defaults)
            elif statement["name"].lower() in defaults:
                defaults[statement["name"].lower()].update(_attributes(statement))
            else:
                named += self._end(statement["name"], defaults)
                self._nodes[named[-1]].update(_attributes(statement))
        return named

    def _end(self, end: Any, defaults: dict[str, Any]) -> list[str]:
        if not isinstance(end, str):
            return self.walk(end, defaults["node"], defaults["edge"])
        quoted = _QUOTED.match(end)
        name = _unquoted(quoted[0]) if quoted else end.partition(":")[0]  # without its port
        self._nodes.setdefault(name, dict(defaults["node"]))
        return [name]

    def finish(self, is_strict: bool) -> Graph:
        graph = common.new_graph(**self._radio(self._settings))
        for name, ours in _AREA.items():
            if name in self._settings:
                graph.graph[ours] = self._number(self._settings[name], name, 0)
        for name, attributes in self._nodes.items():
            node = self._node(name, attributes, graph.graph.get("height", _USUAL_HEIGHT))
            common.add_node(graph, name, self._file, node)
        for source, target, attributes in self._edges:
            if attributes.get("jbotsimIsWireless") == "1":
                graph.graph.setdefault("wireless", True)
                continue
            directed = self._is_directed or attributes.get("jbotsimIsDirected") == "1"
            data: dict[str, Any] = {
                name: common.value_of(text)
                for name, text in attributes.items()
                if not _OF_DRAWING.fullmatch(name)
            }
            if "color" in attributes:
                data["color"] = _color(attributes["color"])
            for name, ours in [("width", "width"), ("penwidth", "width"), ("weight", "weight")]:
                if name in attributes:
                    data[ours] = self._number(attributes[name], name)
            ends = common.key_of(source), common.key_of(target)
            if is_strict and graph.has_edge(*ends):  # it is the same edge again
                for a, b in [ends] if directed else [ends, ends[::-1]]:
                    graph.get_edge_data(a, b, 0, {}).update(data)
            else:
                common.add_link(graph, [source, target], directed, self._file, data)
        return graph

    def _node(self, name: str, attributes: dict[str, str], height: float) -> dict[str, Any]:
        node = self._radio(attributes)
        node |= {key: attributes[key] for key in _OF_DEVICES if key in attributes}
        if "pos" in attributes:
            texts = attributes["pos"].removesuffix("!").split(",")
            if len(texts) not in (2, 3):
                place = self._place_of(attributes["pos"])
                raise InputError(f"node {name}: pos must be like '10,20'", place)
            node |= {
                axis: self._number(text, "pos") for axis, text in zip("xyz", texts, strict=False)
            }
            node["y"] = height - node["y"]
        if color := attributes.get("fillcolor") or attributes.get("color"):
            node["color"] = _color(color)
        if attributes.get("label", name) not in (name, r"\N"):
            node["label"] = attributes["label"]
        if "jbotsimNodeClass" in attributes:
            node["class"] = attributes["jbotsimNodeClass"]
            if "width" in attributes:  # elsewhere that is in inches
                node["icon_size"] = self._number(attributes["width"], "width", 0)
        return node

    def _radio(self, attributes: dict[str, str]) -> dict[str, Any]:
        radio: dict[str, Any] = {
            name: self._number(attributes[name], name, 0) for name in RADIO if name in attributes
        }
        return radio | ({"wireless": bool(radio["wireless"])} if "wireless" in radio else {})

    def _number(self, text: str, name: str, *minimum: float) -> float:
        try:
            return number(text, name, self._file, *minimum)
        except InputError as error:
            error.place = self._place_of(text)
            raise

    def _place_of(self, value: str) -> Place:
        """pydot keeps no lines, so this is where a value is first written."""
        found = re.search(rf'=\s*"?(?:[^"\n,]*,){{0,2}}{re.escape(value)}', self._text)
        return Place(self._file.file, found and self._text.count("\n", 0, found.start()) + 1)


def _statements(body: Any) -> Iterator[Any]:
    groups = [group for kind in ("nodes", "edges", "subgraphs") for group in body[kind].values()]
    yield from sorted((each for group in groups for each in group), key=lambda s: s["sequence"])


def _attributes(statement: Any) -> dict[str, str]:
    pairs = statement["attributes"].items()
    return {_unquoted(name): _unquoted(value or "") for name, value in pairs}


def _unquoted(text: str) -> str:
    if not _QUOTED.fullmatch(text):
        return text
    return re.sub(r'\\(["\\n])', lambda escape: escape[1].replace("n", "\n"), text[1:-1])


def _color(name: str) -> str:
    return name.lower().replace("_", "")  # JBotSim writes Java's names, such as DARK_GRAY


def write(graph: Graph) -> str:
    usual, height = common.usual_radio(graph), graph.graph["height"]
    area = {name: graph.graph[ours] for name, ours in _AREA.items()}
    lines = [f"graph {_listed(area | usual)}"]
    for id, node in graph.nodes(data=True):
        axes = [node["x"], height - node["y"], *([node["z"]] if node["z"] else [])]
        own = {name: node[name] for name in RADIO if node[name] != usual[name]}
        own |= {"pos": f"{','.join(map(str, axes))}!", "label": node.get("label")}
        if "color" in node:
            own |= {"style": "filled", "fillcolor": f"#{common.hex_color(node['color'])}"}
        lines.append(f"{id} {_listed(own | {'jbotsimNodeClass': node.get('class')})}")
    for source, destination, directed, data in common.links_of(graph):
        own = {"penwidth": data.get("width"), "weight": data.get("weight")}
        if data.get("color") is not None:
            own["color"] = f"#{common.hex_color(data['color'])}"
        if directed:
            own |= {"dir": "forward", "jbotsimIsDirected": 1}
        if not data["wired"]:
            own |= {"style": "dashed", "jbotsimIsWireless": 1}
        lines.append(f"{source} -- {destination} {_listed(own)}".rstrip())
    return "graph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _listed(attributes: dict[str, Any]) -> str:
    pairs = [f"{name}={_quoted(value)}" for name, value in attributes.items() if value is not None]
    return f"[{', '.join(pairs)}]" if pairs else ""


def _quoted(value: object) -> str:
    text = str(int(value) if isinstance(value, bool) else value)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
