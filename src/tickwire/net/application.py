"""The base of applications."""

from operator import index
from typing import TYPE_CHECKING, Any

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.components.self_message import TimerDriven
from tickwire.kernel.errors import InputError
from tickwire.net.address import Address
from tickwire.net.ip import IcmpError
from tickwire.net.ports import checked_port
from tickwire.net.tcp.congestion.choice import make_control
from tickwire.net.tcp.listener import TcpListener
from tickwire.net.tcp.socket import TcpSocket
from tickwire.net.tcp.usage import Usage
from tickwire.net.udp import UdpSocket
from tickwire.stats.flow import FINISHED, UNFINISHED, UNKNOWN, Flow
from tickwire.stats.statistics import PacketCounter, Tally

if TYPE_CHECKING:
    from tickwire.net.host import Host


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Application(TimerDriven):
    """A program on a host. Open sockets in `on_start`.

    A datagram comes to `process(packet, socket)`, and has `content`, `content_size`, `source` and
    `source_port`. TCP calls the `on_` hooks here, each of which may be an `async def`.
    """

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.host: Host
        self._sent: PacketCounter = self.keep_statistic(PacketCounter("packet_sent"))
        self._received: PacketCounter = self.keep_statistic(PacketCounter("packet_received"))
        self._delay: Tally = self.keep_statistic(Tally("end_to_end_delay", "s"))
        self._tcp_usage: Usage | None = None

    # UDP

    def open_socket(self, port: Any = None) -> UdpSocket:
        """Bind a UDP port, or any free one."""
        _check_running(self)
        return self.host.udp.bind(self, None if port is None else index(port))

    def on_error(self, error: IcmpError, socket: UdpSocket) -> Any:
        """Called when an ICMP error comes back for a datagram that `socket` sent."""

    # TCP

    def connect(
        self,
        address: Any,
        port: Any,
        *,
        congestion_control: Any = None,
        local_address: Any = None,
        local_port: Any = None,
        time_to_live: Any = None,
        tos: Any = 0,
    ) -> TcpSocket:
        """Call a host, a host's name or an address. The socket takes data at once."""
        usage, host = _usage_of(self), self.host
        remote, source = host.internet.resolve(address, host), _own_address(self, local_address)
        if remote.is_group:
            raise InputError(f"TCP connects to one host, and {remote} stands for many")
        hops = 0 if time_to_live is None else _checked_byte("time_to_live", time_to_live)
        service = _checked_byte("tos", tos)
        own_port = None if local_port is None else int(checked_port(index(local_port)))
        number = checked_port(index(port))
        socket = usage.table.connect(usage, remote, number, own_port, congestion_control)
        socket.time_to_live, socket.tos = hops, service
        socket.connection.call(source)
        return socket

    def listen(
        self, port: Any, *, congestion_control: Any = None, local_address: Any = None
    ) -> TcpListener:
        """Accept calls to a port."""
        usage, address = _usage_of(self), _own_address(self, local_address)
        if congestion_control is not None:
            make_control(congestion_control)  # to refuse it here, not at the first call
        return usage.table.listen(usage, checked_port(index(port)), address, congestion_control)

    def on_connected(self, socket: TcpSocket) -> Any:
        """Called at both ends after the handshake. This default leaves a socket to `accept`."""
        if socket.listener is not None:
            socket.listener.offer(socket)

    def on_data(self, data: Any, size: i64, socket: TcpSocket) -> Any:
        """Called with real bytes, an object, or None for counted bytes, in the order sent.

        This default leaves them to `socket.receive`.
        """
        socket.inbox().keep(data, size)

    def on_drained(self, socket: TcpSocket) -> Any:
        """Called when the peer has acknowledged all that was written."""

    def on_peer_closed(self, socket: TcpSocket) -> Any:
        """Called after the peer's last data. This end stays open until `socket.close()`."""

    def on_closed(self, socket: TcpSocket) -> Any:
        """Called when both ends have closed, and all is delivered."""

    def on_failure(self, reason: str, socket: TcpSocket) -> Any:
        """Called instead when a connection is "refused", "reset" or "timed out"."""

    def _own_flows(self) -> list[Flow]:
        return world_of(self).ledger.flows_from.get(self._scope.path, [])

    def _has_timer(self) -> bool:
        """Whether it may yet act unprompted. Seldom does that take a search of all events."""
        scope, scheduler = self._scope, world_of(self).scheduler
        if scope.held or (scope.last_due > scheduler.now and scope.is_last_due_set):
            return True
        if scope.last_due < scheduler.now and not scope.task_count:
            return False
        return any(
            event.scope is scope and not event.packets() for event in scheduler.heap.pending()
        )

    def _go_down(self, orderly: bool) -> None:
        _cut_flows_short(self)
        if orderly and self._tcp_usage is not None:
            self._tcp_usage.shut_down()


def _cut_flows_short(application: Application) -> None:
    """Keep open the windows of the flows that it had not finished, as it goes down."""
    undecided: list[Flow] = []
    for flow in application._own_flows():
        if flow.intent == UNKNOWN:
            if flow.has_backlog() or (flow.is_from_task and application._scope.task_count):
                flow.intent = UNFINISHED
            elif not flow.is_answer:  # which lasts as long as the flow that it answers
                undecided.append(flow)
    if undecided:
        intent = UNFINISHED if application._has_timer() else FINISHED
        for flow in undecided:
            flow.intent = intent


def _check_running(application: Application) -> None:
    if application._world is None or not application._scope.is_open:
        label = application._label()
        raise RuntimeError(f"{label} is not running. Open sockets from on_start() on")


def _usage_of(application: Application) -> Usage:
    _check_running(application)
    usage, table = application._tcp_usage, application.host.tcp._table
    if usage is None:
        usage = application._tcp_usage = Usage(application, table)
    elif usage.table is not table:
        usage.move_to(table)
    application._scope.keep(usage)
    return usage


def _own_address(application: Application, name: Any) -> Address | None:
    if name is None or name == "":
        return None
    host = application.host
    address = host.internet.resolve(name, host)
    if address.host is not host:
        raise InputError(f"{address} is not an address of {host.path}")
    return address


def _checked_byte(name: str, value: Any) -> i64:
    if not 0 <= index(value) <= 255:
        raise InputError(f"{name} is from 0 to 255, not {value}")
    return index(value)
