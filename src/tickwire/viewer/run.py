"""One watched run, which is taken forward in short slices."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tickwire.kernel.errors import InputError
from tickwire.kernel.time import NEVER
from tickwire.simulation.faults.schedule import Faults
from tickwire.study.failures import describe
from tickwire.study.model_file import simulation_of
from tickwire.viewer.charts import Charts
from tickwire.viewer.history import History
from tickwire.viewer.source import Opened

_LONGEST_BATCH = 0.002  # seconds between looks at the real clock
_OUR_REASONS = ("event limit reached", "time limit reached", "no events left", "condition met")


class Run:
    """A model, initialized, with what the viewer keeps beside it."""

    def __init__(self, opened: Opened) -> None:
        self.model, self.sim = opened.model, simulation_of(opened.model)
        self.world = self.sim.world
        self.scheduler, self.scale = self.world.scheduler, self.world.scheduler.scale
        limit = self.sim.time_limit
        self.limit = NEVER if limit is None else self.scale.ticks(limit)
        self.steps = Faults(list(opened.steps), self.sim.seed)
        self.error: Exception | None = None
        self.ended = ""
        """Why it cannot go on, or the reason that the model gave for stopping."""
        self._store = self.sim.series_store
        self.charts = Charts(self.world.recorder, self._store if opened.keeps_series else None)
        self.history = History(self.world)
        self._batch = 1
        if not opened.keeps_series:
            self.sim.resettable = False
        with self._in_model():
            self.history.switch(True)
            self.sim.initialize()
        self.let_go()

    @property
    def now(self) -> int:
        return self.scheduler.now

    @property
    def was_reset(self) -> bool:
        """Whether its user has taken the model back to the start, which gives it a new store."""
        return self.sim.series_store is not self._store

    def next_due(self) -> int:
        event = self.scheduler.heap.peek()
        return NEVER if event is None else event.due

    def advance(self, until: int, seconds: float, records: bool = True) -> bool:
        """Run up to a tick, for about `seconds` at most. Return whether all due has happened."""
        deadline = time.perf_counter() + seconds
        self.ended = ""
        with self._in_model():
            self._record(records)
            while self.next_due() <= until and self.next_due() != NEVER:
                began = time.perf_counter()
                if began > deadline:
                    return False
                count = self.sim.event_count
                if not records:
                    self.history.skip()
                reason = self._observed(until) if records else self._unobserved(until)
                if reason not in _OUR_REASONS:
                    self.ended = "" if self.sim.is_paused else reason
                    return False
                if time.perf_counter() - began > _LONGEST_BATCH:
                    self._batch = max(1, self._batch // 2)
                elif self.sim.event_count - count == self._batch:
                    self._batch *= 2
            if until != NEVER:
                self._unobserved(until)
            return True
        return False

    def step(self) -> None:
        """Fire one event, even if the model has paused itself."""
        self.ended = ""
        with self._in_model():
            self._record(True)
            if event := self.scheduler.next_event(NEVER):
                self.history.before(event)
            if not self.sim.step():
                self.ended = "no events left"

    def take(self, action: str, *arguments: Any) -> None:
        """Take a step by hand just as a replay will: as the last event of this instant."""
        self.check_alive()
        step = Faults().add(self._text(self.now), action, *arguments, last=True).steps[0]
        timer = step.schedule(self.sim)
        self.steps.steps.append(step)
        while timer.pending and self.error is None:
            self.step()

    def script(self) -> str:
        """Return the steps so far, as a schedule that ends now."""
        return Faults(self.steps.steps, self.steps.seed, self._text(self.now)).to_text()

    def check_alive(self) -> None:
        if self.error is not None:
            raise InputError("the exception has ended this run", hint="Restart it")

    def error_text(self) -> str:
        return "" if self.error is None else describe(self.error)

    def let_go(self) -> None:
        """Leave nothing of the viewer in the model, so that it can be run or copied elsewhere."""
        self.history.switch(False)

    def _record(self, on: bool) -> None:
        if on and not self.history.is_on and not self.sim.event_count:
            # What a simulation keeps for reset() as it begins must not include our listeners.
            self.sim.advance(self._text(self.now), events=0)
        self.history.switch(on)

    def _unobserved(self, until: int) -> str:
        if until == NEVER:  # a limit would become the time once no events are left
            limit, self.sim.time_limit = self.sim.time_limit, None
            try:
                return self.sim.advance(events=self._batch)
            finally:
                self.sim.time_limit = limit
        return self.sim.advance(self._text(until), events=self._batch)

    def _observed(self, until: int) -> str:
        event = self.scheduler.next_event(until)
        if event is None:
            return "no events left"
        self.history.before(event)
        return self.sim.advance(self._text(event.due), events=1)

    def _text(self, ticks: int) -> str:
        return f"{self.scale.text(ticks)}s"

    @contextmanager
    def _in_model(self) -> Iterator[None]:
        self.sim.series_store = self.charts
        try:
            yield
        except Exception as error:
            self.error = error
        except SystemExit as leaving:
            self.error = RuntimeError(f"the model called sys.exit({leaving.code!r})")
        finally:
            self.sim.series_store = self._store
