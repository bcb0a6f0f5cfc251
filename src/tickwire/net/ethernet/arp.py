"""Address resolution (RFC 826), with proxy ARP (RFC 1027).

Left out: gratuitous ARP, conflict detection and any limit on the packets that wait for an answer.
"""

from typing import TYPE_CHECKING, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import stream_of, world_of
from tickwire.components.model import Model
from tickwire.components.param import Param
from tickwire.kernel.scheduler import Scheduler
from tickwire.kernel.time import NEVER
from tickwire.kernel.timer import Timer
from tickwire.net.address import Address
from tickwire.net.ethernet.frames import ARP_REPLY, ARP_REQUEST, BROADCAST_MAC, ArpPacket
from tickwire.net.packet import Packet

if TYPE_CHECKING:
    from tickwire.net.ethernet.mac import MacInterface


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Arp(Model):
    """How a host asks for MAC addresses. Hosts can share one."""

    retry_timeout: float
    retry_jitter: float
    retry_count: i64
    cache_timeout: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "retry_timeout": Param(1, "s", "how long it waits for each answer", minimum=0),
        "retry_jitter": Param(
            0.1, "", "up to what share of that a retry is late, at random", minimum=0, maximum=1
        ),
        "retry_count": Param(3, "", "how many times it asks in all", minimum=1),
        "cache_timeout": Param(120, "s", "how long an answer stays good", minimum=0),
    }


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class GlobalArp(Model):
    """Knows every MAC address without asking, so that no packet waits for one."""


@mypyc_attr(serializable=True)
class _Entry:
    def __init__(self, address: Address, mac: i64, good_until: i64) -> None:
        self.address: Address = address
        self.mac: i64 = mac
        self.good_until: i64 = good_until


@mypyc_attr(serializable=True)
class ArpCache:
    """What one interface knows of its neighbours, and the packets that wait until it knows more."""

    def __init__(self, interface: MacInterface) -> None:
        self._interface: MacInterface = interface
        self._scheduler: Scheduler = world_of(interface).scheduler
        self._latest: _Entry | None = None
        self._entries: dict[Address, _Entry] = {}
        self._inquiries: dict[Address, _Inquiry] = {}

    def send(self, packet: Packet, gateway: Address) -> None:
        entry = self._latest
        if entry is None or entry.address is not gateway:
            entry = self._latest = self._entries.get(gateway)
        if entry is not None and self._scheduler.now <= entry.good_until:
            self._interface.send_frame(packet, entry.mac)
        else:
            self._resolve(packet, gateway)

    def receive(self, packet: ArpPacket) -> None:
        interface, sender = self._interface, packet.source
        packet.consume(interface)
        is_for_us = self._answers_for(packet.destination)
        if is_for_us or sender in self._entries or sender in self._inquiries:
            self._learn(sender, packet.source_mac)
        if is_for_us and packet.operation == ARP_REQUEST:
            reply = ArpPacket(interface, ARP_REPLY, packet.destination, sender)
            interface.send_frame(reply, packet.source_mac)

    def ask(self, target: Address) -> None:
        interface = self._interface
        assert interface.address is not None
        request = ArpPacket(interface, ARP_REQUEST, interface.address, target)
        interface.send_frame(request, BROADCAST_MAC)

    def give_up(self, target: Address, reason: str) -> None:
        for packet in self._inquiries.pop(target).waiting:
            packet.drop(self._interface, reason)

    def clear(self) -> None:
        self._entries.clear()
        self._latest = None
        for target in list(self._inquiries):
            self.give_up(target, "interface down")

    def packets_held(self) -> i64:
        return sum([len(inquiry.waiting) for inquiry in self._inquiries.values()])

    def _resolve(self, packet: Packet, gateway: Address) -> None:
        interface, arp, owner = self._interface, self._arp(), gateway.interface
        if arp is None and (gateway.host is None or owner is None or owner.mac == 0):
            packet.drop(interface, "address not resolved")
        elif arp is None:
            assert owner is not None
            interface.send_frame(packet, owner.mac)
        elif not interface._is_up:
            packet.drop(interface, "interface down")
        elif gateway in self._inquiries:
            self._inquiries[gateway].waiting.append(packet)
        else:
            inquiry = self._inquiries[gateway] = _Inquiry(self, gateway, arp, packet)
            inquiry.fire()

    def _arp(self) -> Arp | None:
        """Return the host's settings, or None if it knows every address."""
        arp = self._interface.host.arp
        if arp is None:
            return world_of(self._interface).shared(Arp)
        return arp if isinstance(arp, Arp) else None

    def _learn(self, address: Address, mac: i64) -> None:
        arp, now = self._arp(), self._scheduler.now
        if arp is not None:
            scale = self._scheduler.scale
            lasting = min(arp.cache_timeout, scale.seconds(NEVER - now) / 2)
            self._latest = self._entries[address] = _Entry(address, mac, now + scale.round(lasting))
        inquiry = self._inquiries.pop(address, None)
        if inquiry is not None:
            inquiry.cancel()
            for packet in inquiry.waiting:
                self._interface.send_frame(packet, mac)

    def _answers_for(self, target: Address) -> bool:
        interface = self._interface
        host = interface.host
        if target.host is host:
            return True
        if not (host.forwarding and interface.proxy_arp):
            return False
        if target.interface is not None and target.interface.segment is interface.segment:
            return False
        hop = host.ip.next_hop(target)
        return hop is not None and hop.interface is not interface


@mypyc_attr(serializable=True)
class _Inquiry(Timer):
    def __init__(self, cache: ArpCache, target: Address, arp: Arp, first: Packet) -> None:
        super().__init__(cache._scheduler, cache._interface._scope, 0)
        self.waiting: list[Packet] = [first]
        self._cache: ArpCache = cache
        self._target: Address = target
        self._arp: Arp = arp
        self._asked: i64 = 0
        self._lag: float = 0.0  # of the next request, in timeouts

    def fire(self) -> None:
        if self._asked >= self._arp.retry_count:
            self._cache.give_up(self._target, "address not resolved")
            self._cache._interface._note_unresolved(self._target)
        else:
            self._asked += 1
            earlier, self._lag = self._lag, self._draw_lag()
            self.reschedule(self._arp.retry_timeout * (1.0 + self._lag - earlier))
            self._cache.ask(self._target)

    def _draw_lag(self) -> float:
        """A MAC never resends a broadcast, so requests that collided once would each time."""
        if self._arp.retry_jitter == 0.0 or self._asked >= self._arp.retry_count:
            return 0.0
        return self._arp.retry_jitter * stream_of(self._cache._interface).random()
