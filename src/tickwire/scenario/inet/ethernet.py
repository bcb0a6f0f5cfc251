"""Ethernet's interfaces and switches."""

from typing import Any, Final

from tickwire.net.ethernet.interface import EthernetInterface
from tickwire.net.ethernet.switch import Switch
from tickwire.scenario.inet.nodes import NODE
from tickwire.scenario.inet.ppp import INTERFACE
from tickwire.scenario.inet.rows import (
    LOOK,
    PATHS,
    STOP_DELAY,
    STOP_TIMEOUT,
    InetType,
    Slot,
    each,
)
from tickwire.scenario.parts import Part
from tickwire.scenario.types import Declaration
from tickwire.scenario.values import Quantity

_FCS: Final = {"fcsMode": "declared"}


def _add_interface(interface: Part) -> Any:
    return interface.host.add_interface(interface["mac"].make(interface["queue"].build()))


_MAC: Final = InetType(
    "inet.linklayer.ethernet.basic",
    "Ethernet MAC",
    EthernetInterface,
    {"mtu": "mtu"},
    free={**PATHS, **LOOK, **STOP_TIMEOUT, **_FCS, **each("sendRawBytes promiscuous", False)},
    fixed={**STOP_DELAY, "duplexMode": True},
)

TYPES: Final = {
    "EthernetInterface": INTERFACE.extended(
        package="inet.linklayer.ethernet",
        role="Ethernet interface",
        free={**_FCS, "address": "auto", "csmacdSupport": False, "bitrate": Quantity(0.0, "bps")},
        fixed={"duplexMode": True, "protocol": "ethernetmac"},
        lines={"queue.packetCapacity": "default(1000)"},
        parts={"queue": Slot("EthernetQueue", "queue"), "mac": Slot("EthernetMac", "Ethernet MAC")},
        build=_add_interface,
    ),
    "EthernetMac": _MAC.extended(statistics={"transmitted": "txPk"}),
    "EthernetCsmaMac": _MAC.extended(free={"frameBursting": True}),  # in full duplex it is the same
    "EthernetSwitch": NODE.extended(
        package="inet.node.ethernet",
        model=Switch,
        free={"spanningTreeProtocol": "Stp"},
        fixed={**each("hasStp hasGptp hasCutthroughSwitching", False), "numApps": 0},
        parts={
            "macTable": Slot("MacForwardingTable"),
            "bridging": Slot("Ieee8021dRelay", "relay"),
            "eth": Slot("EthernetInterface", "Ethernet interface", gate="ethg"),
        },
        inert_parts=(*NODE.inert_parts, "ethernet", "llc"),
    ),
    "MacForwardingTable": InetType(
        "inet.linklayer.ethernet.common",
        "part",
        Switch,
        {"agingTime": "aging_time"},
        free={**PATHS, **LOOK, "agingTime": Quantity(120.0, "s")},
        fixed={"forwardingTableFile": "", "forwardingTable": Declaration("object", "", False, [])},
    ),
    "Ieee8021dRelay": InetType("inet.linklayer.ieee8021d.relay", "relay", is_inert=True),
    "MacRelayUnit": InetType("inet.linklayer.ethernet.common", "relay", is_inert=True),
}
