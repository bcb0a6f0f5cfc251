"""INET's PingApp: ICMP echo (RFC 792). Left out: IPv6, and network layers other than IPv4."""

from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import call_hook, refusal, stream_of, trace, world_of
from tickwire.components.param import WHILE_RUNNING, Param
from tickwire.components.self_message import SelfMessage
from tickwire.components.stage import Stage
from tickwire.components.state import set_fields
from tickwire.kernel.distributions import Distribution
from tickwire.kernel.time import NEVER
from tickwire.net.address import Address
from tickwire.net.app_parameters import ONCE_FINISHED, check_times, draw_in_range, resolve_all
from tickwire.net.application import Application
from tickwire.net.icmp import ECHO_REQUEST, ICMP_HEADER_SIZE, Echo, IcmpError
from tickwire.net.packet import ICMP, IP_HEADER_SIZE, Packet
from tickwire.stats.statistics import Tally

_HEADERS_SIZE: Final = IP_HEADER_SIZE + ICMP_HEADER_SIZE
_HOW_LONG: Final = ("dest_addr", "count", "continuous", "stop_time")
_REPLIES_REMEMBERED: Final = 128
_MAX_PINGS_AT_ONE_INSTANT: Final = 1_000_000


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class PingApp(Application):
    """Sends `count` echo requests to each destination in turn, and records round-trip times.

    Its rows in the flow table count round trips, so their delays are round-trip times.
    """

    dest_addr: Any
    src_addr: Any
    packet_size: i64
    send_interval: Distribution
    hop_limit: int | None
    count: int | None
    start_time: float | None
    stop_time: float | None
    sleep_duration: Distribution
    continuous: bool
    print_ping: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "dest_addr": Param("", "", 'names apart by spaces, a host, a list or "*"', kind=object),
        "src_addr": Param("", "", "one of its host's addresses, to send from", kind=object),
        "packet_size": Param(
            56, "B", "the size of a ping's data", kind=int, minimum=0, maximum=65535 - _HEADERS_SIZE
        ),
        "send_interval": Param(1, "s", "the time between pings", volatile=True, minimum=0),
        "hop_limit": Param(
            None, "", "the time to live; the host's if None", kind=int, minimum=1, maximum=255
        ),
        "count": Param(
            None, "", "pings to each destination; None stays with the first", kind=int, minimum=0
        ),
        "start_time": Param(
            None, "s", "the first ping; within one interval if None", minimum=0, fixed=WHILE_RUNNING
        ),
        "stop_time": Param(None, "s", "when it stops; never if None", minimum=0),
        "sleep_duration": Param(0, "s", "the pause between destinations", volatile=True, minimum=0),
        "continuous": Param(False, "", "whether it starts over after the last destination"),
        "print_ping": Param(False, "", "whether it prints a line for each reply"),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._round_trips: Tally = self.keep_statistic(Tally("rtt", "s"))
        self._requests: Tally = self.keep_statistic(Tally("ping_tx_seq", ""))
        self._replies: Tally = self.keep_statistic(Tally("ping_rx_seq", ""))
        self._timer: SelfMessage
        self._destinations: list[Address] = []
        self._source: Address | None = None
        self._identifier: i64 = 0
        self._sequence: i64 = 0
        self._withheld: tuple[str, int] | None = None  # the timer that the stop time cut off
        self._pings_at_this_instant: i64 = 0
        self._answered: dict[int, int] = {}

    def on_reply(self, source: Address, sequence: int, round_trip_time: float) -> Any:
        """Called for each echo reply."""

    def on_unreachable(self, error: IcmpError) -> Any:
        """Called when an ICMP error comes back for a ping."""

    def on_timer(self, kind: str) -> Any:
        if kind == "START":
            self._resolve()
        count, total = self.count, len(self._destinations)
        if not total:
            return
        self._send(self._destinations[self._sequence // count % total if count else 0])
        wait = draw_in_range(self, "send_interval", self.send_interval)
        if count and self._sequence % count == 0:
            if self._sequence >= count * total and not self.continuous:
                return
            wait += draw_in_range(self, "sleep_duration", self.sleep_duration)
        scheduler = self._timer.scheduler
        ticks = scheduler.scale.round(wait)
        self._pings_at_this_instant = 0 if ticks else self._pings_at_this_instant + 1
        if self._pings_at_this_instant > _MAX_PINGS_AT_ONE_INSTANT:
            raise refusal(self, "send_interval", "is 0s, so time would never advance", "Raise it")
        self._schedule("SEND", scheduler.after(ticks, scheduler.now))

    def _send(self, destination: Address) -> None:
        world = world_of(self)
        packet = Packet(self, ICMP, destination, _HEADERS_SIZE + self.packet_size)
        packet.content = Echo(ECHO_REQUEST, self._identifier, self._sequence)
        packet.content_size, packet.source_port = self.packet_size, self._identifier
        packet.time_to_live, packet.sent_tick = self.hop_limit or 0, world.scheduler.now
        if self._source is not None:
            packet.source = self._source
        if not destination.is_group:
            packet.flow = world.ledger.flow(self._scope.path, destination.name, 0)
            packet.flow.count_datagram(None)
            if self.count and (self._sequence + 1) % self.count == 0 and not self.continuous:
                packet.flow.finish()
        self._sent.add(self.packet_size)
        self._requests.add(float(self._sequence))
        self._sequence += 1
        if self._scope.is_traced:
            trace(self, "send", "", repr(packet))
        self.host.ip.send(packet)

    def _take_reply(self, packet: Packet) -> None:
        echo: Echo = packet.content
        if not self._is_up or echo.identifier != self._identifier:
            packet.drop(self, "application down")
            return
        packet.consume(self)
        scheduler = self._timer.scheduler
        seconds = scheduler.scale.seconds(scheduler.now - packet.sent_tick)
        self._received.add(packet.content_size)
        self._replies.add(float(echo.sequence))
        if packet.flow is not None:
            packet.flow.count_delivered(packet.content_size, packet.sent_tick)
        # As in INET, a second reply to a broadcast and a reply from its own host have no time.
        slot = echo.sequence % _REPLIES_REMEMBERED
        if self._answered.get(slot) != echo.sequence and seconds > 0.0:
            self._round_trips.add(seconds)
        self._answered[slot] = echo.sequence
        if self.print_ping:
            print(
                f"{self.path}: {packet.content_size} bytes from {packet.source}: "
                f"icmp_seq={echo.sequence} ttl={packet.time_to_live} time={seconds * 1000:g} ms"
            )
        call_hook(self, "on_reply", "", (packet.source, echo.sequence, seconds))

    def _take_error(self, error: IcmpError) -> None:
        if self._is_up and error.source_port == self._identifier:
            call_hook(self, "on_unreachable", error.reason, (error,))

    def _schedule(self, kind: str, due: i64) -> None:
        stop = (
            NEVER if self.stop_time is None else self._timer.scheduler.scale.round(self.stop_time)
        )
        self._withheld = None if due < stop else (kind, due)
        if due < stop:
            self._timer.schedule(kind, due)
        elif kind == "SEND":
            for flow in self._own_flows():
                flow.finish(stop)

    def _has_timer(self) -> bool:
        return self._timer.pending or super()._has_timer()

    def _resolve(self) -> None:
        internet = self.host.internet
        if isinstance(self.dest_addr, str) and self.dest_addr == "*":
            self._destinations = internet.all_addresses()
        else:
            self._destinations = resolve_all(self, "dest_addr", self.dest_addr)
        self._source = None
        for source in resolve_all(self, "src_addr", self.src_addr):
            if source.host is not self.host:
                raise refusal(self, "src_addr", f"{source} is not an address of {self.host.path}")
            self._source = source

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL:
            self._timer = SelfMessage(self)
            if self.start_time is None:
                period = draw_in_range(self, "send_interval", self.send_interval)
                period += draw_in_range(self, "sleep_duration", self.sleep_duration)
                set_fields(self, {"start_time": period * stream_of(self).random()})
            else:
                check_times(self, self.start_time, self.stop_time)
        elif stage == Stage.APPLICATION_LAYER:
            self._resolve()  # now too, so that a wrong name is refused before the run

    def _come_up(self) -> None:
        ip = self.host.ip
        if ip.pingers is None:
            ip.pingers = {}
        # A new identifier keeps replies to an earlier life from this one.
        self._identifier = len(ip.pingers) + 1
        ip.pingers[self._identifier] = self
        is_done = self.count is not None and self._sequence >= self.count
        self._withheld = None
        if not is_done:
            self._sequence = 0
            self._answered.clear()
            self._schedule_start()

    def _schedule_start(self) -> None:
        scheduler = self._timer.scheduler
        self._schedule("START", max(scheduler.scale.round(self.start_time or 0.0), scheduler.now))

    def _is_fixed(self, when: str) -> bool:
        if when == WHILE_RUNNING:
            return self._is_up and not (self._timer.pending and self._timer.kind == "START")
        return super()._is_fixed(when)

    def _fixed_since(self, name: str) -> str:
        is_idle = self._is_up and not self._timer.pending
        is_over = is_idle and (self._withheld is None or self.now >= (self.stop_time or 0.0))
        return ONCE_FINISHED if is_over and name in _HOW_LONG else super()._fixed_since(name)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if self._stages_passed > Stage.APPLICATION_LAYER:
            self._resolve()
        if self._is_up and ("start_time" in values or "stop_time" in values):
            check_times(self, self.start_time, self.stop_time)
            kind, due = self._withheld or (self._timer.kind, int(self._timer.due))
            self._timer.cancel()
            if kind == "START":
                self._schedule_start()
            else:
                self._schedule(kind, max(due, self._timer.scheduler.now))
