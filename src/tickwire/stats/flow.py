"""What one application sent to one destination, and what became of it."""

from typing import Final, NamedTuple

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.scheduler import Scheduler
from tickwire.stats.progress import Progress
from tickwire.stats.quantiles import Quantiles
from tickwire.stats.recorder import Recorder

# What is known of the sender's intent. Each send makes it UNKNOWN again.
UNKNOWN: Final = 0  # it goes on if it has a timer set, or answers a flow that goes on
FINISHED: Final = 1
UNFINISHED: Final = 2  # it has more to send, or was cut short


class FlowRow(NamedTuple):
    source: str
    destination: str
    port: int
    sent: int
    delivered: int
    lost: int
    in_flight: int
    delivered_bytes: int  # from `start` to `end`
    throughput: float | None  # bit/s, from `start` to `end`
    delay_mean: float | None
    delay_p50: float | None
    delay_p99: float | None
    jitter: float | None  # the mean difference between one packet's delay and the next one's
    start: float | None = None  # None, like those below, in a run that 0.1.0 stored
    end: float | None = None
    concurrent_throughput: float | None = None  # while the windows of all flows were open


@mypyc_attr(serializable=True)
class Overlap:
    """The tick from which all of a simulation's flows so far were under way."""

    def __init__(self) -> None:
        self.since: i64 = 0
        self.latest_start: i64 = 0  # of any flow, even one of a single packet


@mypyc_attr(serializable=True)
class Flow:
    """Counts the packets sent, and the bytes delivered, after the warm-up. Times are in ticks.

    An offer is what the application hands over: a datagram, or a write to a stream.
    """

    def __init__(
        self, key: tuple[str, str, int], number: i64, recorder: Recorder, overlap: Overlap
    ) -> None:
        self.source: str = key[0]
        self.destination: str = key[1]
        self.port: i64 = key[2]
        self.number: i64 = number  # its place among the ledger's flows
        self.sent: i64 = 0
        self.delivered: i64 = 0
        self.lost: i64 = 0

        self.start: i64 = max(recorder.scheduler.now, recorder.warmup)
        self.intent: i64 = UNKNOWN
        self.stop: i64 = 0  # until when the sender wanted to send, if that is known
        self.last_offer: i64 = 0
        self.last_delivery: i64 = -1
        self.last_loss: i64 = -1  # of a datagram
        self.local_port: i64 = -1  # of the UDP socket that last sent in it
        self.connections: i64 = 0  # that have ever written to it
        self.writers: i64 = 0  # those that are still open, and wait for an ACK
        # What led to the last offer.
        self.heard: i64 = -1  # the number of the flow that its socket had last received
        self.is_answer: bool = False
        self.is_from_task: bool = False

        self._scheduler: Scheduler = recorder.scheduler
        self._warmup: i64 = recorder.warmup
        self._overlap: Overlap = overlap
        self._is_several: bool = False  # packets, warm-up included
        self._owed: i64 = 0  # datagrams under way, or bytes written and not yet delivered
        self._arrivals: i64 = 0
        self._bytes: i64 = 0
        self._progress: Progress | None = None
        self._all_progress: list[Progress] = []  # from each start that may open the overlap
        overlap.latest_start = self.start
        self._last_delay: i64 = 0
        self._delay_sum: float = 0.0
        self._jitter_sum: float = 0.0
        self._delays: Quantiles = Quantiles()

    def count_offer(self, amount: i64, is_several: bool, heard: Flow | None) -> None:
        """Count a datagram, or so many bytes of a stream, which may take several packets."""
        now = self._scheduler.now
        if not self._is_several and (is_several or self._owed or self._has_outcome()):
            self._is_several = True  # a lone packet has no rate to compare
            self._overlap.since = max(self._overlap.since, self.start)
        self._owed += amount
        self.intent, self.last_offer = UNKNOWN, now
        self.is_from_task = self._scheduler.task is not None
        if heard is not None:
            self.heard, self.is_answer = heard.number, heard.last_delivery == now

    def count_withdrawn(self, size: i64) -> None:
        """Count bytes that were written and will not be sent, or not again."""
        self._owed -= size

    def count_sent(self) -> None:
        if self._scheduler.now >= self._warmup:
            self.sent += 1

    def count_datagram(self, heard: Flow | None) -> None:
        self.count_offer(1, False, heard)
        self.count_sent()

    def count_delivered(self, size: i64, sent: i64) -> None:
        """Count a packet. For a stream, `size` is what it made ready to read, in order."""
        now = self._scheduler.now
        if size or not self.connections:
            self._owed -= size if self.connections else 1
            self.last_delivery = now
            if now >= self._warmup:
                self._arrivals += 1
                self._bytes += size
                progress = self._progress
                if progress is None or progress.since != self._overlap.latest_start:
                    progress = self._begin_progress()
                progress.add(size, now)
        if sent >= self._warmup:
            delay = now - sent
            if self.delivered:
                self._jitter_sum += abs(float(delay - self._last_delay))
            self.delivered += 1
            self._last_delay = delay
            self._delay_sum += float(delay)
            self._delays.add(delay)

    def count_lost(self, sent: i64) -> None:
        if not self.connections:
            self._owed -= 1
            self.last_loss = self._scheduler.now
        if sent >= self._warmup:
            self.lost += 1

    def finish(self, stop: i64 = 0) -> None:
        """Note that the sender has sent all it means to. Its window lasts to `stop` at least."""
        if self.intent != FINISHED:
            self.intent, self.stop = FINISHED, stop

    def is_drained(self) -> bool:
        return self._owed <= 0 and not self.writers

    def has_backlog(self) -> bool:
        return self.connections > 0 and not self.is_drained()

    def has_rate(self, end: i64) -> bool:
        """One packet has none, nor has a flow of which the warm-up left only the last one."""
        is_remnant = end < self._scheduler.now and max(self.sent, self._arrivals) == 1
        return end > self.start and (self._is_several or self._arrivals > 1) and not is_remnant

    def row(self, end: i64, shared_end: i64) -> FlowRow:
        """`end` closes its own window, and `shared_end` the one that all flows share."""
        scale, since = self._scheduler.scale, self._overlap.since
        delivered, per_second = float(self.delivered), scale.per_second
        throughput: float | None = None
        concurrent: float | None = None
        if self.has_rate(end):
            throughput = 8.0 * float(self._bytes) / scale.seconds(end - self.start)
            if shared_end > since:
                parts = [each for each in self._all_progress if since <= each.since < shared_end]
                size = sum([each.by(shared_end) for each in parts])
                concurrent = 8.0 * size / scale.seconds(shared_end - since)
        return FlowRow(
            self.source,
            self.destination,
            self.port,
            self.sent,
            self.delivered,
            self.lost,
            self.sent - self.delivered - self.lost,
            self._bytes,
            throughput,
            self._delay_sum / delivered / per_second if delivered else None,
            self._delays.at(0.5) / per_second if delivered else None,
            self._delays.at(0.99) / per_second if delivered else None,
            self._jitter_sum / (delivered - 1) / per_second if delivered > 1 else None,
            scale.seconds(self.start),
            scale.seconds(end),
            concurrent,
        )

    def _begin_progress(self) -> Progress:
        """A new flow has started. It opens the overlap anew only if it sends a second packet."""
        since, parts = self._overlap.since, self._all_progress
        if parts and parts[0].since < since:
            parts[:] = [each for each in parts if each.since >= since]
        progress = self._progress = Progress(self._overlap.latest_start)
        parts.append(progress)
        return progress

    def _has_outcome(self) -> bool:
        return self.last_delivery >= 0 or self.last_loss >= 0
