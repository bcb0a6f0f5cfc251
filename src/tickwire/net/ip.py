"""IPv4 (RFC 791) and its ICMP errors (RFC 792).

Left out: options, broadcast, multicast, redirects and any limit on the rate of ICMP errors.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import (
    world_of,
)
from tickwire.net.address import Address
from tickwire.net.fragments import Reassembly, split
from tickwire.net.icmp import TYPES_AND_CODES
from tickwire.net.icmp import IcmpError as IcmpError
from tickwire.net.interface import Interface
from tickwire.net.packet import ICMP, IP_HEADER_SIZE, TCP, UDP, Fragment, Packet

if TYPE_CHECKING:
    from tickwire.net.host import Host

# Two IP headers, the ICMP header, and the first eight bytes of the packet at fault.
_ICMP_ERROR_SIZE: Final = 2 * IP_HEADER_SIZE + 8 + 8


@mypyc_attr(serializable=True)
class Ip:
    """One host's network layer."""

    def __init__(self, host: Host) -> None:
        self._host: Host = host
        self._identification: i64 = 0
        self._next_hops: dict[Address, Interface] = {}
        self._reassemblies: dict[Packet, Reassembly] = {}

    def send(self, packet: Packet) -> None:
        """Send a packet of this host's own."""
        host = self._host
        packet.identification = self._identification = (self._identification + 1) & 0xFFFF
        if packet.time_to_live == 0:
            packet.time_to_live = host.time_to_live
        if packet.destination.host is host:
            world = world_of(host)
            packet.scope, packet.receiver = world.scope, host
            world.scheduler.schedule(packet, world.scheduler.now)
            return
        interface = self._route(packet.destination)
        if interface is None:
            packet.source = host.loopback()
            self.reject(packet, "no route")
        else:
            assert interface.address is not None
            packet.source = interface.address
            self._output(packet, interface)

    def accept(self, packet: Packet) -> None:
        """Deliver or forward a packet that has arrived."""
        host = self._host
        if packet.destination.host is host:
            self._deliver(packet)
        elif not host.forwarding:
            packet.drop(host, "not forwarding")
        elif (interface := self._route(packet.destination)) is None:
            self.reject(packet, "no route")
        elif packet.time_to_live <= 1:
            self.reject(packet, "time to live exceeded")
        else:
            packet.time_to_live -= 1
            self._output(packet, interface)

    def reject(self, packet: Packet, reason: str) -> None:
        """Drop a packet and tell its sender."""
        packet.drop(self._host, reason)
        self.report(packet, reason)

    def report(self, packet: Packet, reason: str) -> None:
        """Send an ICMP error, but not about an error or a later fragment (RFC 1122, 3.2.2)."""
        quoted = packet
        if isinstance(packet, Fragment):
            if packet.offset:
                return
            packet = packet.whole
        if packet.protocol != ICMP:
            error = Packet(self._host, ICMP, packet.source, _ICMP_ERROR_SIZE)
            kind, code = TYPES_AND_CODES[reason]
            error.content = IcmpError(
                reason,
                self._host.path,
                packet.protocol,
                packet.destination,
                packet.source_port,
                packet.destination_port,
                kind,
                code,
                quoted,
            )
            self.send(error)

    def give_up(self, whole: Packet, reason: str) -> None:
        """Drop the fragments of a packet that is not going to be complete."""
        for fragment in self._reassemblies.pop(whole).fragments:
            fragment.drop(self._host, reason)
            if self._host.is_up:
                self.report(fragment, reason)

    def go_down(self) -> None:
        for whole in list(self._reassemblies):
            self.give_up(whole, "host down")

    def packets_held(self) -> i64:
        return sum([len(reassembly.fragments) for reassembly in self._reassemblies.values()])

    def forget_routes(self) -> None:
        self._next_hops.clear()

    def _route(self, destination: Address) -> Interface | None:
        interface = self._next_hops.get(destination)
        if interface is None:
            interface = self._host.internet.routes.next_hop(self._host, destination.host)
            if interface is not None:
                self._next_hops[destination] = interface
        return interface

    def _output(self, packet: Packet, interface: Interface) -> None:
        if packet.size <= interface.mtu:
            interface.send(packet)
        elif packet.dont_fragment:
            self.reject(packet, "fragmentation needed")
        else:
            for fragment in split(packet, interface.mtu, self._host):
                interface.send(fragment)

    def _deliver(self, packet: Packet) -> None:
        if isinstance(packet, Fragment):
            reassembly = self._reassemblies.get(packet.whole)
            if reassembly is None:
                reassembly = self._reassemblies[packet.whole] = Reassembly(self._host, packet.whole)
            if not reassembly.add(packet):
                return
            packet = packet.whole
            del self._reassemblies[packet]
        if packet.protocol == UDP:
            self._host.udp.deliver(packet)
        elif packet.protocol == TCP:
            self._host.tcp.deliver(packet)
        else:
            packet.consume(self._host)
            if packet.content.protocol == TCP:
                self._host.tcp.deliver_error(packet.content)
            else:
                self._host.udp.deliver_error(packet.content)
