"""When each flow's window closes: once it has ended of its own accord and drained, or now."""

from typing import Final

from tickwire.stats.flow import UNFINISHED, UNKNOWN, Flow, FlowRow
from tickwire.stats.ledger import Ledger

# Flows that merely touch, as when one drains while the next begins, say nothing of fairness.
_LEAST_OVERLAP: Final = 0.1  # of the shortest window


class Windows:
    """The flows' windows at one moment.

    `timed` has the paths of the senders with a timer set, and `waiting` of those with a task.
    """

    def __init__(self, ledger: Ledger, now: int, timed: set[str], waiting: set[str]) -> None:
        self._all: list[Flow] = list(ledger.flows.values())
        self._now: int = now
        self._timed: set[str] = timed
        self._waiting: set[str] = waiting
        self._ends: dict[Flow, int] = {}
        for flow in self._all:
            self._find_end(flow)
        self.flows: list[Flow] = [flow for flow in self._all if flow.start <= self._ends[flow]]
        """Those that lasted beyond the warm-up."""
        self._shared_end: int = self._end_of_overlap(ledger.overlap.since)

    def row(self, flow: Flow) -> FlowRow:
        return flow.row(self._ends[flow], self._shared_end)

    def _end_of_overlap(self, since: int) -> int:
        rated = [flow for flow in self.flows if flow.has_rate(self._ends[flow])]
        end = min([self._ends[flow] for flow in rated], default=since)
        shortest = min([self._ends[flow] - int(flow.start) for flow in rated], default=0)
        return end if end - since >= _LEAST_OVERLAP * shortest else since

    def _find_end(self, first: Flow) -> None:
        """A flow that answers another lasts as long as that one."""
        chain: dict[Flow, None] = {}
        flow: Flow | None = first
        while flow is not None and flow not in self._ends and flow not in chain:
            chain[flow] = None
            flow = self._prompt_of(flow)
        members = list(chain)
        end: int = 0
        if flow is not None and flow in chain:
            loop = members[members.index(flow) :]
            end = self._now if _is_stalled(loop) else max([self._own_end(each) for each in loop])
        elif flow is not None:
            end = self._ends[flow]
        for member in reversed(members):
            end = max(end, self._own_end(member))
            self._ends[member] = end

    def _own_end(self, flow: Flow) -> int:
        is_timed = flow.intent == UNKNOWN and flow.source in self._timed
        if flow.intent == UNFINISHED or is_timed or not flow.is_drained():
            return self._now
        return min(self._now, int(max(flow.stop, max(flow.last_delivery, flow.last_loss))))

    def _prompt_of(self, flow: Flow) -> Flow | None:
        """Return the flow whose next arrival `flow` is waiting to answer."""
        is_waiting = flow.is_answer or (flow.is_from_task and flow.source in self._waiting)
        if flow.heard < 0 or not is_waiting:
            return None
        heard = self._all[flow.heard]
        has_declined = heard.last_delivery > flow.last_offer and not heard.has_backlog()
        return None if has_declined else heard


def _is_stalled(loop: list[Flow]) -> bool:
    """Flows that answer each other have not chosen to end if their last datagram was lost."""
    return max([flow.last_loss for flow in loop]) >= max([flow.last_offer for flow in loop])
