"""A token-bucket shaper. Left out: a peak rate, and policing, which would drop and not delay."""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.components.param import Param
from tickwire.net.packet import Packet
from tickwire.net.queue import DropTailQueue


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TokenBucketQueue(DropTailQueue):
    """In any time t, lets out at most `burst` + `rate` * t of IP packets. It starts full."""

    rate: float
    burst: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "rate": Param(..., "bps", "the rate at which tokens come", minimum=1),
        "burst": Param(..., "B", "the size of the bucket", kind=int, minimum=1),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._full_at: i64 = 0  # the tick at which the bucket is full again; this needs no floats

    def enqueue(self, packet: Packet) -> Any:
        if packet.size > self.burst:
            self.drop(packet, "larger than the burst")
        else:
            super().enqueue(packet)

    def dequeue(self) -> Packet | None:
        packet, now = self._fifo.first(), world_of(self).scheduler.now
        assert packet is not None
        full_at = max(self._full_at, now) + self._time_to_earn(packet.size)
        wait = full_at - self._time_to_earn(max(self.burst, packet.size)) - now
        if wait > 0:
            self._backlog.retry_after(wait)
            return None
        self._full_at = full_at
        return self._fifo.pop()

    def _time_to_earn(self, size: i64) -> i64:
        return world_of(self).scheduler.scale.round(float(8 * size) / self.rate)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        earlier_rate = self.rate
        super()._set_parameters(values)
        if self._is_up:
            now = world_of(self).scheduler.now
            self._full_at = now + round(
                float(max(self._full_at - now, 0)) * earlier_rate / self.rate
            )
            if self._backlog.length:
                self._backlog.retry_after(0)

    def _come_up(self) -> None:
        self._full_at = 0
