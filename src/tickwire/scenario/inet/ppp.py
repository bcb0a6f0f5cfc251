"""PPP interfaces."""

from typing import Any, Final

from tickwire.net.ppp import PppInterface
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

# What every kind of interface has.
INTERFACE: Final = InetType(
    "inet.networklayer.common",
    "",
    free={**PATHS, **LOOK, "recordPcap": False, "numPcapRecorders": 0},
    lines={"numPcapRecorders": "default(recordPcap ? 1 : 0)"},
    parts={
        "clock": Slot(),
        "pcapRecorder": Slot("PcapRecorder", "recorder", size="numPcapRecorders"),
        **each("ingressTC egressTC", Slot("OmittedTrafficConditioner", "traffic conditioner")),
    },
)


def _add_interface(interface: Part) -> Any:
    return interface.host.add_interface(interface["ppp"].make(interface["queue"].build()))


TYPES: Final = {
    "PppInterface": INTERFACE.extended(
        package="inet.linklayer.ppp",
        role="PPP interface",
        lines={"queue.packetCapacity": "default(10000)"},
        parts={"queue": Slot("DropTailQueue", "queue"), "ppp": Slot("Ppp")},
        renames={"ppp.queue.": "queue."},  # until INET 4.2
        build=_add_interface,
    ),
    "Ppp": InetType(
        "inet.linklayer.ppp",
        "part",
        PppInterface,
        {"mtu": "mtu"},
        free={**PATHS, **LOOK, **STOP_TIMEOUT, "sendRawBytes": False},
        fixed=STOP_DELAY,
    ),
    "OmittedTrafficConditioner": InetType("inet.networklayer.diffserv", "traffic conditioner"),
}
