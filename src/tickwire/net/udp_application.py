"""The base of UDP applications, after J-Sim's SUDPApplication."""

from collections import deque
from collections.abc import Callable
from operator import index
from typing import Any, ClassVar, NamedTuple

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal, world_of
from tickwire.components.param import WHILE_RUNNING, Param
from tickwire.kernel.combine import within_or_none
from tickwire.kernel.errors import InputError
from tickwire.kernel.wait import Wait, WaitQueue
from tickwire.net.address import Address
from tickwire.net.application import Application
from tickwire.net.packet import Packet
from tickwire.net.udp import MAX_PORT, UdpSocket


class Datagram(NamedTuple):
    """What arrived, and the peer that sent it."""

    address: Address
    port: int
    content: Any
    size: int


def port_param(default: Any, meaning: str, fixed: str = "") -> Param:
    return Param(default, "", meaning, kind=int, minimum=0, maximum=MAX_PORT, fixed=fixed)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class UdpApplication(Application):
    """An application with one UDP socket, which is open whenever it is up.

    An arrival goes to a task that awaits it, else to `on_datagram`, else to a buffer for `recvmsg`.
    """

    local_port: int | None
    peer_address: Any
    peer_port: int | None
    buffer_capacity: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "local_port": port_param(
            None, "the port to listen on; any free one if None", fixed=WHILE_RUNNING
        ),
        "peer_address": Param(None, "", "where sendmsg sends by default", kind=object),
        "peer_port": port_param(None, "the port that sendmsg sends to by default"),
        "buffer_capacity": Param(1000, "", "how many datagrams can wait for recvmsg", minimum=0),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.socket: UdpSocket
        self._inbox: _Inbox | None = None
        base: Any = UdpApplication
        self._has_callback: bool = type(self).on_datagram is not base.on_datagram

    def on_datagram(self, address: Address, port: int, content: Any) -> Any:
        """Called with the peer's address and port. It may be an `async def`."""

    def open(self, address: Any, port: Any) -> None:
        """Set the default peer."""
        self.change(peer_address=address, peer_port=port)

    def sendmsg(self, content: Any, size: Any, address: Any = None, port: Any = None) -> None:
        """Send any object as if it were `size` bytes, to a host, its name or an address."""
        _socket_of(self).send(content, size, _peer_address(self, address), _peer_port(self, port))

    def recvmsg(self, address: Any = None, port: Any = None, *, timeout: Any = None) -> Wait:
        """Await the next `Datagram`, from anyone or from one peer. None if the time runs out."""
        return within_or_none(timeout, _Receive(self, address, port))

    def sendreceive(
        self,
        content: Any,
        size: Any,
        address: Any = None,
        port: Any = None,
        *,
        timeout: Any,
        tries: Any = 1,
        match: Callable[[Any], object] | None = None,
    ) -> Wait:
        """Send, and await that peer's reply, up to `tries` times. None if it never comes.

        Meanwhile, a datagram of that peer's whose content fails `match` is thrown away as stale.
        """
        if index(tries) < 1:
            raise InputError(f"tries must be 1 or more, not {tries}")
        exchange = _Exchange(self, _peer_address(self, address), _peer_port(self, port))
        exchange.content, exchange.size, exchange.match = content, size, match
        exchange.timeout, exchange.tries = timeout, index(tries)
        return exchange

    def process(self, data: Any, port: Any) -> Any:
        """Override it instead of `on_datagram` to get the whole packet, and the socket."""
        if not isinstance(port, UdpSocket):
            return super().process(data, port)
        packet: Packet = data
        if self._inbox is not None and self._inbox.offer(_datagram(packet)):
            return None
        if self._has_callback:
            return self.on_datagram(packet.source, packet.source_port, packet.content)
        if self._inbox is not None or self._scope.task_count:
            _inbox_of(self).keep(_datagram(packet))
        return None

    def _bind(self) -> None:
        try:
            self.socket = self.open_socket(self.local_port)
        except InputError as error:
            raise refusal(self, "local_port", error.cause, "Choose another") from None

    def _come_up(self) -> None:
        self._bind()


@mypyc_attr(serializable=True)
class _Inbox:
    """The datagrams that wait for a task, and the tasks that wait for a datagram."""

    def __init__(self, application: UdpApplication) -> None:
        self.datagrams: deque[Datagram] = deque()
        self.receivers: WaitQueue = WaitQueue()
        self._application: UdpApplication = application

    def offer(self, datagram: Datagram) -> bool:
        """Give it to the task that asked for this peer, or else the first that takes any."""
        willing = [
            wait
            for wait in self.receivers.waits()
            if isinstance(wait, _Receive) and wait.is_from_peer(datagram)
        ]
        for wait in sorted(willing, key=_takes_any):
            if wait.match is None or wait.match(datagram.content):
                wait.complete(datagram)
                return True
        return len(willing) > 0

    def keep(self, datagram: Datagram) -> None:
        if len(self.datagrams) < self._application.buffer_capacity:
            self.datagrams.append(datagram)
        else:
            world_of(self._application).discard(self._application, "receive buffer full")

    def close(self) -> None:
        self._application._inbox = None


class _Receive(Wait):
    def __init__(self, application: UdpApplication, address: Any, port: Any) -> None:
        super().__init__("a datagram")
        self.application: UdpApplication = application
        self.address: Any = address
        self.port: Any = port
        self.match: Callable[[Any], object] | None = None

    def begin(self) -> None:
        inbox = self.open_inbox()
        for position, datagram in enumerate(inbox.datagrams):
            if self.is_from_peer(datagram):
                del inbox.datagrams[position]
                self.complete(datagram)
                return
        inbox.receivers.add(self)

    def open_inbox(self) -> _Inbox:
        host = self.application.host
        if self.address is not None:
            self.address = host.internet.resolve(self.address, host)
        return _inbox_of(self.application)

    def is_from_peer(self, datagram: Datagram) -> bool:
        if self.port is not None and self.port != datagram.port:
            return False
        if self.address is None or self.address is datagram.address:
            return True
        # A host with several interfaces may answer from any of them.
        return self.address.host is not None and self.address.host is datagram.address.host

    def give_back(self) -> None:
        inbox = self.application._inbox
        if inbox is not None and self.value is not None and not inbox.offer(self.value):
            inbox.datagrams.appendleft(self.value)

    def describe(self) -> str:
        peer = (
            "" if self.address is None else f" from {getattr(self.address, 'name', self.address)}"
        )
        return f"a datagram{peer}"


class _Exchange(_Receive):
    def __init__(self, application: UdpApplication, address: Any, port: Any) -> None:
        super().__init__(application, address, port)
        self.content: Any = None
        self.size: Any = 0
        self.timeout: Any = 0
        self.tries: i64 = 1

    def begin(self) -> None:
        self.open_inbox().receivers.add(self)
        self.time_is_up()

    def time_is_up(self) -> None:
        if self.tries == 0:
            self.complete()
            return
        self.tries -= 1
        self.limit(self.timeout)
        self.application.sendmsg(self.content, self.size, self.address, self.port)


def _takes_any(wait: _Receive) -> bool:
    return wait.address is None


def _datagram(packet: Packet) -> Datagram:
    return Datagram(packet.source, packet.source_port, packet.content, packet.content_size)


def _inbox_of(application: UdpApplication) -> _Inbox:
    if application._inbox is None:
        application._inbox = _Inbox(application)
        application._scope.keep(application._inbox)
    return application._inbox


def _socket_of(application: UdpApplication) -> UdpSocket:
    try:
        return application.socket
    except AttributeError:
        raise RuntimeError(
            f"{application._label()} has no socket yet. Send from on_start() on"
        ) from None


def _peer_address(application: UdpApplication, address: Any) -> Any:
    return _or_default(application, "peer_address", address)


def _peer_port(application: UdpApplication, port: Any) -> i64:
    return index(_or_default(application, "peer_port", port))


def _or_default(application: UdpApplication, parameter: str, given: Any) -> Any:
    value = getattr(application, parameter) if given is None else given
    if value is None:
        hint = "Pass an address and a port, or set the default peer with open()"
        raise refusal(application, parameter, "needs a value", hint)
    return value
