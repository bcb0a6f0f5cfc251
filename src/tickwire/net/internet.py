"""A simulation's wiring, addresses and host names."""

from ipaddress import AddressValueError, IPv4Address, IPv4Network
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import mypyc_attr

from tickwire.components.calls import world_of
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.net.address import ALL_ONES, UNNUMBERED, Address
from tickwire.net.address_plan import AddressPlan
from tickwire.net.interface import Interface
from tickwire.net.link import Link
from tickwire.net.routing.static import StaticRoutes
from tickwire.net.segment import Cell, Segment, merge

if TYPE_CHECKING:
    from tickwire.net.ethernet.mac import MacInterface
    from tickwire.net.ethernet.switch import Switch
    from tickwire.net.host import Host
    from tickwire.net.ip import Ip

LOOPBACK: Final = 0x7F000001
_LINK_LOCAL_GROUPS: Final = IPv4Network("224.0.0.0/24")


@mypyc_attr(serializable=True)
class Internet(Constructible):
    """Joins interfaces into segments, gives them addresses, and turns names into addresses."""

    def __init__(self) -> None:
        self.hosts: dict[str, Host] = {}
        self.links: list[Link] = []
        self.cells: list[Cell] = []
        self.macs: dict[int, MacInterface] = {}
        self.plan: AddressPlan = AddressPlan()
        self.routes: StaticRoutes = StaticRoutes()
        self.broadcast: Address = self.plan.address(ALL_ONES)
        self._askers: list[Ip] = []
        self._all_addresses: list[Address] | None = None

    def connect(self, link: Link) -> None:
        a, b = link.a, link.b
        check_no_loop(_bridged(a), _bridged(b), f"{a.path} and {b.path}")
        self._plug_in(link)
        a.planned_peer, b.planned_peer = b, a
        self._enter(a, _bridged(a) or _bridged(b) or Segment())
        self._enter(b, _bridged(a) or a.segment or Segment())
        self.forget_routes()
        a.announce_change()
        b.announce_change()

    def replug(self, a: Interface, b: Interface, **parameters: Any) -> Link:
        """Lay a new cable between two interfaces whose old ones, if any, are cut.

        Frames go to the new peer, while addresses, subnets and automatic routes stay as they were.
        """
        for end in (a, b):
            if end.has_carrier():
                raise InputError(f"{end.path} has a link already", hint="Disconnect it first")
        if a.switch is not None and b.switch in _switches_joined_to(a.switch):
            raise _loop(f"{a.path} and {b.path}")
        link = Link(a, b, **parameters)
        for end in (a, b):
            if end.channel is not None:
                world_of(end).end_outage(end.channel._label())
        self._plug_in(link)
        for end in (a, b):
            if end.switch is None and end.address is None:
                self._enter(end, Segment())
                self.forget_routes()
            end.announce_change()
        return link

    def attach(self, interface: Interface, cell: Cell) -> None:
        """Make the interface of a host or a switch a member of a shared medium."""
        check_no_loop(_bridged(interface), cell.segment, f"{interface.path} and its cell")
        if not cell.members:
            self.cells.append(cell)
        cell.members.append(interface)
        interface.cell = cell
        self._enter(interface, cell.segment)
        self.forget_routes()
        interface.announce_change()

    def all_addresses(self) -> list[Address]:
        """Return the address of every linked interface. Callers share the list."""
        if self._all_addresses is None:
            addresses = [each.address for host in self.hosts.values() for each in host.linked]
            self._all_addresses = [address for address in addresses if address is not None]
        return self._all_addresses

    def note_asker(self, ip: Ip) -> None:
        self._askers.append(ip)

    def forget_routes(self) -> None:
        """Drop the automatic routes and every cached next hop, as something has changed."""
        while self._askers:
            ip = self._askers.pop()
            ip.forget_hops()
            ip._hops = None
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

    def _plug_in(self, link: Link) -> None:
        self.links.append(link)
        for channel in link.channels:
            channel.sender.channel, channel.sender.link = channel, link
            channel.receiver._inbound += (channel.transit,)

    def _enter(self, interface: Interface, segment: Segment) -> None:
        if interface.switch is None:
            interface.segment = segment
            segment.members.append(interface)
            interface.address = Address(UNNUMBERED, interface.host, interface)
            self.plan.enrol(interface.address)
            interface.host.note_linked(interface)
            self._all_addresses = None
        elif interface.switch.segment is not segment:
            merge(segment, interface.switch.segment)

    def _look_up(self, name: str, asker: Host) -> Any:
        if name in self.hosts:
            return self.hosts[name]
        if name == "localhost":
            return asker.loopback()
        path, separator, which = name.partition("%" if "%" in name else ">")
        if separator and path in self.hosts:
            return find_interface(self.hosts[path], which, separator == ">")
        try:
            parsed = IPv4Address(name)
        except AddressValueError:
            hint = did_you_mean(path, self.hosts) or "Name a host, or give an address"
            raise InputError(f"unknown destination {name!r}", hint=hint) from None
        if parsed.is_multicast and parsed not in _LINK_LOCAL_GROUPS:
            hint = f"Use a group in {_LINK_LOCAL_GROUPS}, which stays on the sender's links"
            raise InputError(f"{name} needs multicast routing, which is not modelled", hint=hint)
        if parsed.is_unspecified or (parsed.is_reserved and int(parsed) != ALL_ONES):
            raise InputError(f"{name} is a reserved address, and nothing can be sent to it")
        return asker.loopback() if parsed.is_loopback else self.plan.address(int(parsed))


def check_no_loop(a: Segment | None, b: Segment | None, names: str) -> None:
    if a is not None and a is b:
        raise _loop(names)


def _loop(names: str) -> InputError:
    return InputError(
        f"a link between {names} would close a loop of switches, in which broadcasts circle "
        "for ever",
        hint="There is no spanning tree protocol. Leave a link out, or use routers",
    )


def _switches_joined_to(first: Switch) -> set[Switch]:
    found, ahead = {first}, [first]
    for switch in ahead:
        for port in switch.interfaces:
            other = None if port.channel is None else port.channel.receiver.switch
            if other is not None and other not in found and port.has_carrier():
                found.add(other)
                ahead.append(other)
    return found


def _bridged(interface: Interface) -> Segment | None:
    return None if interface.switch is None else interface.switch.segment


def find_interface(host: Host, which: str, by_neighbor: bool) -> Interface:
    """Return the linked interface that has a name such as "eth0", or that faces a neighbour."""
    choices: dict[str, Interface] = {}
    for interface in reversed(host.linked):
        if not by_neighbor:
            choices[interface.short_name] = interface
            continue
        for neighbor in interface.neighbors:
            choices[neighbor.host.path] = interface
        if interface.channel is not None and interface.channel.receiver.switch is not None:
            choices[interface.channel.receiver.switch.path] = interface
    if which not in choices:
        kind = "neighbour" if by_neighbor else "linked interface"
        raise InputError(f"{host.path} has no {kind} {which!r}", hint=did_you_mean(which, choices))
    return choices[which]
