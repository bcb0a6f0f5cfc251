"""From a network's type to its modules and connections, top down as OMNeT++ builds them."""

from collections import Counter
from contextlib import suppress
from typing import Any, Final

from tickwire.kernel.errors import InputError, Place
from tickwire.scenario import limits
from tickwire.scenario.bindings import UNKNOWN
from tickwire.scenario.expression import evaluate_as
from tickwire.scenario.library import Library
from tickwire.scenario.modules import Gate, MissingValue, Module, ModuleContext, Tree
from tickwire.scenario.ned import Channel, Like, Submodule
from tickwire.scenario.patterns import Scope, full_name
from tickwire.scenario.types import MISSING, Assignment, ComponentType, Site
from tickwire.scenario.values import Value, text
from tickwire.scenario.wiring import Wiring

_STANDING_ALONE: Final = ("node", "global", "component")
_DELAY_PARAMETERS: Final = {"delay", "disabled"}


class Elaborator:
    """Builds a module tree. It does not look inside the types that are built in."""

    def __init__(self, library: Library, tree: Tree) -> None:
        self.library, self.tree = library, tree
        tree.is_old = library.built_ins.is_old
        self._own_type_names: dict[int, Assignment] = {}
        self._channel_types: dict[Channel, ComponentType] = {}
        tree.functions["hasModule"] = lambda *given: bool(self._first_available_or_empty(*given))
        tree.functions["firstAvailable"] = self._first_available
        tree.functions["firstAvailableOrEmpty"] = self._first_available_or_empty

    def _first_available(self, context: ModuleContext, *names: Value) -> str:
        if not (found := self._first_available_or_empty(context, *names)):
            raise InputError(f"none of the types {', '.join(map(text, names))} is available")
        return found

    def _first_available_or_empty(self, context: ModuleContext, *names: Value) -> str:
        for name in map(text, names):
            with suppress(InputError):
                self.library.unimported(name, context.place)
                return name
        return ""

    def network(self, name: str, place: Place) -> Module:
        found = self.library.network(name, place)
        site = found.sites[-1]
        scope = self.tree.binder.scope.step(found.short_name)
        defined_at = site.at(site.definition.line)
        root = Module(self.tree, None, found.short_name, None, found, scope, defined_at)
        self.build_inside(root)
        return root

    def build_inside(self, module: Module, copies: int = 1) -> None:
        """Add its submodules and connections. It is the first of `copies` that are alike."""
        if module.depth > limits.MODULE_DEPTH:
            problem = f"modules are nested over {limits.MODULE_DEPTH} deep"
            hint = f"Does {module.type.short_name} contain itself?"
            raise limits.OverLimit(problem, module.place, hint)
        wiring, problems = Wiring(module), self.tree.problems
        before = problems.count
        for site in module.type.sites:
            for submodule in site.definition.submodules:
                try:
                    self._add_submodule(module, submodule, site, copies)
                except InputError as error:
                    problems.add(error)
                    name, place = submodule.name, site.at(submodule.line)
                    scope = module.plan.scope.step(name)
                    stand_in = Module(self.tree, module, name, None, MISSING, scope, place)
                    module.children.setdefault(name, stand_in)
            for item in site.definition.connections:
                with problems:
                    wiring.add(item, site, {})
        is_strict = not any(site.definition.allows_unconnected for site in module.type.sites)
        if is_strict and problems.count == before:
            with problems:
                wiring.check_complete()
        compounds = [child for child in module.submodules() if child.type.is_compound]
        alike = Counter(id(child.plan) for child in compounds)
        for child in compounds:
            self.build_inside(child, copies * alike.pop(id(child.plan), 1))

    def _add_submodule(self, parent: Module, written: Submodule, site: Site, copies: int) -> None:
        name, place = written.name, site.at(written.line)
        if name in parent.children:
            raise InputError(f"there are two submodules named {name}", place, "Rename one")
        if written.body and written.body.properties.get("dynamic", "false") != "false":
            return
        if written.size is None:
            type_name, named_at = self._submodule_type_name(parent, written, None, place)
            if self._wanted(parent, written, place, {"typename": type_name}) and type_name:
                self._reserve(1, copies, place)
                found = self._type(written, site, type_name, named_at)
                parent.children[name] = self.create(parent, name, None, found, named_at)
        elif self._wanted(parent, written, place, {}):
            size = parent.size(written.size, place, name)
            self._reserve(size, copies, place)
            vector, is_like = [], isinstance(written.type, Like)
            for index in range(size):
                if is_like or index == 0:
                    type_name, named_at = self._submodule_type_name(parent, written, index, place)
                    found = self._type(written, site, type_name, named_at)
                vector.append(self.create(parent, name, index, found, named_at))
            parent.children[name] = vector

    def _reserve(self, count: int, copies: int, place: Place) -> None:
        """Refuse too many modules before they are made."""
        limits.check(self.tree.size + count, limits.MODULES, "modules", place)
        if self.tree.is_uniform:
            limits.check(count * copies, limits.MODULES, "modules", place)

    def _wanted(
        self, parent: Module, written: Submodule, place: Place, seen: dict[str, str]
    ) -> Any:
        if written.condition is None:
            return True
        context = ModuleContext(parent, place, seen, parent, f"if {written.name}")
        return evaluate_as(
            "bool", "", written.condition, context, f"the condition of {written.name}"
        )

    def _submodule_type_name(
        self, parent: Module, written: Submodule, index: int | None, place: Place
    ) -> tuple[str, Place]:
        if isinstance(written.type, str):
            return written.type, place
        scope = parent.plan.scope.step(written.name, index)
        own = self._own_type_name(written.type, place)
        name, named_at = self.type_name(parent, full_name(written.name, index), scope, own, place)
        return name or self.library.omitted_type(written.type.interface, written.body), named_at

    def _own_type_name(self, like: Like, place: Place) -> Assignment | None:
        if like.type_name and id(like) not in self._own_type_names:
            self._own_type_names[id(like)] = Assignment("typename", like.type_name, place, 0)
        return self._own_type_names.get(id(like))

    def type_name(
        self, parent: Module, part: str, scope: Scope, own: Assignment | None, place: Place
    ) -> tuple[str, Place]:
        """Return the name of the type that `typename` chooses for a part, and where it is set."""
        binding = self.tree.binder.type_name(scope, own, parent.depth)
        if binding is None:
            path = f"{parent.path}.{part}" if parent.parent else part
            hint = self.tree.binder.misspelling_of("typename", scope)
            hint = hint or f"Add a line such as '*.{path}.typename = \"...\"'"
            raise MissingValue(f"{path} has no type", place, hint)
        source, place = binding.assignment.source, binding.assignment.place
        if binding.value is not UNKNOWN:
            return binding.value, place
        if isinstance(source, str) and source.replace(".", "_").isidentifier():
            return source, place  # an ini file may leave the quotes out
        subject = f"{part}.typename"
        context = ModuleContext(parent.ancestor(binding.depth), place, None, parent, subject)
        name = evaluate_as("string", "", source, context, subject)
        if binding.tree() and binding.is_constant:
            binding.value = name
        elif not (parent.type.model and parent.follows_plan(binding)):
            self.tree.particular_reads += 1
        return name, place

    def _type(self, written: Submodule, site: Site, name: str, place: Place) -> ComponentType:
        like = written.type.interface if isinstance(written.type, Like) else None
        found = self.library.resolve(name, site, place, bool(like))
        if like:
            self.library.check_interface(found, like, place)
        return self.library.with_body(found, written.body, site, bool(like))

    def create(
        self, parent: Module, name: str, index: int | None, type: ComponentType, place: Place
    ) -> Module:
        if type.kind == "channel":
            raise InputError(f"{type.short_name} is a channel, not a module", place)
        if type.row and type.row.role not in _STANDING_ALONE and parent.type.row is None:
            problem = f"{type.short_name} is modelled only as a part of INET's own nodes"
            raise InputError(problem, place, "Use StandardHost or another, and set its parameters")
        self.tree.size += 1
        scope = parent.plan.scope.step(name, index)
        return Module(self.tree, parent, name, index, type, scope, place)

    def channel_scope(self, gate: Gate) -> Scope:
        """Return the scope of the channel that starts at a gate, such as pppg$o[0].channel."""
        return _gate_scope(gate).step(self._channel_name(gate))

    def _channel_name(self, gate: Gate) -> str:
        written = gate.channel.written
        if written.name or isinstance(written.type, Like):
            return str(written.name or "channel")
        return self._static_channel_type(gate).properties.get("defaultname", "channel")

    def _static_channel_type(self, gate: Gate) -> ComponentType:
        written, site, _, _ = gate.channel
        if written not in self._channel_types:
            assigned = {line.name for line in written.body.parameters} if written.body else set()
            implied = (
                "Datarate" if assigned - _DELAY_PARAMETERS else "Delay" if assigned else "Ideal"
            )
            name = written.type or f"ned.{implied}Channel"
            self._channel_types[written] = self.library.resolve(name, site, gate.place)
        return self._channel_types[written]

    def channel(self, gate: Gate) -> Module:
        """Return the channel that starts at a gate."""
        written, site, parent, variables = gate.channel
        scope, place = self.channel_scope(gate), gate.place
        name = f"{_gate_path(gate)}.{self._channel_name(gate)}"
        if by_like := isinstance(written.type, Like):
            own = self._own_type_name(written.type, place)
            type_name, named_at = self.type_name(parent, name, scope, own, place)
            type_name = type_name or self.library.omitted_type(written.type.interface, written.body)
            found = self.library.resolve(type_name or "ned.IdealChannel", site, named_at, True)
            if type_name:
                self.library.check_interface(found, written.type.interface, named_at)
        else:
            found = self._static_channel_type(gate)
        found = self.library.with_body(_channel_type(found, place), written.body, site, by_like)
        channel = Module(self.tree, parent, name, None, found, scope, place)
        channel.variables = variables
        return channel

    def new_channel(self, gate: Gate, type_name: str, place: Place) -> Module:
        """Return the channel that a script puts at a gate."""
        found = _channel_type(self.library.unimported(type_name, place), place)
        parent = gate.module if gate.is_inner else gate.module.parent
        scope = _gate_scope(gate).step("channel")
        return Module(self.tree, parent, f"{_gate_path(gate)}.channel", None, found, scope, place)


def _channel_type(found: ComponentType, place: Place) -> ComponentType:
    if found.kind != "channel":
        raise InputError(f"{found.short_name} is a module, not a channel", place)
    return found


def _gate_scope(gate: Gate) -> Scope:
    owner = gate.module.plan.scope if gate.is_inner else gate.module.outer_scope
    return owner.step(_source_name(gate), gate.index)


def _gate_path(gate: Gate) -> str:
    """Return a gate's path from the module that holds its connection."""
    name = full_name(_source_name(gate), gate.index)
    return name if gate.is_inner else f"{full_name(gate.module.name, gate.module.index)}.{name}"


def _source_name(gate: Gate) -> str:
    if gate.module.type.gates[gate.name].direction != "inout":
        return gate.name
    return gate.name + ("$i" if gate.is_inner else "$o")
