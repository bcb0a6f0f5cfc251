"""Applications that listen. Each serves any number of connections at once."""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.kernel.constructible import Constructible
from tickwire.net.tcp.apps.base import TcpServer
from tickwire.net.tcp.socket import TcpSocket, byte_count


@mypyc_attr(serializable=True)
class Request(Constructible):
    """Asks a `TcpGenericServerApp` for so many bytes."""

    def __init__(self, reply_length: Any) -> None:
        self.reply_length: i64 = byte_count(reply_length)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpSinkApp(TcpServer):
    """Takes data in."""

    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class _Answerer(TcpServer):
    """Answers after a delay, and closes only after its last answer."""

    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)

    def on_peer_closed(self, socket: TcpSocket) -> Any:
        if self._delay_of_answers() > 0.0:
            self.after(self._delay_of_answers(), socket.close)
        else:
            socket.close()

    def _answer(self, data: Any, size: i64, socket: TcpSocket) -> None:
        if self._delay_of_answers() > 0.0:
            self.after(self._delay_of_answers(), self._write, data, size, socket)
        else:
            self._write(data, size, socket)

    def _write(self, data: Any, size: i64, socket: TcpSocket) -> None:
        if not socket.connection.sender.is_closing:  # as it can be if the delay was shortened
            socket.write(data, size, isinstance(data, bytes))

    def _delay_of_answers(self) -> float:
        raise NotImplementedError


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpEchoApp(_Answerer):
    """Sends back what arrives. Real bytes are repeated or cut to `echo_factor` times their size."""

    echo_factor: float
    echo_delay: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "echo_factor": Param(1.0, "", "bytes out for each byte in", minimum=0, maximum=1e6),
        "echo_delay": Param(0, "s", "how long it waits before each echo", minimum=0),
    }

    def on_data(self, data: Any, size: i64, socket: TcpSocket) -> Any:
        if self.echo_factor > 0.0:
            length = max(i64(float(size) * self.echo_factor), i64(1))
            if isinstance(data, bytes) and length != size:
                data = (data * (length // size + 1))[:length]
            self._answer(data, length, socket)

    def _delay_of_answers(self) -> float:
        return self.echo_delay


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpGenericServerApp(_Answerer):
    """Answers each request of a `TcpBasicClientApp` or `TelnetApp` with the bytes it asks for."""

    reply_delay: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "reply_delay": Param(0, "s", "how long it waits before each reply", minimum=0),
    }

    def on_data(self, data: Any, size: i64, socket: TcpSocket) -> Any:
        if not isinstance(data, Request):
            raise TypeError(
                f"{socket.remote_address.name} sent something other than a request. "
                "This server is for TcpBasicClientApp and TelnetApp; others can use a TcpSinkApp"
            )
        self._answer(None, data.reply_length, socket)

    def _delay_of_answers(self) -> float:
        return self.reply_delay
