"""The interface between a TCP sender and its congestion control."""

import math
from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.model import Model
from tickwire.kernel.closed import compiled_fields
from tickwire.kernel.random import RandomStream


@mypyc_attr(serializable=True)
class Feedback:
    """What the sender knows when it calls a hook. Sizes are in bytes and times in seconds.

    A connection has one, which changes with every ACK: keep its values, not the object.
    """

    __slots__ = compiled_fields()

    def __init__(self, random: RandomStream) -> None:
        self.random: RandomStream = random
        self.now: float = 0.0
        self.acked: i64 = 0  # what this ACK's cumulative number counts for in growth
        self.delivered: i64 = 0  # newly, by this ACK's number or its SACK blocks
        self.lost: i64 = 0  # newly found to be
        self.total_delivered: i64 = 0
        self.in_flight: i64 = 0  # thought to be in the network, after this ACK
        self.flight_size: i64 = 0  # sent and not acknowledged, before this ACK
        self.peer_window: i64 = 0  # the receiver's, as it last told
        self.rtt: float = 0.0  # this ACK's sample; 0 if it gives none
        self.smoothed_rtt: float = 0.0
        self.min_rtt: float = 0.0
        self.delivery_rate: float = 0.0  # this ACK's sample in bit/s; 0 if it gives none
        self.is_app_limited: bool = False  # whether lack of data held that sample down
        self.is_new_round: bool = False  # true once a round trip
        self.is_window_limited: bool = False  # whether a larger cwnd would have been used
        self.in_recovery: bool = False  # fast recovery, not the slow start after a timeout
        self.ecn_echo: bool = False
        self.uses_sack: bool = False


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class CongestionControl(Model):
    """Decides how much one connection may send, by setting `cwnd` and perhaps `pacing_rate`.

    As it stands it does slow start and congestion avoidance (RFC 5681). Override `grow` and
    `threshold` for another rule of that kind, or the `on_` hooks for anything else.
    """

    recovery: ClassVar[str] = "newreno"
    """After a fast retransmit: "tahoe" starts over, "reno" recovers until the first new ACK,
    and "newreno" until the whole window is acknowledged. With SACK the last two are alike."""
    exact_ecn_echo: ClassVar[bool] = False
    """Whether it asks for ECN, and for ACKs that tell of each marked segment, as DCTCP does."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.cwnd: float = 0.0  # in bytes, like the next three
        self.ssthresh: float = math.inf
        self.mss: float = 0.0  # the data in a full segment
        self.initial_window: float = 0.0
        self.pacing_rate: float = 0.0  # in bit/s; 0 sends as soon as the window allows

    def grow(self, feedback: Feedback) -> Any:
        """Raise `cwnd` for one ACK in congestion avoidance."""
        self.cwnd += self.mss * float(feedback.acked) / self.cwnd

    def threshold(self, feedback: Feedback) -> float:
        """Return the slow-start threshold that follows a sign of congestion."""
        return min(self.cwnd, float(feedback.flight_size)) / 2.0

    def on_open(self, feedback: Feedback) -> Any:
        """Called after the handshake, when `mss` is known and `cwnd` is the initial window."""

    def on_ack(self, feedback: Feedback) -> Any:
        """Called for each ACK that tells of newly delivered data, also during recovery."""
        if not may_grow(feedback):
            return
        if self.cwnd < self.ssthresh:
            self.cwnd += min(float(feedback.acked), 2.0 * self.mss)  # RFC 3465
        else:
            self.grow(feedback)

    def on_loss(self, feedback: Feedback) -> Any:
        """Called at a fast retransmit, which begins recovery."""
        self.cwnd = self.ssthresh = max(self.threshold(feedback), 2.0 * self.mss)

    def on_ecn(self, feedback: Feedback) -> Any:
        """Called at most once a window, when an ACK echoes a congestion mark."""
        self.on_loss(feedback)

    def on_timeout(self, feedback: Feedback) -> Any:
        """Called when the retransmission timer runs out, but not again for the same segment."""
        if not feedback.in_recovery:  # which has answered this congestion already
            self.ssthresh = max(self.threshold(feedback), 2.0 * self.mss)
        self.cwnd = self.mss

    def on_recovered(self, feedback: Feedback) -> Any:
        """Called when the recovery from a loss or a timeout is over."""

    def on_idle(self, feedback: Feedback) -> Any:
        """Called when sending resumes after a pause longer than the retransmission timeout."""
        self.cwnd = min(self.cwnd, self.initial_window)


def may_grow(feedback: Feedback) -> bool:
    is_congested = feedback.in_recovery or feedback.ecn_echo
    return feedback.acked > 0 and feedback.is_window_limited and not is_congested
