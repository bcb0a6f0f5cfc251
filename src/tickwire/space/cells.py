"""A hash table of cubic cells, each holding its points unboxed and side by side."""

import math
from typing import Any, Final

from librt.vecs import append, pop, vec
from mypy_extensions import i64, mypyc_attr

REACHES: Final = 1  # the searcher reaches the point found
IS_REACHED: Final = 2  # the point found reaches the searcher
FLAG_BITS: Final = 2

# An entry is x, y, z, reach and the point's number.
_ENTRY: Final = 5
_FIRST_BUCKETS: Final = 8
_ROUNDING_MARGIN: Final = 1.000001
_PRIME: Final = 2**31 - 1


def _floor(value: float) -> i64:
    whole = i64(value)
    return whole - 1 if float(whole) > value else whole


def _row_start(row: i64, layer: i64) -> i64:
    """Scatter the rows over the table. The cells of one row are neighbours in it."""
    mixed = ((row & _PRIME) * 1_103_515_245 + (layer & _PRIME) * 1_664_525_019) % _PRIME
    return mixed ^ (mixed >> 15)


@mypyc_attr(serializable=True)
class Cells:
    """Finds the points near a place, for distances of up to about a cell's side."""

    def __init__(self, side: float) -> None:
        self.count: i64 = 0
        self._per_side: float = 1.0 / side
        self._buckets: vec[vec[float]] = vec[vec[float]]([vec[float]()] * _FIRST_BUCKETS)
        self._places: vec[i64] = vec[i64]()  # for each point, its bucket and its offset there
        # A flat world has one layer of cells, and a search need not look above or below it.
        self._lowest: float = math.inf
        self._highest: float = -math.inf

    def add(self, point: i64, x: float, y: float, z: float, reach: float) -> None:
        if self.count >= len(self._buckets):
            self._double()
        while len(self._places) <= 2 * point:
            self._places = append(append(self._places, 0), 0)
        self.count += 1
        self._put(self._bucket_at(x, y, z), point, x, y, z, reach)

    def move(self, point: i64, x: float, y: float, z: float) -> None:
        index, offset = self._places[2 * point], self._places[2 * point + 1]
        bucket, target = self._buckets[index], self._bucket_at(x, y, z)
        if target == index:
            bucket[offset], bucket[offset + 1], bucket[offset + 2] = x, y, z
        else:
            reach = bucket[offset + 3]
            self._take_out(point)
            self._put(target, point, x, y, z, reach)

    def remove(self, point: i64) -> None:
        self.count -= 1
        self._take_out(point)

    def search(
        self, found: vec[i64], point: i64, x: float, y: float, z: float, reach: float, span: float
    ) -> vec[i64]:
        """Append the other points within `span` that reach this place or that it reaches.

        Each is given as its number, followed by FLAG_BITS bits that say which of the two holds.
        """
        if self.count == 0:
            return found
        span *= _ROUNDING_MARGIN
        scale, mask, span_squared = self._per_side, i64(len(self._buckets)) - 1, span * span
        first_column, last_column = _floor((x - span) * scale), _floor((x + span) * scale)
        first_row, last_row = _floor((y - span) * scale), _floor((y + span) * scale)
        first_layer = _floor(max(z - span, self._lowest) * scale)
        last_layer = _floor(min(z + span, self._highest) * scale)
        for layer in range(first_layer, last_layer + 1):
            for row in range(first_row, last_row + 1):
                start = _row_start(row, layer)
                for column in range(first_column, last_column + 1):
                    bucket = self._buckets[(start + column) & mask]
                    for at in range(i64(0), i64(len(bucket)), _ENTRY):
                        dx, dy, dz = bucket[at] - x, bucket[at + 1] - y, bucket[at + 2] - z
                        squared = dx * dx + dy * dy + dz * dz
                        if squared > span_squared:
                            continue
                        other, distance = i64(bucket[at + 4]), math.sqrt(squared)
                        flags: i64 = REACHES if distance <= reach else 0
                        if distance <= bucket[at + 3]:
                            flags |= IS_REACHED
                        # Two rows may share a bucket, and a point must be found only once.
                        if (
                            flags != 0
                            and other != point
                            and _floor(bucket[at + 1] * scale) == row
                            and _floor(bucket[at + 2] * scale) == layer
                        ):
                            found = append(found, other << FLAG_BITS | flags)
        return found

    def _bucket_at(self, x: float, y: float, z: float) -> i64:
        if z < self._lowest:
            self._lowest = z
        if z > self._highest:
            self._highest = z
        scale = self._per_side
        start = _row_start(_floor(y * scale), _floor(z * scale))
        return (start + _floor(x * scale)) & (i64(len(self._buckets)) - 1)

    def _put(self, index: i64, point: i64, x: float, y: float, z: float, reach: float) -> None:
        bucket = self._buckets[index]
        self._places[2 * point], self._places[2 * point + 1] = index, len(bucket)
        bucket = append(append(append(bucket, x), y), z)
        self._buckets[index] = append(append(bucket, reach), float(point))

    def _take_out(self, point: i64) -> None:
        """Fill the point's place with the bucket's last entry."""
        index, offset = self._places[2 * point], self._places[2 * point + 1]
        bucket = self._buckets[index]
        self._places[2 * i64(bucket[-1]) + 1] = offset
        for field in range(offset + _ENTRY - 1, offset - 1, -1):
            bucket[field] = bucket[-1]
            bucket, _ = pop(bucket)
        self._buckets[index] = bucket if len(bucket) else vec[float]()

    def _double(self) -> None:
        old = self._buckets
        self._buckets = vec[vec[float]]([vec[float]()] * (2 * len(old)))
        for bucket in old:
            for at in range(i64(0), i64(len(bucket)), _ENTRY):
                x, y, z = bucket[at], bucket[at + 1], bucket[at + 2]
                self._put(self._bucket_at(x, y, z), i64(bucket[at + 4]), x, y, z, bucket[at + 3])

    def __getstate__(self) -> tuple[Any, ...]:
        buckets = [list(bucket) for bucket in self._buckets]
        return self.count, self._per_side, self._lowest, self._highest, buckets, list(self._places)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.count, self._per_side, self._lowest, self._highest, buckets, places = state
        self._buckets = vec[vec[float]]([vec[float](bucket) for bucket in buckets])
        self._places = vec[i64](places)
