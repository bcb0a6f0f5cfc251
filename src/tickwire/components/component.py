"""The base of everything that lives in a simulation."""

from collections.abc import Callable
from typing import Any, ClassVar, Self, SupportsIndex

from mypy_extensions import i64, mypyc_attr

from tickwire.components import cloning, debugging, lifecycle, port_table, tree
from tickwire.components.calls import (
    refusal,
    stream_of,
    world_of,
)
from tickwire.components.model import Model, check_ready
from tickwire.components.param import (
    ONCE_ADDED,
    ONCE_INITIALIZED,
    ONCE_STARTED,
    WHILE_RUNNING,
    Param,
)
from tickwire.components.port import Port, keep_unprocessed
from tickwire.components.stage import Stage
from tickwire.components.state import blank, fields_of
from tickwire.components.tree import claim as claim
from tickwire.components.world import World
from tickwire.kernel.distributions import Distribution
from tickwire.kernel.errors import InputError
from tickwire.kernel.event import Scope
from tickwire.kernel.extensible import is_built_in
from tickwire.kernel.random import RandomStream
from tickwire.kernel.sharing import Lock
from tickwire.kernel.task import Task, new_task, tasks_of
from tickwire.kernel.timer import Timer, call_after, call_at, call_every
from tickwire.kernel.wait import Sleep, Wait
from tickwire.stats.statistics import Scalar, Statistic, Tally


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Component(Model):
    """A named part of a simulation, with parameters, timers, a random stream and a lifecycle.

    Override the hooks that you need; none has to call `super()`. Timers and sockets die when the
    component goes down, and fields stay as they are.
    """

    starts_down: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "starts_down": Param(
            False, "", "whether it waits for startup(), and its parts with it", fixed=ONCE_STARTED
        ),
    }
    start_stage: ClassVar[int] = Stage.APPLICATION_LAYER
    # The fields that a crash winds back, or else those that it spares. By default it spares all.
    lost_in_crash: ClassVar[Any] = None
    durable: ClassVar[Any] = None
    # Which of "stop", "crash" and "shutdown" would change nothing in it, and so are refused.
    _immune_to: ClassVar[tuple[str, ...]] = ()
    _open_fields: ClassVar[tuple[str, ...] | None] = ("socket",)

    def __init__(self, **parameters: Any) -> None:
        self._scope: Scope = Scope()
        self._name: str = ""
        self._owner: Component | None = None
        self._parts: dict[str, Component] | None = None
        self._ports: dict[str, Port] | None = None
        self._world: World | None = None
        self._random: RandomStream | None = None
        self._statistics: dict[str, Statistic] | None = None
        self._stages_passed: i64 = 0
        self._is_up: bool = False
        self._is_removed: bool = False
        self._copied_from: Component | None = None
        super().__init__(**parameters)

    # Hooks

    def initialize(self, stage: Stage) -> Any:
        """Called once for each stage, whether it starts up or down."""

    def on_start(self) -> Any:
        """Called in its start stage, and at each later `startup()`. It may be an `async def`."""

    def on_shutdown(self) -> Any:
        """Called while the layers below are still up, so it can send last words."""

    def on_crash(self) -> Any:
        """Called when its timers and sockets are gone already."""

    def on_stop(self) -> Any:
        """Called by `stop()`."""

    def on_resume(self) -> Any:
        """Called by `resume()`."""

    def process(self, data: Any, port: Any) -> Any:
        """Called for what arrives while it is up. As an `async def`, each call is a task.

        What it returns is the reply to a request. This default leaves the data to `port.receive`.
        """
        if isinstance(port, Port):
            keep_unprocessed(port, data)

    def process_when_down(self, data: Any, port: Any) -> Any:
        """Called for what arrives while it is down."""

    def finish(self) -> Any:
        """Called at the end of each run, before the results are gathered."""

    # Its place

    @property
    def name(self) -> str:
        return self._name

    @property
    def path(self) -> str:
        return self._scope.path

    @property
    def owner(self) -> Component | None:
        return self._owner

    @property
    def parts(self) -> dict[str, Component]:
        return dict(self._parts or {})

    @property
    def sim(self) -> Any:
        return world_of(self).simulation

    def add_part[C: Component](self, name: str, part: C) -> C:
        """Make `part` a part of this component, and return it."""
        tree.check_place(self, name, part)
        claim(part, name)
        tree.attach(self, name, part)
        if self._world is not None:
            self._world.admit(part, self.path + ".")
        return part

    # Its state. An override calls `super()` first.

    def clone(self) -> Self:
        """Return a duplicate that is part of nothing, has no outside wiring and is yet to start."""
        check_ready(self)
        twin: Self = blank(type(self))
        twin.duplicate(self)
        return twin

    def duplicate(self, source: Any) -> Any:
        """Copy the parameters, fields, parts, ports and inner wiring of `source`."""
        cloning.duplicate(self, source)

    def reset(self) -> Any:
        """Go down, and back to how it was before its first `on_start`. `startup()` starts it anew.

        That covers parameters, fields, the random stream and the parts. Wiring stays.
        """
        lifecycle.reset(self)

    def info(self) -> str:
        """Describe its state and that of its parts."""
        return debugging.describe(self)

    def debug(self, message: object, *args: Any) -> None:
        """Log `message % args` with the time and its path, if `sim.debug()` has chosen it."""
        if self._scope.is_debugged:
            debugging.write(self, message, args)

    # Ports

    def add_port(
        self, name: Any, group: str = "", *, sends: object = object, accepts: object = object
    ) -> Port:
        """Add a port. `sends` and `accepts` are a class, several, or None for nothing."""
        return port_table.add(self, str(name), group, sends, accepts)

    def expose(self, port: Port, name: Any = None, group: str = "") -> Port:
        """Offer a part's port as its own. Wires then lead straight to the part."""
        return port_table.expose(self, port, name, group)

    def remove_port(self, port: Port) -> None:
        """Remove one of its own ports, with its wires."""
        port_table.remove(self, port)

    def port(self, name: Any, group: str = "") -> Port:
        return port_table.find(self, str(name), group)

    def ports(self, group: str | None = None) -> list[Port]:
        """Return its ports, or those of one group."""
        return port_table.in_group(self, group)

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

    # Time and chance

    @property
    def now(self) -> float:
        """The time, in seconds."""
        scheduler = world_of(self).scheduler
        return scheduler.scale.seconds(scheduler.now)

    def after(
        self, delay: Any, callback: Callable[..., object], *args: Any, priority: i64 = 0
    ) -> Timer:
        """Call `callback(*args)` after `delay`: seconds, or text such as "2ms"."""
        return call_after(world_of(self).scheduler, self._scope, delay, callback, args, priority)

    def at(
        self, time: Any, callback: Callable[..., object], *args: Any, priority: i64 = 0
    ) -> Timer:
        """Call `callback(*args)` at `time`."""
        return call_at(world_of(self).scheduler, self._scope, time, callback, args, priority)

    def every(
        self, period: Any, callback: Callable[..., object], *args: Any, priority: i64 = 0
    ) -> Timer:
        """Call `callback(*args)` each `period`, starting one period from now."""
        return call_every(world_of(self).scheduler, self._scope, period, callback, args, priority)

    @property
    def random(self) -> RandomStream:
        """Its own stream, which depends on the seed and its path alone."""
        return stream_of(self)

    def draw(self, distribution: Distribution) -> float:
        """Draw a value of a volatile parameter: `self.draw(self.send_interval)`."""
        return distribution.draw(stream_of(self))

    # Tasks

    def spawn(self, awaitable: Any) -> Task:
        """Run a coroutine alongside. It starts at once, and this returns at its first wait."""
        task = new_task(world_of(self).scheduler, self._scope, awaitable)
        task.start()
        return task

    def tasks(self) -> list[Task]:
        """Return its tasks that are under way."""
        return tasks_of(self._scope)

    def sleep(self, delay: Any) -> Sleep:
        """Await it to let `delay` pass."""
        scheduler = world_of(self).scheduler
        return Sleep(scheduler.alarm, scheduler.after(scheduler.scale.ticks(delay), scheduler.now))

    def sleep_until(self, time: Any) -> Sleep:
        scheduler = world_of(self).scheduler
        return Sleep(scheduler.alarm, scheduler.check_not_past(scheduler.scale.ticks(time)))

    def wait(self, target: object, timeout: Any = None) -> Wait:
        """Await a `notify` of any object, without its lock meanwhile. False if time runs out."""
        return world_of(self).monitors.wait(self._scope, target, timeout)

    def notify(self, target: object) -> None:
        """Wake the task that has waited longest for `target`, if one waits."""
        world_of(self).monitors.notify(self._scope, target, False)

    def notify_all(self, target: object) -> None:
        world_of(self).monitors.notify(self._scope, target, True)

    def lock(self, target: object) -> Lock:
        """Take any object's lock, with `async with` or `await`. A task's end frees its locks."""
        return world_of(self).monitors.lock(self._scope, target)

    def unlock(self, target: object) -> None:
        world = world_of(self)
        world.monitors.unlock(world.scheduler, self._scope, target)

    # Statistics

    def record(self, name: str, value: float, unit: str = "") -> None:
        """Add a value to the series `name`, whose count, mean and so on become scalars."""
        tally = None if self._statistics is None else self._statistics.get(name)
        if tally is None:
            tally = self.keep_statistic(Tally(name, unit))
        if not isinstance(tally, Tally):
            raise InputError(f"{name!r} is the name of another kind of statistic")
        tally.check_unit(unit)
        tally.add(value)

    def record_scalar(self, name: str, value: float, unit: str = "") -> None:
        """Set the scalar `name`."""
        self.keep_statistic(Scalar(name, unit, value))

    def keep_statistic[S: Statistic](self, statistic: S) -> S:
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

    # For the kernel and built-in models

    def _label(self) -> str:
        return self._scope.path or type(self).__name__

    def _check_parameters(self) -> None:
        if self.starts_down and "shutdown" in self._immune_to and is_built_in(type(self)):
            raise refusal(self, "starts_down", "would change nothing, as it works on while down")

    def _is_fixed(self, when: str) -> bool:
        if when == WHILE_RUNNING:
            return self._is_up
        if when == ONCE_STARTED:
            return lifecycle.has_reached_start(self)
        if when == ONCE_INITIALIZED:
            return self._stages_passed > 0
        return when != ONCE_ADDED or self._world is not None

    def _join(self, world: World, path: str) -> None:
        self._world = world
        self._scope.is_open = True
        world.label(self, path)

    # What built-in models must do beside the hooks, so that an override cannot skip it.

    def _held_models(self) -> list[Any]:
        """Return those that are in no parameter or public field."""
        return []

    def _packets_held(self) -> i64:
        return 0

    def _adopt(self, part: Component) -> None:
        pass

    def _prepare(self, stage: Stage) -> None:
        pass

    def _come_up(self) -> None:
        pass

    def _go_down(self, orderly: bool) -> None:
        pass

    def _clear_inner_link(self, family: set[Component]) -> None:
        pass

    def _review_pause(self) -> None:
        pass

    def _leave(self) -> None:
        pass

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._scope.path}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        if self._world is None or self._is_removed:
            return blank, (type(self),), fields_of(self)
        return blank, (type(self), self._world)  # the world fills it in
