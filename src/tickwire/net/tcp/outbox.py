"""What an application has written and TCP has not yet sent."""

from typing import Any

from mypy_extensions import i64, mypyc_attr

from tickwire.net.tcp.scoreboard import Sent
from tickwire.net.tcp.segment import Chunk


@mypyc_attr(serializable=True)
class Outbox:
    """Has no limit: counted bytes take no memory, and real ones are the application's already."""

    def __init__(self, start: i64) -> None:
        self.end: i64 = start
        self._writes: list[Chunk] = []
        self._head: i64 = 0

    def write(self, content: Any, size: i64, is_bytes: bool, now: i64) -> None:
        self._writes.append(Chunk(self.end, self.end + size, content, is_bytes, now))
        self.end += size

    def cut(self, seq: i64, size: i64) -> Sent:
        """Take the next `size` bytes, which start at `seq`, for one segment."""
        record = Sent(seq, size)
        position = seq
        while position < record.end:
            write = self._writes[self._head]
            if position == seq:
                record.written_tick = write.tick
            stop = min(write.end, record.end)
            if write.content is not None:
                if record.chunks is None:
                    record.chunks = []
                record.chunks.append(_piece(write, position, stop))
            if stop == write.end:
                self._drop_first()
            position = stop
        return record

    def _drop_first(self) -> None:
        self._head += 1
        if 2 * self._head >= len(self._writes):
            self._writes, self._head = self._writes[self._head :], 0


def _piece(write: Chunk, start: i64, end: i64) -> Chunk:
    """Real bytes are sliced. An object goes whole with each segment that has a part of it."""
    if write.is_bytes:
        return Chunk(start, end, write.bytes_between(start, end), True, write.tick)
    return write
