"""The queue in front of a transmitter."""

from collections.abc import Iterable
from sys import getrefcount
from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import blame, world_of
from tickwire.components.component import Component
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.kernel.extensible import is_built_in
from tickwire.kernel.time import NEVER
from tickwire.kernel.timer import Timer
from tickwire.net.fifo import Fifo
from tickwire.net.packet import Packet
from tickwire.stats.statistics import Gauge, PacketCounter, Tally

ECN_BITS: Final = 3
DEFAULT_CAPACITY: Final = 1000  # Linux's txqueuelen


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Queue(Component):
    """A queue discipline. A subclass writes `enqueue` and `dequeue`; the counting is done here.

    Every packet passes through, also when the transmitter is idle. The one that is being
    transmitted has left the queue.
    """

    start_stage: ClassVar[int] = Stage.PHYSICAL_LAYER
    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._backlog: Backlog = Backlog(self)

    def enqueue(self, packet: Packet) -> Any:
        """Keep the packet, or `drop` it or another."""
        raise NotImplementedError(f"{type(self).__name__} needs an enqueue(packet) method")

    def dequeue(self) -> Packet | None:
        """Give up the next packet to send. Called only while it holds one."""
        raise NotImplementedError(f"{type(self).__name__} needs a dequeue() method")

    def flush(self) -> Iterable[Packet]:
        """Give up every packet, as the link is cut or the interface goes down."""
        packets: list[Packet] = []
        while self._backlog.length > len(packets) and (packet := self.dequeue()) is not None:
            packets.append(packet)
        return packets

    def retry_after(self, delay: Any) -> None:
        """Let `dequeue` return None although packets wait, and be asked again after `delay`."""
        self._backlog.retry_after(world_of(self).scheduler.scale.ticks(delay))

    def mark(self, packet: Packet) -> bool:
        """Mark a packet as having met congestion (RFC 3168), if its sender understands that."""
        if packet.tos & ECN_BITS:
            packet.tos |= ECN_BITS
            self._backlog.count_mark(packet)
        return packet.tos & ECN_BITS != 0

    def drop(self, packet: Packet, reason: str = "queue full") -> None:
        self._backlog.count_out(packet)
        packet.drop(self, reason)

    def _packets_held(self) -> i64:
        self._backlog.check_none_vanished()
        return self._backlog.length

    def _go_down(self, orderly: bool) -> None:
        self._backlog.through_size = -1
        for packet in self._backlog.empty():
            packet.drop(self, "queue down")


@mypyc_attr(serializable=True)
class Backlog:
    """The transmitter's side of a queue: it calls the discipline, and keeps its books."""

    def __init__(self, queue: Queue) -> None:
        self.length: i64 = 0
        self.through_size: i64 = -1  # of the largest packet that it is known to hand straight back
        self._queue: Queue = queue
        self._recorded_length: i64 = 0
        self._lengths: Gauge = queue.keep_statistic(Gauge("queue_length", ""))
        self._waits: Tally = queue.keep_statistic(Tally("queueing_time", "s", False))
        self._marks: PacketCounter | None = None
        self._retry: _Retry | None = None
        # Of a user's discipline, which may lose a packet or give up another queue's.
        self._held: dict[Packet, None] | None = None if is_built_in(type(queue)) else {}

    def lets_through(self, packet: Packet, now: i64) -> bool:
        """If the queue would hand a packet straight back, only count its wait."""
        if self.length or packet.size > self.through_size:
            return False
        packet.queued_tick = now
        self._waits.add_zero()
        return True

    def offer(self, packet: Packet, now: i64) -> None:
        if not self._queue._is_up:
            packet.drop(self._queue, "queue down")
            return
        packet.queued_tick, packet.is_queued = now, True
        self.length += 1
        if self._held is not None:
            self._held[packet] = None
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

    def count_out(self, packet: Packet) -> None:
        if not packet.is_queued:
            raise RuntimeError(
                f"{packet!r} has left the queue before. Remove each packet that it gives up"
            )
        if self._held is not None:
            if packet not in self._held:
                raise RuntimeError(f"{packet!r} waits in another queue. Make the list in __init__")
            del self._held[packet]
        packet.is_queued = False
        self.length -= 1

    def check_none_vanished(self) -> None:
        if self._held:
            # What only this dict refers to has as many references as a new key of one.
            vanished = _references(self._held).count(_references({Exception(): None})[0])
            if vanished:
                raise RuntimeError(
                    f"{self._queue.path} has let go of {vanished} packets without a word. Pass "
                    "each packet that it does not keep to self.drop()"
                )

    def record_length(self) -> None:
        """Apart from `offer` and `take`, so that a packet that need not wait is never counted."""
        if self.length != self._recorded_length:
            self._recorded_length = self.length
            self._lengths.set(float(self.length))

    def empty(self) -> list[Packet]:
        packets = list(self._queue.flush()) if self.length else []
        for packet in packets:
            self.count_out(packet)
        if self.length:
            raise RuntimeError(
                f"{self._queue.path} still holds {self.length} packets after flush(). A queue "
                "that holds packets back needs a flush() method that returns them all"
            )
        self.record_length()
        return packets

    def retry_after(self, ticks: i64) -> None:
        if self._retry is None:
            self._retry = _Retry(self._queue)
        self._retry.set_after(ticks)

    def count_mark(self, packet: Packet) -> None:
        if self._marks is None:
            self._marks = self._queue.keep_statistic(PacketCounter("marked", False))
        self._marks.add(packet.size)

    def _dequeue(self) -> Packet | None:
        if self.length == 0:
            return None
        try:
            packet = self._queue.dequeue()
            if packet is not None:
                self.count_out(packet)
            elif self.length and not (self._retry is not None and self._retry.pending):
                raise RuntimeError(
                    f"dequeue() returned None, but the queue holds {self.length} packets by the "
                    "ledger. Pass each packet that it does not keep to self.drop()"
                )
        except Exception as error:
            blame(self._queue, error)
            raise
        return packet


@mypyc_attr(serializable=True)
class _Retry(Timer):
    def __init__(self, queue: Queue) -> None:
        super().__init__(world_of(queue).scheduler, queue._scope, 0)
        self._interface: Any = queue.owner

    def fire(self) -> None:
        self._interface._serve_queue()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class LimitedQueue(Queue):
    """A queue with room for so many packets, bytes, or both. Given neither: 1,000 packets."""

    packet_capacity: int | None
    data_capacity: int | None
    overhead: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "packet_capacity": Param(None, "", "how many packets can wait", kind=int, minimum=0),
        "data_capacity": Param(
            None, "B", "how many bytes of IP packets can wait", kind=int, minimum=0
        ),
        "overhead": Param(0, "B", "what a packet takes up beyond its size", kind=int, minimum=0),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._most_packets: i64 = 0
        self._most_bytes: i64 = 0
        self._apply_parameters()

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        self._apply_parameters()

    def _apply_parameters(self) -> None:
        self._most_packets = self._most_bytes = NEVER
        if self.data_capacity is not None:
            self._most_bytes = self.data_capacity
        if self.packet_capacity is not None:
            self._most_packets = self.packet_capacity
        elif self.data_capacity is None:
            self._most_packets = self._default_capacity()

    def _default_capacity(self) -> i64:
        return DEFAULT_CAPACITY


def _references(keys: dict[Any, None]) -> list[int]:
    return list(map(getrefcount, keys))


def has_room(queue: LimitedQueue, fifo: Fifo, packet: Packet) -> bool:
    return fits(queue, fifo.count + 1, fifo.bytes + packet.size)


def fits(queue: LimitedQueue, packets: i64, size: i64) -> bool:
    return packets <= queue._most_packets and size + packets * queue.overhead <= queue._most_bytes


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class DropTailQueue(LimitedQueue):
    """First in, first out. A packet that finds it full is dropped."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._fifo: Fifo = Fifo()

    def enqueue(self, packet: Packet) -> Any:
        if has_room(self, self._fifo, packet):
            self._fifo.push(packet)
        else:
            self.drop(packet)

    def dequeue(self) -> Packet | None:
        return self._fifo.pop()

    def flush(self) -> Iterable[Packet]:
        return self._fifo.pop_all()

    def _apply_parameters(self) -> None:
        super()._apply_parameters()
        is_plain = self._is_up and type(self) is DropTailQueue and self._most_packets > 0
        self._backlog.through_size = self._most_bytes - self.overhead if is_plain else -1

    def _come_up(self) -> None:
        self._apply_parameters()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class DropHeadQueue(DropTailQueue):
    """First in, first out. When it is full, the oldest packets make room."""

    def enqueue(self, packet: Packet) -> Any:
        fifo = self._fifo
        fifo.push(packet)
        while not fits(self, fifo.count, fifo.bytes) and (oldest := fifo.pop()) is not None:
            self.drop(oldest)
