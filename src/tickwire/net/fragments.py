"""IPv4 fragmentation and reassembly (RFC 791)."""

from typing import TYPE_CHECKING

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import (
    world_of,
)
from tickwire.kernel.timer import Timer
from tickwire.net.packet import IP_HEADER_SIZE, Fragment, Packet

if TYPE_CHECKING:
    from tickwire.net.host import Host


def split(packet: Packet, mtu: i64, host: Host) -> list[Fragment]:
    """Consume `packet`, and return fragments that fit `mtu`."""
    packet.consume(host)
    length, step = packet.size - IP_HEADER_SIZE, (mtu - IP_HEADER_SIZE) // 8 * 8
    return [
        Fragment(host, packet, offset, min(step, length - offset))
        for offset in range(0, int(length), int(step))
    ]


@mypyc_attr(serializable=True)
class Reassembly(Timer):
    """The fragments of one packet that a host has so far, and the timer that gives up on it."""

    def __init__(self, host: Host, whole: Packet) -> None:
        super().__init__(world_of(host).scheduler, host._scope, 0)
        self.fragments: list[Fragment] = []
        self._host: Host = host
        self._whole: Packet = whole
        self._missing: i64 = whole.size - IP_HEADER_SIZE
        self.reschedule(host.fragment_timeout)

    def add(self, fragment: Fragment) -> bool:
        """Keep a fragment. If it was the last, consume all and return True."""
        self.fragments.append(fragment)
        self._missing -= fragment.size - IP_HEADER_SIZE
        if self._missing:
            return False
        self.cancel()
        for piece in self.fragments:
            piece.consume(self._host)
        return True

    def fire(self) -> None:
        self._host.ip.give_up(self._whole, "reassembly timed out")
