"""AODV's routing table (RFC 3561, section 6.2). Entries age when looked at, and need no timers."""

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.scheduler import Scheduler
from tickwire.net.address import Address
from tickwire.net.aodv.messages import UNKNOWN


@mypyc_attr(serializable=True)
class Entry:
    def __init__(self, destination: Address) -> None:
        self.destination: Address = destination
        self.next_hop: Address = destination
        self.hops: i64 = 0
        self.sequence: i64 = UNKNOWN
        self.has_valid_sequence: bool = False  # whether the number came with this very route
        self.is_active: bool = False
        self.expires: i64 = 0  # the tick at which it ceases to be active, or else is deleted
        self.precursors: list[Address] = []  # the neighbours that route through this node

    def add_precursor(self, neighbor: Address) -> None:
        if neighbor not in self.precursors:
            self.precursors.append(neighbor)


@mypyc_attr(serializable=True)
class Table:
    def __init__(self, scheduler: Scheduler) -> None:
        self.delete_period: i64 = 0
        self._scheduler: Scheduler = scheduler
        self._entries: dict[Address, Entry] = {}

    def find(self, destination: Address) -> Entry | None:
        entry = self._entries.get(destination)
        if entry is None or self._scheduler.now < entry.expires:
            return entry
        if entry.is_active:
            self.invalidate(entry, entry.expires)
        if self._scheduler.now < entry.expires:
            return entry
        del self._entries[destination]
        return None

    def active(self, destination: Address) -> Entry | None:
        entry = self.find(destination)
        return entry if entry is not None and entry.is_active else None

    def all_active(self) -> list[Entry]:
        """Changes nothing, so that looking does not change the run."""
        now = self._scheduler.now
        return [
            entry for entry in self._entries.values() if entry.is_active and now < entry.expires
        ]

    def invalidate(self, entry: Entry, tick: i64) -> None:
        entry.is_active, entry.expires = False, tick + self.delete_period
        if entry.has_valid_sequence:
            entry.sequence, entry.has_valid_sequence = entry.sequence + 1, False

    def extend(self, destination: Address, until: i64) -> Entry | None:
        """Keep a route active until then at least, if it is active now."""
        entry = self.active(destination)
        if entry is not None and entry.expires < until:
            entry.expires = until
        return entry

    def note_neighbor(self, neighbor: Address, until: i64) -> Entry:
        entry = self._found_or_new(neighbor)
        _activate(entry, neighbor, 1, until)
        return entry

    def offer(
        self, destination: Address, next_hop: Address, hops: i64, sequence: i64, until: i64
    ) -> Entry | None:
        """Take a route if it is fresher, or as fresh and shorter. Return the active one."""
        entry = self._found_or_new(destination)
        is_better = hops < entry.hops or not entry.is_active
        is_better = is_better or (hops == entry.hops and not entry.has_valid_sequence)
        if sequence > entry.sequence or (sequence == entry.sequence and is_better):
            entry.sequence, entry.has_valid_sequence = sequence, True
            _activate(entry, next_hop, hops, until)
        elif entry.is_active and entry.next_hop is next_hop:
            entry.expires = max(entry.expires, until)
        return entry if entry.is_active else None

    def clear(self) -> None:
        self._entries.clear()

    def _found_or_new(self, destination: Address) -> Entry:
        entry = self.find(destination)
        if entry is None:
            entry = self._entries[destination] = Entry(destination)
        return entry


def _activate(entry: Entry, next_hop: Address, hops: i64, until: i64) -> None:
    entry.expires = max(entry.expires, until) if entry.is_active else until
    entry.next_hop, entry.hops, entry.is_active = next_hop, hops, True
