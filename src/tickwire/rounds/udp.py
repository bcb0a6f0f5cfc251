"""Carries a topology's messages over a network of hosts."""

# Not compiled: users subclass it freely.

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tickwire.components.calls import world_of
from tickwire.components.lifecycle import fail, recover
from tickwire.components.param import ONCE_ADDED, Param
from tickwire.kernel.errors import InputError, ParameterError
from tickwire.kernel.random import RandomStream
from tickwire.net.address import Address
from tickwire.net.host import Host
from tickwire.net.udp import MAX_CONTENT_SIZE
from tickwire.net.udp_application import UdpApplication, port_param
from tickwire.net.wireless.interface import wireless_interfaces
from tickwire.net.wireless.position import position_of
from tickwire.rounds.engines import Carrier
from tickwire.rounds.message import Message
from tickwire.rounds.node import Node, place
from tickwire.rounds.post import NODE_REMOVED, RESTARTED

if TYPE_CHECKING:
    from tickwire.rounds.topology import Topology

_EVERYONE_IN_REACH = "255.255.255.255"
_HOST_DOWN = "its host"


class UdpEngine(Carrier):
    """Sends each message as a datagram from the sender's host to the receiver's.

    `hosts` has the host of each id. The topology's links still say who may send to whom; the
    network says when it arrives, if at all. Datagrams leave as their round ends and are delivered
    in the first round after they arrive. A node goes down and up with its host, and moves with it.
    Left out: acknowledgements. `send_retry` waits for a link, and does not make up for a loss.
    """

    port: Any = port_param(4000, "the UDP port that it uses on every host", fixed=ONCE_ADDED)
    message_length: Any = Param(
        100, "B", "the size of a message", kind=int, minimum=0, maximum=MAX_CONTENT_SIZE
    )
    broadcast: Any = Param(
        False, "", "whether send_all is one broadcast, for whichever hosts hear it"
    )
    jitter: Any = Param(
        None,
        "s",
        "the longest that a host waits at random before it sends, so that frames do not all "
        "collide; by default half a round for a host with a radio, and else 0",
        minimum=0.0,
    )

    def __init__(self, hosts: Iterable[Host] | Mapping[int, Host], **parameters: Any) -> None:
        super().__init__(**parameters)
        self.hosts = dict(hosts) if isinstance(hosts, Mapping) else dict(enumerate(hosts))
        self._endpoints: dict[int, Endpoint] = {}
        self._restarts = 0

    def size_of(self, message: Message) -> int | str:
        """Return a message's size in bytes. Override it if sizes differ."""
        return int(self.message_length)

    def _check_parameters(self) -> None:
        for name, is_set in [("loss", self.loss), ("check_continuity", not self.check_continuity)]:
            if is_set:
                hint = "Set it on the network's links"
                raise ParameterError(self._label(), name, "is the network's to decide", hint)

    def _attach(self, topology: Topology, random: RandomStream) -> None:
        for host in self.hosts.values():
            if not isinstance(host, Host) or host._world is not topology.sim.world:
                hint = "Make the topology with sim=network.sim"
                raise InputError(f"{host!r} is not a host in the topology's simulation", hint=hint)
        if len({host.path for host in self.hosts.values()}) < len(self.hosts):
            raise InputError("a host can carry only one node of a topology")
        super()._attach(topology, random)
        if not self._endpoints:
            for id, host in self.hosts.items():
                self._endpoints[id] = host.add(Endpoint(self, id), f"{topology.name}_endpoint")
            topology.add_listener("node_added", self._follow_host)
            topology.add_listener("round", self._follow_hosts)
            self._follow_hosts()

    def _carry(self, message: Message, receivers: list[Node]) -> None:
        endpoint, size = self._endpoint_of(message.sender), self.size_of(message)
        is_broadcast = self.broadcast and message.destination is None
        hosts = [self._endpoint_of(receiver).host for receiver in receivers]
        for address in [_EVERYONE_IN_REACH] if is_broadcast else hosts:
            endpoint.post((self._restarts, message), size, address)

    def _wait_before_sending(self, endpoint: Endpoint) -> float:
        jitter = self.jitter
        if jitter is None:
            jitter = self.topology.round_duration / 2 if wireless_interfaces(endpoint.host) else 0
        return endpoint.random.uniform(0, jitter)

    def _receive(self, endpoint: Endpoint, content: Any) -> None:
        world, node = world_of(endpoint), endpoint.node()
        if not (isinstance(content, tuple) and content and isinstance(content[-1], Message)):
            world.discard(endpoint, "not a node's message")
        elif content[0] != self._restarts:
            world.discard(endpoint, RESTARTED)
        elif node is None:
            world.discard(endpoint, NODE_REMOVED)
        else:
            world.ledger.consumed -= 1  # it is under way until its node has it
            self.topology._clock.post.arrive(content[-1], node)

    def _is_quiet(self) -> bool:
        return self.topology.sim.ledger.in_flight == 0

    def _restart(self) -> None:
        self._restarts += 1

    def _endpoint_of(self, node: Node) -> Endpoint:
        if node._id not in self._endpoints:
            raise InputError(f"{node.path} has no host", hint="Give UdpEngine a host for each id")
        return self._endpoints[node._id]

    def _follow_hosts(self) -> None:
        for node in self.topology.nodes:
            self._follow_host(node)

    def _follow_host(self, node: Node) -> None:
        position = position_of(self.hosts[node._id]) if node._id in self.hosts else None
        if position is not None:
            x, y, z = position.x, position.y, position.z
            if (x, y, z) != (node._x, node._y, node._z):
                place(node, x, y, z)


class Endpoint(UdpApplication):
    """A node's socket on its host."""

    def __init__(self, engine: UdpEngine, id: int) -> None:
        super().__init__(local_port=engine.port)
        self._engine, self._id = engine, id
        self._took_node_down = False
        self._waiting: list[tuple[Any, ...]] = []

    def post(self, content: Any, size: int | str, address: Any) -> None:
        world_of(self).ledger.created += 1
        self._waiting.append((content, size, address))
        if not self.is_up:
            self._drop_waiting()
        elif len(self._waiting) == 1:
            self.after(self._engine._wait_before_sending(self), self._send_waiting)

    def node(self) -> Node | None:
        return self._engine.topology._graph.by_id.get(self._id)

    def on_datagram(self, address: Address, port: int, content: Any) -> None:
        self._engine._receive(self, content)

    def on_start(self) -> None:
        if self._took_node_down and (node := self.node()) is not None:
            recover(node, _HOST_DOWN)
        self._took_node_down = False

    def on_shutdown(self) -> None:
        self._take_node_down(orderly=True)

    def on_crash(self) -> None:
        self._take_node_down(orderly=False)

    def _take_node_down(self, orderly: bool) -> None:
        node = self.node()
        if node is not None and not node._is_waiting:
            self._took_node_down = True
            fail(node, _HOST_DOWN, orderly)

    def _send_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        world_of(self).ledger.created -= len(waiting)  # the socket counts them from here on
        for content, size, address in waiting:
            self.sendmsg(content, size, address, self.local_port)

    def _drop_waiting(self) -> None:
        for _ in self._waiting:
            world_of(self).ledger.count_drop(self.path, "application down")
        self._waiting = []

    def _go_down(self, orderly: bool) -> None:
        super()._go_down(orderly)
        self._drop_waiting()

    def _packets_held(self) -> int:
        return super()._packets_held() + len(self._waiting)
