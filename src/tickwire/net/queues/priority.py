"""Strict priority, without pre-emption."""

from typing import ClassVar

from mypy_extensions import mypyc_attr

from tickwire.components.param import Param
from tickwire.net.packet import Packet
from tickwire.net.queues.classes import ClassfulQueue


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class PriorityQueue(ClassfulQueue):
    """Always serves the highest class that has a packet. Classes are DSCP values by default."""

    PARAMS: ClassVar[dict[str, Param]] = {
        "classify": ClassfulQueue.PARAMS["classify"].with_default("dscp"),
    }

    def dequeue(self) -> Packet | None:
        return self._take_from(self._classes[max(self._classes)])
