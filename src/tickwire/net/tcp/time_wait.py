"""What is left of a connection in TIME_WAIT: enough to acknowledge the peer's FIN again."""

from collections import OrderedDict

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.scheduler import Scheduler
from tickwire.net.address import Address

Key = tuple[Address, int]
"""The peer's address, and the two ports."""


@mypyc_attr(serializable=True)
class Remnant:
    def __init__(self, seq: i64, ack: i64) -> None:
        self.seq: i64 = seq
        self.ack: i64 = ack
        self.expiry: i64 = 0


@mypyc_attr(serializable=True)
class TimeWait:
    """A host's remnants. They expire without a timer, so they do not keep a run going."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler: Scheduler = scheduler
        self._remnants: OrderedDict[Key, Remnant] = OrderedDict()

    def keep(self, key: Key, remnant: Remnant, seconds: float) -> None:
        scheduler, remnants = self._scheduler, self._remnants
        while remnants and next(iter(remnants.values())).expiry <= scheduler.now:
            remnants.popitem(last=False)
        remnant.expiry = scheduler.after(scheduler.scale.round(seconds), scheduler.now)
        remnants[key] = remnant
        remnants.move_to_end(key)

    def find(self, key: Key) -> Remnant | None:
        remnant = self._remnants.get(key)
        return remnant if remnant is not None and self.holds(remnant) else None

    def holds(self, remnant: Remnant) -> bool:
        return remnant.expiry > self._scheduler.now

    def end(self, key: Key) -> None:
        remnant = self._remnants.pop(key, None)
        if remnant is not None:
            remnant.expiry = 0

    def end_all(self) -> None:
        for key in list(self._remnants):
            self.end(key)
