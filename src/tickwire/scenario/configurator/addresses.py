"""Fills in address templates such as 10.x.x.x with the numbers that INET would choose."""

import re
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from typing import Final, NamedTuple

from tickwire.kernel.errors import InputError, Place
from tickwire.net.address import ALL_ONES, UNNUMBERED, Prefix, mask_of, prefix_around
from tickwire.net.address_plan import AddressPlan, longest_prefix_for
from tickwire.net.ethernet.switch import Switch
from tickwire.net.host import Host
from tickwire.net.interface import Interface
from tickwire.net.segment import Cell

_DOTTED: Final = re.compile(r"(?:x|\d{1,3})(?:\.(?:x|\d{1,3})){3}", re.ASCII)


class Bits(NamedTuple):
    """A 32-bit number of which only the `fixed` bits are settled."""

    value: int = 0
    fixed: int = 0

    def clashes(self, other: Bits) -> int:
        return (self.value ^ other.value) & self.fixed & other.fixed

    def merged(self, other: Bits) -> Bits:
        return Bits(self.value | other.value, self.fixed | other.fixed)

    def fillings(self, within: int, start: int) -> Iterator[int]:
        """Count up from `start` in the open bits that are `within` a mask."""
        open_bits = within & ~self.fixed
        while True:
            yield start
            if start & open_bits == open_bits:
                return
            start = ((start | ~open_bits) + 1) & open_bits | start & ~open_bits


def parse_bits(text: str) -> Bits:
    """Read "10.0.x.x" or "/24"."""
    if text[:1] == "/" and text[1:].isdecimal() and len(text) < 4 and int(text[1:]) <= 32:
        return Bits(mask_of(int(text[1:])), ALL_ONES)
    parts = text.split(".")
    if not _DOTTED.fullmatch(text) or any(part != "x" and int(part) > 255 for part in parts):
        raise InputError(f"{text!r} is no address", hint="Write four bytes, each 0 to 255 or x")
    value = bytes(0 if part == "x" else int(part) for part in parts)
    fixed = bytes(0 if part == "x" else 255 for part in parts)
    return Bits(int.from_bytes(value), int.from_bytes(fixed))


class Template(NamedTuple):
    address: Bits
    netmask: Bits
    place: Place | None = None


DEFAULT_TEMPLATE: Final = Template(parse_bits("10.x.x.x"), parse_bits("255.x.x.x"))


class Numbering:
    """Numbers segments in the order of their first hosts, each with its smallest, lowest subnet.

    Interfaces that `templates` does not have get the default one.
    """

    def __init__(self, hosts: list[Host], templates: dict[Interface, Template], disjunct: bool):
        self._hosts, self._templates, self._disjunct = hosts, templates, disjunct
        self._used: list[int] = []
        self._cursors: dict[tuple[Bits, int, int], int] = {}

    def __call__(self, plan: AddressPlan) -> None:
        seen: set[object] = set()
        for host in self._hosts:
            for interface in host.interfaces:
                if (key := interface.segment or interface) not in seen:
                    seen.add(key)
                    members = [(each, self._template(each)) for each in _in_order(interface)]
                    while members:
                        members = self._number_one_subnet(plan, members)

    def _template(self, interface: Interface) -> Template:
        if interface.address is not None and (subnet := _given_subnet(interface)):
            netmask = Bits(mask_of(subnet.length), ALL_ONES)
            return Template(Bits(interface.address._value, ALL_ONES), netmask)
        return self._templates.get(interface, DEFAULT_TEMPLATE)

    def _number_one_subnet(
        self, plan: AddressPlan, members: list[tuple[Interface, Template]]
    ) -> list[tuple[Interface, Template]]:
        """Number those that can share a subnet with the first, and return the others."""
        address, netmask, _ = members[0][1]
        together, others, clashes = [members[0]], [], 0
        for member in members[1:]:
            template = member[1]
            more = clashes | address.clashes(template.address)
            wider = netmask.merged(template.netmask)
            if netmask.clashes(template.netmask) or wider.value & more:
                others.append(member)
            else:
                together.append(member)
                address, netmask, clashes = address.merged(template.address), wider, more
        if given := [own for each, _ in together if (own := _given_subnet(each))]:
            self._fill(plan, given[0], together)  # a routing file has taken that subnet already
            return others
        shortest = 33 - (netmask.value & -netmask.value).bit_length() if netmask.value else 0
        host_bits = netmask.fixed & ~netmask.value | clashes
        longest = min(32 - host_bits.bit_length(), longest_prefix_for(len(together)))
        for length in range(longest, shortest - 1, -1):
            if subnet := self._find_subnet(plan, address, length, len(together)):
                plan.reserve(subnet)
                self._fill(plan, subnet, together)
                return others
        interface, template = together[0]
        raise InputError(
            f"no free subnet fits the address and netmask of {interface.path}, "
            f"with room for {len(together)} interfaces",
            template.place,
            "Leave more bytes as x, or give each link its own range",
        )

    def _find_subnet(self, plan: AddressPlan, bits: Bits, length: int, count: int) -> Prefix | None:
        if self._disjunct:
            return plan.free_subnet(bits.value, bits.fixed, length)
        key, mask = (bits, length, count), mask_of(length)
        for network in bits.fillings(mask, self._cursors.get(key, bits.value & mask)):
            self._cursors[key], subnet = network, Prefix(network, length)
            if len(self._used_in(subnet)) + count + 2 <= 2 ** (32 - length):
                return subnet
        return None

    def _fill(
        self, plan: AddressPlan, subnet: Prefix, members: list[tuple[Interface, Template]]
    ) -> None:
        """The most exact templates go first. Each other takes the number after the highest."""
        host_bits = subnet.last - subnet.network
        choices: dict[Bits, Iterator[int]] = {}
        for interface, template in sorted(members, key=lambda member: -member[1].address.fixed):
            bits = template.address
            value = first = subnet.network | bits.value & host_bits
            if open_bits := host_bits & ~bits.fixed:
                if bits not in choices:
                    used = [each for each in self._used_in(subnet) if each & ~open_bits == first]
                    choices[bits] = self._free_numbers(plan, bits, subnet, first, used)
                value = next(choices[bits], first)
            insort(self._used, value)
            try:
                if interface.address is not None:
                    plan.assign(interface.address, value, subnet.length)
            except InputError as error:
                problem = f"cannot number {interface.path}: {error.cause}"
                raise InputError(problem, template.place, "Leave more bytes as x") from None

    def _free_numbers(
        self, plan: AddressPlan, bits: Bits, subnet: Prefix, first: int, used: list[int]
    ) -> Iterator[int]:
        highest = used[-1] if used else first
        for start in (highest, first):  # INET has no second pass, and so can run out of the subnet
            for value in bits.fillings(subnet.last - subnet.network, start):
                if value not in (highest, first, subnet.last) and not plan.is_taken(value):
                    yield value

    def _used_in(self, subnet: Prefix) -> list[int]:
        used = self._used
        return used[bisect_left(used, subnet.network) : bisect_right(used, subnet.last)]


def _given_subnet(interface: Interface) -> Prefix | None:
    address = interface.address
    if address is None or address._value == UNNUMBERED:
        return None
    return prefix_around(address._value, address._prefix_length)


def _in_order(first: Interface) -> list[Interface]:
    """Return the members of a segment as a depth-first walk through its switches meets them."""
    segment = first.segment
    if segment is None or not segment.bridges:
        return [first, *first.neighbors]
    found: dict[Interface, None] = {first: None}
    passed: set[Switch | Cell] = set()
    ahead = _beyond(first, passed)
    while ahead:
        interface = ahead.pop()
        if interface.switch is None:
            found[interface] = None
        elif interface.switch not in passed:
            passed.add(interface.switch)
            for port in reversed(interface.switch.interfaces):
                ahead += _beyond(port, passed)
    return list(found)


def _beyond(interface: Interface, passed: set[Switch | Cell]) -> list[Interface]:
    """Return what is at the other end, last first."""
    if interface.planned_peer is not None:
        return [interface.planned_peer]
    if interface.cell is None or interface.cell in passed:
        return []
    passed.add(interface.cell)
    return interface.cell.members[::-1]
