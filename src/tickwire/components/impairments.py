"""Partitions and spells of loss or delay, for whatever carries data between components."""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.constructible import Constructible
from tickwire.kernel.random import RandomStream
from tickwire.kernel.scheduler import Scheduler

LOST: Final = -1
LOSS_REASON: Final = "injected fault"


@mypyc_attr(serializable=True)
class Impairment(Constructible):
    """Applies, both ways, between the paths in `side` and those in `other_side`.

    A path stands for its parts too. Without `other_side` that is all the rest, and without
    `side` it applies everywhere.
    """

    def __init__(self, side: list[str], other_side: list[str], ends: i64) -> None:
        self.side: set[str] = set(side)
        self.other_side: set[str] = set(other_side)
        self.ends: i64 = ends
        self.loss: float = 0.0
        self.delay: i64 = 0
        self.jitter: i64 = 0

    def applies(self, sender: str, receiver: str) -> bool:
        side, other = self.side, self.other_side
        if not other:
            return not side or _is_within(sender, side) != _is_within(receiver, side)
        return (_is_within(sender, side) and _is_within(receiver, other)) or (
            _is_within(sender, other) and _is_within(receiver, side)
        )


def _is_within(path: str, tops: set[str]) -> bool:
    while path and path not in tops:
        path = path.rpartition(".")[0]
    return bool(path)


@mypyc_attr(serializable=True)
class Impairments(Constructible):
    """A world has one from its first such fault on. Links, wires, radios and engines ask it."""

    def __init__(self, scheduler: Scheduler, seed: int) -> None:
        self.rules: list[Impairment] = []
        self.random: RandomStream = RandomStream(seed, "/faults")
        self._scheduler: Scheduler = scheduler

    def add(self, rule: Impairment) -> None:
        self.rules = [old for old in self.rules if old.ends > self._scheduler.now]
        self.rules.append(rule)

    def extra_delay(self, sender: str, receiver: str) -> i64:
        """Return the ticks to add to what is sent now between these paths, or LOST."""
        delay: i64 = 0
        for rule in self.rules:
            if rule.ends > self._scheduler.now and rule.applies(sender, receiver):
                if rule.loss == 1.0 or (rule.loss > 0.0 and self.random.random() < rule.loss):
                    return LOST
                delay += rule.delay + (self.random.below(rule.jitter + 1) if rule.jitter else 0)
        return delay
