"""ScenarioManager's scripts. Each is played through here, so that no error waits for mid-run."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final

import tickwire.scenario.script_actions  # noqa: F401
from tickwire.components.component import Component
from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.scenario.builder import Builder
from tickwire.scenario.expression import Context, evaluate, evaluate_as
from tickwire.scenario.links import Hop
from tickwire.scenario.modules import Gate, Module
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.parts import Part, snake_case
from tickwire.scenario.reader import accepted, row_of
from tickwire.scenario.script_links import Connections
from tickwire.scenario.source import located
from tickwire.scenario.syntax import Node, constant
from tickwire.scenario.types import MISSING, Assignment, ComponentType, Declaration
from tickwire.scenario.values import flag, in_unit, split
from tickwire.simulation.faults.schedule import Faults
from tickwire.simulation.faults.step import Step

if TYPE_CHECKING:
    from tickwire.kernel.xmldoc import XmlElement

_OPERATIONS: Final = {
    **dict.fromkeys(["start", "startup", "ModuleStartOperation", "NodeStartOperation"], "startup"),
    **dict.fromkeys(
        ["stop", "shutdown", "ModuleStopOperation", "NodeShutdownOperation"], "shutdown"
    ),
    **dict.fromkeys(["crash", "ModuleCrashOperation", "NodeCrashOperation"], "crash"),
}
_CONNECTION: Final = "src-module src-gate dest-module dest-gate"
# By tag, the player's method and the attributes. `tell` and `set-channel-attr` are INET 3's.
_COMMANDS: Final = {
    **dict.fromkeys(["start", "startup", "stop", "shutdown", "crash"], ("operate", "module")),
    "initiate": ("operate", "module operation"),
    "tell": ("operate", "module operation target"),
    "set-param": ("set_parameter", "module par value expr"),
    "set-channel-param": ("set_channel", f"{_CONNECTION} par value expr"),
    "set-channel-attr": ("set_channel", f"{_CONNECTION} attr value"),
    "disconnect": ("disconnect", _CONNECTION),
    "connect": ("connect", f"{_CONNECTION} channel-type"),
    "create-module": ("create", "type parent submodule vector"),
    "delete-module": ("delete", "module"),
}
_GATE: Final = re.compile(r"(\w+)(?:\$([io]))?(?:\[(\d{1,9})\])?")


def read_scripts(builder: Builder) -> Faults:
    """Return the schedule that the network's scripts come to."""
    commands, problems = [], builder.root.tree.problems
    for holder in builder.script_holders:
        script = holder.value("script")
        if script is not None and script.tag in ("at", *_COMMANDS):
            problem = f"<{script.tag}> is the script's root, and only what is inside the root runs"
            problems.add(InputError(problem, script.place, "Put <scenario> round it"))
            continue
        for element in () if script is None else script:
            with problems:
                commands += [(_time(element), command, holder) for command in _flattened(element)]
    player = _Player(builder)
    for time, command, holder in sorted(commands, key=lambda command: command[0]):
        try:
            player.play(time, command, holder)
        except InputError as error:
            problems.add(located(error, command.place, f"<{command.tag}>"))
    return player.faults


def _flattened(element: Any) -> Iterator[XmlElement]:
    if element.tag == "at":
        for child in element:
            yield from _flattened(child)
    else:
        yield element


def _time(element: XmlElement) -> float:
    try:
        time = evaluate(parse_expression(_attribute(element, "t")), Context(element.place))
        return float(in_unit(time, "s" if split(time)[1] else ""))
    except InputError as error:
        raise located(error, element.place, f"the time of <{element.tag}>") from None


def _attribute(element: XmlElement, name: str) -> str:
    if not (value := element.get(name)):
        raise InputError(f"the attribute {name} is missing", hint=f'Add {name}="..."')
    return value.strip()


class _Player:
    """Applies the commands to the module tree, and notes what each does to the network."""

    def __init__(self, builder: Builder) -> None:
        self._builder, self.faults = builder, Faults()
        self._connections = Connections(builder, self._schedule)

    def play(self, time: float, command: XmlElement, holder: Module) -> None:
        self._time, self._command, self._holder = time, command, holder
        if command.tag not in _COMMANDS:
            hint = f"{did_you_mean(command.tag, _COMMANDS)} It knows at, {', '.join(_COMMANDS)}"
            raise InputError("tickwire does not model this command", hint=hint.strip())
        method, attributes = _COMMANDS[command.tag]
        known = ["t", *attributes.split()]
        for name in command.attrib:
            if name not in known:
                hint = did_you_mean(name, known) or f"It takes {', '.join(known)}"
                raise InputError(f"unknown attribute {name}", hint=hint)
        getattr(self, method)()

    def operate(self) -> None:
        tag = self._command.tag
        operation = self._get("operation") if tag in ("initiate", "tell") else tag
        action = _OPERATIONS.get(operation.removeprefix("inet::"))
        if action is None:
            raise InputError(f"unknown operation {operation}", hint="Use start, stop or crash")
        path = self._get("target" if tag == "tell" else "module")
        module = self._builder.find(path, self._holder)
        parts = self._parts_under(module) if module else [self._part(path)]
        parts = [part for part in parts if part and isinstance(part.made, Component)]
        if not parts:
            hint = did_you_mean(path, self._builder.net.sim.world.components)
            raise InputError(f"there is no host, application or interface {path!r}", hint=hint)
        for part in filter(None, parts):
            self._schedule(action, part.component_path())

    def set_parameter(self) -> None:
        path, name = self._get("module"), self._get("par")
        part = self._part(path)
        module = part.module if part else self._module("module")
        if part and part.settings.row.is_inert:
            return
        name = module.type.renames.get(name, name)
        declared = _declaration(module, name)
        row, model = module.type.row, part and part.instance
        is_live = declared.volatile or declared.place or (row and not row.package)
        if not (part and model is not None and is_live and name in (*row.takes, *row.fields)):
            hint = "Only a volatile parameter, or one of your own module's, can change in mid-run"
            raise InputError(f"{path} reads {name} only once", hint=hint)
        module = _with_value(module, name, self._new_value(declared.kind), self._command.place)
        settings = self._builder.reader.settings(module)
        changed = Part(self._builder, settings, part.owner, part.slot, part.index)
        if name in row.takes:
            ours, value = row.takes[name], changed.keywords.get(row.takes[name])
        else:
            ours, value = snake_case(name), changed.field(name)
        target = part.component_path(model) if isinstance(model, Component) else model
        self._schedule("set_parameter", target, ours, value)

    def set_channel(self) -> None:
        gates, name = (
            self._connection(),
            self._get("attr" if "attr" in self._command.attrib else "par"),
        )
        written = self._command.get("expr") or self._get("value")
        for gate in gates:
            self._connections.change(gate, self._with(self._connections.hop(gate), name, written))
        self._connections.update(gates, self._command.place)

    def disconnect(self) -> None:
        self._cut_off(self._connection())

    def connect(self) -> None:
        (source, half), (target, other_half) = self._gate("src"), self._gate("dest")
        ways = [half or _direction(source), other_half or _direction(target)]
        if ways[0] in ("i", "input") or ways[1] in ("o", "output"):
            raise InputError("a connection leads from an output to an input")
        if source.module.parent is not target.module.parent:
            raise InputError("the two modules must have the same parent")
        pairs = [(source, target), (target, source)][: 1 + (ways == ["inout", "inout"])]
        for start, end in pairs:
            self._connections.connect(start, end, self._new_hop(start))
        self._connections.update([start for start, _ in pairs], self._command.place)

    def create(self) -> None:
        builder, place, name = self._builder, self._command.place, self._get("submodule")
        parent = builder.find(self._get("parent"), builder.root)
        if parent is None or not parent.type.is_compound:
            hint = 'Name the network (".") or one of your compound modules'
            raise InputError(f"nothing can be created in {self._get('parent')!r}", hint=hint)
        found = builder.elaborator.library.unimported(self._get("type"), place)
        if not name.isidentifier():
            raise InputError(f"{name!r} cannot be the name of a module")
        earlier = parent.children.get(name, [])
        vector = earlier if isinstance(earlier, list) else [earlier]
        if all(each.type is MISSING for each in vector):
            vector = []
        is_vector = flag(self._command.get("vector", str(bool(vector))), "vector")
        if vector and not (is_vector and vector is earlier):
            raise InputError(f"{parent.path} has a submodule {name} already")
        index = len(vector) if is_vector else None
        module = builder.elaborator.create(parent, name, index, found, place)
        parent.children[name] = [*vector, module] if is_vector else module
        for part in builder.build_for_later(module):
            self._schedule("create", part.path, part.made)
        gates = [g for each in module.descendants() for g in each.gate_sides() if g.target]
        gates += [gate for gate in module.gate_sides() if gate.target]
        self._connections.sources.update((gate.target, gate) for gate in gates if gate.target)
        self._connections.update(gates, place)
        self.faults.steps += [step._replace(time=self._time) for step in builder.joining_steps]

    def delete(self) -> None:
        module = self._module("module")
        if module.parent is None or not (parts := self._parts_under(module)):
            raise InputError(
                f"{module.path} cannot be deleted", hint="Name a node or your own module"
            )
        outer = [gate for gates in module.gates.values() for gate in gates]
        sources = self._connections.sources
        self._cut_off(
            [*(sources[g] for g in outer if g in sources), *(g for g in outer if g.target)]
        )
        for part in parts:
            self._schedule("crash", part.path)
        module.type = MISSING

    def _cut_off(self, gates: list[Gate]) -> None:
        for gate in gates:
            self._connections.disconnect(gate)
        self._connections.update(gates, self._command.place)

    def _schedule(self, action: str, *arguments: Any) -> None:
        self.faults.steps.append(Step(self._time, action, arguments, False, self._command.place))

    def _get(self, attribute: str) -> str:
        return _attribute(self._command, attribute)

    def _parts_under(self, module: Module) -> list[Any]:
        alive = [each for each in (module, *module.descendants()) if each.type is not MISSING]
        parts = [self._builder.parts[each] for each in alive if each in self._builder.parts]
        return [part for part in parts if part.settings.row.role != "global"]

    def _part(self, path: str) -> Part | None:
        """Return the node or the module inside one that has this path."""
        if module := self._builder.find(path, self._holder):
            return self._builder.parts.get(module)
        outer, _, name = path.rpartition(".")
        if not outer or (owner := self._part(outer)) is None:
            return None
        slots = (owner.all(slot) for slot in owner.settings.parts)
        inner = next((part for parts in slots for part in parts if part.name == name), None)
        return owner if owner.settings.row.is_inert else inner

    def _module(self, attribute: str) -> Module:
        path = self._get(attribute)
        if (module := self._builder.find(path, self._holder)) is None:
            hint = did_you_mean(path, (each.path for each in self._builder.root.descendants()))
            raise InputError(f"there is no module {path!r} at {self._time:g}s", hint=hint)
        return module

    def _new_value(self, kind: str) -> Node:
        value, expression = self._command.get("value"), self._command.get("expr")
        if (value is None) == (expression is None):
            raise InputError("it takes either value or expr")
        if value is None or kind not in ("string", "xml"):
            return parse_expression(value or expression or "")
        return constant(value) if kind == "string" else Node("call", "xml", (constant(value),))

    def _gate(self, side: str) -> tuple[Gate, str | None]:
        module, written = self._module(f"{side}-module"), self._get(f"{side}-gate")
        if parts := _GATE.fullmatch(written):
            for gate in module.gate_vector(parts[1]):
                if gate.index == (int(parts[3]) if parts[3] else None):
                    return gate, parts[2]
        names = [str(g).rpartition(".")[2] for gates in module.gates.values() for g in gates[:5]]
        raise InputError(f"{module.path} has no gate {written}", hint=f"It has {', '.join(names)}")

    def _connection(self) -> list[Gate]:
        """Return the gate at which the named connection starts, and that of the way back."""
        if "src-gate" in self._command.attrib:
            gate, half = self._gate("src")
        else:
            source, target = self._module("src-module"), self._module("dest-module")
            towards = [g for g in source.gate_sides() if g.target and g.target.module is target]
            if len(towards) != 1:
                problem = f"{len(towards)} connections lead from {source.path} to {target.path}"
                raise InputError(f"{problem} at {self._time:g}s", hint="Name one with src-gate")
            gate, half = towards[0], None
        if half == "i" or gate.target is None:
            hint = "Name an output or inout gate that is connected then"
            raise InputError(f"no connection starts at {gate} at {self._time:g}s", hint=hint)
        return [gate, gate.target] if not half and gate.target.target is gate else [gate]

    def _new_hop(self, gate: Gate) -> Hop | None:
        command, hops = self._command, self._builder.hops
        if not (type_name := command.get("channel-type")):
            return None
        channel = self._builder.elaborator.new_channel(gate, type_name, command.place)
        settings: Any = command.findall("param")
        for setting in settings:
            name, value = _attribute(setting, "name"), _attribute(setting, "value")
            _declaration(channel, name)
            channel = _with_value(channel, name, parse_expression(value), setting.place)
        return hops.of(channel)

    def _with(self, hop: Hop | None, name: str, written: str) -> Hop:
        if hop is None:
            raise InputError("the connection has no channel", hint="Give it one in the NED file")
        takes, place = row_of(hop.channel).takes, self._command.place
        if name not in hop.channel.type.declarations or (name not in takes and name != "disabled"):
            hint = did_you_mean(name, takes) or f"It has {', '.join([*takes, 'disabled'])}"
            raise InputError(f"the channel has no parameter {name} that can change", hint=hint)
        kind, unit = hop.channel.type.declarations[name][:2]
        value = evaluate_as(kind, unit, written, Context(place), name)
        if name == "disabled":
            return hop._replace(is_disabled=value)
        changed = {takes[name]: accepted(hop.channel, name, value, place)}
        return hop._replace(keywords=hop.keywords | changed)


def _direction(gate: Gate) -> str:
    return gate.module.type.gates[gate.name].direction


def _declaration(module: Module, name: str) -> Declaration:
    if name not in module.type.declarations:
        hint = did_you_mean(name, module.type.declarations)
        raise InputError(f"{module.type.short_name} has no parameter {name}", hint=hint)
    return module.type.declarations[name]


def _with_value(module: Module, name: str, value: Node, place: Place) -> Module:
    """Return a module like this one, but for one parameter."""
    changed = ComponentType(module.type.name, module.type.kind, module.type)
    changed.assignments[name] = Assignment(name, value, place, 0)
    where = module.tree, module.parent, module.name, module.index
    return Module(*where, changed, module.outer_scope, module.place)
