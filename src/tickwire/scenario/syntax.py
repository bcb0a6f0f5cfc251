"""The tree of an expression, and how the parser builds it."""

import re
from typing import Any, Final, NamedTuple

from lark import Token, Transformer

from tickwire.kernel.errors import InputError, Place
from tickwire.scenario import limits
from tickwire.scenario.values import BINARY, Value, short_unit, with_unit


class Node(NamedTuple):
    """Plain data, so a tree can be pickled.

    kind                      value             operands
    constant                  the value
    name, sizeof, exists      the path's names  an index (or NOTHING) for each name
    call                      the function      its arguments
    unary, binary             the operator      one or two
    if                                          condition, then, else
    array, object             an object's keys  the items
    """

    kind: str
    value: Any = None
    operands: tuple[Node, ...] = ()


def constant(value: Value) -> Node:
    return Node("constant", value)


NOTHING: Final = constant(None)

_LOOSEST_FIRST: Final = "||, ##, &&, == != =, < <= > >=, <=>, =~, |, #, &, << >>, + -, * / %, ^"
_PRECEDENCE: Final = {
    operator: level
    for level, operators in enumerate(_LOOSEST_FIRST.split(","))
    for operator in operators.split()
}
_WORDS: Final = {"true": True, "false": False, "null": None, "nullptr": None, "undefined": None}
_TERM: Final = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|inf|nan)\s*([^\W\d]*)")
_WITHOUT_TERMS: Final = re.compile(r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|//.*""")
_ESCAPE: Final = re.compile(r"((?:\\u[0-9a-fA-F]{4})+)|\\(x[0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPED: Final = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": ""}


def checked(tree: Node, most_terms: int = limits.OBJECT_ITEMS) -> Node:
    """Return `tree` if it is small, and shallow enough to be evaluated by recursion."""
    level, depth, terms = list(tree.operands), 0, 0
    while level:
        depth, terms = depth + 1, terms + len(level)
        limits.check(terms, most_terms, "terms in an expression")
        limits.check(depth, limits.EXPRESSION_DEPTH, "levels in an expression")
        level = [operand for node in level for operand in node.operands]
    return tree


def check_unparsed(text: str, file: str = "") -> None:
    """Refuse a statement that plainly has too many terms, as parsing it would take a minute."""
    if len(text) <= limits.OBJECT_ITEMS:
        return
    line = 1
    for statement in _WITHOUT_TERMS.sub("", text).split(";"):
        if len(statement) > limits.OBJECT_ITEMS:
            start = line + statement.count("\n", 0, len(statement) - len(statement.lstrip()))
            exponents = statement.count("e-") + statement.count("e+")
            terms = sum(map(statement.count, ",[(+-*/")) - exponents
            place = Place(file, start) if file else None
            limits.check(terms, limits.OBJECT_ITEMS, "terms in an expression", place)
        line += statement.count("\n")


def unquote(literal: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        if match[1]:  # JSON's, in which two may stand for one character
            return _from_json(match[1])
        code = match[2]
        return chr(int(code[1:], 16)) if len(code) == 3 else _ESCAPED.get(code, code)

    return _ESCAPE.sub(unescape, literal[1:-1])


def _from_json(escapes: str) -> str:
    try:
        return bytes.fromhex(escapes.replace("\\u", "")).decode("utf-16-be")
    except UnicodeError:
        raise InputError(f"{escapes[:60]} is no whole character") from None


def _number(literal: str) -> Value:
    if re.fullmatch(r"0[xX][0-9a-fA-F]+", literal):
        return with_unit(int(literal, 16), "")
    total = None
    for digits, unit in _TERM.findall(literal):
        number = int(digits) if digits.isdigit() and len(digits) < 19 else float(digits)
        term = with_unit(number, short_unit(unit))
        total = term if total is None else BINARY["+"](total, term)
    return total


class ExpressionBuilder(Transformer[Token, Any]):
    """Has a method for each rule of expression.lark."""

    def number(self, items: list[Token]) -> Node:
        return constant(_number(items[0]))

    def string(self, items: list[Token]) -> Node:
        return constant(unquote(items[0]))

    def word(self, items: list[Token]) -> Node:
        name = str(items[0])
        return constant(_WORDS[name]) if name in _WORDS else Node("name", (name,), (NOTHING,))

    def member(self, items: list[Any]) -> Node:
        owner, name = items[0], str(items[1])
        if owner.kind != "name":
            return Node("call", "get", (owner, constant(name)))
        return Node("name", (*owner.value, name), (*owner.operands, NOTHING))

    def subscript(self, items: list[Node]) -> Node:
        owner, index = items
        if owner.kind != "name" or owner.operands[-1] is not NOTHING:
            return Node("call", "get", (owner, index))
        return Node("name", owner.value, (*owner.operands[:-1], index))

    def call(self, items: list[Any]) -> Node:
        name, *arguments = items
        if name in ("sizeof", "exists") and [node.kind for node in arguments] == ["name"]:
            return Node(str(name), arguments[0].value, arguments[0].operands)
        if name == "expr" and len(arguments) == 1:
            return constant(checked(arguments[0]))  # a formula that its receiver evaluates
        if name == "index" and not arguments:
            return self.word([name])
        return Node("call", str(name), tuple(arguments))

    def method(self, items: list[Any]) -> Node:
        owner, name, *arguments = items
        return Node("call", str(name), (owner, *arguments))

    def signed(self, items: list[Any]) -> Node:
        return Node("unary", str(items[0]), (items[1],))

    def operation(self, items: list[Any]) -> Node:
        operands: list[Node] = [items[0]]
        waiting: list[str] = []

        def reduce_down_to(level: int) -> None:
            while waiting and _PRECEDENCE[waiting[-1]] >= level:
                operands[-2:] = [Node("binary", waiting.pop(), tuple(operands[-2:]))]

        for operator, operand in zip(items[1::2], items[2::2], strict=True):
            reduce_down_to(_PRECEDENCE[operator] + (operator == "^"))  # ^ groups to the right
            waiting.append(str(operator))
            operands.append(operand)
        reduce_down_to(0)
        return operands[0]

    def conditional(self, items: list[Node]) -> Node:
        return Node("if", None, tuple(items))

    def array(self, items: list[Node]) -> Node:
        return Node("array", None, tuple(items))

    def field(self, items: list[Any]) -> tuple[str, Node]:
        key = "".join(items[:-1])
        return (unquote(key) if key[0] in "\"'" else key), items[-1]

    def object(self, items: list[tuple[str, Node]]) -> Node:
        return Node("object", tuple(key for key, _ in items), tuple(node for _, node in items))
