"""Random Early Detection (Floyd and Jacobson, 1993).

Left out: byte mode, "gentle" and adaptive RED.
"""

import math
from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal, stream_of, world_of
from tickwire.components.param import Param
from tickwire.net.packet import Packet
from tickwire.net.queue import DropTailQueue, has_room


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class RedQueue(DropTailQueue):
    """Drops or marks more arrivals the longer it is on average. Its room defaults to `maxth`."""

    wq: float
    minth: float
    maxth: float
    maxp: float
    pkrate: float | None
    use_ecn: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "wq": Param(
            0.002, "", "the weight of the present length in the average", minimum=0, maximum=1
        ),
        "minth": Param(5.0, "", "the average length at which it starts to act", minimum=0),
        "maxth": Param(50.0, "", "the average length from which it acts on all", minimum=0),
        "maxp": Param(0.02, "", "the chance that it acts just below maxth", minimum=0, maximum=1),
        "pkrate": Param(
            None,
            "",
            "packets a second by which it decays while idle; the link's if None",
            minimum=0,
        ),
        "use_ecn": Param(
            False, "", "whether it marks the packets that allow it, and drops the rest"
        ),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.average: float = 0.0
        self._passed: i64 = -1  # arrivals since it last acted, or -1 below minth
        self._idle_since: i64 = 0

    def enqueue(self, packet: Packet) -> Any:
        self._update_average(packet)
        if not has_room(self, self._fifo, packet):
            self._passed = 0
            self.drop(packet)
        elif self._should_act() and not (self.use_ecn and self.mark(packet)):
            self.drop(packet, "early drop")
        else:
            self._fifo.push(packet)

    def dequeue(self) -> Packet | None:
        self._idle_since = world_of(self).scheduler.now
        return self._fifo.pop()

    def _update_average(self, packet: Packet) -> None:
        if self._fifo.count or self.wq == 1.0:
            self.average += self.wq * (float(self._fifo.count) - self.average)
        else:
            now = world_of(self).scheduler.now
            self.average *= math.pow(1.0 - self.wq, self._missed(now - self._idle_since, packet))
            self._idle_since = now

    def _missed(self, idle: i64, packet: Packet) -> float:
        """Return how many packets like this one the link could have sent in `idle` ticks."""
        if self.pkrate is not None:
            return world_of(self).scheduler.scale.seconds(idle) * self.pkrate
        interface: Any = self._owner
        ticks: i64 = interface.sending_time(packet)
        return float(idle) / float(ticks) if ticks else math.inf

    def _should_act(self) -> bool:
        if self.average < self.minth:
            self._passed = -1
            return False
        if self.average < self.maxth:
            self._passed += 1
            chance = self.maxp * (self.average - self.minth) / (self.maxth - self.minth)
            # The chance grows with each arrival that passes, which spreads drops evenly.
            if stream_of(self).random() * (1.0 - float(self._passed) * chance) >= chance:
                return False
        self._passed = 0
        return True

    def _apply_parameters(self) -> None:
        if self.minth > self.maxth:
            raise refusal(self, "minth", f"must not be above maxth, {self.maxth:g}", "Lower it")
        super()._apply_parameters()

    def _default_capacity(self) -> i64:
        return i64(self.maxth)
