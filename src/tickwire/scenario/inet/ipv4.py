"""IPv4 and the configurator of its addresses and routes."""

from typing import Final

from tickwire.kernel.errors import InputError
from tickwire.net.host import Host
from tickwire.scenario.inet.rows import CRC, LOOK, NO_XML, PATHS, InetType, Slot, each
from tickwire.scenario.parts import Part
from tickwire.scenario.values import Quantity

_DEFAULT_ADDRESSES: Final = {"hosts": "**", "address": "10.x.x.x", "netmask": "255.x.x.x"}


def _find_configurator(asker: Part) -> None:
    path = asker.value("networkConfiguratorModule")
    found = asker.find(path)
    if found is None or found.type_name != "Ipv4NetworkConfigurator":
        problem = f"there is no Ipv4NetworkConfigurator named {path!r}, so no host has an address"
        hint = "Add the submodule 'configurator: Ipv4NetworkConfigurator;' to the network"
        raise InputError(problem, asker.place_of("networkConfiguratorModule"), hint)


def _check_addresses(configurator: Part) -> None:
    config = configurator.value("config")
    if config is not None and [(e.tag, e.attrib) for e in config] != [
        ("interface", _DEFAULT_ADDRESSES)
    ]:
        problem = (
            f"{configurator.path}.config sets addresses or routes, which tickwire does not model"
        )
        hint = "Leave it out to get automatic addresses and shortest paths"
        raise InputError(problem, configurator.place_of("config"), hint)


TYPES: Final = {
    "Ipv4NetworkLayer": InetType(
        "inet.networklayer.ipv4",
        "part",
        free={**PATHS, **LOOK},
        parts={
            "configurator": Slot("Ipv4NodeConfigurator"),
            "icmp": Slot("Icmp"),
            "ip": Slot("Ipv4"),
            "natTable": Slot("Ipv4NatTable"),
            "routingTable": Slot("Ipv4RoutingTable"),
        },
        inert_parts=("arp", "igmp"),
    ),
    "Ipv4": InetType(
        "inet.networklayer.ipv4",
        "part",
        Host,
        {"timeToLive": "time_to_live", "fragmentTimeout": "fragment_timeout"},
        free={
            **PATHS,
            **CRC,
            **each("arpModule icmpModule directBroadcastInterfaces", ""),
            "multicastTimeToLive": 32,
            "limitedBroadcast": False,
        },
    ),
    "Icmp": InetType(
        "inet.networklayer.ipv4",
        "part",
        free={**PATHS, **CRC},
        fixed={"quoteLength": Quantity(8, "B")},
    ),
    "Ipv4NatTable": InetType("inet.networklayer.ipv4", "part", fixed={"config": NO_XML}),
    "Ipv4RoutingTable": InetType(
        "inet.networklayer.ipv4",
        "part",
        free={**PATHS, "routerId": "auto", "useAdminDist": False, "netmaskRoutes": "*"},
        fixed={"routingFile": ""},
    ),
    "Ipv4NodeConfigurator": InetType(
        "inet.networklayer.configurator.ipv4",
        "part",
        free={**PATHS, "networkConfiguratorModule": "configurator"},
        fixed={"configureRoutingTable": True},
        build=_find_configurator,
    ),
    "Ipv4NetworkConfigurator": InetType(
        "inet.networklayer.configurator.ipv4",
        "global",
        free={
            **each("assignUniqueAddresses assignDisjunctSubnetAddresses optimizeRoutes", True),
            **each("addDefaultRoutes addSubnetRoutes addDirectRoutes", True),
            **each("dumpTopology dumpLinks dumpAddresses dumpRoutes", False),
            "configureIsolatedNetworksSeparatly": False,
            "minLinkWeight": 1e-3,
            "config": NO_XML,
        },
        fixed={**each("assignAddresses addStaticRoutes", True), "dumpConfig": ""},
        build=_check_addresses,
    ),
}
