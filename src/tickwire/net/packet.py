"""Packets. Headers are fields, and one object makes the whole journey."""

from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import (
    hand_over,
    trace,
    world_of,
)
from tickwire.components.component import Component
from tickwire.kernel.event import Event
from tickwire.net.address import Address
from tickwire.stats.flow import Flow

ICMP: Final = 1
TCP: Final = 6
UDP: Final = 17
ARP: Final = 0x0806  # an EtherType, which no IP protocol number can equal
IP_HEADER_SIZE: Final = 20


@mypyc_attr(serializable=True, free_list_len=1)
class Packet(Event):
    """An IPv4 datagram. While it is on a wire, it is also the event of its own arrival."""

    def __init__(self, maker: Component, protocol: i64, destination: Address, size: i64) -> None:
        super().__init__(maker._scope)
        self.protocol: i64 = protocol
        self.source: Address = destination  # until the route is known
        self.destination: Address = destination
        self.size: i64 = size  # in bytes, from the IP header on
        self.time_to_live: i64 = 0
        self.tos: i64 = 0
        self.identification: i64 = 0
        self.dont_fragment: bool = False
        self.source_port: i64 = 0
        self.destination_port: i64 = 0
        self.source_mac: i64 = 0  # on its latest Ethernet
        self.destination_mac: i64 = 0
        self.content: Any = None
        self.content_size: i64 = 0

        self.receiver: Component = maker
        self.is_corrupt: bool = False
        self.flow: Flow | None = None
        self.sent_tick: i64 = 0
        self.content_tick: i64 = 0  # when its content was first sent, which an echo keeps
        self.queued_tick: i64 = 0
        world_of(maker).ledger.created += 1

    def packets(self) -> i64:
        return 1

    def fire(self) -> None:
        hand_over(self.receiver, self, None)

    def consume(self, place: Component) -> None:
        world_of(place).ledger.consumed += 1

    def drop(self, place: Component, reason: str) -> None:
        world_of(place).ledger.count_drop(place._scope.path, reason)
        if place._scope.is_traced:
            trace(place, "drop", "", f"{self!r}: {reason}")
        self.count_as_lost()

    def count_as_lost(self) -> None:
        if self.flow is not None:
            self.flow.lost += 1
            self.flow = None

    def __repr__(self) -> str:
        if self.protocol == UDP:
            source = f"{self.source.name}:{self.source_port}"
            destination = f"{self.destination.name}:{self.destination_port}"
            return f"UDP {source} > {destination} {self.content_size}B"
        return f"ICMP {self.source.name} > {self.destination.name} {self.content.reason}"


@mypyc_attr(serializable=True)
class Fragment(Packet):
    """A piece of the packet `whole`, which comes back into being once all its pieces are in."""

    def __init__(self, maker: Component, parent: Packet, offset: i64, length: i64) -> None:
        super().__init__(maker, parent.protocol, parent.destination, IP_HEADER_SIZE + length)
        self.source = parent.source
        self.time_to_live = parent.time_to_live
        self.tos, self.identification = parent.tos, parent.identification
        self.whole: Packet = parent.whole if isinstance(parent, Fragment) else parent
        self.offset: i64 = offset + (parent.offset if isinstance(parent, Fragment) else 0)

    def count_as_lost(self) -> None:
        self.whole.count_as_lost()

    def __repr__(self) -> str:
        end = self.offset + self.size - IP_HEADER_SIZE
        return f"bytes {self.offset}-{end - 1} of {self.whole!r}"
