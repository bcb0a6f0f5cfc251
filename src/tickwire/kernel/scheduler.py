"""The clock and the event loop."""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError
from tickwire.kernel.event import NO_SLOT, NOT_PENDING, Event, Scope
from tickwire.kernel.heap import EventHeap
from tickwire.kernel.time import NEVER, TimeScale
from tickwire.kernel.trace import TraceLine, Tracer

MAX_PRIORITY: Final = 16_000
_ORDERS_PER_PRIORITY: Final = 2**48
_MAX_DEPTH: Final = 100


@mypyc_attr(serializable=True)
class Alarm:
    """Where a sleep leaves its end for the task that awaits it, which saves an allocation."""

    def __init__(self) -> None:
        self.due: i64 = 0


@mypyc_attr(serializable=True)
class Scheduler(Constructible):
    """Fires events by time, then by priority (lowest first), then in scheduling order."""

    def __init__(self, scale: TimeScale) -> None:
        self.scale: TimeScale = scale
        self.now: i64 = 0
        self.event_count: i64 = 0
        self.fingerprint: i64 = 1
        self.is_halted: bool = False
        self.budget: i64 = 0  # of `run`. An event that took long sets it to 0
        self.heap: EventHeap = EventHeap()
        self.tracer: Tracer | None = None
        self.stage: int | None = None  # of initialization, while that is under way
        self.alarm: Alarm = Alarm()
        self.task: Event | None = None  # that is running
        self.scope_key: i64 = 0  # of the event that is firing
        self.scheduled: i64 = 0
        self._depth: i64 = 0

    def schedule(self, event: Event, due: i64, priority: i64 = 0) -> None:
        """Make `event` fire at the tick `due`, instead of whenever it was going to."""
        self.scheduled += 1
        event.due = due
        event.order = priority * _ORDERS_PER_PRIORITY + self.scheduled
        event.life = event.scope.life
        self.heap.push(event)

    def after(self, delay: i64, start: i64) -> i64:
        """Add two times, or raise if the sum is more than the clock can count."""
        if delay >= NEVER - start:
            raise self.scale.out_of_range(self.scale.seconds(start) + self.scale.seconds(delay))
        return start + delay

    def check_not_past(self, time: i64) -> i64:
        if time < self.now:
            wanted, now = self.scale.text(time), self.scale.text(self.now)
            raise InputError(f"t={wanted}s is in the past: it is now t={now}s")
        return time

    def step(self, limit: i64) -> bool:
        """Fire the next event and return True, unless none is due up to and on `limit`."""
        event = self.next_event(limit)
        if event is None:
            return False
        scope = event.scope
        self.heap.pop(event)
        event.life = NOT_PENDING
        self.now = event.due
        self.event_count += 1
        self.scope_key = scope.key
        self.fingerprint = _mix(self.fingerprint ^ self.now, scope.key)
        try:
            event.fire()
        except Exception as error:
            scope.blame(error, self.scale.text(self.now))
            raise
        return True

    def run(self, limit: i64, events: i64) -> bool:
        """Step at most `events` times, or until halted. Return False once nothing more is due."""
        self.budget = events
        while self.budget > 0 and not self.is_halted:
            self.budget -= 1
            if not self.step(limit):
                return False
        return True

    def next_event(self, limit: i64) -> Event | None:
        """Return the event that will fire next, if it is due up to and on `limit`."""
        while True:
            event = self.heap.peek()
            if event is None or event.due > limit:
                return None
            held = event.scope.held
            if held is None:
                return event
            self.heap.pop(event)
            held.append(event)

    def enter(self) -> None:
        """Count a call into a model that can nest. Compiled code has no limit of its own."""
        if self._depth >= _MAX_DEPTH:
            raise RecursionError(f"components call or start each other over {_MAX_DEPTH} deep")
        self._depth += 1

    def leave(self) -> None:
        self._depth -= 1

    def hold(self, scope: Scope) -> None:
        """Keep the scope's events from firing until `release`."""
        scope.held = []

    def release(self, scope: Scope) -> None:
        """Let the events that fell due during `hold` fire now, in their order."""
        held, scope.held = scope.held or [], None
        for event in held:
            if event.pending and event.slot == NO_SLOT:
                self.schedule(event, max(self.now, event.due))

    def trace(self, scope: Scope, hook: str, kind: str, detail: str) -> None:
        """Write a line of the trace. Callers look at `scope.is_traced` first."""
        if self.tracer is not None:
            time = self.scale.text(self.now)
            self.tracer.write(TraceLine(self.stage, time, scope.path, hook, kind, detail))


def _mix(state: i64, key: i64) -> i64:
    """One multiply-with-carry step. It stays below 2**63, so compiled code cannot wrap."""
    return (state & 0xFFFFFFFF) * 0x3FFFFF9B + (state >> 32) + key * 0x2545F491
