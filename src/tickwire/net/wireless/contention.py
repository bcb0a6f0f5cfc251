"""What MACs with carrier sensing share: backoff, acknowledgements and retries."""

from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import stream_of
from tickwire.components.self_message import SelfMessage
from tickwire.components.world import World
from tickwire.kernel.timer import Timer
from tickwire.net.wireless.frame import Frame
from tickwire.net.wireless.mac import Mac, break_link, put_on_air, release_frame
from tickwire.net.wireless.modes import Mode
from tickwire.stats.statistics import PacketCounter

ACK: Final = "ack"
NO_BACKOFF: Final = -1


@mypyc_attr(serializable=True)
class Backoff(Timer):
    """Counts down idle slots with one event. Times are in ticks."""

    def __init__(self, mac: ContentionMac, world: World) -> None:
        super().__init__(world.scheduler, mac._scope, 0)
        self.slots: i64 = NO_BACKOFF
        self.slot_time: i64 = 1
        self.sensing_time: i64 = 0  # a signal that began less long ago has not been noticed
        self.free_at: i64 = 0  # when counting may go on, if the medium stays idle
        self._mac: ContentionMac = mac
        self._counting_since: i64 = 0

    def draw(self, window: i64) -> None:
        self.slots = stream_of(self._mac).below(window + 1)
        self.resume()

    def resume(self) -> None:
        if self.slots != NO_BACKOFF and not self._mac._transceiver.is_busy:
            self._counting_since = max(self.scheduler.now, self.free_at)
            self.set_at(self.scheduler.after(self.slots * self.slot_time, self._counting_since))

    def freeze(self) -> None:
        noticed = self.scheduler.now + self.sensing_time
        if self.pending and self.due > noticed:
            self.cancel()
            if noticed > self._counting_since:
                self.slots -= (noticed - self._counting_since) // self.slot_time

    def fire(self) -> None:
        mac = self._mac
        if mac._transceiver.sending is not None or mac._reply is not None:
            self.slots = 0  # its own answer to another goes first
        else:
            self.slots = NO_BACKOFF
            if mac._frame is not None:
                mac._access(mac._frame)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class ContentionMac(Mac):
    """Leaves to a subclass when to back off, and what to send once it has the medium."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._backoff: Backoff
        self._sifs: i64 = 0
        self._difs: i64 = 0
        self._failures: i64 = 0  # of the frame that it holds
        self._awaited: str = ""  # the kind of frame
        self._timeout: SelfMessage
        self._reply: Frame | None = None
        self._reply_mode: Mode
        self._reply_timer: SelfMessage
        self._retries: PacketCounter = self.keep_statistic(PacketCounter("retry", False))

    def on_busy(self) -> Any:
        self._backoff.freeze()

    def on_timer(self, kind: str) -> Any:
        if kind == "SIFS":
            frame, self._reply = self._reply, None
            if frame is not None and self._transceiver.sending is None:
                put_on_air(self, frame, self._reply_mode)
            elif frame is self._frame:
                self._fail()
        else:
            self._fail()

    def _access(self, frame: Frame) -> None:
        """Called when the backoff has run out."""
        raise NotImplementedError

    def _fail(self) -> None:
        """Called when the awaited frame has not come."""
        raise NotImplementedError

    def _come_up(self) -> None:
        super()._come_up()
        self._backoff.slots, self._reply, self._awaited, self._failures = NO_BACKOFF, None, "", 0
        self._backoff.free_at = self._backoff.scheduler.now + self._difs

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        self._backoff = Backoff(self, world)
        self._timeout, self._reply_timer = SelfMessage(self), SelfMessage(self)


def reply(mac: ContentionMac, frame: Frame, mode: Mode) -> None:
    """Send a frame one SIFS from now, without sensing the medium."""
    if mac._reply is None:
        mac._reply, mac._reply_mode = frame, mode
        mac._reply_timer.schedule("SIFS", mac._backoff.scheduler.now + mac._sifs)


def await_frame(mac: ContentionMac, kind: str, ticks: i64) -> None:
    scheduler = mac._backoff.scheduler
    mac._awaited = kind
    mac._timeout.schedule("TIMEOUT", scheduler.after(ticks, scheduler.now))


def stop_waiting(mac: ContentionMac) -> None:
    mac._awaited = ""
    mac._timeout.cancel()


def window(mac: ContentionMac, least: i64, most: i64) -> i64:
    """Return the contention window, which each failure doubles."""
    return min(most, ((least + 1) << min(mac._failures, 20)) - 1)


def finish_frame(mac: ContentionMac) -> None:
    mac._failures = 0
    release_frame(mac)


def count_failure(mac: ContentionMac, is_last: bool) -> None:
    """Note a failed attempt. After the last, the link is broken and the frame is gone."""
    mac._awaited = ""
    backoff = mac._backoff
    backoff.free_at = max(backoff.free_at, backoff.scheduler.now + mac._difs)
    if is_last:
        mac._failures = 0
        break_link(mac)
    elif mac._frame is not None:
        mac._failures += 1
        mac._retries.add(mac._frame.size)
