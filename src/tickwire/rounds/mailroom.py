"""Sorts a round's messages by receiver."""

from typing import TYPE_CHECKING, Any, Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from tickwire.rounds.adjacency import ANY_OUT, ENTRY_BITS
from tickwire.rounds.message import Message

if TYPE_CHECKING:
    from tickwire.rounds.node import Node

BATCH: Final = 32
"""So many are fetched ahead, so that the processor waits for their memory together."""

_SLOT_BITS: Final = 32
_SLOT_MASK: Final = 2**32 - 1
_SPARSE: Final = 32  # with fewer than one slot in this many to serve, sort and do not scan


@mypyc_attr(serializable=True)
class Mailroom:
    """Serving one receiver after another keeps each in the cache, and its run is its mailbox."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        # Indexes of `messages`: with their receivers' slots as they come, then sorted by slot.
        self._copies: vec[i64] = vec[i64]()
        self._sorted: vec[i64] = vec[i64]()
        self._count: i64 = 0
        self._per_slot: vec[i64] = vec[i64]()

    def clear(self) -> None:
        self.messages, self._count = [], 0

    def add(self, message: Message, slot: i64) -> None:
        self._add_copy(i64(len(self.messages)) << _SLOT_BITS | slot)
        self.messages.append(message)

    def add_for_all(self, message: Message, row: vec[i64]) -> i64:
        """Add a copy for each out-neighbour in the sender's row, and return how many that is."""
        index, before = i64(len(self.messages)) << _SLOT_BITS, self._count
        self.messages.append(message)
        for entry in row:
            if entry & ANY_OUT:
                self._add_copy(index | entry >> ENTRY_BITS)
        return self._count - before

    def sort(self, by_slot: list[Node]) -> list[Node]:
        """Return the receivers, each with the bounds of its mail set. Mail keeps its order."""
        while len(self._per_slot) < len(by_slot):
            self._per_slot = append(self._per_slot, 0)
        while len(self._sorted) < self._count:
            self._sorted = append(self._sorted, 0)
        copies, per_slot, ordered = self._copies, self._per_slot, self._sorted
        for at in range(self._count):
            per_slot[copies[at] & _SLOT_MASK] += 1
        slots = self._slots_with_mail()
        receivers = []
        start: i64 = 0
        for slot in slots:
            node = by_slot[slot]
            receivers.append(node)
            node._mail_start = node._mail_read = start
            node._mail_end = start + per_slot[slot]
            per_slot[slot], start = start, node._mail_end
        for at in range(self._count):
            slot = copies[at] & _SLOT_MASK
            ordered[per_slot[slot]] = copies[at] >> _SLOT_BITS
            per_slot[slot] += 1
        for slot in slots:
            per_slot[slot] = 0
        return receivers

    def message(self, at: i64) -> Message:
        return self.messages[self._sorted[at]]

    def fetch(self, start: i64) -> i64:
        messages, ordered = self.messages, self._sorted
        total: i64 = 0
        for at in range(start, min(start + BATCH, self._count)):
            total += messages[ordered[at]]._sender_slot
        return total

    def mail(self, start: i64, end: i64) -> list[Message]:
        return [self.message(at) for at in range(start, end)]

    def strike(self, node: Node) -> None:
        """Keep the message that was taken last out of the node's mailbox."""
        for at in range(node._mail_read - 1, node._mail_start, -1):
            self._sorted[at] = self._sorted[at - 1]
        node._mail_start += 1

    def _add_copy(self, copy: i64) -> None:
        if self._count == len(self._copies):
            self._copies = append(self._copies, copy)
        else:
            self._copies[self._count] = copy
        self._count += 1

    def _slots_with_mail(self) -> vec[i64]:
        per_slot = self._per_slot
        if self._count * _SPARSE < len(per_slot):
            return vec[i64](sorted({self._copies[at] & _SLOT_MASK for at in range(self._count)}))
        slots = vec[i64]()
        for slot in range(i64(len(per_slot))):
            if per_slot[slot]:
                slots = append(slots, slot)
        return slots

    def __getstate__(self) -> tuple[Any, ...]:
        return self.messages, list(self._sorted[: self._count])

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.messages, self._sorted, self._count = state[0], vec[i64](state[1]), len(state[1])
        self._copies, self._per_slot = vec[i64](), vec[i64]()
