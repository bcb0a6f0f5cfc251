"""UDP applications that send in bursts and streams."""

from typing import Final

from tickwire.net.udp_burst import UdpBasicBurst
from tickwire.net.udp_video import UdpVideoStreamClient, UdpVideoStreamServer
from tickwire.scenario.inet.rows import UNSET, application

_PACKAGE: Final = "inet.applications.udpapp"

TYPES: Final = {
    "UdpBasicBurst": application(
        _PACKAGE, UdpBasicBurst, free={"destAddrRNG": 0}, fixed={"dscp": UNSET}, needs="udp"
    ),
    "UdpVideoStreamClient": application(_PACKAGE, UdpVideoStreamClient, needs="udp"),
    "UdpVideoStreamServer": application(
        _PACKAGE, UdpVideoStreamServer, fixed={"dscp": UNSET}, needs="udp"
    ),
}
