"""One host's routes."""

from typing import TYPE_CHECKING, Any, NamedTuple

from mypy_extensions import mypyc_attr

from tickwire.kernel.errors import InputError
from tickwire.net.address import Address, Prefix, parse_prefix, prefix_around
from tickwire.net.interface import Interface
from tickwire.net.routing.static import DEFAULT_ROUTE

if TYPE_CHECKING:
    from tickwire.net.host import Host


class Route(NamedTuple):
    """With no gateway, the destination is a neighbour."""

    destination: Prefix
    gateway: Address | None
    interface: Interface
    metric: float
    origin: str  # "connected", "automatic", "manual", or the name of a protocol

    def __repr__(self) -> str:
        via = "" if self.gateway is None else f" via {self.gateway} ({self.gateway.name})"
        metric = f" metric {self.metric:g}" if self.metric else ""
        return f"{self.destination}{via} on {self.interface.name}{metric}, {self.origin}"


@mypyc_attr(serializable=True)
class RoutingTable:
    """The routes that the user and protocols have added."""

    def __init__(self) -> None:
        self.routes: dict[Prefix, list[Route]] = {}
        self._lengths: list[int] = []  # longest first

    def add(self, route: Route) -> None:
        self.routes.setdefault(route.destination, []).append(route)
        if route.destination.length not in self._lengths:
            self._lengths = sorted([*self._lengths, route.destination.length], reverse=True)

    def remove(self, destination: Prefix, origin: str) -> bool:
        routes = self.routes.pop(destination, [])
        kept = [route for route in routes if route.origin != origin]
        if kept:
            self.routes[destination] = kept
        return len(kept) < len(routes)

    def match(self, value: int) -> list[Route]:
        """Return the usable routes with the longest prefix and, of those, the lowest metric."""
        for length in self._lengths:
            routes = self.routes.get(prefix_around(value, length), [])
            usable = [route for route in routes if route.interface.is_usable()]
            if usable:
                lowest = min([route.metric for route in usable])
                return [route for route in usable if route.metric == lowest]
        return []


def choose_hops(host: Host, destination: Address) -> list[tuple[Interface, Address]]:
    """Return the equally good ways out towards a destination, each with its next hop."""
    table, automatic = host.ip.table, host.internet.routes
    routes = [] if table is None else table.match(destination.value)
    if routes:
        length = routes[0].destination.length
        hops = automatic.next_hops(host, destination)
        if hops and automatic.outranks(host, destination, length):
            return hops
        # Against a connected subnet of the same length, a user's route wins and a protocol's loses.
        is_manual = routes[0].origin == "manual"
        direct = _connected(host, destination.value, length if is_manual else length - 1)
        if direct is None:
            return [(route.interface, route.gateway or destination) for route in routes]
        return hops or [(direct, destination)]
    hops = automatic.next_hops(host, destination)
    if hops:
        return hops
    direct = _connected(host, destination.value, 0)
    return [] if direct is None else [(direct, destination)]


def _connected(host: Host, value: int, length: int) -> Interface | None:
    """Return the interface whose subnet has an address, if its prefix is longer than `length`."""
    best = None
    for interface in host.linked:
        subnet = interface.subnet
        if subnet.length > length and subnet.covers(value) and _has_route(interface):
            best, length = interface, subnet.length
    return best


def _has_route(interface: Interface) -> bool:
    return interface.is_usable() and interface.host.internet.routes.has_subnet_route(interface)


def list_routes(host: Host) -> list[Route]:
    automatic, table = host.internet.routes, host.ip.table
    routes = [Route(i.subnet, None, i, 0.0, "connected") for i in host.linked if _has_route(i)]
    listed = {route.destination for route in routes}
    for address in host.internet.all_addresses() if automatic.serves(host) else []:
        hops = [] if address.host is host else automatic.next_hops(host, address)
        if not hops or (hops[0][1] is address and address.subnet in listed):
            continue
        rivals = [] if table is None else table.match(address.value)
        if rivals and not automatic.outranks(host, address, rivals[0].destination.length):
            continue
        prefix = automatic.prefix_of(host, address)
        if prefix not in listed:
            listed.add(prefix)
            for interface, gateway in hops if automatic.ecmp else hops[:1]:
                via = None if gateway is address else gateway
                routes.append(Route(prefix, via, interface, 0.0, "automatic"))
    if table is not None:
        routes += [route for added in table.routes.values() for route in added]
    return sorted(routes, key=_longest_first)


def _longest_first(route: Route) -> tuple[int, int]:
    return -route.destination.length, route.destination.network


def as_prefix(host: Host, destination: Any) -> Prefix:
    """Read a prefix, "default", or whatever names an address."""
    if isinstance(destination, Prefix):
        return destination
    if destination == "default":
        return DEFAULT_ROUTE
    if isinstance(destination, str) and "/" in destination:
        return parse_prefix(destination)
    return Prefix(host.internet.resolve(destination, host).value, 32)


def make_route(host: Host, destination: Any, via: Any, metric: float, origin: str) -> Route:
    """`via` is an interface of the host's own, or a neighbour or one of its addresses."""
    prefix = as_prefix(host, destination)
    if isinstance(via, Interface) and via._owner is host:
        if via.address is None:
            raise InputError(f"{via.path} has no link, so no route can lead through it")
        return Route(prefix, None, via, metric, origin)
    gateway = host.internet.resolve(via, host)
    if gateway.host is not None and gateway.host is not host and gateway.interface is not None:
        for far in [gateway.interface, *gateway.host.linked]:
            for near in host.linked:
                if near.segment is far.segment:
                    return Route(prefix, far.address, near, metric, origin)
    raise InputError(
        f"{gateway.name} is not a neighbour of {host.path}",
        hint="A route leads to a host on one of its links or LANs, or out of an interface",
    )
