"""A port that accepts TCP connections."""

from typing import TYPE_CHECKING, Any

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.closed import compiled_fields
from tickwire.kernel.wait import Wait, WaitQueue
from tickwire.net.address import Address
from tickwire.net.tcp.socket import TcpSocket

if TYPE_CHECKING:
    from tickwire.net.tcp.usage import Usage


@mypyc_attr(serializable=True)
class TcpListener:
    """Accepts every call. A new socket goes to the application's `on_connected`."""

    __slots__ = compiled_fields()

    def __init__(self, usage: Usage, port: i64, address: Address | None, control: Any) -> None:
        self.usage: Usage = usage
        self.port: i64 = port
        self.address: Address | None = address  # None for all of the host's
        self.congestion_control: Any = control
        self.is_open: bool = True
        self._backlog: dict[TcpSocket, None] = {}
        self._acceptors: WaitQueue = WaitQueue()

    def accept(self) -> Wait:
        """Await the next socket, or None once it is closed. `on_connected` must be the default."""
        return _Accept(self)

    def close(self) -> None:
        """Refuse further calls. The sockets that it has made go on."""
        if self.is_open:
            self.is_open = False
            self.usage.listeners.remove(self)
            self.usage.table.stop_listening(self)
            self._acceptors.complete_all()

    def offer(self, socket: TcpSocket) -> None:
        if not self._acceptors.complete_first(socket):
            self._backlog[socket] = None

    def withdraw(self, socket: TcpSocket) -> None:
        self._backlog.pop(socket, None)

    def add_acceptor(self, wait: Wait) -> None:
        if self._backlog:
            socket = next(iter(self._backlog))
            self.withdraw(socket)
            wait.complete(socket)
        elif self.is_open:
            self._acceptors.add(wait)
        else:
            wait.complete()


class _Accept(Wait):
    def __init__(self, listener: TcpListener) -> None:
        super().__init__(f"a TCP connection on port {listener.port}")
        self._listener: TcpListener = listener

    def begin(self) -> None:
        self._listener.add_acceptor(self)

    def give_back(self) -> None:
        if self.value is not None:
            self._listener.offer(self.value)
