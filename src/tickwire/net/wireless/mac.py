"""The base of MACs."""

from typing import TYPE_CHECKING, Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.components.self_message import TimerDriven
from tickwire.components.stage import Stage
from tickwire.net.wireless.frame import DATA, Frame
from tickwire.net.wireless.modes import Mode
from tickwire.net.wireless.transceiver import Transceiver
from tickwire.stats.statistics import PacketCounter

if TYPE_CHECKING:
    from tickwire.net.wireless.interface import WirelessInterface
    from tickwire.net.wireless.radio import Radio


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Mac(TimerDriven):
    """Decides when its radio sends. It holds one data frame at a time.

    As it stands it is pure ALOHA: each frame goes out once, as soon as the radio is free. A
    subclass overrides the hooks, and calls `next_frame`, `transmit`, `deliver` and `release`.
    """

    header_length: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "header_length": Param(16, "B", "what it adds to a packet", kind=int, minimum=0),
    }
    start_stage: ClassVar[int] = Stage.LINK_LAYER
    default_mtu: ClassVar[int] = 1500
    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.interface: WirelessInterface
        self.radio: Radio
        self._transceiver: Transceiver
        self._frame: Frame | None = None
        self._broken: PacketCounter = self.keep_statistic(PacketCounter("link_broken", False))

    # Hooks

    def on_packet_queued(self) -> Any:
        """Called when there may be something new for `next_frame`."""
        if self._transceiver.sending is None and (frame := take_frame(self)) is not None:
            put_on_air(self, frame, self.radio._mode)

    def on_transmit_end(self, frame: Frame) -> Any:
        """Called when the radio has sent the last bit of a frame."""
        release_frame(self)
        self.on_packet_queued()

    def on_receive(self, frame: Frame) -> Any:
        """Called for each intact frame, whoever it is for."""
        deliver_frame(self, frame)

    def on_receive_error(self) -> Any:
        """Called at the end of a frame that the radio could not decode."""

    def on_busy(self) -> Any:
        """Called when the radio starts to send, or to sense a signal."""

    def on_idle(self) -> Any:
        """Called when that is over, after the other hooks of that instant."""

    # For subclasses

    @property
    def address(self) -> int:
        return self.interface.mac

    @property
    def frame(self) -> Frame | None:
        """The data frame that it holds."""
        return self._frame

    def next_frame(self) -> Frame | None:
        """Release the frame that it holds, and hold one with the queue's next packet."""
        return take_frame(self)

    def make_frame(self, kind: str, destination: i64, size: i64, content: Any = None) -> Frame:
        """Return a frame with no packet, such as an acknowledgement."""
        frame = control_frame(self, kind, destination, size)
        frame.content = content
        return frame

    def transmit(self, frame: Frame) -> None:
        """Start to send a frame. The radio must not be sending."""
        if self._is_up:
            put_on_air(self, frame, self.radio._mode)

    def deliver(self, frame: Frame) -> None:
        """Pass a frame's packet up, unless it is for another or has been passed up already."""
        deliver_frame(self, frame)

    def release(self) -> None:
        """Be done with the frame that it holds."""
        release_frame(self)

    def give_up(self) -> None:
        """Release the frame, and tell the routing protocol that its addressee is gone."""
        break_link(self)

    def airtime(self, size: i64) -> float:
        """Return the seconds that a frame of `size` bytes takes."""
        return self._data_mode().airtime(size)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if self._stages_passed > Stage.PHYSICAL_LAYER:
            self._configure()

    def _configure(self) -> None:
        """Work out what follows from its own and the radio's parameters."""

    def _data_mode(self) -> Mode:
        return self.radio._mode

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.PHYSICAL_LAYER:
            self._configure()

    def _packets_held(self) -> i64:
        return 0 if self._frame is None or self._frame.packet is None else 1

    def _come_up(self) -> None:
        if self.interface._backlog.length:  # it was down alone
            self.after(0, self.on_packet_queued)

    def _go_down(self, orderly: bool) -> None:
        self._transceiver.abort_transmission()
        if self._frame is not None and self._frame.fate:
            self._frame.fate = "interface down"
        release_frame(self)


def take_frame(mac: Mac) -> Frame | None:
    release_frame(mac)
    interface = mac.interface
    may_send = mac._is_up and not interface._is_paused
    packet = interface._backlog.take(mac._transceiver.world.scheduler.now) if may_send else None
    interface._backlog.record_length()
    if packet is None:
        return None
    destination = interface._uplink or packet.destination_mac
    frame = mac._frame = control_frame(mac, DATA, destination, packet.size + mac.header_length)
    frame.packet, frame.holders = packet, 1
    return frame


def control_frame(mac: Mac, kind: str, destination: i64, size: i64) -> Frame:
    frame = Frame(mac, kind, mac.interface.mac, destination, size)
    frame.cell = mac.interface._cell
    return frame


def put_on_air(mac: Mac, frame: Frame, mode: Mode) -> None:
    interface, packet = mac.interface, frame.packet
    if packet is not None and not frame.has_more:
        interface._transmitted.add(frame.size)
        if interface._tap is not None:
            interface._tap.sent(interface, packet, mac._transceiver.world.scheduler.now)
    mac._transceiver.transmit(frame, mode)


def deliver_frame(mac: Mac, frame: Frame) -> None:
    interface, packet = mac.interface, frame.packet
    if packet is None or frame.has_more or frame.cell != interface._cell:
        return
    if frame.destination == interface.mac:
        frame.packet = None
    elif frame.is_broadcast and packet.source_mac != interface.mac:
        packet = packet.copy(interface)
    else:
        return
    interface._arrive(packet, mac._transceiver.lag)


def release_frame(mac: Mac) -> None:
    frame, mac._frame = mac._frame, None
    if frame is not None:
        frame.let_go()


def break_link(mac: Mac) -> None:
    frame = mac._frame
    if frame is not None:
        packet = frame.packet
        mac._broken.add(frame.size)
        release_frame(mac)
        for watcher in mac.interface._link_watchers:
            watcher(frame.destination, packet)
