"""Static shortest-path routes, by hop count, worked out when first needed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mypy_extensions import mypyc_attr

from tickwire.net.interface import Interface

if TYPE_CHECKING:
    from tickwire.net.host import Host


@mypyc_attr(serializable=True)
class StaticRoutes:
    """Routes follow the wiring, whatever is down or cut. Of equal paths, the first interface wins.

    A leaf is a host with one link. Leaves are left out of every search, and all those behind one
    router share one, so the cost does not grow with their number.
    """

    def __init__(self) -> None:
        self._trunks: dict[Host, list[Interface]] = {}
        self._distances: dict[Host, dict[Host, int]] = {}
        self._askers: dict[Host, None] = {}

    def next_hop(self, host: Host, destination: Host | None) -> Interface | None:
        self._askers[host] = None
        if _is_leaf(host):
            exit_ = host.linked[0]
            neighbor = _peer(exit_).host
            return exit_ if neighbor is destination or neighbor.forwarding else None
        if destination is None:
            return None
        if _is_leaf(destination):
            last_hop = _peer(destination.linked[0])
            if last_hop.host is host:
                return last_hop
            if not last_hop.host.forwarding:
                return None
            destination = last_hop.host
        distances = self._distances_to(destination)
        for interface in self._trunks_of(host):
            neighbor = _peer(interface).host
            is_nearer = distances.get(neighbor, -2) + 1 == distances.get(host)
            if is_nearer and (neighbor.forwarding or neighbor is destination):
                return interface
        return None

    def forget(self) -> None:
        """Drop all that is known, as the wiring has changed."""
        for host in self._askers:
            host.ip.forget_routes()
        self._askers.clear()
        self._trunks.clear()
        self._distances.clear()

    def _distances_to(self, destination: Host) -> dict[Host, int]:
        distances = self._distances.get(destination)
        if distances is None:
            distances = self._distances[destination] = {destination: 0}
            relays = [destination]
            for relay in relays:
                for interface in self._trunks_of(relay):
                    neighbor = _peer(interface).host
                    if neighbor not in distances:
                        distances[neighbor] = distances[relay] + 1
                        if neighbor.forwarding:
                            relays.append(neighbor)
        return distances

    def _trunks_of(self, host: Host) -> list[Interface]:
        trunks = self._trunks.get(host)
        if trunks is None:
            trunks = self._trunks[host] = [i for i in host.linked if not _is_leaf(_peer(i).host)]
        return trunks


def _is_leaf(host: Host) -> bool:
    return len(host.linked) == 1


def _peer(interface: Interface) -> Interface:
    assert interface.channel is not None
    return interface.channel.receiver
