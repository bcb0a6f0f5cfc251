"""What the components of one simulation share."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components import port_table, tree
from tickwire.components.beginnings import Beginnings
from tickwire.components.calls import (
    family_of,
)
from tickwire.components.causes import DownCauses
from tickwire.components.impairments import Impairments
from tickwire.components.lifecycle import pass_stage, shut_down
from tickwire.components.stage import Stage
from tickwire.components.state import fields_of, set_fields, speed_up_fields
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.kernel.event import Scope
from tickwire.kernel.scheduler import Scheduler
from tickwire.kernel.sharing import Monitors
from tickwire.kernel.trace import Tracer
from tickwire.stats.ledger import Balance, Ledger
from tickwire.stats.recorder import Recorder

if TYPE_CHECKING:
    from tickwire.components.component import Component


@mypyc_attr(serializable=True)
class World(Constructible):
    """The clock, the books and the register of components, which it takes through the stages."""

    _snapshot_by_fields: ClassVar[bool] = True

    def __init__(self, simulation: Any, seed: int, recorder: Recorder) -> None:
        self.simulation: Any = simulation
        self.seed: int = seed
        self.scheduler: Scheduler = recorder.scheduler
        self.recorder: Recorder = recorder
        self.ledger: Ledger = Ledger(recorder)
        self.impairments: Impairments | None = None
        self.down_causes: DownCauses = DownCauses()
        self.posts: list[Any] = []  # of its topologies, which know the links between nodes
        self.scope: Scope = Scope()  # of what no component owns; it never closes
        self.scope.is_open = True
        self.components: dict[str, Component] = {}
        self.monitors: Monitors = Monitors()
        self.outages: list[tuple[str, int, int]] = []  # that are over: place, start, end
        self.down_since: dict[str, int] = {}
        self.beginnings: Beginnings = Beginnings()
        self.is_resettable: bool | None = None  # None leaves it to the model's size
        self.may_grow: bool = False  # a script will add to it, so a name may be known only later
        self.is_resetting: bool = False
        self.checks_ownership: bool = False
        self.debugged: re.Pattern[str] | None = None
        self.stage: i64 = -1  # the latest that has begun
        self._shared: dict[object, Any] = {}

    def shared[T](self, make: Callable[[], T]) -> T:
        """Return the one object that `make` makes for this simulation."""
        if make not in self._shared:
            self._shared[make] = make()
        found: T = self._shared[make]
        return found

    def find(self, path: str) -> Component:
        found = self.components.get(path)
        if found is None:
            hint = did_you_mean(path, self.components)
            raise InputError(f"there is no component {path!r}", hint=hint)
        return found

    def admit(self, top: Component, prefix: str) -> None:
        """Register a component with its parts, and take them through the stages so far."""
        if prefix + top.name in self.components:
            raise InputError(f"there is a component {prefix + top.name!r} already")
        newcomers = family_of(top)
        for component in newcomers:
            owner = component.owner
            path = prefix + top.name if owner is None else f"{owner.path}.{component.name}"
            self.components[path] = component
            component._join(self, path)
            speed_up_fields(component)
        for stage in range(self.stage + 1):
            self._pass(newcomers, stage)

    def dismiss(self, top: Component) -> None:
        """Shut a component down for good, with its parts. What is on its way to it is dropped."""
        if self.components.get(top.path) is not top:
            raise InputError(f"{top!r} is not part of this simulation")
        shut_down(top, False)
        if top._is_removed:  # by one of the hooks
            return
        family = family_of(top)
        for component in family:
            self.beginnings.forget(component)
            self.down_causes.by_component.pop(component, None)
            self.end_outage(component.path)
            for port in port_table.in_group(component, None):
                port.disconnect()
            component._scope.close()
            component._is_removed = True
            del self.components[component.path]
        tree.hide_ports(top)
        tree.take_from_owner(top)
        for component in family:
            component._leave()

    def move(self, top: Component, owner: Component | None, name: str) -> None:
        """Give a component another name or owner. It keeps its state and its wires."""
        for each in (top, top if owner is None else owner):
            if self.components.get(each.path) is not each:
                raise InputError(f"{each!r} is not part of this simulation")
        tree.check_name(name)
        family = family_of(top)
        for member in family if top._owner is None else [*family, top._owner]:
            tree.check_movable(member)
        if owner is not None:
            tree.check_place(owner, name, top)
        path = name if owner is None else f"{owner.path}.{name}"
        if path in self.components:
            raise InputError(f"there is a component {path!r} already")
        if owner is not top._owner:
            tree.hide_ports(top)
        tree.take_from_owner(top)
        top._name, top._owner = name, None
        if owner is not None:
            tree.attach(owner, name, top)
        start = len(top.path)
        for member in family:
            del self.components[member.path]
            if member.path in self.down_since:
                self.down_since[path + member.path[start:]] = self.down_since.pop(member.path)
            self.label(member, path + member.path[start:])
            self.components[member.path] = member

    def label(self, component: Component, path: str) -> None:
        """Have a component go by `path` in traces, results and the fingerprint."""
        scope = component._scope
        scope.name(path)
        scope.is_traced = self.traces(path)
        scope.is_debugged = self.debugged is not None and self.debugged.match(path) is not None
        port_table.name_arrivals(component)
        if component._statistics is not None:
            for statistic in component._statistics.values():
                statistic.attach(self.recorder, path)

    def debug(self, pattern: re.Pattern[str] | None) -> None:
        self.debugged = pattern
        for path, component in self.components.items():
            component._scope.is_debugged = pattern is not None and pattern.match(path) is not None

    def initialize(self) -> None:
        while self.stage < Stage.LAST:
            self.stage += 1
            self.scheduler.stage = self.stage
            self._pass(list(self.components.values()), self.stage)
        self.scheduler.stage = None

    def trace_with(self, tracer: Tracer | None) -> None:
        self.scheduler.tracer = tracer
        for component in self.components.values():
            component._scope.is_traced = self.traces(component.path)

    def traces(self, path: str) -> bool:
        tracer = self.scheduler.tracer
        return tracer is not None and tracer.pattern.match(path) is not None

    def begin_outage(self, place: str) -> None:
        self.down_since.setdefault(place, self.scheduler.now)

    def end_outage(self, place: str) -> None:
        if place in self.down_since:
            self.outages.append((place, self.down_since.pop(place), self.scheduler.now))

    def discard(self, place: Component, reason: str) -> None:
        """Count as dropped what had been counted as consumed on its arrival."""
        self.ledger.consumed -= 1
        self.ledger.count_drop(place._scope.path, reason)

    def balance(self) -> Balance:
        in_flight: i64 = 0
        for event in self.scheduler.heap.pending():
            in_flight += event.packets()
        for component in self.components.values():
            in_flight += component._packets_held()
        return self.ledger.balance(in_flight)

    def _pass(self, components: list[Component], stage: i64) -> None:
        named = Stage(stage)
        for component in components:
            if not component._is_removed:  # by another's hook
                pass_stage(component, named)

    # Components are pickled empty and filled in here, or a long chain of them would exhaust the
    # stack.
    def __getstate__(self) -> tuple[Any, ...]:
        components = list(self.components.values())
        wiring = [(port, port._wires, port._lanes) for port in port_table.ports_of(components)]
        return fields_of(self), [fields_of(component) for component in components], wiring

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        set_fields(self, state[0])
        for component, fields in zip(self.components.values(), state[1], strict=True):
            set_fields(component, fields)
            speed_up_fields(component)
        for port, wires, lanes in state[2]:
            set_fields(port, {"_wires": wires, "_lanes": lanes})
