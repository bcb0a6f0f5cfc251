"""A simulation's address plan, host names and routes."""

from __future__ import annotations

from ipaddress import AddressValueError, IPv4Address
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import mypyc_attr

from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.net.address import Address
from tickwire.net.interface import Interface
from tickwire.net.link import Link
from tickwire.net.routes import StaticRoutes

if TYPE_CHECKING:
    from tickwire.net.host import Host

LOOPBACK: Final = 0x7F000001
_FIRST_SUBNET: Final = 0x0A000000  # 10.0.0.0
_SUBNET_SIZE: Final = 4


@mypyc_attr(serializable=True)
class Internet(Constructible):
    """Gives each link the next /30 of 10.0.0.0/8, and turns names into addresses."""

    def __init__(self) -> None:
        self.hosts: dict[str, Host] = {}
        self.links: list[Link] = []
        self.routes: StaticRoutes = StaticRoutes()
        self._addresses: dict[int, Address] = {}

    def connect(self, link: Link) -> None:
        value = _FIRST_SUBNET + _SUBNET_SIZE * len(self.links)
        self.links.append(link)
        for channel in link.channels:
            value += 1
            interface = channel.sender
            interface.channel = channel
            interface.address = self._address(value)
            interface.address.host = interface.host
            interface.host.note_linked(interface)
        self.routes.forget()

    def resolve(self, target: Any, asker: Host) -> Address:
        """Return the address of a host, an interface or a name.

        A name is "10.0.0.1", "localhost", a host's path, "host%ppp1" for one of its interfaces,
        or "host>neighbor" for the interface that faces a neighbour.
        """
        if isinstance(target, str):
            target = self._look_up(target.removesuffix("(ipv4)"), asker)
        if isinstance(target, Address):
            return target
        if not hasattr(target, "address"):
            raise InputError(f"a destination is a host, its name or an address, not {target!r}")
        address: Address | None = target.address
        if address is None and asker is target:
            address = asker.loopback()
        if address is None:
            raise InputError(f"{target.path} has no address, as it has no link")
        return address

    def _look_up(self, name: str, asker: Host) -> Any:
        if name in self.hosts:
            return self.hosts[name]
        if name == "localhost":
            return asker.loopback()
        path, separator, which = name.partition("%" if "%" in name else ">")
        if separator and path in self.hosts:
            return _interface(self.hosts[path], which, separator == ">")
        try:
            parsed = IPv4Address(name)
        except AddressValueError:
            hint = did_you_mean(path, self.hosts) or "Name a host, or give an address"
            raise InputError(f"unknown destination {name!r}", hint=hint) from None
        if parsed.is_multicast or parsed.is_reserved or parsed.is_unspecified:
            raise InputError(f"{name} is not a unicast address, and only unicast is modelled")
        return asker.loopback() if parsed.is_loopback else self._address(int(parsed))

    def _address(self, value: int) -> Address:
        address = self._addresses.get(value)
        if address is None:
            address = self._addresses[value] = Address(value, None)
        return address


def _interface(host: Host, which: str, by_neighbor: bool) -> Interface:
    choices: dict[str, Interface] = {}
    for interface in reversed(host.linked):
        assert interface.channel is not None
        own_name = interface.name.replace("[", "").replace("]", "")
        choices[interface.channel.receiver.host.path if by_neighbor else own_name] = interface
    if which not in choices:
        kind = "neighbour" if by_neighbor else "linked interface"
        raise InputError(f"{host.path} has no {kind} {which!r}", hint=did_you_mean(which, choices))
    return choices[which]
