"""The queue of a datacentre switch, which marks from a threshold on (RFC 8257, 3.1)."""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal
from tickwire.components.param import Param
from tickwire.net.packet import Packet
from tickwire.net.queue import DropTailQueue, has_room


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class EcnQueue(DropTailQueue):
    """Marks each ECN-capable packet that finds `threshold` others waiting. Drops only when full."""

    threshold: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "threshold": Param(65, "", "how many waiting packets make it mark", minimum=0),
    }

    def enqueue(self, packet: Packet) -> Any:
        if not has_room(self, self._fifo, packet):
            self.drop(packet)
            return
        if self._fifo.count >= self.threshold:
            self.mark(packet)
        self._fifo.push(packet)

    def _apply_parameters(self) -> None:
        super()._apply_parameters()
        if self.threshold >= self._most_packets:
            problem = f"must be below the capacity of {self._most_packets} packets"
            raise refusal(self, "threshold", problem, "A full queue drops, and never marks")
