"""The base of everything that lives in a simulation."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from typing import Any, ClassVar, Final, Self, SupportsIndex, TypeVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components import lifecycle
from tickwire.components.model import Model
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.components.state import blank, fields_of, set_fields
from tickwire.components.world import World
from tickwire.kernel.distributions import Distribution
from tickwire.kernel.errors import InputError, ParameterError
from tickwire.kernel.event import Scope
from tickwire.kernel.random import RandomStream
from tickwire.kernel.timer import Timer, call_after, call_at, call_every
from tickwire.stats.statistics import Scalar, Statistic, Tally

C = TypeVar("C", bound="Component")
S = TypeVar("S", bound=Statistic)

_MAX_DEPTH: Final = 200


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Component(Model):
    """A named part of a simulation, with parameters, timers, a random stream and a lifecycle.

    Override the hooks that you need; none has to call `super()`. Timers and sockets die when the
    component goes down, and fields stay as they are.
    """

    starts_down: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "starts_down": Param(False, "", "whether it waits for startup(), and its parts with it"),
    }
    start_stage: ClassVar[int] = Stage.APPLICATION_LAYER

    def __init__(self, **parameters: Any) -> None:
        self.scope: Scope = Scope()
        self._name: str = ""
        self._owner: Component | None = None
        self._parts: dict[str, Component] | None = None
        self._world: World | None = None
        self._random: RandomStream | None = None
        self._statistics: dict[str, Statistic] | None = None
        self._stages_passed: i64 = 0
        self._is_up: bool = False
        super().__init__(**parameters)

    # Hooks

    def initialize(self, stage: Stage) -> None:
        """Called once for each stage, whether it starts up or down."""

    def on_start(self) -> None:
        """Called in its start stage, and at each later `startup()`."""

    def on_shutdown(self) -> None:
        """Called while the layers below are still up, so it can send last words."""

    def on_crash(self) -> None:
        """Called when its timers and sockets are gone already."""

    def on_stop(self) -> None:
        """Called by `stop()`."""

    def on_resume(self) -> None:
        """Called by `resume()`."""

    def process(self, data: Any, port: Any) -> None:
        """Called for what arrives while it is up."""

    def process_when_down(self, data: Any, port: Any) -> None:
        """Called for what arrives while it is down."""

    def finish(self) -> None:
        """Called at the end of each run, before the results are gathered."""

    # Its place

    @property
    def name(self) -> str:
        return self._name

    @property
    def path(self) -> str:
        return self.scope.path

    @property
    def owner(self) -> Component | None:
        return self._owner

    @property
    def parts(self) -> dict[str, Component]:
        return dict(self._parts or {})

    @property
    def sim(self) -> Any:
        return self.world().simulation

    def world(self) -> World:
        if self._world is None:
            raise RuntimeError(
                f"this {type(self).__name__} is not part of a simulation. Add it to one first, "
                "and use time, timers and random numbers from on_start() on, not in __init__()"
            )
        return self._world

    def add_part(self, name: str, part: C) -> C:
        """Make `part` a part of this component, and return it."""
        if self._parts is None:
            self._parts = {}
        if name in self._parts:
            raise InputError(f"{self._label()} has a part {name!r} already")
        top, depth = self, 0
        while top._owner is not None:
            top, depth = top._owner, depth + 1
        if top is part or depth >= _MAX_DEPTH:
            raise InputError(f"parts cannot nest in a circle, or over {_MAX_DEPTH} deep")
        claim(part, name)
        part._owner = self
        self._parts[name] = part
        self._adopt(part)
        if self._world is not None:
            self._world.admit(part, self.path + ".")
        return part

    def family(self) -> list[Component]:
        """Return itself and its parts at any depth, owners before their parts."""
        members: list[Component] = [self]
        for member in members:
            if member._parts is not None:
                members.extend(member._parts.values())
        return members

    def clone(self) -> Self:
        """Return a copy with the same parameters, fields and parts that belongs to nothing."""
        family = self.family()
        copies: dict[int, Any] = {id(member): blank(type(member)) for member in family}
        copies[id(self._world)] = copies[id(self._owner)] = None
        if self._world is not None:
            copies[id(self._world.recorder)] = self._world.recorder
        for member in family:
            fields = fields_of(member)
            fields.update(scope=Scope(), _random=None, _stages_passed=0, _is_up=False)
            set_fields(copies[id(member)], deepcopy(fields, copies))
        twin: Self = copies[id(self)]
        twin._name = ""
        return twin

    # Lifecycle. Each call covers the parts too, and passes over those that are so already.

    @property
    def is_up(self) -> bool:
        return self._is_up

    def startup(self) -> None:
        """Start, bottom layer first. A part of a component that is down starts only with it."""
        lifecycle.start_up(self)

    def shutdown(self) -> None:
        """Go down in order, top layer first."""
        lifecycle.shut_down(self)

    def crash(self) -> None:
        """Go down at once."""
        lifecycle.crash(self)

    def stop(self) -> None:
        """Hold its timers, while arrivals are still handled."""
        lifecycle.stop(self)

    def resume(self) -> None:
        """Undo `stop()`. Timers that fell due meanwhile fire now."""
        lifecycle.resume(self)

    def receive(self, data: Any, port: Any) -> None:
        """Hand an arrival to `process` or `process_when_down`."""
        if self.scope.is_traced:
            self.trace("process" if self._is_up else "process_when_down", "", repr(data))
        try:
            if self._is_up:
                self.process(data, port)
            else:
                self.process_when_down(data, port)
        except Exception as error:
            self.blame(error)
            raise

    # Time and chance

    @property
    def now(self) -> float:
        """The time, in seconds."""
        scheduler = self.world().scheduler
        return scheduler.scale.seconds(scheduler.now)

    def after(
        self, delay: Any, callback: Callable[..., object], *args: Any, priority: i64 = 0
    ) -> Timer:
        """Call `callback(*args)` after `delay`: seconds, or text such as "2ms"."""
        return call_after(self.world().scheduler, self.scope, delay, callback, args, priority)

    def at(
        self, time: Any, callback: Callable[..., object], *args: Any, priority: i64 = 0
    ) -> Timer:
        """Call `callback(*args)` at `time`."""
        return call_at(self.world().scheduler, self.scope, time, callback, args, priority)

    def every(
        self, period: Any, callback: Callable[..., object], *args: Any, priority: i64 = 0
    ) -> Timer:
        """Call `callback(*args)` each `period`, starting one period from now."""
        return call_every(self.world().scheduler, self.scope, period, callback, args, priority)

    @property
    def random(self) -> RandomStream:
        """Its own stream, which depends on the seed and its path alone."""
        stream = self._random
        if stream is None:
            stream = self._random = RandomStream(self.world().seed, self.scope.path)
        return stream

    def draw(self, distribution: Distribution) -> float:
        """Draw a value of a volatile parameter: `self.draw(self.send_interval)`."""
        return distribution.draw(self.random)

    # Statistics

    def record(self, name: str, value: float, unit: str = "") -> None:
        """Add a value to the series `name`, whose count, mean and so on become scalars."""
        tally = None if self._statistics is None else self._statistics.get(name)
        if tally is None:
            tally = self.keep_statistic(Tally(name, unit))
        if not isinstance(tally, Tally):
            raise InputError(f"{name!r} is the name of another kind of statistic")
        tally.add(value)

    def record_scalar(self, name: str, value: float, unit: str = "") -> None:
        """Set the scalar `name`."""
        self.keep_statistic(Scalar(name, unit, value))

    def keep_statistic(self, statistic: S) -> S:
        if self._statistics is None:
            self._statistics = {}
        earlier = self._statistics.get(statistic.name)
        if earlier is not None and not (
            isinstance(earlier, Scalar) and isinstance(statistic, Scalar)
        ):
            raise InputError(f"{statistic.name!r} is the name of another statistic")
        self._statistics[statistic.name] = statistic
        if self._world is not None:
            statistic.attach(self._world.recorder, self.path)
        return statistic

    def statistics(self) -> list[Statistic]:
        return [] if self._statistics is None else list(self._statistics.values())

    # For the kernel and built-in models

    def packets_held(self) -> i64:
        """Count the packets that wait here, for the ledger."""
        return 0

    def trace(self, hook: str, kind: str = "", detail: str = "") -> None:
        """Write a line of the trace, if this component is traced."""
        if self.scope.is_traced:
            self.world().scheduler.trace(self.scope, hook, kind, detail)

    def blame(self, error: BaseException) -> None:
        scheduler = self.world().scheduler
        self.scope.blame(error, scheduler.scale.text(scheduler.now))

    def refuse(self, parameter: str, problem: str, hint: str = "") -> ParameterError:
        return ParameterError(self._label(), parameter, problem, hint)

    def _label(self) -> str:
        return self.scope.path or type(self).__name__

    def _join(self, world: World, path: str) -> None:
        self._world = world
        self.scope.name(path)
        self.scope.is_open = True
        self.scope.is_traced = world.traces(path)
        for statistic in self.statistics():
            statistic.attach(world.recorder, path)

    def _pass_stage(self, stage: Stage) -> None:
        if self._stages_passed != stage:
            return
        self._stages_passed += 1
        self.trace("initialize", "", stage.name if self.scope.is_traced else "")
        try:
            self._prepare(stage)
            self.initialize(stage)
        except Exception as error:
            self.blame(error)
            raise
        if stage == self.start_stage:
            if self.starts_down or self._owner_is_down():
                self.scope.close()
            else:
                lifecycle.start(self)

    def _has_reached_start(self) -> bool:
        return self._stages_passed > self.start_stage

    def _owner_is_down(self) -> bool:
        owner = self._owner
        while owner is not None:
            # An owner that starts in a later stage than its part is up soon, unless it starts down.
            if not owner.scope.is_open if owner._has_reached_start() else owner.starts_down:
                return True
            owner = owner._owner
        return False

    # What built-in models must do beside the hooks, so that an override cannot skip it.

    def _adopt(self, part: Component) -> None:
        pass

    def _prepare(self, stage: Stage) -> None:
        pass

    def _come_up(self) -> None:
        pass

    def _go_down(self, orderly: bool) -> None:
        pass

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.scope.path}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        if self._world is None:
            return blank, (type(self),), fields_of(self)
        return blank, (type(self), self._world)  # the world fills it in

    def __setstate__(self, fields: dict[str, Any]) -> None:
        set_fields(self, fields)


def claim(component: Any, name: Any) -> None:
    """Name a component that is about to be added to something, or refuse it."""
    if not isinstance(component, Component):
        hint = "Pass an instance, with () after the class" if isinstance(component, type) else ""
        raise InputError(f"{component!r} is not a component", hint=hint)
    if not hasattr(component, "_name"):
        raise InputError(f"{type(component).__name__}.__init__ must call super().__init__()")
    if component._name:
        hint = "Make another, or clone() it"
        raise InputError(f"{component._label()} has been added already", hint=hint)
    if not isinstance(name, str) or not name:
        raise InputError(f"a component's name is text, not {name!r}")
    component._name = name
