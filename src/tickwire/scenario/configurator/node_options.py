"""What the modules of a node's `ipv4` say, read once for all nodes that are set alike."""

from tickwire.kernel.errors import InputError
from tickwire.net.ethernet.mac import MacInterface
from tickwire.net.host import Host
from tickwire.scenario.configurator.elements import Names, interface_name
from tickwire.scenario.configurator.routing_file import RoutingFile, read_routing_file
from tickwire.scenario.functions import beside
from tickwire.scenario.parts import Part


class NodeOptions:
    def __init__(self, layer: Part) -> None:
        arp, table, ip = layer["arp"], layer["routingTable"], layer["ip"]
        self.arp = arp.make()
        self.sends_limited_broadcast: bool = ip.value("limitedBroadcast")
        self._network: str = layer.builder.root.name
        self._direct_broadcast: str = ip.value("directBroadcastInterfaces")
        self._proxy_arp: str = arp.value("proxyArpInterfaces") if arp.type_name == "Arp" else ""

        if table.value("netmaskRoutes") not in ("", "*"):
            raise table.refusal("netmaskRoutes", "only all or none is modelled", 'Use "*" or ""')
        self.has_subnet_routes: bool = table.value("netmaskRoutes") == "*"
        self.file: RoutingFile | None = None
        if name := table.value("routingFile"):
            place = table.place_of("routingFile")
            self.file = read_routing_file(beside(place, name), place)

        asker = layer.get("configurator")
        self.takes_routes = bool(
            asker and _find_configurator(asker) and asker.value("configureRoutingTable")
        )

    def apply_to_interfaces(self, host: Host) -> None:
        if self._direct_broadcast or self._proxy_arp != "*":
            for interface in host.interfaces:
                names = (interface.short_name, f"{self._network}.{interface_name(interface)}")
                interface.direct_broadcast = _is_listed(names, self._direct_broadcast)
                if isinstance(interface, MacInterface):
                    interface.proxy_arp = _is_listed(names, self._proxy_arp)


def _is_listed(names: tuple[str, str], patterns: str) -> bool:
    return bool(patterns.strip()) and any(name in Names(patterns) for name in names)


def _find_configurator(asker: Part) -> Part | None:
    path = asker.value("networkConfiguratorModule")
    if not path:
        return None
    found = asker.find(path)
    if found is None or found.type_name != "Ipv4NetworkConfigurator":
        problem = f"there is no Ipv4NetworkConfigurator named {path!r}, so no host has an address"
        hint = "Add the submodule 'configurator: Ipv4NetworkConfigurator;' to the network"
        raise InputError(problem, asker.place_of("networkConfiguratorModule"), hint)
    return found
