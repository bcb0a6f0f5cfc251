"""What TCP records about an application's sending, among that application's own statistics."""

import math
from typing import TYPE_CHECKING

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.components.component import Component
from tickwire.kernel.scheduler import Scheduler
from tickwire.net.tcp.congestion.control import CongestionControl
from tickwire.stats.statistics import Counter, Gauge, Tally

if TYPE_CHECKING:
    from tickwire.net.tcp.usage import Usage


@mypyc_attr(serializable=True)
class Lane:
    """The series of one connection at a time: `cwnd`, and `cwnd[1]` and so on for overlaps."""

    def __init__(self, owner: Component, number: i64) -> None:
        suffix = f"[{number}]" if number else ""
        self.cwnd: Gauge = owner.keep_statistic(Gauge("cwnd" + suffix, "B", False))
        self.ssthresh: Gauge = owner.keep_statistic(Gauge("ssthresh" + suffix, "B", False))
        self.rtt: Tally = owner.keep_statistic(Tally("tcp_rtt" + suffix, "s"))


@mypyc_attr(serializable=True)
class Totals:
    """The statistics that all of an application's connections share."""

    def __init__(self, owner: Component) -> None:
        self.completion_time: Tally = owner.keep_statistic(Tally("flow_completion_time", "s"))
        self.flow_size: Tally = owner.keep_statistic(Tally("flow_size", "B"))
        self.resends: Counter = owner.keep_statistic(Counter("retransmissions"))
        self.timeouts: Counter = owner.keep_statistic(Counter("retransmission_timeouts"))
        self.free_lanes: list[Lane] = []
        self._owner: Component = owner
        self._lanes: i64 = 0

    def take_lane(self) -> Lane:
        if self.free_lanes:
            return self.free_lanes.pop()
        self._lanes += 1
        return Lane(self._owner, self._lanes - 1)


@mypyc_attr(serializable=True)
class SenderStatistics:
    """One connection's part. It records nothing unless the application writes to it."""

    def __init__(self, usage: Usage) -> None:
        self.flow_size: i64 = 0  # written since all was last acknowledged
        self._usage: Usage = usage
        self._scheduler: Scheduler = world_of(usage.application).scheduler
        self._lane: Lane | None = None
        self._flow_start: i64 = 0

    def note_write(self, size: i64) -> None:
        if self._lane is None:
            self._lane = self._usage.totals().take_lane()
        if self.flow_size == 0:
            self._flow_start = self._scheduler.now
        self.flow_size += size
        self._usage.application._sent.add(size)

    def note_unwritten(self, size: i64) -> None:
        self.flow_size -= size

    def note_all_acked(self) -> None:
        totals, scheduler = self._usage.totals(), self._scheduler
        totals.completion_time.add(scheduler.scale.seconds(scheduler.now - self._flow_start))
        totals.flow_size.add(float(self.flow_size))
        self.flow_size = 0

    def note_window(self, control: CongestionControl) -> None:
        lane = self._lane
        if lane is not None:
            if control.cwnd != lane.cwnd.level:
                lane.cwnd.set(control.cwnd)
            if control.ssthresh != lane.ssthresh.level and control.ssthresh < math.inf:
                lane.ssthresh.set(control.ssthresh)

    def note_rtt(self, rtt: float) -> None:
        if self._lane is not None:
            self._lane.rtt.add(rtt)

    def note_resend(self) -> None:
        self._usage.totals().resends.add()

    def note_timeout(self) -> None:
        self._usage.totals().timeouts.add()

    def release(self) -> None:
        lane, self._lane = self._lane, None
        if lane is not None:
            lane.cwnd.clear()
            if lane.ssthresh.level:
                lane.ssthresh.clear()
            self._usage.totals().free_lanes.append(lane)
