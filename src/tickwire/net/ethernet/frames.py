"""Ethernet's sizes and addresses, and the packets of ARP (RFC 826)."""

from struct import pack
from typing import Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.component import Component
from tickwire.net.address import Address
from tickwire.net.packet import ARP, Packet

BROADCAST_MAC: Final = 0xFFFFFFFFFFFF
ARP_REQUEST: Final = 1
ARP_REPLY: Final = 2
_ARP_SIZE: Final = 28
_GROUP_BIT: Final = 0x010000000000
_FIRST_MULTICAST_MAC: Final = 0x01005E000000


@mypyc_attr(serializable=True)
class ArpPacket(Packet):
    """A request or reply. `source` and `source_mac` are the sender, `destination` the target."""

    def __init__(
        self, maker: Component, operation: i64, source: Address, destination: Address
    ) -> None:
        super().__init__(maker, ARP, destination, _ARP_SIZE)
        self.operation: i64 = operation
        self.source = source

    def _twin(self, maker: Component) -> Packet:
        return ArpPacket(maker, self.operation, self.source, self.destination)

    def __bytes__(self) -> bytes:
        target_mac = self.destination_mac if self.operation == ARP_REPLY else 0
        return pack(
            "!HHBBH6sI6sI",
            1,  # Ethernet
            0x0800,  # IPv4
            6,
            4,
            self.operation,
            int(self.source_mac).to_bytes(6, "big"),
            self.source.value,
            int(target_mac).to_bytes(6, "big"),
            self.destination.value,
        )

    def __repr__(self) -> str:
        if self.operation == ARP_REQUEST:
            return f"ARP who has {self.destination}? Tell {self.source}"
        return f"ARP {self.source} is at {mac_text(self.source_mac)}"


def is_group_mac(mac: i64) -> bool:
    return mac & _GROUP_BIT != 0


def group_mac(group: Address) -> i64:
    """Map a broadcast or multicast address to its MAC address (RFC 1112, 6.4)."""
    if group.is_multicast:
        return _FIRST_MULTICAST_MAC | group.value & 0x7FFFFF
    return BROADCAST_MAC


def mac_text(mac: int) -> str:
    return mac.to_bytes(6, "big").hex(":")
