"""A radio's state, and the events that change it."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import blame, trace
from tickwire.components.world import World
from tickwire.kernel.event import Event
from tickwire.net.energy.consumer import RadioConsumer
from tickwire.net.energy.storage import Account
from tickwire.net.wireless.frame import Frame
from tickwire.net.wireless.modes import Mode
from tickwire.space.mobility import Mobility
from tickwire.stats.statistics import PacketCounter

if TYPE_CHECKING:
    from tickwire.net.wireless.mac import Mac
    from tickwire.net.wireless.medium import Air
    from tickwire.net.wireless.radio import Radio

_ENDS_FIRST: Final = -1  # a frame that ends at some instant does not meet one that starts at it


@mypyc_attr(serializable=True)
class Transmission(Event):
    """A frame on the air, from the tick `start` to `end`. It is the event of its own end."""

    def __init__(self, sender: Transceiver, frame: Frame, mode: Mode) -> None:
        super().__init__(sender.world.scope)
        scheduler = sender.world.scheduler
        self.sender: Transceiver = sender
        self.frame: Frame = frame
        self.mode: Mode = mode
        self.size: i64 = frame.size
        self.start: i64 = scheduler.now
        self.end: i64 = scheduler.after(scheduler.scale.round(mode.airtime(frame.size)), self.start)
        self.is_cut: bool = False
        self.signals: list[Signal] = []
        self.open_ends: i64 = 1  # its own, and those of its signals

    def fire(self) -> None:
        self.sender.end_transmission(self)

    def cut(self) -> None:
        """Stop the signals short, so that nobody can decode them."""
        scheduler = self.sender.world.scheduler
        if not self.is_cut and scheduler.now < self.end:
            self.is_cut, self.end, self.frame.fate = True, scheduler.now, "interface down"
            for signal in self.signals:
                if signal.has_begun:
                    scheduler.schedule(signal, self.end + signal.delay, _ENDS_FIRST)

    def close_one_end(self) -> None:
        self.open_ends -= 1
        if self.open_ends == 0:
            self.signals.clear()  # or the cycle would wait for the garbage collector
            del self.sender.air.transmissions[self]
            self.frame.let_go()


@mypyc_attr(serializable=True)
class Signal(Event):
    """A transmission as it reaches one radio. It fires as it begins, and again as it ends."""

    def __init__(
        self, transmission: Transmission, receiver: Transceiver, power: float, delay: i64
    ) -> None:
        super().__init__(transmission.scope)
        self.transmission: Transmission = transmission
        self.radio: Radio = receiver.radio  # a component, at which pickle's recursion stops
        self.power: float = power
        self.delay: i64 = delay
        self.lag: i64 = 0  # what an injected fault adds after the MAC
        self.has_begun: bool = False

    @property
    def receiver(self) -> Transceiver:
        return self.radio._transceiver

    def fire(self) -> None:
        receiver = self.radio._transceiver
        try:
            if self.has_begun:
                receiver.end_signal(self)
                self.transmission.close_one_end()
            else:
                self.has_begun = True
                due = self.transmission.end + self.delay
                receiver.world.scheduler.schedule(self, due, _ENDS_FIRST)
                receiver.begin_signal(self)
        except Exception as error:
            blame(receiver.mac, error)
            raise


@mypyc_attr(serializable=True)
class Transceiver:
    """The working side of a radio. It locks on to the first signal that is strong enough.

    It sums the signals around it also while it is down, so it senses them when it comes up.
    """

    def __init__(self, radio: Radio) -> None:
        self.radio: Radio = radio
        self.mac: Mac
        self.air: Air
        self.world: World
        self.mobility: Mobility
        self.place: str = ""  # the path of its interface
        self.address: i64 = 0
        self.sensitivity: float = 0.0
        self.detection: float = 0.0
        self.frequency: float = 0.0
        self.is_full_duplex: bool = False

        self.is_asleep: bool = False
        self.is_busy: bool = False
        self.sending: Transmission | None = None
        self.locked: Signal | None = None
        self.heard_mode: Mode  # this and the lag are of the frame that the MAC is being given
        self.lag: i64 = 0
        self._is_listening: bool = False
        self._signals: i64 = 0
        self._power: float = 0.0
        self._worst_interference: float = 0.0

        self.account: Account | None = None
        self.consumer: RadioConsumer
        self._draw: float = 0.0

        # The medium's notes.
        self.number: i64 = 0
        self.tracked_reach: float = 0.0
        self.still_until: float = -1.0
        self.neighbors_as_of: i64 = -1

        self._sent: PacketCounter = radio.keep_statistic(PacketCounter("frame_sent", False))
        self._intact: PacketCounter = radio.keep_statistic(PacketCounter("frame_received", False))
        self._corrupt: PacketCounter = radio.keep_statistic(PacketCounter("frame_corrupt", False))

    def transmit(self, frame: Frame, mode: Mode) -> None:
        if self.sending is not None:
            raise RuntimeError("the radio is still sending. Wait for on_transmit_end()")
        transmission = self.sending = Transmission(self, frame, mode)
        frame.holders += 1
        self.air.transmissions[transmission] = None
        self.world.scheduler.schedule(transmission, transmission.end, _ENDS_FIRST)
        if self.radio._is_up:
            frame.fate = "" if frame.is_broadcast else "out of range"
            self._sent.add(frame.size)
            if self.radio._scope.is_traced:
                trace(self.radio, "transmit", "", repr(frame))
            if self.air.medium._is_up:
                self.air.spread(transmission)
        else:
            frame.fate = "interface down"
        self.is_asleep = False
        self.switch()

    def end_transmission(self, transmission: Transmission) -> None:
        self.sending = None
        self._is_listening = self.radio._is_up
        try:
            self.mac.on_transmit_end(transmission.frame)
            self.update()
        except Exception as error:
            blame(self.mac, error)
            raise
        transmission.close_one_end()

    def abort_transmission(self) -> None:
        """Stop sending, and do not tell the MAC."""
        transmission, self.sending = self.sending, None
        if transmission is not None:
            transmission.cut()
            transmission.cancel()
            transmission.close_one_end()
            self.switch()

    def begin_signal(self, signal: Signal) -> None:
        self._signals += 1
        self._power += signal.power
        transmission, locked = signal.transmission, self.locked
        if signal.power >= self.sensitivity and transmission.sender.frequency == self.frequency:
            if locked is None and self._is_listening:
                locked = self.locked = signal
                self._worst_interference = 0.0
            else:
                self.explain(transmission.frame, "collision" if locked else self._why_deaf())
        if locked is not None and self._signals > 1:
            self._worst_interference = max(self._worst_interference, self._power - locked.power)
        self.update()

    def end_signal(self, signal: Signal) -> None:
        self._signals -= 1
        self._power = self._power - signal.power if self._signals else 0.0
        if signal is self.locked:
            self.locked = None
            self._conclude(signal)
        self.update()

    def explain(self, frame: Frame, reason: str) -> None:
        """Note why a frame is lost, if it is for this radio."""
        if frame.destination == self.address:
            frame.fate = reason

    def switch(self) -> None:
        """Take note that it has gone up or down, to sleep or on the air."""
        is_free = self.sending is None or self.is_full_duplex
        self._is_listening = self.radio._is_up and not self.is_asleep and is_free
        if self.locked is not None and not self._is_listening:
            self.explain(self.locked.transmission.frame, self._why_deaf())
            self.locked = None
        self.update()

    def update(self) -> None:
        """Tell the battery and the MAC of a change."""
        if self.account is not None:
            draw = self._present_draw()
            if draw != self._draw:
                self.account.adjust(draw - self._draw, 0.0)
                self._draw = draw
        is_busy = self.sending is not None or self.locked is not None or self._senses_energy()
        if is_busy != self.is_busy:
            self.is_busy = is_busy
            if self.mac._is_up:
                if is_busy:
                    self.mac.on_busy()
                else:
                    self.mac.on_idle()

    def _senses_energy(self) -> bool:
        return self._is_listening and self._power >= self.detection

    def _conclude(self, signal: Signal) -> None:
        transmission, interference, mac = signal.transmission, self._worst_interference, self.mac
        frame, mode, size = transmission.frame, transmission.mode, transmission.size
        if transmission.is_cut or not self.radio.decodes(signal.power, interference, mode, size):
            self._corrupt.add(size)
            if not transmission.is_cut:
                self.explain(frame, "collision" if interference > self.air.noise else "bit error")
            if mac._is_up:
                mac.on_receive_error()
            return
        self._intact.add(size)
        if self.radio._scope.is_traced:
            trace(self.radio, "receive", "", repr(frame))
        self.explain(frame, "not accepted" if mac._is_up else "receiver down")
        if mac._is_up:
            self.heard_mode, self.lag = mode, signal.lag
            mac.on_receive(frame)
            self.lag = 0

    def _why_deaf(self) -> str:
        if not self.radio._is_up:
            return "receiver down"
        return "receiver asleep" if self.is_asleep else "receiver sending"

    def _present_draw(self) -> float:
        consumer = self.consumer
        if not self.radio._is_up:
            return consumer.off_power_consumption
        if self.is_asleep:
            return consumer.sleep_power_consumption
        draw = 0.0
        if self.sending is not None:
            draw = consumer.transmitter_transmitting_power_consumption
        elif self.is_full_duplex:
            draw = consumer.transmitter_idle_power_consumption
        if self.locked is not None:
            return draw + consumer.receiver_receiving_power_consumption
        if self._senses_energy():
            return draw + consumer.receiver_busy_power_consumption
        return draw + consumer.receiver_idle_power_consumption if self._is_listening else draw
