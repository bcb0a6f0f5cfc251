"""What one application sent to one destination, and what became of it."""

from typing import NamedTuple

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.time import TimeScale
from tickwire.stats.quantiles import Quantiles


class FlowRow(NamedTuple):
    source: str
    destination: str
    port: int
    sent: int
    delivered: int
    lost: int
    in_flight: int
    delivered_bytes: int
    throughput: float | None  # bit/s, from the first packet sent to the last one delivered
    delay_mean: float | None
    delay_p50: float | None
    delay_p99: float | None
    jitter: float | None  # the mean difference between one packet's delay and the next one's


@mypyc_attr(serializable=True)
class Flow:
    """Counts the packets that were sent after the warm-up period. Times are in ticks."""

    def __init__(self, source: str, destination: str, port: i64) -> None:
        self.source: str = source
        self.destination: str = destination
        self.port: i64 = port
        self.sent: i64 = 0
        self.delivered: i64 = 0
        self.lost: i64 = 0
        self._bytes: i64 = 0
        self._first_sent: i64 = 0
        self._last_delivered: i64 = 0
        self._last_delay: i64 = 0
        self._delay_sum: float = 0.0
        self._jitter_sum: float = 0.0
        self._delays: Quantiles = Quantiles()

    def count_sent(self, now: i64) -> None:
        if self.sent == 0:
            self._first_sent = now
        self.sent += 1

    def count_delivered(self, size: i64, sent: i64, now: i64) -> None:
        delay = now - sent
        if self.delivered:
            self._jitter_sum += abs(float(delay - self._last_delay))
        self.delivered += 1
        self._bytes += size
        self._last_delivered, self._last_delay = now, delay
        self._delay_sum += float(delay)
        self._delays.add(delay)

    def row(self, scale: TimeScale) -> FlowRow:
        delivered, per_second = float(self.delivered), scale.per_second
        duration = scale.seconds(self._last_delivered - self._first_sent)
        return FlowRow(
            self.source,
            self.destination,
            self.port,
            self.sent,
            self.delivered,
            self.lost,
            self.sent - self.delivered - self.lost,
            self._bytes,
            8.0 * float(self._bytes) / duration if duration > 0 else None,
            self._delay_sum / delivered / per_second if delivered else None,
            self._delays.at(0.5) / per_second if delivered else None,
            self._delays.at(0.99) / per_second if delivered else None,
            self._jitter_sum / (delivered - 1) / per_second if delivered > 1 else None,
        )
