"""UDP and its applications."""

from typing import Any, Final

from tickwire.net.udp_application import UdpApplication
from tickwire.net.udp_apps import UdpBasicApp, UdpEchoApp, UdpSink
from tickwire.net.udp_burst import UdpBasicBurst
from tickwire.net.udp_video import UdpVideoStreamClient, UdpVideoStreamServer
from tickwire.scenario.inet.rows import CRC, PATHS, InetType, application, each


def _app(model: type[UdpApplication], **changes: Any) -> InetType:
    of_sockets = "peer_address peer_port buffer_capacity"
    return application("inet.applications.udpapp", model, of_sockets, needs="udp", **changes)


TYPES: Final = {
    "Udp": InetType(
        "inet.transportlayer.udp",
        "part",
        free={**PATHS, **CRC, **each("icmpModule icmpv6Module", ""), "defaultMulticastLoop": True},
    ),
    "UdpBasicApp": _app(
        UdpBasicApp,
        free={"receiveBroadcast": False, "packetName": "UdpBasicAppData"},
        fixed={
            **each("clockModule localAddress multicastInterface", ""),
            "joinLocalMulticastGroups": False,
        },
        lines={"startTime": "default(this.sendInterval)"},
    ),
    "UdpSink": _app(
        UdpSink,
        free={"receiveBroadcast": False},
        fixed={"multicastSources": ""},
    ),
    "UdpEchoApp": _app(UdpEchoApp),
    "UdpBasicBurst": _app(UdpBasicBurst, free={"destAddrRNG": 0}),
    "UdpVideoStreamClient": _app(UdpVideoStreamClient),
    "UdpVideoStreamServer": _app(UdpVideoStreamServer),
}
