"""Gives interfaces their numbers."""

# Not compiled: it works once for each address.

from bisect import bisect_right
from collections.abc import Callable
from ipaddress import IPv4Address
from typing import Final

from tickwire.kernel.errors import InputError
from tickwire.net.address import ALL_ONES, UNNUMBERED, Address, Prefix, mask_of, prefix_around
from tickwire.net.segment import Segment

_AUTOMATIC_NETWORK: Final = 0x0A000000  # 10.0.0.0
_AUTOMATIC_MASK: Final = 0xFF000000
_LAN_PREFIX_LENGTH: Final = 24
_LOOPBACK_BYTE: Final = 127
_FIRST_MULTICAST: Final = 0xE0000000


def longest_prefix_for(count: int) -> int:
    """Leaves room for the subnet's own address and its broadcast address."""
    return 32 - (count + 1).bit_length()


class AddressPlan:
    """Knows which numbers are taken, and numbers the rest from 10.0.0.0/8 in the order of linking.

    A link between two hosts gets a /30, and a LAN a /24 or as much more as it needs.
    """

    def __init__(self) -> None:
        self.numbering: Callable[[AddressPlan], None] | None = None  # one that goes first, once
        self._waiting: list[Address] = []
        self._addresses: dict[int, Address] = {}
        self._subnets: dict[Prefix, Address] = {}  # each with one of its addresses
        self._open_subnets: dict[Segment, tuple[Prefix, int]] = {}  # and where to look for room
        # The taken ranges, sorted. None lies within another.
        self._firsts: list[int] = []
        self._lasts: list[int] = []
        self._cursors: dict[tuple[int, int, int], int] = {}

    def enrol(self, address: Address) -> None:
        self._waiting.append(address)

    def assign(self, address: Address, value: int, prefix_length: int) -> None:
        assert address.interface is not None
        prefix = prefix_around(value, prefix_length)
        is_special = value >> 24 in (0, _LOOPBACK_BYTE) or value >= _FIRST_MULTICAST
        if is_special or (prefix_length < 31 and value in (prefix.network, prefix.last)):
            raise InputError(f"an interface cannot have {IPv4Address(value)}/{prefix_length}")
        known = self._addresses.get(value)
        if known is not None and known.host is not None and known is not address:
            raise InputError(f"{known} is an address of {known.name} already")
        if known is not None:  # somebody has named it before it was anybody's
            known.host, known.interface = address.host, address.interface
        self._addresses.pop(address._value, None)
        self._addresses[value] = address
        address._value, address._prefix_length = value, prefix_length
        if prefix not in self._subnets:
            self._subnets[prefix] = address
            self.reserve(prefix)

    def number(self) -> None:
        """Number the interfaces that have no number yet."""
        numbering, self.numbering = self.numbering, None
        if numbering is not None:
            numbering(self)
        waiting: dict[Segment, list[Address]] = {}
        for address in self._waiting:
            if address._value == UNNUMBERED and address.interface is not None:
                assert address.interface.segment is not None
                waiting.setdefault(address.interface.segment, []).append(address)
        self._waiting = []
        for segment, addresses in waiting.items():
            self._number_segment(segment, addresses)

    def address(self, value: int) -> Address:
        """Return the one object for a number, whether an interface has it or not."""
        self.number()
        address = self._addresses.get(value)
        if address is None:
            address = self._addresses[value] = Address(value, None, None)
            address.is_group = value >= _FIRST_MULTICAST
            for length in range(30, 0, -1):
                prefix = prefix_around(value, length)
                neighbor = self._subnets.get(prefix)
                if neighbor is not None and neighbor.subnet == prefix:
                    address.interface, address._prefix_length = neighbor.interface, length
                    address.is_group = value == prefix.last
                    break
        return address

    def is_taken(self, value: int) -> bool:
        known = self._addresses.get(value)
        return known is not None and known.host is not None

    def free_subnet(self, network: int, fixed_bits: int, length: int) -> Prefix | None:
        """Return the lowest subnet that overlaps none in use and has `network`'s `fixed_bits`."""
        mask = mask_of(length)
        network &= fixed_bits & mask
        free_bits, key = mask & ~fixed_bits, (network, fixed_bits, length)
        candidate = self._cursors.get(key, network)
        while True:
            prefix = Prefix(candidate, length)
            index = bisect_right(self._firsts, prefix.last) - 1
            if index < 0 or self._lasts[index] < candidate:
                self._cursors[key] = candidate
                return prefix
            past = candidate | (self._lasts[index] - self._firsts[index]) | (ALL_ONES ^ free_bits)
            if past == ALL_ONES:
                return None
            candidate = (past + 1) & free_bits | network

    def reserve(self, prefix: Prefix) -> None:
        end = bisect_right(self._firsts, prefix.last)
        start = end
        while start and self._lasts[start - 1] >= prefix.network:
            if self._firsts[start - 1] <= prefix.network and self._lasts[start - 1] >= prefix.last:
                return
            start -= 1
        self._firsts[start:end], self._lasts[start:end] = [prefix.network], [prefix.last]

    def _number_segment(self, segment: Segment, addresses: list[Address]) -> None:
        prefix, value = self._open_subnets.get(segment) or _subnet_in_use(segment)
        for done, address in enumerate(addresses):
            while self.is_taken(value):
                value += 1
            if value > prefix.last - (1 if prefix.length < 31 else 0):
                prefix = self._new_subnet(segment, len(addresses) - done)
                value = prefix.network + 1
            self.assign(address, value, prefix.length)
        if segment.bridges:
            self._open_subnets[segment] = (prefix, value)

    def _new_subnet(self, segment: Segment, count: int) -> Prefix:
        length = longest_prefix_for(count)
        if segment.bridges:
            length = min(length, _LAN_PREFIX_LENGTH)
        prefix = self.free_subnet(_AUTOMATIC_NETWORK, _AUTOMATIC_MASK, length)
        if prefix is None:
            raise InputError(
                f"10.0.0.0/8 has no /{length} left for {segment.members[0].path}",
                hint="Give it an address, or give the other subnets longer prefixes",
            )
        return prefix


def _subnet_in_use(segment: Segment) -> tuple[Prefix, int]:
    """Return the subnet of a numbered member and its first number, or else one that is full."""
    for member in segment.members:
        if member.address is not None and member.address._value != UNNUMBERED:
            prefix = member.address.subnet
            return prefix, prefix.network + (1 if prefix.length < 31 else 0)
    return Prefix(0, 32), 1
