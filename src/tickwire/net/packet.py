"""Packets. Headers are fields, and one object makes the whole journey."""

from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import (
    hand_over,
    trace,
    world_of,
)
from tickwire.components.component import Component
from tickwire.components.state import blank, fields_of, set_fields
from tickwire.kernel.closed import compiled_fields
from tickwire.kernel.event import NO_SLOT, NOT_PENDING, Event
from tickwire.net.address import Address
from tickwire.net.transit import Transit
from tickwire.stats.flow import Flow

if TYPE_CHECKING:
    from tickwire.components.ownership import Seal
    from tickwire.net.hop import Hop

ICMP: Final = 1
TCP: Final = 6
UDP: Final = 17
ARP: Final = 0x0806  # an EtherType, which no IP protocol number can equal
IP_HEADER_SIZE: Final = 20


@mypyc_attr(serializable=True)
class Forks:
    """Counts the copies of a flooded frame that may yet reach its addressee."""

    def __init__(self) -> None:
        self.count: i64 = 1


@mypyc_attr(serializable=True, free_list_len=1)
class Packet(Event):
    """An IPv4 datagram. While it is on a wire, it is also the event of its own arrival."""

    __slots__ = compiled_fields()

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
        self.hop: Hop | None = None  # the latest that it took
        self.flow_key: i64 = 0  # a hash of its hosts and ports, once one is needed
        self.seal: Seal | None = None
        self.forks: Forks | None = None
        self.is_corrupt: bool = False
        self.is_queued: bool = False
        self.flow: Flow | None = None
        self.sent_tick: i64 = 0
        self.content_tick: i64 = 0  # when its content was first sent, which an echo keeps
        self.queued_tick: i64 = 0
        world_of(maker).ledger.created += 1

    @property
    def interface(self) -> Any:
        """The interface at which it arrived, or None if it came from its own host."""
        return self.receiver if hasattr(self.receiver, "channel") else None

    def copy(self, maker: Component) -> Packet:
        """Create another packet with the same fields."""
        twin = self._twin(maker)
        twin.source, twin.time_to_live, twin.tos = self.source, self.time_to_live, self.tos
        twin.identification, twin.dont_fragment = self.identification, self.dont_fragment
        twin.source_port, twin.destination_port = self.source_port, self.destination_port
        twin.source_mac, twin.destination_mac = self.source_mac, self.destination_mac
        twin.content, twin.content_size = self.content, self.content_size
        twin.receiver, twin.hop, twin.flow = self.receiver, self.hop, self.flow
        twin.sent_tick, twin.content_tick = self.sent_tick, self.content_tick
        twin.seal = self.seal
        return twin

    def fork(self, maker: Component) -> Packet:
        """Copy it such that its flow has lost it only once it and all such copies are dropped."""
        twin = self.copy(maker)
        if self.forks is None:
            self.forks = Forks()
        self.forks.count += 1
        twin.forks = self.forks
        return twin

    def packets(self) -> i64:
        return 1

    def fire(self) -> None:
        scope = self.scope
        if isinstance(scope, Transit):
            scope.deliver(self)
        else:
            hand_over(self.receiver, self, None)

    def consume(self, place: Component) -> None:
        world_of(place).ledger.consumed += 1

    def drop(self, place: Component, reason: str) -> None:
        world_of(place).ledger.count_drop(place._scope.path, reason)
        if place._scope.is_traced:
            trace(place, "drop", "", f"{self!r}: {reason}")
        if self.forks is not None:
            self.forks.count -= 1
        if self.forks is None or self.forks.count == 0:
            self.count_as_lost()

    def count_as_lost(self) -> None:
        if self.flow is not None:
            self.flow.count_lost(self.sent_tick)
            self.flow = None

    def _twin(self, maker: Component) -> Packet:
        """Create a packet of the same class. A subclass can override this to be quicker."""
        if type(self) is Packet:
            return Packet(maker, self.protocol, self.destination, self.size)
        twin: Packet = blank(type(self))
        set_fields(twin, fields_of(self))
        twin.life, twin.slot, twin.forks = NOT_PENDING, NO_SLOT, None
        world_of(maker).ledger.created += 1
        return twin

    def __repr__(self) -> str:
        if self.protocol == UDP:
            source = f"{self.source.name}:{self.source_port}"
            destination = f"{self.destination.name}:{self.destination_port}"
            return f"UDP {source} > {destination} {self.content_size}B"
        return f"ICMP {self.source.name} > {self.destination.name} {self.content}"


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
