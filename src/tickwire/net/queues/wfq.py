"""Weighted fair queueing (Demers, Keshav and Shenker, 1989; Parekh and Gallager, 1993)."""

import heapq
from typing import Any

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.net.packet import Packet
from tickwire.net.queues.classes import PacketClass, WeightedQueue


@mypyc_attr(serializable=True)
class FluidServer:
    """The ideal server that WFQ imitates: it serves all backlogged classes at once, by weight.

    Work is in seconds of the link's time.
    """

    def __init__(self) -> None:
        self.virtual_time: float = 0.0
        self._time: float = 0.0
        self._total_weight: float = 0.0
        self._last_finish: dict[Any, float] = {}  # of each backlogged class
        self._finishes: list[tuple[float, int, Any, float]] = []  # with order, class and weight
        self._arrivals: i64 = 0

    def add(self, key: Any, weight: float, work: float, now: float) -> float:
        """Take in a packet, and return the virtual time at which it will have been served."""
        self._advance(now)
        is_new = key not in self._last_finish
        finish = self._last_finish.get(key, self.virtual_time) + work / weight
        self._last_finish[key] = finish
        if is_new:
            self._total_weight += weight
            self._expect(finish, key, weight)
        return finish

    def _advance(self, now: float) -> None:
        """Virtual time speeds up whenever a class runs dry, so go through those moments."""
        while self._finishes:
            finish, _, key, weight = self._finishes[0]
            needed = (finish - self.virtual_time) * self._total_weight
            if self._time + needed > now:
                self.virtual_time += (now - self._time) / self._total_weight
                break
            self._time, self.virtual_time = self._time + needed, finish
            heapq.heappop(self._finishes)
            if self._last_finish[key] > finish:
                self._expect(self._last_finish[key], key, weight)
            else:
                del self._last_finish[key]
                self._total_weight = self._total_weight - weight if self._last_finish else 0.0
        self._time = now

    def _expect(self, finish: float, key: Any, weight: float) -> None:
        self._arrivals += 1
        heapq.heappush(self._finishes, (finish, int(self._arrivals), key, weight))


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class WfqQueue(WeightedQueue):
    """Sends the packet that a fluid server, sharing the link by weight, would finish first."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._fluid: FluidServer = FluidServer()
        self._by_finish: list[tuple[float, int, PacketClass]] = []
        self._arrivals: i64 = 0

    def dequeue(self) -> Packet | None:
        return self._take_from(heapq.heappop(self._by_finish)[2])

    def _note_arrival(self, line: PacketClass, packet: Packet) -> None:
        scheduler = world_of(self).scheduler
        interface: Any = self._owner
        work = scheduler.scale.seconds(interface.sending_time(packet))
        finish = self._fluid.add(
            line.key, line.weight, work, scheduler.scale.seconds(scheduler.now)
        )
        self._arrivals += 1
        heapq.heappush(self._by_finish, (finish, int(self._arrivals), line))

    def _forget_all(self) -> None:
        self._fluid, self._by_finish = FluidServer(), []
