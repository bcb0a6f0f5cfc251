"""The three classic congestion controls. They differ in what follows a fast retransmit."""

from typing import Any, ClassVar

from mypy_extensions import mypyc_attr

from tickwire.net.tcp.congestion.control import CongestionControl, Feedback


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Tahoe(CongestionControl):
    """Answers every loss with slow start from one segment."""

    recovery: ClassVar[str] = "tahoe"

    def on_loss(self, feedback: Feedback) -> Any:
        self.on_timeout(feedback)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Reno(CongestionControl):
    """Halves its window for each loss, and recovers until the first new ACK (RFC 5681)."""

    recovery: ClassVar[str] = "reno"


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class NewReno(CongestionControl):
    """Halves its window once for all the losses in one window (RFC 6582)."""

    def on_recovered(self, feedback: Feedback) -> Any:
        # Without SACK little may be left in flight, and a whole window would go out at once.
        if feedback.in_recovery and not feedback.uses_sack:
            self.cwnd = min(self.cwnd, max(float(feedback.in_flight), self.mss) + self.mss)
