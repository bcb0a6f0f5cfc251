"""The automatic routes of INET's configurators."""

from typing import Any, Final, NamedTuple

from tickwire.components.component import Component
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.net.address import Address
from tickwire.net.host import Host
from tickwire.net.interface import Interface
from tickwire.net.routing.paths import Costs, ShortestPaths
from tickwire.net.routing.static import StaticRoutes
from tickwire.scenario.configurator.elements import Names, children, cost, interface_name, reading

_METRICS: Final = {
    "hopCount": "hops",
    "delay": "delay",
    "dataRate": "rate",
    "errorRate": "error_rate",
}


class _ChosenCosts(Costs):
    """The first <node> or <link> that fits sets the cost. A link fits by either of its ends."""

    def __init__(self, metric: str) -> None:
        super().__init__(metric)
        self.nodes: list[tuple[Names, float | None]] = []
        self.links: list[tuple[Names, float | None]] = []

    def of_link(self, sender: Interface, receiver: Interface) -> float:
        for names, chosen in self.links:
            if interface_name(sender) in names or interface_name(receiver) in names:
                return chosen or super().of_link(sender, receiver)
        return super().of_link(sender, receiver)

    def of_relay(self, device: Component) -> float:
        for names, chosen in self.nodes:
            if device.path in names:
                return chosen or super().of_relay(device)
        return super().of_relay(device)


class Autoroute(NamedTuple):
    sources: Names
    destinations: Names
    paths: ShortestPaths


def shortest_by_hops() -> Autoroute:
    return Autoroute(Names(None), Names(None), ShortestPaths(Costs("hops")))


def read_autoroute(element: Any, network: str) -> Autoroute:
    with reading(element, "sourceHosts destinationInterfaces metric"):
        metric = element.get("metric", "hopCount")
        if metric not in _METRICS:
            hint = did_you_mean(metric, _METRICS) or f"Use one of {', '.join(_METRICS)}"
            raise InputError(f"there is no metric {metric!r}", hint=hint)
        sources = Names(element.get("sourceHosts"), network)
        destinations = Names(element.get("destinationInterfaces"), network)
    costs, inside = _ChosenCosts(_METRICS[metric]), children(element, "node link")
    for tag, selector, rules in (
        ("node", "hosts", costs.nodes),
        ("link", "interfaces", costs.links),
    ):
        for child in inside[tag]:
            with reading(child, f"{selector} cost"):
                rules.append((Names(child.get(selector), network), cost(child)))
    return Autoroute(sources, destinations, ShortestPaths(costs))


class InetRoutes(StaticRoutes):
    """INET puts automatic routes in the table, so they compete with the others by prefix."""

    def __init__(self) -> None:
        super().__init__(None)
        self.autoroutes: list[Autoroute] = []
        self.adds_default_routes = self.adds_subnet_routes = self.adds_direct_routes = True
        self.is_flat = False  # routes name no gateway, and rely on proxy ARP
        # The interfaces for which an attribute such as "add-static-route" is off, by attribute.
        self.without: dict[str, set[Interface]] = {
            f"add-{kind}-route": set() for kind in ("static", "default", "subnet")
        }
        self.unrouted: set[Host] = set()
        self.unconnected: set[Host] = set()  # these have no routes to their own subnets

    def serves(self, host: Host) -> bool:
        return bool(self.autoroutes) and host not in self.unrouted

    def next_hops(self, host: Host, destination: Address) -> list[tuple[Interface, Address]]:
        for rule in self.autoroutes if self.serves(host) else ():
            if host.path not in rule.sources:
                continue
            hops = self.default_hops(host, destination) or self._hops_by(rule, host, destination)
            if hops and (self.adds_direct_routes or hops[0][1] is not destination):
                return [(hops[0][0], destination)] if self.is_flat else hops
        return []

    def outranks(self, host: Host, destination: Address, prefix_length: int) -> bool:
        return self.prefix_of(host, destination).length > prefix_length

    def has_subnet_route(self, interface: Interface) -> bool:
        return interface.host not in self.unconnected

    def gives_default_route(self, leaf: Interface) -> bool:
        return self.adds_default_routes and leaf not in self.without["add-default-route"]

    def gives_subnet_route(self, leaf: Interface) -> bool:
        return self.adds_subnet_routes and leaf not in self.without["add-subnet-route"]

    def forget(self) -> None:
        super().forget()
        for rule in self.autoroutes:
            rule.paths.forget()

    def _hops_by(
        self, rule: Autoroute, host: Host, destination: Address
    ) -> list[tuple[Interface, Address]]:
        target, wanted = destination.interface, rule.destinations
        if target is None or not (wanted.is_everything or interface_name(target) in wanted):
            return []
        hops = self.shortest_hops(rule.paths, host, destination)[:1]
        return [hop for hop in hops if hop[0] not in self.without["add-static-route"]]
