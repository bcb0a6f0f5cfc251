"""CoDel (RFC 8289) and FQ-CoDel (RFC 8290).

Left out: FQ-CoDel's limit on queues, as each 32-bit hash has its own, and `ce_threshold`.
"""

import math
from collections import deque
from collections.abc import Iterable
from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.components.param import Param
from tickwire.net.fifo import Fifo
from tickwire.net.hop import flow_key_of
from tickwire.net.packet import Packet
from tickwire.net.queue import LimitedQueue, fits, has_room

_NOT_ABOVE: Final = -1


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class _DelayControlled(LimitedQueue):
    target: float
    interval: float
    use_ecn: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "target": Param("5ms", "s", "the standing delay that it accepts", minimum=0),
        "interval": Param(
            "100ms", "s", "how long the delay may stay above the target", minimum=1e-9
        ),
        "use_ecn": Param(
            False, "", "whether it marks the packets that allow it, and drops the rest"
        ),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._largest_packet: i64 = 0


@mypyc_attr(serializable=True)
class _ControlledLine:
    """A line of packets, and the state of CoDel's control loop for it."""

    def __init__(self, queue: _DelayControlled) -> None:
        self.fifo: Fifo = Fifo()
        self.deficit: i64 = 0
        self.is_listed: bool = False
        self._queue: _DelayControlled = queue
        self._patience_ends: i64 = _NOT_ABOVE
        self._is_dropping: bool = False
        self._next_drop: i64 = 0
        self._drops: i64 = 0
        self._drops_at_entry: i64 = 0

    def push(self, packet: Packet) -> None:
        self.fifo.push(packet)
        self._queue._largest_packet = max(self._queue._largest_packet, packet.size)

    def pop(self) -> Packet | None:
        queue, now = self._queue, world_of(self._queue).scheduler.now
        while (packet := self.fifo.pop()) is not None:
            if not self._has_waited_too_long(packet, now):
                self._is_dropping = False
                return packet
            if not self._is_dropping:
                self._start_dropping(now)
            elif now >= self._next_drop:
                self._drops += 1
                self._next_drop += self._gap()
            else:
                return packet
            if queue.use_ecn and queue.mark(packet):
                return packet
            queue.drop(packet, "delay above target")
        self._is_dropping, self._patience_ends = False, _NOT_ABOVE
        return None

    def is_at_rest(self, now: i64) -> bool:
        """Tell whether it is empty and remembers nothing that a new line would not."""
        return not self.is_listed and (self._drops == 0 or not self._dropped_lately(now))

    def _has_waited_too_long(self, packet: Packet, now: i64) -> bool:
        queue, scale = self._queue, world_of(self._queue).scheduler.scale
        is_quick = now - packet.queued_tick < scale.round(queue.target)
        if is_quick or self.fifo.bytes <= queue._largest_packet:
            self._patience_ends = _NOT_ABOVE
        elif self._patience_ends == _NOT_ABOVE:
            self._patience_ends = now + scale.round(queue.interval)
        else:
            return now >= self._patience_ends
        return False

    def _start_dropping(self, now: i64) -> None:
        # The rate that last controlled the queue is a good start, if that was not long ago.
        earlier = self._drops - self._drops_at_entry
        self._drops = earlier if earlier > 1 and self._dropped_lately(now) else 1
        self._drops_at_entry = self._drops
        self._is_dropping, self._next_drop = True, now + self._gap()

    def _dropped_lately(self, now: i64) -> bool:
        scale = world_of(self._queue).scheduler.scale
        return now - self._next_drop < scale.round(16.0 * self._queue.interval)

    def _gap(self) -> i64:
        scale = world_of(self._queue).scheduler.scale
        return scale.round(self._queue.interval / math.sqrt(float(self._drops)))


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class CoDelQueue(_DelayControlled):
    """Drops at the head, ever faster, while the delay stays above `target`. Room: 1,000 packets."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._line: _ControlledLine = _ControlledLine(self)

    def enqueue(self, packet: Packet) -> Any:
        if has_room(self, self._line.fifo, packet):
            self._line.push(packet)
        else:
            self.drop(packet)

    def dequeue(self) -> Packet | None:
        return self._line.pop()

    def flush(self) -> Iterable[Packet]:
        line, self._line = self._line, _ControlledLine(self)
        return line.fifo.pop_all()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class FqCoDelQueue(_DelayControlled):
    """A CoDel for each flow, served in turn, new flows first.

    The flows share its room, 10,240 packets by default. When that is full, the fattest loses.
    """

    quantum: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "quantum": Param(1514, "B", "what a flow may send in its turn", kind=int, minimum=1),
        "use_ecn": _DelayControlled.PARAMS["use_ecn"].with_default(True),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._lines: dict[int, _ControlledLine] = {}
        self._new: deque[_ControlledLine] = deque()
        self._old: deque[_ControlledLine] = deque()
        self._bytes: i64 = 0
        self._tidy_at: i64 = 1024

    def enqueue(self, packet: Packet) -> Any:
        line = self._line_of(packet)
        line.push(packet)
        self._bytes += packet.size
        if not line.is_listed:
            line.is_listed, line.deficit = True, self.quantum
            self._new.append(line)
        while not fits(self, self._backlog.length, self._bytes):
            self._shorten_fattest()

    def dequeue(self) -> Packet | None:
        while self._new or self._old:
            turns = self._new or self._old
            line = turns[0]
            if line.deficit > 0:
                self._bytes -= line.fifo.bytes
                packet = line.pop()
                self._bytes += line.fifo.bytes
                if packet is not None:
                    line.deficit -= packet.size
                    return packet
                # A new flow that runs dry joins the old ones, or it could jump the line for ever.
                line.is_listed = turns is self._new
            else:
                line.deficit += self.quantum
            turns.popleft()
            if line.is_listed:
                self._old.append(line)
        return None

    def flush(self) -> Iterable[Packet]:
        packets = [packet for line in self._lines.values() for packet in line.fifo.pop_all()]
        self._lines, self._new, self._old, self._bytes = {}, deque(), deque(), 0
        return packets

    def _line_of(self, packet: Packet) -> _ControlledLine:
        flow: int = flow_key_of(packet)
        line = self._lines.get(flow)
        if line is None:
            if len(self._lines) >= self._tidy_at:
                now = world_of(self).scheduler.now
                self._lines = {
                    key: old for key, old in self._lines.items() if not old.is_at_rest(now)
                }
                self._tidy_at = max(self._tidy_at, 2 * len(self._lines))
            line = self._lines[flow] = _ControlledLine(self)
        return line

    def _shorten_fattest(self) -> None:
        """Drop up to half of the fattest flow, 64 packets at most, so that the search is rare."""
        fattest = max([line.fifo for line in self._lines.values()], key=_bytes)
        for _ in range(max(1, min(64, int(fattest.count) // 2))):
            packet = fattest.pop()
            assert packet is not None
            self._bytes -= packet.size
            self.drop(packet)

    def _default_capacity(self) -> i64:
        return 10_240


def _bytes(fifo: Fifo) -> int:
    return fifo.bytes
