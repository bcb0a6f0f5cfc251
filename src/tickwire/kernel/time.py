"""Simulated time: an integer count of ticks, which are picoseconds unless told otherwise."""

from fractions import Fraction
from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel import units
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError

NEVER: Final[i64] = 2**63 - 1

_SURE_DIGITS: Final = 1e15  # a float holds fifteen decimal digits for sure
_LARGEST: Final = 9.2e18


@mypyc_attr(serializable=True)
class TimeScale(Constructible):
    """Converts between the seconds that users speak and the ticks that the kernel counts."""

    def __init__(self, resolution: str | float = "1ps") -> None:
        text = resolution if isinstance(resolution, str) else f"{resolution}s"
        tick = units.parse(text if text[:1].isdigit() else f"1{text}", "s")
        if tick.numerator != 1 or str(tick.denominator).rstrip("0") != "1" or tick < 1e-18 / 2:
            raise InputError(
                f"the resolution {resolution!r} is not a power of ten from 1as to 1s",
                hint="Use one such as '1ns'",
            )
        self.resolution: str = text
        self.per_second: float = float(tick.denominator)

    def ticks(self, time: Any) -> i64:
        """Round a number of seconds, or text such as "2.5ms", to ticks."""
        if isinstance(time, float):
            return self.round(time)
        if isinstance(time, str):
            return self._exact(round(units.parse(time, "s") * Fraction(self.per_second)), time)
        if isinstance(time, int):
            return self._exact(time * int(self.per_second), time)
        if not hasattr(time, "__float__"):
            raise TypeError(f"a time is a number of seconds or text such as '2ms', not {time!r}")
        return self.round(float(time))

    def round(self, seconds: float) -> i64:
        """Round to the tick that the float's decimal spelling names."""
        ticks = seconds * self.per_second
        if 0.0 <= ticks < _SURE_DIGITS:
            return i64(ticks + 0.5)
        return self._round_large(seconds, ticks)

    def _round_large(self, seconds: float, ticks: float) -> i64:
        if not 0.0 <= ticks < _LARGEST:
            raise self.out_of_range(seconds)
        step = 10.0
        while ticks >= _SURE_DIGITS * step:
            step *= 10.0
        return i64(seconds * self.per_second / step + 0.5) * i64(step)

    def seconds(self, ticks: i64) -> float:
        return float(ticks) / self.per_second

    def text(self, ticks: int) -> str:
        """Spell a time exactly, in seconds and without the unit."""
        per_second = int(self.per_second)
        whole, part = divmod(ticks, per_second)
        return f"{whole}.{str(per_second + part)[1:]}".rstrip("0").rstrip(".")

    def out_of_range(self, time: Any) -> InputError:
        seconds = units.parse(time, "s") if isinstance(time, str) else time
        if not seconds >= 0:
            return InputError(f"a time or delay must be zero or more, not {time!r}")
        return InputError(
            f"{float(seconds):g}s is past the last instant that a resolution of "
            f"{self.resolution} can count, {self.seconds(NEVER):.4g}s",
            hint="Use a coarser one, such as resolution='1ns' (simtime-resolution in an ini file)",
        )

    def _exact(self, ticks: int, time: Any) -> i64:
        if not 0 <= ticks < int(NEVER):
            raise self.out_of_range(time)
        return ticks
