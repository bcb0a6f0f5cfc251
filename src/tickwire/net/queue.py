"""The queue in front of a transmitter."""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import blame, world_of
from tickwire.components.component import Component
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.net.packet import Packet
from tickwire.stats.statistics import Gauge, Tally


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Queue(Component):
    """A queue discipline. A subclass writes `enqueue` and `dequeue`; the counting is done here.

    Every packet passes through, also when the transmitter is idle. The one that is being
    transmitted has left the queue.
    """

    start_stage: ClassVar[int] = Stage.PHYSICAL_LAYER

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._backlog: Backlog = Backlog(self)

    def enqueue(self, packet: Packet) -> None:
        """Keep the packet, or `drop` it or another."""
        raise NotImplementedError(f"{type(self).__name__} needs an enqueue(packet) method")

    def dequeue(self) -> Packet | None:
        """Give up the next packet to send. Called only while it holds one."""
        raise NotImplementedError(f"{type(self).__name__} needs a dequeue() method")

    def drop(self, packet: Packet, reason: str = "queue full") -> None:
        self._backlog.length -= 1
        packet.drop(self, reason)

    def _packets_held(self) -> i64:
        return self._backlog.length

    def _go_down(self, orderly: bool) -> None:
        for packet in self._backlog.empty():
            packet.drop(self, "queue down")


@mypyc_attr(serializable=True)
class Backlog:
    """The transmitter's side of a queue: it calls the discipline, and keeps its books."""

    def __init__(self, queue: Queue) -> None:
        self.length: i64 = 0
        self._queue: Queue = queue
        self._recorded_length: i64 = 0
        self._lengths: Gauge = queue.keep_statistic(Gauge("queue_length", ""))
        self._waits: Tally = queue.keep_statistic(Tally("queueing_time", "s", False))

    def offer(self, packet: Packet, now: i64) -> None:
        if not self._queue._is_up:
            packet.drop(self._queue, "queue down")
            return
        packet.queued_tick = now
        self.length += 1
        try:
            self._queue.enqueue(packet)
        except Exception as error:
            blame(self._queue, error)
            raise

    def take(self, now: i64) -> Packet | None:
        packet = self._dequeue()
        if packet is not None:
            wait = now - packet.queued_tick
            self._waits.add(world_of(self._queue).scheduler.scale.seconds(wait) if wait else 0.0)
        return packet

    def record_length(self) -> None:
        """Apart from `offer` and `take`, so that a packet that need not wait is never counted."""
        if self.length != self._recorded_length:
            self._recorded_length = self.length
            self._lengths.set(float(self.length))

    def empty(self) -> list[Packet]:
        packets = []
        while (packet := self._dequeue()) is not None:
            packets.append(packet)
        self.record_length()
        return packets

    def _dequeue(self) -> Packet | None:
        if self.length == 0:
            return None
        try:
            packet = self._queue.dequeue()
            if packet is not None:
                self.length -= 1
            elif self.length:
                raise RuntimeError(
                    f"dequeue() returned None, but the queue holds {self.length} packets by the "
                    "ledger. Pass each packet that it does not keep to self.drop()"
                )
        except Exception as error:
            blame(self._queue, error)
            raise
        return packet


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class DropTailQueue(Queue):
    """First in, first out. A packet that finds it full is dropped."""

    packet_capacity: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "packet_capacity": Param(100, "", "how many packets can wait", kind=int, minimum=0),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._ring: list[Packet | None] = [None]  # its length is a power of two, _mask + 1
        self._head: i64 = 0
        self._count: i64 = 0
        self._mask: i64 = 0

    def enqueue(self, packet: Packet) -> None:
        if self._count >= self.packet_capacity:
            self.drop(packet)
            return
        ring = self._ring
        if self._count > self._mask:
            ring = self._ring = ring[self._head :] + ring[: self._head] + [None] * len(ring)
            self._head, self._mask = 0, len(ring) - 1
        ring[(self._head + self._count) & self._mask] = packet
        self._count += 1

    def dequeue(self) -> Packet | None:
        if self._count == 0:
            return None
        ring, head = self._ring, self._head
        packet = ring[head]
        ring[head] = None
        self._head = (head + 1) & self._mask
        self._count -= 1
        return packet
