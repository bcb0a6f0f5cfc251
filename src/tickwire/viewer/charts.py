"""Every series of a run, thinned to a fixed size for the charts."""

from typing import Any

import numpy as np

from tickwire.results.series import SeriesStore
from tickwire.stats.recorder import LINEAR_SERIES, Chunk, Label, Recorder

_MOST_SPANS = 512
_FEWEST_SPANS = 16
_MOST_CELLS = 1_000_000


class Charts(SeriesStore):
    """Keeps the least, the most and the last value of each series in equal spans of time.

    When time outgrows the spans, or there are too many series, neighbouring spans merge. It stands
    in for a simulation's store, and passes the rows on to `kept` if there is one.
    """

    def __init__(self, recorder: Recorder, kept: SeriesStore | None) -> None:
        super().__init__()
        self._recorder, self._kept = recorder, kept
        self._shift = 0  # a span is 2**shift ticks
        self._cells = np.full((3, 0, _MOST_SPANS), np.nan)  # least, most, last; series; span

    def add(self, chunk: Chunk) -> None:
        if self._kept is not None:
            self._kept.add(chunk)
        self._enter(chunk)

    def _enter(self, chunk: Chunk) -> None:
        if not chunk.series:
            return
        series, ticks = np.frombuffer(chunk.series, np.int64), np.frombuffer(chunk.ticks, np.int64)
        values = np.frombuffer(chunk.values, np.float64)
        self._make_room(len(self._recorder.series), int(ticks.max()))
        places = series * self._cells.shape[2] + (ticks >> self._shift)
        least, most, last = self._cells.reshape(3, -1)
        np.fmin.at(least, places, values)
        np.fmax.at(most, places, values)
        last[places] = values

    def names(self) -> dict[str, int]:
        """Return the number of each series that has a value, by name. Those that vary are first."""
        self.add(self._recorder.drain())
        self._enter(self._recorder.unwritten())
        least, most = np.fmin.reduce(self._cells[0], 1), np.fmax.reduce(self._cells[1], 1)
        numbers = np.flatnonzero(least < most).tolist() + np.flatnonzero(least == most).tolist()
        return {_name(self._recorder.series[number]): number for number in numbers}

    def chart(self, number: int) -> dict[str, Any]:
        label, cells = self._recorder.series[number], self._cells[:, number]
        span = self._recorder.scheduler.scale.seconds(1 << self._shift)
        (filled,) = np.isfinite(cells).all(axis=0).nonzero()
        if label.name in LINEAR_SERIES and len(filled):
            filled, cells = np.arange(filled[0], filled[-1] + 1), _joined(cells, filled)
        points = np.column_stack([filled * span, cells[:, filled].T]).tolist()
        return {"name": _name(label), "unit": label.unit, "span": span, "points": points}

    def _make_room(self, series: int, tick: int) -> None:
        while series * self._cells.shape[2] > _MOST_CELLS and self._cells.shape[2] > _FEWEST_SPANS:
            self._cells = self._merged()
        _, rows, spans = self._cells.shape
        while tick >> self._shift >= spans:
            if rows:
                self._cells[:, :, : spans // 2] = self._merged()
                self._cells[:, :, spans // 2 :] = np.nan
            else:
                self._shift += 1
        if series > rows:
            added = np.full((3, max(series - rows, rows // 4), spans), np.nan)
            self._cells = np.concatenate([self._cells, added], axis=1)

    def _merged(self) -> Any:
        self._shift += 1
        early, late = self._cells[:, :, ::2], self._cells[:, :, 1::2]
        last = np.where(np.isnan(late[2]), early[2], late[2])
        return np.stack([np.fmin(early[0], late[0]), np.fmax(early[1], late[1]), last])


def _joined(cells: Any, filled: Any) -> Any:
    """Fill empty spans with lines, from one span's last value to the next one's nearest."""
    least, most, last = cells[:, filled]
    first = np.clip(np.roll(last, 1), least, most)
    places, values = np.column_stack([filled - 0.1, filled]), np.column_stack([first, last])
    between = np.interp(np.arange(cells.shape[1]), places.ravel(), values.ravel())
    return np.where(np.isnan(cells), between, cells)


def _name(label: Label) -> str:
    return f"{label.component} {label.name}"
