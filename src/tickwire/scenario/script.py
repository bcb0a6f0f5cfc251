"""ScenarioManager's scripts. Each is played through here, so that no error waits for mid-run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final

from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.net.link import Channel
from tickwire.scenario.builder import Builder, with_defaults
from tickwire.scenario.expression import Context, evaluate, evaluate_as
from tickwire.scenario.links import Hop, in_series, trace
from tickwire.scenario.modules import Gate, Module
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.reader import accepted, row_of
from tickwire.scenario.source import located
from tickwire.scenario.values import in_unit, split

if TYPE_CHECKING:
    from tickwire.scenario.xmldoc import XmlElement

_OPERATIONS: Final = {
    **dict.fromkeys(["start", "startup", "ModuleStartOperation"], "startup"),
    **dict.fromkeys(["stop", "shutdown", "ModuleStopOperation"], "shutdown"),
    **dict.fromkeys(["crash", "ModuleCrashOperation"], "crash"),
}
_CONNECTION: Final = "src-module src-gate dest-module dest-gate"
_ATTRIBUTES: Final = {
    **dict.fromkeys(["start", "startup", "stop", "shutdown", "crash"], "module"),
    "initiate": "module operation",
    "set-channel-param": f"{_CONNECTION} par value",
    "disconnect": _CONNECTION,
    "connect": f"{_CONNECTION} channel-type",
}
_GATE: Final = re.compile(r"(\w+)(?:\$([io]))?(?:\[(\d{1,9})\])?")


def _change(channel: Channel, keywords: dict[str, Any]) -> None:
    channel.change(**keywords)


def schedule_scripts(builder: Builder) -> None:
    commands = []
    for holder in builder.script_holders:
        script = holder.value("script")
        for element in () if script is None else script:
            commands += [(_time(element), command, holder) for command in _flattened(element)]
    player = _Player(builder)
    for time, command, holder in sorted(commands, key=lambda command: command[0]):
        try:
            player.play(time, command, holder)
        except InputError as error:
            holder.tree.problems.add(located(error, command.place, f"<{command.tag}>"))


def _flattened(element: Any) -> Iterator[XmlElement]:
    if element.tag == "at":
        for child in element:
            yield from _flattened(child)
    else:
        yield element


def _time(element: XmlElement) -> float:
    try:
        time = evaluate(parse_expression(_attribute(element, "t")), Context(element.place))
        return float(in_unit(time, "s") if split(time)[1] else time)
    except InputError as error:
        raise located(error, element.place, f"the time of <{element.tag}>") from None


def _attribute(element: XmlElement, name: str) -> str:
    if not (value := element.get(name)):
        raise InputError(f"the attribute {name} is missing", hint=f'Add {name}="..."')
    return value.strip()


class _Player:
    """Follows the state of the connections from command to command, and schedules the effects."""

    def __init__(self, builder: Builder) -> None:
        self._builder, self._net = builder, builder.net
        self._changed: dict[Gate, Hop | None] = {}
        self._disconnected: set[Gate] = set()
        # For each connection on a link, the gate of the interface that sends over it.
        self._sender: dict[Gate, Gate] = {}

    def play(self, time: float, command: XmlElement, holder: Module) -> None:
        self._time, self._command, self._holder = time, command, holder
        tag = command.tag
        if tag not in _ATTRIBUTES:
            hint = f"{did_you_mean(tag, _ATTRIBUTES)} It knows at, {', '.join(_ATTRIBUTES)}"
            raise InputError("tickwire does not model this command", hint=hint.strip())
        known = ["t", *_ATTRIBUTES[tag].split()]
        for name in command.attrib:
            if name not in known:
                hint = did_you_mean(name, known) or f"It takes {', '.join(known)}"
                raise InputError(f"unknown attribute {name}", hint=hint)
        if "module" in known:
            self._operate(_attribute(command, "operation") if tag == "initiate" else tag)
            return
        gates = self._connection()
        if tag == "connect":
            self._connect(gates)
        elif not self._disconnected.isdisjoint(gates):
            raise InputError(f"{gates[0]} is disconnected at {time:g}s", hint="Connect it first")
        elif tag == "disconnect":
            self._disconnected.update(gates)
        else:
            for gate in gates:
                name, value = _attribute(command, "par"), _attribute(command, "value")
                self._changed[gate] = self._with(self._hop(gate), name, value)
        self._update_link(gates[0])

    def _operate(self, operation: str) -> None:
        method = _OPERATIONS.get(operation.removeprefix("inet::"))
        if method is None:
            raise InputError(f"unknown operation {operation}", hint="Use start, stop or crash")
        path = _attribute(self._command, "module")
        owner, _, part = path.rpartition(".")
        module, node = (self._builder.find(each, self._holder) for each in (path, owner))
        paths: list[str] = []
        if module:
            paths = [
                each.path for each in (module, *module.descendants()) if each.path in self._net
            ]
        elif node and f"{node.path}.{part}" in self._net:
            paths = [f"{node.path}.{part}"]
        if not paths:
            hint = did_you_mean(path, self._net.sim.world.components)
            raise InputError(f"there is no host, application or interface {path!r}", hint=hint)
        for each in paths:
            self._net.at(self._time, getattr(self._net[each], method))

    def _module(self, attribute: str) -> Module:
        path = _attribute(self._command, attribute)
        if (module := self._builder.find(path, self._holder)) is None:
            hint = did_you_mean(path, (each.path for each in self._builder.root.descendants()))
            raise InputError(f"there is no module {path!r}", hint=hint)
        return module

    def _gate(self, side: str) -> tuple[Gate, str | None]:
        module, written = self._module(f"{side}-module"), _attribute(self._command, f"{side}-gate")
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
            gates = [gate for vector in source.gates.values() for gate in vector]
            towards = [gate for gate in gates if gate.target and gate.target.module is target]
            if len(towards) != 1:
                problem = f"{len(towards)} connections lead from {source.path} to {target.path}"
                raise InputError(problem, hint="Name one with src-gate")
            gate, half = towards[0], None
        if half == "i" or gate.target is None:
            hint = "Name an output or inout gate that the NED file connects"
            raise InputError(f"no connection starts at this side of {gate}", hint=hint)
        return [gate, gate.target] if not half and gate.target.target is gate else [gate]

    def _hop(self, gate: Gate) -> Hop | None:
        return self._changed[gate] if gate in self._changed else self._builder.hops.at(gate)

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

    def _connect(self, gates: list[Gate]) -> None:
        if gates[0].target is not self._gate("dest")[0]:
            hint = "Join gates that the NED file joins, after a <disconnect>"
            raise InputError("tickwire does not model new links", hint=hint)
        if not self._disconnected.issuperset(gates):
            raise InputError(f"{gates[0]} is already connected", hint="Disconnect it first")
        self._disconnected.difference_update(gates)
        command = self._command
        for gate in gates:
            hop = None
            if type_name := command.get("channel-type"):
                channel = self._builder.elaborator.new_channel(gate, type_name, command.place)
                hop = self._builder.hops.of(channel)
            settings: Any = command.findall("param")
            for setting in settings:
                hop = self._with(hop, _attribute(setting, "name"), _attribute(setting, "value"))
            self._changed[gate] = hop

    def _update_link(self, gate: Gate) -> None:
        interfaces = self._builder.interfaces
        if not self._sender:
            self._sender = {start: end for end in interfaces for start in trace(end)[0]}
        sender = self._sender.get(gate)
        if sender is None or sender not in self._builder.links:
            return
        ends = [sender, trace(sender)[1]]
        starts = [start for end in ends for start in trace(end)[0]]
        is_whole = self._disconnected.isdisjoint(starts)
        works = is_whole and not any(hop and hop.is_disabled for hop in map(self._hop, starts))
        for end in ends:
            channel = interfaces[end].made.channel
            assert channel
            if is_whole:
                hops = [self._hop(start) for start in trace(end)[0]]
                keywords = with_defaults(in_series(hops, end, self._command.place))
                self._net.at(self._time, _change, channel, keywords)
            self._net.at(self._time, channel.repair if works else channel.cut)
