"""What the built-in TCP applications share: an end that calls, and an end that listens."""

from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal, world_of
from tickwire.components.param import WHILE_RUNNING, Param
from tickwire.components.self_message import SelfMessage
from tickwire.components.stage import Stage
from tickwire.kernel.errors import InputError
from tickwire.kernel.time import NEVER
from tickwire.net.app_parameters import ONCE_FINISHED, check_times, draw_in_range
from tickwire.net.application import Application
from tickwire.net.tcp.layer import check_control
from tickwire.net.tcp.socket import MAX_WRITE, TcpSocket
from tickwire.net.udp_application import port_param

CALL_PARAMETERS: Final = (
    "congestion_control",
    "local_address",
    "connect_address",
    "connect_port",
    "local_port",
    "time_to_live",
    "tos",
)
_DEFAULT_PORT: Final = 1000
_MAX_STEPS_AT_ONE_INSTANT: Final = 20_000


def size_param(default: Any, meaning: str, volatile: bool = False) -> Param:
    return Param(default, "B", meaning, kind=int, volatile=volatile, minimum=0, maximum=MAX_WRITE)


def pause_param(default: Any, meaning: str) -> Param:
    return Param(default, "s", meaning, volatile=True, minimum=0)


def _draw(application: Application, name: str) -> float:
    return draw_in_range(application, name, getattr(application, name))


def draw_count(application: Application, name: str, least: i64) -> i64:
    return max(i64(_draw(application, name) + 0.5), least)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpApp(Application):
    """Takes in whatever arrives, and closes when its peer has."""

    congestion_control: Any
    local_address: Any
    PARAMS: ClassVar[dict[str, Param]] = {
        "congestion_control": Param(None, "", "as Tcp's; the host's if None", kind=object),
        "local_address": Param("", "", "which of the host's addresses; any if empty", kind=object),
    }

    def _check_parameters(self) -> None:
        if self.congestion_control is not None:
            check_control(self, self.congestion_control)

    def on_connected(self, socket: TcpSocket) -> Any:
        return None

    def on_data(self, data: Any, size: i64, socket: TcpSocket) -> Any:
        return None

    def on_peer_closed(self, socket: TcpSocket) -> Any:
        socket.close()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpServer(TcpApp):
    """Listens whenever it is up."""

    local_port: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "local_port": port_param(_DEFAULT_PORT, "the port to listen on")
    }

    def _fixed_since(self, name: str) -> str:
        is_bound = self._is_up and name in ("congestion_control", "local_address", "local_port")
        return WHILE_RUNNING if is_bound else super()._fixed_since(name)

    def _come_up(self) -> None:
        control, address = self.congestion_control, self.local_address
        try:
            self.listen(self.local_port, congestion_control=control, local_address=address)
        except InputError as error:
            name = "local_port" if "port" in error.cause.split() else "local_address"
            raise refusal(self, name, error.cause, error.hint or "Choose another") from None


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpClient(TcpApp):
    """Calls one server, as its one self-message tells it to."""

    connect_address: Any
    connect_port: i64
    local_port: int | None
    time_to_live: int | None
    tos: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "connect_address": Param(..., "", "the server: a host, its name or an address"),
        "connect_port": port_param(_DEFAULT_PORT, "the server's port"),
        "local_port": port_param(None, "the port to call from; any free one if None"),
        "time_to_live": Param(
            None, "", "the hop limit; the host's if None", kind=int, minimum=1, maximum=255
        ),
        "tos": Param(0, "", "IPv4's type-of-service byte", minimum=0, maximum=255),
    }
    _read_once: ClassVar[tuple[str, ...]] = ("start_time",)  # the others hold from its next call on

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.socket: TcpSocket  # the latest
        self._timer: SelfMessage
        self._is_waiting: bool = False  # for the time of its first call
        self._has_called: bool = False  # in this life

    def on_start(self) -> Any:
        self._is_waiting = True
        self._schedule_call()

    def _schedule_call(self) -> None:
        raise NotImplementedError

    def _go_down(self, orderly: bool) -> None:
        super()._go_down(orderly)
        self._is_waiting = self._has_called = False

    def _fixed_since(self, name: str) -> str:
        if self._has_called and name in self._read_once:
            return "once it has called"
        return super()._fixed_since(name)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if self._stages_passed > Stage.APPLICATION_LAYER:
            self._check_address()
        if self._is_waiting:
            self._timer.cancel()
            self._schedule_call()

    def _call(self) -> None:
        self._is_waiting, self._has_called = False, True
        try:
            self.socket = self.connect(
                self.connect_address,
                self.connect_port,
                congestion_control=self.congestion_control,
                local_address=self.local_address,
                local_port=self.local_port,
                time_to_live=self.time_to_live,
                tos=self.tos,
            )
        except InputError as error:
            raise refusal(self, "connect_address", error.cause, error.hint) from None

    def _has_timer(self) -> bool:
        return self._timer.pending or super()._has_timer()

    def _tick_of(self, time: float | None) -> i64:
        """Return the tick of a time, or the present one if that is past."""
        if time is None:
            return NEVER
        scheduler = world_of(self).scheduler
        return max(scheduler.scale.round(max(time, 0.0)), scheduler.now)

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL:
            self._timer = SelfMessage(self)
        elif stage == Stage.APPLICATION_LAYER:
            self._check_address()

    def _check_address(self) -> None:
        if self.connect_address != "":
            try:
                self.host.internet.resolve(self.connect_address, self.host)
            except InputError as error:
                raise refusal(self, "connect_address", error.cause, error.hint) from None


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TimedTcpClient(TcpClient):
    """Begins with CONNECT at `start_time`, and starts nothing new from `stop_time` on."""

    start_time: float
    stop_time: float | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "start_time": Param(0, "s", "when it first calls", minimum=0),
        "stop_time": Param(None, "s", "when it stops; never if None", minimum=0),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._steps_at_this_instant: i64 = 0
        self._withheld: tuple[str, int] | None = None  # the timer that the stop time cut off
        self._is_finished: bool = False  # it has nothing more to start

    def _schedule_call(self) -> None:
        is_in_time = (
            self.stop_time is None or self.now <= self.start_time or self.now < self.stop_time
        )
        if is_in_time and self.connect_address != "":
            self._timer.schedule("CONNECT", self._tick_of(self.start_time))

    def _later(self, kind: str, pause: str) -> None:
        """Set the self-message to a draw of the parameter `pause` from now."""
        scheduler = self._timer.scheduler
        due = scheduler.after(scheduler.scale.round(_draw(self, pause)), scheduler.now)
        self._steps_at_this_instant = (
            self._steps_at_this_instant + 1 if due == self._timer.due else 0
        )
        if self._steps_at_this_instant > _MAX_STEPS_AT_ONE_INSTANT:
            raise refusal(self, pause, "is 0s, so time would never advance", "Raise it")
        self._schedule(kind, due)

    def _schedule(self, kind: str, due: i64) -> None:
        if due < self._tick_of(self.stop_time):
            self._withheld = None
            self._timer.schedule(kind, due)
        else:
            self._withheld = (kind, due)
            self._timer.cancel()

    def _finish(self) -> None:
        self._timer.cancel()
        self._is_finished = True

    def _come_up(self) -> None:
        self._is_finished, self._withheld = False, None

    def _fixed_since(self, name: str) -> str:
        has_stopped = self._withheld is not None and self.now >= (self.stop_time or 0.0)
        is_over = (
            self._is_up
            and (self._is_finished or has_stopped)
            and name in ("stop_time", "flow_count")
        )
        return ONCE_FINISHED if is_over else super()._fixed_since(name)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if self._stages_passed:
            check_times(self, self.start_time, self.stop_time)
        if self._has_called and "stop_time" in values:
            self._move_stop()

    def _move_stop(self) -> None:
        if self._withheld is not None:
            self._schedule(self._withheld[0], max(self._withheld[1], self._timer.scheduler.now))
        elif self._timer.pending:
            self._schedule(self._timer.kind, self._timer.due)

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL:
            check_times(self, self.start_time, self.stop_time)
        super()._prepare(stage)
