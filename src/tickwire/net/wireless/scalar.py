"""A radio whose signal is one power over its whole band and duration.

Left out: directional antennas, and leaving one frame for a stronger one that starts later.
"""

import math
from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal, stream_of
from tickwire.components.param import Param
from tickwire.kernel.errors import did_you_mean
from tickwire.net.wireless.error_model import BITS_PER_SYMBOL, ErrorModel
from tickwire.net.wireless.modes import Mode
from tickwire.net.wireless.path_loss import distance_at, ratio, watts
from tickwire.net.wireless.radio import Radio

_STANDARD_ERRORS: Final = ErrorModel()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class ScalarRadio(Radio):
    """Receives a frame whose worst SNIR passes the threshold, and then the error model."""

    power: float
    bandwidth: float
    sensitivity: float
    energy_detection: float
    snir_threshold: float
    modulation: str
    antenna_gain: float
    antenna_height: float
    error_model: Any
    PARAMS: ClassVar[dict[str, Param]] = {
        "power": Param("20mW", "W", "what it sends with", minimum=0, maximum=1e9),
        "bandwidth": Param("22MHz", "Hz", "the width of its channel", minimum=1),
        "sensitivity": Param(-85, "dBm", "the weakest frame that it tries to receive", maximum=100),
        "energy_detection": Param(-85, "dBm", "the power that makes the medium busy", maximum=100),
        "snir_threshold": Param(4, "dB", "the least SNIR at which a frame survives", maximum=300),
        "modulation": Param("BPSK", "", "BPSK, QPSK or QAM-16, -64 or -256; 802.11 has its own"),
        "antenna_gain": Param(0, "dB", "in all directions, both ways", minimum=-300, maximum=300),
        "antenna_height": Param(1.5, "m", "above the node's z, for the two-ray model", minimum=0),
        "error_model": Param(
            True, "", "an ErrorModel, True for the standard one, or False", kind=object
        ),
    }
    family: ClassVar[str] = "scalar"

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._errors: ErrorModel | None = None
        self._gain: float = 1.0
        self._threshold: float = 1.0
        self._reach: float = 0.0
        self._reach_as_of: i64 = -1

    def reach(self) -> float:
        air = self._transceiver.air
        if self._reach_as_of != air.version:
            luck = air.best_gain * air.path_loss.strongest_fading()
            self._reach = _distance_to(self, air.faintest / luck, air.tallest)
            self._reach_as_of = air.version
        return self._reach

    def power_at(self, receiver: Radio, distance: float) -> float:
        assert isinstance(receiver, ScalarRadio)
        air = self._transceiver.air
        power = _median_power(self, receiver, distance) * air.path_loss.fading(stream_of(receiver))
        return power if power >= air.faintest else 0.0

    def decodes(self, power: float, interference: float, mode: Mode, size: i64) -> Any:
        chance = _chance(self, power, interference, mode, size)
        return chance >= 1.0 or (chance > 0.0 and stream_of(self).random() < chance)

    def success_rate(self, receiver: Radio, distance: float, mode: Mode, size: i64) -> float:
        assert isinstance(receiver, ScalarRadio)
        power = _median_power(self, receiver, distance)
        is_tuned = receiver.center_frequency == self.center_frequency
        if not is_tuned or power < receiver._transceiver.sensitivity:
            return 0.0
        return _chance(receiver, power, 0.0, mode, size)

    def typical_range(self) -> float:
        needed = max(self._transceiver.sensitivity, self._transceiver.air.noise * self._threshold)
        return _distance_to(self, needed / self._gain, _height(self))

    def _check_parameters(self) -> None:
        super()._check_parameters()
        _check(self, self.modulation, self.error_model)

    def _tune(self) -> None:
        super()._tune()
        transceiver, errors = self._transceiver, self.error_model
        self._mode.modulation = self.modulation
        self._errors = _STANDARD_ERRORS if errors is True else None if errors is False else errors
        self._gain, self._threshold = ratio(self.antenna_gain), ratio(self.snir_threshold)
        self._reach_as_of = -1
        transceiver.sensitivity = watts(self.sensitivity)
        transceiver.detection = max(watts(self.energy_detection), 1e-30)
        ceiling = transceiver.mobility.constraint_area_max_z + self.antenna_height
        transceiver.air.note_receiver(
            min(transceiver.sensitivity, transceiver.detection),
            self._gain,
            ceiling if math.isfinite(ceiling) else _height(self),
        )


def _check(radio: ScalarRadio, modulation: Any, errors: Any) -> None:
    if modulation not in BITS_PER_SYMBOL:
        hint = did_you_mean(str(modulation), BITS_PER_SYMBOL) or "Use BPSK, QPSK or QAM-16"
        raise refusal(radio, "modulation", f"{modulation!r} is not modelled", hint)
    if not isinstance(errors, ErrorModel | bool):
        problem = f"must be an instance of ErrorModel, True or False, not {errors!r}"
        raise refusal(radio, "error_model", problem)


def _height(radio: ScalarRadio) -> float:
    return radio._transceiver.mobility.z + radio.antenna_height


def _wavelength(radio: ScalarRadio) -> float:
    return radio._transceiver.air.medium.propagation_speed / radio.center_frequency


def _distance_to(radio: ScalarRadio, power: float, height: float) -> float:
    if radio.power == 0.0:
        return 0.0
    gain, loss = power / (radio.power * radio._gain), radio._transceiver.air.path_loss
    return distance_at(loss, gain, _wavelength(radio), max(_height(radio), height) * height)


def _median_power(sender: ScalarRadio, receiver: ScalarRadio, distance: float) -> float:
    power = sender.power * sender._gain * receiver._gain
    offset = abs(sender.center_frequency - receiver.center_frequency)
    if offset:  # the share of the signal that falls in the receiver's band
        overlap = (sender.bandwidth + receiver.bandwidth) / 2.0 - offset
        power *= min(1.0, max(0.0, overlap / sender.bandwidth))
    if distance == 0.0:
        return power
    loss, heights = sender._transceiver.air.path_loss, _height(sender) * _height(receiver)
    return power * min(1.0, loss.gain(distance, _wavelength(sender), heights))


def _chance(radio: ScalarRadio, power: float, interference: float, mode: Mode, size: i64) -> float:
    snir = power / max(interference + radio._transceiver.air.noise, 1e-300)
    if snir < radio._threshold:
        return 0.0
    errors = radio._errors
    return 1.0 if errors is None else errors.success_rate(snir, mode, size, radio.bandwidth)
