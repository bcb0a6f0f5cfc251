"""Confidence intervals and fairness."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from tickwire.kernel.errors import InputError


class Interval(NamedTuple):
    """A mean and its confidence interval. One value gives no interval, and none gives no mean."""

    runs: int
    mean: float | None
    low: float | None
    high: float | None
    stddev: float | None

    @property
    def relative_error(self) -> float:
        """Half the interval's width, as a share of the mean."""
        if self.mean is None or self.high is None:
            return math.inf
        half_width = self.high - self.mean
        return half_width / abs(self.mean) if self.mean else math.inf if half_width else 0.0


def interval(values: Iterable[float | None], confidence: float = 0.95) -> Interval:
    """Return the mean of independent values, with its Student-t interval. None and NaN are gaps."""
    from scipy.special import stdtrit

    if not 0 < confidence < 1:
        raise InputError(f"confidence lies between 0 and 1, not at {confidence}", hint="Try 0.95")
    known = [float(value) for value in values if value is not None and not math.isnan(value)]
    if len(known) < 2:
        return Interval(len(known), known[0] if known else None, None, None, None)
    # From the first value, so that equal values give exactly no spread.
    mean = known[0] + sum(value - known[0] for value in known) / len(known)
    stddev = math.hypot(*(value - mean for value in known)) / math.sqrt(len(known) - 1)
    half_width = float(stdtrit(len(known) - 1, (1 + confidence) / 2)) * stddev / len(known) ** 0.5
    return Interval(len(known), mean, mean - half_width, mean + half_width, stddev)


def fairness(shares: Iterable[float | None]) -> float | None:
    """Return Jain's index: 1 if all n shares are equal, 1/n if one has it all. None is left out."""
    values = [float(share) for share in shares if share is not None]
    squares = math.fsum(value * value for value in values)
    return math.fsum(values) ** 2 / (len(values) * squares) if squares else None
