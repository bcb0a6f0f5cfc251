from tickwire.net.capture.recorder import PcapRecorder
from tickwire.net.udp_burst import UdpBasicBurst
from tickwire.net.udp_video import UdpVideoStreamClient, UdpVideoStreamServer

__all__ = ["PcapRecorder", "UdpBasicBurst", "UdpVideoStreamClient", "UdpVideoStreamServer"]
