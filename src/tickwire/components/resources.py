"""What tasks share: mailboxes and counted resources."""

from collections import deque
from collections.abc import Awaitable
from operator import index
from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.state import Subclassable
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError
from tickwire.kernel.event import Scope
from tickwire.kernel.scheduler import Scheduler
from tickwire.kernel.sharing import DONE
from tickwire.kernel.wait import Wait, WaitQueue


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Mailbox(Subclassable):
    """A first-in, first-out queue without a limit. Anything can `put`; a task awaits `get()`."""

    _snapshot_by_fields: ClassVar[bool] = True

    def __init__(self, name: str = "a mailbox") -> None:
        self.name: str = name
        self.items: deque[Any] = deque()
        self.getters: WaitQueue = WaitQueue()

    def put(self, item: Any) -> None:
        if not self.getters.complete_first(item):
            self.items.append(item)

    def get(self) -> Wait:
        return _Get(self)

    def __len__(self) -> int:
        return len(self.items)


class _Get(Wait):
    def __init__(self, mailbox: Mailbox) -> None:
        super().__init__("data")
        self._mailbox: Mailbox = mailbox

    def begin(self) -> None:
        if self._mailbox.items:
            self.complete(self._mailbox.items.popleft())
        else:
            self._mailbox.getters.add(self)

    def give_back(self) -> None:
        if not self._mailbox.getters.complete_first(self.value):
            self._mailbox.items.appendleft(self.value)

    def describe(self) -> str:
        return f"data from {self._mailbox.name}"


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Resource(Subclassable):
    """`capacity` equal units, handed out first come, first served.

    `async with resource:` holds one for a block, and frees it if the task is cancelled. A
    component that goes down frees every unit that its tasks have acquired.
    """

    _snapshot_by_fields: ClassVar[bool] = True

    def __init__(self, capacity: Any = 1, name: str = "a resource") -> None:
        self.name: str = name
        self._core: ResourceCore = ResourceCore(_checked_capacity(capacity))

    @property
    def capacity(self) -> Any:
        """How many units it has. If that is lowered, those in use stay so until released."""
        return self._core.capacity

    @capacity.setter
    def capacity(self, capacity: Any) -> None:
        self._core.capacity = _checked_capacity(capacity)
        self._core.serve_waiting()

    @property
    def in_use(self) -> int:
        return self._core.in_use

    @property
    def waiting(self) -> int:
        """How many tasks wait for a unit."""
        return self._core.queue.length

    def acquire(self) -> Awaitable[Any]:
        return _Acquire(self._core, self.name)

    def release(self) -> Any:
        """Free a unit. It need not be the task that acquired it that does."""
        if not self._core.release():
            raise RuntimeError(f"{self.name} is released more often than it was acquired")

    def __aenter__(self) -> Awaitable[Any]:
        return self.acquire()

    def __aexit__(self, *_error: object) -> Any:
        self.release()
        return DONE

    def __repr__(self) -> str:
        state = f"{self.in_use} of {self.capacity} in use, {self.waiting} waiting"
        return f"<{type(self).__name__}: {state}>"


def _checked_capacity(capacity: Any) -> i64:
    if not hasattr(capacity, "__index__") or capacity < 1:
        raise InputError(f"a resource has a whole capacity of 1 or more, not {capacity!r}")
    return index(capacity)


@mypyc_attr(serializable=True)
class ResourceCore(Constructible):
    """The units of a resource, and which components hold them."""

    def __init__(self, capacity: i64) -> None:
        self.capacity: i64 = capacity
        self.in_use: i64 = 0
        self.queue: WaitQueue = WaitQueue()
        self.holdings: dict[Scope, _Holding] = {}  # oldest first
        # The units that were freed as their holder went down. A release may yet come for each.
        self.forfeited: i64 = 0
        self.forfeited_in: i64 = -1  # the event of the latest
        self.scheduler: Scheduler | None = None

    def grant(self, wait: Wait) -> None:
        scope = wait.task.scope
        holding = self.holdings.get(scope)
        if holding is None:
            holding = self.holdings[scope] = _Holding(self, scope)
            scope.keep(holding)
        holding.units += 1
        self.in_use += 1
        self.scheduler = wait.task.scheduler
        wait.complete()

    def serve_waiting(self) -> None:
        while self.in_use < self.capacity and self.queue.first is not None:
            self.grant(self.queue.first)

    def release(self) -> bool:
        """Free the caller's unit, and return whether there was one."""
        holding = self._holding_of_caller()
        if holding is not None:
            holding.release()
        elif self.forfeited:
            self.forfeited -= 1
        else:
            return False
        return True

    def _holding_of_caller(self) -> _Holding | None:
        """One that holds no unit releases for the oldest holder, or for one that went down."""
        scheduler = self.scheduler
        if scheduler is None:
            return None
        task = scheduler.task
        if task is not None and (own := self.holdings.get(task.scope)) is not None:
            return own
        if self.forfeited and self.forfeited_in == scheduler.event_count:
            return None  # from on_crash, or a `finally` block
        if task is None:
            for holding in self.holdings.values():
                if holding.scope.key == scheduler.scope_key:
                    return holding
        return next(iter(self.holdings.values()), None)


@mypyc_attr(serializable=True)
class _Holding:
    """The units that one component has acquired."""

    def __init__(self, core: ResourceCore, scope: Scope) -> None:
        self.units: i64 = 0
        self.scope: Scope = scope
        self._core: ResourceCore = core

    def release(self) -> None:
        self.units -= 1
        if self.units == 0:
            del self._core.holdings[self.scope]
            self.scope.forget(self)
        self._core.in_use -= 1
        self._core.serve_waiting()

    def close(self) -> None:
        core, scheduler = self._core, self._core.scheduler
        if scheduler is None or core.holdings.get(self.scope) is not self:
            return  # its tasks have freed them, or the resource was wound back
        del core.holdings[self.scope]
        core.in_use -= self.units
        core.forfeited += self.units
        core.forfeited_in = scheduler.event_count
        core.serve_waiting()


class _Acquire(Wait):
    def __init__(self, core: ResourceCore, name: str) -> None:
        super().__init__("a unit")
        self._core: ResourceCore = core
        self._name: str = name

    def begin(self) -> None:
        if self._core.in_use < self._core.capacity:
            self._core.grant(self)
        else:
            self._core.queue.add(self)

    def give_back(self) -> None:
        self._core.release()

    def describe(self) -> str:
        return f"a unit of {self._name} ({self._core.in_use} in use)"
