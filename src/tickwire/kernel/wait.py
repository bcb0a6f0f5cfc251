"""What a task awaits, and other models complete."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.constructible import Constructible
from tickwire.kernel.event import Event
from tickwire.kernel.scheduler import MAX_PRIORITY, Alarm
from tickwire.kernel.suspension import (
    report_forgotten,
    suspend,
)

if TYPE_CHECKING:
    from tickwire.kernel.task import Task

_UNUSED: Final = 0
_CLAIMED: Final = 1
_WAITING: Final = 2
_COMPLETE: Final = 3
_FAILED: Final = 4
_ABANDONED: Final = 5


class Wait:
    """Something for one task to await, once. Like a coroutine, it does nothing until then.

    When it is awaited it calls `on_begin(wait)`, which completes it or puts it in a `WaitQueue`
    for later. `what` ends the sentence "it waits for", and `detail` is the maker's own.
    """

    def __init__(
        self, what: str, on_begin: Callable[[Wait], object] | None = None, detail: Any = None
    ) -> None:
        self.what: str = what
        self.detail: Any = detail
        self.value: Any = None
        self.nesting: i64 = 0  # of the waits within it
        self._on_begin: Callable[[Wait], object] | None = on_begin
        self._state: i64 = _UNUSED
        self._task: Task | None = None
        self._whole: Wait | None = None  # that this is one of several parts of
        self._deadline: _Deadline | None = None
        self._queue: WaitQueue | None = None
        self._before: Wait | None = None
        self._behind: Wait | None = None

    @property
    def task(self) -> Task:
        assert self._task is not None
        return self._task

    @property
    def is_waiting(self) -> bool:
        """False once it is over, or its task has timed out or was cancelled."""
        return self._state == _WAITING

    @property
    def is_complete(self) -> bool:
        return self._state == _COMPLETE

    @property
    def has_failed(self) -> bool:
        return self._state == _FAILED

    def complete(self, value: Any = None) -> None:
        """Have the `await` return `value`, after the present handler. Harmless if it is over."""
        self._end(_COMPLETE, value)

    def fail(self, error: BaseException) -> None:
        """Have the `await` raise `error`."""
        self._end(_FAILED, error)

    # For subclasses

    def begin(self) -> None:
        if self._on_begin is not None:
            self._on_begin(self)

    def limit(self, timeout: Any) -> None:
        """Call `time_is_up` after `timeout`. All else of that instant goes first."""
        scheduler = self.task.scheduler
        self.limit_to(scheduler.after(scheduler.scale.ticks(timeout), scheduler.now), MAX_PRIORITY)

    def limit_to(self, due: i64, priority: i64) -> None:
        if self._deadline is None:
            self._deadline = _Deadline(self)
        self.task.scheduler.schedule(self._deadline, due, priority)

    def time_is_up(self) -> None:
        self.complete()

    def tidy_up(self) -> None:
        """Called when it stops waiting, for whatever reason."""

    def give_back(self) -> None:
        """Called if it completed, but its task will never get the value."""

    def part_ended(self, part: Wait) -> None:
        raise NotImplementedError

    def describe(self) -> str:
        return self.what

    # For tasks, and waits that have parts

    def claim(self) -> None:
        if self._state == _UNUSED:
            self._state = _CLAIMED

    def start(self, task: Task, whole: Wait | None) -> None:
        if self._state > _CLAIMED:
            raise RuntimeError(f"the wait for {self.what} was awaited before. Make a new one")
        self._state, self._task, self._whole = _WAITING, task, whole
        try:
            self.begin()
        except Exception as error:  # it belongs at the await, in the user's traceback
            if not self.is_waiting:
                raise
            self.fail(error)

    def abandon(self) -> None:
        state, self._state = self._state, _ABANDONED
        self._whole = None
        if state <= _WAITING:
            self._leave()
        elif state == _COMPLETE:
            self.give_back()

    def _end(self, state: i64, value: Any) -> None:
        if self._state != _WAITING:
            return
        self._state, self.value = state, value
        self._leave()
        whole, self._whole = self._whole, None
        if whole is not None:
            whole.part_ended(self)
        elif self.task.wait is self:
            self.task.wake()

    def _leave(self) -> None:
        if self._queue is not None:
            self._queue.remove(self)
        if self._deadline is not None:
            self._deadline.cancel()
            self._deadline.wait = None
            self._deadline = None
        self.tidy_up()

    def __await__(self) -> Generator[Any, Any, Any]:
        return suspend(self)

    def __del__(self) -> None:
        if self._state == _UNUSED:
            report_forgotten(f"the wait for {self.what}")


@mypyc_attr(serializable=True)
class _Deadline(Event):
    def __init__(self, wait: Wait) -> None:
        super().__init__(wait.task.scope)
        self.wait: Wait | None = wait

    def fire(self) -> None:
        if self.wait is not None:
            self.wait.time_is_up()


@mypyc_attr(free_list_len=1, acyclic=True)
class Sleep:
    """A wait for time alone. It is the commonest, so the task itself is its event."""

    def __init__(self, alarm: Alarm, due: i64) -> None:
        self.due: i64 = due
        self.is_claimed: bool = False
        self._alarm: Alarm = alarm

    def __await__(self) -> Generator[Any, Any]:
        self.is_claimed, self._alarm.due = True, self.due
        return _iterate(_ONCE_ASLEEP)  # type: ignore[no-any-return]

    def __del__(self) -> None:
        if not self.is_claimed:
            report_forgotten("sleep()")


ASLEEP: Final = object()
_ONCE_ASLEEP: Final[Any] = (ASLEEP,)
_iterate: Final[Any] = iter


@mypyc_attr(serializable=True)
class WaitQueue(Constructible):
    """Waits in the order that they came. One that ends, in any way, leaves by itself."""

    def __init__(self) -> None:
        self.first: Wait | None = None
        self.length: i64 = 0
        self._last: Wait | None = None

    def add(self, wait: Wait) -> None:
        wait._queue, wait._before = self, self._last
        if self._last is None:
            self.first = wait
        else:
            self._last._behind = wait
        self._last = wait
        self.length += 1

    def remove(self, wait: Wait) -> None:
        before, behind = wait._before, wait._behind
        if before is None:
            self.first = behind
        else:
            before._behind = behind
        if behind is None:
            self._last = before
        else:
            behind._before = before
        wait._queue, wait._before, wait._behind = None, None, None
        self.length -= 1

    def waits(self) -> list[Wait]:
        waits, wait = [], self.first
        while wait is not None:
            waits.append(wait)
            wait = wait._behind
        return waits

    def complete_first(self, value: Any = None) -> bool:
        """Complete the oldest wait, and return whether there was one."""
        first = self.first
        if first is not None:
            first.complete(value)
        return first is not None

    def complete_all(self, value: Any = None) -> None:
        while self.first is not None:
            self.first.complete(value)

    def fail_all(self, error: BaseException) -> None:
        while self.first is not None:
            self.first.fail(error)
