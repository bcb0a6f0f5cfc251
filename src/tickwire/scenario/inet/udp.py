"""UDP and its applications."""

from typing import Final

from tickwire.net.udp_apps import UdpBasicApp, UdpEchoApp, UdpSink
from tickwire.net.udp_burst import UdpBasicBurst
from tickwire.net.udp_video import UdpVideoStreamClient, UdpVideoStreamServer
from tickwire.scenario.inet.rows import CRC, PATHS, InetType, application, each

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
        free={"receiveBroadcast": False, "packetName": "UdpBasicAppData"},
        fixed={
            **each("clockModule localAddress multicastInterface", ""),
            "joinLocalMulticastGroups": False,
        },
        lines={"startTime": "default(this.sendInterval)"},
        needs="udp",
    ),
    "UdpSink": application(
        _PACKAGE,
        UdpSink,
        free={"receiveBroadcast": False},
        fixed={"multicastSources": ""},
        needs="udp",
    ),
    "UdpEchoApp": application(_PACKAGE, UdpEchoApp, needs="udp"),
    "UdpBasicBurst": application(_PACKAGE, UdpBasicBurst, free={"destAddrRNG": 0}, needs="udp"),
    "UdpVideoStreamClient": application(_PACKAGE, UdpVideoStreamClient, needs="udp"),
    "UdpVideoStreamServer": application(_PACKAGE, UdpVideoStreamServer, needs="udp"),
}
