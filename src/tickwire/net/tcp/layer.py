"""One host's TCP (RFC 9293): its settings, and its place in the host's lifecycle.

Left out: urgent data, keep-alives, path MTU discovery, D-SACK, RACK and tail loss probes, Fast
Open, limits on the send buffer and the listen backlog, and the wrapping of sequence numbers.
"""

from typing import TYPE_CHECKING, Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal, world_of
from tickwire.components.component import Component
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.kernel.errors import InputError
from tickwire.net.icmp import IcmpError
from tickwire.net.packet import Packet
from tickwire.net.tcp.congestion.choice import make_control
from tickwire.net.tcp.connection import ABORTED, RESET
from tickwire.net.tcp.segment import (
    HEADERS_SIZE,
    MAX_UNSCALED_WINDOW,
    MAX_WINDOW_SHIFT,
    TIMESTAMPS_SIZE,
    Segment,
)
from tickwire.net.tcp.socket import TcpSocket
from tickwire.net.tcp.table import Table
from tickwire.net.tcp.time_wait import TimeWait

if TYPE_CHECKING:
    from tickwire.net.host import Host

_SHORTEST_TIMER: Final = 1e-6


def _timer(default: float, meaning: str) -> Param:
    return Param(default, "s", meaning, minimum=_SHORTEST_TIMER, maximum=1e6)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Tcp(Component):
    """Its defaults are those of a current Linux. Change them before the connections open."""

    congestion_control: Any
    mss: i64
    advertised_window: i64
    initial_window: float
    initial_ssthresh: float | None
    byte_counting: bool
    window_validation: bool
    nagle_enabled: bool
    minshall_enabled: bool
    delayed_acks_enabled: bool
    delayed_ack_timeout: float
    acks_full_pairs: bool
    quick_acks: i64
    limited_transmit_enabled: bool
    dupthresh: i64
    sack_support: bool
    window_scaling_support: bool
    window_scaling_factor: int | None
    timestamp_support: bool
    ecn_willingness: bool
    accepts_ecn: bool
    dctcp_all_ect: bool
    initial_rto: float
    min_rto: float
    max_rto: float
    retries: i64
    connect_timeout: float
    msl: float
    inet_rules: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "congestion_control": Param(
            "cubic", "", "a name, a CongestionControl class, or an instance to copy", kind=object
        ),
        "mss": Param(
            1460,
            "B",
            "the most data and options in a segment",
            kind=int,
            minimum=TIMESTAMPS_SIZE + 1,
            maximum=65535 - HEADERS_SIZE,
        ),
        "advertised_window": Param(
            6 * 2**20,
            "B",
            "the receive buffer; without window scaling 65,535 bytes at most are used",
            kind=int,
            minimum=1,
            maximum=(MAX_UNSCALED_WINDOW + 1 << MAX_WINDOW_SHIFT) - 1,
        ),
        "initial_window": Param(10.0, "", "the first cwnd, in segments", minimum=1),
        "initial_ssthresh": Param(None, "B", "the first ssthresh; unlimited if None", minimum=0),
        "byte_counting": Param(True, "", "whether cwnd grows by bytes acknowledged, not by ACKs"),
        "window_validation": Param(True, "", "whether cwnd grows only while it is the limit"),
        "nagle_enabled": Param(True, "", "whether a short segment waits for earlier ones' ACKs"),
        "minshall_enabled": Param(True, "", "whether it waits only for earlier short ones"),
        "delayed_acks_enabled": Param(True, "", "whether an ACK waits for a second segment"),
        "delayed_ack_timeout": _timer(0.04, "how long an ACK may be delayed"),
        "acks_full_pairs": Param(False, "", "whether both segments must be full, as in RFC 1122"),
        "quick_acks": Param(
            16, "", "the ACKs that are not delayed at the start and after a pause", minimum=0
        ),
        "limited_transmit_enabled": Param(True, "", "whether early duplicate ACKs free new data"),
        "dupthresh": Param(3, "", "how many duplicate ACKs mean a loss", minimum=1, maximum=10**6),
        "sack_support": Param(True, "", "whether it offers selective ACKs"),
        "window_scaling_support": Param(True, "", "whether it offers window scaling"),
        "window_scaling_factor": Param(
            None, "", "the shift; as needed if None", kind=int, minimum=0, maximum=MAX_WINDOW_SHIFT
        ),
        "timestamp_support": Param(True, "", "whether it offers timestamps"),
        "ecn_willingness": Param(False, "", "whether it asks for ECN, as DCTCP always does"),
        "accepts_ecn": Param(True, "", "whether it agrees to ECN when a caller asks"),
        "dctcp_all_ect": Param(True, "", "whether DCTCP's SYNs, ACKs and resends are ECN-capable"),
        "initial_rto": _timer(1, "the retransmission timeout until a round trip is measured"),
        "min_rto": _timer(0.2, "the least retransmission timeout"),
        "max_rto": _timer(120, "the greatest retransmission timeout"),
        "retries": Param(15, "", "how many timeouts in a row it bears", minimum=0, maximum=10**6),
        "connect_timeout": _timer(127, "how long a handshake may take"),
        "msl": Param(30, "s", "a segment's lifetime; TIME_WAIT is two", minimum=0, maximum=1e6),
        "inet_rules": Param(False, "", "whether Reno, timers and ACKs follow INET, not the RFCs"),
    }
    start_stage: ClassVar[int] = Stage.TRANSPORT_LAYER
    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.host: Host
        self._table: Table = Table(self)

    @property
    def sockets(self) -> list[TcpSocket]:
        """The host's open connections."""
        return [connection.socket for connection in self._table.connections.values()]

    def _check_parameters(self) -> None:
        check_control(self, self.congestion_control)

    def _fixed_since(self, name: str) -> str:
        return (
            "while connections are open" if self._table.connections else super()._fixed_since(name)
        )

    def deliver(self, packet: Packet) -> None:
        assert isinstance(packet, Segment)
        if self._is_up:
            self._table.deliver(packet)
        else:
            packet.drop(self, "TCP down")

    def deliver_error(self, error: IcmpError) -> None:
        """Keep an ICMP error as the likely cause of a timeout. Routes come back, so it goes on."""
        connection = self._table.find(error.destination, error.destination_port, error.source_port)
        if connection is not None:
            connection.icmp_error = f"{error.reporter}: {error.reason}"

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL:
            owner: Any = self._owner
            self.host, self._table.time_wait = owner, TimeWait(world_of(self).scheduler)

    def _go_down(self, orderly: bool) -> None:
        for connection in list(self._table.connections.values()):
            if orderly and not connection.sender.is_fin_sent():
                connection.reset_peer()
            connection.end(ABORTED if connection.socket.is_orphan else RESET)
        self._table.time_wait.end_all()


def check_control(owner: Component, choice: Any) -> None:
    try:
        make_control(choice)
    except InputError as error:
        raise refusal(owner, "congestion_control", error.cause, error.hint) from None
