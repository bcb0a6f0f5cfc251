"""The base of applications."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, Any

from mypy_extensions import mypyc_attr

from tickwire.components.self_message import TimerDriven
from tickwire.net.ip import IcmpError
from tickwire.net.packet import Packet
from tickwire.net.udp import UdpSocket
from tickwire.stats.statistics import PacketCounter, Tally

if TYPE_CHECKING:
    from tickwire.net.host import Host


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Application(TimerDriven):
    """A program on a host. Open sockets in `on_start`; arrivals come to `process(packet, socket)`.

    A packet has `content`, `content_size`, `source` and `source_port`.
    """

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.host: Host
        self._sent: PacketCounter = self.keep_statistic(PacketCounter("packet_sent"))
        self._received: PacketCounter = self.keep_statistic(PacketCounter("packet_received"))
        self._delay: Tally = self.keep_statistic(Tally("end_to_end_delay", "s"))

    def open_socket(self, port: Any = None) -> UdpSocket:
        """Bind a UDP port, or any free one."""
        self.world()
        if not self.scope.is_open:
            raise RuntimeError(f"{self.path} is down, so it cannot open a socket")
        return self.host.udp.bind(self, None if port is None else index(port))

    def on_error(self, error: IcmpError, socket: UdpSocket) -> None:
        """Called when an ICMP error comes back for a datagram that `socket` sent."""

    def note_sent(self, packet: Packet) -> None:
        self._sent.add(packet.content_size)
        if self.scope.is_traced:
            port = packet.destination_port
            self.trace("send", "", f"{packet.content_size}B to {packet.destination.name}:{port}")

    def deliver(self, packet: Packet, socket: UdpSocket) -> None:
        if self._is_up:
            scheduler = self.world().scheduler
            packet.consume(self)
            self._received.add(packet.content_size)
            self._delay.add(scheduler.scale.seconds(scheduler.now - packet.content_tick))
            if packet.flow is not None:
                packet.flow.count_delivered(packet.content_size, packet.sent_tick, scheduler.now)
        else:
            # Here and not in process_when_down, so that an override cannot upset the ledger.
            packet.drop(self, "application down")
            self.host.ip.report(packet, "port unreachable")
        self.receive(packet, socket)

    def deliver_error(self, error: IcmpError, socket: UdpSocket) -> None:
        self.trace("on_error", "", f"{error.reason}, says {error.reporter}")
        try:
            self.on_error(error, socket)
        except Exception as raised:
            self.blame(raised)
            raise
