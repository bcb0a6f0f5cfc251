"""One host's TCP."""

from typing import ClassVar

from mypy_extensions import mypyc_attr

from tickwire.components.component import Component
from tickwire.components.stage import Stage
from tickwire.net.ip import IcmpError
from tickwire.net.packet import Packet


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Tcp(Component):
    start_stage: ClassVar[int] = Stage.TRANSPORT_LAYER

    def deliver(self, packet: Packet) -> None:
        packet.drop(self, "port unreachable")

    def deliver_error(self, error: IcmpError) -> None:
        """Take note of an ICMP error about one of its segments."""
