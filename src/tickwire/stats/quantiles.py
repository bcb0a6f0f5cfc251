"""Quantiles of any number of positive values, in little memory."""

import math
from typing import Any, Final

from librt.vecs import extend, vec
from mypy_extensions import i64, mypyc_attr

_BUCKETS_PER_E_FOLD: Final = 128.0  # so a bucket is under 0.8% wide


@mypyc_attr(serializable=True)
class Quantiles:
    """A histogram on a logarithmic scale, which spans only the values seen.

    A quantile is the mean of its bucket: within 0.8% always, and exact if they are all equal.
    """

    def __init__(self) -> None:
        self._first: i64 = 0
        self._cells: vec[float] = vec[float]()  # a count and a sum for each bucket

    def add(self, value: i64) -> None:
        bucket = i64(math.log(float(value) + 1.0) * _BUCKETS_PER_E_FOLD)
        if not 0 <= 2 * (bucket - self._first) < len(self._cells):
            self._reach(bucket)
        cell = 2 * (bucket - self._first)
        self._cells[cell] += 1.0
        self._cells[cell + 1] += float(value)

    def at(self, share: float) -> float:
        """Return the least value that `share` of all values do not exceed. There must be one."""
        cells = self._cells
        total = 0.0
        for cell in range(0, len(cells), 2):
            total += cells[cell]
        cell, seen = 0, cells[0]
        while seen < share * total or not cells[cell]:
            cell += 2
            seen += cells[cell]
        return cells[cell + 1] / cells[cell]

    def _reach(self, bucket: i64) -> None:
        if len(self._cells) == 0:
            self._first = bucket
        if bucket < self._first:
            self._cells = extend(vec[float]([0.0] * (2 * (self._first - bucket))), self._cells)
            self._first = bucket
        else:
            missing = 2 * (bucket - self._first + 1) - len(self._cells)
            self._cells = extend(self._cells, [0.0] * missing)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._first, list(self._cells)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._first, self._cells = state[0], vec[float](state[1])
