"""Tasks, which run coroutines in simulated time."""

from collections.abc import Callable, Generator
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any, Final, SupportsIndex

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.closed import compiled_fields
from tickwire.kernel.errors import InputError, generator_refused
from tickwire.kernel.event import NOT_PENDING, Event, Resource, Scope
from tickwire.kernel.scheduler import Scheduler
from tickwire.kernel.suspension import (
    awaited,
    forgotten_awaits_go_to,
    suspend,
)
from tickwire.kernel.wait import ASLEEP, Wait, WaitQueue

_NOT_ASYNCIO: Final = (
    "asyncio runs on the real clock and cannot be used in a simulation. Use self.sleep(), "
    "self.spawn(), tw.within(), tw.first_of() and tw.all_of() instead"
)


@mypyc_attr(serializable=True)
class Task(Event):
    """A running coroutine. Await it for its result. It is cancelled when its scope closes."""

    __slots__ = compiled_fields()

    def __init__(self, scheduler: Scheduler, scope: Scope, coroutine: Any) -> None:
        super().__init__(scope)
        self.scheduler: Scheduler = scheduler
        self.result: Any = None
        self.is_done: bool = False
        self.is_cancelled: bool = False
        self.wait: Wait | None = None
        self.nesting: i64 = 0  # of the tasks that it is a part of
        self.locks: list[Resource] | None = None  # what its end frees
        self.on_result: Callable[[Any], object] | None = None
        self.on_error: Callable[[Exception], object] | None = None  # instead of ending the run
        self.coroutine: Any = coroutine
        self._send: Any = coroutine.send
        self._joiners: WaitQueue | None = None
        self._is_running: bool = False

    @property
    def name(self) -> str:
        return "a task" if self.coroutine is None else str(self.coroutine.__name__)

    @property
    def waits_for(self) -> str:
        if self.wait is not None and self.wait.is_waiting:
            return self.wait.describe()
        return f"t={self.scheduler.scale.text(self.due)}s" if self.pending else "nothing"

    def start(self) -> None:
        """Run it up to its first wait."""
        self.scope.keep(self)
        self.scope.task_count += 1
        if not self.scope.is_open:
            self.cancel()
            return
        self.scheduler.enter()
        try:
            self._advance()
        finally:
            self.scheduler.leave()

    def cancel(self) -> None:
        """End it where it waits. Its `finally` blocks run, and cannot wait."""
        if self.is_done:
            return
        self.is_cancelled = True
        if self._is_running:  # it goes on to its next await, as a plain handler does to its end
            return
        self.life = NOT_PENDING
        wait, self.wait = self.wait, None
        outer, self.scheduler.task = self.scheduler.task, self
        self._is_running = True
        try:
            if wait is not None:
                wait.abandon()
            with forgotten_awaits_go_to(_ignore):
                self.coroutine.close()
        except RuntimeError as error:
            if "ignored GeneratorExit" not in str(error):
                raise
            raise RuntimeError(f"{self!r} was cancelled, and cannot wait again") from None
        finally:
            self.scheduler.task = outer
            self._finish(None)

    def close(self) -> None:
        self.cancel()

    def wake(self) -> None:
        self.scheduler.schedule(self, self.scheduler.now)

    def fire(self) -> None:
        if self.scope.is_traced:
            self.scheduler.trace(self.scope, "task", "", self.name)
        self._advance()

    def joined(self) -> Wait:
        return Wait(f"the task {self.name}", self._join)

    def _join(self, wait: Wait) -> None:
        if self._joiners is None:
            self._joiners = WaitQueue()
        self._joiners.add(wait)
        if self.is_done:
            self._tell_joiners()

    def _advance(self) -> None:
        scheduler = self.scheduler
        outer, scheduler.task = scheduler.task, self
        self._is_running = True
        try:
            self._run_until_suspended()
        except StopIteration as stop:
            self._finish(stop.value)
        except BaseException as error:
            self._die_of(error)
        finally:
            scheduler.task = outer
            self._is_running = False
        if self.is_cancelled:
            self.cancel()

    def _run_until_suspended(self) -> None:
        wait, self.wait = self.wait, None
        awaiting = self._send(None) if wait is None else self._resume_from(wait)
        while True:
            if awaiting is ASLEEP:
                self.scheduler.schedule(self, max(self.scheduler.alarm.due, self.scheduler.now))
                return
            if not isinstance(awaiting, Wait):
                awaiting = self.coroutine.throw(TypeError(_NOT_ASYNCIO))
                continue
            wait = awaiting
            wait.claim()
            if not self.is_cancelled:
                wait.start(self, None)
            if wait.is_waiting or self.is_cancelled:
                self.wait = wait
                return
            awaiting = self._resume_from(wait)

    def _resume_from(self, wait: Wait) -> Any:
        return self.coroutine.throw(wait.value) if wait.has_failed else self._send(wait.value)

    def _die_of(self, error: BaseException) -> None:
        if isinstance(error, RuntimeError) and "event loop" in str(error):
            error.add_note(_NOT_ASYNCIO)
        on_error, self.is_cancelled = self.on_error, True
        self._finish(None)
        if on_error is None or not isinstance(error, Exception):
            raise error
        on_error(error)

    def _finish(self, result: Any) -> None:
        on_result = self.on_result
        self.is_done, self.result = True, result
        self.coroutine = self._send = None
        self.on_result, self.on_error = None, None
        self.scope.forget(self)
        self.scope.task_count -= 1
        while self.locks:
            self.locks.pop().close()
        self._tell_joiners()
        if on_result is not None and not self.is_cancelled:
            on_result(result)

    def _tell_joiners(self) -> None:
        if self._joiners is not None and self.is_cancelled:
            self._joiners.fail_all(RuntimeError("the awaited task was cancelled, or failed"))
        elif self._joiners is not None:
            self._joiners.complete_all(self.result)

    def __await__(self) -> Generator[Any, Any, Any]:
        return suspend(self.joined())

    def __repr__(self) -> str:
        return f"<Task {self.name} of {self.scope.path or 'the simulation'}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if not self.is_done:
            raise InputError(
                f"{self!r} is under way, and Python cannot copy a coroutine",
                hint="Copy the model before it starts, or write this part with timers",
            )
        generic: Any = object.__reduce_ex__
        return generic(self, 2)


def new_task(scheduler: Scheduler, scope: Scope, awaitable: Any) -> Task:
    """Return a task that is yet to be started."""
    if isinstance(awaitable, CoroutineType):
        return Task(scheduler, scope, awaitable)
    check_awaitable(awaitable)
    return Task(scheduler, scope, awaited(awaitable))


def check_awaitable(awaitable: Any) -> None:
    if isinstance(awaitable, (GeneratorType, AsyncGeneratorType)):
        raise generator_refused(f"{awaitable.__qualname__}()")
    if not hasattr(awaitable, "__await__"):
        hint = ". Call it, with () after its name" if callable(awaitable) else ""
        raise TypeError(f"{awaitable!r} cannot be awaited{hint}")


def run_if_async(scheduler: Scheduler, scope: Scope, result: object) -> None:
    """Take what a handler returned, and if it was an `async def`, run it as a task."""
    if isinstance(result, CoroutineType):
        Task(scheduler, scope, result).start()
    elif isinstance(result, (GeneratorType, AsyncGeneratorType)):
        raise generator_refused(f"{result.__qualname__}()")


def tasks_of(scope: Scope) -> list[Task]:
    return [resource for resource in scope.resources() if isinstance(resource, Task)]


def _ignore(_error: Exception) -> None:
    pass
