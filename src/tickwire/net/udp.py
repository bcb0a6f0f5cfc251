"""UDP (RFC 768) and its sockets. Left out: checksums, as a corrupt frame dies at the link."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import (
    call_hook,
    hand_over,
    trace,
    world_of,
)
from tickwire.components.ownership import seal_for
from tickwire.kernel import units
from tickwire.kernel.closed import compiled_fields
from tickwire.kernel.errors import InputError
from tickwire.net.address import Address
from tickwire.net.interface import Interface
from tickwire.net.ip import IcmpError
from tickwire.net.packet import IP_HEADER_SIZE, UDP, Packet
from tickwire.net.ports import EPHEMERAL_PORTS, FIRST_EPHEMERAL_PORT, checked_port
from tickwire.net.ports import MAX_PORT as MAX_PORT
from tickwire.stats.flow import Flow

if TYPE_CHECKING:
    from tickwire.net.application import Application
    from tickwire.net.host import Host

_HEADERS_SIZE: Final = IP_HEADER_SIZE + 8
MAX_CONTENT_SIZE: Final = 65535 - _HEADERS_SIZE
_ALL_HOSTS: Final = 0xE0000001
_ALL_ROUTERS: Final = 0xE0000002


@mypyc_attr(serializable=True)
class UdpSocket:
    """A bound port. It closes by itself when its application goes down."""

    __slots__ = compiled_fields()

    def __init__(self, application: Application, port: i64) -> None:
        self.application: Application = application
        self.port: i64 = port
        self.is_open: bool = True
        self.time_to_live: i64 = 0  # 0 leaves it to the host
        self.tos: i64 = 0
        self.dont_fragment: bool = False
        self.interface: Interface | None = None  # if set, it sends only to neighbours there
        self.counts_flows: bool = True
        self.hears_broadcast: bool = True  # to 255.255.255.255; it always hears its subnet's
        self.hears_host_groups: bool = False
        self.screen: Callable[[Packet], str] | None = None  # gives a reason to drop an arrival
        self._groups: tuple[Address, ...] = ()
        self._flow: Flow | None = None
        self._flow_address: Address | None = None
        self._heard: Flow | None = None

    def send(
        self, content: Any, size: Any, address: Any, port: i64, interface: Interface | None = None
    ) -> None:
        """Send any object as if it were `size` bytes, to a host, a host's name or an address.

        A broadcast to "255.255.255.255" leaves by every interface, and a multicast by the first.
        Given an `interface`, any datagram leaves by that one alone, whatever the routes say.
        """
        host = self.application.host
        length = units.number(size, "B")
        if not (0 <= length <= MAX_CONTENT_SIZE and length.is_integer()):
            raise InputError(f"a datagram holds 0 to {MAX_CONTENT_SIZE} whole bytes, not {size}")
        destination = host.internet.resolve(address, host)
        now = world_of(host).scheduler.now
        if interface is not None and (interface.address is None or interface.host is not host):
            raise InputError(f"{interface.path} is not a linked interface of {host.path}")
        usual = self.interface
        self.interface = usual if interface is None else interface
        try:
            self.send_datagram(content, i64(length), destination, checked_port(port), now)
        finally:
            self.interface = usual

    def join_group(self, group: Any) -> None:
        """Also receive what is sent to a link-local multicast address, such as "224.0.0.9"."""
        self._groups = (*self._groups, resolve_group(group, self.application.host))

    def hears(self, group: Address) -> bool:
        if not group.is_multicast:
            return self.hears_broadcast or group.interface is not None
        return group in self._groups or (
            self.hears_host_groups and self.application.host.udp.is_member(group)
        )

    def echo(self, packet: Packet) -> None:
        """Send a packet's content back to where it came from."""
        size, port = packet.content_size, packet.source_port
        self.send_datagram(packet.content, size, packet.source, port, packet.content_tick)

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self.application._scope.forget(self)
            self.application.host.udp.unbind(self)
            if self.application._is_up:
                for flow in self.application._own_flows():
                    if flow.local_port == self.port:
                        flow.finish()

    def send_datagram(
        self, content: Any, size: i64, destination: Address, port: i64, content_tick: i64
    ) -> None:
        """`send`, for callers that have checked their arguments."""
        application = self.application
        if not self.is_open and application._scope.is_open:
            raise RuntimeError(
                "this socket is closed. Sockets do not outlive a shutdown or a crash, "
                "so open them in on_start()"
            )
        world = world_of(application)
        packet = Packet(application, UDP, destination, _HEADERS_SIZE + size)
        packet.source_port, packet.destination_port = self.port, port
        packet.content, packet.content_size, packet.content_tick = content, size, content_tick
        packet.time_to_live, packet.tos = self.time_to_live, self.tos
        packet.dont_fragment = self.dont_fragment
        packet.sent_tick = world.scheduler.now
        if not self.is_open:
            packet.drop(application, "application down")
            return
        if self.counts_flows and not destination.is_group:
            packet.flow = self._flow_to(destination, port)
            packet.flow.count_datagram(self._heard)
        if world.checks_ownership:
            packet.seal = seal_for(world, application, content)
        application._sent.add(size)
        if application._scope.is_traced:
            trace(application, "send", "", f"{size}B to {destination.name}:{port}")
        if self.interface is None:
            application.host.ip.send(packet)
        else:
            application.host.ip.send_on(packet, [self.interface])

    def finish_flow(self) -> None:
        """Note that the latest datagram was the last of its flow."""
        if self._flow is not None:
            self._flow.finish()

    def deliver(self, packet: Packet) -> None:
        application = self.application
        if application._is_up:
            if self.screen is not None and (reason := self.screen(packet)):
                packet.drop(application, reason)
                return
            scheduler = world_of(application).scheduler
            packet.consume(application)
            application._received.add(packet.content_size)
            application._delay.add(scheduler.scale.seconds(scheduler.now - packet.content_tick))
            if packet.flow is not None:
                packet.flow.count_delivered(packet.content_size, packet.sent_tick)
                self._heard = packet.flow
        else:
            # Here and not in process_when_down, so that an override cannot upset the ledger.
            packet.drop(application, "application down")
            application.host.ip.report(packet, "port unreachable")
        if packet.seal is not None:
            packet.seal.check()
        hand_over(application, packet, self)

    def _flow_to(self, destination: Address, port: i64) -> Flow:
        flow = self._flow
        if flow is None or self._flow_address is not destination or flow.port != port:
            ledger = world_of(self.application).ledger
            flow = self._flow = ledger.flow(self.application.path, destination.name, port)
            self._flow_address, flow.local_port = destination, self.port
        return flow


@mypyc_attr(serializable=True)
class Udp:
    """One host's ports."""

    def __init__(self, host: Host) -> None:
        self.groups: tuple[Address, ...] = ()  # that the host is in, beside the standard ones
        self._host: Host = host
        # A socket that died with its application stays until the port is bound again, so that
        # arrivals reach that application's process_when_down.
        self._sockets: dict[int, UdpSocket] = {}
        self._latest: UdpSocket | None = None
        self._ephemeral_count: i64 = 0

    def is_member(self, group: Address) -> bool:
        is_standard = group.value == _ALL_HOSTS or (
            group.value == _ALL_ROUTERS and self._host.forwarding
        )
        return is_standard or group in self.groups

    def bind(self, application: Application, port: int | None) -> UdpSocket:
        number = self._free_port() if port is None else checked_port(port)
        taken = self._sockets.get(number)
        if taken is not None and taken.is_open:
            raise InputError(f"port {number} is in use by {taken.application.path}")
        socket = self._sockets[number] = UdpSocket(application, number)
        application._scope.keep(socket)
        return socket

    def unbind(self, socket: UdpSocket) -> None:
        if socket.application._scope.is_open:
            del self._sockets[socket.port]

    def deliver(self, packet: Packet) -> None:
        socket = self._latest
        if socket is None or socket.port != packet.destination_port or not socket.is_open:
            socket = self._latest = self._sockets.get(packet.destination_port)
        group = packet.destination
        if group.is_group and (socket is None or not socket.is_open or not socket.hears(group)):
            packet.drop(self._host, "no listener")
        elif socket is None or (not socket.is_open and socket.application.is_up):
            self._host.ip.reject(packet, "port unreachable")
        else:
            socket.deliver(packet)

    def deliver_error(self, error: IcmpError) -> None:
        socket = self._sockets.get(error.source_port)
        if socket is not None and socket.is_open:
            call_hook(socket.application, "on_error", error.reason, (error, socket))

    def _free_port(self) -> i64:
        # Counting on across restarts keeps answers to an earlier life from a later one.
        for _ in range(EPHEMERAL_PORTS):
            port = FIRST_EPHEMERAL_PORT + self._ephemeral_count % EPHEMERAL_PORTS
            self._ephemeral_count += 1
            if port not in self._sockets or not self._sockets[port].is_open:
                return port
        raise InputError(f"all {EPHEMERAL_PORTS} ephemeral ports are in use")


def resolve_group(group: Any, host: Host) -> Address:
    address = host.internet.resolve(group, host)
    if not address.is_multicast:
        raise InputError(f"{address} is not a multicast address")
    return address
