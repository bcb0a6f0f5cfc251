"""BBR version 1 (draft-cardwell-iccrg-bbr-congestion-control-00).

Left out: what Linux adds for token-bucket policers and for ACKs that come in bunches.
"""

import math
from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.net.tcp.congestion.control import CongestionControl, Feedback

_STARTUP: Final = "startup"
_DRAIN: Final = "drain"
_PROBE_BW: Final = "probe_bw"
_PROBE_RTT: Final = "probe_rtt"

_HIGH_GAIN: Final = 2.885  # 2 / ln 2, which doubles the rate each round
_PHASES: Final = 8
_FILTER_ROUNDS: Final = 10
_FLAT_ROUNDS: Final = 3
_LEAST_SEGMENTS: Final = 4.0
_SPARE_SEGMENTS: Final = 3.0
_RTT_UNTIL_KNOWN: Final = 0.001


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Bbr(CongestionControl):
    """Paces at the highest recent delivery rate, and keeps two round trips of it in flight."""

    min_rtt_window: float
    probe_rtt_duration: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "min_rtt_window": Param(10, "s", "how long a least round-trip time holds", minimum=0),
        "probe_rtt_duration": Param(0.2, "s", "how long it drains to measure anew", minimum=0),
    }
    _never_calls: ClassVar[tuple[str, ...]] = ("grow", "threshold")

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.mode: str = _STARTUP
        self.bandwidth: float = 0.0  # in bit/s
        self.min_rtt: float = math.inf
        self._pacing_gain: float = _HIGH_GAIN
        self._window_gain: float = _HIGH_GAIN
        self._round: i64 = 0
        self._best_rates: list[float] = [0.0] * _FILTER_ROUNDS  # one for each recent round
        self._rate_round: i64 = 0
        self._min_rtt_time: float = 0.0
        self._plateau: float = 0.0
        self._flat_rounds: i64 = 0
        self._phase: i64 = 0
        self._phase_time: float = 0.0
        self._probe_end: float = math.inf
        self._probe_round: i64 = 0
        self._slowed_until_round: i64 = -1
        self._conserves_until: i64 = 0  # a value of total_delivered
        self._saved_window: float = 0.0
        self._is_repairing: bool = False
        self._was_idle: bool = False

    def on_open(self, feedback: Feedback) -> Any:
        self.min_rtt, self._min_rtt_time = feedback.min_rtt or math.inf, feedback.now
        rtt = feedback.smoothed_rtt or _RTT_UNTIL_KNOWN
        self.pacing_rate = _HIGH_GAIN * 8.0 * self.cwnd / rtt

    def on_ack(self, feedback: Feedback) -> Any:
        if feedback.is_new_round:
            self._round += 1
        is_slowed = feedback.is_app_limited or self._round <= self._slowed_until_round
        if feedback.delivery_rate > (self.bandwidth if is_slowed else 0.0):
            self._filter_rate(feedback.delivery_rate)
        if self.mode == _PROBE_BW and self._is_phase_over(feedback):
            self._enter_phase((self._phase + 1) % _PHASES, feedback.now)
        if feedback.is_new_round and not is_slowed and not self._is_pipe_full():
            self._look_for_plateau()
        if self.mode == _DRAIN and float(feedback.in_flight) <= self._window_for(1.0):
            self._cruise(feedback)
        self._track_min_rtt(feedback)
        rate = self._pacing_gain * self.bandwidth
        if rate > (0.0 if self._is_pipe_full() else self.pacing_rate):
            self.pacing_rate = rate
        self._set_window(feedback)

    def on_loss(self, feedback: Feedback) -> Any:
        self._save_window()
        self._is_repairing = True
        self.cwnd = float(feedback.in_flight) + max(float(feedback.delivered), self.mss)
        self._conserves_until = feedback.total_delivered + feedback.in_flight

    def on_ecn(self, feedback: Feedback) -> Any:
        """This version takes no notice of marks."""

    def on_timeout(self, feedback: Feedback) -> Any:
        self._save_window()
        self._is_repairing, self._conserves_until = True, 0
        self.cwnd = self.mss

    def on_recovered(self, feedback: Feedback) -> Any:
        self._is_repairing, self._conserves_until = False, 0
        self.cwnd = max(self.cwnd, self._saved_window)

    def on_idle(self, feedback: Feedback) -> Any:
        self._was_idle = True
        if self.mode == _PROBE_BW:
            self.pacing_rate = self.bandwidth

    def _filter_rate(self, rate: float) -> None:
        rates = self._best_rates
        if self._rate_round < self._round:
            oldest = max(self._rate_round, self._round - _FILTER_ROUNDS)
            for begun in range(oldest + 1, self._round + 1):
                rates[begun % _FILTER_ROUNDS] = 0.0
            self._rate_round, self.bandwidth = self._round, max(rates)
        if rate > rates[self._round % _FILTER_ROUNDS]:
            rates[self._round % _FILTER_ROUNDS] = rate
            self.bandwidth = max(self.bandwidth, rate)

    def _is_pipe_full(self) -> bool:
        return self._flat_rounds >= _FLAT_ROUNDS

    def _look_for_plateau(self) -> None:
        if self.bandwidth >= 1.25 * self._plateau:
            self._plateau, self._flat_rounds = self.bandwidth, 0
            return
        self._flat_rounds += 1
        if self._is_pipe_full() and self.mode == _STARTUP:
            self._enter(_DRAIN, 1.0 / _HIGH_GAIN, _HIGH_GAIN)

    def _enter(self, mode: str, pacing_gain: float, window_gain: float) -> None:
        self.mode, self._pacing_gain, self._window_gain = mode, pacing_gain, window_gain

    def _cruise(self, feedback: Feedback) -> None:
        """Enter the cycle of gains at any phase but the one that drains."""
        self._enter_phase((2 + feedback.random.below(_PHASES - 1)) % _PHASES, feedback.now)

    def _enter_phase(self, phase: i64, now: float) -> None:
        self._phase, self._phase_time = phase, now
        self._enter(_PROBE_BW, 1.25 if phase == 0 else 0.75 if phase == 1 else 1.0, 2.0)

    def _is_phase_over(self, feedback: Feedback) -> bool:
        has_lasted = feedback.now - self._phase_time > self.min_rtt
        in_flight = float(feedback.in_flight + feedback.delivered)
        if self._pacing_gain > 1.0:
            is_full = feedback.lost > 0 or in_flight >= self._window_for(self._pacing_gain)
            return has_lasted and is_full
        return has_lasted or (self._pacing_gain < 1.0 and in_flight <= self._window_for(1.0))

    def _track_min_rtt(self, feedback: Feedback) -> None:
        is_stale = feedback.now > self._min_rtt_time + self.min_rtt_window
        if feedback.rtt > 0.0 and (feedback.rtt < self.min_rtt or is_stale):
            self.min_rtt, self._min_rtt_time = feedback.rtt, feedback.now
        if is_stale and self.mode != _PROBE_RTT and not self._was_idle:
            self._save_window()
            self._enter(_PROBE_RTT, 1.0, 1.0)
            self._probe_end = math.inf
        self._was_idle = False
        if self.mode == _PROBE_RTT:
            self._probe_rtt(feedback)

    def _probe_rtt(self, feedback: Feedback) -> None:
        self._slowed_until_round = self._round + 1
        if self._probe_end == math.inf:
            if float(feedback.in_flight) <= _LEAST_SEGMENTS * self.mss:
                self._probe_end = feedback.now + self.probe_rtt_duration
                self._probe_round = self._round
        elif self._round > self._probe_round and feedback.now > self._probe_end:
            self._min_rtt_time = feedback.now
            self.cwnd = max(self.cwnd, self._saved_window)
            if self._is_pipe_full():
                self._cruise(feedback)
            else:
                self._enter(_STARTUP, _HIGH_GAIN, _HIGH_GAIN)

    def _window_for(self, gain: float) -> float:
        if self.min_rtt == math.inf:
            return self.initial_window
        return gain * self.bandwidth / 8.0 * self.min_rtt + _SPARE_SEGMENTS * self.mss

    def _save_window(self) -> None:
        is_cut = self._is_repairing or self.mode == _PROBE_RTT
        self._saved_window = max(self._saved_window, self.cwnd) if is_cut else self.cwnd

    def _set_window(self, feedback: Feedback) -> None:
        delivered, least = float(feedback.delivered), _LEAST_SEGMENTS * self.mss
        cwnd = max(self.cwnd - float(feedback.lost), self.mss)
        if feedback.total_delivered <= self._conserves_until:
            cwnd = max(cwnd, float(feedback.in_flight) + delivered)
        else:
            target = self._window_for(self._window_gain)
            if self._is_pipe_full():
                cwnd = min(cwnd + delivered, target)
            elif cwnd < target or float(feedback.total_delivered) < self.initial_window:
                cwnd += delivered
            cwnd = max(cwnd, least)
        self.cwnd = min(cwnd, least) if self.mode == _PROBE_RTT else cwnd
