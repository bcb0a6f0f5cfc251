"""UDP and its basic applications."""

from typing import Final

from tickwire.net.udp_apps import UdpBasicApp, UdpEchoApp, UdpSink
from tickwire.scenario.inet.rows import CRC, PATHS, UNSET, InetType, application, each

_PACKAGE: Final = "inet.applications.udpapp"

TYPES: Final = {
    "Udp": InetType(
        "inet.transportlayer.udp",
        "part",
        free={**PATHS, **CRC, **each("icmpModule icmpv6Module", ""), "defaultMulticastLoop": True},
    ),
    "UdpBasicApp": application(
        _PACKAGE,
        UdpBasicApp,
        free={
            **each("receiveBroadcast joinLocalMulticastGroups", False),
            "packetName": "UdpBasicAppData",
            "multicastInterface": "",
            "dscp": UNSET,
        },
        fixed=each("clockModule localAddress", ""),
        lines={"startTime": "default(this.sendInterval)"},
        needs="udp",
    ),
    "UdpSink": application(
        _PACKAGE,
        UdpSink,
        free={"receiveBroadcast": False},
        fixed=each("multicastGroup multicastSources", ""),
        needs="udp",
    ),
    "UdpEchoApp": application(_PACKAGE, UdpEchoApp, needs="udp"),
}
