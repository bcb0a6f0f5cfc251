"""Interfaces that have a MAC address."""

from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.components.world import World
from tickwire.net.address import Address
from tickwire.net.ethernet.arp import ArpCache
from tickwire.net.ethernet.frames import ArpPacket, group_mac, is_group_mac
from tickwire.net.interface import Interface
from tickwire.net.internet import Internet
from tickwire.net.packet import Packet
from tickwire.net.queue import Queue

_FIRST_MAC: Final = 0x0AAA00000001  # as in INET; it is marked as locally administered


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class MacInterface(Interface):
    """Finds the MAC address of each next hop, and takes only the frames that are meant for it."""

    proxy_arp: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "proxy_arp": Param(True, "", "whether a router answers ARP for what it routes elsewhere"),
    }

    def __init__(self, queue: Queue, **parameters: Any) -> None:
        super().__init__(queue, **parameters)
        self._arp: ArpCache | None = None

    def send_to(self, packet: Packet, gateway: Address) -> None:
        if gateway.is_group:
            self.send_frame(packet, group_mac(gateway))
        else:
            _arp_of(self).send(packet, gateway)

    def send_frame(self, packet: Packet, mac: i64) -> None:
        packet.source_mac, packet.destination_mac = self.mac, mac
        self.send(packet)

    def _accept(self, packet: Packet) -> None:
        if self.switch is not None:
            self.switch.relay(packet, self)
        elif packet.destination_mac != self.mac and not is_group_mac(packet.destination_mac):
            packet.drop(self, "not addressed to it")
        elif isinstance(packet, ArpPacket):
            _arp_of(self).receive(packet)
        else:
            if packet.forks is not None:
                packet.forks = None  # the other copies no longer matter to its flow
            self.host.ip.accept(packet)

    def _note_unresolved(self, target: Address) -> None:
        """Called when ARP has given up on a neighbour."""

    def _packets_held(self) -> i64:
        return 0 if self._arp is None else self._arp.packets_held()

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        macs = world.shared(Internet).macs
        self.mac = _FIRST_MAC + len(macs)
        macs[self.mac] = self

    def _go_down(self, orderly: bool) -> None:
        if self._arp is not None:
            self._arp.clear()
        super()._go_down(orderly)


def _arp_of(interface: MacInterface) -> ArpCache:
    cache = interface._arp
    if cache is None:
        cache = interface._arp = ArpCache(interface)
    return cache
