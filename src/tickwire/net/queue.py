"""The queue in front of a transmitter."""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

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
        self._waiting: i64 = 0
        self._length: Gauge = self.keep_statistic(Gauge("queue_length", ""))
        self._wait: Tally = self.keep_statistic(Tally("queueing_time", "s", False))

    def enqueue(self, packet: Packet) -> None:
        """Keep the packet, or `drop` it or another."""
        raise NotImplementedError(f"{type(self).__name__} needs an enqueue(packet) method")

    def dequeue(self) -> Packet | None:
        """Give up the next packet to send. Called only while it holds one."""
        raise NotImplementedError(f"{type(self).__name__} needs a dequeue() method")

    def drop(self, packet: Packet, reason: str = "queue full") -> None:
        self._waiting -= 1
        packet.drop(self, reason)

    def packets_held(self) -> i64:
        return self._waiting

    def offer(self, packet: Packet, now: i64) -> None:
        if not self._is_up:
            packet.drop(self, "queue down")
            return
        packet.queued_tick = now
        self._waiting += 1
        try:
            self.enqueue(packet)
        except Exception as error:
            self.blame(error)
            raise

    def take(self, now: i64) -> Packet | None:
        packet = self._next()
        if packet is not None:
            self._wait.add(self._wait.recorder.scheduler.scale.seconds(now - packet.queued_tick))
        return packet

    def record_length(self) -> None:
        """Apart from `offer` and `take`, so that a packet that need not wait is never counted."""
        self._length.set(float(self._waiting))

    def empty(self) -> list[Packet]:
        packets = []
        while (packet := self._next()) is not None:
            packets.append(packet)
        self.record_length()
        return packets

    def _next(self) -> Packet | None:
        if self._waiting == 0:
            return None
        try:
            packet = self.dequeue()
            if packet is not None:
                self._waiting -= 1
            elif self._waiting:
                raise RuntimeError(
                    f"dequeue() returned None, but the queue holds {self._waiting} packets by the "
                    "ledger. Pass each packet that it does not keep to self.drop()"
                )
        except Exception as error:
            self.blame(error)
            raise
        return packet

    def _go_down(self, orderly: bool) -> None:
        for packet in self.empty():
            packet.drop(self, "queue down")


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class DropTailQueue(Queue):
    """First in, first out. A packet that finds it full is dropped."""

    packet_capacity: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "packet_capacity": Param(100, "", "how many packets can wait", kind=int, minimum=0),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._ring: list[Packet | None] = [None]  # its length is a power of two
        self._head: i64 = 0
        self._count: i64 = 0

    def enqueue(self, packet: Packet) -> None:
        if self._count >= self.packet_capacity:
            self.drop(packet)
            return
        ring = self._ring
        if self._count == len(ring):
            ring = self._ring = ring[self._head :] + ring[: self._head] + [None] * len(ring)
            self._head = 0
        ring[(self._head + self._count) & (len(ring) - 1)] = packet
        self._count += 1

    def dequeue(self) -> Packet | None:
        if self._count == 0:
            return None
        ring, head = self._ring, self._head
        packet = ring[head]
        ring[head] = None
        self._head = (head + 1) & (len(ring) - 1)
        self._count -= 1
        return packet
