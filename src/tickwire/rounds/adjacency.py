"""Who is related to whom, as sorted rows of unboxed numbers."""

from typing import Any, Final

from librt.vecs import append, pop, vec
from mypy_extensions import i64, mypyc_attr

from tickwire.space.cells import FLAG_BITS

# An entry of a row is the other's slot, followed by these bits. The first two are the grid's.
OUT: Final = 1
IN: Final = 2
BOTH: Final = 3
WIRE_SHIFT: Final = 2
WIRES: Final = 12
ANY_OUT: Final = 5
ENTRY_BITS: Final = 4
FLAGS: Final = 15


def directions(flags: i64) -> i64:
    """Return OUT, IN, BOTH or 0, whether by wire or not."""
    return (flags | flags >> WIRE_SHIFT) & BOTH


@mypyc_attr(serializable=True)
class Adjacency:
    """Holds each pair in the rows of both its ends, so that the two cannot disagree."""

    def __init__(self) -> None:
        self.rows: vec[vec[i64]] = vec[vec[i64]]()

    def make_room(self, slot: i64) -> None:
        while len(self.rows) <= slot:
            self.rows = append(self.rows, vec[i64]())

    def flags(self, slot: i64, other: i64) -> i64:
        row = self.rows[slot]
        at = _place_of(row, other)
        return row[at] & FLAGS if at < len(row) and row[at] >> ENTRY_BITS == other else 0

    def set_flags(self, slot: i64, other: i64, flags: i64) -> None:
        self._write(slot, other, flags)
        self._write(other, slot, (flags & ANY_OUT) << 1 | (flags >> 1) & ANY_OUT)

    def changes(self, slot: i64, found: vec[i64]) -> vec[i64]:
        """Return the entries of a row that must change for it to match a search of the grid."""
        row, changed = self.rows[slot], vec[i64]()
        old: i64 = 0
        new: i64 = 0
        while old < len(row) or new < len(found):
            if new == len(found) or (
                old < len(row) and row[old] >> ENTRY_BITS < found[new] >> FLAG_BITS
            ):
                if row[old] & BOTH:
                    changed = append(changed, row[old] & ~BOTH)
                old += 1
                continue
            entry = (found[new] >> FLAG_BITS) << ENTRY_BITS | found[new] & BOTH
            new += 1
            if old < len(row) and row[old] >> ENTRY_BITS == entry >> ENTRY_BITS:
                entry |= row[old] & WIRES
                old += 1
                if entry == row[old - 1]:
                    continue
            changed = append(changed, entry)
        return changed

    def _write(self, slot: i64, other: i64, flags: i64) -> None:
        row = self.rows[slot]
        at = _place_of(row, other)
        is_there = at < len(row) and row[at] >> ENTRY_BITS == other
        if flags == 0:
            if is_there:
                self.rows[slot] = pop(row, at)[0]
            return
        if not is_there:
            row = self.rows[slot] = append(row, 0)
            for later in range(i64(len(row)) - 1, at, -1):
                row[later] = row[later - 1]
        row[at] = other << ENTRY_BITS | flags

    def __getstate__(self) -> tuple[Any, ...]:
        return ([list(row) for row in self.rows],)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.rows = vec[vec[i64]]([vec[i64](row) for row in state[0]])


def _place_of(row: vec[i64], other: i64) -> i64:
    low: i64 = 0
    high: i64 = len(row)
    while low < high:
        middle = (low + high) >> 1
        if row[middle] >> ENTRY_BITS < other:
            low = middle + 1
        else:
            high = middle
    return low
