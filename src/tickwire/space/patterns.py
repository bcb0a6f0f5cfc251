"""More mobility models: a drifting mass, a lap of the area, and a place on a grid."""

import math
from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.param import Param
from tickwire.kernel.distributions import Distribution
from tickwire.kernel.errors import ParameterError
from tickwire.space.mobility import LegMobility, Mobility, finite_walls, refuse_start, start_param


def _span(model: Mobility, axis: str) -> float:
    low, high = finite_walls(model, axis)
    if not math.isfinite(high - low):
        name = f"constraint_area_{'max' if math.isfinite(low) else 'min'}_{axis}"
        raise ParameterError(model._label(), name, "needs a value, as the area sets the positions")
    return high - low


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class MassMobility(LegMobility):
    """Turns a little and takes a new speed at intervals, in the plane. Bounces off the walls."""

    change_interval: Distribution
    angle_delta: Distribution
    speed: Distribution
    initial_movement_heading: float | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "change_interval": Param(..., "s", "how long a leg lasts", volatile=True, minimum=0.0),
        "angle_delta": Param(..., "deg", "its turn before each leg", volatile=True),
        "speed": Param(..., "mps", "its speed on a leg", volatile=True),
        "initial_movement_heading": start_param(
            None, "deg", "0 is along x, 90 along y; by default any"
        ),
    }

    def __init__(self, **parameters: Any) -> None:
        self._heading: float = 0.0
        super().__init__(**parameters)

    def place(self) -> Any:
        super().place()
        heading = self.initial_movement_heading
        self._heading = self.random.uniform(0.0, 360.0) if heading is None else heading

    def next_leg(self) -> Any:
        heading = self.bounced(self._heading) if self.leg_end == self.time else self._heading
        self._heading = heading + self.draw("angle_delta")
        self.head(self._heading, self.draw("speed"), self.draw("change_interval"))


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class RectangleMobility(Mobility):
    """Goes round along the walls of the area."""

    start_pos: float
    speed: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "start_pos": start_param(
            0.0, "", "0 is the lowest x and y, 1 the next corner along x, up to 4"
        ),
        "speed": Param(..., "mps", "its speed; below 0 it goes the other way"),
    }

    def __init__(self, **parameters: Any) -> None:
        self._distance_at_zero: float = 0.0
        super().__init__(**parameters)

    def place(self) -> Any:
        width, height, side = _span(self, "x"), _span(self, "y"), self.start_pos % 4.0
        sides = [width, height, width, height]
        along = sum(sides[: int(side)]) + side % 1.0 * sides[int(side) % 4]
        self._distance_at_zero = along - self.speed * self.time
        self.z = self._start_on("z", self.initial_z)

    def advance(self, time: float) -> Any:
        width = self.constraint_area_max_x - self.constraint_area_min_x
        height = self.constraint_area_max_y - self.constraint_area_min_y
        half, self.time = width + height, time
        along = (self._distance_at_zero + self.speed * time) % (2.0 * half) if half else 0.0
        x = min(along, width) - min(max(along - half, 0.0), width)
        y = min(max(along - width, 0.0), height) - max(along - half - width, 0.0)
        self.x, self.y = self.constraint_area_min_x + x, self.constraint_area_min_y + y

    def stays_within(self, radius: float, time: float) -> float:
        return time + radius / abs(self.speed) if self.speed else math.inf

    def _check_parameters(self) -> None:
        refuse_start(self, "xy", "Set start_pos")

    def _change_course(self, values: dict[str, Any], now: float) -> None:
        along = self._distance_at_zero + self.speed * now
        super()._change_course(values, now)
        self._distance_at_zero = along - self.speed * now


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class StaticGridMobility(LegMobility):
    """Stands in the middle of one cell of a grid. Cells are numbered along x first."""

    index: i64
    num_hosts: i64
    margin_x: float
    margin_y: float
    columns: int | None
    rows: int | None
    separation_x: float | None
    separation_y: float | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "index": start_param(..., "", "the number of its cell, from 0", kind=int, minimum=0),
        "num_hosts": start_param(..., "", "how many cells are needed", kind=int, minimum=1),
        "margin_x": start_param(0, "m", "the room between the grid and the walls", minimum=0),
        "margin_y": start_param(0, "m", "the room between the grid and the walls", minimum=0),
        "columns": start_param(
            None, "", "by default, what makes cells square", kind=int, minimum=1
        ),
        "rows": start_param(None, "", "by default, as many as are needed", kind=int, minimum=1),
        "separation_x": start_param(
            None, "m", "a cell's width; by default the grid fills the area"
        ),
        "separation_y": start_param(
            None, "m", "a cell's height; by default the grid fills the area"
        ),
    }

    def _check_parameters(self) -> None:
        refuse_start(self, "xy", "Set index")

    def place(self) -> Any:
        count = int(self.num_hosts)
        columns = self.columns or self._square_columns()
        rows = self.rows or -(-count // columns)
        if max(count, int(self.index) + 1) > rows * columns:
            problem = f"the grid has only {rows * columns} cells"
            name = "num_hosts" if count > rows * columns else "index"
            raise ParameterError(self._label(), name, problem)
        row, column = divmod(int(self.index), columns)
        self.x = self._middle("x", self.margin_x, self.separation_x, column, columns)
        self.y = self._middle("y", self.margin_y, self.separation_y, row, rows)
        self.z = self._start_on("z", self.initial_z or 0.0)

    def _square_columns(self) -> int:
        width = _span(self, "x") - 2.0 * self.margin_x
        height = _span(self, "y") - 2.0 * self.margin_y
        if width <= 0.0 or height <= 0.0:
            name = "margin_x" if width <= 0.0 else "margin_y"
            raise ParameterError(self._label(), name, "leaves no room for the grid")
        return math.ceil(math.sqrt(float(self.num_hosts) * width / height))

    def _middle(self, axis: str, margin: float, size: float | None, at: int, cells: int) -> float:
        low = self.walls(axis)[0]
        if size is None:
            size = (_span(self, axis) - 2.0 * margin) / cells
        return self._start_on(
            axis, (low if math.isfinite(low) else 0.0) + margin + (at + 0.5) * size
        )
