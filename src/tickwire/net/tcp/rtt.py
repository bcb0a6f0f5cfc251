"""The retransmission timeout (RFC 6298). Times are in seconds."""

from typing import Final

from mypy_extensions import mypyc_attr

# The least room between the smoothed round trip and the timeout, as in Linux. On a steady path
# the variance falls to nothing, and one delayed ACK would otherwise cause a timeout.
_LEAST_MARGIN: Final = 0.2


@mypyc_attr(serializable=True)
class RttEstimator:
    def __init__(self, initial: float, least: float, most: float, inet_rules: bool) -> None:
        self.smoothed: float = 0.0
        self.timeout: float = initial
        # INET's estimate does not jump to its first sample, but creeps there from `initial`.
        self._creeps: bool = inet_rules
        self._variation: float = initial / 4.0
        self._least: float = least
        self._most: float = most

    def add(self, rtt: float) -> None:
        if self.smoothed == 0.0 and not self._creeps:
            self.smoothed, self._variation = rtt, rtt / 2.0
        else:
            gain = 0.125 if self._creeps else 0.25
            self._variation += gain * (abs(rtt - self.smoothed) - self._variation)
            self.smoothed += (rtt - self.smoothed) / 8.0
        margin = max(4.0 * self._variation, min(self._least, _LEAST_MARGIN))
        self.timeout = min(max(self.smoothed + margin, self._least), self._most)

    def back_off(self) -> None:
        self.timeout = min(2.0 * self.timeout, self._most)
