"""A host's connections and listeners, and the segments that belong to none."""

from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import trace, world_of
from tickwire.kernel.errors import InputError
from tickwire.net.address import Address
from tickwire.net.ports import EPHEMERAL_PORTS, FIRST_EPHEMERAL_PORT
from tickwire.net.tcp.congestion.choice import make_control
from tickwire.net.tcp.connection import Connection
from tickwire.net.tcp.listener import TcpListener
from tickwire.net.tcp.segment import ACK, FIN, RST, SYN, Segment
from tickwire.net.tcp.socket import TcpSocket
from tickwire.net.tcp.time_wait import Key, Remnant, TimeWait
from tickwire.net.tcp.usage import Usage

if TYPE_CHECKING:
    from tickwire.net.tcp.layer import Tcp

_SEQUENCE_CLOCK_RATE: Final = 250_000.0  # RFC 9293, 3.4.1


@mypyc_attr(serializable=True)
class Table:
    """It stands apart from `Tcp`, so that calls to it stay direct if a user subclasses that."""

    def __init__(self, tcp: Tcp) -> None:
        self.tcp: Tcp = tcp
        self.connections: dict[Key, Connection] = {}
        self.time_wait: TimeWait
        self._listeners: dict[int, TcpListener] = {}
        self._latest: Connection | None = None
        self._ephemeral_count: i64 = 0
        self._sequence_floor: i64 = 0

    def connect(
        self, usage: Usage, address: Address, port: i64, local_port: int | None, control: Any
    ) -> TcpSocket:
        number = self._free_port(address, port) if local_port is None else i64(local_port)
        if not self._make_way(address, port, number):
            raise InputError(f"port {number} is connected to {address.name}:{port} already")
        return self._open(TcpSocket(usage, number, address, port), control).socket

    def listen(self, usage: Usage, port: i64, address: Address | None, control: Any) -> TcpListener:
        taken = self._listeners.get(port)
        if taken is not None:
            raise InputError(f"TCP port {port} is in use by {taken.usage.application.path}")
        listener = self._listeners[port] = TcpListener(usage, port, address, control)
        usage.listeners.append(listener)
        return listener

    def stop_listening(self, listener: TcpListener) -> None:
        del self._listeners[listener.port]

    def find(self, address: Address, port: i64, local_port: i64) -> Connection | None:
        connection = self._latest
        if connection is not None:
            socket = connection.socket
            is_same = socket.remote_port == port and socket.local_port == local_port
            if is_same and socket.remote_address is address:
                return connection
        connection = self._latest = self.connections.get(_key(address, port, local_port))
        return connection

    def forget(self, connection: Connection, remnant: Remnant | None) -> None:
        key = _key_of(connection.socket)
        del self.connections[key]
        if remnant is not None:
            self.time_wait.keep(key, remnant, 2.0 * self.tcp.msl)
        self._latest = None
        self._sequence_floor = max(self._sequence_floor, connection.sender.next + 1)

    def initial_sequence_number(self) -> i64:
        """Above all that ended connections used, so that none of their segments can mislead."""
        scheduler = world_of(self.tcp).scheduler
        clock = i64(scheduler.scale.seconds(scheduler.now) * _SEQUENCE_CLOCK_RATE)
        return max(clock, self._sequence_floor)

    def send(self, segment: Segment) -> None:
        tcp = self.tcp
        if tcp._scope.is_traced:
            trace(tcp, "send", "", repr(segment))
        tcp.host.ip.send(segment)

    def deliver(self, segment: Segment) -> None:
        tcp = self.tcp
        if tcp._scope.is_traced:
            trace(tcp, "process", "", repr(segment))
        connection = self.find(segment.source, segment.source_port, segment.destination_port)
        if connection is None:
            self._answer(segment)
            return
        segment.consume(tcp)
        flow = segment.flow
        if flow is not None:
            connection.socket.flow_share.note_arrival(flow)
        grown = connection.receive(segment)
        if flow is not None:
            flow.count_delivered(grown, segment.sent_tick)

    def refuse(self, segment: Segment) -> None:
        """Answer with a reset that the segment's sender will accept."""
        if segment.flags & RST:
            return
        if segment.flags & ACK:
            self._reply(segment, RST, segment.ack, 0)
        else:
            self._reply(segment, RST | ACK, 0, segment.end())

    def _reply(self, segment: Segment, flags: i64, seq: i64, ack: i64) -> None:
        reply = Segment(self.tcp, segment.source, seq, flags)
        reply.ack, reply.sent_tick = ack, world_of(self.tcp).scheduler.now
        reply.source = segment.destination
        reply.source_port, reply.destination_port = segment.destination_port, segment.source_port
        self.send(reply)

    def _answer(self, segment: Segment) -> None:
        """Deal with a segment that has no connection."""
        is_call = segment.flags & (SYN | ACK | RST) == SYN
        key = _key(segment.source, segment.source_port, segment.destination_port)
        remnant = self.time_wait.find(key)
        # A new call may end TIME_WAIT (RFC 1122, 4.2.2.13), and a reset may not (RFC 1337).
        if remnant is not None and not (is_call and segment.seq >= remnant.ack):
            if segment.flags & FIN:
                self.time_wait.keep(key, remnant, 2.0 * self.tcp.msl)
            if segment.end() > segment.seq:
                self._reply(segment, ACK, remnant.seq, remnant.ack)
            segment.drop(self.tcp, "connection closed")
            return
        listener = self._listeners.get(segment.destination_port) if is_call else None
        if listener is None or listener.address not in (None, segment.destination):
            segment.drop(self.tcp, "no connection")
            self.refuse(segment)
            return
        segment.consume(self.tcp)
        socket = TcpSocket(listener.usage, listener.port, segment.source, segment.source_port)
        socket.listener = listener
        self._open(socket, listener.congestion_control).answer(segment)

    def _open(self, socket: TcpSocket, choice: Any) -> Connection:
        control = make_control(self.tcp.congestion_control if choice is None else choice)
        socket.nagle_enabled = self.tcp.nagle_enabled
        connection = socket.connection = Connection(self, socket, control)
        self.connections[_key_of(socket)] = connection
        self.time_wait.end(_key_of(socket))  # safe, as sequence numbers only rise
        socket.usage.sockets[socket] = None
        return connection

    def _free_port(self, address: Address, port: i64) -> i64:
        for _ in range(EPHEMERAL_PORTS):
            number = FIRST_EPHEMERAL_PORT + self._ephemeral_count % EPHEMERAL_PORTS
            self._ephemeral_count += 1
            if number not in self._listeners and self._make_way(address, port, number):
                return number
        raise InputError(
            f"all {EPHEMERAL_PORTS} ephemeral ports are connected to {address.name}:{port}",
            hint="Open connections no faster than they close",
        )

    def _make_way(self, address: Address, port: i64, local_port: i64) -> bool:
        """Return whether these ports are free, once any connection of an earlier life is reset."""
        connection = self.find(address, port, local_port)
        if connection is not None and connection.socket.is_orphan:
            connection.abort()
            return True
        return connection is None


def _key(address: Address, port: i64, local_port: i64) -> Key:
    return address, port << 16 | local_port


def _key_of(socket: TcpSocket) -> Key:
    return _key(socket.remote_address, socket.remote_port, socket.local_port)
