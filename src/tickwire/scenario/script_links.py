"""Follows the connections from one command of a script to the next."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Final

from tickwire.kernel.errors import InputError, Place
from tickwire.scenario.builder import Builder, with_defaults
from tickwire.scenario.links import Hop, in_series, trace, wire_keywords
from tickwire.scenario.modules import Gate

_OF_NED: Final = ("rate", "delay", "packet_error_rate", "bit_error_rate")


class Connections:
    """Changes the module tree's gates, and passes `schedule` what that does to links and wires."""

    def __init__(self, builder: Builder, schedule: Callable[..., None]) -> None:
        self._builder, self._schedule = builder, schedule
        self._hops: dict[Gate, Hop | None] = {}
        self._peers: dict[Gate, Gate] = {}  # by interface, the far end of its latest link
        self._working: dict[Gate, bool] = {}

    @cached_property
    def sources(self) -> dict[Gate, Gate]:
        """By the gate at which a connection ends, the one at which it starts."""
        modules = [self._builder.root, *self._builder.root.descendants()]
        for gate in self._builder.links:
            self._peers[gate] = trace(gate)[1]
            self._working[gate] = not self._builder.links[gate].is_cut
        return {gate.target: gate for m in modules for gate in m.gate_sides() if gate.target}

    def hop(self, gate: Gate) -> Hop | None:
        return self._hops[gate] if gate in self._hops else self._builder.hops.at(gate)

    def connect(self, gate: Gate, target: Gate, hop: Hop | None) -> None:
        if gate.target or target in self.sources:
            taken = gate if gate.target else target
            raise InputError(f"{taken} is already connected", hint="Disconnect it first")
        gate.target, self.sources[target], self._hops[gate] = target, gate, hop

    def disconnect(self, gate: Gate) -> None:
        if gate.target:
            del self.sources[gate.target]
            gate.target = None

    def change(self, gate: Gate, hop: Hop) -> None:
        self._hops[gate] = hop

    def update(self, gates: list[Gate], place: Place) -> None:
        """Schedule what has become of the paths that pass through these gates."""
        for start in dict.fromkeys(map(self._start_of_path, gates)):
            if start in self._builder.interfaces:
                self._update_link(start, place)
            elif start in self._builder.ports:
                self._update_wire(start)

    def _start_of_path(self, gate: Gate) -> Gate:
        sources, passed = self.sources, set()
        while gate.through in sources and gate not in passed:
            passed.add(gate)
            gate = sources[gate.through]
        return gate

    def _update_link(self, near: Gate, place: Place) -> None:
        (there, far), path = trace(near), self._path
        back, home = trace(far) if there and far in self._builder.interfaces else ([], None)
        if home is not near or far is near:
            self._set_working(near, False)
            return
        hops = [[self.hop(start) for start in starts] for starts in (there, back)]
        ways = [
            {name: value for name, value in with_defaults(keywords).items() if name in _OF_NED}
            for keywords in (in_series(hops[0], near, place), in_series(hops[1], far, place))
        ]
        if self._peers.get(near) is not far or self._peers.get(far) is not near:
            if near.name != far.name:
                raise InputError(f"{near} and {far} are different kinds of interface")
            self._schedule("plug", path(near), path(far), ways[0])
            self._peers[near], self._peers[far] = far, near
            self._working[near] = self._working[far] = True
        for end, keywords in zip((near, far), ways, strict=True):
            self._schedule("set_channel", path(end), keywords)
        self._set_working(near, not any(hop and hop.is_disabled for hop in hops[0] + hops[1]))

    def _set_working(self, near: Gate, works: bool) -> None:
        far = self._peers.get(near)
        if far and self._peers[far] is near and self._working[near] != works:
            self._working[near] = self._working[far] = works
            self._schedule("repair" if works else "cut", self._path(near), self._path(far))

    def _path(self, gate: Gate) -> str:
        return self._builder.interfaces[gate].component_path()

    def _update_wire(self, near: Gate) -> None:
        starts, far = trace(near)
        hops, ports = [self.hop(start) for start in starts], self._builder.ports
        works = starts and far in ports and not any(hop and hop.is_disabled for hop in hops)
        start: Any = [near.module.path, ports[near].full_name]
        end = [far.module.path, ports[far].full_name] if works else []
        self._schedule("set_wire", start, end, wire_keywords(hops, near) if works else {})
