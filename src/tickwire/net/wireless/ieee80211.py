"""The distributed coordination function (DCF) of IEEE 802.11 a, b and g.

Left out: management frames, rate adaptation, QoS, aggregation and power saving.
"""

from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal
from tickwire.components.param import Param
from tickwire.net.wireless.contention import (
    ACK,
    NO_BACKOFF,
    ContentionMac,
    await_frame,
    count_failure,
    finish_frame,
    reply,
    stop_waiting,
    window,
)
from tickwire.net.wireless.csma import WIDEST_WINDOW
from tickwire.net.wireless.frame import DATA, Frame
from tickwire.net.wireless.mac import Mac, control_frame, deliver_frame, put_on_air, take_frame
from tickwire.net.wireless.modes import MODE_SETS, Mode, ModeSet

RTS: Final = "rts"
CTS: Final = "cts"
_RTS_SIZE: Final = 20
_RESPONSE_SIZE: Final = 14  # of an ACK or a CTS
_FRAGMENT_OVERHEAD: Final = 28  # the header and the checksum
_SENSING_TIME: Final = 4e-6


def _rate(meaning: str) -> Param:
    return Param(None, "bps", meaning, minimum=1)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Ieee80211Mac(ContentionMac):
    """Backoff, ACKs, retries, fragments, RTS/CTS, the NAV and EIFS, at fixed rates."""

    op_mode: str
    bitrate: float | None
    multicast_bitrate: float | None
    control_bitrate: float | None
    response_bitrate: float | None
    cw_min: int | None
    cw_max: i64
    difsn: i64
    rts_threshold: i64
    fragmentation_threshold: i64
    short_retry_limit: i64
    long_retry_limit: i64
    ack_timeout: float | None
    cts_timeout: float | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "header_length": Mac.PARAMS["header_length"].with_default(_FRAGMENT_OVERHEAD + 8),
        "op_mode": Param("g(mixed)", "", "a, b, g(erp) or g(mixed)"),
        "bitrate": _rate("of data; by default the fastest mandatory rate"),
        "multicast_bitrate": _rate("of broadcasts; by default that of data"),
        "control_bitrate": _rate("of an RTS; by default that of an ACK"),
        "response_bitrate": _rate(
            "of an ACK or CTS; by default a mandatory rate up to the frame's"
        ),
        "cw_min": Param(
            None, "", "the first window; by default the mode's", kind=int, minimum=0, maximum=1023
        ),
        "cw_max": Param(1023, "", "the widest window", minimum=0, maximum=WIDEST_WINDOW),
        "difsn": Param(
            2, "", "the slots that a DIFS has more than a SIFS", minimum=1, maximum=1000
        ),
        "rts_threshold": Param(2346, "B", "a frame this long needs an RTS", kind=int, minimum=0),
        "fragmentation_threshold": Param(
            2346, "B", "a longer frame goes in pieces", kind=int, minimum=256
        ),
        "short_retry_limit": Param(7, "", "the attempts at an RTS or a short frame", minimum=1),
        "long_retry_limit": Param(4, "", "the attempts at a frame after a CTS", minimum=1),
        "ack_timeout": Param(None, "s", "by when an ACK must have begun", minimum=1e-9),
        "cts_timeout": Param(None, "s", "by when a CTS must have begun", minimum=1e-9),
    }
    default_mtu: ClassVar[int] = 2296

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._plan: Plan = Plan(self, None)
        self._eifs: i64 = 0
        self._nav: i64 = 0
        self._nav_if_answered: i64 = 0  # after an RTS
        self._saw_error: bool = False
        self._long_failures: i64 = 0
        self._unsent: i64 = 0  # bytes that later fragments will carry

    def on_packet_queued(self) -> Any:
        if self._frame is not None or (frame := take_frame(self)) is None:
            return
        self._long_failures = 0
        self._unsent = frame.size - _FRAGMENT_OVERHEAD
        if frame.size > self.fragmentation_threshold and not frame.is_broadcast:
            _next_fragment(self, frame)
        backoff = self._backoff
        if backoff.slots != NO_BACKOFF:
            return
        if self._transceiver.is_busy or backoff.free_at > backoff.scheduler.now:
            backoff.draw(self._plan.cw_min)
        else:
            backoff.draw(0)

    def on_busy(self) -> Any:
        self._backoff.freeze()
        if self._nav_if_answered and self._backoff.scheduler.now <= self._nav:
            self._nav = max(self._nav, self._nav_if_answered)
        self._nav_if_answered = 0

    def on_idle(self) -> Any:
        backoff = self._backoff
        gap = self._eifs if self._saw_error else self._difs
        self._saw_error = False
        backoff.free_at = max(backoff.scheduler.now + gap, self._nav + self._difs)
        backoff.resume()

    def on_receive_error(self) -> Any:
        self._saw_error = True

    def on_transmit_end(self, frame: Frame) -> Any:
        if frame.kind == RTS:
            await_frame(self, CTS, _ticks(self, self.cts_timeout or self._plan.timeout))
        elif frame.is_broadcast:
            _move_on(self)
        elif frame is self._frame:
            await_frame(self, ACK, _ticks(self, self.ack_timeout or self._plan.timeout))

    def on_receive(self, frame: Frame) -> Any:
        self._saw_error = False
        if frame.destination != self._transceiver.address:
            if frame.reserved:
                _overhear(self, frame)
            else:
                deliver_frame(self, frame)
        elif frame.kind == DATA:
            _respond(self, ACK, frame)
            deliver_frame(self, frame)
        elif frame.kind == RTS:
            if self._nav <= self._backoff.scheduler.now:
                _respond(self, CTS, frame)
        elif frame.kind == self._awaited and (held := self._frame) is not None:
            stop_waiting(self)
            if frame.kind == ACK and not held.has_more:
                _move_on(self)
                return
            if frame.kind == ACK:
                self._failures = self._long_failures = 0
                _next_fragment(self, held)
            held.reserved = _reservation(self, held)
            reply(self, held, self._plan.data)

    def on_timer(self, kind: str) -> Any:
        signal = self._transceiver.locked
        if kind == "TIMEOUT" and signal is not None:  # it may be the awaited frame
            self._timeout.schedule("LAST", signal.due)
        else:
            super().on_timer(kind)

    def _access(self, frame: Frame) -> None:
        plan = self._plan
        if frame.is_broadcast:
            put_on_air(self, frame, plan.multicast)
            return
        frame.reserved = _reservation(self, frame)
        if frame.size < self.rts_threshold:
            put_on_air(self, frame, plan.data)
            return
        rts = control_frame(self, RTS, frame.destination, _RTS_SIZE)
        airtime = plan.response_to(plan.control).airtime(_RESPONSE_SIZE)
        airtime += plan.data.airtime(frame.size) + plan.ack_time
        rts.reserved = 3 * self._sifs + _ticks(self, airtime)
        frame.fate = "no CTS"
        put_on_air(self, rts, plan.control)

    def _fail(self) -> None:
        frame = self._frame
        if frame is not None and frame.size >= self.rts_threshold and self._awaited != CTS:
            self._long_failures += 1
            is_last = self._long_failures >= self.long_retry_limit
        else:
            is_last = self._failures - self._long_failures + 1 >= self.short_retry_limit
        count_failure(self, is_last)
        self._backoff.draw(window(self, self._plan.cw_min, self.cw_max))
        self.on_packet_queued()

    def _data_mode(self) -> Mode:
        return self._plan.data

    def _configure(self) -> None:
        plan = Plan(self, None if self.radio.bitrate is None else self.radio._mode)
        modes, backoff = plan.modes, self._backoff
        if _ticks(self, 1e-6) == 0:
            raise refusal(self, "op_mode", "802.11 needs a resolution of 1us or finer")
        self._plan, self._sifs = plan, _ticks(self, modes.sifs)
        backoff.slot_time = _ticks(self, modes.slot)
        backoff.sensing_time = _ticks(self, _SENSING_TIME)
        self._difs = self._sifs + self.difsn * backoff.slot_time
        self._eifs = self._sifs + _ticks(self, plan.slowest.airtime(_RESPONSE_SIZE)) + self._difs

    def _come_up(self) -> None:
        super()._come_up()
        self._nav, self._nav_if_answered, self._saw_error = 0, 0, False


@mypyc_attr(serializable=True)
class Plan:
    """The mode of each kind of frame. If the radio has a bit rate of its own, all go at that."""

    def __init__(self, mac: Ieee80211Mac, only: Mode | None) -> None:
        if mac.op_mode not in MODE_SETS:
            hint = f"Use one of {', '.join(MODE_SETS)}"
            raise refusal(mac, "op_mode", f"{mac.op_mode!r} is not modelled", hint)
        modes = MODE_SETS[mac.op_mode]
        self.modes: ModeSet = modes
        self.response: Mode | None = _mode(mac, "response_bitrate", modes, only)
        self.data: Mode = _mode(mac, "bitrate", modes, only) or modes.mandatory[-1]
        self.multicast: Mode = _mode(mac, "multicast_bitrate", modes, only) or self.data
        ack = self.response or modes.response_to(self.data)
        self.control: Mode = _mode(mac, "control_bitrate", modes, only) or ack
        self.slowest: Mode = only or modes.mandatory[0]
        self.ack_time: float = ack.airtime(_RESPONSE_SIZE)
        self.timeout: float = modes.sifs + modes.slot + modes.start_delay
        self.cw_min: i64 = modes.cw_min if mac.cw_min is None else mac.cw_min

    def response_to(self, mode: Mode) -> Mode:
        return self.response or self.modes.response_to(mode)


def _mode(mac: Ieee80211Mac, name: str, modes: ModeSet, only: Mode | None) -> Mode | None:
    bitrate: float | None = getattr(mac, name)
    if bitrate is None:
        return only
    choices = modes.modes if only is None else [only]
    for mode in choices:
        if mode.bitrate == bitrate:
            return mode
    rates = ", ".join([f"{mode.bitrate / 1e6:g}" for mode in choices])
    owner = f"802.11{mac.op_mode}" if only is None else "the radio, which has a bitrate of its own"
    raise refusal(mac, name, f"{bitrate / 1e6:g}Mbps is not a rate of {owner}", f"Use {rates}Mbps")


def _ticks(mac: Ieee80211Mac, seconds: float) -> i64:
    return mac._backoff.scheduler.scale.round(seconds)


def _move_on(mac: Ieee80211Mac) -> None:
    """Back off after a frame, whether or not another waits."""
    finish_frame(mac)
    mac._backoff.draw(mac._plan.cw_min)
    mac.on_packet_queued()


def _next_fragment(mac: Ieee80211Mac, frame: Frame) -> None:
    length = min(mac._unsent, mac.fragmentation_threshold - _FRAGMENT_OVERHEAD)
    mac._unsent -= length
    frame.size, frame.has_more = length + _FRAGMENT_OVERHEAD, mac._unsent > 0


def _reservation(mac: Ieee80211Mac, frame: Frame) -> i64:
    """Cover the ACK, and the next fragment with its ACK."""
    plan = mac._plan
    if not frame.has_more:
        return mac._sifs + _ticks(mac, plan.ack_time)
    size = min(mac._unsent + _FRAGMENT_OVERHEAD, mac.fragmentation_threshold)
    return 3 * mac._sifs + _ticks(mac, plan.data.airtime(size) + 2.0 * plan.ack_time)


def _respond(mac: Ieee80211Mac, kind: str, frame: Frame) -> None:
    mode = mac._plan.response_to(mac._transceiver.heard_mode)
    response = control_frame(mac, kind, frame.source, _RESPONSE_SIZE)
    response.reserved = max(
        0, frame.reserved - mac._sifs - _ticks(mac, mode.airtime(response.size))
    )
    reply(mac, response, mode)


def _overhear(mac: Ieee80211Mac, frame: Frame) -> None:
    """Set the NAV. That of an RTS lapses unless a frame begins soon after the CTS is due."""
    now = mac._backoff.scheduler.now
    until = now + frame.reserved
    if frame.kind == RTS and until > mac._nav:
        cts = _ticks(mac, mac._transceiver.heard_mode.airtime(_RESPONSE_SIZE))
        mac._nav_if_answered = until
        until = min(until, now + 2 * mac._sifs + cts + 2 * mac._backoff.slot_time)
    mac._nav = max(mac._nav, until)
