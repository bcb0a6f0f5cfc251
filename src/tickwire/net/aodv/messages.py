"""AODV's messages (RFC 3561, section 5). Receivers share one object, so none is ever changed."""

from struct import pack
from typing import Final

from mypy_extensions import i64, mypyc_attr

from tickwire.net.address import Address

REQUEST_SIZE: Final = 24
REPLY_SIZE: Final = 20
UNKNOWN: Final = -1  # a sequence number; those of the model never wrap
_WORD: Final = 0xFFFFFFFF


@mypyc_attr(serializable=True)
class RouteRequest:
    def __init__(
        self, origin: Address, origin_sequence: i64, destination: Address, sequence: i64, key: i64
    ) -> None:
        self.origin: Address = origin
        self.origin_sequence: i64 = origin_sequence
        self.destination: Address = destination
        self.sequence: i64 = sequence
        self.key: i64 = key  # the RREQ ID, with a number for the origin in the bits above it
        self.hops: i64 = 0
        self.wants_gratuitous: bool = False
        self.is_destination_only: bool = False

    def onward(self, sequence: i64) -> RouteRequest:
        twin = RouteRequest(self.origin, self.origin_sequence, self.destination, sequence, self.key)
        twin.hops = self.hops + 1
        twin.wants_gratuitous = self.wants_gratuitous
        twin.is_destination_only = self.is_destination_only
        return twin

    def __bytes__(self) -> bytes:
        flags = 0x20 * self.wants_gratuitous + 0x10 * self.is_destination_only
        return pack(
            "!BBxBIIIII",
            1,
            flags + (0x08 if self.sequence == UNKNOWN else 0),
            self.hops,
            self.key & _WORD,
            self.destination.value,
            max(0, self.sequence) & _WORD,
            self.origin.value,
            self.origin_sequence & _WORD,
        )

    def __repr__(self) -> str:
        return f"RREQ from {self.origin.name} for {self.destination.name}"


@mypyc_attr(serializable=True)
class RouteReply:
    """A hello is a reply whose origin is its destination."""

    def __init__(
        self, origin: Address, destination: Address, sequence: i64, hops: i64, lifetime: float
    ) -> None:
        self.origin: Address = origin
        self.destination: Address = destination
        self.sequence: i64 = sequence
        self.hops: i64 = hops
        self.lifetime: float = lifetime  # in seconds

    def __bytes__(self) -> bytes:
        destination, milliseconds = self.destination.value, int(self.lifetime * 1000)
        sequence, origin = self.sequence & _WORD, self.origin.value
        return pack("!BxxBIIII", 2, self.hops, destination, sequence, origin, milliseconds)

    def __repr__(self) -> str:
        return f"RREP to {self.origin.name} for {self.destination.name}"


@mypyc_attr(serializable=True)
class RouteError:
    def __init__(self, unreachable: list[tuple[Address, int]]) -> None:
        self.unreachable: list[tuple[Address, int]] = unreachable

    def size(self) -> i64:
        return 4 + 8 * len(self.unreachable)

    def __bytes__(self) -> bytes:
        pairs = [pack("!II", at.value, max(0, number) & _WORD) for at, number in self.unreachable]
        return pack("!BxxB", 3, len(pairs)) + b"".join(pairs)

    def __repr__(self) -> str:
        return "RERR for " + ", ".join([address.name for address, _ in self.unreachable])
