"""Movement along the waypoints of a BonnMotion trace."""

# Not compiled: a leg is planned only once for each waypoint.

import math
from functools import lru_cache
from pathlib import Path
from typing import Any, Final

from tickwire.components.param import ONCE_STARTED, Param
from tickwire.kernel.errors import InputError, ParameterError, Place
from tickwire.kernel.files import read_text
from tickwire.space.mobility import LegMobility, refuse_start

Waypoint = tuple[float, float, float, float]

_LARGEST_FILE: Final = 256 * 2**20  # unpacked


class BonnMotionMobility(LegMobility):
    """Follows one line of a file of "t x y" groups, and rests before the first and after the last.

    Empty lines and comments do not count, and the heading #3D stands for `is_3d`. The file is read
    when the model is made.
    """

    trace_file: Any = Param(
        ..., "", "the path of the .movements or .movements.gz file", fixed=ONCE_STARTED
    )
    node_id: Any = Param(..., "", "which line, from 0", kind=int, minimum=0, fixed=ONCE_STARTED)
    is_3d: Any = Param(False, "", 'whether the groups are "t x y z"', fixed=ONCE_STARTED)

    def _check_parameters(self) -> None:
        refuse_start(self, "xyz", "The trace gives the start")
        lines, is_marked_3d = _lines(self._file())
        if self.node_id >= len(lines):
            problem = f"{self.trace_file} has lines for {len(lines)} nodes only"
            raise ParameterError(self._label(), "node_id", problem)
        number, text = lines[self.node_id]
        self._line = Place(str(self.trace_file), number)
        self._waypoints = _waypoints(text, 4 if self.is_3d or is_marked_3d else 3, self._line)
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
def _lines(file: tuple[Path, int, int]) -> tuple[list[tuple[int, str]], bool]:
    """Return the nodes' lines with their numbers, and whether the heading says 3-D."""
    text = read_text(file[0], limit=_LARGEST_FILE, comment="#.*")
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    is_3d = any(line.upper() == "#3D" for _, line in lines if len(line) == 3)
    return [(number, line) for number, line in lines if line and line[0] != "#"], is_3d


def _waypoints(text: str, width: int, place: Place) -> list[Waypoint]:
    shape = f'Write groups of "{"t x y z"[: 2 * width - 1]}"'
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError as error:
        raise InputError(str(error), place, shape) from None
    if len(numbers) == 1:
        problem = "a node's line has one number only, as in a trace of DisasterArea"
        raise InputError(problem, place, f"{shape}, and switch nodes off with faults")
    if len(numbers) % width or not all(map(math.isfinite, numbers)):
        raise InputError(f"needs whole groups of {width} finite numbers", place, shape)
    heights = numbers[3::width] if width == 4 else [0.0] * (len(numbers) // width)
    times = numbers[::width]
    if times != sorted(times) or times[0] < 0:
        raise InputError("the times go backwards", place, shape)
    return list(zip(times, numbers[1::width], numbers[2::width], heights, strict=True))
