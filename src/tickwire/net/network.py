"""The front door for networks of hosts."""

# Not compiled: users subclass it freely, and it is off the hot path.

import os
from typing import Any

from tickwire.components.tree import check_instance
from tickwire.kernel.errors import InputError
from tickwire.net import graphs, shapes
from tickwire.net.capture.recorder import PcapRecorder, capture
from tickwire.net.channel import Channel
from tickwire.net.device import Device
from tickwire.net.ethernet.interface import EthernetInterface
from tickwire.net.ethernet.switch import Switch
from tickwire.net.host import Host, Router
from tickwire.net.interface import Interface
from tickwire.net.internet import Internet, check_no_loop
from tickwire.net.link import Link
from tickwire.net.ppp import PppInterface
from tickwire.net.queue import Queue
from tickwire.net.routing.static import StaticRoutes
from tickwire.simulation.front import SimulationFront
from tickwire.simulation.simulation import Simulation


class Network(SimulationFront):
    """Hosts, routers, switches and links, with automatic addresses and shortest-path routes.

    It takes `Simulation`'s keywords, or `sim=` to join a simulation that exists.
    """

    def __init__(
        self, seed: int | None = None, *, sim: Simulation | None = None, **options: Any
    ) -> None:
        super().__init__(seed, sim=sim, **options)
        self._unused_queues: dict[Queue, Queue] = {}

    @property
    def hosts(self) -> list[Host]:
        """All hosts, routers included."""
        return list(self._internet.hosts.values())

    @property
    def links(self) -> list[Link]:
        return list(self._internet.links)

    def host(self, name: str, **parameters: Any) -> Host:
        return self.sim.add(name, Host(**parameters))

    def router(self, name: str, **parameters: Any) -> Router:
        return self.sim.add(name, Router(**parameters))

    def switch(self, name: str, **parameters: Any) -> Switch:
        return self.sim.add(name, Switch(**parameters))

    def link(
        self,
        a: Device | Interface | str,
        b: Device | Interface | str,
        *,
        ethernet: bool = False,
        queue: Queue | None = None,
        mtu: int | str | None = None,
        **parameters: Any,
    ) -> Link:
        """Join two hosts or switches, or two interfaces that have no link yet.

        The link is PPP, unless `ethernet` is set or an end needs Ethernet. `parameters` are
        `rate`, `delay`, `packet_error_rate`, `bit_error_rate` and `weight`. `queue` goes to a's
        end and a clone of it to b's; one that is in use already is cloned for both.
        """
        ends = [self._end(a), self._end(b)]
        if ends[0] is ends[1]:
            raise InputError(f"cannot link {ends[0].path} to itself")
        if queue is not None:
            check_instance(queue, Queue, "queue")
        if (queue, mtu) != (None, None) and not all(isinstance(end, Device) for end in ends):
            raise InputError("an interface has its queue and MTU already")
        names = f"{ends[0].path} and {ends[1].path}"
        model = _interface_model(ends, ethernet, names)
        values = Channel.checked(parameters, f"the link from {ends[0].path} to {ends[1].path}")
        sizes = model.checked({} if mtu is None else {"mtu": mtu}, "the link")
        if isinstance(ends[0], Switch) and isinstance(ends[1], Switch):
            check_no_loop(ends[0].segment, ends[1].segment, names)
        first, second = (
            end.add_interface(model(None if queue is None else self._unused(queue), **sizes))
            if isinstance(end, Device)
            else end
            for end in ends
        )
        link = Link(first, second, **values)
        self._internet.connect(link)
        return link

    def capture(
        self, where: Device | Interface | str, file: str | os.PathLike[str], **parameters: Any
    ) -> PcapRecorder:
        """Write the frames of an interface, or of all of a device's, to a pcapng file."""
        return capture(self[where] if isinstance(where, str) else where, file, **parameters)

    dumbbell = shapes.dumbbell
    star = shapes.star
    fat_tree = shapes.fat_tree
    add_graph = graphs.add_graph

    def route_by(self, metric: str | None = "hops", *, ecmp: bool = False) -> None:
        """Choose the automatic routes, or work them out afresh after links have changed.

        `metric` is "hops", "delay", "rate", "error_rate", "weight", or None for no such routes.
        With `ecmp`, flows spread over all equally good routes; without, the first interface wins.
        """
        self._internet.routes = StaticRoutes(metric, ecmp)
        self._internet.forget_routes()

    @property
    def _internet(self) -> Internet:
        return self.sim.world.shared(Internet)

    def _end(self, end: object) -> Device | Interface:
        found = self[end] if isinstance(end, str) else end
        if not isinstance(found, Device | PppInterface | EthernetInterface):
            raise InputError(f"a link ends at a host, a switch or an interface, not at {found!r}")
        if self.sim.world.components.get(found.path) is not found:
            raise InputError(f"{found!r} is not part of this network")
        if isinstance(found, Interface) and found.channel is not None:
            raise InputError(f"{found.path} has a link already")
        return found

    def _unused(self, queue: Queue) -> Queue:
        """Return the queue itself the first time, and then clones of it as it was."""
        if queue in self._unused_queues:
            return self._unused_queues[queue].clone()
        self._unused_queues[queue] = queue.clone()
        return queue


def _interface_model(
    ends: list[Device | Interface], ethernet: bool, names: str
) -> type[PppInterface | EthernetInterface]:
    if not ethernet and not any(isinstance(end, Switch | EthernetInterface) for end in ends):
        return PppInterface
    if any(isinstance(end, PppInterface) for end in ends):
        raise InputError(f"a link between {names} would be PPP at one end, Ethernet at the other")
    return EthernetInterface
