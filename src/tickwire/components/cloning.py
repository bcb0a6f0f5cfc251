"""Copies a component with its parts, ports and inner wiring, and nothing of its surroundings."""

# Not compiled: it is off the hot path.

import inspect
from functools import cache
from types import FunctionType
from typing import TYPE_CHECKING, Any

from tickwire.components.beginnings import own_fields_of, parameters_of
from tickwire.components.calls import family_of
from tickwire.components.copying import COPY, copy_of
from tickwire.components.own_fields import built_in_base
from tickwire.components.port import Port, port_like
from tickwire.components.port_table import ports_of, wires_of
from tickwire.components.resources import ResourceCore
from tickwire.components.state import blank, fields_of, set_fields
from tickwire.components.wire import Wire, wire_like
from tickwire.kernel.errors import InputError
from tickwire.kernel.event import Event
from tickwire.kernel.signatures import arguments_of, signature_of
from tickwire.kernel.wait import WaitQueue
from tickwire.stats.statistics import Statistic

if TYPE_CHECKING:
    from tickwire.components.component import Component


def duplicate(twin: Component, source: Component) -> None:
    """Copy the whole family at once, and then let the `duplicate` of each part have its say."""
    if getattr(twin, "_copied_from", None) is not source:
        if not isinstance(twin, type(source)) or twin is source:
            raise InputError(f"{type(twin).__name__} cannot duplicate {source!r}")
        if getattr(twin, "_name", ""):
            raise InputError(f"{twin._label()} has been added already", hint="Use clone()")
        _Cloning(source, twin).run()
    twin._copied_from = None
    for name, part in source.parts.items():
        twin.parts[name].duplicate(part)


class _Cloning:
    def __init__(self, source: Component, twin: Component) -> None:
        self.family = family_of(source)
        self.world = source._world
        self.twins: dict[int, Any] = {id(member): blank(type(member)) for member in self.family[1:]}
        self.twins[id(source)] = twin
        self.ports = ports_of(self.family)
        self.wires = wires_of(self.family) if self.ports else []
        for port in self.ports:
            self.twins[id(port)] = port_like(port, self.twins[id(port.owner)])

    def run(self) -> None:
        self._copy_wires()
        if self.world is None:
            self._copy_exactly()
        else:
            self._build_anew()
        for member in self.family:
            twin = self.twins[id(member)]
            twin._copied_from = member
            if member._ports is not None:
                twin._ports = {key: self.twins[id(port)] for key, port in member._ports.items()}

    def _copy_wires(self) -> None:
        for wire in self.wires:
            senders, receivers = (
                [self.twins[id(port)] for port in ports if id(port) in self.twins]
                for ports in (wire.senders, wire.receivers)
            )
            is_inner = senders and receivers and len({*senders, *receivers}) > 1
            self.twins[id(wire)] = wire_like(wire, senders, receivers) if is_inner else None

    def _copy_exactly(self) -> None:
        states = [fields_of(member) for member in self.family]
        states[0].update(_name="", _owner=None)
        for member, state in zip(self.family, copy_of(states, self._stand_in), strict=True):
            set_fields(self.twins[id(member)], state)

    def _build_anew(self) -> None:
        """Built-in code has links, timers and packets by now, so its constructors run again."""
        for member in self.family:
            self.twins.update(dict.fromkeys(map(id, member._scope.resources())))  # as sockets
        states = [
            (_arguments_of(member), own_fields_of(member), _users_statistics(member))
            for member in self.family
        ]
        copies = zip(self.family, copy_of(states, self._stand_in), strict=True)
        for member, (arguments, fields, statistics) in reversed(list(copies)):
            twin = self.twins[id(member)]
            built_in_base(type(member)).__init__(twin, **arguments)
            for name, part in member.parts.items():
                if twin.parts.get(name) is not self.twins[id(part)]:
                    twin.add_part(name, self.twins[id(part)])
            for statistic in statistics:
                if statistic.name not in (twin._statistics or {}):
                    twin.keep_statistic(statistic)
            set_fields(twin, fields)

    def _stand_in(self, original: Any) -> Any:
        twin = self.twins.get(id(original), COPY)
        if twin is not COPY:
            return twin
        if hasattr(original, "_join") or isinstance(original, (Port, Wire)):
            return original
        if isinstance(original, FunctionType):
            return COPY if self._closes_over_family(original) else original
        return COPY if self.world is None else self._stand_in_for_run(original)

    def _stand_in_for_run(self, original: Any) -> Any:
        world = self.world
        assert world is not None
        if isinstance(original, Event) and not original.packets():  # a timer or a task
            return None
        if isinstance(original, WaitQueue):
            return WaitQueue()
        if isinstance(original, ResourceCore):
            return ResourceCore(original.capacity)
        if isinstance(original, Statistic):
            statistic = blank(type(original))
            statistic.__init__(**_given_to(type(original), original))
            return statistic
        surroundings = (world, world.simulation, world.scheduler, world.recorder)
        is_outside = any(original is each for each in (*surroundings, *world.simulation.fronts))
        return original if is_outside or isinstance(original, Event) else COPY

    def _closes_over_family(self, function: FunctionType) -> bool:
        cells = inspect.getclosurevars(function).nonlocals if function.__closure__ else {}
        values = [*cells.values(), *(function.__defaults__ or ())]
        return any(id(value) in self.twins for value in values)


def _arguments_of(member: Component) -> dict[str, Any]:
    base = built_in_base(type(member))
    if not _takes_parameters(base):
        raise InputError(f"{member.path} is a {base.__name__}, which cannot be cloned")
    return _given_to(base, member) | parameters_of(member)


def _given_to(cls: type, instance: object) -> dict[str, Any]:
    """Return the fields that a constructor takes by name."""
    names = arguments_of(cls)
    return {name: getattr(instance, name) for name in names if hasattr(instance, name)}


@cache
def _takes_parameters(cls: type) -> bool:
    return len(arguments_of(cls)) < len(signature_of(cls).parameters)


def _users_statistics(member: Component) -> list[Statistic]:
    return [value for value in own_fields_of(member).values() if isinstance(value, Statistic)]
