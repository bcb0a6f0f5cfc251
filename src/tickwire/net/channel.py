"""One direction of a point-to-point link."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import (
    stream_of,
    world_of,
)
from tickwire.components.causes import NO_CAUSES, SCRIPT, without
from tickwire.components.model import Model
from tickwire.components.param import Param
from tickwire.components.world import World
from tickwire.kernel.time import TimeScale
from tickwire.net.transit import Transit

if TYPE_CHECKING:
    from tickwire.net.interface import Interface

_LEAST_ERROR_COST: Final = 1e-3  # INET's. Of paths without errors, it makes the shortest win.
_STALLED_COST: Final = 1.0  # that of one bit a second: the last choice, but still a route


@mypyc_attr(serializable=True)
class Channel(Model):
    """One direction of a link. A change applies to the frames that start after it.

    While its rate has been changed to 0, frames wait in the queue. One that is built with a rate
    of 0 has the rate `math.inf`, as in INET.
    """

    rate: float
    delay: float
    packet_error_rate: float
    bit_error_rate: float
    weight: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "rate": Param(
            ..., "bps", "the data rate; math.inf makes transmission take no time", minimum=0
        ),
        "delay": Param(0, "s", "the propagation delay", minimum=0),
        "packet_error_rate": Param(
            0.0, "", "the chance that a frame is lost", minimum=0, maximum=1
        ),
        "bit_error_rate": Param(0.0, "", "the chance that a bit is wrong", minimum=0, maximum=1),
        "weight": Param(1.0, "", "its cost when routes go by weight", minimum=0),
    }

    def __init__(self, sender: Interface, receiver: Interface, parameters: dict[str, Any]) -> None:
        self.sender: Interface = sender
        self.receiver: Interface = receiver
        self.is_cut: bool = False
        self.causes: frozenset[str] = NO_CAUSES  # of the cut
        self.world: World = world_of(sender)
        self.scale: TimeScale = self.world.scheduler.scale
        self.transit: Transit = Transit(self.world.scheduler, receiver)
        self.delay_ticks: i64 = 0
        self.gap_ticks: i64 = 0
        self.is_lossy: bool = False
        self._sending_rate: float = math.inf  # the latest above 0
        self._earlier_time: float = 0.0  # spent sending at other rates
        self._earlier_bytes: i64 = 0
        self._latest_size: i64 = 0
        self._latest_duration: i64 = 0
        super().__init__(**parameters)
        self._apply_parameters()

    @classmethod
    def checked(cls, parameters: dict[str, Any], label: str) -> dict[str, Any]:
        values = super().checked(parameters, label)
        values["rate"] = values["rate"] or math.inf
        return values

    def cut(self, cause: str = SCRIPT) -> None:
        """Lose the frame that is being sent and all that wait. Those sent whole still arrive."""
        self.causes |= {cause}
        self.is_cut = True
        self.sender.abandon_frames("link cut")
        self.world.begin_outage(self._label())
        self.sender.announce_change()

    def repair(self, cause: str | None = None) -> None:
        """Undo `cut`. It stays cut for as long as an overlapping fault of another cause lasts."""
        self.causes = without(self.causes, cause)
        if not self.causes:
            self.is_cut = False
            self.world.end_outage(self._label())
            self.sender.announce_change()

    def busy_time(self) -> float:
        """Return the seconds that the frames which have started so far take to send."""
        size = self.sender._transmitted.bytes - self._earlier_bytes
        return self._earlier_time + 8.0 * float(size) / self._sending_rate

    def cost(self, metric: str) -> float:
        if metric == "delay":
            return self.delay
        if metric == "rate":
            return 1.0 / self.rate if self.rate > 0.0 else _STALLED_COST
        if metric == "error_rate":
            chance = self._chance_intact(self.sender.mtu)
            return _LEAST_ERROR_COST - math.log(chance) if chance > 0.0 else math.inf
        return self.weight if metric == "weight" else 1.0

    def duration(self, size: i64) -> i64:
        if size != self._latest_size:
            self._latest_duration = self.scale.round(float(8 * size) / self._sending_rate)
            self._latest_size = size
        return self._latest_duration

    def corrupts(self, size: i64) -> bool:
        return stream_of(self.sender).random() >= self._chance_intact(size)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        self._apply_parameters()

    def _apply_parameters(self) -> None:
        self._earlier_time, self._earlier_bytes = self.busy_time(), self.sender._transmitted.bytes
        self._sending_rate = self.rate or self._sending_rate
        self._latest_size = self._latest_duration = 0
        self.delay_ticks = self.scale.round(self.delay)
        self.gap_ticks = self.duration(self.sender._gap_size)
        self.is_lossy = self.packet_error_rate > 0.0 or self.bit_error_rate > 0.0
        self.sender._review_pause()

    def _chance_intact(self, size: i64) -> float:
        return math.pow(1.0 - self.bit_error_rate, float(8 * size)) * (1.0 - self.packet_error_rate)

    def _label(self) -> str:
        return f"{self.sender.path}.channel"
