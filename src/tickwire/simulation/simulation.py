"""The simulation: components, a clock, and the loop that runs them."""

# Not compiled: Python must get to handle signals between slices of events.

import operator
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy
from pathlib import Path
from typing import Any, Self
from weakref import WeakSet

from tickwire._extension import warn_if_slow
from tickwire.components import debugging
from tickwire.components.assignments import check_assignments
from tickwire.components.component import Component
from tickwire.components.copying import copy_of
from tickwire.components.port_table import wires_of
from tickwire.components.stage import Stage
from tickwire.components.tree import claim
from tickwire.components.wire import Wire
from tickwire.components.world import World
from tickwire.kernel.collector import collecting_rarely
from tickwire.kernel.errors import InputError, ParameterError, Place
from tickwire.kernel.scheduler import Scheduler
from tickwire.kernel.suspension import forgotten_awaits_go_to
from tickwire.kernel.time import NEVER, TimeScale
from tickwire.kernel.timer import Timer, call_after, call_at
from tickwire.kernel.trace import TraceLine, Tracer, path_pattern
from tickwire.results.results import Results, Rows
from tickwire.results.series import SeriesStore
from tickwire.simulation import gather
from tickwire.simulation.guarded import Guarded
from tickwire.simulation.interrupt import Interrupted, on_first_ctrl_c
from tickwire.simulation.rewind import Origin, origin_of
from tickwire.stats.ledger import Balance
from tickwire.stats.recorder import Recorder, Selection

Time = float | str

# Between two slices Python handles signals, and series leave the buffer.
_EVENTS_PER_SLICE = 4096
_ROWS_PER_CHUNK = 65_536
_INTERRUPTED = "interrupted"
_LIVE: WeakSet[Simulation] = WeakSet()


class Simulation(Guarded):
    """Holds components, takes them through their stages, and runs their events.

    `series` and `scalars` say what to record: True, False, or a function of a component's path and
    a statistic's name. Nothing is recorded before `warmup`.
    """

    def __new__(cls, *args: Any, **keywords: Any) -> Self:  # which a copy passes through too
        sim = super().__new__(cls)
        _LIVE.add(sim)
        return sim

    def __init__(
        self,
        seed: int = 0,
        *,
        warmup: Time = 0,
        resolution: Time = "1ps",
        series: Selection = True,
        scalars: Selection = True,
        check_ownership: bool = False,
        resettable: bool | None = None,
    ) -> None:
        self._scale = TimeScale(resolution)
        self._scheduler = Scheduler(self._scale)
        recorder = Recorder(self._scheduler, self._scale.ticks(warmup), series)
        self.world = World(self, operator.index(seed), recorder)
        self.time_limit: Time | None = None
        """Where `run` ends if it is not told."""
        self.wall_time_limit: Time | None = None
        self.check_ownership, self.resettable = check_ownership, resettable
        self.fronts: list[Any] = []
        """The networks and topologies that use it."""
        self.global_generators: AbstractContextManager[object] = nullcontext()
        """Gives `random` and `numpy.random` this run's state, if tickwire had the model built."""
        self._origin: Origin | None = None
        self._first_generators: AbstractContextManager[object] = nullcontext()
        self._initial_extent: tuple[int, int] | None = None
        self.places: dict[str, dict[str, Place]] = {}
        """By component and parameter, the line of a scenario that set it."""
        self._scalars = scalars
        self.series_store = SeriesStore()
        self._pauses = 0
        self._reason = "not run yet"
        self._is_busy = False

    @property
    def seed(self) -> int:
        return self.world.seed

    @property
    def now(self) -> float:
        """The time, in seconds."""
        return self._scale.seconds(self._scheduler.now)

    @property
    def event_count(self) -> int:
        return self._scheduler.event_count

    @property
    def fingerprint(self) -> str:
        """A hash of when and where each event so far happened."""
        return f"{self._scheduler.fingerprint:016x}"

    @property
    def ledger(self) -> Balance:
        return self.world.balance()

    @property
    def wires(self) -> list[Wire]:
        """The wires between ports."""
        return wires_of(list(self.world.components.values()))

    @property
    def reason(self) -> str:
        """Why the latest run ended."""
        return self._reason

    @property
    def is_paused(self) -> bool:
        return self._pauses > 0

    @property
    def check_ownership(self) -> bool:
        """Whether a change to data that is under way is an error. It slows the run."""
        return self.world.checks_ownership

    @check_ownership.setter
    def check_ownership(self, wanted: bool) -> None:
        self.world.checks_ownership = wanted

    @property
    def resettable(self) -> bool | None:
        """Whether the first state is kept for `reset`. None means: unless the model is large."""
        return self.world.is_resettable

    @resettable.setter
    def resettable(self, wanted: bool | None) -> None:
        self.world.is_resettable = wanted

    def add[C: Component](self, name: str, component: C) -> C:
        """Add a component and return it. One that comes late catches up through the stages."""
        if name in self.world.components:
            raise InputError(f"there is a component {name!r} already")
        claim(component, name)
        self.world.admit(component, "")
        return component

    def remove(self, component: Component) -> None:
        """Shut a component down and take it out. Its series and flows stay in the results."""
        self.world.dismiss(component)

    def move(self, component: Component, name: str, owner: Component | None = None) -> None:
        """Make a component the part `name` of `owner`, or of nothing. Its wires stay."""
        self.world.move(component, owner, name)

    def __getitem__(self, path: str) -> Any:
        return self.world.find(path)

    def __contains__(self, path: str) -> bool:
        return path in self.world.components

    def at(
        self, time: Time, callback: Callable[..., object], *args: Any, priority: int = 0
    ) -> Timer:
        """Call `callback(*args)` at `time`, whichever components are down then."""
        return call_at(self._scheduler, self.world.scope, time, callback, args, priority)

    def after(
        self, delay: Time, callback: Callable[..., object], *args: Any, priority: int = 0
    ) -> Timer:
        return call_after(self._scheduler, self.world.scope, delay, callback, args, priority)

    def trace(
        self, pattern: str | None = "**", write: Callable[[TraceLine], object] = print
    ) -> None:
        """Pass `write` a line for each hook and timer of matching components. None ends it."""
        self.world.trace_with(None if pattern is None else Tracer(path_pattern(pattern), write))

    def debug(self, pattern: str | None = "**") -> None:
        """Have matching components' `debug` calls reach the logger "tickwire.debug"."""
        if pattern is not None:
            debugging.switch_on()
        self.world.debug(None if pattern is None else path_pattern(pattern))

    def initialize(self) -> None:
        """Take every component through the stages, if that is still to do. No event happens."""
        with self._in_model():
            self._initialize()

    def step(self) -> bool:
        """Fire one event, paused or not. Return False if there is none."""
        with self._in_model():
            self._begin_run()
            self._reason = "stepped"
            return self._scheduler.step(NEVER)

    def pause(self) -> None:
        """End the run after this event, and begin none until `resume`. Pauses stack."""
        self._pauses += 1
        self.stop("paused")

    def resume(self) -> None:
        """Undo one `pause`."""
        self._pauses = max(0, self._pauses - 1)
        if not self._pauses and self._reason == "paused":
            self._scheduler.is_halted = False

    def stop(self, reason: str = "stopped by the model") -> None:
        """End the run after this event."""
        if not self._scheduler.is_halted or self._reason == "paused":
            self._reason = reason
        self._scheduler.is_halted = True

    def run(
        self,
        until: Time | Callable[[], object] | None = None,
        *,
        events: int | None = None,
        wall_time: Time | None = None,
        output: str | os.PathLike[str] | None = None,
        progress: Callable[[], object] | None = None,
    ) -> Results:
        """Run, call each component's `finish`, and return the results since time 0.

        It ends at the first of: the time `until`, whose own events still fire; the function
        `until` being true after an event; `events` more events; `wall_time` on the real clock;
        `stop`; `pause`; no events left. Ctrl-C raises `Interrupted`. `output` names a folder that
        series stream to and results are saved in. `progress` is called every few thousand events.
        """
        if output is not None:
            self.stream_series(output)
        if self.world.stage >= 0:  # else initializing does it
            check_assignments(self.world)
        self.advance(until, events=events, wall_time=wall_time, progress=progress)
        with self._in_model():
            gather.finish(self.world)
            check_assignments(self.world)
        results = self.results()
        if output is not None:
            results.save(output)
        if self._reason == _INTERRUPTED:
            raise Interrupted(results)
        return results

    def stream_series(self, folder: str | os.PathLike[str]) -> None:
        """Keep series in a temporary file in `folder` from now on, so that memory stays flat."""
        self.series_store.move_to_disk(Path(folder))

    def advance(
        self,
        until: Time | Callable[[], object] | None = None,
        *,
        events: int | None = None,
        wall_time: Time | None = None,
        progress: Callable[[], object] | None = None,
    ) -> str:
        """Like `run`, but gather nothing and return why it ended, which may be "interrupted"."""
        warn_if_slow()
        condition = until if callable(until) else None
        limit = self._limit(self.time_limit if until is None or callable(until) else until)
        last_event = NEVER if events is None else self.event_count + operator.index(events)
        wall_time = self.wall_time_limit if wall_time is None else wall_time
        seconds = None if wall_time is None else self._scale.seconds(self._scale.ticks(wall_time))
        deadline = None if seconds is None else time.monotonic() + seconds
        scheduler = self._scheduler
        with self._in_model(), on_first_ctrl_c(self._interrupt):
            self._reason, scheduler.is_halted = "paused", self.is_paused
            self._begin_run()
            while not scheduler.is_halted:
                if condition and condition():
                    self.stop("condition met")
                elif scheduler.event_count >= last_event:
                    self.stop("event limit reached")
                elif deadline is not None and time.monotonic() >= deadline:
                    self.stop("wall time limit reached")
                else:
                    self._run_slice(limit, 1 if condition else last_event - scheduler.event_count)
                    if progress:
                        progress()
        return self._reason

    def results(self) -> Results:
        """Return the results so far."""
        world = self.world
        self.series_store.add(world.recorder.drain())
        windows = gather.flow_windows(world)
        rows = Rows(
            flows=[windows.row(flow) for flow in windows.flows],
            drops=world.ledger.recorded_drops(),
            scalars=gather.scalar_columns(world, self._scalars),
            series=self.series_store.view(world.recorder),
            models=gather.models(world),
            outages=gather.outages(world),
            blocked=gather.blocked(world),
        )
        return Results(
            seed=self.seed,
            time=self.now,
            event_count=self.event_count,
            fingerprint=self.fingerprint,
            reason=self._reason,
            ledger=world.balance(),
            rows=rows,
            warmup=self._scale.seconds(world.recorder.warmup),
        )

    def reset(self) -> None:
        """Go back to just before it was initialized, and call each component's `reset`.

        A model that was added to after that, as a topology is, goes back to its first run's start.
        """
        self._check_idle()
        if self._origin is not None:
            self._origin.go_back()
            self.global_generators = self._first_generators
        self._origin = self._initial_extent = None
        self._reason, self.series_store = "not run yet", SeriesStore()
        for component in list(self.world.components.values()):
            if component.owner is None and self.world.stage < 0:
                component.reset()

    def branch(self) -> Self:
        """Return a copy that shares nothing with it and goes on as it would, between two runs."""
        self._check_idle()
        return copy_of(self)

    def __deepcopy__(self, memo: object) -> Self:
        return self.branch()

    def _initialize(self) -> None:
        if self.world.stage < Stage.LAST:
            if self.world.stage < 0:
                check_assignments(self.world)
                self._remember_origin()
            self.world.initialize()
            self._initial_extent = self._extent()

    def _begin_run(self) -> None:
        self._initialize()
        if not self.event_count and self._extent() != self._initial_extent:
            self._remember_origin()
            self._initial_extent = self._extent()

    def _remember_origin(self) -> None:
        self._origin = origin_of(self.world, self.fronts)
        self._first_generators = copy(self.global_generators)

    def _extent(self) -> tuple[int, int]:
        return len(self.world.components), self._scheduler.scheduled

    def _check_idle(self) -> None:
        if self._is_busy:
            raise RuntimeError("a handler cannot run, step, reset or branch its own simulation")

    def _limit(self, until: Time | None) -> int:
        return NEVER if until is None else self._scheduler.check_not_past(self._scale.ticks(until))

    def _run_slice(self, limit: int, events: int) -> None:
        scheduler, recorder = self._scheduler, self.world.recorder
        if not scheduler.run(limit, min(events, _EVENTS_PER_SLICE)):
            self.stop("time limit reached" if scheduler.heap.peek() else "no events left")
            if limit != NEVER:
                scheduler.now = limit
        if recorder.buffered() >= _ROWS_PER_CHUNK:
            self.series_store.add(recorder.drain())

    def _interrupt(self) -> None:
        self._reason, self._scheduler.is_halted = _INTERRUPTED, True

    @contextmanager
    def _in_model(self) -> Iterator[None]:
        self._check_idle()
        self._is_busy = True
        forgotten: list[Exception] = []

        def halt(error: Exception) -> None:
            self.world.scope.blame(error, self._scale.text(self._scheduler.now))
            forgotten.append(error)
            self._scheduler.is_halted = True

        try:
            with forgotten_awaits_go_to(halt), collecting_rarely(), self.global_generators:
                yield
            if forgotten:
                raise forgotten[0]
        except Exception as error:
            self._reason = f"the model raised {type(error).__name__}"
            if isinstance(error, ParameterError):
                place = self.places.get(error.component, {}).get(error.parameter)
                if place is not None:
                    error.written_at(place)
            raise
        finally:
            self._is_busy = False


def live_simulations() -> list[Simulation]:
    return [sim for sim in list(_LIVE) if hasattr(sim, "world")]
