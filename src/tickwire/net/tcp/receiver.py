"""The receiving half of a connection: reassembly, the window, and what goes into an ACK."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.net.tcp.segment import (
    ABSENT,
    CONGESTION_EXPERIENCED,
    CWR,
    ECE,
    FIN,
    MAX_UNSCALED_WINDOW,
    Chunk,
    Segment,
)

if TYPE_CHECKING:
    from tickwire.net.tcp.socket import TcpSocket

_MAX_SACK_BLOCKS: Final = 4


@mypyc_attr(serializable=True)
class Islands:
    """The stretches that have arrived beyond a gap, in order, and which of them grew last."""

    def __init__(self) -> None:
        self._bounds: list[int] = []  # a start, its end, the next start and so on
        self._recent: list[int] = []  # a number within each, the latest first

    def is_empty(self) -> bool:
        return len(self._bounds) == 0

    def add(self, start: i64, end: i64) -> None:
        low, high = self._count_below(start), self._count_below(end + 1)
        # A bound that falls inside an island, or touches one, is not a bound any more.
        new: list[int] = [] if low & 1 else [start]
        if not high & 1:
            new.append(end)
        self._bounds[low:high] = new
        first, last = self._bounds[low & ~1], self._bounds[low | 1]
        others = [seq for seq in self._recent if not first <= seq < last]
        self._recent = [start, *others[: _MAX_SACK_BLOCKS - 1]]

    def reach(self, position: i64) -> i64:
        """Remove the islands that join on to `position`, and return where the last one ends."""
        count = (self._count_below(position + 1) + 1) & ~1
        if count:
            position = max(position, i64(self._bounds[count - 1]))
            del self._bounds[:count]
            self._recent = [seq for seq in self._recent if seq > position]
        return position

    def blocks(self, most: i64) -> list[tuple[int, int]]:
        """Return SACK blocks, the latest first (RFC 2018, 4)."""
        ends = [self._count_below(seq + 1) for seq in self._recent[:most]]
        return [(self._bounds[end - 1], self._bounds[end]) for end in ends]

    def _count_below(self, seq: i64) -> i64:
        low: i64 = 0
        high: i64 = len(self._bounds)
        while low < high:
            middle = (low + high) >> 1
            if self._bounds[middle] < seq:
                low = middle + 1
            else:
                high = middle
        return low


@mypyc_attr(serializable=True)
class Receiver:
    def __init__(self, socket: TcpSocket, capacity: i64, acks_full_pairs: bool) -> None:
        self.next: i64 = 0  # RFC 9293's RCV.NXT
        self.window_end: i64 = 0
        self.acked: i64 = 0  # the latest that the peer was told
        self.is_ack_due: bool = False
        self.mss: i64 = 0
        self.shift: i64 = 0
        self.timestamp: i64 = ABSENT  # the one to echo; ABSENT if the option is off
        self.echoes_exactly: bool = False
        self.islands: Islands | None = None
        self._socket: TcpSocket = socket
        self._capacity: i64 = capacity
        self._acks_full_pairs: bool = acks_full_pairs
        self._ack_interval: i64 = 0  # so many bytes are acknowledged at once
        self._fin: i64 = ABSENT
        self._handed: i64 = 0  # how far the application has been given the stream
        self._chunks: list[Chunk] = []  # not yet handed over, by their starts
        self._is_marked: bool = False

    def open(self, syn: Segment, mss: i64, shift: i64) -> None:
        self.next = self.acked = self._handed = self.window_end = syn.seq + 1
        self.mss, self.shift = mss, shift
        self._capacity = min(self._capacity, MAX_UNSCALED_WINDOW << shift)
        if self._capacity < 2 * mss:  # a second segment cannot come
            self._ack_interval = min(mss, self._capacity)
        else:
            self._ack_interval = 2 * mss if self._acks_full_pairs else mss + 1

    def has_ended(self) -> bool:
        return self._fin != ABSENT and self.next > self._fin

    def data_end(self) -> i64:
        return self._fin if self.has_ended() else self.next

    def is_acceptable(self, segment: Segment) -> bool:
        if segment.content_size:
            return (
                segment.end() > self.next and segment.seq + segment.content_size <= self.window_end
            )
        return self.next <= segment.seq <= max(self.window_end, self.next) + 1

    def changes_echo(self, segment: Segment) -> bool:
        """Whether what came before it needs an ACK of its own (RFC 8257, 3.2)."""
        is_changed = self.echoes_exactly and _is_marked(segment) != self._is_marked
        return is_changed and self.acked < self.next

    def take(self, segment: Segment) -> None:
        """Take in an acceptable segment that has data or a FIN."""
        if self.echoes_exactly:
            self.is_ack_due = self.is_ack_due or _is_marked(segment) != self._is_marked
            self._is_marked = _is_marked(segment)
        elif _is_marked(segment) or segment.flags & CWR:
            self._is_marked = _is_marked(segment)
        if segment.content is not None:
            self._keep_chunks(segment.content)
        if segment.flags & FIN:
            self._fin, self.is_ack_due = segment.seq + segment.content_size, True
        islands = self.islands
        if segment.seq > self.next:
            if islands is None:
                islands = self.islands = Islands()
            islands.add(segment.seq, segment.end())
            self.is_ack_due = True
        elif islands is not None:
            self.next, self.is_ack_due = islands.reach(segment.end()), True
            if islands.is_empty():
                self.islands = None
        else:
            self.next = segment.end()
            # One byte may be a probe of the window.
            if self.next - self.acked >= self._ack_interval or segment.content_size == 1:
                self.is_ack_due = True

    def hand_over(self) -> None:
        """Give the socket what has come in order. An object waits for its last byte."""
        end, chunks, socket = self.data_end(), self._chunks, self._socket
        done: i64 = 0
        while done < len(chunks) and chunks[done].start < end:
            chunk = chunks[done]
            if chunk.start > self._handed:
                socket.take(None, chunk.start - self._handed)
                self._handed = chunk.start
            if chunk.end > end:
                end = self._handed
                break
            done += 1
            if chunk.end > self._handed:  # else it is a duplicate
                self._handed = chunk.end
                socket.take(chunk.content, chunk.end - chunk.start)
        if done:
            del chunks[:done]
        if end > self._handed:
            size, self._handed = end - self._handed, end
            socket.take(None, size)

    def is_update_due(self) -> bool:
        """Whether reading has made so much room that the peer should hear of it now."""
        window = self.window_end - self.next
        return not self.has_ended() and self._room() >= max(2 * window, self._least_step())

    def fill_in(self, segment: Segment) -> None:
        """Make a segment an ACK."""
        room = self._room()
        is_worth_telling = self.next + room - self.window_end >= self._least_step()
        if room == self._capacity or is_worth_telling:
            self.window_end = self.next + room
        segment.ack = self.acked = self.next
        window = max(self.window_end - self.next, i64(0))
        segment.window, segment.window_shift = window >> self.shift << self.shift, self.shift
        if self._is_marked:
            segment.flags |= ECE
        self.is_ack_due = False

    def _room(self) -> i64:
        return self._capacity - self._socket.unread

    def _least_step(self) -> i64:
        """A window that opened by less would draw small segments (RFC 9293, 3.8.6.2.2)."""
        return min(self.mss, (self._capacity + 1) >> 1)

    def _keep_chunks(self, arrivals: list[Chunk]) -> None:
        chunks = self._chunks
        for chunk in arrivals:
            low: i64 = 0
            high: i64 = len(chunks)
            while low < high:
                middle = (low + high) >> 1
                if chunks[middle].start < chunk.start:
                    low = middle + 1
                else:
                    high = middle
            if low == len(chunks) or chunks[low].start != chunk.start:
                chunks.insert(low, chunk)


def _is_marked(segment: Segment) -> bool:
    return segment.tos & CONGESTION_EXPERIENCED == CONGESTION_EXPERIENCED
