"""Gives a scenario's hosts their addresses and routes, once all of them are linked."""

from contextlib import suppress
from ipaddress import IPv4Address
from typing import Any, Final

from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.net.address import UNNUMBERED, Prefix, prefix_around
from tickwire.net.host import Host
from tickwire.net.interface import Interface
from tickwire.net.internet import Internet
from tickwire.net.routing.table import Route, make_route
from tickwire.net.udp import resolve_group
from tickwire.scenario.builder import Builder
from tickwire.scenario.configurator import elements
from tickwire.scenario.configurator.addresses import Bits, Numbering, Template, parse_bits
from tickwire.scenario.configurator.elements import Names, Selector, reading, whole_number
from tickwire.scenario.configurator.node_options import NodeOptions
from tickwire.scenario.configurator.routes import InetRoutes, read_autoroute, shortest_by_hops
from tickwire.scenario.configurator.routing_file import RoutingFile, parse_address, parse_netmask
from tickwire.scenario.parts import Part
from tickwire.scenario.source import located
from tickwire.scenario.values import flag

_SWITCHES: Final = "add-static-route add-default-route add-subnet-route"
_INTERFACE_ATTRIBUTES: Final = f"{elements.SELECTORS} address netmask mtu metric groups {_SWITCHES}"


class Configuration:
    """One scenario's. Nodes and configurators enlist while they are built."""

    def __init__(self, builder: Builder) -> None:
        self.configurators: list[Part] = []
        self._builder, self._network = builder, builder.root.name
        self._internet = builder.net.sim.world.shared(Internet)
        self._routes = InetRoutes()
        self._nodes: dict[Host, NodeOptions] = {}
        builder.last(self._apply)  # once the radios have joined their cells

    @staticmethod
    def of(builder: Builder) -> Configuration:
        if Configuration not in builder.shared:
            builder.shared[Configuration] = Configuration(builder)
        found: Configuration = builder.shared[Configuration]
        return found

    def enlist(self, layer: Part) -> None:
        options = self._nodes[layer.host] = layer.shared(NodeOptions)
        layer.host.arp = options.arp
        layer.host.ip.sends_limited_broadcast = options.sends_limited_broadcast

    def _apply(self) -> None:
        if len(self.configurators) > 1:
            second = self.configurators[1]
            raise InputError(f"{second.path} is a second configurator", second.module.place)
        configurator = self.configurators[0] if self.configurators else None
        is_flat = configurator is not None and "Flat" in configurator.type_name
        self._internet.routes = self._routes
        for host, options in self._nodes.items():
            options.apply_to_interfaces(host)
            if not (options.takes_routes or is_flat):
                self._routes.unrouted.add(host)
            if not options.has_subnet_routes:
                self._routes.unconnected.add(host)
            if options.file:
                self._set_interfaces(host, options.file)
        if configurator is None:
            self._refuse_unnumbered({}, self._builder.root.place)
        elif is_flat:
            self._configure_flat(configurator)
        else:
            self._configure(configurator)
        for host, options in self._nodes.items():
            if options.file:
                self._add_file_routes(host, options.file)
        self._internet.forget_routes()

    def _configure(self, configurator: Part) -> None:
        routes, config = self._routes, configurator.value("config")
        routes.adds_default_routes = configurator.value("addDefaultRoutes")
        routes.adds_subnet_routes = configurator.value("addSubnetRoutes")
        routes.adds_direct_routes = configurator.value("addDirectRoutes")
        tags = "interface route autoroute multicast-group wireless"
        found = elements.children(() if config is None else config, tags)
        templates = self._read_interfaces(found["interface"])
        disjunct = configurator.value("assignDisjunctSubnetAddresses")
        numbering = Numbering(list(self._nodes), templates, disjunct)
        if not configurator.value("assignAddresses"):
            self._refuse_unnumbered({}, configurator.place_of("assignAddresses"))
        elif config is None:
            self._internet.plan.numbering = numbering  # it cannot fail, and is often never needed
        else:
            self._refuse_unnumbered(templates, configurator.place_of("config"))
            numbering(self._internet.plan)
        for element in found["multicast-group"]:
            with reading(element, "hosts interfaces towards among address"):
                selector = Selector(element, self._network)
                for host in self._hosts(selector.hosts):
                    if any(map(selector.fits, host.interfaces)):
                        _join_groups(host, element.get("address", ""))
        for element in found["wireless"]:
            hint = "Leave it out: the radios of one medium or one access point share a subnet"
            raise InputError("<wireless> is not modelled", element.place, hint)
        for element in found["route"]:
            with reading(element, "hosts destination netmask gateway interface metric"):
                self._add_routes(element)
        if configurator.value("addStaticRoutes"):
            rules = [read_autoroute(element, self._network) for element in found["autoroute"]]
            routes.autoroutes = rules or [shortest_by_hops()]

    def _configure_flat(self, configurator: Part) -> None:
        """INET gives all of a node's interfaces one address. Here the first has it."""
        try:
            network = parse_address(configurator.value("networkAddress"))
            subnet = prefix_around(network, parse_netmask(configurator.value("netmask")))
            for value, host in enumerate(self._nodes, network + 1):
                if value >= subnet.last:
                    raise InputError(f"{subnet} is too small for {len(self._nodes)} nodes")
                if host.address is not None:
                    self._internet.plan.assign(host.address, value, 32)
        except InputError as error:
            raise configurator.refusal("networkAddress", error.cause, error.hint) from None
        self._routes.autoroutes, self._routes.is_flat = [shortest_by_hops()], True

    def _read_interfaces(self, found: list[Any]) -> dict[Interface, Template]:
        """The first element that fits an interface decides for it."""
        templates: dict[Interface, Template] = {}
        decided: set[Interface] = set()
        for element in found:
            with reading(element, _INTERFACE_ATTRIBUTES):
                selector = Selector(element, self._network)
                address, netmask = (element.get(name) for name in ("address", "netmask"))
                bits = [parse_bits(text) if text else Bits() for text in (address, netmask)]
                off = [
                    name for name in _SWITCHES.split() if not flag(element.get(name, "on"), name)
                ]
                for host in self._hosts(selector.hosts):
                    for interface in host.interfaces:
                        if interface in decided or not selector.fits(interface):
                            continue
                        decided.add(interface)
                        if address:
                            templates[interface] = Template(bits[0], bits[1], element.place)
                        if mtu := element.get("mtu"):
                            interface.change(mtu=whole_number(mtu, "mtu"))
                        _join_groups(host, element.get("groups", ""))
                        for name in off:
                            self._routes.without[name].add(interface)
        return templates

    def _add_routes(self, element: Any) -> None:
        name, gateway = element.get("interface"), element.get("gateway", "").removeprefix("*")
        if not element.get("hosts") or element.get("destination") is None:
            raise InputError("it needs hosts and a destination")
        if not name and not gateway:
            raise InputError("it needs a gateway, an interface or both")
        length = parse_netmask(element.get("netmask", ""))
        metric = whole_number(element.get("metric") or "0", "metric")
        for host in self._hosts(Names(element.get("hosts"), self._network)):
            prefix = prefix_around(self._value_of(element.get("destination"), host), length)
            if prefix.network and not length:
                raise InputError("it has no netmask", hint='Add netmask="255.255.255.255"')
            if host not in self._routes.unrouted:
                _add_route(host, prefix, self._shortened(gateway), name, metric)

    def _value_of(self, destination: str, asker: Host) -> int:
        with suppress(ValueError):
            return 0 if destination in ("", "*") else int(IPv4Address(destination))
        return self._internet.resolve(self._shortened(destination), asker).value

    def _shortened(self, path: str) -> str:
        return path if path in self._internet.hosts else path.removeprefix(f"{self._network}.")

    def _hosts(self, names: Names) -> list[Host]:
        if not names.are_plain:
            return [host for host in self._nodes if host.path in names]
        hosts = self._internet.hosts
        paths = sorted({self._shortened(path) for path in names.plain})
        return [hosts[path] for path in paths if path in hosts]

    def _set_interfaces(self, host: Host, file: RoutingFile) -> None:
        for entries, place in file.interfaces:
            try:
                interface = _interface(host, entries["name"])
                _join_groups(host, entries.get("Groups", "").replace(":", " "))
                if "MTU" in entries:
                    interface.change(mtu=whole_number(entries["MTU"], "MTU"))
                if "inet_addr" in entries and interface.address is not None:
                    length = parse_netmask(entries.get("Mask", "/32"))
                    value = parse_address(entries["inet_addr"])
                    self._internet.plan.assign(interface.address, value, length)
            except InputError as error:
                raise located(error, place) from None

    def _add_file_routes(self, host: Host, file: RoutingFile) -> None:
        for route in file.routes:
            gateway = "" if route.gateway is None else str(IPv4Address(route.gateway))
            try:
                _add_route(host, route.destination, gateway, route.interface, route.metric)
            except InputError as error:
                raise located(error, route.place) from None

    def _refuse_unnumbered(self, templates: dict[Interface, Template], place: Place) -> None:
        for host in self._nodes:
            for interface in host.linked:
                assert interface.address is not None
                if interface not in templates and interface.address._value == UNNUMBERED:
                    hint = "End the configurator's XML with <interface address='10.x.x.x'/>"
                    raise InputError(f"nothing gives {interface.path} an address", place, hint)


def _interface(host: Host, name: str) -> Interface:
    named = {interface.short_name: interface for interface in host.interfaces}
    if name not in named:
        hint = did_you_mean(name, named) or f"It has: {', '.join(named)}"
        raise InputError(f"{host.path} has no interface {name!r}", hint=hint)
    return named[name]


def _join_groups(host: Host, groups: str) -> None:
    for group in groups.split():
        host.udp.groups += (resolve_group(group, host),)


def _add_route(host: Host, prefix: Prefix, gateway: str, name: str | None, metric: int) -> None:
    if IPv4Address(prefix.network).is_multicast:
        return  # link-local multicast needs no route
    if not name:
        host.ip.add_route(make_route(host, prefix, gateway, metric, "manual"))
        return
    interface = _interface(host, name)
    address = host.internet.resolve(gateway, host) if gateway else None
    if address is not None and address.host is not None:
        facing = (each.address for each in address.host.linked if each.segment is interface.segment)
        address = next(facing, address)
    if interface.address is not None:
        host.ip.add_route(Route(prefix, address, interface, metric, "manual"))
