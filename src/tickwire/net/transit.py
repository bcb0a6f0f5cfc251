"""The frames that are under way in one direction of a link."""

from typing import TYPE_CHECKING

from mypy_extensions import mypyc_attr

from tickwire.components.calls import hand_over
from tickwire.kernel.event import Scope
from tickwire.kernel.scheduler import Scheduler

if TYPE_CHECKING:
    from tickwire.net.interface import Interface
    from tickwire.net.ip import Ip
    from tickwire.net.packet import Packet


@mypyc_attr(serializable=True)
class Transit(Scope):
    """The scope of those frames. It never closes, so they travel on when the sender goes down."""

    def __init__(self, scheduler: Scheduler, receiver: Interface) -> None:
        super().__init__()
        self.name(receiver.path)
        self.latest: Packet | None = None  # the last to set out, until it arrives
        # While the receiver would do nothing but pass an intact frame on, that step is skipped.
        self.is_direct: bool = False
        self.ip: Ip | None = None
        self._scheduler: Scheduler = scheduler
        self._receiver: Interface = receiver

    def deliver(self, packet: Packet) -> None:
        if self.latest is packet:
            self.latest = None
        if not self.is_direct or packet.is_corrupt or self._scheduler.tracer is not None:
            hand_over(self._receiver, packet, None)
        elif self.ip is not None:
            self.ip.accept(packet)
        else:
            self._receiver._accept(packet)
