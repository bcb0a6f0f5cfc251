"""NED files as written: their declarations, and the parser that reads them."""

import re
from functools import cache, lru_cache
from typing import Any, Final, NamedTuple

from lark import Lark, Token, UnexpectedInput

from tickwire.kernel.errors import InputError, Place
from tickwire.scenario.source import located, make_parser, syntax_error
from tickwire.scenario.syntax import ExpressionBuilder, Node, check_unparsed, checked

_OF_OMNETPP_3: Final = re.compile(r"^[ \t]*end(simple|module|network|channel)\b", re.MULTILINE)


class Parameter(NamedTuple):
    """A line that declares a parameter (it has a `kind`), assigns one, or assigns a pattern."""

    name: str
    line: int
    kind: str | None
    volatile: bool
    properties: dict[str, str]
    value: Node | None


class GateLine(NamedTuple):
    name: str
    line: int
    direction: str | None
    is_vector: bool
    size: Node | None
    properties: dict[str, str]


class Block:
    """The parameters, properties and gates of a type, a submodule or a channel."""

    def __init__(self, items: list[Any]) -> None:
        lines = [item for item in items if isinstance(item, Parameter)]
        self.parameters = [line for line in lines if "." not in line.name]
        self.patterns = [line for line in lines if "." in line.name]
        self.gates = [item for item in items if isinstance(item, GateLine)]
        self.properties = dict(item for item in items if isinstance(item, _Property))


class Like(NamedTuple):
    type_name: Node | None
    interface: str


class Submodule(NamedTuple):
    name: str
    line: int
    size: Node | None
    type: str | Like
    condition: Node | None
    body: Block | None


class End(NamedTuple):
    """One end of a connection. `module` is None for a gate of the enclosing module."""

    module: str | None
    module_index: Node | None
    gate: str
    half: str  # "i", "o" or ""
    gate_index: Node | None
    grows: bool


class Channel:
    def __init__(self, name: str | None, type: _Path | Like | None, body: Block | None) -> None:
        self.name = name
        self.type = ".".join(step for step, _ in type.steps) if isinstance(type, _Path) else type
        self.body = body


class Loop(NamedTuple):
    variable: str
    first: Node
    last: Node


class Connection(NamedTuple):
    line: int
    source: End
    target: End
    two_way: bool
    channel: Channel | None


class Group(NamedTuple):
    """Connections under loops and conditions, the outermost first."""

    line: int
    controls: list[Loop | Node]
    items: list[Connection | Group]


class Definition(NamedTuple):
    kind: str
    name: str
    line: int
    bases: list[str]
    interfaces: list[str]
    block: Block
    inner_types: list[Definition]
    submodules: list[Submodule]
    allows_unconnected: bool
    connections: list[Connection | Group]


class NedFile(NamedTuple):
    path: str
    package: str
    imports: list[str]
    definitions: list[Definition]


class _Path(NamedTuple):
    steps: list[tuple[Token, Node | None]]
    grows: bool


class _Property(NamedTuple):
    name: str
    text: str


def _tree(node: Node | None) -> Node | None:
    return node and checked(node)


def _end(path: _Path) -> End:
    *owner, (gate, gate_index) = path.steps
    if len(owner) > 1:
        hint = "Give the compound module a gate, and connect through it"
        raise InputError("a connection cannot reach inside a submodule", hint=hint)
    if path.grows and gate_index:
        raise InputError("a gate takes an index or '++', not both")
    module, module_index = (str(owner[0][0]), owner[0][1]) if owner else (None, None)
    name, _, half = gate.partition("$")
    return End(module, module_index, name, half, gate_index, path.grows)


class _NedBuilder(ExpressionBuilder):
    """Has a method for each rule of ned.lark."""

    def _first(self, items: list[Any]) -> Any:
        return items[0]

    def _all(self, items: list[Any]) -> list[Any]:
        return items

    kind = direction = property = _first
    file = bases = interfaces = types = submodules = controls = _all
    connections = gate_size = parameter_type = _all

    def package(self, items: list[str]) -> tuple[str, str]:
        return "package", items[0]

    def import_(self, items: list[Token]) -> tuple[str, str]:
        return "import", str(items[0])

    def dotted(self, items: list[Token]) -> str:
        return ".".join(items)

    def definition(self, items: list[Any]) -> Definition:
        kind, name, bases, interfaces, block, types, submodules, connections = items
        unconnected, *links = connections or [None]
        inner = [item for item in types or [] if isinstance(item, Definition)]
        head = (str(kind), str(name), name.line, bases or [], interfaces or [])
        return Definition(*head, block, inner, submodules or [], bool(unconnected), links)

    def block(self, items: list[Any]) -> Block:
        return Block(items)

    def properties(self, items: list[_Property]) -> dict[str, str]:
        return dict(items)

    def annotation(self, items: list[Any]) -> _Property:
        return _Property(items[0][1:].strip(), (items[1] or "").strip().strip('"'))

    def property_text(self, items: list[str]) -> str:
        return "".join(items)

    def nested_text(self, items: list[str]) -> str:
        return f"({items[0]})"

    def parameter(self, items: list[Any]) -> Parameter:
        words, name, before, value, after = items
        kind, volatile = (str(words[-1]), len(words) == 2) if words else (None, False)
        return Parameter(str(name), name.line, kind, volatile, before | (after or {}), _tree(value))

    def pattern(self, items: list[Any]) -> Parameter:
        name, properties, value = items
        return Parameter(name.replace(" ", ""), name.line, None, False, properties, _tree(value))

    def gate(self, items: list[Any]) -> GateLine:
        direction, name, size, properties = items
        head = (str(name), name.line, direction and str(direction))
        return GateLine(*head, bool(size), _tree(size[0]) if size else None, properties)

    def submodule(self, items: list[Any]) -> Submodule:
        name, size, type_, condition, *body = items
        return Submodule(str(name), name.line, _tree(size), type_, condition, *body or [None])

    def like(self, items: list[Any]) -> Like:
        return Like(_tree(items[0]), items[1])

    def loop(self, items: list[Any]) -> Loop:
        return Loop(str(items[0]), checked(items[1]), checked(items[2]))

    def condition(self, items: list[Node]) -> Node:
        return checked(items[0])

    def group(self, items: list[Any]) -> Group:
        controls, *members = items
        return Group(members[0].line if members else 0, controls or [], members)

    def connection(self, items: list[Any]) -> Connection | Group:
        left, arrow, channel, second_arrow, right, controls = items
        if second_arrow and second_arrow != arrow:
            raise InputError(f"the arrows {arrow} and {second_arrow} of one connection differ")
        source, target = (right, left) if arrow == "<--" else (left, right)
        link = Connection(arrow.line, _end(source), _end(target), arrow == "<-->", channel)
        return Group(arrow.line, controls, [link]) if controls else link

    def named_channel(self, items: list[Any]) -> Channel:
        return Channel(str(items[0]), items[1], items[2])

    def typed_channel(self, items: list[Any]) -> Channel:
        return Channel(None, items[0], items[1])

    def bare_channel(self, items: list[Block]) -> Channel:
        return Channel(None, None, items[0])

    def step(self, items: list[Any]) -> tuple[Token, Node | None]:
        return items[0], _tree(items[1])

    def end(self, items: list[Any]) -> _Path:
        return _Path(items[:-1], bool(items[-1]))


@cache
def _parser() -> Lark:
    return make_parser(["ned", "expression"], ["file", "expression"], _NedBuilder())


def parse_ned(text: str, path: str) -> NedFile:
    check_unparsed(text, path)
    parsing: Any = _parser().parse_interactive(text, start="file")
    try:
        items = parsing.resume_parse()
    except UnexpectedInput as error:
        found = syntax_error(error, _parser(), text, path)
        if _OF_OMNETPP_3.search(text):
            found.hint = "This is the NED of OMNeT++ 3, which later releases do not read either"
        raise found from None
    except InputError as error:
        read = text[: parsing.lexer_thread.state.last_token.start_pos].rstrip()
        raise located(error, Place(path, read.count("\n") + 1)) from None
    heads = [item for item in items if type(item) is tuple]
    package = next((name for word, name in heads if word == "package"), "")
    imports = [name for word, name in heads if word == "import"]
    return NedFile(path, package, imports, [item for item in items if type(item) is Definition])


@lru_cache(maxsize=4096)
def parse_expression(text: str, file: str = "") -> Node:
    """Parse an expression. An error has a place only if the text is all of a `file`."""
    check_unparsed(text, file)
    try:
        tree: Any = _parser().parse(text, start="expression")
    except UnexpectedInput as error:
        found = syntax_error(error, _parser(), text, file)
        if file:
            raise found from None
        hint = "Leave the ';' out" if text.rstrip().endswith(";") else found.hint
        raise InputError(f"{found.cause} in {text[:60]!r}", hint=hint) from None
    return checked(tree)
