"""Ports, the wires between them, and the data that is on its way.

Left out: a wire has no errors and no limit to what waits for it. Put a component in between.
"""

from collections.abc import Callable
from types import CoroutineType
from typing import TYPE_CHECKING, Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import hand_over, trace, world_of
from tickwire.components.impairments import LOSS_REASON, LOST
from tickwire.components.ownership import Seal, give_up, seal_for, take_over
from tickwire.components.resources import Mailbox
from tickwire.components.state import fields_of, set_fields
from tickwire.components.wire import Lane, Wire, accepts_of, check_port, join, kinds_text
from tickwire.kernel.closed import compiled_fields, refuse_subclass
from tickwire.kernel.event import Event, Scope
from tickwire.kernel.names import brief
from tickwire.kernel.task import Task
from tickwire.kernel.wait import Wait

if TYPE_CHECKING:
    from tickwire.components.component import Component
    from tickwire.components.world import World

RESET_REASON: Final = "component reset"
Listener = Callable[["Port", str, Any], object]


@mypyc_attr(serializable=True)
class Port:
    """All that a component sees of the others. It does not tell who is at the other end."""

    __slots__ = compiled_fields()

    _snapshot_by_fields: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        refuse_subclass(cls)

    def __init__(
        self, owner: Component, name: str, group: str, sends: object, accepts: object
    ) -> None:
        self.owner: Component = owner
        self.name: str = name
        self.group: str = group
        self.sends: tuple[type, ...] | None = accepts_of(sends)  # None for anything
        self.accepts: tuple[type, ...] | None = accepts_of(accepts)
        self._wires: list[Wire] = []
        self._lanes: list[Lane] = []
        self._taps: list[Tap] | None = None
        self._inbox: Mailbox | None = None
        # Data under way belongs to no component: it travels on if either end goes down.
        self._arrivals: Scope = Scope()

    @property
    def full_name(self) -> str:
        return f"{self.name}@{self.group}" if self.group else self.name

    @property
    def path(self) -> str:
        return f"{self.owner._label()}/{self.name}@{self.group}"

    @property
    def is_connected(self) -> bool:
        return len(self._wires) > 0

    def connect_to(self, other: Any, *, delay: Any = 0, rate: Any = 0) -> Wire:
        """Wire it one way. Repeat that for fan-out or fan-in: each pair has its own wire."""
        return join([self], [check_port(other)], False, delay, rate)

    def connect(self, other: Any, *, delay: Any = 0, rate: Any = 0) -> Wire:
        """Wire it both ways. Each direction has the whole rate."""
        return join([self, check_port(other)], [other, self], False, delay, rate)

    def disconnect(self, other: Port | None = None) -> None:
        """Leave every wire, or those that `other` is on. Data under way still arrives."""
        for wire in list(self._wires):
            if other is None or other in wire.ports:
                wire.leave(self)

    def tap(self, listener: Listener | Port, *, sent: bool = True, received: bool = True) -> Tap:
        """Call `listener(port, "sent" or "received", data)`, or pass the data on to a port."""
        tap = Tap(self, listener, sent, received)
        self._taps = [*(self._taps or []), tap]
        return tap

    def send(self, data: Any, size: Any = None) -> None:
        """Send to every port that it is wired to. The data is no longer the sender's.

        A wire with a rate needs the `size` in bytes, unless the data is bytes or has a `size`.
        """
        _send(self, data, size, None)

    def request(self, data: Any, size: Any = None) -> Wait:
        """Send to the one peer, and await what its `process` returns."""
        return Wait(f"a reply at {self.path}", self._ask, (data, size))

    def receive(self) -> Wait:
        """Await the next arrival. From the first call on, arrivals here queue up for it."""
        return inbox_of(self).get()

    def inject(self, data: Any) -> None:
        """Have `data` arrive here now, from outside the model."""
        _check_kind(self, self.accepts, "accepts", data)
        world = world_of(self.owner)
        _dispatch(world, Transit(None, self, data), world.scheduler.now)

    def _ask(self, wait: Wait) -> None:
        count = sum([len(lane.targets()) for lane in self._lanes])
        if count != 1:
            raise RuntimeError(f"a request needs one receiver, and {self.path} has {count}")
        _send(self, wait.detail[0], wait.detail[1], wait)

    def __repr__(self) -> str:
        return f"<Port {self.path}>"

    def __getstate__(self) -> dict[str, Any]:
        fields = fields_of(self)
        if self.owner._world is not None and not self.owner._is_removed:
            # The world fills in the wiring, or a long chain of it would exhaust the stack.
            del fields["_wires"], fields["_lanes"]
        return fields

    def __setstate__(self, fields: dict[str, Any]) -> None:
        set_fields(self, fields)


@mypyc_attr(serializable=True)
class Tap:
    """Listens at a port, until `remove()`."""

    def __init__(self, port: Port, listener: Listener | Port, sent: bool, received: bool) -> None:
        self._port: Port = port
        self._listener: Listener | Port = listener
        self._sent: bool = sent
        self._received: bool = received

    def remove(self) -> None:
        self._port._taps = [tap for tap in self._port._taps or [] if tap is not self] or None

    def hear(self, direction: str, data: Any) -> None:
        if self._sent if direction == "sent" else self._received:
            if isinstance(self._listener, Port):
                self._listener.inject(data)
            else:
                self._listener(self._port, direction, data)


@mypyc_attr(serializable=True, free_list_len=1)
class Transit(Event):
    """Data on its way to one port, from `sent` until `due`. It is the event of its own arrival."""

    def __init__(self, lane: Lane | None, target: Port, data: Any) -> None:
        super().__init__(target._arrivals)
        self.lane: Lane | None = lane  # None if it was injected
        self.target: Port = target
        self.data: Any = data
        self.sent: i64 = 0
        self.seal: Seal | None = None
        self.is_packet: bool = False

    def packets(self) -> i64:
        return 1

    def fire(self) -> None:
        port = self.target
        if not self.arrive() or port._inbox is None:
            hand_over(port.owner, self.data, port)
        else:
            if port.owner._scope.is_traced:
                trace(port.owner, "receive", port.full_name, brief(self.data))
            port._inbox.put(self.data)

    def arrive(self) -> bool:
        """Settle the books, and return whether the receiver is up."""
        port = self.target
        is_up = port.owner._is_up
        if is_up:
            world_of(port.owner).ledger.consumed += 1
        else:
            world_of(port.owner).ledger.count_drop(port.owner._scope.path, "component down")
        if self.seal is not None:
            self.seal.check()
        if self.is_packet:
            take_over(self.data, port.owner)
        if port._taps is not None:
            _tell_taps(port, "received", self.data)
        return is_up


class _Request(Transit):
    def __init__(self, lane: Lane, target: Port, data: Any, wait: Wait) -> None:
        super().__init__(lane, target, data)
        self._wait: Wait = wait

    def fire(self) -> None:
        server = self.target.owner
        if not self.arrive():
            hand_over(server, self.data, self.target)
            return
        trace(server, "process", "", brief(self.data))
        reply = server.process(self.data, self.target)
        if isinstance(reply, CoroutineType):
            task = Task(world_of(server).scheduler, server._scope, reply)
            task.on_result = self._answer
            task.start()
        else:
            self._answer(reply)

    def _answer(self, reply: Any) -> None:
        lane, port = self.lane, self.target
        assert lane is not None
        if reply is None:
            raise RuntimeError(f"process() returned no reply to the request of {lane.source.path}")
        if _leaves(port, reply):
            world = world_of(port.owner)
            back = lane.wire.lane_from(port)
            transit = _Reply(back, lane.source, reply, self._wait)
            transit.seal = seal_for(world, port.owner, reply)
            _dispatch(world, transit, back.arrival(world.scheduler, reply, None))


class _Reply(Transit):
    def __init__(self, lane: Lane, target: Port, data: Any, wait: Wait) -> None:
        super().__init__(lane, target, data)
        self._wait: Wait = wait

    def fire(self) -> None:
        self.arrive()
        self._wait.complete(self.data)


def port_like(port: Port, owner: Component) -> Port:
    sends, accepts = [object if kinds is None else kinds for kinds in (port.sends, port.accepts)]
    return Port(owner, port.name, port.group, sends, accepts)


def clear_inner_wires(world: World, wires: list[Wire], family: set[Component]) -> None:
    """Drop the data that is under way from one member of a family to another."""
    if not wires:
        return
    for event in list(world.scheduler.heap.pending()):
        if not isinstance(event, Transit) or event.lane is None:
            continue
        if event.lane.source.owner in family and event.target.owner in family:
            event.cancel()
            world.ledger.count_drop(event.target.owner._scope.path, RESET_REASON)
    for wire in wires:
        if all(port.owner in family for port in wire.ports):
            wire.free()


def inbox_of(port: Port) -> Mailbox:
    if port._inbox is None:
        port._inbox = Mailbox(port.path)
        port.owner._scope.keep(_InboxKeeper(port))
    return port._inbox


@mypyc_attr(serializable=True)
class _InboxKeeper:
    def __init__(self, port: Port) -> None:
        self._port: Port = port

    def close(self) -> None:
        inbox, self._port._inbox = self._port._inbox, None
        for _ in range(0 if inbox is None else len(inbox)):
            world_of(self._port.owner).discard(self._port.owner, "component down")


def keep_unprocessed(port: Port, data: Any) -> None:
    """Deal with an arrival that no `process` takes: keep it if a task could yet receive it."""
    if port._inbox is not None or port.owner._scope.task_count:
        inbox_of(port).put(data)
    else:
        world_of(port.owner).discard(port.owner, "nothing processes it")


def _send(port: Port, data: Any, size: Any, request: Wait | None) -> None:
    world = world_of(port.owner)
    if port.sends is not None:
        _check_kind(port, port.sends, "sends", data)
    if not _leaves(port, data):
        return
    if len(port._lanes) == 0:
        _drop_unsent(port, "port not connected")
        return
    is_packet = isinstance(data, Event) and data.packets() > 0
    if is_packet:
        give_up(data, port.owner)
    seal = seal_for(world, port.owner, data)
    for lane in port._lanes:
        due, target = lane.arrival(world.scheduler, data, size), lane.only_target
        if target is not None:
            _dispatch(world, _transit(lane, target, data, request, seal, is_packet), due)
        else:
            for each in lane.targets():
                _dispatch(world, _transit(lane, each, data, request, seal, is_packet), due)


def _transit(
    lane: Lane, target: Port, data: Any, request: Wait | None, seal: Seal | None, is_packet: bool
) -> Transit:
    if target.accepts is not None:
        _check_kind(target, target.accepts, "accepts", data)
    if request is None:
        transit = Transit(lane, target, data)
    else:
        transit = _Request(lane, target, data, request)
    transit.seal, transit.is_packet = seal, is_packet
    return transit


def _leaves(port: Port, data: Any) -> bool:
    scope = port.owner._scope
    if not scope.is_open:
        _drop_unsent(port, "component down")
        return False
    if scope.is_traced:
        trace(port.owner, "send", port.full_name, brief(data))
    if port._taps is not None:
        _tell_taps(port, "sent", data)
    return True


def _dispatch(world: World, transit: Transit, due: i64) -> None:
    world.ledger.created += 1
    if world.impairments is not None and transit.lane is not None:
        receiver = transit.target.owner._scope.path
        source, target = transit.lane.source, transit.target
        ports = f"{source.full_name}/{target.full_name}"
        extra = world.impairments.extra_delay(source.owner._scope.path, receiver, ports)
        if extra == LOST:
            world.ledger.count_drop(receiver, LOSS_REASON)
            return
        due = world.scheduler.after(extra, due)
    transit.sent = world.scheduler.now
    world.scheduler.schedule(transit, due)


def _drop_unsent(port: Port, reason: str) -> None:
    ledger = world_of(port.owner).ledger
    ledger.created += 1
    ledger.count_drop(port.owner._scope.path, reason)


def _tell_taps(port: Port, direction: str, data: Any) -> None:
    for tap in port._taps or []:
        tap.hear(direction, data)


def _check_kind(port: Port, kinds: tuple[type, ...] | None, verb: str, data: Any) -> None:
    if kinds is not None and not isinstance(data, kinds):
        raise TypeError(f"{port.path} {verb} {kinds_text(kinds)}, so not {brief(data)}")
