"""A simple CSMA/CA. Left out: RTS/CTS, virtual carrier sensing and 802.11's modes."""

from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.net.wireless.contention import (
    ACK,
    ContentionMac,
    await_frame,
    count_failure,
    finish_frame,
    reply,
    stop_waiting,
    window,
)
from tickwire.net.wireless.frame import DATA, Frame
from tickwire.net.wireless.mac import Mac, control_frame, deliver_frame, put_on_air, take_frame

WIDEST_WINDOW: Final = 2**20
_ROUNDING: Final = 2  # ticks, so that two who pick the same slot always collide


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class CsmaCaMac(ContentionMac):
    """Backs off before every frame. With `use_ack` it waits a DIFS first, and retries."""

    use_ack: bool
    ack_length: i64
    sifs_time: float
    slot_time: float
    difs_time: float | None
    ack_timeout: float | None
    cw_min: i64
    cw_max: i64
    cw_multicast: int | None
    retry_limit: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "header_length": Mac.PARAMS["header_length"].with_default(17),
        "use_ack": Param(True, "", "whether frames are acknowledged"),
        "ack_length": Param(14, "B", "the size of an ACK", kind=int, minimum=0),
        "sifs_time": Param("10us", "s", "the gap before an ACK", minimum=0, maximum=3600),
        "slot_time": Param("20us", "s", "the unit of backoff", minimum=1e-12, maximum=1),
        "difs_time": Param(None, "s", "by default a SIFS and two slots", minimum=0, maximum=3600),
        "ack_timeout": Param(
            None, "s", "from a frame's end; by default a SIFS, an ACK and a slot", minimum=0
        ),
        "cw_min": Param(31, "", "the first contention window", minimum=0, maximum=WIDEST_WINDOW),
        "cw_max": Param(1023, "", "the widest window", minimum=0, maximum=WIDEST_WINDOW),
        "cw_multicast": Param(
            None, "", "the window of a broadcast", kind=int, minimum=0, maximum=WIDEST_WINDOW
        ),
        "retry_limit": Param(7, "", "how often a frame is sent again", minimum=0),
    }
    _ack_wait: i64

    def on_packet_queued(self) -> Any:
        if self._frame is None and (frame := take_frame(self)) is not None:
            self._contend(frame)

    def on_idle(self) -> Any:
        backoff = self._backoff
        backoff.free_at = backoff.scheduler.now + self._difs
        backoff.resume()

    def on_transmit_end(self, frame: Frame) -> Any:
        if frame is not self._frame:
            return
        if self.use_ack and not frame.is_broadcast:
            await_frame(self, ACK, self._ack_wait)
        else:
            finish_frame(self)
            self.on_packet_queued()

    def on_receive(self, frame: Frame) -> Any:
        if frame.destination == self.interface.mac:
            if frame.kind == DATA and self.use_ack:
                ack = control_frame(self, ACK, frame.source, self.ack_length)
                reply(self, ack, self.radio._mode)
            elif frame.kind == self._awaited:
                stop_waiting(self)
                finish_frame(self)
                self.on_packet_queued()
        deliver_frame(self, frame)

    def _contend(self, frame: Frame) -> None:
        backoff, multicast = self._backoff, self.cw_multicast
        backoff.free_at = backoff.scheduler.now + self._difs
        if frame.is_broadcast and multicast is not None:
            backoff.draw(multicast)
        else:
            backoff.draw(window(self, self.cw_min, self.cw_max))

    def _access(self, frame: Frame) -> None:
        put_on_air(self, frame, self.radio._mode)

    def _fail(self) -> None:
        frame, is_last = self._frame, self._failures >= self.retry_limit
        count_failure(self, is_last)
        if is_last:
            self.on_packet_queued()
        elif frame is not None:
            self._contend(frame)

    def _configure(self) -> None:
        backoff, difs, timeout = self._backoff, self.difs_time, self.ack_timeout
        scale = backoff.scheduler.scale
        if difs is None:
            difs = self.sifs_time + 2.0 * self.slot_time
        if timeout is None:
            timeout = self.sifs_time + self.radio._mode.airtime(self.ack_length) + self.slot_time
        backoff.slot_time, backoff.sensing_time = max(1, scale.round(self.slot_time)), _ROUNDING
        self._sifs, self._ack_wait = scale.round(self.sifs_time), scale.round(timeout)
        self._difs = scale.round(difs) if self.use_ack else 0
