"""A MAC with no medium access. Left out: carrier sensing, retries and the airtime of an ACK."""

from typing import Any, ClassVar

from mypy_extensions import mypyc_attr

from tickwire.components.param import Param
from tickwire.components.self_message import SelfMessage
from tickwire.components.world import World
from tickwire.net.wireless.frame import Frame
from tickwire.net.wireless.mac import (
    Mac,
    break_link,
    deliver_frame,
    put_on_air,
    release_frame,
    take_frame,
)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class AckingMac(Mac):
    """Sends at once. The addressee acknowledges out of band, and silence is a broken link."""

    full_duplex: bool
    use_ack: bool
    ack_timeout: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "full_duplex": Param(True, "", "whether the radio receives while it sends"),
        "use_ack": Param(True, "", "whether it waits for each frame to be acknowledged"),
        "ack_timeout": Param("100ms", "s", "how long, from the frame's first bit", minimum=0),
    }
    default_mtu: ClassVar[int] = 4470
    _timeout: SelfMessage

    def on_packet_queued(self) -> Any:
        if self._frame is not None or self._transceiver.sending is not None:
            return
        frame = take_frame(self)
        if frame is not None:
            if self.use_ack and not frame.is_broadcast:
                timeout = self._timeout
                timeout.kind = "ACK"
                timeout.set_after(timeout.scheduler.scale.round(self.ack_timeout))
            put_on_air(self, frame, self.radio._mode)

    def on_transmit_end(self, frame: Frame) -> Any:
        if not self._timeout.pending:
            release_frame(self)
            self.on_packet_queued()

    def on_receive(self, frame: Frame) -> Any:
        sender = frame.sender
        is_for_it = frame.destination == self.interface.mac
        if is_for_it and isinstance(sender, AckingMac) and sender._frame is frame:
            sender._timeout.cancel()
            release_frame(sender)
            sender.on_packet_queued()
        deliver_frame(self, frame)

    def on_timer(self, kind: str) -> Any:
        break_link(self)
        self.on_packet_queued()

    def _configure(self) -> None:
        self._transceiver.is_full_duplex = self.full_duplex
        self._transceiver.switch()

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        self._timeout = SelfMessage(self)
