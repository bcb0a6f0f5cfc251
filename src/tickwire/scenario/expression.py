"""Evaluating expressions: at once, or as far as possible for a volatile parameter."""

import csv
import re
from collections.abc import Callable, Mapping
from typing import Any, Final

from tickwire.kernel.distributions import SIGNATURES
from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.files import read_text
from tickwire.kernel.random import RandomStream
from tickwire.scenario.functions import DISTRIBUTIONS, OF_PLACE, PURE, beside, table_lines
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.source import located
from tickwire.scenario.syntax import Node, constant
from tickwire.scenario.values import (
    BINARY,
    UNARY,
    Value,
    coerce,
    in_unit,
    show,
    split,
    text,
    truth,
    whole,
    with_unit,
)

REFERENCES: Final = ("name", "sizeof", "exists")
_XML_READERS: Final = ("xml", "parseXML", "xmldoc", "readXML")
_DECIDES: Final = {"&&": False, "||": True}  # the left side that makes the right one needless


class Context:
    """What an expression can see. This one, for ini options, sees no modules."""

    __slots__ = ("place", "variables")

    def __init__(self, place: Place, variables: Mapping[str, Value] | None = None) -> None:
        self.place = place
        self.variables = variables or {}

    def look_up(self, reference: Node) -> Value:
        raise InputError(f"unknown name {'.'.join(reference.value)!r}", hint="Put text in quotes")

    def inline(self, reference: Node) -> Node:
        """Return what stands for a reference in a volatile expression."""
        return constant(evaluate(reference, self))

    def random(self) -> RandomStream:
        raise InputError("a random value is not allowed here")

    def now(self) -> float:
        return 0.0

    def xml_name(self, variable: str) -> str:
        """Return what a variable such as $MODULE_NAME means in an XML path, in quotes."""
        raise InputError(f"an XML path has no variable ${variable} here")

    def functions(self) -> Mapping[str, Callable[..., Value]]:
        """Return the further functions that there are here. Each gets the context first."""
        return _OF_CONTEXT


def _evaluate_text(context: Context, source: Value) -> Value:
    return evaluate(parse_expression(text(source)), context)


def _evaluate_file(context: Context, name: Value) -> Value:
    file = beside(context.place, name)
    return evaluate(parse_expression(read_text(file, comment="//.*"), str(file)), context)


def _evaluate_cells(context: Context, source: Value) -> Value:
    return [_evaluate_text(context, f"[{line}]") for line in table_lines(source)]


def _evaluate_cells_in_file(context: Context, name: Value) -> Value:
    return _evaluate_cells(context, read_text(beside(context.place, name), comment="^#.*"))


_OF_CONTEXT: Final[dict[str, Callable[..., Value]]] = {
    **dict.fromkeys(["eval", "parseJSON", "parseExtendedJSON"], _evaluate_text),
    **dict.fromkeys(["readJSON", "readExtendedJSON"], _evaluate_file),
    "parseExtendedCSV": _evaluate_cells,
    "readExtendedCSV": _evaluate_cells_in_file,
    "simTime": lambda context: with_unit(context.now(), "s"),
}


def _is_steady(node: Node) -> bool:
    """Tell whether equal operands give a node one value, whichever module it is evaluated for."""
    if node.kind != "call":
        return node.kind not in REFERENCES
    if node.value in _XML_READERS:
        return len(node.operands) < 2  # a path may name the module
    return node.value in PURE or node.value in OF_PLACE


def own_names(node: Node) -> frozenset[str] | None:
    """Return the parameters that an expression reads, if it depends on nothing but its module's."""
    if node.kind == "name" and node.value[:-1] in ((), ("this",)):
        if node.value[-1] in ("index", "typename"):
            return None
        names = frozenset(node.value[-1:])
    elif _is_steady(node):
        names = frozenset()
    else:
        return None
    for inner in map(own_names, node.operands):
        if inner is None:
            return None
        names |= inner
    return names


def evaluate(node: Node, context: Context) -> Value:
    kind, value, operands = node
    if kind == "constant":
        return value
    if kind in REFERENCES:
        if kind == "name" and value[0] in context.variables and len(value) == 1:
            return context.variables[value[0]]
        return context.look_up(node)
    if kind == "if":
        return evaluate(operands[1 if truth(evaluate(operands[0], context)) else 2], context)
    if kind == "binary" and value in _DECIDES:
        left = truth(evaluate(operands[0], context))
        return left if left == _DECIDES[value] else truth(evaluate(operands[1], context))
    arguments = [evaluate(operand, context) for operand in operands]
    try:
        if kind == "binary":
            return BINARY[value](*arguments)
        if kind == "call":
            return _call(value, arguments, context)
        if kind == "unary":
            return UNARY[value](*arguments)
    except InputError:
        raise
    except (ArithmeticError, TypeError, ValueError, csv.Error) as error:
        shown = [show(argument)[:40] for argument in arguments]
        written = f"{value}({', '.join(shown)})" if kind == "call" else f" {value} ".join(shown)
        reason = "Check the number and types of its arguments" if type(error) is TypeError else ""
        raise InputError(f"cannot evaluate {written}", hint=reason or str(error)) from None
    return arguments if kind == "array" else dict(zip(value, arguments, strict=True))


def evaluate_as(kind: str, unit: str, source: str | Node, context: Context, subject: str) -> Any:
    """Evaluate to a NED type. An error is said of `subject`, at the context's place."""
    try:
        tree = parse_expression(source) if isinstance(source, str) else source
        return coerce(evaluate(tree, context), kind, unit)
    except InputError as error:
        raise located(error, context.place, subject) from None


def _call(name: str, arguments: list[Value], context: Context) -> Value:
    if name in PURE:
        return PURE[name](*arguments)
    if name in DISTRIBUTIONS:
        method, numbers, unit = distribution(name, arguments)
        draw = getattr(context.random(), method)(*numbers)
        return with_unit(int(draw) if type(draw) is bool else draw, unit)
    if name in _XML_READERS and len(arguments) == 2:
        arguments[1] = re.sub(r"\$(\w+)", lambda at: context.xml_name(at[1]), text(arguments[1]))
    if name in OF_PLACE:
        return OF_PLACE[name](context.place, *arguments)
    if name in context.functions():
        return context.functions()[name](context, *arguments)
    known = [*PURE, *DISTRIBUTIONS, *OF_PLACE, *context.functions()]
    raise InputError(f"unknown function {name}()", hint=did_you_mean(name, known))


def distribution(name: str, arguments: list[Value]) -> tuple[str, list[float], str]:
    """Return the method of RandomStream that a call means, its numbers and the result's unit."""
    method = DISTRIBUTIONS[name]
    roles = SIGNATURES[method]
    if len(arguments) - len(roles) not in (0, 1):  # a further one names OMNeT++'s generator
        raise InputError(f"{name}() takes {len(roles)} argument(s), not {len(arguments)}")
    units = [split(value)[1] for value, role in zip(arguments, roles, strict=False) if role == "q"]
    unit = next(filter(None, units), "")
    numbers: list[float] = []
    for argument, role in zip(arguments, roles, strict=False):
        own_unit = unit if role == "q" else split(argument)[1] if method == "weibull" else ""
        is_whole = role == "i" or method == "randint"
        numbers.append(
            whole(argument, own_unit) if is_whole else float(in_unit(argument, own_unit))
        )
    if name == "intuniformexcl":
        numbers[1] -= 1
    return method, numbers, unit


def fold(node: Node, context: Context) -> Node:
    """Evaluate all that is the same at each use. What is left refers to no module."""
    kind, value, operands = node
    if kind in REFERENCES:
        return context.inline(node)
    if not operands and kind != "call":
        return node
    folded = [fold(operand, context) for operand in operands[:1]]
    if folded and folded[0].kind == "constant":
        if kind == "if":
            return fold(operands[1 if truth(folded[0].value) else 2], context)
        if kind == "binary" and _DECIDES.get(value, "") is folded[0].value:
            return folded[0]
    folded += [fold(operand, context) for operand in operands[1:]]
    rest = Node(kind, value, tuple(folded))
    if any(operand.kind != "constant" for operand in folded):
        return rest
    if kind == "call" and (value in DISTRIBUTIONS or value == "simTime"):
        return rest
    if kind == "call" and value == "eval" and len(folded) == 1:
        return fold(parse_expression(text(folded[0].value)), context)
    return constant(evaluate(rest, context))


def _reads_clock(node: Node) -> bool:
    return node[:2] == ("call", "simTime") or any(map(_reads_clock, node.operands))


class Formula(Context):
    """A folded volatile expression: a picklable function of a component's random stream.

    `clock` is anything whose `now` is the time in seconds.
    """

    __slots__ = ("_clock", "_kind", "_stream", "_subject", "_tree", "_unit")

    def __init__(
        self, tree: Node, kind: str, unit: str, place: Place, subject: str, clock: Any
    ) -> None:
        super().__init__(place)
        self._tree, self._kind, self._unit = tree, kind, unit
        self._subject, self._clock = subject, clock if _reads_clock(tree) else None

    def __call__(self, stream: RandomStream) -> Any:
        self._stream = stream
        return evaluate_as(self._kind, self._unit, self._tree, self, self._subject)

    def random(self) -> RandomStream:
        return self._stream

    def now(self) -> float:
        return float(self._clock.now) if self._clock else 0.0
