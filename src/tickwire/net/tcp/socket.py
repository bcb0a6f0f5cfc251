"""An application's end of a TCP connection."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import blame, call_hook, trace, world_of
from tickwire.kernel import units
from tickwire.kernel.closed import compiled_fields, refuse_subclass
from tickwire.kernel.errors import InputError
from tickwire.kernel.suspension import suspend
from tickwire.kernel.task import run_if_async
from tickwire.kernel.wait import Wait, WaitQueue
from tickwire.net.address import Address
from tickwire.net.tcp.congestion.control import CongestionControl
from tickwire.net.tcp.connection import ABORTED, REFUSED, RESET, TIMED_OUT, Connection
from tickwire.net.tcp.flow_share import FlowShare
from tickwire.net.tcp.inbox import Inbox, Receive

if TYPE_CHECKING:
    from tickwire.net.application import Application
    from tickwire.net.tcp.listener import TcpListener
    from tickwire.net.tcp.usage import Usage

MAX_WRITE: Final = 10**15
_ERRORS: Final[dict[str, Any]] = {
    REFUSED: ConnectionRefusedError,
    RESET: ConnectionResetError,
    TIMED_OUT: TimeoutError,
    ABORTED: ConnectionAbortedError,
}


@mypyc_attr(serializable=True)
class TcpSocket:
    """A stream in each direction. Await it to wait until it is connected.

    It closes when its application shuts down, and resets when that crashes.
    """

    __slots__ = compiled_fields()

    def __init_subclass__(cls) -> None:
        refuse_subclass(cls)

    def __init__(self, usage: Usage, local_port: i64, address: Address, port: i64) -> None:
        self.application: Application = usage.application
        self.local_port: i64 = local_port
        self.remote_address: Address = address
        self.remote_port: i64 = port
        self.listener: TcpListener | None = None  # that accepted it
        self.context: Any = None  # the application's own
        self.time_to_live: i64 = 0  # 0 leaves it to the host
        self.tos: i64 = 0
        self.nagle_enabled: bool = True
        self.has_connected: bool = False
        self.has_peer_closed: bool = False
        self.is_open: bool = True  # until it has closed both ways, or failed
        self.failure: str = ""  # "refused", "reset", "timed out" or "aborted"

        self.usage: Usage = usage
        self.connection: Connection
        self.flow_share: FlowShare = FlowShare(self)
        self.unread: i64 = 0
        self.is_orphan: bool = False  # its application has gone down
        self.is_abandoned: bool = False  # and did so by crashing
        self._is_paused: bool = False
        self._held_hooks: list[str] | None = None  # that wait behind unread data
        self._inbox: Inbox | None = None
        self._openers: WaitQueue | None = None
        self._drainers: WaitQueue | None = None

    @property
    def state(self) -> str:
        """Its state by RFC 9293's name, such as "ESTABLISHED"."""
        return self.connection.state()

    @property
    def congestion_control(self) -> CongestionControl:
        return self.connection.sender.control

    @property
    def unacknowledged(self) -> int:
        """The bytes that were written and that the peer has not acknowledged yet."""
        sender = self.connection.sender
        return max(sender.outbox.end - max(sender.acked, sender.start), i64(0))

    def send(self, data: Any, size: Any = None) -> None:
        """Write a number of bytes such as 1000 or "1MB", real `bytes`, or an object of `size`.

        It never blocks, and may be called before the connection is open.
        """
        if isinstance(data, (bytes, bytearray, memoryview)):
            content = bytes(data)
            if size is not None and byte_count(size) != len(content):
                raise InputError(f"{len(content)} real bytes cannot have the size {size}")
            self.write(content, len(content), True)
        elif size is None:
            hint = "To send an object, give its size too: send(message, size=100)"
            self.write(None, byte_count(data, hint), False)
        elif data is not None and byte_count(size) == 0:
            raise InputError("an object in a stream needs a size of one byte or more")
        else:
            self.write(data, byte_count(size), False)

    def send_forever(self) -> None:
        """Keep the connection supplied with counted bytes until `close()`."""
        if self._can_write():
            self.connection.sender.is_endless = True
            self.flow_share.note_write(0, True)
            self.connection.flush()

    def close(self) -> None:
        """End this direction, after all that was written. The peer can go on sending."""
        if self.is_open and not self.is_orphan:
            if self.application._is_up and not self.connection.sender.is_closing:
                self.flow_share.note_close()
            self.connection.close()

    def abort(self) -> None:
        """Throw away what is unsent, and reset the connection. No hook is called."""
        if self.is_open and not self.is_orphan:
            if self.application._is_up:
                self.flow_share.note_abort()
            self.connection.abort()

    def pause_reading(self) -> None:
        """Hold `on_data` back. What arrives fills the window, which stops the peer."""
        self._is_paused = True

    def resume_reading(self) -> None:
        self._is_paused = False
        inbox = self._inbox
        if inbox is not None:
            # Not until it is empty, as the default on_data puts each piece back.
            pieces = [inbox.pop() for _ in range(len(inbox.pieces))]
            for data, size in pieces:
                self.take(data, size)
            inbox.serve()
        hooks, self._held_hooks = self._held_hooks or [], None
        for hook in hooks:
            self._tell_after_data(hook)

    # With await

    def __await__(self) -> Generator[Any, Any, Any]:
        return suspend(Wait("a TCP connection to open", self._begin_opening))

    def receive(self, size: Any = None) -> Wait:
        """Await the next piece: real bytes, an object, or a count of bytes. None is the end.

        With `size`, await exactly so many bytes: `bytes` if any are real, or else their count.
        """
        if size is not None and byte_count(size) == 0:
            raise InputError("receive() needs a size of one byte or more, or none")
        return Receive(self.inbox(), 0 if size is None else byte_count(size))

    def drain(self) -> Wait:
        """Await the acknowledgement of all that was written."""
        return Wait("a TCP socket to drain", self._begin_draining)

    def error(self) -> OSError:
        error: OSError = _ERRORS[self.failure](f"{self._name()}: {self._failure_text()}")
        return error

    def _begin_opening(self, wait: Wait) -> None:
        if self.has_connected:
            wait.complete(self)
        else:
            self._openers = self._enqueue(wait, self._openers)

    def _begin_draining(self, wait: Wait) -> None:
        if self.unacknowledged:
            self._drainers = self._enqueue(wait, self._drainers)
        else:
            wait.complete()

    def _enqueue(self, wait: Wait, queue: WaitQueue | None) -> WaitQueue:
        if self.failure:
            raise self.error()
        queue = WaitQueue() if queue is None else queue
        queue.add(wait)
        return queue

    # For built-in applications, and for its connection

    def write(self, content: Any, size: i64, is_bytes: bool) -> None:
        """`send`, for callers that have checked their arguments."""
        if self._can_write() and size:
            if self.application._scope.is_traced:
                trace(self.application, "send", "", f"{size}B on {self._name()}")
            self.connection.sender.write(content, size, is_bytes)
            self.connection.flush()

    def inbox(self) -> Inbox:
        if self._inbox is None:
            self._inbox = Inbox(self)
        return self._inbox

    def note_connected(self) -> None:
        self.has_connected = True
        if self._openers is not None:
            self._openers.complete_all(self)
        self._tell("on_connected")

    def count_arrival(self, size: i64, written_tick: i64) -> None:
        application = self.application
        scheduler = world_of(application).scheduler
        application._received.add(size)
        application._delay.add(scheduler.scale.seconds(scheduler.now - written_tick))

    def take(self, data: Any, size: i64) -> None:
        application = self.application
        if self._is_paused:
            self.inbox().keep(data, size)
        elif not self.is_orphan and self.failure != ABORTED:
            if application._scope.is_traced:
                trace(application, "on_data", "", f"{size}B on {self._name()}")
            try:
                result = application.on_data(data, size, self)
                if result is not None:
                    run_if_async(world_of(application).scheduler, application._scope, result)
            except Exception as error:
                blame(application, error)
                raise

    def note_unread(self, size: i64) -> None:
        before, self.unread = self.unread, size
        if size < before and not self.is_abandoned:
            self.connection.note_read()

    def note_drained(self) -> None:
        self.flow_share.note_all_acked()
        if self._drainers is not None:
            self._drainers.complete_all()
        self._tell("on_drained")

    def note_peer_closed(self) -> None:
        self.has_peer_closed = True
        if self._inbox is not None:
            self._inbox.serve()
        self._tell_after_data("on_peer_closed")

    def note_end(self, failure: str) -> None:
        if not self.is_open:
            return
        self.is_open, self.failure = False, failure
        self.usage.forget(self)
        if not failure:
            self._tell_after_data("on_closed")
            return
        self.flow_share.note_failure()
        for queue in (self._openers, self._drainers):
            if queue is not None:
                queue.fail_all(self.error())
        if self._inbox is not None:
            self._inbox.serve()
        is_known = self.has_connected or self.listener is None
        if is_known and failure != ABORTED and not self.is_orphan:
            call_hook(self.application, "on_failure", self._failure_text(), (failure, self))

    def _can_write(self) -> bool:
        """What goes to a failed connection is lost, as it would be a moment before the failure."""
        if self.is_orphan and self.application._scope.is_open:
            raise RuntimeError(
                "this socket is closed. Sockets do not outlive a shutdown or a crash, "
                "so open them in on_start()"
            )
        if self.is_orphan or self.failure:
            return False
        if self.connection.sender.is_closing:
            raise RuntimeError(f"cannot send after close() on {self._name()}")
        return True

    def _tell_after_data(self, hook: str) -> None:
        if self._is_paused:
            self._held_hooks = [*(self._held_hooks or []), hook]
        else:
            self._tell(hook)

    def _tell(self, hook: str) -> None:
        if not self.is_orphan and self.failure != ABORTED:
            detail = self._name() if self.application._scope.is_traced else ""
            call_hook(self.application, hook, detail, (self,))

    def _failure_text(self) -> str:
        cause = self.connection.icmp_error
        return f"{self.failure} ({cause})" if cause and self.failure == TIMED_OUT else self.failure

    def _name(self) -> str:
        local = f"{self.application.host.path}:{self.local_port}"
        return f"{local} > {self.remote_address.name}:{self.remote_port}"

    def __repr__(self) -> str:
        return f"<TcpSocket {self._name()} {self.state}>"


def byte_count(size: Any, hint: str = "") -> i64:
    try:
        count = units.number(size, "B")
    except InputError as error:
        raise InputError(error.cause, hint=hint or error.hint) from None
    if not (0 <= count <= MAX_WRITE and count.is_integer()):
        raise InputError(f"a size is 0 to {MAX_WRITE:.0e} whole bytes, not {size}", hint=hint)
    return i64(count)
