"""The event queue: a 4-ary heap of unboxed keys, ordered by time and then by order number."""

from typing import Any, Final

from librt.vecs import append, vec
from mypy_extensions import i64

from tickwire.kernel.event import NO_SLOT, NOT_PENDING, Event
from tickwire.kernel.line import IN_LINE, EventLine
from tickwire.kernel.time import NEVER

_FIRST_FAMILIES: Final = 16  # of four children each
_LAST_ORDER: Final[i64] = 2**62


def _least(a: i64, b: i64, c: i64, d: i64) -> tuple[i64, i64, bool]:
    """Return twice the index of the least, its value, and whether another may equal it.

    It uses masks instead of branches, which the processor could not predict.
    """
    b_wins, d_wins = (b - a) >> 63, (d - c) >> 63
    left, right = a + ((b - a) & b_wins), c + ((d - c) & d_wins)
    right_wins = (right - left) >> 63
    offset = (b_wins & ~right_wins & 2) + ((d_wins & 2) + 4 & right_wins)
    return offset, left + ((right - left) & right_wins), a == b or c == d or left == right


class EventHeap:
    """Holds pending events. Cancelling an event or putting it off costs no heap operation.

    Position i of the heap is a time at `_keys[2i]` and a slot at `_keys[2i + 1]`. The slot indexes
    `_events` and `_orders`, so sifting moves no objects. Positions past the heap's end hold NEVER
    and the free slots, so a parent always has four children. After `pop` the root stays vacant, as
    the next `push` can then take its place with one sift instead of two. Events that come in order
    stay out of the heap, in `_line`.
    """

    def __init__(self) -> None:
        self._keys: vec[i64] = vec[i64]()
        self._orders: vec[i64] = vec[i64]()
        self._events: vec[Event | None] = vec[Event | None]()
        self._size: i64 = 0
        self._root_is_vacant: bool = False
        self._line: EventLine = EventLine()

    def push(self, event: Event) -> None:
        """Take in an event whose `due` and `order` are set, or note that they have changed."""
        if event.slot >= 0:
            if event.slot_due < event.due:
                return
            self._events[event.slot] = None
        if self._line.fits(event):
            self._line.append(event)
        elif self._line.length == 1:
            self._take_place_in_line(event)
        else:
            self._insert(event)

    def _take_place_in_line(self, event: Event) -> None:
        """Keep one far event from holding the line up for the rest of the run."""
        event.slot = NO_SLOT
        far = self._line.peek()
        if far is not None:
            self._line.drop_first()
            self._insert(far)
        self._line.append(event)

    def _insert(self, event: Event) -> None:
        due = event.slot_due = event.due
        if self._root_is_vacant:
            self._root_is_vacant = False
            slot = self._keys[1]
            self._occupy(slot, event)
            self._sift_down(0, due, slot)
            return
        if self._size == len(self._orders):
            event.slot = NO_SLOT
            self._make_room()
        slot = self._keys[2 * self._size + 1]
        self._occupy(slot, event)
        self._size += 1
        self._sift_up(self._size - 1, due, slot)

    def peek(self) -> Event | None:
        """Return the earliest pending event, and leave it in."""
        if self._root_is_vacant:
            self._fill_root()
        # No event is due before its key, so most of the time one of the two need not be asked.
        heap_due = self._keys[0] if self._size else NEVER
        if self._line.first_due < heap_due:
            lined = self._line.peek()
            if lined is not None and lined.due < heap_due:
                return lined
        event = self._peek_heap()
        if event is not None and event.due < self._line.first_due:
            return event
        lined = self._line.peek()
        if event is None or lined is None:
            return lined if event is None else event
        if lined.due < event.due or (lined.due == event.due and lined.order < event.order):
            return lined
        return event

    def _peek_heap(self) -> Event | None:
        while True:
            if self._root_is_vacant:
                self._fill_root()
            if self._size == 0:
                return None
            slot = self._keys[1]
            event = self._events[slot]
            if event is None:
                self._root_is_vacant = True
            elif event.life != event.scope.life:
                self.pop(event)
            elif event.order != self._orders[slot]:
                self.pop(event)
                self._insert(event)
            else:
                return event

    def pop(self, event: Event) -> None:
        """Remove the event that `peek` has just returned."""
        if event.slot == IN_LINE:
            self._line.drop_first()
        else:
            self._events[event.slot] = None
            self._root_is_vacant = True
        event.slot = NO_SLOT

    def pending(self) -> list[Event]:
        """Return every pending event, in no particular order."""
        heaped = [event for event in self._events if event is not None and event.pending]
        return heaped + self._line.pending()

    def abandon_all(self) -> None:
        """Cancel every event, before the heap is given another state."""
        for event in [*self._events, *self._line.pending()]:
            if event is not None:
                event.slot, event.life = NO_SLOT, NOT_PENDING

    def _occupy(self, slot: i64, event: Event) -> None:
        event.slot = slot
        self._events[slot] = event
        self._orders[slot] = event.order

    def _fill_root(self) -> None:
        self._root_is_vacant = False
        self._size -= 1
        keys, last = self._keys, 2 * self._size
        due, slot = keys[last], keys[last + 1]
        keys[last], keys[last + 1] = NEVER, keys[1]
        if last:
            self._sift_down(0, due, slot)

    def _sift_up(self, position: i64, due: i64, slot: i64) -> None:
        keys = self._keys
        while position > 0:
            parent = (position - 1) >> 2
            parent_due, parent_slot = keys[2 * parent], keys[2 * parent + 1]
            if parent_due < due or (parent_due == due and self._is_first(parent_slot, slot)):
                break
            keys[2 * position] = parent_due
            keys[2 * position + 1] = parent_slot
            position = parent
        keys[2 * position] = due
        keys[2 * position + 1] = slot

    def _sift_down(self, position: i64, due: i64, slot: i64) -> None:
        keys, end = self._keys, 2 * self._size
        here = 2 * position
        while 0 < (first := 4 * here + 2) < end:  # `0 <` spares the checks of a negative index
            a, b, c, d = keys[first], keys[first + 2], keys[first + 4], keys[first + 6]
            offset, best_due, may_tie = _least(a, b, c, d)
            if may_tie:
                offset = _least(
                    self._order_if(a, best_due, keys[first + 1]),
                    self._order_if(b, best_due, keys[first + 3]),
                    self._order_if(c, best_due, keys[first + 5]),
                    self._order_if(d, best_due, keys[first + 7]),
                )[0]
            best = first + offset
            best_slot = keys[best + 1]
            if due < best_due or (due == best_due and self._is_first(slot, best_slot)):
                break
            keys[here] = best_due
            keys[here + 1] = best_slot
            here = best
        keys[here] = due
        keys[here + 1] = slot

    def _order_if(self, due: i64, least_due: i64, slot: i64) -> i64:
        order = self._orders[slot]
        return order + ((_LAST_ORDER - order) & ((least_due - due) >> 63))

    def _is_first(self, slot: i64, other: i64) -> bool:
        return self._orders[slot] < self._orders[other]

    def _make_room(self) -> None:
        """Sweep out dead entries, and grow until the live ones fill half of the heap at most."""
        kept: i64 = 0
        for position in range(self._size):
            due, slot = self._keys[2 * position], self._keys[2 * position + 1]
            event = self._events[slot]
            self._keys[2 * position] = NEVER
            if event is not None and event.pending:
                self._keys[2 * position + 1] = self._keys[2 * kept + 1]
                self._sift_up(kept, due, slot)
                kept += 1
            elif event is not None:
                self._events[slot] = None
                event.slot, event.life = NO_SLOT, NOT_PENDING
        self._size = kept
        families = max(kept // 2, i64(_FIRST_FAMILIES))
        for slot in range(len(self._orders), 1 + 4 * families):
            self._keys = append(append(self._keys, NEVER), slot)
            self._orders = append(self._orders, 0)
            self._events = append(self._events, None)

    def __getstate__(self) -> tuple[Any, ...]:
        vecs = list(self._keys), list(self._orders), list(self._events)
        return (*vecs, self._size, self._root_is_vacant, self._line)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._keys, self._orders = vec[i64](state[0]), vec[i64](state[1])
        self._events = vec[Event | None](state[2])
        self._size, self._root_is_vacant, self._line = state[3:]
