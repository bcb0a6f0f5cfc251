"""From a network's type to its modules and connections, top down as OMNeT++ builds them."""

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
from tickwire.scenario.types import Assignment, ComponentType, Site
from tickwire.scenario.values import Value, text
from tickwire.scenario.wiring import Wiring

_DELAY_PARAMETERS: Final = {"delay", "disabled"}


class Elaborator:
    """Builds a module tree. It does not look inside the types that are built in."""

    def __init__(self, library: Library, tree: Tree) -> None:
        self.library, self.tree = library, tree
        self._own_type_names: dict[int, Assignment] = {}
        self._channel_types: dict[Channel, ComponentType] = {}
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

    def build_inside(self, module: Module) -> None:
        if module.depth > limits.MODULE_DEPTH:
            problem = f"modules are nested over {limits.MODULE_DEPTH} deep"
            raise InputError(
                problem, module.place, f"Does {module.type.short_name} contain itself?"
            )
        wiring = Wiring(module)
        for site in module.type.sites:
            for submodule in site.definition.submodules:
                self._add_submodule(module, submodule, site)
            for item in site.definition.connections:
                wiring.add(item, site, {})
        if not any(site.definition.allows_unconnected for site in module.type.sites):
            wiring.check_complete()
        for child in module.submodules():
            if child.type.model is None and child.type.kind != "simple":
                self.build_inside(child)

    def _add_submodule(self, parent: Module, written: Submodule, site: Site) -> None:
        name, place = written.name, site.at(written.line)
        if name in parent.children:
            raise InputError(f"there are two submodules named {name}", place, "Rename one")
        if written.body and written.body.properties.get("dynamic", "false") != "false":
            return
        if written.size is None:
            type_name, named_at = self._submodule_type_name(parent, written, None, place)
            if self._wanted(parent, written, place, {"typename": type_name}) and type_name:
                parent.children[name] = self._create(
                    parent, written, None, site, type_name, named_at
                )
        elif self._wanted(parent, written, place, {}):
            size = parent.size(written.size, place, name)
            limits.check(self.tree.size + size, limits.MODULES, "modules", place)
            parent.children[name] = [
                self._create(
                    parent, written, i, site, *self._submodule_type_name(parent, written, i, place)
                )
                for i in range(size)
            ]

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
        return self.type_name(parent, full_name(written.name, index), scope, own, place)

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

    def _create(
        self,
        parent: Module,
        written: Submodule,
        index: int | None,
        site: Site,
        type_name: str,
        place: Place,
    ) -> Module:
        by_like = isinstance(written.type, Like)
        found = self.library.resolve(type_name, site, place, by_like)
        if found.kind == "channel":
            raise InputError(f"{type_name} is a channel, not a module", place)
        self.tree.size += 1
        limits.check(self.tree.size, limits.MODULES, "modules", place)
        found = self.library.with_body(found, written.body, site, by_like)
        scope = parent.plan.scope.step(written.name, index)
        return Module(self.tree, parent, written.name, index, found, scope, place)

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
            found = self.library.resolve(type_name or "ned.IdealChannel", site, named_at, True)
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
