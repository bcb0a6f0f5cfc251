"""IPv4, ARP, ping, and the configurators of addresses and routes."""

from typing import Final

from tickwire.net.ethernet.arp import Arp, GlobalArp
from tickwire.net.host import Host
from tickwire.net.ping import PingApp
from tickwire.scenario.inet.rows import (
    CRC,
    LOOK,
    NO_XML,
    PATHS,
    InetType,
    Slot,
    application,
    each,
    same_names,
)
from tickwire.scenario.parts import Part
from tickwire.scenario.values import Quantity

_CONFIGURATORS: Final = "inet.networklayer.configurator.ipv4"


def _enlist(part: Part) -> None:
    # Here and not at the top, as it needs the builder, which needs this table.
    from tickwire.scenario.configurator.configuration import Configuration

    configuration = Configuration.of(part.builder)
    if part.owner:
        configuration.enlist(part.owner)
    else:
        configuration.configurators.append(part)


TYPES: Final = {
    "Ipv4NetworkLayer": InetType(
        "inet.networklayer.ipv4",
        "part",
        free={**PATHS, **LOOK},
        parts={
            "arp": Slot("Arp", "address resolver"),
            "configurator": Slot("Ipv4NodeConfigurator", "node configurator", may_be_empty=True),
            "icmp": Slot("Icmp"),
            "ip": Slot("Ipv4"),
            "natTable": Slot("Ipv4NatTable"),
            "routingTable": Slot("Ipv4RoutingTable"),
        },
        inert_parts=("igmp",),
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
            **each("timeToLive multicastTimeToLive", 32),
            "limitedBroadcast": False,
        },
    ),
    "Arp": InetType(
        "inet.networklayer.arp.ipv4",
        "address resolver",
        Arp,
        same_names(Arp),
        free={**PATHS, "proxyArpInterfaces": "*", "retryJitter": 0.0},
    ),
    "GlobalArp": InetType(
        "inet.networklayer.arp.ipv4",
        "address resolver",
        GlobalArp,
        free=PATHS,
        fixed={"addressType": "ipv4"},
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
        free={
            **PATHS,
            "routerId": "auto",
            "useAdminDist": False,
            "netmaskRoutes": "*",
            "routingFile": "",
        },
        build=_enlist,
    ),
    "Ipv4NodeConfigurator": InetType(
        _CONFIGURATORS,
        "node configurator",
        free={**PATHS, "networkConfiguratorModule": "configurator", "configureRoutingTable": True},
    ),
    "Ipv4NetworkConfigurator": InetType(
        _CONFIGURATORS,
        "global",
        free={
            **each("assignAddresses assignUniqueAddresses assignDisjunctSubnetAddresses", True),
            **each("addStaticRoutes addDefaultRoutes addSubnetRoutes addDirectRoutes", True),
            **each("dumpTopology dumpLinks dumpAddresses dumpRoutes", False),
            "optimizeRoutes": True,
            "dumpConfig": "",
            "config": NO_XML,
        },
        fixed={"configureIsolatedNetworksSeparatly": False, "minLinkWeight": 1e-3},
        build=_enlist,
    ),
    "Ipv4FlatNetworkConfigurator": InetType(
        _CONFIGURATORS,
        "global",
        free={"networkAddress": "192.168.0.0", "netmask": "255.255.0.0"},
        build=_enlist,
    ),
    "PingApp": application(
        "inet.applications.pingapp",
        PingApp,
        free=CRC,
        fixed={"networkProtocol": ""},
        statistics=each("packet_sent packet_received end_to_end_delay", None),
    ),
}
