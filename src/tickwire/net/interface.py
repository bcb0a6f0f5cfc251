"""What the interfaces at the ends of links share: a queue and a transmitter."""

from ipaddress import IPv4Interface
from typing import TYPE_CHECKING, Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.component import Component
from tickwire.components.impairments import LOSS_REASON, LOST
from tickwire.components.param import Param
from tickwire.components.port import RESET_REASON
from tickwire.components.self_message import SelfMessage, TimerDriven
from tickwire.components.stage import Stage
from tickwire.components.world import World
from tickwire.kernel.errors import InputError
from tickwire.kernel.scheduler import Scheduler
from tickwire.net.address import Address, Prefix
from tickwire.net.channel import Channel
from tickwire.net.link import Link
from tickwire.net.packet import Packet
from tickwire.net.queue import Backlog, Queue
from tickwire.net.segment import Cell, Segment
from tickwire.net.transit import Transit
from tickwire.stats.statistics import PacketCounter

if TYPE_CHECKING:
    from tickwire.net.ethernet.switch import Switch
    from tickwire.net.host import Host


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Tap:
    """Watches the frames of the interfaces that it is added to."""

    def sent(self, interface: Interface, packet: Packet, tick: i64) -> None:
        """Called for each frame that starts to be sent."""

    def received(self, interface: Interface, packet: Packet, tick: i64) -> None:
        """Called for each intact frame that arrives."""


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Interface(TimerDriven):
    """Sends one frame at a time from its queue. Only a frame that has to wait costs a timer."""

    mtu: i64
    direct_broadcast: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "mtu": Param(1500, "B", "the largest IP packet that a frame holds", kind=int, minimum=28),
        "direct_broadcast": Param(False, "", "whether a router passes broadcasts to its subnet on"),
    }
    start_stage: ClassVar[int] = Stage.LINK_LAYER
    kind: ClassVar[str] = ""  # "ppp", "eth" or "wlan"

    def __init__(self, queue: Queue, **parameters: Any) -> None:
        super().__init__(**parameters)
        # What every frame reads comes first, to share cache lines.
        self.channel: Channel | None = None
        self._scheduler: Scheduler
        self._is_paused: bool = False  # by stop(), or by a rate of 0
        self._busy_until: i64 = 0
        self._frame_end: i64 = 0
        self._backlog: Backlog = queue._backlog
        self._transmitted: PacketCounter = self.keep_statistic(PacketCounter("transmitted", False))
        self._tap: Tap | None = None
        self._framing_size: i64 = 0
        self._least_frame_size: i64 = 0
        self._preamble_size: i64 = 0
        self._gap_size: i64 = 0

        self.switch: Switch | None = None
        self.host: Host  # unless it is a switch's
        self.mac: i64 = 0
        self.queue: Queue = self.add_part("queue", queue)
        self.index: i64 = 0  # among those of its kind
        self.address: Address | None = None
        self.link: Link | None = None
        self.planned_peer: Interface | None = None  # the one that automatic routes count on
        self.cell: Cell | None = None
        self.segment: Segment | None = None  # of a host's interface
        self._next_frame: SelfMessage
        self._inbound: tuple[Transit, ...] = ()  # of its link, and of any earlier one
        self._is_built_in: bool = False  # so it is known what `process` does

    @property
    def short_name(self) -> str:
        """Its name as an address spells it: "eth0"."""
        return self._name.replace("[", "").replace("]", "")

    @property
    def subnet(self) -> Prefix:
        return _address_of(self).subnet

    @property
    def neighbors(self) -> list[Interface]:
        """The other hosts' interfaces on its link, LAN or radio medium."""
        members = [] if self.segment is None else self.segment.members
        return [member for member in members if member is not self]

    def assign(self, address: str) -> None:
        """Set its address, as in "192.168.1.1/24". Neighbours that have none join that subnet."""
        own = _address_of(self)
        try:
            parsed = IPv4Interface(address)
        except ValueError as error:
            raise InputError(f"{address!r} is no address: {error}") from None
        if "/" not in address:
            raise InputError(f"{address} has no prefix length", hint=f"Write {address}/24")
        self.host.internet.plan.assign(own, int(parsed.ip), parsed.network.prefixlen)
        self.host.internet.forget_routes()

    def links_to(self, other: Component) -> list[Link]:
        return links_between(self, [self], other)

    def has_carrier(self) -> bool:
        return self.channel is not None and not self.channel.is_cut

    def is_usable(self) -> bool:
        """Whether it has a carrier, and is up or waits for the simulation to begin."""
        return (self._is_up or not self._stages_passed) and self.has_carrier()

    def announce_change(self) -> None:
        """Tell its host that it may have become usable or ceased to be."""
        _review_arrivals(self)
        self._review_pause()
        if self.switch is None and self.address is not None:
            self.host.ip.note_change(self)

    def cost_to(self, other: Interface, metric: str) -> float:
        """Return what the step to a neighbour costs a route."""
        return 1.0 if self.channel is None else self.channel.cost(metric)

    def wire_size(self, packet: Packet) -> i64:
        """Count a packet's bytes with framing, padding and preamble."""
        return max(packet.size + self._framing_size, self._least_frame_size) + self._preamble_size

    def sending_time(self, packet: Packet) -> i64:
        """Return for how many ticks a packet keeps the transmitter busy."""
        assert self.channel is not None
        return self.channel.duration(self.wire_size(packet) + self._gap_size)

    def send_to(self, packet: Packet, gateway: Address) -> None:
        self.send(packet)

    def send(self, packet: Packet) -> None:
        channel, now = self.channel, self._scheduler.now
        if packet.life == packet.scope.life:
            raise RuntimeError(
                f"{self.path} was given {packet!r}, which is on its way to "
                f"{packet.receiver.path}. To send a packet twice, send a copy()"
            )
        if not self._is_up:
            packet.drop(self, "interface down")
        elif channel is None or channel.is_cut:
            packet.drop(self, "link cut")
        elif (
            self._busy_until <= now
            and not self._is_paused
            and self._backlog.lets_through(packet, now)
        ):
            _transmit(self, packet, now)
        else:
            self._backlog.offer(packet, now)
            self._serve_queue()

    def process(self, data: Any, port: Any) -> Any:
        if port is not None:
            return super().process(data, port)
        packet: Packet = data
        if packet.is_corrupt:
            packet.drop(self, "bit error")
            return None
        if self._tap is not None:
            self._tap.received(self, packet, self._scheduler.now)
        self._accept(packet)
        return None

    def process_when_down(self, data: Any, port: Any) -> Any:
        if port is None:
            data.drop(self, "interface down")

    def on_timer(self, kind: str) -> Any:
        self._serve_queue()

    def abandon_frames(self, reason: str) -> None:
        self._abort_frame(reason)
        for packet in self._backlog.empty():
            packet.drop(self, reason)

    def _accept(self, packet: Packet) -> None:
        self.host.ip.accept(packet)

    def _peers(self) -> list[Interface]:
        """Return the interfaces that its frames reach directly."""
        return [] if self.channel is None else [self.channel.receiver]

    def _clear_inner_link(self, family: set[Component]) -> None:
        """Drop the frames that are on their way to another member of a family that is reset."""
        channel = self.channel
        if channel is not None and channel.receiver in family:
            for event in list(self._scheduler.heap.pending()):
                if event.scope is channel.transit and isinstance(event, Packet):
                    event.cancel()
                    event.drop(channel.receiver, RESET_REASON)
            channel.transit.latest = None

    def _review_pause(self) -> None:
        was_paused, channel = self._is_paused, self.channel
        self._is_paused = self._scope.held is not None or (channel is not None and not channel.rate)
        if was_paused and not self._is_paused and self._is_up:
            self._serve_queue()

    def _serve_queue(self) -> None:
        now, backlog = self._scheduler.now, self._backlog
        if self._is_paused:
            backlog.record_length()
            return
        while self._busy_until <= now and (packet := backlog.take(now)) is not None:
            _transmit(self, packet, now)
        # A shaping queue may hold packets back from an idle transmitter. It calls this again.
        if backlog.length and self._busy_until > now and not self._next_frame.pending:
            self._next_frame.schedule("NEXT", self._busy_until)
        backlog.record_length()

    def _abort_frame(self, reason: str) -> None:
        self._next_frame.cancel()
        frame = _frame_in_making(self)
        if frame is not None and self.channel is not None:
            frame.cancel()
            frame.drop(self, reason)
            self.channel.transit.latest = None
            self._frame_end = self._busy_until = self._scheduler.now

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        self._scheduler = world.scheduler
        # As in INET, a frame that ends at some instant makes room for one that arrives at it.
        self._next_frame = SelfMessage(self, -1)

    def _come_up(self) -> None:
        self.announce_change()

    def _go_down(self, orderly: bool) -> None:
        self.announce_change()
        if not orderly:
            self.abandon_frames("interface down")
            return
        # What the layers above handed over at this very instant are their last words. A radio
        # would have to wait for the medium, so only a cable gets them out.
        now, frame = self._scheduler.now, _frame_in_making(self)
        if frame is None or frame.queued_tick < now:
            self._abort_frame("interface down")
        for packet in self._backlog.empty():
            if packet.queued_tick < now or self._is_paused or self.channel is None:
                packet.drop(self, "interface down")
            else:
                _transmit(self, packet, max(now, self._busy_until))


def _frame_in_making(interface: Interface) -> Packet | None:
    if interface.channel is None or interface._frame_end <= interface._scheduler.now:
        return None
    return interface.channel.transit.latest


def _review_arrivals(interface: Interface) -> None:
    """Let frames skip `process` for as long as it would only pass them on."""
    is_direct = interface._is_up and interface._tap is None and interface._is_built_in
    for transit in interface._inbound:
        transit.is_direct = is_direct
        transit.ip = interface.host.ip if is_direct and interface.mac == 0 else None


def _transmit(interface: Interface, packet: Packet, start: i64) -> None:
    channel, scheduler = interface.channel, interface._scheduler
    assert channel is not None
    size = max(packet.size + interface._framing_size, interface._least_frame_size)
    end = scheduler.after(channel.duration(size + interface._preamble_size), start)
    channel.transit.latest = packet
    interface._frame_end = interface._busy_until = end
    if interface._gap_size:
        interface._busy_until = scheduler.after(channel.gap_ticks, end)
    interface._transmitted.add(size)
    if interface._tap is not None:
        interface._tap.sent(interface, packet, start)
    due = scheduler.after(channel.delay_ticks, end)
    if channel.world.impairments is not None:
        extra = channel.world.impairments.extra_delay(interface.path, channel.receiver.path)
        if extra == LOST:
            channel.transit.latest = None
            packet.drop(interface, LOSS_REASON)
            return
        due = scheduler.after(extra, due)
    packet.is_corrupt = channel.is_lossy and channel.corrupts(size + interface._preamble_size)
    packet.scope = channel.transit
    packet.receiver = channel.receiver
    scheduler.schedule(packet, due)


def _address_of(interface: Interface) -> Address:
    if interface.address is None:
        raise InputError(f"{interface.path} has no address, as it has no link or is a switch's")
    return interface.address


def links_between(own: Component, interfaces: list[Interface], other: Component) -> list[Link]:
    links = []
    for interface in interfaces:
        if interface.link is not None and interface.channel is not None:
            far = interface.channel.receiver
            if far is other or far._owner is other:
                links.append(interface.link)
    if not links and all(interface.cell is None for interface in interfaces):
        raise InputError(f"there is no link between {own.path} and {other.path}")
    return links


@mypyc_attr(serializable=True)
class _Taps(Tap):
    def __init__(self, taps: list[Tap]) -> None:
        self.taps: list[Tap] = taps

    def sent(self, interface: Interface, packet: Packet, tick: i64) -> None:
        for tap in self.taps:
            tap.sent(interface, packet, tick)

    def received(self, interface: Interface, packet: Packet, tick: i64) -> None:
        for tap in self.taps:
            tap.received(interface, packet, tick)


def add_tap(interface: Interface, tap: Tap) -> None:
    taps = interface._tap.taps if isinstance(interface._tap, _Taps) else []
    interface._tap = _Taps([*taps, tap])
    _review_arrivals(interface)


def remove_tap(interface: Interface, tap: Tap) -> None:
    taps = interface._tap.taps if isinstance(interface._tap, _Taps) else []
    others = [each for each in taps if each is not tap]
    interface._tap = _Taps(others) if others else None
    _review_arrivals(interface)
