"""IPv4 addresses and prefixes."""

from ipaddress import IPv4Address, IPv4Network
from typing import TYPE_CHECKING, Final, NamedTuple

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.closed import compiled_fields
from tickwire.kernel.errors import InputError

if TYPE_CHECKING:
    from tickwire.net.host import Host
    from tickwire.net.interface import Interface

ALL_ONES: Final = 0xFFFFFFFF
UNNUMBERED: Final = -1


class Prefix(NamedTuple):
    """The addresses whose first `length` bits are those of `network`."""

    network: int
    length: int

    @property
    def last(self) -> int:
        return self.network | ALL_ONES >> self.length

    def covers(self, value: int) -> bool:
        return value & mask_of(self.length) == self.network

    def __repr__(self) -> str:
        return f"{IPv4Address(self.network)}/{self.length}"


def mask_of(length: int) -> int:
    return ALL_ONES ^ ALL_ONES >> length


def prefix_around(value: int, length: int) -> Prefix:
    return Prefix(value & mask_of(length), length)


def parse_prefix(text: str) -> Prefix:
    try:
        network = IPv4Network(text)
    except ValueError as error:
        raise InputError(f"{text!r} is no prefix: {error}", hint="Write 10.1.0.0/16") from None
    return Prefix(int(network.network_address), network.prefixlen)


@mypyc_attr(serializable=True)
class Address:
    """An IPv4 address. A simulation has one object for each, so they compare by identity.

    An interface's address gets its number when that is first needed, as only then is it known how
    large its subnet must be.
    """

    __slots__ = compiled_fields()

    def __init__(self, value: i64, host: Host | None, interface: Interface | None) -> None:
        self.host: Host | None = host
        # The interface that has it. If none does, one in whose subnet it lies.
        self.interface: Interface | None = interface
        self.is_group: bool = False  # broadcast or multicast
        self.key: i64 = 0  # stands for its host in hashes
        if host is not None:
            self.key = host._scope.key
        self._value: i64 = value
        self._prefix_length: i64 = 32

    @property
    def value(self) -> int:
        if self._value == UNNUMBERED and self.host is not None:
            self.host.internet.plan.number()
        return self._value

    @property
    def is_multicast(self) -> bool:
        return self.is_group and self._value >> 28 == 0xE

    @property
    def subnet(self) -> Prefix:
        value = self.value
        return prefix_around(value, self._prefix_length)

    @property
    def name(self) -> str:
        """The path of its host, or its dotted form if no host has it."""
        return str(self) if self.host is None else self.host._scope.path

    def __repr__(self) -> str:
        return str(IPv4Address(self.value))
