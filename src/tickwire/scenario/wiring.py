"""A compound module's connections: loops, conditions and the gates at either end."""

from collections.abc import Mapping
from typing import Final, NamedTuple

from tickwire.kernel.errors import InputError, Place
from tickwire.scenario import limits
from tickwire.scenario.expression import evaluate, own_names
from tickwire.scenario.modules import Gate, Module, ModuleContext
from tickwire.scenario.ned import Channel, Connection, End, Group, Loop
from tickwire.scenario.source import located
from tickwire.scenario.types import MISSING, Site
from tickwire.scenario.values import Value, truth

# An inner loop may get shorter as the outer one goes on, as it does over all pairs or triples.
_SHRINKAGE: Final = 6


class ChannelUse(NamedTuple):
    """A connection's channel. It becomes a Module only when somebody asks for its values."""

    written: Channel
    site: Site
    parent: Module
    variables: Mapping[str, Value]


class Wiring:
    """The connections inside one compound module."""

    def __init__(self, parent: Module) -> None:
        self._parent = parent
        self._context = ModuleContext(parent, parent.place, None, parent, "connections")
        self._repeats = 1  # the turns of the open loops, multiplied
        self._first_free: dict[tuple[Module, str, bool, bool], int] = {}

    def add(self, item: Connection | Group, site: Site, variables: dict[str, Value]) -> None:
        place = site.at(item.line)
        try:
            if isinstance(item, Group):
                self._add_group(item, 0, site, variables)
            else:
                self._context.variables = variables
                self._connect(item, site, place)
        except InputError as error:
            raise located(error, place) from None

    def _add_group(self, group: Group, level: int, site: Site, variables: dict[str, Value]) -> None:
        if level == len(group.controls):
            for item in group.items:
                self.add(item, site, variables)
            return
        control, context = group.controls[level], self._context
        context.variables = variables
        if isinstance(control, Loop):
            first, last = context.whole(control.first), context.whole(control.last)
            self._parent.tree.loop_turns += max(last - first + 1, 0)
            limits.check(self._parent.tree.loop_turns, limits.LOOP_TURNS, "turns of loops")
            outer, self._repeats = self._repeats, self._repeats * max(last - first + 1, 1)
            bounds = [own_names(control.first), own_names(control.last)]
            is_steady = all(names is not None and names.isdisjoint(variables) for names in bounds)
            expected = self._repeats / (1 if is_steady and level else _SHRINKAGE)
            limits.check(expected, limits.LOOP_TURNS, "turns of loops")
            try:
                for turn in range(first, last + 1):
                    self._add_group(group, level + 1, site, {**variables, control.variable: turn})
            finally:
                self._repeats = outer
        elif truth(evaluate(control, context)):
            self._add_group(group, level + 1, site, variables)

    def _connect(self, connection: Connection, site: Site, place: Place) -> None:
        _, source_end, target_end, two_way, written = connection
        use = written and ChannelUse(written, site, self._parent, self._context.variables)
        reconnects = bool(written and written.body and "reconnect" in written.body.properties)
        source = self._gate(source_end, True, two_way, reconnects)
        source.target, source.channel, source.place = source, use, place  # taken, for '++'
        source.is_fed |= two_way
        target = self._gate(target_end, two_way, True, reconnects)
        source.target, target.is_fed = target, True
        if two_way:
            target.target, target.channel, target.place = source, use, place

    def _gate(self, end: End, sends: bool, receives: bool, reconnects: bool) -> Gate:
        """Return the free side of a gate that one end of a connection names."""
        module_name, module_index, name, half, gate_index, grows = end
        module, context, is_inside = self._parent, self._context, module_name is None
        if module_name is not None:
            index = None if module_index is None else context.whole(module_index)
            module = module.child(module_name, index)
        if module.type is MISSING:
            return Gate(module, name, None)
        gates = module.gate_vector(name)
        declared = module.type.gates[name]
        direction = {"i": "input", "o": "output"}[half] if half else declared.direction
        needed = "inout" if sends and receives else "output" if sends != is_inside else "input"
        if direction != needed or (half and declared.direction != "inout"):
            hint = "Join inout gates with <-->, and an output (or $o) to an input (or $i) with -->"
            raise InputError(f"{module.path}.{name} is not an {needed} gate", hint=hint)
        if declared.is_vector != (grows or gate_index is not None):
            hint = f"Write {name}++ or {name}[0]" if declared.is_vector else f"Write only {name}"
            is_or_not = "is" if declared.is_vector else "is not"
            raise InputError(f"{module.path}.{name} {is_or_not} a gate vector", hint=hint)
        if grows:
            position = self._next_free(module, name, sends, receives)
        else:
            position = 0 if gate_index is None else context.whole(gate_index)
        if not 0 <= position < len(gates):
            hint = f"Its size is {len(gates)}. " + (
                "Connect it outside first"
                if is_inside
                else f"Use {name}++, or set the size in 'gates:'"
            )
            raise InputError(f"there is no gate {module.path}.{name}[{position}]", hint=hint)
        gate = gates[position].inner_side() if is_inside else gates[position]
        if (sends and gate.target) or (receives and gate.is_fed):
            if not reconnects:
                raise InputError(f"{gate} is already connected", hint="A gate takes one connection")
            self._free(gate, sends, receives)
        return gate

    def _free(self, gate: Gate, sends: bool, receives: bool) -> None:
        starts = [gate] if sends else []
        for module in [self._parent, *self._parent.submodules()] if receives else ():
            starts += [other for other in module.gate_sides() if other.target is gate]
        for start in starts:
            if start.target:
                start.target.is_fed, start.target, start.channel = False, None, None
        self._first_free.clear()

    def _next_free(self, module: Module, name: str, sends: bool, receives: bool) -> int:
        gates, key = module.gates[name], (module, name, sends, receives)
        is_inside = module is self._parent
        position = self._first_free.get(key, 0)
        while position < len(gates):
            gate = gates[position].inner_side() if is_inside else gates[position]
            if not ((sends and gate.target) or (receives and gate.is_fed)):
                break
            position += 1
        if position == len(gates) and not is_inside:
            limits.check(position + 1, limits.VECTOR_SIZE, "elements in a vector")
            gates.append(Gate(module, name, position))
        if position:
            self._first_free[key] = position
        return position

    def check_complete(self) -> None:
        for module in [self._parent, *self._parent.submodules()]:
            is_inside = module is self._parent
            for name, declared in module.type.gates.items():
                if declared.is_loose or (declared.place is None and name not in module.gates):
                    continue
                for outer in module.gate_vector(name):
                    gate = outer.inner_side() if is_inside else outer
                    ends = bool(gate.target) + gate.is_fed
                    if ends < (2 if declared.direction == "inout" else 1):
                        hint = "Connect it, or write 'connections allowunconnected:'"
                        raise InputError(f"{gate} is not connected", module.place, hint)
