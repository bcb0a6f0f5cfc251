"""What became of each segment that is sent and not yet acknowledged.

A segment is resent with the bounds that it first had, so its record is all that the sender keeps.
"""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from tickwire.net.tcp.segment import Chunk

_IN_FLIGHT: Final = 0
_LOST: Final = 1
_DELIVERED: Final = 2
_LEAST_SWEEP: Final = 16


@mypyc_attr(serializable=True, free_list_len=1)
class Sent:
    """One segment, and the state of the connection when it was last transmitted."""

    def __init__(self, seq: i64, size: i64) -> None:
        self.seq: i64 = seq
        self.size: i64 = size
        self.end: i64 = seq + size  # one more if it has the FIN
        self.chunks: list[Chunk] | None = None
        self.written_tick: i64 = 0
        self.fate: i64 = _IN_FLIGHT
        self.is_resent: bool = False
        self.sacked_run: i64 = 0  # so many records from this one on are known to be SACKed
        self.number: i64 = 0  # counts transmissions
        self.sent_tick: i64 = 0
        # For the delivery rate (draft-cheng-iccrg-delivery-rate-estimation).
        self.delivered: i64 = 0
        self.delivered_tick: i64 = 0
        self.flight_start_tick: i64 = 0
        self.is_app_limited: bool = False


@mypyc_attr(serializable=True)
class _Line:
    """First in, first out. An empty deque takes 600 bytes, and most connections lose nothing."""

    def __init__(self, records: list[Sent]) -> None:
        self._records: list[Sent] = records
        self._head: i64 = 0

    def is_empty(self) -> bool:
        return self._head == len(self._records)

    def first(self) -> Sent:
        return self._records[self._head]

    def push(self, record: Sent) -> None:
        self._records.append(record)

    def pop(self) -> Sent:
        record = self.first()
        self._head += 1
        if 2 * self._head >= len(self._records):
            self._records, self._head = self._records[self._head :], 0
        return record


@mypyc_attr(serializable=True)
class Scoreboard:
    """Finds losses as RFC 6675 does, and lost resends by the order of transmission.

    An ACK costs time in proportion to the news that it brings, however large the window.
    """

    def __init__(self, threshold: i64) -> None:
        self.in_flight: i64 = 0  # RFC 6675's pipe
        self.lost: i64 = 0  # and not yet resent
        self.delivered: i64 = 0  # ever
        # Of the records that the current ACK covers: the last one sent, and whether any was resent.
        self.newest: Sent | None = None
        self.is_ambiguous: bool = False
        self._threshold: i64 = threshold
        self._records: list[Sent] = []
        self._head: i64 = 0
        self._judged: i64 = 0  # the first record that SACKs have not yet shown lost or delivered
        self._sacked_unjudged: i64 = 0
        self._to_resend: _Line = _Line([])
        self._resent: _Line = _Line([])
        self._transmissions: i64 = 0
        self._latest_delivered: i64 = 0
        self._delivered_tick: i64 = 0
        self._flight_start_tick: i64 = 0
        self._app_limited_until: i64 = 0

    def add(self, record: Sent, now: i64) -> None:
        if self._head == len(self._records):
            self._delivered_tick = self._flight_start_tick = now
        self._records.append(record)
        self._launch(record, now)

    def first(self) -> Sent:
        return self._records[self._head]

    def next_lost(self) -> Sent:
        """Return the segment to resend next. There must be one."""
        while self._to_resend.first().fate != _LOST:
            self._to_resend.pop()
        return self._to_resend.first()

    def resend(self, now: i64) -> Sent:
        record = self.next_lost()
        self._to_resend.pop()
        self._resent.push(record)
        self.lost -= record.end - record.seq
        record.fate, record.is_resent = _IN_FLIGHT, True
        self._launch(record, now)
        return record

    def note_app_limited(self) -> None:
        self._app_limited_until = self.delivered + self.in_flight + 1

    def acknowledge(self, ack: i64) -> None:
        """Begin on an ACK: take in its cumulative number."""
        self.newest, self.is_ambiguous = None, False
        records, head = self._records, self._head
        count: i64 = len(records)
        while head < count:
            record = records[head]
            if record.end > ack:
                break
            if record.fate != _DELIVERED:
                self._deliver(record)
            elif head >= self._judged:
                self._sacked_unjudged -= 1
            head += 1
        self._judged = max(self._judged, head)
        if head == count or (head >= _LEAST_SWEEP and 2 * head >= count):
            self._records = records[head:]
            self._judged -= head
            head = 0
        self._head = head

    def sack(self, start: i64, end: i64) -> None:
        records = self._records
        first = index = self._index_of(start)
        while index < len(records) and records[index].end <= end:
            record = records[index]
            if record.fate != _DELIVERED:
                self._deliver(record)
                record.sacked_run = 1
                if index >= self._judged:
                    self._sacked_unjudged += 1
            index += record.sacked_run
        if index > first:
            records[first].sacked_run = index - first

    def delivery_rate(self, newest: Sent, now: i64, min_rtt: i64) -> float:
        """Return the bytes per tick delivered while `newest` was under way, or 0 if unsure."""
        sending = newest.sent_tick - newest.flight_start_tick
        interval = max(sending, now - newest.delivered_tick)
        self._delivered_tick, self._flight_start_tick = now, newest.sent_tick
        # An ACK that comes sooner than any could is for an earlier copy, and says nothing of this.
        if now - newest.sent_tick < min_rtt or interval == 0:
            return 0.0
        self._latest_delivered = max(self._latest_delivered, newest.number)
        return float(self.delivered - newest.delivered) / float(interval)

    def find_holes(self) -> None:
        while self._sacked_unjudged >= self._threshold:
            record = self._records[self._judged]
            self._judged += 1
            if record.fate == _DELIVERED:
                self._sacked_unjudged -= 1
            elif not record.is_resent:
                self._lose(record)

    def find_lost_resends(self) -> None:
        while not self._resent.is_empty():
            record = self._resent.first()
            overtaken_by = self._latest_delivered - record.number
            if record.fate == _IN_FLIGHT and overtaken_by < self._threshold:
                break
            self._lose(self._resent.pop())

    def lose_first(self) -> None:
        self._resent = _Line([])  # only SACKs can show a resend lost
        self._lose(self.first())

    def lose_all(self) -> None:
        """Give up on all that is not SACKed. Our receivers never take a SACK back."""
        outstanding = self._records[self._head :]
        for record in outstanding:
            self._lose(record)
        self._resent = _Line([])
        self._to_resend = _Line([record for record in outstanding if record.fate == _LOST])

    def _launch(self, record: Sent, now: i64) -> None:
        self.in_flight += record.end - record.seq
        self._transmissions += 1
        record.number, record.sent_tick = self._transmissions, now
        record.delivered, record.delivered_tick = self.delivered, self._delivered_tick
        record.flight_start_tick = self._flight_start_tick
        record.is_app_limited = self.delivered < self._app_limited_until

    def _deliver(self, record: Sent) -> None:
        length = record.end - record.seq
        if record.fate == _LOST:
            self.lost -= length
        else:
            self.in_flight -= length
        self.delivered += length
        record.fate = _DELIVERED
        if record.is_resent:
            self.is_ambiguous = True
        newest = self.newest
        if newest is None or record.number > newest.number:
            self.newest = record

    def _lose(self, record: Sent) -> None:
        if record.fate == _IN_FLIGHT:
            record.fate = _LOST
            self.in_flight -= record.end - record.seq
            self.lost += record.end - record.seq
            self._to_resend.push(record)

    def _index_of(self, seq: i64) -> i64:
        low = self._head
        high: i64 = len(self._records)
        while low < high:
            middle = (low + high) >> 1
            if self._records[middle].seq < seq:
                low = middle + 1
            else:
                high = middle
        return low
