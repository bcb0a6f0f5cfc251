"""IPv4 (RFC 791) and its ICMP errors (RFC 792).

Left out: options, multicast routing, redirects and any limit on the rate of ICMP errors.
"""

from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.net.address import Address, Prefix
from tickwire.net.fragments import Reassembly, split
from tickwire.net.hop import Hop, flow_key_of, hash_flow, make_hop
from tickwire.net.icmp import ECHO_REPLY, ECHO_REQUEST, TYPES_AND_CODES, Echo
from tickwire.net.icmp import IcmpError as IcmpError
from tickwire.net.interface import Interface
from tickwire.net.packet import ICMP, IP_HEADER_SIZE, TCP, UDP, Fragment, Packet
from tickwire.net.queue import ECN_BITS
from tickwire.net.routing.table import Route, RoutingTable, choose_hops

if TYPE_CHECKING:
    from tickwire.net.host import Host

# Two IP headers, the ICMP header, and the first eight bytes of the packet at fault.
_ICMP_ERROR_SIZE: Final = 2 * IP_HEADER_SIZE + 8 + 8


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class RoutingHook:
    """Lets a protocol that finds routes on demand see each unicast packet."""

    def route(self, packet: Packet, is_own: bool) -> bool:
        """Return True to take a packet over: to hold it, drop it or pass it to `Ip.output`."""
        return False

    def delivered(self, packet: Packet) -> None:
        """Called for each packet that has arrived for this host."""


@mypyc_attr(serializable=True)
class Ip:
    """One host's network layer."""

    def __init__(self, host: Host) -> None:
        self.routing: RoutingHook | None = None
        self.sends_limited_broadcast: bool = True  # even if no interface is named
        self.table: RoutingTable | None = None
        self.protocols: tuple[Any, ...] = ()  # the routing protocols, up or down
        self.pingers: dict[int, Any] | None = None  # by the identifier in their echo requests
        self._host: Host = host
        self._identification: i64 = 0
        self._hops: dict[Address, Hop] | None = None
        self._latest_own_hop: Hop | None = None
        self._reassemblies: dict[Packet, Reassembly] = {}

    def send(self, packet: Packet) -> None:
        """Send a packet of this host's own. Unless it has a source, that is the way out's."""
        host, destination = self._host, packet.destination
        if destination.is_group and destination.interface is None:
            count = 1 if destination.is_multicast else len(host.linked)
            is_allowed = destination.is_multicast or self.sends_limited_broadcast
            self.send_on(packet, host.linked[:count] if is_allowed else [])
            return
        self._stamp(packet)
        if destination.host is host:
            world = world_of(host)
            packet.scope, packet.receiver = world.scope, host
            world.scheduler.schedule(packet, world.scheduler.now)
            return
        if self.routing is not None and self.routing.route(packet, True):
            return
        hop = self._latest_own_hop
        if hop is None or hop.ip is not self or hop.destination is not destination:
            hop = self._latest_own_hop = self.next_hop(destination)
        if hop is None:
            if packet.source is destination:
                packet.source = host.loopback()
            self.reject(packet, "no route")
            return
        if hop.equals is not None:
            hash_flow(packet, hop.source)
            hop = hop.for_flow(packet)
        if packet.source is destination:
            packet.source = hop.source
        packet.hop = hop
        self.output(packet, hop.interface, hop.gateway)

    def send_on(self, packet: Packet, interfaces: list[Interface]) -> None:
        """Send a packet of this host's own to neighbours, out of each of these interfaces."""
        if packet.time_to_live == 0 and packet.destination.is_group:
            packet.time_to_live = 1
        self._stamp(packet)
        if not interfaces:
            packet.drop(self._host, "no route")
        for interface in interfaces:
            twin = packet if interface is interfaces[-1] else packet.copy(self._host)
            assert interface.address is not None
            twin.source = interface.address
            self.output(twin, interface, packet.destination)

    def accept(self, packet: Packet) -> None:
        """Deliver or forward a packet that has arrived."""
        hop = self._known_onward(packet)
        if hop is not None and packet.time_to_live > 1 and self.routing is None:
            packet.time_to_live -= 1
            self._forward(packet, hop)
        elif packet.destination.host is self._host:
            if self.routing is not None:
                self.routing.delivered(packet)
            self._deliver(packet)
        elif packet.destination.is_group and _has_reached_group(packet):
            self._deliver(packet)
        elif not self._host.forwarding:
            packet.drop(self._host, "not forwarding")
        elif packet.time_to_live <= 1:
            is_routed = self.routing is not None or self.next_hop(packet.destination) is not None
            self.reject(packet, "time to live exceeded" if is_routed else "no route")
        else:
            packet.time_to_live -= 1
            if self.routing is None or not self.routing.route(packet, False):
                self._forward(packet, self._known_onward(packet) or self._choose_onward(packet))

    def output(self, packet: Packet, interface: Interface, gateway: Address) -> None:
        """Send a packet to a neighbour, in fragments if need be."""
        if packet.size <= interface.mtu:
            interface.send_to(packet, gateway)
        elif packet.dont_fragment:
            self.reject(packet, "fragmentation needed")
        else:
            for fragment in split(packet, interface.mtu, self._host):
                interface.send_to(fragment, gateway)

    def reject(self, packet: Packet, reason: str) -> None:
        """Drop a packet and tell its sender."""
        packet.drop(self._host, reason)
        self.report(packet, reason)

    def report(self, packet: Packet, reason: str) -> None:
        """Send an ICMP error, unless about an error, a broadcast or a later fragment (RFC 1122)."""
        quoted = packet
        if isinstance(packet, Fragment):
            if packet.offset:
                return
            packet = packet.whole
        is_error = packet.protocol == ICMP and isinstance(packet.content, IcmpError)
        if not is_error and not packet.destination.is_group:
            error = Packet(self._host, ICMP, quoted.source, _ICMP_ERROR_SIZE)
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

    def next_hop(self, destination: Address) -> Hop | None:
        hops = self._hops
        if hops is None:
            hops = self._hops = {}
            self._host.internet.note_asker(self)
        hop = hops.get(destination)
        if hop is None:
            hop = make_hop(self._host, destination, choose_hops(self._host, destination))
            if hop is not None:
                hops[destination] = hop
        return hop

    def add_route(self, route: Route) -> None:
        if self.table is None:
            self.table = RoutingTable()
        self.table.add(route)
        self.forget_hops()

    def remove_route(self, destination: Prefix, origin: str) -> bool:
        self.forget_hops()
        return self.table is not None and self.table.remove(destination, origin)

    def note_change(self, interface: Interface) -> None:
        self.forget_hops()
        for protocol in self.protocols:
            protocol._note_change(interface)

    def forget_hops(self) -> None:
        if self._hops:
            for hop in self._hops.values():
                hop.ip = None
            self._hops.clear()

    def _stamp(self, packet: Packet) -> None:
        packet.identification = self._identification = (self._identification + 1) & 0xFFFF
        if packet.time_to_live == 0:
            packet.time_to_live = self._host.time_to_live

    def _known_onward(self, packet: Packet) -> Hop | None:
        """Return the hop by which it forwarded the last packet that came the same way."""
        last = packet.hop
        if last is None:
            return None
        hop = last.onward
        if hop is None or hop.ip is not self or hop.destination is not packet.destination:
            return None
        return hop if hop.equals is None or last.onward_flow_key == flow_key_of(packet) else None

    def _forward(self, packet: Packet, hop: Hop | None) -> None:
        if hop is None:
            self.reject(packet, "no route")
            return
        packet.hop = hop
        if hop.is_broadcast and not hop.interface.direct_broadcast:
            packet.drop(self._host, "broadcast not forwarded")
        else:
            self.output(packet, hop.interface, hop.gateway)

    def _choose_onward(self, packet: Packet) -> Hop | None:
        hop = self.next_hop(packet.destination)
        if hop is not None and hop.equals is not None:
            hop = hop.for_flow(packet)
        if packet.hop is not None:
            packet.hop.onward, packet.hop.onward_flow_key = hop, packet.flow_key
        return hop

    def _deliver(self, packet: Packet) -> None:
        if isinstance(packet, Fragment):
            whole = self._reassemble(packet)
            if whole is None:
                return
            packet = whole
        if packet.protocol == UDP:
            self._host.udp.deliver(packet)
        elif packet.protocol == TCP and packet.destination.is_group:
            packet.drop(self._host, "no listener")
        elif packet.protocol == TCP:
            self._host.tcp.deliver(packet)
        elif isinstance(packet.content, Echo):
            self._deliver_echo(packet, packet.content)
        else:
            packet.consume(self._host)
            self._deliver_error(packet.content)

    def _reassemble(self, fragment: Fragment) -> Packet | None:
        reassembly = self._reassemblies.get(fragment.whole)
        if reassembly is None:
            reassembly = self._reassemblies[fragment.whole] = Reassembly(self._host, fragment.whole)
        if not reassembly.add(fragment):
            return None
        del self._reassemblies[fragment.whole]
        whole = fragment.whole.copy(self._host)  # many hosts may get the fragments of one
        whole.receiver, whole.time_to_live = fragment.receiver, fragment.time_to_live
        for piece in reassembly.fragments:  # a mark on any is one on the whole (RFC 3168, 5.3)
            whole.tos |= piece.tos & ECN_BITS
        return whole

    def _deliver_echo(self, packet: Packet, echo: Echo) -> None:
        if echo.type == ECHO_REQUEST:
            packet.consume(self._host)
            reply = Packet(self._host, ICMP, packet.source, packet.size)
            reply.content = Echo(ECHO_REPLY, echo.identifier, echo.sequence)
            reply.content_size, reply.tos = packet.content_size, packet.tos
            reply.flow, reply.sent_tick = packet.flow, packet.sent_tick
            if not packet.destination.is_group:
                reply.source = packet.destination
            self.send(reply)
        elif self.pingers is not None and echo.identifier in self.pingers:
            self.pingers[echo.identifier]._take_reply(packet)
        else:
            packet.drop(self._host, "application down")

    def _deliver_error(self, error: IcmpError) -> None:
        if error.protocol == TCP:
            self._host.tcp.deliver_error(error)
        elif error.protocol == UDP:
            self._host.udp.deliver_error(error)
        elif self.pingers is not None and error.source_port in self.pingers:
            self.pingers[error.source_port]._take_error(error)


def _has_reached_group(packet: Packet) -> bool:
    """Only the broadcast address of a subnet elsewhere needs routing."""
    member, arrival = packet.destination.interface, packet.receiver
    return member is None or (isinstance(arrival, Interface) and arrival.segment is member.segment)
