"""Movement along the waypoints of a BonnMotion trace."""

# Not compiled: a leg is planned only once for each waypoint.

import math
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from tickwire.components.param import Param
from tickwire.kernel.errors import InputError, ParameterError, Place
from tickwire.space.mobility import LegMobility
from tickwire.space.patterns import refuse_start

Waypoint = tuple[float, float, float, float]


class BonnMotionMobility(LegMobility):
    """Follows one line of a file of "t x y" groups, and rests before the first and after the last.

    Empty lines do not count. The file is read when the model is made.
    """

    trace_file: Any = Param(..., "", "the path of the .movements file")
    node_id: Any = Param(..., "", "which line, from 0", kind=int, minimum=0)
    is_3d: Any = Param(False, "", 'whether the groups are "t x y z"')

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        refuse_start(self, "xyz", "The trace gives the start")
        lines = _lines(self._file())
        if self.node_id >= len(lines):
            problem = f"{self.trace_file} has lines for {len(lines)} nodes only"
            raise ParameterError(self._label(), "node_id", problem)
        number, text = lines[self.node_id]
        self._line = Place(str(self.trace_file), number)
        self._waypoints = _waypoints(text, 4 if self.is_3d else 3, self._line)
        self._next = 0

    def place(self) -> None:
        for waypoint in self._waypoints:
            for axis, value in zip("xyz", waypoint[1:], strict=True):
                low, high = self.walls(axis)
                if not low <= value <= high:
                    problem = f"{axis}={value:g}m is outside the area, {low:g}m to {high:g}m"
                    raise InputError(problem, self._line, "Widen the constraint area")
        start, self.x, self.y, self.z = self._waypoints[0]
        self.time = min(self.time, start)  # one that joins late catches up

    def next_leg(self) -> None:
        if self._next == len(self._waypoints):
            self.rest(math.inf)
            return
        time, x, y, z = self._waypoints[self._next]
        self._next += 1
        duration = time - self.time
        if duration > 0:
            self.glide(
                (x - self.x) / duration, (y - self.y) / duration, (z - self.z) / duration, duration
            )
        else:
            self.x, self.y, self.z = x, y, z
            self.rest(0)

    def _file(self) -> tuple[Path, int, int]:
        try:
            path = Path(self.trace_file).resolve()
            status = path.stat()
        except (OSError, TypeError, ValueError) as error:
            problem = f"cannot read {self.trace_file}: {getattr(error, 'strerror', error)}"
            raise ParameterError(self._label(), "trace_file", problem) from None
        return path, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=1)  # every node of a scenario reads the same file
def _lines(file: tuple[Path, int, int]) -> list[tuple[int, str]]:
    try:
        text = file[0].read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        problem = os.strerror(error.errno or 0) if isinstance(error, OSError) else "not UTF-8 text"
        hint = "Give an uncompressed .movements file"
        raise InputError(f"cannot be read: {problem}", Place(str(file[0])), hint) from None
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _waypoints(text: str, width: int, place: Place) -> list[Waypoint]:
    shape = f'Write groups of "{"t x y z"[: 2 * width - 1]}"'
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError as error:
        raise InputError(str(error), place, shape) from None
    if len(numbers) % width or not all(map(math.isfinite, numbers)):
        raise InputError(f"needs whole groups of {width} finite numbers", place, shape)
    heights = numbers[3::width] if width == 4 else [0.0] * (len(numbers) // width)
    times = numbers[::width]
    if times != sorted(times) or times[0] < 0:
        raise InputError("the times go backwards", place, shape)
    return list(zip(times, numbers[1::width], numbers[2::width], heights, strict=True))
