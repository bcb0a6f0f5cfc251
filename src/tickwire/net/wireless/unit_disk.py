"""A radio that is heard perfectly up to a distance. Left out: noise, fading and capture."""

from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.net.wireless.modes import Mode
from tickwire.net.wireless.radio import Radio

# Powers that stand for the three ranges. Their sums are exact.
_RECEIVABLE: Final = 2.0
_INTERFERING: Final = 1.0
_DETECTABLE: Final = 2.0**-24


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class UnitDiskRadio(Radio):
    """The sender's ranges decide what happens at a receiver, and a distance on the edge is in."""

    communication_range: float
    interference_range: float | None
    detection_range: float | None
    ignore_interference: bool
    PARAMS: ClassVar[dict[str, Param]] = {
        "communication_range": Param(250, "m", "how far its frames can be received", minimum=0),
        "interference_range": Param(
            None, "m", "how far they spoil others; at least the communication range", minimum=0
        ),
        "detection_range": Param(
            None, "m", "how far they make the medium busy; at least the other two", minimum=0
        ),
        "ignore_interference": Param(
            False, "", "whether a frame that it is receiving survives others that overlap it"
        ),
    }
    family: ClassVar[str] = "unit disk"

    def reach(self) -> float:
        farther = max(self.interference_range or 0.0, self.detection_range or 0.0)
        return max(self.communication_range, farther)

    def power_at(self, receiver: Radio, distance: float) -> float:
        if receiver.center_frequency != self.center_frequency:
            return 0.0
        if distance <= self.communication_range:
            return _RECEIVABLE
        return _INTERFERING if distance <= (self.interference_range or 0.0) else _DETECTABLE

    def decodes(self, power: float, interference: float, mode: Mode, size: i64) -> Any:
        return self.ignore_interference or interference < _INTERFERING

    def success_rate(self, receiver: Radio, distance: float, mode: Mode, size: i64) -> float:
        return 1.0 if self.power_at(receiver, distance) == _RECEIVABLE else 0.0

    def typical_range(self) -> float:
        return self.communication_range

    def _tune(self) -> None:
        super()._tune()
        self._transceiver.sensitivity, self._transceiver.detection = _RECEIVABLE, _DETECTABLE
