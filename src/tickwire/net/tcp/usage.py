"""One application's use of TCP."""

from typing import TYPE_CHECKING

from mypy_extensions import mypyc_attr

from tickwire.net.tcp.statistics import Totals

if TYPE_CHECKING:
    from tickwire.net.application import Application
    from tickwire.net.tcp.listener import TcpListener
    from tickwire.net.tcp.socket import TcpSocket
    from tickwire.net.tcp.table import Table


@mypyc_attr(serializable=True)
class Usage:
    """Its sockets and listeners, which go down with it, and its statistics, which stay."""

    def __init__(self, application: Application, table: Table) -> None:
        self.application: Application = application
        self.table: Table = table
        self.sockets: dict[TcpSocket, None] = {}
        self.listeners: list[TcpListener] = []
        self._totals: Totals | None = None

    def totals(self) -> Totals:
        if self._totals is None:
            self._totals = Totals(self.application)
        return self._totals

    def move_to(self, table: Table) -> None:
        """Start afresh in a clone of the application, which is on another host."""
        self.table, self.sockets, self.listeners = table, {}, []

    def forget(self, socket: TcpSocket) -> None:
        self.sockets.pop(socket, None)
        if socket.listener is not None:
            socket.listener.withdraw(socket)

    def shut_down(self) -> None:
        """Close all, and leave it to the host to deliver what was written."""
        for socket in self._orphans():
            socket.connection.orphan()

    def close(self) -> None:
        """Reset whatever `shut_down` has not closed. The application's scope calls this."""
        for socket in self._orphans():
            socket.is_abandoned = True
            socket.flow_share.note_failure()
            socket.connection.abort_soon()

    def _orphans(self) -> list[TcpSocket]:
        for listener in list(self.listeners):
            listener.close()
        sockets, self.sockets = list(self.sockets), {}
        for socket in sockets:
            socket.is_orphan = True
        return sockets
