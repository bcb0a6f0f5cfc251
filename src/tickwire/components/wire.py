"""Wires. Each joins the ports that it was given and no others."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, get_args

from mypy_extensions import i64, mypyc_attr

from tickwire.components.model import Model
from tickwire.components.param import Param
from tickwire.kernel import units
from tickwire.kernel.closed import refuse_subclass
from tickwire.kernel.errors import InputError, ParameterError
from tickwire.kernel.names import brief
from tickwire.kernel.scheduler import Scheduler

if TYPE_CHECKING:
    from tickwire.components.port import Port


@mypyc_attr(serializable=True)
class Wire(Model):
    """Carries what any of its `senders` sends to all of its other `receivers`.

    With a rate, data waits for its turn. `change` applies to what is sent after it.
    """

    delay: float
    rate: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "delay": Param(0, "s", "the propagation delay", minimum=0),
        "rate": Param(0, "bps", "the data rate; 0 makes transmission take no time", minimum=0),
    }

    def __init_subclass__(cls, **keywords: Any) -> None:
        refuse_subclass(cls)
        super().__init_subclass__(**keywords)

    def __init__(
        self, senders: list[Port], receivers: list[Port], is_shared: bool, delay: Any, rate: Any
    ) -> None:
        super().__init__(delay=delay, rate=rate)
        self.senders: list[Port] = senders
        self.receivers: list[Port] = receivers
        self.is_shared: bool = is_shared  # one sender at a time, not one in each direction
        self.busy_until: i64 = 0  # if it is shared
        self._way_back: Lane | None = None

    @property
    def ports(self) -> list[Port]:
        return list(dict.fromkeys(self.senders + self.receivers))

    def remove(self) -> None:
        """Take it off all its ports. Data under way still arrives."""
        for port in self.ports:
            self._take_off(port)
        self.senders, self.receivers = [], []

    def leave(self, port: Port) -> None:
        self._take_off(port)
        self.senders = [each for each in self.senders if each is not port]
        self.receivers = [each for each in self.receivers if each is not port]
        if not (self.senders and self.receivers and len(self.ports) > 1):
            self.remove()

    def lane_from(self, port: Port) -> Lane:
        """Return a port's lane. A reply has one even against a one-way wire."""
        for lane in port._lanes:
            if lane.wire is self:
                return lane
        if self._way_back is None:
            self._way_back = Lane(self, port)
        return self._way_back if self._way_back.source is port else Lane(self, port)

    def free(self) -> None:
        """Forget that any of its transmitters is busy."""
        self.busy_until, self._way_back = 0, None
        for port in self.senders:
            self.lane_from(port).busy_until = 0

    def attach(self) -> None:
        for port in self.ports:
            port._wires.append(self)
        for port in self.senders:
            port._lanes.append(Lane(self, port))

    def _set_parameters(self, values: dict[str, Any]) -> None:
        if values.get("rate") == 0.0 and self.rate > 0.0:
            hint = "Remove the wire to stop it. math.inf makes transmission take no time"
            raise ParameterError(self._label(), "rate", "cannot change to 0", hint)
        super()._set_parameters(values)

    def _take_off(self, port: Port) -> None:
        port._wires = [wire for wire in port._wires if wire is not self]
        port._lanes = [lane for lane in port._lanes if lane.wire is not self]

    def __repr__(self) -> str:
        arrow = " -- " if self.is_shared else " <-> " if len(self.senders) > 1 else " -> "
        return f"<Wire {arrow.join([port.path for port in self.ports])}>"


@mypyc_attr(serializable=True)
class Lane:
    """One port's transmitter on a wire."""

    def __init__(self, wire: Wire, source: Port) -> None:
        self.wire: Wire = wire
        self.source: Port = source
        self.busy_until: i64 = 0
        self.only_target: Port | None = None
        if not wire.is_shared and self.targets():
            self.only_target = self.targets()[0]

    def targets(self) -> list[Port]:
        return [port for port in self.wire.receivers if port is not self.source]

    def arrival(self, scheduler: Scheduler, data: Any, size: Any) -> i64:
        """Transmit `data` as soon as the wire is free, and return when it has arrived."""
        wire, sent = self.wire, scheduler.now
        if 0.0 < wire.rate < math.inf:
            free = wire.busy_until if wire.is_shared else self.busy_until
            duration = scheduler.scale.round(8.0 * _size_of(data, size) / wire.rate)
            sent = wire.busy_until = self.busy_until = scheduler.after(duration, max(sent, free))
        return scheduler.after(scheduler.scale.round(wire.delay), sent)


def shared_wire(*ports: Any, delay: Any = 0, rate: Any = 0) -> Wire:
    """Join ports in a bus: what one sends reaches all others, and they take turns at the rate."""
    if len(ports) < 2:
        raise InputError("a shared wire needs two ports or more")
    for port in ports:
        check_port(port)
    senders = [port for port in ports if port.sends != ()]
    receivers = [port for port in ports if port.accepts != ()]
    if not (senders and receivers):
        raise InputError("a shared wire needs a port that sends and one that accepts")
    return join(senders, receivers, True, delay, rate)


def join(
    senders: list[Port], receivers: list[Port], is_shared: bool, delay: Any, rate: Any
) -> Wire:
    """Make a wire, or refuse and change nothing."""
    wire = Wire(senders, receivers, is_shared, delay, rate)
    ports = wire.ports
    if len(ports) < max(2, len(senders), len(receivers)):
        raise InputError(f"{ports[0].path} cannot be wired to itself")
    if len({id(port.owner._world) for port in ports if port.owner._world is not None}) > 1:
        raise InputError("these ports are in different simulations")
    targets = _two_of_each_kind(receivers)
    for source in _two_of_each_kind(senders):
        for target in targets:
            if target is not source:
                _check_pair(source, target)
                if not is_shared:
                    _check_new(source, target)
    wire.attach()
    return wire


def wire_like(wire: Wire, senders: list[Port], receivers: list[Port]) -> Wire:
    twin = Wire(senders, receivers, wire.is_shared, wire.delay, wire.rate)
    twin.attach()
    return twin


def check_port(port: Any) -> Port:
    if not hasattr(port, "_lanes"):
        raise InputError(f"a wire joins ports, not {port!r}", hint="Use component.port(name)")
    checked: Port = port
    return checked


def _two_of_each_kind(ports: list[Port]) -> list[Port]:
    """Return enough of the ports to show every mismatch, so that a large bus is quick to check."""
    by_kind: dict[object, list[Port]] = {}
    for port in ports:
        by_kind.setdefault((port.sends, port.accepts), []).append(port)
    return [port for alike in by_kind.values() for port in alike[:2]]


def accepts_of(declared: object) -> tuple[type, ...] | None:
    """Turn a type, a union, a tuple of types or None into a tuple; `object` into None."""
    if declared is object:
        return None
    if declared is None:
        return ()
    is_union = type(declared).__name__ in ("UnionType", "Union", "_UnionGenericAlias")
    kinds: Any = get_args(declared) if is_union else declared
    if not isinstance(kinds, tuple):
        kinds = (kinds,)
    for kind in kinds:
        if not isinstance(kind, type):
            raise InputError(f"a port sends and accepts classes, not {kind!r}")
    return tuple(kinds)


def kinds_text(kinds: tuple[type, ...]) -> str:
    return " or ".join([kind.__name__ for kind in kinds]) or "nothing"


def _check_pair(source: Port, target: Port) -> None:
    refusal = f"cannot wire {source.path} to {target.path}"
    if source.sends == () or target.accepts == ():
        cause = "the first sends nothing" if source.sends == () else "the second accepts nothing"
        raise InputError(f"{refusal}: {cause}", hint="connect_to() wires one way, from the sender")
    sends, accepts = source.sends, target.accepts
    if sends and accepts and not all(issubclass(kind, accepts) for kind in sends):
        raise InputError(
            f"{refusal}: the first sends {kinds_text(sends)}, "
            f"and the second accepts {kinds_text(accepts)}"
        )


def _check_new(source: Port, target: Port) -> None:
    fewer = source if len(source._wires) <= len(target._wires) else target
    if any(source in wire.senders and target in wire.receivers for wire in fewer._wires):
        raise InputError(f"{source.path} and {target.path} are wired already")


def _size_of(data: Any, size: Any) -> float:
    if size is None:
        size = len(data) if isinstance(data, (bytes, bytearray)) else getattr(data, "size", None)
    if size is None:
        raise InputError(
            f"a wire with a rate needs the size of {brief(data)}",
            hint="Pass size= to send(), or give the data a `size` in bytes",
        )
    number = units.number(size, "B")
    if not number >= 0.0:
        raise InputError(f"a size is zero or more, not {size!r}")
    return number
