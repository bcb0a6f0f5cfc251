"""The modules inside the built-in ones: which there are, and of what type."""

from collections.abc import Sequence

from tickwire.kernel.errors import InputError
from tickwire.scenario.elaborate import Elaborator
from tickwire.scenario.expression import evaluate_as
from tickwire.scenario.inet.rows import Slot
from tickwire.scenario.modules import Module, ModuleContext
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.patterns import full_name
from tickwire.scenario.syntax import Node, constant
from tickwire.scenario.table import rows
from tickwire.scenario.types import BUILT_IN, Assignment
from tickwire.scenario.values import show


class Slots:
    def __init__(self, elaborator: Elaborator) -> None:
        self._elaborator = elaborator
        self._defaults: dict[str, Assignment] = {}
        elaborator.tree.inner_modules = self.modules

    def modules(self, owner: Module, name: str) -> Module | list[Module] | None:
        """Return what is in a slot, for an expression that names it."""
        slot = owner.type.row.parts.get(name)
        if slot is None or not is_open(owner, name, slot):
            return None
        found = [self.module(owner, name, index, slot) for index in indices(owner, name, slot)]
        return list(filter(None, found)) if slot.size or slot.gate else found[0]

    def is_live(self, owner: Module, name: str, slot: Slot) -> bool:
        if not is_open(owner, name, slot):
            return False
        try:
            if slot.gate or slot.size:
                return bool(slot.gate or indices(owner, name, slot))
            return self.module(owner, name, None, slot) is not None
        except InputError:
            return True  # reading it will tell what is wrong

    def module(self, owner: Module, name: str, index: int | None, slot: Slot) -> Module | None:
        """Return one of the modules inside a built-in one. Its `typename` may make it none."""
        scope, default = owner.plan.scope.step(name, index), slot.default
        if default is not None and default not in self._defaults:
            source = Node("call", "default", (constant(default),))
            self._defaults[default] = Assignment("typename", source, BUILT_IN, 0)
        own, spelt = None if default is None else self._defaults[default], full_name(name, index)
        type_name, place = self._elaborator.type_name(owner, spelt, scope, own, owner.place)
        place, path = owner.place if place is BUILT_IN else place, f"{owner.path}.{spelt}"
        if not type_name and (not default or slot.may_be_empty):
            return None
        if not type_name or not (default or slot.role):
            problem = f"{path}.typename = {show(type_name)} asks for what tickwire does not model"
            raise InputError(problem, place, "Leave it out")
        try:
            found = self._elaborator.library.unimported(type_name, place)
        except InputError as error:
            error.cause = f"{path}: {error.cause}"
            raise
        if found.is_compound:
            problem = f"{path} is a {found.short_name}, and a compound module is not modelled there"
            raise InputError(problem, place, "Write it as one Python class")
        role = found.row.role if found.row else slot.role
        if role != slot.role and found.model != default:
            fitting = [known for known, row in rows().items() if row.role == slot.role]
            hint = f"Use {' or '.join(fitting if slot.role else [str(default)])}"
            if role == "component" and slot.role == "application":
                hint = "Derive its class from tw.Application or tw.UdpApplication"
            raise InputError(f"{path} cannot be a {found.short_name}", place, hint)
        return Module(owner.tree, owner, name, index, found, scope, place)


def is_open(owner: Module, name: str, slot: Slot) -> bool:
    context = ModuleContext(owner, owner.place, None, owner, name)
    return not slot.when or bool(evaluate_as("bool", "", slot.when, context, name))


def indices(owner: Module, name: str, slot: Slot) -> Sequence[int | None]:
    if slot.gate:
        return range(len(owner.gate_vector(slot.gate)))
    if slot.size:
        return range(owner.size(parse_expression(slot.size), owner.place_of(slot.size), name))
    return (None,)
