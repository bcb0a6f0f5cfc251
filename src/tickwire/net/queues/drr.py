"""Deficit round robin (Shreedhar and Varghese, 1995)."""

from collections import deque
from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.net.packet import Packet
from tickwire.net.queues.classes import PacketClass, WeightedQueue


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class DrrQueue(WeightedQueue):
    """Classes take turns. In each, one may send `quantum` times its weight, and saves the rest."""

    quantum: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "quantum": Param(1500, "B", "what a class of weight 1 gets in a turn", kind=int, minimum=1),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._turns: deque[PacketClass] = deque()

    def dequeue(self) -> Packet | None:
        while True:
            line: PacketClass = self._turns[0]
            packet = line.first()
            assert packet is not None
            if float(packet.size) <= line.deficit:
                line.deficit -= float(packet.size)
                if line.count == 1:
                    self._turns.popleft()
                return self._take_from(line)
            line.deficit += float(self.quantum) * line.weight  # for its next turn
            self._turns.rotate(-1)

    def _note_arrival(self, line: PacketClass, packet: Packet) -> None:
        if line.count == 1:
            line.deficit = float(self.quantum) * line.weight
            self._turns.append(line)

    def _forget_all(self) -> None:
        self._turns.clear()
