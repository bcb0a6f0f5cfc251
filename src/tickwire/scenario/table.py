"""The rows of inet/ joined into one table, and the NED types that they stand for."""

import pkgutil
import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Final

from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.units import number
from tickwire.results.omnetpp import INET_NAMES
from tickwire.scenario import inet, inet3
from tickwire.scenario.inet.rows import NO_XML, UNSET, InetType
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.source import misspelt
from tickwire.scenario.types import (
    BUILT_IN,
    Assignment,
    ComponentType,
    Declaration,
    GateType,
    Patterns,
)
from tickwire.scenario.values import Quantity, Value, split

_KINDS: Final = {bool: "bool", int: "int", float: "double", type(NO_XML): "xml"}
_OWN_PACKAGES: Final = re.compile(
    r"ned\.\w*Channel$|inet\.(applications|base|clock|common|emulation|environment|linklayer|mobility"
    r"|networklayer|networks|nodes?|physicallayer|power|protocolelement|queueing|routing"
    r"|transportlayer|util|visualizer|world)\."
)


@cache
def rows() -> dict[str, InetType]:
    """Return every row, by the last name of its type."""
    table: dict[str, InetType] = {}
    for area in pkgutil.iter_modules(inet.__path__):
        added = getattr(import_module(f"{inet.__name__}.{area.name}"), "TYPES", {})
        assert table.keys().isdisjoint(added), f"{table.keys() & added} are bound twice"
        table |= added
    for row in table.values():
        if row.model and row.statistics:
            INET_NAMES.setdefault(row.model.__name__, {}).update(row.statistics)
    return table


@cache
def _old_rows() -> dict[str, InetType]:
    return inet3.old_rows(rows())


class InetTypes:
    """The table of INET 4, or of INET 3, as the NED library asks for it."""

    def __init__(self, is_old: bool = False) -> None:
        self.is_old = is_old
        self.rows = _old_rows() if is_old else rows()
        self._newer = inet3.EARLY_4_NAMES | (inet3.TYPE_NAMES if is_old else {})
        self._names = {
            name: f"{row.package}.{name}"
            for name in (*self.rows, *self._newer)
            if (row := self.rows.get(self._newer.get(name, name)))
        }
        self._made: dict[str, ComponentType] = {}

    def names(self) -> dict[str, str]:
        return self._names

    def owns(self, qualified_name: str) -> bool:
        return bool(_OWN_PACKAGES.match(qualified_name))

    def get(self, name: str, place: Place) -> ComponentType:
        if name not in self._names:
            problem = f"the type {name or repr(name)} is unknown, or not modelled by tickwire"
            hint = "'tickwire check --types' lists those that are"
            if inet3.TYPE_NAMES.get(name) in self.rows:
                hint = f"The network is written for INET 4, which calls it {inet3.TYPE_NAMES[name]}"
            elif near := misspelt(name, self._names):
                hint = f"Did you mean {near!r}?"
            raise InputError(problem, place, hint)
        if name not in self._made:
            model = self._newer.get(name, name)
            self._made[name] = make_type(self._names[name], model, self.rows[model])
        return self._made[name]


def is_inet3(type_names: set[str], keys: Iterable[str]) -> bool:
    """Tell the version of INET from the types that a network uses, or else from its ini keys."""
    if not type_names.isdisjoint([*inet3.TYPE_NAMES, "LifecycleController"]):
        return True
    if not type_names.isdisjoint(inet3.TYPE_NAMES.values()):
        return False
    return any(key.endswith(inet3.TELLING_KEYS) for key in keys)


def make_type(name: str, model: str, row: InetType) -> ComponentType:
    made = ComponentType(name, "channel" if row.role == "channel" else "module")
    made.model, made.row, made.renames = model, row, row.renames
    for parameter, ours in row.takes.items():
        assert row.model
        param = row.model.parameters()[ours]
        default = UNSET if param.default is None else param.default
        kind = _KINDS.get(param.kind, "string")
        if isinstance(default, str) and param.kind in (int, float):
            default = param.kind(number(default, param.unit))
        made.declarations[parameter] = Declaration(kind, param.unit, param.volatile, default)
    for parameter, default in {**row.free, **row.fixed}.items():
        made.declarations[parameter] = _declaration(default)
    lines = [
        Assignment(key, parse_expression(source), BUILT_IN, order)
        for order, (key, source) in enumerate(row.lines.items())
    ]
    made.assignments = {line.key: line for line in lines if "." not in line.key}
    if patterns := [line for line in lines if "." in line.key]:
        made.patterns.append(Patterns(patterns))
    for gate, size in row.gates.items():
        made.gates[gate] = (
            GateType("inout", True, parse_expression(size)) if isinstance(size, str) else size
        )
    return made


def _declaration(default: Value) -> Declaration:
    if isinstance(default, Declaration):
        return default
    value, unit = split(default) if isinstance(default, Quantity) else (default, "")
    return Declaration(_KINDS.get(type(value), "string"), unit, False, value)
