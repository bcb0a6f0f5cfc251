"""Point-to-point links."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import (
    stream_of,
    world_of,
)
from tickwire.components.model import Model
from tickwire.components.param import Param
from tickwire.components.world import World
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.time import TimeScale
from tickwire.net.transit import Transit

if TYPE_CHECKING:
    from tickwire.net.interface import Interface

_LEAST_ERROR_COST: Final = 1e-3  # INET's. Of paths without errors, it makes the shortest win.


@mypyc_attr(serializable=True)
class Channel(Model):
    """One direction of a link. A change applies to the frames that start after it."""

    rate: float
    delay: float
    packet_error_rate: float
    bit_error_rate: float
    weight: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "rate": Param(..., "bps", "the data rate; 0 makes transmission take no time", minimum=0),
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
        self.world: World = world_of(sender)
        self.scale: TimeScale = self.world.scheduler.scale
        self.transit: Transit = Transit(self.world.scheduler, receiver)
        self.delay_ticks: i64 = 0
        self.gap_ticks: i64 = 0
        self.is_lossy: bool = False
        self._latest_size: i64 = 0
        self._latest_duration: i64 = 0
        super().__init__(**parameters)
        self._apply_parameters()

    def change(self, **parameters: Any) -> None:
        super().change(**parameters)
        self._apply_parameters()

    def cut(self) -> None:
        """Lose the frame that is being sent and all that wait. Those sent whole still arrive."""
        self.is_cut = True
        self.sender.abandon_frames("link cut")
        self.world.begin_outage(self._label())
        self.sender.announce_change()

    def repair(self) -> None:
        self.is_cut = False
        self.world.end_outage(self._label())
        self.sender.announce_change()

    def cost(self, metric: str) -> float:
        if metric == "delay":
            return self.delay
        if metric == "rate":
            return 1.0 / self.rate if self.rate > 0.0 else 0.0
        if metric == "error_rate":
            chance = self._chance_intact(self.sender.mtu)
            return _LEAST_ERROR_COST - math.log(chance) if chance > 0.0 else math.inf
        return self.weight if metric == "weight" else 1.0

    def duration(self, size: i64) -> i64:
        if size != self._latest_size:
            seconds = float(8 * size) / self.rate if self.rate > 0.0 else 0.0
            self._latest_duration = self.scale.round(seconds)
            self._latest_size = size
        return self._latest_duration

    def corrupts(self, size: i64) -> bool:
        return stream_of(self.sender).random() >= self._chance_intact(size)

    def _apply_parameters(self) -> None:
        self._latest_size = self._latest_duration = 0
        self.delay_ticks = self.scale.round(self.delay)
        self.gap_ticks = self.duration(self.sender._gap_size)
        self.is_lossy = self.packet_error_rate > 0.0 or self.bit_error_rate > 0.0

    def _chance_intact(self, size: i64) -> float:
        return math.pow(1.0 - self.bit_error_rate, float(8 * size)) * (1.0 - self.packet_error_rate)

    def _label(self) -> str:
        return f"{self.sender.path}.channel"


@mypyc_attr(serializable=True)
class Link(Constructible):
    """A full-duplex link between the interfaces `a` and `b`. Its calls cover both directions."""

    def __init__(self, a: Interface, b: Interface, **parameters: Any) -> None:
        self.a: Interface = a
        self.b: Interface = b
        self.channels: tuple[Channel, Channel] = (
            Channel(a, b, parameters),
            Channel(b, a, parameters),
        )

    @property
    def is_cut(self) -> bool:
        return self.channels[0].is_cut or self.channels[1].is_cut

    def cut(self) -> None:
        for channel in self.channels:
            channel.cut()

    def repair(self) -> None:
        for channel in self.channels:
            channel.repair()

    def change(self, **parameters: Any) -> None:
        """Set `rate`, `delay`, `packet_error_rate` or `bit_error_rate`, also in mid-run."""
        for channel in self.channels:
            channel.change(**parameters)

    def __repr__(self) -> str:
        return f"<Link {self.a.path} {self.b.path}>"
