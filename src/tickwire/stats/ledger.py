"""The account of every packet, from the first instant on, warm-up included."""

from typing import NamedTuple

from mypy_extensions import i64, mypyc_attr

from tickwire.stats.flow import Flow, Overlap
from tickwire.stats.recorder import Recorder


class Balance(NamedTuple):
    """In flight is counted where the packets are, so the sum is a check and not a definition."""

    created: int
    consumed: int
    dropped: int
    in_flight: int

    @property
    def balanced(self) -> bool:
        return self.created == self.consumed + self.dropped + self.in_flight


@mypyc_attr(serializable=True)
class Ledger:
    def __init__(self, recorder: Recorder) -> None:
        self.created: i64 = 0
        self.consumed: i64 = 0
        self.drops: dict[tuple[str, str], int] = {}
        self.flows: dict[tuple[str, str, int], Flow] = {}
        self.flows_from: dict[str, list[Flow]] = {}
        self.overlap: Overlap = Overlap()
        self._warmup_drops: dict[tuple[str, str], int] = {}
        self._recorder: Recorder = recorder

    def count_drop(self, place: str, reason: str) -> None:
        key = (place, reason)
        self.drops[key] = self.drops.get(key, 0) + 1
        if not self._recorder.is_recording():
            self._warmup_drops[key] = self.drops[key]

    def recorded_drops(self) -> list[tuple[str, str, int]]:
        """Return the place, reason and count of the drops after the warm-up."""
        counts = {key: count - self._warmup_drops.get(key, 0) for key, count in self.drops.items()}
        return [(place, reason, count) for (place, reason), count in counts.items() if count]

    def flow(self, source: str, destination: str, port: int) -> Flow:
        key = (source, destination, port)
        flow = self.flows.get(key)
        if flow is None:
            flow = self.flows[key] = Flow(key, len(self.flows), self._recorder, self.overlap)
            self.flows_from.setdefault(source, []).append(flow)
        return flow

    def balance(self, in_flight: int) -> Balance:
        return Balance(self.created, self.consumed, sum(self.drops.values()), in_flight)
