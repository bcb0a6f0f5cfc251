"""The interface at one end of a point-to-point link.

It has PPP's framing, as INET counts it, and none of PPP's negotiation.
"""

from typing import Any, ClassVar, Final

from mypy_extensions import mypyc_attr

from tickwire.components.param import Param
from tickwire.net.interface import Interface
from tickwire.net.queue import DEFAULT_CAPACITY, DropTailQueue, Queue

FRAMING_SIZE: Final = 7


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class PppInterface(Interface):
    """Carries IP packets to the one host at the other end."""

    PARAMS: ClassVar[dict[str, Param]] = {"mtu": Interface.PARAMS["mtu"].with_default(4470)}
    kind: ClassVar[str] = "ppp"

    def __init__(self, queue: Queue | None = None, **parameters: Any) -> None:
        if queue is None:
            queue = DropTailQueue(packet_capacity=DEFAULT_CAPACITY)
        super().__init__(queue, **parameters)
        self._framing_size = FRAMING_SIZE
        self._is_built_in = type(self) is PppInterface
