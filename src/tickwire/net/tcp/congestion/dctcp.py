"""Data Center TCP (RFC 8257). It needs queues that mark; without marks it is NewReno."""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.net.tcp.congestion.control import Feedback
from tickwire.net.tcp.congestion.reno import NewReno


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Dctcp(NewReno):
    """Cuts its window in proportion to `alpha`, the share of its bytes that get marked."""

    gain: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "gain": Param(0.0625, "", "the weight of the latest round in alpha", minimum=0, maximum=1),
    }
    exact_ecn_echo: ClassVar[bool] = True

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.alpha: float = 1.0
        self._delivered: i64 = 0
        self._marked: i64 = 0

    def on_ack(self, feedback: Feedback) -> Any:
        self._delivered += feedback.delivered
        if feedback.ecn_echo:
            self._marked += feedback.delivered
        if feedback.is_new_round:
            self.alpha += self.gain * (float(self._marked) / float(self._delivered) - self.alpha)
            self._delivered = self._marked = 0
        super().on_ack(feedback)

    def on_ecn(self, feedback: Feedback) -> Any:
        self.cwnd = self.ssthresh = max(self.cwnd * (1.0 - self.alpha / 2.0), 2.0 * self.mss)
