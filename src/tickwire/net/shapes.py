"""Builds the topologies that every course and paper uses."""

# Not compiled: it only sets networks up.

from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.net.device import Device
from tickwire.net.host import Host, Router
from tickwire.net.link import Link

if TYPE_CHECKING:
    from tickwire.net.network import Network

_MOST_HOSTS = 1_000_000


class Dumbbell(NamedTuple):
    senders: list[Host]
    receivers: list[Host]
    left: Router
    right: Router
    bottleneck: Link


class Star(NamedTuple):
    hosts: list[Host]
    center: Device


class FatTree(NamedTuple):
    hosts: list[Host]
    edge: list[Router]
    aggregation: list[Router]
    core: list[Router]


def dumbbell(
    net: Network,
    pairs: int,
    *,
    access_rate: Any = "1Gbps",
    access_delay: Any = 0,
    **bottleneck: Any,
) -> Dumbbell:
    """Add `sender[i]` - `left` - `right` - `receiver[i]`, and return them.

    Other keywords are those of `Network.link`, for the link between the two routers.
    """
    count = _checked_count(index(pairs), "a dumbbell's pairs")
    left, right = net.router("left"), net.router("right")
    middle = net.link(left, right, **bottleneck)
    access = {"rate": access_rate, "delay": access_delay}
    senders = _hosts_around(net, left, "sender", range(count), access)
    receivers = _hosts_around(net, right, "receiver", range(count), access)
    return Dumbbell(senders, receivers, left, right, middle)


def star(net: Network, hosts: int, center: Device | None = None, **link: Any) -> Star:
    """Add `host[i]` around a new `switch`, or `NAME_host[i]` around a switch or router NAME.

    Other keywords are those of `Network.link`.
    """
    count = _checked_count(index(hosts), "a star's hosts")
    name = "host" if center is None else f"{center.path}_host"
    center = center or net.switch("switch")
    return Star(_hosts_around(net, center, name, range(count), link), center)


def fat_tree(net: Network, k: int, **link: Any) -> FatTree:
    """Add a fat-tree of routers with `k` ports and k³/4 hosts, and turn ECMP on.

    Other keywords are those of `Network.link`. The wiring is that of Al-Fares and others, 2008.
    """
    half = index(k) // 2
    if k < 2 or k % 2:
        raise InputError(f"a fat-tree's k is even and 2 or more, not {k}")
    _checked_count(k * half * half, "a fat-tree's hosts")
    core = [net.router(f"core[{i}]") for i in range(half * half)]
    aggregation = [net.router(f"aggregation[{i}]") for i in range(k * half)]
    edge = [net.router(f"edge[{i}]") for i in range(k * half)]
    hosts = []
    for i in range(k * half):
        pod, position = divmod(i, half)
        hosts += _hosts_around(net, edge[i], "host", range(i * half, (i + 1) * half), link)
        for j in range(half):
            net.link(edge[i], aggregation[pod * half + j], **link)
            net.link(aggregation[i], core[position * half + j], **link)
    net.route_by("hops", ecmp=True)
    return FatTree(hosts, edge, aggregation, core)


def _hosts_around(
    net: Network, center: Device, name: str, numbers: range, link: dict[str, Any]
) -> list[Host]:
    hosts = [net.host(f"{name}[{i}]") for i in numbers]
    for host in hosts:
        net.link(host, center, **link)
    return hosts


def _checked_count(count: int, what: str) -> int:
    if not 1 <= count <= _MOST_HOSTS:
        raise InputError(f"{what} number from 1 to {_MOST_HOSTS:,}, not {count:,}")
    return count
