"""The search for one route (RFC 3561, sections 6.3 and 6.4)."""

from collections import deque
from typing import TYPE_CHECKING

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.timer import Timer
from tickwire.net.address import Address
from tickwire.net.packet import Packet

if TYPE_CHECKING:
    from tickwire.net.aodv.engine import Engine


@mypyc_attr(serializable=True)
class RateLimit:
    """Allows so many messages in any second."""

    def __init__(self, second: i64) -> None:
        self._second: i64 = second
        self._sent: deque[int] = deque()

    def admit(self, limit: i64, now: i64) -> bool:
        while self._sent and self._sent[0] + self._second <= now:
            self._sent.popleft()
        if len(self._sent) >= limit:
            return False
        self._sent.append(now)
        return True

    def next_opening(self) -> i64:
        return self._sent[0] + self._second


@mypyc_attr(serializable=True)
class Discovery(Timer):
    """Asks in ever wider rings, and holds the packets that wait for the answer."""

    def __init__(self, engine: Engine, destination: Address) -> None:
        super().__init__(engine.scheduler, engine.aodv._scope, 0)
        self.waiting: list[Packet] = []
        self._engine: Engine = engine
        self._destination: Address = destination
        self._wide_searches: i64 = 0
        aodv, old = engine.aodv, engine.table.find(destination)
        self._radius: i64 = aodv.ttl_start if old is None else old.hops + aodv.ttl_increment

    def fire(self) -> None:
        engine, aodv = self._engine, self._engine.aodv
        if self._wide_searches > aodv.rreq_retries:
            engine.give_up(self._destination)
        elif not engine.requests.admit(aodv.rreq_ratelimit, self.scheduler.now):
            self.set_at(engine.requests.next_opening())
        elif self._radius <= aodv.ttl_threshold and self._radius < aodv.net_diameter:
            engine.request(self._destination, self._radius)
            self.set_after(2 * engine.node_traversal * (self._radius + aodv.timeout_buffer))
            self._radius += aodv.ttl_increment
        else:
            engine.request(self._destination, aodv.net_diameter)
            self.reschedule(self.scheduler.scale.seconds(engine.net_traversal) * self._patience())
            self._wide_searches += 1

    def _patience(self) -> float:
        return float(1 << self._wide_searches)
