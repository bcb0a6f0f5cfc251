"""Each parameter's value, and the line that set it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tickwire.kernel.errors import InputError, Place
from tickwire.scenario.builder import Builder
from tickwire.scenario.modules import Module
from tickwire.scenario.patterns import compile_pattern
from tickwire.scenario.runs import Run
from tickwire.scenario.syntax import Node
from tickwire.scenario.types import BUILT_IN
from tickwire.scenario.values import Quantity, Value, show


class Explanation(NamedTuple):
    path: str
    value: str
    place: Place | None  # None for a built-in default
    key: str  # as the ini file or a NED pattern has it


def explain(run: Run, pattern: str) -> tuple[list[Explanation], InputError | None]:
    """Return the parameters whose path, or whose module's, fits; and the run's refusal, if any.

    The network's name may be left out, and a bare name means that parameter anywhere.
    """
    builders: list[Builder] = []
    refusal = None
    try:
        run.build(inspect=builders.append)
    except InputError as error:
        if not builders:
            raise
        refusal = error
    fits, network = compile_pattern(pattern).fullmatch, builders[0].root.name
    last_name_fits = compile_pattern(pattern.rpartition(".")[2]).fullmatch
    found = []
    for path, module in _modules(builders[0]):
        owners = [f"{network}.{path}", path] if module.parent else [network]
        is_wanted = any(map(fits, owners)) and not pattern.endswith("*")
        names = [*module.type.declarations, *["typename"] * bool(module.parent)]
        for name in names:
            is_near = "**" in pattern.rpartition(".")[2] or last_name_fits(name)
            if (
                is_wanted
                or name == pattern
                or (is_near and any(fits(f"{o}.{name}") for o in owners))
            ):
                found.append(_explain(module, f"{path}.{name}", name))
    return found, refusal


def _modules(builder: Builder) -> Iterator[tuple[str, Module]]:
    for module in [builder.root, *builder.root.descendants()]:
        yield module.path, module
        if module in builder.parts:
            yield from ((part.path, part.module) for part in builder.parts[module].inside())
        for gate in module.gate_sides():
            if gate.channel:
                with suppress(InputError):  # it is among the refusals
                    channel = builder.elaborator.channel(gate)
                    yield channel.path, channel


def _explain(module: Module, path: str, name: str) -> Explanation:
    if name not in module.type.declarations:
        is_inherited = (
            module.parent and module.parent.type.model and module.place == module.parent.place
        )
        return Explanation(
            path, show(module.type.short_name), None if is_inherited else module.place, ""
        )
    try:
        value = _spelt(module.folded(name))
    except InputError:
        value = "?"
    line = module.plan.bindings[name].assignment if name in module.plan.bindings else None
    if line is None or line.place is BUILT_IN:
        return Explanation(path, value, None, "")
    return Explanation(path, value, line.place, "" if line.key == name else line.key)


def _spelt(node: Node, is_operand: bool = False) -> str:
    kind, value, operands = node
    if kind == "constant":
        return _exactly(value)
    if kind in ("call", "array", "object"):
        items = [_spelt(operand) for operand in operands]
        if kind == "object":
            return "{" + ", ".join(map("{}: {}".format, value, items, strict=True)) + "}"
        return f"{value}({', '.join(items)})" if kind == "call" else f"[{', '.join(items)}]"
    items = [_spelt(operand, is_operand=True) for operand in operands]
    if kind == "unary":
        return f"{value}{items[0]}"
    text = "{} ? {} : {}".format(*items) if kind == "if" else f" {value} ".join(items)
    return f"({text})" if is_operand else text


def _exactly(value: Value) -> str:
    if isinstance(value, Quantity):
        return _exactly(value.number) + value.unit
    return f"{value:.15g}" if isinstance(value, float) else show(value)
