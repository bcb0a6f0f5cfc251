"""The locks and signals of any object, which tasks share."""

from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.constructible import Constructible
from tickwire.kernel.event import Scope
from tickwire.kernel.names import brief
from tickwire.kernel.scheduler import Scheduler
from tickwire.kernel.task import Task
from tickwire.kernel.wait import Wait, WaitQueue

_VALUES: Final = (str, bytes, int, float, tuple, frozenset, type(None))


class _Done:
    """An awaitable that does not suspend, so that even a task being cancelled can await it."""

    def __await__(self) -> Any:
        return iter(())


DONE: Final = _Done()


@mypyc_attr(serializable=True)
class Monitors(Constructible):
    """Java's monitors, for the objects that have a holder or a waiter at present.

    Text, numbers and tuples are names, which each component has to itself. Any other object is
    the same to all that have it.
    """

    def __init__(self) -> None:
        self.busy: dict[object, _Monitor] = {}

    def lock(self, scope: Scope, target: object) -> Lock:
        return Lock(self, _key(scope, target), target)

    def unlock(self, scheduler: Scheduler, scope: Scope, target: object) -> None:
        _unlock(self.busy.get(_key(scope, target)), scheduler.task, target)

    def wait(self, scope: Scope, target: object, timeout: Any) -> Wait:
        return _Notice(self, _key(scope, target), target, timeout)

    def notify(self, scope: Scope, target: object, everyone: bool) -> None:
        monitor = self.busy.get(_key(scope, target))
        while monitor is not None and isinstance(monitor.sleepers.first, _Notice):
            monitor.sleepers.first.wake_up(True)
            if not everyone:
                break


class _Monitor:
    def __init__(self, monitors: Monitors, key: object, target: object) -> None:
        self.holder: Task | None = None
        self.depth: i64 = 0
        self.entrants: WaitQueue = WaitQueue()
        self.sleepers: WaitQueue = WaitQueue()
        self._monitors: Monitors = monitors
        self._key: object = key
        self._target: object = target  # which keeps its id from being used again

    def enter(self, wait: _OnMonitor) -> None:
        task = wait.task
        if self.holder is None:
            self.holder = task
            if task.locks is None:
                task.locks = []
            task.locks.append(self)
        if self.holder is task:
            self.depth += wait.depth
            wait.complete(wait.detail)
        else:
            self.entrants.add(wait)

    def close(self) -> None:
        """Free the lock, however often it was taken."""
        holder, self.holder, self.depth = self.holder, None, 0
        if holder is not None and holder.locks is not None and self in holder.locks:
            holder.locks.remove(self)
        if isinstance(self.entrants.first, _OnMonitor):
            self.enter(self.entrants.first)
        self.retire_if_idle()

    def retire_if_idle(self) -> None:
        if self.holder is None and self.sleepers.first is None:
            self._monitors.busy.pop(self._key, None)


class _OnMonitor(Wait):
    def __init__(self, what: str, monitors: Monitors, key: object, target: object) -> None:
        super().__init__(what)
        self.depth: i64 = 0
        self._monitors: Monitors = monitors
        self._key: object = key
        self._target: object = target

    def monitor(self) -> _Monitor:
        monitor = self._monitors.busy.get(self._key)
        if monitor is None:
            monitor = _Monitor(self._monitors, self._key, self._target)
            self._monitors.busy[self._key] = monitor
        return monitor

    def describe_lock(self) -> str:
        monitor = self._monitors.busy.get(self._key)
        holder = None if monitor is None else monitor.holder
        held = "" if holder is None else f", which {holder.name} of {holder.scope.path} holds"
        return f"the lock of {brief(self._target)}{held}"


class Lock(_OnMonitor):
    """Await it to take an object's lock, or hold that for a block with `async with`."""

    def __init__(self, monitors: Monitors, key: object, target: object) -> None:
        super().__init__("a lock", monitors, key, target)
        self.depth = 1

    def begin(self) -> None:
        self.monitor().enter(self)

    def give_back(self) -> None:
        _unlock(self._monitors.busy.get(self._key), self.task, self._target)

    def describe(self) -> str:
        return self.describe_lock()

    def __aenter__(self) -> Wait:
        return self

    def __aexit__(self, *_error: object) -> Any:
        monitor = self._monitors.busy.get(self._key)
        if monitor is not None and monitor.holder is self.task:  # not if given up in a wait()
            self.give_back()
        return DONE


class _Notice(_OnMonitor):
    """Waits for a notify without the object's lock, and then takes that again if it had it."""

    def __init__(self, monitors: Monitors, key: object, target: object, timeout: Any) -> None:
        super().__init__("a notify", monitors, key, target)
        self._timeout: Any = timeout

    def begin(self) -> None:
        if self._timeout is not None:
            self.limit(self._timeout)
        monitor = self.monitor()
        monitor.sleepers.add(self)
        if monitor.holder is self.task:
            self.depth = monitor.depth
            monitor.close()

    def time_is_up(self) -> None:
        if self.detail is None:
            self.wake_up(False)

    def wake_up(self, was_notified: bool) -> None:
        self.detail = was_notified
        if self.depth:
            self.monitor().sleepers.remove(self)
            self.monitor().enter(self)
        else:
            self.complete(was_notified)

    def tidy_up(self) -> None:
        self.monitor().retire_if_idle()

    def describe(self) -> str:
        return f"a notify of {brief(self._target)}" if self.detail is None else self.describe_lock()


def _key(scope: Scope, target: object) -> object:
    return (scope, target) if isinstance(target, _VALUES) else id(target)


def _unlock(monitor: _Monitor | None, task: object, target: object) -> None:
    if monitor is None or task is None or monitor.holder is not task:
        raise RuntimeError(f"this task does not hold the lock of {brief(target)}")
    monitor.depth -= 1
    if monitor.depth == 0:
        monitor.close()
