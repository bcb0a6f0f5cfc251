"""INET 4's types and their inner parts, as a table of names.

A parameter is taken by one of our models, which declares it; or it is `free`, because it cannot
change a result or the builder reads it; or it is `fixed`, and any other value is refused.
"""

import re
from collections.abc import Mapping
from typing import Final, NamedTuple

from tickwire.components.model import Model
from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.names import camel_case
from tickwire.net.host import Host, Router
from tickwire.net.link import Channel
from tickwire.net.ppp import PppInterface
from tickwire.net.queue import DropTailQueue
from tickwire.net.udp_apps import UdpBasicApp, UdpEchoApp, UdpSink
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.types import BUILT_IN, Assignment, ComponentType, Declaration, GateType
from tickwire.scenario.values import Quantity, Value, split

UNSET: Final = -1  # INET's way to write None
NO_XML: Final = None


class InetType(NamedTuple):
    package: str
    role: str  # what the builder makes of it
    model: type[Model] | None = None
    takes: Mapping[str, str] = {}  # INET's name of a parameter, and the model's
    free: Mapping[str, Value] = {}  # by name, the default
    fixed: Mapping[str, Value] = {}
    lines: Mapping[str, str] = {}  # NED assignments that the type makes itself
    parts: Mapping[str, str] = {}  # by name, the only type that we model there; "" for none
    inert_parts: tuple[str, ...] = ()  # these cannot change a result, however they are set


def _each(names: str, default: Value) -> dict[str, Value]:
    return dict.fromkeys(names.split(), default)


_PATHS: Final = _each("interfaceTableModule routingTableModule", "")
_LOOK: Final = {"displayStringTextFormat": ""}
_CRC: Final = {"crcMode": "declared"}
_PCAP: Final = {"recordPcap": False, "numPcapRecorders": 0}
_STOP_TIMEOUT: Final = {"stopOperationTimeout": Quantity(2.0, "s")}
_STOP_DELAY: Final = {"stopOperationExtraTime": Quantity(-1.0, "s")}
_ERROR_RATES: Final = {"ber": "bit_error_rate", "per": "packet_error_rate"}


def _node(model: type[Host], forwarding: str, has_udp: bool, protocols: str) -> InetType:
    absent = "clock energyStorage energyManagement energyGenerator llc bridging ieee8021q ieee8021r"
    return InetType(
        "inet.node.inet",
        "node",
        model,
        {"forwarding": "forwarding"},
        free={
            **_each("osgModel osgModelColor canvasImage canvasImageColor", ""),
            **_each("hasStatus hasSctp multicastForwarding", False),
            **_each("hasUdp hasTcp", has_udp),
            **_each("numApps numPppInterfaces", 0),
            "fcsMode": "declared",
        },
        fixed={
            **_each(f"hasIpv6 hasGn {protocols}", False),
            **_each("numWlanInterfaces numEthInterfaces numTunInterfaces numVirtInterfaces", 0),
            **_PCAP,
            "hasIpv4": True,
            "numLoInterfaces": 1,
        },
        lines={"forwarding": forwarding},
        parts={"ipv4": "Ipv4NetworkLayer", "udp": "Udp", **_each(absent, "")},
        inert_parts=("interfaceTable", "lo", "measurer", "mobility", "sctp", "tcp"),
    )


def _app(model: type[Model], free: dict[str, Value], fixed: dict[str, Value]) -> InetType:
    takes = {camel_case(name): name for name in model.parameters() if name != "starts_down"}
    free, fixed = {**_PATHS, **_STOP_TIMEOUT, **free}, {**_STOP_DELAY, **fixed}
    return InetType("inet.applications.udpapp", "application", model, takes, free, fixed)


def _datarate_channel(package: str, free: dict[str, Value], **lines: str) -> InetType:
    takes = {"datarate": "rate", "delay": "delay", **_ERROR_RATES}
    free, lines = {"disabled": False, **free}, {"datarate": "default(0bps)", **lines}
    return InetType(package, "channel", Channel, takes, free, lines=lines)


def _cable(**lines: str) -> InetType:
    delay = 'default(replaceUnit(length / 2e8, "s"))'
    length = {"length": Quantity(10.0, "m")}
    return _datarate_channel("inet.node.ethernet", length, delay=delay, **lines)


TYPES: Final[dict[str, InetType]] = {
    "StandardHost": _node(Host, "default(false)", True, ""),
    "Router": _node(Router, "true", False, "hasEigrp hasOspf hasRip hasBgp hasPim hasDhcp"),
    "NodeStatus": InetType("inet.common.lifecycle", "status", free={"initialStatus": "UP"}),
    "PppInterface": InetType(
        "inet.linklayer.ppp",
        "interface",
        free={**_PATHS, **_LOOK},
        fixed=_PCAP,
        parts={
            "ppp": "Ppp",
            "clock": "",
            **_each("ingressTC egressTC", "OmittedTrafficConditioner"),
        },
    ),
    "OmittedTrafficConditioner": InetType("inet.networklayer.diffserv", "part"),
    "Ppp": InetType(
        "inet.linklayer.ppp",
        "part",
        PppInterface,
        {"mtu": "mtu"},
        free={**_PATHS, **_LOOK, **_STOP_TIMEOUT, "sendRawBytes": False},
        fixed=_STOP_DELAY,
    ),
    "DropTailQueue": InetType(
        "inet.queueing.queue",
        "queue",
        DropTailQueue,
        {"packetCapacity": "packet_capacity"},
        free=_LOOK,
        fixed={
            "dataCapacity": Quantity(UNSET, "b"),
            "dropperClass": "inet::queueing::PacketAtCollectionEndDropper",
            **_each("comparatorClass bufferModule", ""),
        },
    ),
    "Ipv4NetworkLayer": InetType(
        "inet.networklayer.ipv4",
        "part",
        free={**_PATHS, **_LOOK},
        parts={
            "configurator": "Ipv4NodeConfigurator",
            "icmp": "Icmp",
            "ip": "Ipv4",
            "natTable": "Ipv4NatTable",
            "routingTable": "Ipv4RoutingTable",
        },
        inert_parts=("arp", "igmp"),
    ),
    "Ipv4": InetType(
        "inet.networklayer.ipv4",
        "part",
        Host,
        {"timeToLive": "time_to_live", "fragmentTimeout": "fragment_timeout"},
        free={
            **_PATHS,
            **_CRC,
            **_each("arpModule icmpModule directBroadcastInterfaces", ""),
            "multicastTimeToLive": 32,
            "limitedBroadcast": False,
        },
    ),
    "Icmp": InetType(
        "inet.networklayer.ipv4",
        "part",
        free={**_PATHS, **_CRC},
        fixed={"quoteLength": Quantity(8, "B")},
    ),
    "Ipv4NatTable": InetType("inet.networklayer.ipv4", "part", fixed={"config": NO_XML}),
    "Ipv4RoutingTable": InetType(
        "inet.networklayer.ipv4",
        "part",
        free={**_PATHS, "routerId": "auto", "useAdminDist": False, "netmaskRoutes": "*"},
        fixed={"routingFile": ""},
    ),
    "Ipv4NodeConfigurator": InetType(
        "inet.networklayer.configurator.ipv4",
        "part",
        free={**_PATHS, "networkConfiguratorModule": "configurator"},
        fixed={"configureRoutingTable": True},
    ),
    "Udp": InetType(
        "inet.transportlayer.udp",
        "part",
        free={
            **_PATHS,
            **_CRC,
            **_each("icmpModule icmpv6Module", ""),
            "defaultMulticastLoop": True,
        },
    ),
    "UdpBasicApp": _app(
        UdpBasicApp,
        {
            **_each("receiveBroadcast joinLocalMulticastGroups", False),
            "packetName": "UdpBasicAppData",
            "multicastInterface": "",
            "dscp": UNSET,
        },
        _each("clockModule localAddress", ""),
    )._replace(lines={"startTime": "default(this.sendInterval)"}),
    "UdpSink": _app(
        UdpSink, {"receiveBroadcast": False}, _each("multicastGroup multicastSources", "")
    ),
    "UdpEchoApp": _app(UdpEchoApp, {}, {}),
    "Ipv4NetworkConfigurator": InetType(
        "inet.networklayer.configurator.ipv4",
        "configurator",
        free={
            **_each("assignUniqueAddresses assignDisjunctSubnetAddresses optimizeRoutes", True),
            **_each("addDefaultRoutes addSubnetRoutes addDirectRoutes", True),
            **_each("dumpTopology dumpLinks dumpAddresses dumpRoutes", False),
            "configureIsolatedNetworksSeparatly": False,
            "minLinkWeight": 1e-3,
            "config": NO_XML,
        },
        fixed={**_each("assignAddresses addStaticRoutes", True), "dumpConfig": ""},
    ),
    "ScenarioManager": InetType("inet.common.scenario", "script", free={"script": NO_XML}),
    "IdealChannel": InetType("ned", "channel"),
    "DelayChannel": InetType("ned", "channel", Channel, {"delay": "delay"}, {"disabled": False}),
    "DatarateChannel": _datarate_channel("ned", {}),
    "EthernetLink": _cable(),
    **{
        f"Eth{rate}": _cable(datarate=f"{rate}bps")
        for rate in ["10M", "100M", "1G", "10G", "40G", "100G", "200G", "400G"]
    },
}

_KINDS: Final = {bool: "bool", int: "int", float: "double", type(NO_XML): "xml"}
_OWN_PACKAGES: Final = re.compile(
    r"ned\.\w+$|inet\.(applications|base|clock|common|emulation|environment|linklayer|mobility"
    r"|networklayer|networks|nodes?|physicallayer|power|protocolelement|queueing|routing"
    r"|transportlayer|util|visualizer|world)\."
)


class InetTypes:
    """The table, as the NED library asks for it."""

    def __init__(self) -> None:
        self._names = {name: f"{row.package}.{name}" for name, row in TYPES.items()}
        self._made: dict[str, ComponentType] = {}

    def names(self) -> dict[str, str]:
        return self._names

    def owns(self, qualified_name: str) -> bool:
        return bool(_OWN_PACKAGES.match(qualified_name))

    def get(self, name: str, place: Place) -> ComponentType:
        if name not in TYPES:
            shown = ("node", "application", "queue")
            modelled = ", ".join(known for known, row in TYPES.items() if row.role in shown)
            near = did_you_mean(name, TYPES)
            problem = f"the type {name or repr(name)} is unknown, or not modelled by tickwire"
            raise InputError(problem, place, f"{near} It has {modelled}".strip())
        if name not in self._made:
            self._made[name] = _make(name, TYPES[name])
        return self._made[name]


def _make(name: str, row: InetType) -> ComponentType:
    made = ComponentType(f"{row.package}.{name}", "channel" if row.role == "channel" else "module")
    made.model = name
    for parameter, default in {**row.free, **row.fixed}.items():
        value, unit = split(default) if isinstance(default, Quantity) else (default, "")
        made.declarations[parameter] = Declaration(
            _KINDS.get(type(value), "string"), unit, False, value
        )
    for parameter, ours in row.takes.items():
        assert row.model
        param = row.model.parameters()[ours]
        default = UNSET if param.default is None else param.default
        kind = _KINDS.get(param.kind, "string")
        made.declarations[parameter] = Declaration(kind, param.unit, param.volatile, default)
    for parameter, source in row.lines.items():
        made.assignments[parameter] = Assignment(parameter, parse_expression(source), BUILT_IN, 0)
    if row.role == "node":
        made.gates["pppg"] = GateType("inout", True, parse_expression("numPppInterfaces"))
        made.gates["ethg"] = GateType("inout", True)
    return made
