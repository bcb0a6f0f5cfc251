"""CUBIC (RFC 9438) with HyStart++ (RFC 9406). Left out: undoing a spurious reduction."""

import math
from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.net.tcp.congestion.control import Feedback, may_grow
from tickwire.net.tcp.congestion.reno import NewReno

_NO_EPOCH: Final = -1.0

_SAMPLES_A_ROUND: Final = 8
_LEAST_RISE: Final = 0.004
_MOST_RISE: Final = 0.016
_CAUTIOUS_ROUNDS: Final = 5
_CAUTIOUS_GROWTH: Final = 0.25


@mypyc_attr(serializable=True)
class HyStart:
    """Slows the first slow start when the round-trip time rises, and ends it if that lasts."""

    def __init__(self) -> None:
        self.cautious_rounds: i64 = 0  # begun since the rise; 0 if there is none
        self._baseline: float = 0.0
        self._last_round_rtt: float = math.inf
        self._round_rtt: float = math.inf
        self._samples: i64 = 0

    def observe(self, feedback: Feedback) -> None:
        if feedback.is_new_round:
            self._last_round_rtt, self._round_rtt, self._samples = self._round_rtt, math.inf, 0
            if self.cautious_rounds:
                self.cautious_rounds += 1
        if feedback.rtt > 0.0:
            self._round_rtt = min(self._round_rtt, feedback.rtt)
            self._samples += 1
        if self._samples < _SAMPLES_A_ROUND:
            return
        rise = max(_LEAST_RISE, min(self._last_round_rtt / 8.0, _MOST_RISE))
        if self.cautious_rounds:
            if self._round_rtt < self._baseline:
                self.cautious_rounds = 0
        elif self._round_rtt >= self._last_round_rtt + rise:
            self.cautious_rounds, self._baseline = 1, self._round_rtt


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Cubic(NewReno):
    """Its window follows a cubic curve in time, which is flat where the last loss was."""

    beta: float
    c: float
    fast_convergence: bool
    hystart: bool
    reno_friendly: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "beta": Param(0.7, "", "the share of the window that a loss leaves", minimum=0, maximum=1),
        "c": Param(0.4, "", "the curve's steepness, in segments per second cubed", minimum=1e-9),
        "fast_convergence": Param(True, "", "whether a shrinking flow gives way sooner"),
        "hystart": Param(True, "", "whether a rising round-trip time ends the first slow start"),
        "reno_friendly": Param(True, "", "whether it grows at least as fast as Reno would"),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.w_max: float = 0.0  # the window at the curve's plateau
        self._epoch: float = _NO_EPOCH
        self._k: float = 0.0
        self._reno_window: float = 0.0
        self._prior_window: float = 0.0
        self._last_ack: float = 0.0
        self._hystart: HyStart = HyStart()

    def on_ack(self, feedback: Feedback) -> Any:
        if self._epoch != _NO_EPOCH and not feedback.is_window_limited:
            self._epoch += feedback.now - self._last_ack  # the curve waits for the application
        self._last_ack = feedback.now
        if self.hystart and self.ssthresh == math.inf:
            self._hystart.observe(feedback)
            if self._hystart.cautious_rounds > _CAUTIOUS_ROUNDS:
                self.ssthresh = self._prior_window = self.cwnd
            elif self._hystart.cautious_rounds and may_grow(feedback):
                self.cwnd += _CAUTIOUS_GROWTH * float(feedback.acked)
                return
        super().on_ack(feedback)

    def grow(self, feedback: Feedback) -> Any:
        cwnd, steepness = self.cwnd, self.c * self.mss
        if self._epoch == _NO_EPOCH:
            self._epoch, self._reno_window = feedback.now, cwnd
            self.w_max = max(self.w_max, cwnd)
            self._k = math.pow((self.w_max - cwnd) / steepness, 1.0 / 3.0)
        share = float(feedback.acked) / cwnd
        is_past_loss = self._reno_window >= self._prior_window
        alpha = 1.0 if is_past_loss else 3.0 * (1.0 - self.beta) / (1.0 + self.beta)
        self._reno_window += alpha * self.mss * share
        t = feedback.now - self._epoch - self._k
        if self.reno_friendly and steepness * t * t * t + self.w_max < self._reno_window:
            self.cwnd = max(cwnd, self._reno_window)
        else:
            t += feedback.smoothed_rtt
            target = min(max(steepness * t * t * t + self.w_max, cwnd), 1.5 * cwnd)
            self.cwnd += (target - cwnd) * min(share, 1.0)

    def threshold(self, feedback: Feedback) -> float:
        cwnd = self._prior_window = self.cwnd
        is_shrinking = self.fast_convergence and cwnd < self.w_max
        self.w_max = cwnd * (1.0 + self.beta) / 2.0 if is_shrinking else cwnd
        self._epoch = _NO_EPOCH
        return self.beta * min(cwnd, float(feedback.flight_size))

    def on_timeout(self, feedback: Feedback) -> Any:
        super().on_timeout(feedback)
        self.w_max, self._epoch = 0.0, _NO_EPOCH

    def on_idle(self, feedback: Feedback) -> Any:
        super().on_idle(feedback)
        self._epoch = _NO_EPOCH
