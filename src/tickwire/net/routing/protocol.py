"""The base of routing protocols."""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import call_hook
from tickwire.components.param import WHILE_RUNNING, Param
from tickwire.components.stage import Stage
from tickwire.components.world import World
from tickwire.net.address import Address, Prefix
from tickwire.net.application import Application
from tickwire.net.interface import Interface
from tickwire.net.packet import Packet
from tickwire.net.ports import MAX_PORT
from tickwire.net.routing.table import as_prefix, make_route
from tickwire.net.udp import UdpSocket


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class RoutingProtocol(Application):
    """Talks to its neighbours over UDP and sets its host's routes, which go when it goes down.

    Its host gets no automatic routes. Its messages take bandwidth, queue and can be lost.
    """

    udp_port: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "udp_port": Param(
            1021, "", "the port of its messages", minimum=0, maximum=MAX_PORT, fixed=WHILE_RUNNING
        ),
    }
    start_stage: ClassVar[int] = Stage.ROUTING_PROTOCOLS
    group: ClassVar[str] = "224.0.0.254"  # like the port, set aside for experiments (RFC 4727)

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._socket: UdpSocket
        self._routed: dict[Prefix, None] = {}

    def on_message(self, content: Any, sender: Address, interface: Interface) -> Any:
        """Called with what a neighbour has sent, its address, and the interface that faces it."""

    def on_link_change(self, interface: Interface) -> Any:
        """Called when an interface may have joined `self.interfaces`, or left them."""

    @property
    def interfaces(self) -> list[Interface]:
        """Its host's interfaces that are up and whose link is not cut. Each has a `subnet`."""
        return [interface for interface in self.host.linked if interface.is_usable()]

    def send(
        self, content: Any, size: Any, interface: Interface | None = None, to: Any = None
    ) -> None:
        """Send any object as `size` bytes on every interface, on one, or `to` one neighbour."""
        if to is not None and interface is None:
            route = make_route(self.host, "default", to, 0.0, "")
            interface, to = route.interface, route.gateway
        destination = type(self).group if to is None else to
        for way_out in self.interfaces if interface is None else [interface]:
            self._socket.send(content, size, destination, self.udp_port, way_out)

    def set_route(self, destination: Any, via: Any, metric: float = 0.0) -> None:
        """Set its route to a prefix or a host, as `Host.add_route` does. `via` may be a list."""
        ways = via if isinstance(via, list) else [via]
        routes = [make_route(self.host, destination, way, metric, self.name) for way in ways]
        self.remove_route(destination)
        for route in routes:
            self._routed[route.destination] = None
            self.host.ip.add_route(route)

    def remove_route(self, destination: Any) -> None:
        """Remove its route to a destination, if it has one."""
        prefix = as_prefix(self.host, destination)
        if prefix in self._routed:
            del self._routed[prefix]
            self.host.ip.remove_route(prefix, self.name)

    def clear_routes(self) -> None:
        for prefix in self._routed:
            self.host.ip.remove_route(prefix, self.name)
        self._routed.clear()

    def process(self, data: Any, port: Any) -> Any:
        if port is not self._socket or data.interface is None:
            return super().process(data, port)
        packet: Packet = data
        sender = packet.source.interface
        if sender is None or sender.segment is not packet.interface.segment:
            return None  # a cable was moved, and the sender is in another subnet
        return self.on_message(packet.content, packet.source, packet.interface)

    def _note_change(self, interface: Interface) -> None:
        if self._is_up:
            call_hook(self, "on_link_change", interface.name, (interface,))

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        ip = self.host.ip
        ip.protocols = (*ip.protocols, self)
        ip.forget_hops()

    def _come_up(self) -> None:
        self._socket = self.open_socket(self.udp_port)
        self._socket.counts_flows = False
        self._socket.join_group(type(self).group)

    def _go_down(self, orderly: bool) -> None:
        super()._go_down(orderly)
        self.clear_routes()
