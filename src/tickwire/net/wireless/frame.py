"""What a MAC hands to its radio."""

from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.component import Component
from tickwire.kernel.closed import compiled_fields
from tickwire.net.ethernet.frames import is_group_mac
from tickwire.net.packet import Packet

DATA: Final = "data"


@mypyc_attr(serializable=True)
class Frame:
    """A MAC frame. All receivers see this one object, and a retry sends it again.

    A data frame owns its packet until the addressee takes it. If nobody has when the MAC lets go
    and the last signal has ended, the packet is dropped, for the reason in `fate`.
    """

    __slots__ = compiled_fields()

    def __init__(
        self, sender: Component, kind: str, source: i64, destination: i64, size: i64
    ) -> None:
        self.sender: Component = sender
        self.kind: str = kind
        self.source: i64 = source
        self.destination: i64 = destination
        self.size: i64 = size  # in bytes, with the MAC's header
        self.content: Any = None  # for users' MACs
        self.packet: Packet | None = None
        self.fate: str = "never sent"
        self.cell: i64 = 0  # the address of its access point, or 0 in an ad hoc network
        self.reserved: i64 = 0  # the ticks after its end for which others should keep quiet
        self.has_more: bool = False  # fragments, of which the last delivers the packet
        self.holders: i64 = 0

    @property
    def is_broadcast(self) -> bool:
        return is_group_mac(self.destination)

    def let_go(self) -> None:
        self.holders -= 1
        packet = self.packet
        if self.holders == 0 and packet is not None:
            self.packet = None
            if self.fate:
                packet.drop(self.sender, self.fate)
            else:
                packet.consume(self.sender)

    def __repr__(self) -> str:
        return f"{self.kind} {self.size}B" + ("" if self.packet is None else f" {self.packet!r}")
