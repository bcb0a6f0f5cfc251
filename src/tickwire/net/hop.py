"""A host's cached choice of where to send packets for one destination."""

from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.components.state import fields_of, set_fields
from tickwire.net.address import Address
from tickwire.net.interface import Interface
from tickwire.net.packet import Packet

if TYPE_CHECKING:
    from tickwire.net.host import Host
    from tickwire.net.ip import Ip

_LOW_BITS: Final = 0xFFFFFFFF


@mypyc_attr(serializable=True)
class Hop:
    """A packet remembers the hop that it took, and that hop the one which the next router took.

    So a packet on a known path is forwarded without any look-up.
    """

    def __init__(
        self, ip: Ip, destination: Address, interface: Interface, gateway: Address
    ) -> None:
        assert interface.address is not None
        self.ip: Ip | None = ip  # None once it is out of date
        self.destination: Address = destination
        self.interface: Interface = interface
        self.gateway: Address = gateway
        self.is_broadcast: bool = gateway.is_group
        self.onward: Hop | None = None
        self.onward_flow_key: i64 = -1  # the flow for which that was the choice among equals
        self.equals: list[Hop] | None = None  # under ECMP, all that are as good, itself included
        self.salt: i64 = 0
        self.source: Address = interface.address

    def for_flow(self, packet: Packet) -> Hop:
        """Choose among equal hops, the same for all packets of a flow (RFC 2992)."""
        equals = self.equals
        assert equals is not None
        index: i64 = _mix(self.salt, flow_key_of(packet) - 1) * i64(len(equals)) >> 32
        return equals[index]

    def __getstate__(self) -> dict[str, Any]:
        return {**fields_of(self), "onward": None}  # a long path would exhaust the stack

    def __setstate__(self, fields: dict[str, Any]) -> None:
        set_fields(self, fields)


def make_hop(
    host: Host, destination: Address, choices: list[tuple[Interface, Address]]
) -> Hop | None:
    if not choices:
        return None
    first = Hop(host.ip, destination, choices[0][0], choices[0][1])
    if len(choices) > 1 and host.internet.routes.ecmp:
        others = [Hop(host.ip, destination, way_out, gateway) for way_out, gateway in choices[1:]]
        equals = [first, *others]
        # Each router hashes in its own way, or the flows that one sends left all go left again.
        salt = _mix(world_of(host).seed & _LOW_BITS, host._scope.key)
        for hop in equals:
            hop.equals, hop.salt = equals, salt
    return first


def flow_key_of(packet: Packet) -> i64:
    if packet.flow_key == 0:
        hash_flow(packet, packet.source)
    return packet.flow_key


def hash_flow(packet: Packet, source: Address) -> None:
    key = _mix(source.key, packet.source_port << 16 | packet.destination_port)
    packet.flow_key = 1 + _mix(_mix(key, packet.protocol), packet.destination.key)


def _mix(state: i64, value: i64) -> i64:
    """Hash two 32-bit numbers into one. No product reaches 2**63."""
    state ^= value
    state = (state ^ state >> 16) * 0x45D9F3B & _LOW_BITS
    state = (state ^ state >> 16) * 0x45D9F3B & _LOW_BITS
    return state ^ state >> 16
