"""Wireless interfaces with the two simple MACs."""

from typing import Any, Final

from tickwire.kernel.errors import InputError
from tickwire.net.wireless.acking import AckingMac
from tickwire.net.wireless.csma import CsmaCaMac
from tickwire.net.wireless.interface import WirelessInterface
from tickwire.scenario.inet.mobility import antenna_mobility
from tickwire.scenario.inet.ppp import INTERFACE
from tickwire.scenario.inet.rows import PATHS, STOP_DELAY, STOP_TIMEOUT, InetType, Slot, same_names
from tickwire.scenario.parts import Part
from tickwire.scenario.types import Declaration
from tickwire.scenario.values import Quantity

_BITRATE: Final = {"bitrate": Declaration("double", "bps")}


def add_wlan(interface: Part, mac: Any, queue: Part, **keywords: Any) -> Any:
    if mobility := antenna_mobility(interface):
        if any(map(antenna_mobility, interface.node.all("wlan")[: interface.index])):
            problem = f"each antenna of {interface.node.path} would move by itself"
            hint = "Give only the node a model, as in *.host.mobility.typename"
            raise InputError(problem, mobility.module.place, hint)
        mobility.build()
    radio = interface["radio"].build()
    return interface.host.add_interface(interface.make(radio, mac, queue.build(), **keywords))


def _add_simple(interface: Part) -> Any:
    mac, radio = interface["mac"], interface["radio"]
    if radio.type_name.startswith("Ieee80211"):
        problem = f"a {radio.type_name} needs an Ieee80211Mac"
        raise radio.refusal("radioMediumModule", problem, "Use a UnitDiskRadio or ApskScalarRadio")
    return add_wlan(interface, mac.make(), interface["queue"], mtu=mac.value("mtu"))


WLAN: Final = INTERFACE.extended(
    role="wireless interface",
    model=WirelessInterface,
    free={"energySourceModule": "", "protocol": ""},
    parts={"classifier": Slot("OmittedIeee8021dQosClassifier")},
)
MAC: Final = InetType(
    "",
    "MAC",
    free={**PATHS, **STOP_TIMEOUT, "fcsMode": "declared"},
    fixed={**STOP_DELAY, "address": "auto"},
    statistics={"link_broken": "linkBroken", "retry": None},
)

_SIMPLE: Final = WLAN.extended(
    package="inet.linklayer.common",
    parts={
        "queue": Slot("DropTailQueue", "queue"),
        "mac": Slot(None, "MAC"),
        "radio": Slot(None, "radio"),
    },
    build=_add_simple,
)

TYPES: Final = {
    "WirelessInterface": _SIMPLE,
    "AckingWirelessInterface": _SIMPLE.extended(
        package="inet.linklayer.acking",
        free=_BITRATE,
        lines={"**.bitrate": "this.bitrate"},
        parts={"mac": Slot("AckingMac"), "radio": Slot("UnitDiskRadio", "radio")},
    ),
    "CsmaCaInterface": _SIMPLE.extended(
        package="inet.linklayer.csmaca",
        lines={"queue.packetCapacity": "default(-1)"},
        parts={"mac": Slot("CsmaCaMac", "MAC"), "radio": Slot("ApskScalarRadio", "radio")},
    ),
    "OmittedIeee8021dQosClassifier": InetType("inet.linklayer.common", "part"),
    "AckingMac": MAC.extended(
        package="inet.linklayer.acking",
        model=AckingMac,
        takes=same_names(AckingMac),
        free={**_BITRATE, "mtu": Quantity(4470, "B")},
        fixed={"promiscuous": False},
    ),
    "CsmaCaMac": MAC.extended(
        package="inet.linklayer.csmaca",
        model=CsmaCaMac,
        takes=same_names(CsmaCaMac),
        free={**_BITRATE, "mtu": 1500, "radioModule": "^.radio"},
        lines={
            "ackTimeout": "default(dropUnit(ackLength * 8) / dropUnit(bitrate) * 1s"
            " + sifsTime + slotTime)"
        },
    ),
}
