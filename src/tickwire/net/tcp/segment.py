"""TCP segments. Sequence numbers count on without wrapping; a capture keeps their low 32 bits."""

from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.component import Component
from tickwire.kernel.closed import compiled_fields
from tickwire.net.address import Address
from tickwire.net.packet import IP_HEADER_SIZE, TCP, Packet

FIN: Final = 0x01
SYN: Final = 0x02
RST: Final = 0x04
ACK: Final = 0x10
ECE: Final = 0x40
CWR: Final = 0x80
_FLAG_NAMES: Final = {SYN: "SYN", FIN: "FIN", RST: "RST", ACK: "ACK", ECE: "ECE", CWR: "CWR"}

# The two low bits of IPv4's type of service (RFC 3168).
ECN_CAPABLE: Final = 0b10
CONGESTION_EXPERIENCED: Final = 0b11

HEADERS_SIZE: Final = IP_HEADER_SIZE + 20
MAX_OPTIONS_SIZE: Final = 40
TIMESTAMPS_SIZE: Final = 12
MAX_UNSCALED_WINDOW: Final = 65535
MAX_WINDOW_SHIFT: Final = 14
ABSENT: Final = -1


@mypyc_attr(serializable=True)
class Chunk:
    """The stretch of a stream from `start` to `end`. It holds real bytes, an object, or None."""

    def __init__(self, start: i64, end: i64, content: Any, is_bytes: bool, tick: i64) -> None:
        self.start: i64 = start
        self.end: i64 = end
        self.content: Any = content
        self.is_bytes: bool = is_bytes
        self.tick: i64 = tick  # when the application wrote it

    def bytes_between(self, start: i64, end: i64) -> bytes:
        content: bytes = self.content
        return content[start - self.start : end - self.start]


@mypyc_attr(serializable=True)
class Offer:
    """The options that only a SYN has."""

    def __init__(self, mss: i64, window_shift: i64, sack: bool, exact_ecn_echo: bool) -> None:
        self.mss: i64 = mss
        self.window_shift: i64 = window_shift  # or ABSENT
        self.sack: bool = sack
        # Not on the wire. It stands for the operator who sets up both ends for DCTCP.
        self.exact_ecn_echo: bool = exact_ecn_echo


@mypyc_attr(serializable=True, free_list_len=1)
class Segment(Packet):
    """Its `content` is None, or a list of the chunks that hold real bytes or objects."""

    __slots__ = compiled_fields()

    def __init__(self, maker: Component, destination: Address, seq: i64, flags: i64) -> None:
        super().__init__(maker, TCP, destination, HEADERS_SIZE)
        self.seq: i64 = seq
        self.ack: i64 = 0
        self.flags: i64 = flags
        self.window: i64 = 0  # in bytes; the header holds window >> window_shift
        self.window_shift: i64 = 0
        self.timestamp: i64 = ABSENT  # in ticks, like its echo
        self.timestamp_echo: i64 = 0
        self.sack_blocks: list[tuple[int, int]] | None = None
        self.offer: Offer | None = None

    def end(self) -> i64:
        """Return the sequence number that follows it. A SYN and a FIN count as one each."""
        return self.seq + self.content_size + (1 if self.flags & (SYN | FIN) else 0)

    def payload(self) -> bytes:
        """Return its data, with zeros in place of counted bytes and objects."""
        data = bytearray(self.content_size)
        chunks: list[Chunk] = self.content or []
        for chunk in chunks:
            if chunk.is_bytes:
                data[chunk.start - self.seq : chunk.end - self.seq] = chunk.content
        return bytes(data)

    def _twin(self, maker: Component) -> Packet:
        twin = Segment(maker, self.destination, self.seq, self.flags)
        twin.size, twin.ack, twin.offer = self.size, self.ack, self.offer
        twin.window, twin.window_shift = self.window, self.window_shift
        twin.timestamp, twin.timestamp_echo = self.timestamp, self.timestamp_echo
        twin.sack_blocks = self.sack_blocks
        return twin

    def __repr__(self) -> str:
        source = f"{self.source.name}:{self.source_port}"
        destination = f"{self.destination.name}:{self.destination_port}"
        flags = "+".join([name for flag, name in _FLAG_NAMES.items() if self.flags & flag])
        numbers = f"seq={self.seq} ack={self.ack} window={self.window}"
        return f"TCP {source} > {destination} {flags} {numbers} {self.content_size}B"
