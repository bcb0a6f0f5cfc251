"""The base of applications."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, Any

from mypy_extensions import mypyc_attr

from tickwire.components.self_message import TimerDriven
from tickwire.net.ip import IcmpError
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
        if self._world is None or not self._scope.is_open:
            raise RuntimeError(f"{self._label()} is not running. Open sockets from on_start() on")
        return self.host.udp.bind(self, None if port is None else index(port))

    def on_error(self, error: IcmpError, socket: UdpSocket) -> None:
        """Called when an ICMP error comes back for a datagram that `socket` sent."""
