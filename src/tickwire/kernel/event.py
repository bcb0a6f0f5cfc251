"""Events, and the scopes that own them."""

from typing import Final, Protocol
from zlib import crc32

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.closed import compiled_fields, refuse_subclass

NOT_PENDING: Final = -1
NO_SLOT: Final = -1


class Resource(Protocol):
    def close(self) -> None: ...


@mypyc_attr(serializable=True)
class Scope:
    """The kernel's record of one component. What is started in a scope ends when it closes.

    An event is pending while it bears the number of its scope's current life, so closing a scope
    takes no search of the event queue.
    """

    def __init__(self) -> None:
        self.path: str = ""
        self.key: i64 = 0  # stands for the path in the fingerprint
        self.life: i64 = 0
        self.is_open: bool = False
        self.is_traced: bool = False
        self.is_debugged: bool = False
        self.held: list[Event] | None = None  # while stopped: the events that fell due
        self.task_count: i64 = 0
        self.last_due: i64 = -1  # no timer of this life is due later
        self.is_last_due_set: bool = False  # if False, that timer may have been withdrawn
        self._resources: dict[Resource, None] | None = None

    def name(self, path: str) -> None:
        self.path = path
        self.key = crc32(path.encode())

    def keep(self, resource: Resource) -> None:
        """Close `resource` when this scope closes."""
        if self._resources is None:
            self._resources = {}
        self._resources[resource] = None

    def forget(self, resource: Resource) -> None:
        if self._resources is not None:
            self._resources.pop(resource, None)

    def resources(self) -> list[Resource]:
        return list(self._resources or ())

    def close(self) -> None:
        self.is_open = False
        self.life += 1
        self.held, self.last_due = None, -1
        resources, self._resources = self._resources, None
        if resources is not None:
            for resource in resources:
                resource.close()

    def blame(self, error: BaseException, time: str) -> None:
        """Add this scope's path and the time to a traceback, unless an inner scope has."""
        if not any(note.startswith("in ") for note in getattr(error, "__notes__", [])):
            error.add_note(f"in {self.path or 'the simulation'} at t={time}s")


@mypyc_attr(serializable=True)
class Event:
    """Something that happens at an instant. One object can be scheduled again and again."""

    __slots__ = compiled_fields()

    def __init_subclass__(cls) -> None:
        refuse_subclass(cls)

    def __init__(self, scope: Scope) -> None:
        self.scope: Scope = scope
        self.life: i64 = NOT_PENDING
        self.due: i64 = 0
        self.order: i64 = 0
        # Its entry in the queue, which stays put when the event is cancelled or put off.
        self.slot: i64 = NO_SLOT
        self.slot_due: i64 = 0

    @property
    def pending(self) -> bool:
        return self.life == self.scope.life

    def cancel(self) -> None:
        """Keep it from firing. Harmless if it is not pending."""
        self.life = NOT_PENDING

    def packets(self) -> i64:
        """Count the packets that it carries, for the ledger."""
        return 0

    def fire(self) -> None:
        raise NotImplementedError
