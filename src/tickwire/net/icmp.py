"""What ICMP packets hold (RFC 792). Each has its `type` and `code`."""

from typing import TYPE_CHECKING, Final, NamedTuple

from tickwire.net.address import Address

if TYPE_CHECKING:
    from tickwire.net.packet import Packet

ICMP_HEADER_SIZE: Final = 8
ECHO_REPLY: Final = 0
ECHO_REQUEST: Final = 8

TYPES_AND_CODES: Final = {
    "no route": (3, 0),
    "port unreachable": (3, 3),
    "fragmentation needed": (3, 4),
    "time to live exceeded": (11, 0),
    "reassembly timed out": (11, 1),
}


class IcmpError(NamedTuple):
    """Why a packet was dropped, who says so, and which packet it was."""

    reason: str
    reporter: str
    protocol: int
    destination: Address
    source_port: int
    destination_port: int
    type: int = 3
    code: int = 0
    quoted: Packet | None = None  # its IP header and eight more bytes are on the wire

    def __str__(self) -> str:
        return self.reason


class Echo(NamedTuple):
    """An echo request or reply. The packet's `content_size` bytes of data follow it."""

    type: int
    identifier: int
    sequence: int  # the wire has its low 16 bits
    code: int = 0

    def __str__(self) -> str:
        return f"echo {'request' if self.type == ECHO_REQUEST else 'reply'} {self.sequence}"
