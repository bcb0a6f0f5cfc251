"""The automatic routes."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import mypyc_attr

from tickwire.components.state import Subclassable
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.net.address import Address, Prefix
from tickwire.net.interface import Interface
from tickwire.net.routing.paths import Costs, ShortestPaths, is_by_pairs
from tickwire.net.segment import Segment

if TYPE_CHECKING:
    from tickwire.net.host import Host

METRICS: Final = ("hops", "delay", "rate", "error_rate", "weight")
DEFAULT_ROUTE: Final = Prefix(0, 0)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class StaticRoutes(Subclassable):
    """Routes that follow the wiring, whatever is down or cut. With no metric there are none.

    A host that runs a routing protocol gets none either.
    """

    def __init__(self, metric: str | None = "hops", ecmp: bool = False) -> None:
        if metric is not None and metric not in METRICS:
            hint = did_you_mean(metric, METRICS) or f"Use one of {', '.join(METRICS)}"
            raise InputError(f"there is no metric {metric!r}", hint=hint)
        self.ecmp: bool = ecmp
        self._paths: ShortestPaths | None = None if metric is None else ShortestPaths(Costs(metric))
        self._routers: dict[Segment, list[Interface]] = {}

    def next_hops(self, host: Host, destination: Address) -> list[tuple[Interface, Address]]:
        if self._paths is None or not self.serves(host):
            return []
        hops = self.default_hops(host, destination)
        if not hops and not self._goes_by_cost(self._paths.costs, destination):
            hops = _connected_hops(host, destination)
        return hops or self.shortest_hops(self._paths, host, destination)

    def serves(self, host: Host) -> bool:
        return self._paths is not None and not host.ip.protocols

    def gives_default_route(self, leaf: Interface) -> bool:
        return True

    def gives_subnet_route(self, leaf: Interface) -> bool:
        return True

    def outranks(self, host: Host, destination: Address, prefix_length: int) -> bool:
        """Whether the automatic route comes before one in the host's table with such a prefix."""
        return False

    def has_subnet_route(self, interface: Interface) -> bool:
        return True

    def forget(self) -> None:
        self._routers.clear()
        if self._paths is not None:
            self._paths.forget()

    def default_hops(self, host: Host, destination: Address) -> list[tuple[Interface, Address]]:
        """A leaf whose segment has one router sends it all that is not for a neighbour."""
        gateway = self._default_gateway(host)
        if gateway is None:
            return []
        way_out, target = host.linked[0], destination.interface
        is_near = target is not None and target.segment is way_out.segment
        return [(way_out, destination if is_near else gateway)]

    def shortest_hops(
        self, paths: ShortestPaths, host: Host, destination: Address
    ) -> list[tuple[Interface, Address]]:
        if destination.host is not None:
            return paths.next_hops(host, destination.host)
        if destination.interface is None:
            return []
        # No interface has it, so it is for the routers of its subnet to deal with.
        routers = self._routers_of(destination.interface)
        if not routers or any(router.host is host for router in routers):
            return []
        return paths.next_hops(host, routers[0].host)

    def prefix_of(self, host: Host, destination: Address) -> Prefix:
        """Return the prefix that stands for the automatic route in a table."""
        if self._default_gateway(host) is not None:
            is_near = destination.subnet == host.linked[0].subnet
            return destination.subnet if is_near else DEFAULT_ROUTE
        owner, interface = destination.host, destination.interface
        if owner is None or interface is None:
            return destination.subnet
        if self._sole_router(owner) is not None and self.gives_subnet_route(interface):
            return destination.subnet
        return Prefix(destination.value, 32)

    def _goes_by_cost(self, costs: Costs, destination: Address) -> bool:
        """Whether even a neighbour takes the cheapest paths to an address, and not its own link.

        A host's name means its first address, so a chosen metric or ECMP must hold for that one.
        """
        owner, interface = destination.host, destination.interface
        if owner is None or interface is None:
            return False
        if interface.cell is not None and is_by_pairs(costs):  # it may be out of range
            return True
        return (self.ecmp or costs.metric != "hops") and destination is owner.address

    def _default_gateway(self, host: Host) -> Address | None:
        router = self._sole_router(host)
        return router if router is not None and self.gives_default_route(host.linked[0]) else None

    def _sole_router(self, host: Host) -> Address | None:
        routers = self._routers_of(host.linked[0]) if len(host.linked) == 1 else []
        return routers[0].address if len(routers) == 1 else None

    def _routers_of(self, interface: Interface) -> list[Interface]:
        segment = interface.segment
        assert segment is not None
        routers = self._routers.get(segment)
        if routers is None:
            routers = [i for i in segment.members if i.host.forwarding and len(i.host.linked) > 1]
            if segment.bridges:
                self._routers[segment] = routers
        return routers


def _connected_hops(host: Host, destination: Address) -> list[tuple[Interface, Address]]:
    segment = None if destination.interface is None else destination.interface.segment
    if segment is not None:
        # Either list can be long: a LAN's hosts, or the links of a star's centre.
        for near in segment.members if len(segment.members) < len(host.linked) else host.linked:
            if near.host is host and near.segment is segment:
                return [(near, destination)]
    return []
