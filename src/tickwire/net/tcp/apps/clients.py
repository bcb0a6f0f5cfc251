"""Applications that hold sessions with a `TcpGenericServerApp`."""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.kernel.distributions import Distribution, exponential
from tickwire.net.tcp.apps.base import TimedTcpClient, draw_count, pause_param, size_param
from tickwire.net.tcp.apps.servers import Request
from tickwire.net.tcp.socket import TcpSocket
from tickwire.stats.flow import UNFINISHED, UNKNOWN
from tickwire.stats.statistics import Counter, Tally


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class _SessionClient(TimedTcpClient):
    """Holds one session after another. Its self-message goes CONNECT, SEND and so on, CLOSE."""

    think_time: Distribution
    idle_interval: Distribution
    reconnect_interval: Distribution
    PARAMS: ClassVar[dict[str, Param]] = {
        "start_time": Param(1, "s", "when it first calls", minimum=0),
        "think_time": pause_param(..., "the time from a reply to the next request"),
        "idle_interval": pause_param(..., "the time between sessions"),
        "reconnect_interval": pause_param(30, "the time from a failure to the next call"),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._rounds_left: i64 = 0
        self._awaited: i64 = 0  # bytes of replies
        self._asked_at: float = 0.0
        self._sessions: Counter = self.keep_statistic(Counter("sessions"))
        self._response_time: Tally = self.keep_statistic(Tally("response_time", "s"))

    def on_timer(self, kind: str) -> Any:
        if kind == "CONNECT":
            self._awaited = 0
            self._sessions.add()
            self._call()
        elif kind == "SEND":
            self._send()
        else:
            self.socket.close()

    def on_data(self, data: Any, size: i64, socket: TcpSocket) -> Any:
        was_waiting = self._awaited > 0
        self._awaited -= size
        if was_waiting and self._awaited <= 0:
            self._awaited = 0
            socket.flow_share.note_intent(UNKNOWN)
            self._response_time.add(self.now - self._asked_at)
            self._take_reply()

    def on_peer_closed(self, socket: TcpSocket) -> Any:
        self._timer.cancel()
        socket.close()

    def on_closed(self, socket: TcpSocket) -> Any:
        socket.flow_share.note_intent(UNKNOWN)  # the timer tells whether another session follows
        self._later("CONNECT", "idle_interval")

    def on_failure(self, reason: str, socket: TcpSocket) -> Any:
        self._later("CONNECT", "reconnect_interval")

    def _ask(self, length: i64, reply_length: i64) -> None:
        self._awaited += reply_length
        self._asked_at = self.now
        self.socket.write(Request(reply_length), length, False)
        self.socket.flow_share.note_intent(UNFINISHED)

    def _send(self) -> None:
        raise NotImplementedError

    def _take_reply(self) -> None:
        raise NotImplementedError


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpBasicClientApp(_SessionClient):
    """Sends a request, waits for the whole reply, thinks, and sends the next, as HTTP/1 does."""

    num_requests_per_session: Distribution
    request_length: Distribution
    reply_length: Distribution
    PARAMS: ClassVar[dict[str, Param]] = {
        "num_requests_per_session": Param(
            1, "", "how many requests a connection carries", kind=int, volatile=True, minimum=0
        ),
        "request_length": size_param(200, "the size of a request", volatile=True),
        "reply_length": size_param(2**20, "the size of the reply that it asks for", volatile=True),
    }

    def on_connected(self, socket: TcpSocket) -> Any:
        self._rounds_left = draw_count(self, "num_requests_per_session", 1)
        self._send()

    def _send(self) -> None:
        self._rounds_left -= 1
        self._ask(draw_count(self, "request_length", 1), draw_count(self, "reply_length", 1))

    def _take_reply(self) -> None:
        if self._rounds_left:
            self._later("SEND", "think_time")
        else:
            self.socket.close()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TelnetApp(_SessionClient):
    """Types commands a byte at a time. The server echoes each, and answers Enter with output."""

    num_commands: Distribution
    command_length: Distribution
    key_press_delay: Distribution
    command_output_length: Distribution
    PARAMS: ClassVar[dict[str, Param]] = {
        "num_commands": Param(
            exponential(10), "", "the commands in a session", kind=int, volatile=True, minimum=0
        ),
        "command_length": size_param(10, "the keys in a command, before Enter", volatile=True),
        "key_press_delay": pause_param(exponential(0.1), "the time between keys"),
        "command_output_length": size_param(exponential(1000), "what a command prints", True),
        "think_time": pause_param(exponential(10), "the time before each command"),
        "idle_interval": pause_param(exponential(300), "the time between sessions"),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._keys_left: i64 = 0  # Enter included

    def on_connected(self, socket: TcpSocket) -> Any:
        self._rounds_left = draw_count(self, "num_commands", 0)
        self._think()

    def _think(self) -> None:
        self._keys_left = draw_count(self, "command_length", 0) + 1
        self._later("SEND" if self._rounds_left else "CLOSE", "think_time")

    def _send(self) -> None:
        self._keys_left -= 1
        if self._keys_left:
            self._ask(1, 1)
            self._later("SEND", "key_press_delay")
        else:
            self._ask(1, len("\r\n") + draw_count(self, "command_output_length", 0))

    def _take_reply(self) -> None:
        if self._keys_left == 0:
            self._rounds_left -= 1
            self._think()
