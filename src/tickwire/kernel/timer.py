"""Timers: events that a model sets, cancels and moves."""

from collections.abc import Callable
from typing import Any

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.closed import compiled_fields
from tickwire.kernel.errors import InputError
from tickwire.kernel.event import Event, Scope
from tickwire.kernel.scheduler import MAX_PRIORITY, Scheduler
from tickwire.kernel.task import run_if_async


@mypyc_attr(serializable=True)
class Timer(Event):
    """Fires once each time that it is set. It cannot be set while its component is down."""

    __slots__ = compiled_fields()

    def __init__(self, scheduler: Scheduler, scope: Scope, priority: i64) -> None:
        if not -MAX_PRIORITY <= priority <= MAX_PRIORITY:
            raise InputError(f"a priority is within ±{MAX_PRIORITY}, not {priority}")
        super().__init__(scope)
        self.scheduler: Scheduler = scheduler
        self.priority: i64 = priority

    @property
    def time(self) -> float:
        """When it fires, or last fired, in seconds."""
        return self.scheduler.scale.seconds(self.due)

    def reschedule(self, delay: Any) -> None:
        """Fire `delay` from now instead, also if it has fired or was cancelled."""
        self.set_after(self.scheduler.scale.ticks(delay))

    def set_after(self, ticks: i64) -> None:
        self.set_at(self.scheduler.after(ticks, self.scheduler.now))

    def set_at(self, due: i64) -> None:
        scope = self.scope
        if scope.is_open:
            if due >= scope.last_due:
                scope.last_due, scope.is_last_due_set = due, True
            elif self.due == scope.last_due:
                scope.is_last_due_set = False
            self.scheduler.schedule(self, due, self.priority)

    def cancel(self) -> None:
        """Keep it from firing. Harmless if it is not pending."""
        if self.due == self.scope.last_due:
            self.scope.is_last_due_set = False
        super().cancel()


@mypyc_attr(serializable=True, free_list_len=1)
class Call(Timer):
    """Calls a function. With a `period`, it does so again and again until it is cancelled."""

    __slots__ = compiled_fields()

    def __init__(
        self,
        scheduler: Scheduler,
        scope: Scope,
        priority: i64,
        callback: Callable[..., object] | None,
        arguments: tuple[Any, ...],
    ) -> None:
        if callback is None:  # what a mistaken call returns; callable() would slow every timer
            raise TypeError(
                "a timer needs a function to call, not None. "
                "Pass the function itself, without () after its name"
            )
        super().__init__(scheduler, scope, priority)
        self.callback: Callable[..., object] = callback
        self.arguments: tuple[Any, ...] = arguments
        self.period: i64 = 0

    def fire(self) -> None:
        if self.scope.is_traced:
            self.scheduler.trace(self.scope, "timer", _name(self.callback), "")
        if self.period:
            self.set_after(self.period)
        result = self.callback(*self.arguments) if len(self.arguments) else self.callback()
        if result is not None:
            run_if_async(self.scheduler, self.scope, result)


def call_after(
    scheduler: Scheduler,
    scope: Scope,
    delay: Any,
    callback: Any,
    args: tuple[Any, ...],
    priority: i64,
) -> Timer:
    timer = Call(scheduler, scope, priority, callback, args)
    timer.reschedule(delay)
    return timer


def call_at(
    scheduler: Scheduler,
    scope: Scope,
    time: Any,
    callback: Any,
    args: tuple[Any, ...],
    priority: i64,
) -> Timer:
    timer = Call(scheduler, scope, priority, callback, args)
    timer.set_at(scheduler.check_not_past(scheduler.scale.ticks(time)))
    return timer


def call_every(
    scheduler: Scheduler,
    scope: Scope,
    period: Any,
    callback: Any,
    args: tuple[Any, ...],
    priority: i64,
) -> Timer:
    timer = Call(scheduler, scope, priority, callback, args)
    timer.period = scheduler.scale.ticks(period)
    if timer.period == 0:
        raise InputError(f"a period must be at least one tick, not {period!r}")
    timer.set_after(timer.period)
    return timer


def _name(callback: Any) -> str:
    name: str = getattr(callback, "__name__", type(callback).__name__)
    return name
