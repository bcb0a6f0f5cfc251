"""The series that stand for a level in time, whose values count for as long as they hold."""

import numpy as np
import polars as pl

from tickwire.stats.recorder import LINEAR_SERIES

# A file of results does not say which kind a series is, so the name has to.
WINDOWS = ("cwnd", "ssthresh")  # which read 0 while there is no connection
LEVELS = ("queue_length", "num_routes", *WINDOWS, *LINEAR_SERIES)
_SAMPLES = 2000


def durations(rows: pl.DataFrame, level: str, end: float) -> pl.DataFrame:
    """Return the values of one series, each with the time that it stands for as its weight."""
    times, values = rows["time"].to_numpy(), rows["value"].to_numpy()
    if level in LINEAR_SERIES:
        moments = np.linspace(times[0], times[-1], _SAMPLES)
        values = np.interp(moments, times, values)
        weights = np.full(_SAMPLES, (times[-1] - times[0]) / _SAMPLES)
    else:
        weights = np.diff(times, append=end)
    counts = (weights > 0) & ((values > 0) | (level not in WINDOWS))
    return pl.DataFrame({"value": values[counts], "weight": weights[counts]})
