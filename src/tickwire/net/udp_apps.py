"""INET's three basic UDP applications. Left out: local clocks."""

from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import (
    refusal,
    stream_of,
    world_of,
)
from tickwire.components.lifecycle import has_reached_start
from tickwire.components.param import WHILE_RUNNING, Param
from tickwire.components.self_message import SelfMessage
from tickwire.components.stage import Stage
from tickwire.components.state import set_fields
from tickwire.kernel.distributions import Distribution
from tickwire.kernel.errors import InputError
from tickwire.kernel.time import NEVER
from tickwire.net.address import Address
from tickwire.net.app_parameters import ONCE_FINISHED, check_times, draw_in_range, resolve_all
from tickwire.net.udp import MAX_CONTENT_SIZE
from tickwire.net.udp_application import UdpApplication, port_param

_WHOM: Final = ("dest_addresses", "exclude_local_dest_addresses")
_MAX_SENDS_AT_ONE_INSTANT: Final = 1_000_000
_RECEIVE_BROADCAST: Final = Param(True, "", "whether it hears what is sent to 255.255.255.255")


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class UdpEchoApp(UdpApplication):
    """Sends every datagram back."""

    PARAMS: ClassVar[dict[str, Param]] = {
        "local_port": port_param(..., "the port to listen on", fixed=WHILE_RUNNING)
    }
    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)

    def process(self, data: Any, port: Any) -> Any:
        if port is self.socket:
            self.socket.echo(data)
        return super().process(data, port)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class _TimedApp(UdpApplication):
    """Has its socket open from `start_time` to `stop_time`, by way of one self-message."""

    start_time: float | None
    stop_time: float | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "local_port": port_param(..., "the port to listen on", fixed=WHILE_RUNNING),
        "start_time": Param(0, "s", "when it opens its socket", minimum=0, fixed=WHILE_RUNNING),
        "stop_time": Param(None, "s", "when it closes its socket; never if None", minimum=0),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._timer: SelfMessage
        self._is_waiting: bool = False  # for its start time
        self._has_begun: bool = False  # in this life

    def on_start(self) -> Any:
        self._schedule_start()

    def _schedule_start(self) -> None:
        self._is_waiting = True
        first, stop = self._tick_of(self.start_time), self._tick_of(self.stop_time)
        start = max(first, self._timer.scheduler.now)
        if start < stop or start == stop == first:
            self._timer.schedule("START", start)

    def on_timer(self, kind: str) -> Any:
        if kind == "START":
            self._is_waiting, self._has_begun = False, True
            self._bind()
            self._begin()
        else:
            self.socket.close()

    def _come_up(self) -> None:
        """Leave the socket closed until the start time."""

    def _go_down(self, orderly: bool) -> None:
        super()._go_down(orderly)
        self._is_waiting = self._has_begun = False

    def _begin(self) -> None:
        self._set_socket_options()
        self._go_on()

    def _set_socket_options(self) -> None:
        pass

    def _go_on(self) -> None:
        self._schedule_stop()

    def _is_fixed(self, when: str) -> bool:
        return self._has_begun if when == WHILE_RUNNING else super()._is_fixed(when)

    def _fixed_since(self, name: str) -> str:
        is_over = self._has_begun and self._timer.kind == "STOP" and not self._timer.pending
        return ONCE_FINISHED if is_over and name == "stop_time" else super()._fixed_since(name)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if self._stages_passed:
            check_times(self, self.start_time, self.stop_time)
        if self._is_waiting and ("start_time" in values or "stop_time" in values):
            self._timer.cancel()
            self._schedule_start()
        elif self._has_begun:
            self._set_socket_options()
            if "stop_time" in values:
                self._timer.cancel()
                self._go_on()

    def _schedule_stop(self) -> None:
        if self.stop_time is not None:
            stop = self._tick_of(self.stop_time)
            self._timer.schedule("STOP", max(stop, self._timer.scheduler.now))

    def _tick_of(self, time: float | None) -> i64:
        if time is None:
            return NEVER
        return self._timer.scheduler.scale.round(time)

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL:
            self._timer = SelfMessage(self)
            check_times(self, self.start_time, self.stop_time)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class UdpSink(_TimedApp):
    """Takes datagrams in, also those to the multicast groups that its host is in."""

    receive_broadcast: bool
    multicast_group: str
    PARAMS: ClassVar[dict[str, Param]] = {
        "receive_broadcast": _RECEIVE_BROADCAST,
        "multicast_group": Param(
            "", "", "a link-local group to join, such as 224.0.0.251", fixed=WHILE_RUNNING
        ),
    }
    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)

    def _set_socket_options(self) -> None:
        self.socket.hears_broadcast, self.socket.hears_host_groups = self.receive_broadcast, True

    def _begin(self) -> None:
        if self.multicast_group:
            try:
                self.socket.join_group(self.multicast_group)
            except InputError as error:
                raise refusal(self, "multicast_group", error.cause, error.hint) from None
        super()._begin()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class UdpBasicApp(_TimedApp):
    """Sends a datagram each `send_interval`, to one of its destinations picked at random.

    Its self-message goes START, SEND, SEND and so on, STOP. A datagram's content is its number.
    """

    dest_addresses: Any
    dest_port: i64
    message_length: Distribution
    send_interval: Distribution
    time_to_live: int | None
    dont_fragment: bool
    tos: i64
    receive_broadcast: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "dest_addresses": Param("", "", "names apart by spaces, a host, or a list", kind=object),
        "dest_port": port_param(..., "the port to send to"),
        "local_port": port_param(
            None, "the port to send from; any free one if None", fixed=WHILE_RUNNING
        ),
        "message_length": Param(
            ...,
            "B",
            "the size of a datagram's content",
            kind=int,
            volatile=True,
            minimum=0,
            maximum=MAX_CONTENT_SIZE,
        ),
        "send_interval": Param(..., "s", "the time between sends", volatile=True, minimum=0),
        "start_time": Param(
            None, "s", "the first send; one send_interval if None", minimum=0, fixed=WHILE_RUNNING
        ),
        "time_to_live": Param(
            None, "", "the hop limit; the host's if None", kind=int, minimum=1, maximum=255
        ),
        "dont_fragment": Param(False, "", "whether too large a packet is dropped, not split"),
        "tos": Param(0, "", "IPv4's type-of-service byte", minimum=0, maximum=255),
        "receive_broadcast": _RECEIVE_BROADCAST,
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._destinations: list[Address] = []
        self._sequence: i64 = 0
        self._next_send: i64 = 0  # even if that is past the stop time
        self._sends_at_this_instant: i64 = 0

    def on_timer(self, kind: str) -> Any:
        if kind == "SEND":
            self._send()
            return
        if kind == "START" and not self._destinations:
            self._resolve_destinations()
        super().on_timer(kind)

    def _set_socket_options(self) -> None:
        self.socket.time_to_live = self.time_to_live or 0
        self.socket.dont_fragment, self.socket.tos = self.dont_fragment, self.tos
        self.socket.hears_broadcast = self.receive_broadcast

    def _begin(self) -> None:
        self._set_socket_options()
        self._next_send = 0
        self._send()

    def _go_on(self) -> None:
        self._schedule_send(max(self._next_send, self._timer.scheduler.now))

    def _set_parameters(self, values: dict[str, Any]) -> None:
        was_idle = not self._destinations
        super()._set_parameters(values)
        if has_reached_start(self) and any(name in values for name in _WHOM):
            self._resolve_destinations()
            if (
                was_idle
                and self._has_begun
                and self._timer.scheduler.now < self._tick_of(self.stop_time)
            ):
                self._go_on()

    def _send(self) -> None:
        destinations, scheduler = self._destinations, self._timer.scheduler
        if not destinations:
            self._schedule_stop()
            return
        size = draw_in_range(self, "message_length", self.message_length)
        pick: i64 = 0
        if len(destinations) > 1:
            pick = stream_of(self).below(len(destinations))
        self.socket.send_datagram(
            self._sequence, i64(size + 0.5), destinations[pick], self.dest_port, scheduler.now
        )
        self._sequence += 1
        self._schedule_send(scheduler.after(self._next_interval(), scheduler.now))

    def _schedule_send(self, due: i64) -> None:
        self._next_send = due
        if due < self._tick_of(self.stop_time):
            self._timer.schedule("SEND", due)
        else:
            self._schedule_stop()
            for flow in self._own_flows():
                flow.finish(self._tick_of(self.stop_time))

    def _has_timer(self) -> bool:
        return self._timer.pending or super()._has_timer()

    def _next_interval(self) -> i64:
        interval = self._timer.scheduler.scale.round(
            draw_in_range(self, "send_interval", self.send_interval)
        )
        self._sends_at_this_instant += 1
        if interval:
            self._sends_at_this_instant = 0
        if self._sends_at_this_instant > _MAX_SENDS_AT_ONE_INSTANT:
            raise refusal(self, "send_interval", "is 0s, so time would never advance", "Raise it")
        return interval

    def _resolve_destinations(self) -> None:
        self._destinations = resolve_all(self, "dest_addresses", self.dest_addresses)

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL and self.start_time is None:
            first = draw_in_range(self, "send_interval", self.send_interval)
            set_fields(self, {"start_time": first})
        elif stage == Stage.APPLICATION_LAYER:
            try:
                self._resolve_destinations()
            except InputError:
                if not world_of(self).may_grow:
                    raise
        super()._prepare(stage)
