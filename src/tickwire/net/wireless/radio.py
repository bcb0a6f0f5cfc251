"""The base of radios."""

from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal
from tickwire.components.component import Component
from tickwire.components.param import ONCE_ADDED, Param
from tickwire.components.stage import Stage
from tickwire.net.energy.consumer import RadioConsumer
from tickwire.net.wireless.modes import Mode
from tickwire.net.wireless.transceiver import Transceiver

DEFAULT_BITRATE: Final = 2e6


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Radio(Component):
    """Sends its MAC's frames and receives others'. It switches between its states in no time.

    A subclass of one of the two kinds may override `reach`, `power_at` and `decodes`.
    """

    bitrate: float | None
    header_length: i64
    preamble_duration: float
    center_frequency: float
    medium: Any
    energy_consumer: Any
    PARAMS: ClassVar[dict[str, Param]] = {
        "bitrate": Param(
            None, "bps", "by default 2Mbps, or under 802.11 that MAC's modes", minimum=1
        ),
        "header_length": Param(
            96, "b", "its header, except in 802.11's modes", kind=int, minimum=0
        ),
        "preamble_duration": Param(0, "s", "its preamble, except in 802.11's modes", minimum=0),
        "center_frequency": Param("2.412GHz", "Hz", "its channel", minimum=1),
        "medium": Param(
            None, "", "a RadioMedium or its name; by default the only one", fixed=ONCE_ADDED
        ),
        "energy_consumer": Param(None, "", "a RadioConsumer; by default the standard one"),
    }
    start_stage: ClassVar[int] = Stage.PHYSICAL_LAYER
    family: ClassVar[str] = ""  # only radios of one family share a medium
    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._transceiver: Transceiver = Transceiver(self)
        self._mode: Mode
        self._is_tuned: bool = False

    def reach(self) -> float:
        """Return the distance beyond which its signals do not matter."""
        raise NotImplementedError

    def power_at(self, receiver: Radio, distance: float) -> float:
        """Return the power of one frame at a receiver, or 0 if it does not arrive."""
        raise NotImplementedError

    def decodes(self, power: float, interference: float, mode: Mode, size: i64) -> Any:
        """Decide on a frame, given the most that all other signals added up to during it."""
        raise NotImplementedError

    def success_rate(self, receiver: Radio, distance: float, mode: Mode, size: i64) -> float:
        """Return the chance that a frame gets through on a quiet medium."""
        raise NotImplementedError

    def typical_range(self) -> float:
        """Return how far a radio like this one can typically receive it."""
        raise NotImplementedError

    @property
    def is_busy(self) -> bool:
        """Whether it is sending, or senses a signal."""
        return self._transceiver.is_busy

    @property
    def is_transmitting(self) -> bool:
        return self._transceiver.sending is not None

    @property
    def is_receiving(self) -> bool:
        return self._transceiver.locked is not None

    @property
    def is_asleep(self) -> bool:
        return self._transceiver.is_asleep

    def go_to_sleep(self) -> None:
        """Stop listening, until `wake_up` or the next transmission."""
        if self._transceiver.sending is not None:
            raise RuntimeError("a radio cannot sleep while it sends. Wait for on_transmit_end()")
        _set_asleep(self, True)

    def wake_up(self) -> None:
        _set_asleep(self, False)

    def _check_parameters(self) -> None:
        consumer = self.energy_consumer
        if consumer is not None and not isinstance(consumer, RadioConsumer):
            problem = f"must be an instance of RadioConsumer, not {consumer!r}"
            raise refusal(self, "energy_consumer", problem)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if self._is_tuned:
            self._tune()
            self._transceiver.mac._configure()
            self._transceiver.update()

    def _tune(self) -> None:
        """Work out what follows from the parameters."""
        transceiver = self._transceiver
        bitrate = self.bitrate or DEFAULT_BITRATE
        self._mode = Mode(bitrate, "BPSK", self.preamble_duration, self.header_length)
        transceiver.frequency = self.center_frequency
        if transceiver.account is not None:
            consumer = self.energy_consumer
            transceiver.consumer = RadioConsumer() if consumer is None else consumer
        self._is_tuned = True

    def _come_up(self) -> None:
        _set_asleep(self, False)

    def _go_down(self, orderly: bool) -> None:
        if self._transceiver.sending is not None:
            self._transceiver.sending.cut()
        _set_asleep(self, False)


def _set_asleep(radio: Radio, is_asleep: bool) -> None:
    radio._transceiver.is_asleep = is_asleep
    if radio._is_tuned:
        radio._transceiver.switch()
