"""One connection's part in its application's row of the flow table."""

from typing import TYPE_CHECKING

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.kernel.scheduler import Scheduler
from tickwire.stats.flow import FINISHED, UNFINISHED, UNKNOWN, Flow

if TYPE_CHECKING:
    from tickwire.net.tcp.socket import TcpSocket


@mypyc_attr(serializable=True)
class FlowShare:
    """Tells the flow what was written, and whether the connection ended by choice."""

    def __init__(self, socket: TcpSocket) -> None:
        self._socket: TcpSocket = socket
        self._scheduler: Scheduler = world_of(socket.application).scheduler
        self._flow: Flow | None = None  # from the first write until it fails
        self._is_writer: bool = False  # as `Flow.writers` counts
        self._heard: Flow | None = None
        self._heard_tick: i64 = -1

    def note_write(self, size: i64, is_several: bool) -> None:
        socket, flow = self._socket, self._flow
        if flow is None:
            # By the server's port both ways, or each connection would have a row of its own.
            port = socket.remote_port if socket.listener is None else socket.local_port
            ledger, source = world_of(socket.application).ledger, socket.application.path
            flow = self._flow = ledger.flow(source, socket.remote_address.name, port)
            flow.connections += 1
        if not self._is_writer:
            self._is_writer = True
            flow.writers += 1
        flow.count_offer(size, is_several, self._heard)
        flow.is_answer = socket.listener is not None or self._heard_tick == self._scheduler.now

    def note_withdrawn(self, size: i64) -> None:
        if self._flow is not None:
            self._flow.count_withdrawn(size)

    def note_segment(self) -> Flow | None:
        if self._flow is not None:
            self._flow.count_sent()
        return self._flow

    def note_arrival(self, flow: Flow) -> None:
        self._heard, self._heard_tick = flow, self._scheduler.now

    def note_intent(self, intent: i64) -> None:
        """Say whether more is to be written, which decides when the flow's window closes."""
        if self._flow is not None:
            self._flow.intent = intent

    def note_all_acked(self) -> None:
        self._stop_writing()

    def note_close(self) -> None:
        """The application has closed it. One that has called before may well call again."""
        flow = self._flow
        if flow is not None:
            flow.intent = FINISHED if flow.connections == 1 else UNKNOWN
            if self._is_writer:
                flow.stop = self._scheduler.now
            self._stop_writing()

    def note_abort(self) -> None:
        self.note_withdrawn(self._socket.unacknowledged)
        self.note_close()
        self._flow = None

    def note_failure(self) -> None:
        """What it had left to deliver is given up, so that a later connection can end the flow."""
        flow, left = self._flow, self._socket.unacknowledged
        if flow is not None:
            has_task = flow.is_from_task and self._socket.application._scope.task_count > 0
            is_waiting = has_task and flow.intent == UNKNOWN and self._socket.listener is None
            if self._is_writer or is_waiting or (left and flow.has_backlog()):
                flow.intent = UNFINISHED
            self.note_withdrawn(left)
            self._stop_writing()
            self._flow = None

    def _stop_writing(self) -> None:
        if self._is_writer and self._flow is not None:
            self._is_writer = False
            self._flow.writers -= 1
