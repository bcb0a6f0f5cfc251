"""Waiting for several things at once, or for a limited time."""

from types import CoroutineType
from typing import Any, Final

from mypy_extensions import i64

from tickwire.kernel.task import Task, check_awaitable, new_task
from tickwire.kernel.wait import Sleep, Wait

_MAX_NESTING: Final = 50  # compiled code has no limit of its own to recursion


def first_of(*awaitables: Any) -> Wait:
    """Wait for the first to end, and give up the others. The result is `(index, value)`.

    Of those that are ready at once, the earliest listed wins and the others take nothing.
    """
    if not awaitables:
        raise TypeError("first_of() needs something to wait for")
    return _First(awaitables)


def all_of(*awaitables: Any) -> Wait:
    """Wait for all, side by side. The result is the list of their values."""
    return _All(awaitables)


def within(timeout: Any, awaitable: Any) -> Wait:
    """Wait for `awaitable`, but after `timeout` give it up and raise TimeoutError."""
    return _Limited(awaitable, timeout, True)


def within_or_none(timeout: Any, wait: Wait) -> Wait:
    """Like `within`, but the result is None when the time is up. A timeout of None is no limit."""
    return wait if timeout is None else _Limited(wait, timeout, False)


class _Sleeping(Wait):
    def __init__(self, sleep: Sleep) -> None:
        super().__init__("the end of a sleep")
        sleep.is_claimed = True
        self._due: i64 = sleep.due

    def begin(self) -> None:
        self.limit_to(max(self._due, self.task.scheduler.now), 0)


class _Running(Wait):
    """Runs a coroutine as a task of its own, for as long as somebody waits for it."""

    def __init__(self, awaitable: Any) -> None:
        super().__init__(getattr(awaitable, "__name__", type(awaitable).__name__) + "()")
        self._awaitable: Any = awaitable
        self._child: Task | None = None

    def begin(self) -> None:
        _check_nesting(self.task.nesting + 1)
        child = self._child = new_task(self.task.scheduler, self.task.scope, self._awaitable)
        self._awaitable = None
        child.nesting = self.task.nesting + 1
        child.on_result, child.on_error = self.complete, self.fail
        child.start()

    def tidy_up(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.cancel()
        elif isinstance(self._awaitable, CoroutineType):
            self._awaitable.close()


class _Several(Wait):
    def __init__(self, awaitables: tuple[Any, ...], conjunction: str) -> None:
        super().__init__("several things")
        self.parts: list[Wait] = [_as_wait(awaitable) for awaitable in awaitables]
        self._conjunction: str = conjunction
        self.nesting = 1 + max([part.nesting for part in self.parts], default=0)
        _check_nesting(self.nesting)

    def begin(self) -> None:
        for part in self.parts:
            if self.is_waiting:
                part.start(self.task, self)

    def tidy_up(self) -> None:
        for part in self.parts:
            if not (self.is_complete and part.is_complete):
                part.abandon()

    def give_back(self) -> None:
        for part in self.parts:
            part.abandon()

    def describe(self) -> str:
        return self._conjunction.join(
            [part.describe() for part in self.parts if not part.is_complete]
        )


class _First(_Several):
    def __init__(self, awaitables: tuple[Any, ...]) -> None:
        super().__init__(awaitables, " or ")

    def part_ended(self, part: Wait) -> None:
        if part.has_failed:
            self.fail(part.value)
        else:
            self.complete((self.parts.index(part), part.value))


class _All(_Several):
    def __init__(self, awaitables: tuple[Any, ...]) -> None:
        super().__init__(awaitables, " and ")
        self._missing: i64 = len(awaitables)

    def begin(self) -> None:
        super().begin()
        if not self.parts:
            self.complete([])

    def part_ended(self, part: Wait) -> None:
        self._missing -= 1
        if part.has_failed:
            self.fail(part.value)
        elif self._missing == 0:
            self.complete([each.value for each in self.parts])


class _Limited(_Several):
    def __init__(self, awaitable: Any, timeout: Any, raises: bool) -> None:
        super().__init__((awaitable,), "")
        self._timeout: Any = timeout
        self._raises: bool = raises

    def begin(self) -> None:
        self.limit(self._timeout)
        super().begin()

    def time_is_up(self) -> None:
        if self._raises:
            self.fail(TimeoutError(f"timed out waiting for {self.describe()}"))
        else:
            self.complete()

    def part_ended(self, part: Wait) -> None:
        if part.has_failed:
            self.fail(part.value)
        else:
            self.complete(part.value)


def _as_wait(awaitable: Any) -> Wait:
    wait: Wait
    if isinstance(awaitable, Wait):
        wait = awaitable
    elif isinstance(awaitable, Sleep):
        wait = _Sleeping(awaitable)
    elif isinstance(awaitable, Task):
        wait = awaitable.joined()
    else:
        check_awaitable(awaitable)
        wait = _Running(awaitable)
    wait.claim()
    return wait


def _check_nesting(nesting: i64) -> None:
    if nesting > _MAX_NESTING:
        raise RecursionError(f"first_of, all_of and within are nested over {_MAX_NESTING} deep")
