"""Address resolution (RFC 826), with proxy ARP (RFC 1027).

Left out: gratuitous ARP, conflict detection and any limit on the packets that wait for an answer.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.components.model import Model
from tickwire.components.param import Param
from tickwire.kernel.scheduler import Scheduler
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
    retry_count: i64
    cache_timeout: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "retry_timeout": Param(1, "s", "how long it waits for each answer", minimum=0),
        "retry_count": Param(3, "", "how many times it asks in all", minimum=1),
        "cache_timeout": Param(120, "s", "how long an answer stays good", minimum=0),
    }


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class GlobalArp(Model):
    """Knows every MAC address without asking, so that no packet waits for one."""


@mypyc_attr(serializable=True)
class _Entry:
    def __init__(self, mac: i64, learnt: i64) -> None:
        self.mac: i64 = mac
        self.learnt: i64 = learnt


@mypyc_attr(serializable=True)
class ArpCache:
    """What one interface knows of its neighbours, and the packets that wait until it knows more."""

    def __init__(self, interface: MacInterface) -> None:
        self._interface: MacInterface = interface
        self._scheduler: Scheduler = world_of(interface).scheduler
        self._default: Arp = world_of(interface).shared(Arp)
        self._entries: dict[Address, _Entry] = {}
        self._inquiries: dict[Address, _Inquiry] = {}

    def send(self, packet: Packet, gateway: Address) -> None:
        interface = self._interface
        arp = interface.host.arp or self._default
        if not isinstance(arp, Arp):
            owner = gateway.interface
            if gateway.host is None or owner is None or owner.mac == 0:
                packet.drop(interface, "address not resolved")
            else:
                interface.send_frame(packet, owner.mac)
            return
        entry, now = self._entries.get(gateway), self._scheduler.now
        scale = self._scheduler.scale
        if entry is not None and scale.seconds(now - entry.learnt) <= arp.cache_timeout:
            interface.send_frame(packet, entry.mac)
        elif not interface._is_up:
            packet.drop(interface, "interface down")
        elif gateway in self._inquiries:
            self._inquiries[gateway].waiting.append(packet)
        else:
            inquiry = self._inquiries[gateway] = _Inquiry(self, gateway, arp, packet)
            inquiry.fire()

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
        for target in list(self._inquiries):
            self.give_up(target, "interface down")

    def packets_held(self) -> i64:
        return sum([len(inquiry.waiting) for inquiry in self._inquiries.values()])

    def _learn(self, address: Address, mac: i64) -> None:
        self._entries[address] = _Entry(mac, self._scheduler.now)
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

    def fire(self) -> None:
        if self._asked >= self._arp.retry_count:
            self._cache.give_up(self._target, "address not resolved")
            self._cache._interface._note_unresolved(self._target)
        else:
            self._asked += 1
            self.reschedule(self._arp.retry_timeout)
            self._cache.ask(self._target)
