"""How much of a signal's power is left at a distance."""

import math
from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from tickwire.components.param import Param
from tickwire.kernel.random import RandomStream
from tickwire.simulation.shared_model import SharedModel

_FARTHEST: Final = 1e9  # metres
_SHADOWING_MARGIN: Final = 3.0  # standard deviations


def ratio(decibels: float) -> float:
    """Turn decibels into a ratio of powers."""
    return math.pow(10.0, decibels / 10.0)


def watts(dbm: float) -> float:
    return ratio(dbm) / 1000.0


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class PathLoss(SharedModel):
    """A subclass writes `gain`, which must not grow with distance, and may write `fading`."""

    _held_as: ClassVar[str] = "path_loss"

    def gain(self, distance: float, wavelength: float, heights: float) -> float:
        """Return the median share of the power that arrives.

        `heights` is the product of the two antennas' heights. The distance is never 0.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a gain() method")

    def fading(self, random: RandomStream) -> float:
        """Draw a factor for one frame at one receiver."""
        return 1.0

    def strongest_fading(self) -> float:
        """Return the largest factor that is worth looking for receivers with."""
        return 1.0


def distance_at(loss: PathLoss, gain: float, wavelength: float, heights: float) -> float:
    """Return a distance just past the last at which `gain` is left."""
    near, far = 0.0, _FARTHEST
    while far - near > 1e-6 * far + 1e-6:
        middle = (near + far) / 2.0
        if loss.gain(middle, wavelength, heights) >= gain:
            near = middle
        else:
            far = middle
    return far


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class FreeSpacePathLoss(PathLoss):
    """Friis's law, with any exponent."""

    alpha: float
    system_loss: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "alpha": Param(2.0, "", "the exponent of distance", minimum=1),
        "system_loss": Param(0, "dB", "a loss at every distance", minimum=0),
    }

    def gain(self, distance: float, wavelength: float, heights: float) -> float:
        spread = distance * distance if self.alpha == 2.0 else math.pow(distance, self.alpha)
        return _less(wavelength * wavelength / (16.0 * math.pi * math.pi * spread), self)


def _less(gain: float, loss: FreeSpacePathLoss) -> float:
    return gain / ratio(loss.system_loss) if loss.system_loss else gain


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TwoRayGroundReflection(FreeSpacePathLoss):
    """Free space up to the crossover distance, and the fourth power of distance from there on."""

    def gain(self, distance: float, wavelength: float, heights: float) -> float:
        if distance < 4.0 * math.pi * heights / wavelength:
            return super().gain(distance, wavelength, heights)
        amplitude = heights / (distance * distance)
        return _less(amplitude * amplitude, self)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class LogDistancePathLoss(PathLoss):
    """A known loss up to a reference distance, and a power of distance from there on."""

    alpha: float
    reference_distance: float
    reference_loss: float | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "alpha": Param(3.0, "", "the exponent of distance", minimum=1),
        "reference_distance": Param(1, "m", "where the loss is known", minimum=1e-3),
        "reference_loss": Param(None, "dB", "the loss there; by default, that of free space"),
    }

    def gain(self, distance: float, wavelength: float, heights: float) -> float:
        reference, loss = self.reference_distance, self.reference_loss
        amplitude = wavelength / (4.0 * math.pi * reference)
        near = amplitude * amplitude if loss is None else ratio(-loss)
        return near * math.pow(reference / max(distance, reference), self.alpha)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class LogNormalShadowing(FreeSpacePathLoss):
    """Free space, plus a normal number of decibels drawn for each frame at each receiver."""

    sigma: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "sigma": Param(1, "dB", "the standard deviation of the loss", minimum=0),
    }

    def fading(self, random: RandomStream) -> float:
        return ratio(random.normal(0.0, self.sigma))

    def strongest_fading(self) -> float:
        return ratio(_SHADOWING_MARGIN * self.sigma)
