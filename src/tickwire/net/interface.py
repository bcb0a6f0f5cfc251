"""What the interfaces at the ends of links share: a queue and a transmitter."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.components.self_message import SelfMessage, TimerDriven
from tickwire.components.stage import Stage
from tickwire.components.world import World
from tickwire.net.address import Address
from tickwire.net.link import Channel
from tickwire.net.packet import Packet
from tickwire.net.queue import Backlog, Queue
from tickwire.stats.statistics import PacketCounter

if TYPE_CHECKING:
    from tickwire.net.host import Host


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Tap:
    """Watches the frames of the interfaces whose `_tap` it is."""

    def sent(self, interface: Interface, packet: Packet, tick: i64) -> None:
        """Called for each frame that starts to be sent."""

    def received(self, interface: Interface, packet: Packet, tick: i64) -> None:
        """Called for each intact frame that arrives."""


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Interface(TimerDriven):
    """Sends one frame at a time from its queue. Only a frame that has to wait costs a timer."""

    mtu: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "mtu": Param(1500, "B", "the largest IP packet that a frame holds", kind=int, minimum=28),
    }
    start_stage: ClassVar[int] = Stage.LINK_LAYER
    kind: ClassVar[str] = ""  # "ppp" or "eth"

    def __init__(self, queue: Queue, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._framing_size: i64 = 0
        self._tap: Tap | None = None
        self.queue: Queue = self.add_part("queue", queue)
        self._backlog: Backlog = queue._backlog
        self.host: Host
        self.address: Address | None = None
        self.channel: Channel | None = None
        self._transmitted: PacketCounter = self.keep_statistic(PacketCounter("transmitted", False))
        self._frame: Packet | None = None  # the latest; still being sent until _busy_until
        self._busy_until: i64 = 0
        self._next_frame: SelfMessage

    def send(self, packet: Packet) -> None:
        channel = self.channel
        if not self._is_up:
            packet.drop(self, "interface down")
        elif channel is None or channel.is_cut:
            packet.drop(self, "link cut")
        else:
            self._backlog.offer(packet, self._next_frame.scheduler.now)
            self._serve_queue()

    def process(self, data: Any, port: Any) -> None:
        packet: Packet = data
        if packet.is_corrupt:
            packet.drop(self, "bit error")
            return
        if self._tap is not None:
            self._tap.received(self, packet, self._next_frame.scheduler.now)
        self._accept(packet)

    def process_when_down(self, data: Any, port: Any) -> None:
        data.drop(self, "interface down")

    def on_timer(self, kind: str) -> None:
        self._serve_queue()

    def abandon_frames(self, reason: str) -> None:
        self._abort_frame(reason)
        for packet in self._backlog.empty():
            packet.drop(self, reason)

    def _accept(self, packet: Packet) -> None:
        self.host.ip.accept(packet)

    def _serve_queue(self) -> None:
        now, backlog = self._next_frame.scheduler.now, self._backlog
        while self._busy_until <= now and (packet := backlog.take(now)) is not None:
            self._transmit(packet, now)
        # A shaping queue may hold packets back from an idle transmitter. It calls this again.
        if backlog.length and self._busy_until > now and not self._next_frame.pending:
            self._next_frame.schedule("NEXT", self._busy_until)
        backlog.record_length()

    def _transmit(self, packet: Packet, start: i64) -> None:
        channel, scheduler = self.channel, self._next_frame.scheduler
        assert channel is not None
        size = packet.size + self._framing_size
        self._frame = packet
        self._busy_until = scheduler.after(channel.duration(size), start)
        self._transmitted.add(size)
        if self._tap is not None:
            self._tap.sent(self, packet, start)
        packet.is_corrupt = channel.corrupts(size)
        packet.scope, packet.receiver = channel.wire, channel.receiver
        scheduler.schedule(packet, scheduler.after(channel.delay_ticks, self._busy_until))

    def _abort_frame(self, reason: str) -> None:
        now = self._next_frame.scheduler.now
        self._next_frame.cancel()
        if self._frame is not None and self._busy_until > now:
            self._frame.cancel()
            self._frame.drop(self, reason)
            self._busy_until = now
        self._frame = None

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        # As in INET, a frame that ends at some instant makes room for one that arrives at it.
        self._next_frame = SelfMessage(self, -1)

    def _go_down(self, orderly: bool) -> None:
        if not orderly:
            self.abandon_frames("interface down")
            return
        # What the layers above handed over at this very instant are their last words.
        now, frame = self._next_frame.scheduler.now, self._frame
        if frame is None or frame.queued_tick < now:
            self._abort_frame("interface down")
        for packet in self._backlog.empty():
            if packet.queued_tick < now:
                packet.drop(self, "interface down")
            else:
                self._transmit(packet, max(now, self._busy_until))
