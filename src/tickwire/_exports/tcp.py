from tickwire.net.tcp.apps.clients import TcpBasicClientApp, TelnetApp
from tickwire.net.tcp.apps.senders import TcpBulkApp, TcpFlowApp, TcpSessionApp
from tickwire.net.tcp.apps.servers import TcpEchoApp, TcpGenericServerApp, TcpSinkApp
from tickwire.net.tcp.congestion.bbr import Bbr
from tickwire.net.tcp.congestion.control import CongestionControl
from tickwire.net.tcp.congestion.cubic import Cubic
from tickwire.net.tcp.congestion.dctcp import Dctcp
from tickwire.net.tcp.congestion.reno import NewReno, Reno, Tahoe
from tickwire.net.tcp.layer import Tcp
from tickwire.net.tcp.socket import TcpSocket

__all__ = [
    "Bbr",
    "CongestionControl",
    "Cubic",
    "Dctcp",
    "NewReno",
    "Reno",
    "Tahoe",
    "Tcp",
    "TcpBasicClientApp",
    "TcpBulkApp",
    "TcpEchoApp",
    "TcpFlowApp",
    "TcpGenericServerApp",
    "TcpSessionApp",
    "TcpSinkApp",
    "TcpSocket",
    "TelnetApp",
]
