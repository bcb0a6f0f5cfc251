"""Full-duplex Ethernet (IEEE 802.3).

Left out: half duplex and collisions, pause frames, VLAN tags and auto-negotiation.
"""

from typing import Any, ClassVar, Final

from mypy_extensions import mypyc_attr

from tickwire.net.ethernet.mac import MacInterface
from tickwire.net.queue import DEFAULT_CAPACITY, DropTailQueue, Queue

_PREAMBLE_SIZE: Final = 8
_HEADER_AND_CHECKSUM_SIZE: Final = 18
_LEAST_FRAME_SIZE: Final = 64
_GAP_SIZE: Final = 12


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class EthernetInterface(MacInterface):
    """Pads a frame to 64 bytes, sends 8 bytes of preamble before it and keeps 12 free after it."""

    kind: ClassVar[str] = "eth"

    def __init__(self, queue: Queue | None = None, **parameters: Any) -> None:
        if queue is None:
            queue = DropTailQueue(packet_capacity=DEFAULT_CAPACITY)
        super().__init__(queue, **parameters)
        self._framing_size = _HEADER_AND_CHECKSUM_SIZE
        self._least_frame_size = _LEAST_FRAME_SIZE
        self._preamble_size = _PREAMBLE_SIZE
        self._gap_size = _GAP_SIZE
        self._is_built_in = type(self) is EthernetInterface
