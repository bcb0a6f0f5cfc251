"""The events that were scheduled in the order that they will fire, and so need no sorting.

That is the rule with equal delays or none, where the heap would be slowest, as so many times tie.
"""

from typing import Any, Final

from librt.vecs import vec
from mypy_extensions import i64

from tickwire.kernel.event import NO_SLOT, Event
from tickwire.kernel.time import NEVER

IN_LINE: Final = -2  # an event's slot
_FIRST_CAPACITY: Final = 16


class EventLine:
    """A ring of entries. One whose event was cancelled or scheduled again is passed over."""

    def __init__(self) -> None:
        self.length: i64 = 0
        self.first_due: i64 = NEVER  # no event in it is due before this
        self._events: vec[Event | None] = vec[Event | None]()
        self._orders: vec[i64] = vec[i64]()
        self._mask: i64 = -1
        self._head: i64 = 0
        self._last_due: i64 = -1
        self._last_order: i64 = 0

    def fits(self, event: Event) -> bool:
        due = event.due
        return due > self._last_due or (due == self._last_due and event.order > self._last_order)

    def append(self, event: Event) -> None:
        if self.length > self._mask:
            self._make_room()
        if self.length == 0:
            self.first_due = event.due
        position = (self._head + self.length) & self._mask
        self._events[position] = event
        self._orders[position] = self._last_order = event.order
        self._last_due = event.due
        self.length += 1
        event.slot = IN_LINE

    def peek(self) -> Event | None:
        while self.length:
            event = self._events[self._head]
            if event is not None and event.order == self._orders[self._head]:
                if event.life == event.scope.life:
                    self.first_due = event.due
                    return event
                event.slot = NO_SLOT
            self.drop_first()
        return None

    def drop_first(self) -> None:
        self._events[self._head] = None
        self._head = (self._head + 1) & self._mask
        self.length -= 1
        if self.length == 0:
            self.first_due, self._last_due = NEVER, -1

    def pending(self) -> list[Event]:
        events = []
        for offset in range(self.length):
            position = (self._head + offset) & self._mask
            event = self._events[position]
            if event is not None and event.order == self._orders[position] and event.pending:
                events.append(event)
        return events

    def _make_room(self) -> None:
        """Sweep out dead entries, and leave half of the ring free at least."""
        events = self.pending()
        capacity: i64 = _FIRST_CAPACITY
        while capacity < 2 * len(events):
            capacity *= 2
        self._events, self._orders = vec[Event | None]([None] * capacity), vec[i64]([0] * capacity)
        self._mask, self._head, self.length = capacity - 1, 0, 0
        for event in events:
            self.append(event)

    def __getstate__(self) -> tuple[Any, ...]:
        ends = self._head, self.length, self.first_due, self._last_due, self._last_order
        return list(self._events), list(self._orders), ends

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._events, self._orders = vec[Event | None](state[0]), vec[i64](state[1])
        self._head, self.length, self.first_due, self._last_due, self._last_order = state[2]
        self._mask = len(self._orders) - 1
