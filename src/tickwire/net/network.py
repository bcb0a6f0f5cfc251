"""The front door for networks of hosts."""

# Not compiled: users subclass it freely, and it is off the hot path.

from typing import Any

from tickwire.kernel.errors import InputError
from tickwire.net.host import Host, Router
from tickwire.net.internet import Internet
from tickwire.net.link import Channel, Link
from tickwire.net.ppp import PppInterface
from tickwire.net.queue import Queue
from tickwire.simulation.front import SimulationFront
from tickwire.simulation.simulation import Simulation


class Network(SimulationFront):
    """Hosts, routers and links, with automatic addresses and shortest-path routes.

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

    def link(
        self,
        a: Host | PppInterface | str,
        b: Host | PppInterface | str,
        *,
        queue: Queue | None = None,
        mtu: int | str | None = None,
        **parameters: Any,
    ) -> Link:
        """Join two hosts, or two interfaces that have no link yet.

        `parameters` are `rate`, `delay`, `packet_error_rate` and `bit_error_rate`. `queue` goes to
        a's end and a clone of it to b's; one that is in use already is cloned for both.
        """
        ends = [self._end(a), self._end(b)]
        if ends[0] is ends[1]:
            raise InputError(f"cannot link {ends[0].path} to itself")
        if queue is not None and not isinstance(queue, Queue):
            raise InputError(f"queue must be an instance of Queue, not {queue!r}")
        if (queue, mtu) != (None, None) and not all(isinstance(end, Host) for end in ends):
            raise InputError("an interface has its queue and MTU already")
        values = Channel.checked(parameters, f"the link from {ends[0].path} to {ends[1].path}")
        sizes = PppInterface.checked({} if mtu is None else {"mtu": mtu}, "the link")
        first, second = (
            end.add_interface(PppInterface(queue and self._unused(queue), **sizes))
            if isinstance(end, Host)
            else end
            for end in ends
        )
        link = Link(first, second, **values)
        self._internet.connect(link)
        return link

    @property
    def _internet(self) -> Internet:
        return self.sim.world.shared(Internet)

    def _end(self, end: object) -> Host | PppInterface:
        found = self[end] if isinstance(end, str) else end
        if not isinstance(found, Host | PppInterface):
            raise InputError(f"a link ends at a host or an interface, not at {found!r}")
        if self.sim.world.components.get(found.path) is not found:
            raise InputError(f"{found!r} is not part of this network")
        if isinstance(found, PppInterface) and found.channel is not None:
            raise InputError(f"{found.path} has a link already")
        return found

    def _unused(self, queue: Queue) -> Queue:
        """Return the queue itself the first time, and then clones of it as it was."""
        if queue in self._unused_queues:
            return self._unused_queues[queue].clone()
        self._unused_queues[queue] = queue.clone()
        return queue
