"""The usual mobility models. None has acceleration, or avoids obstacles or other nodes."""

import math
from typing import Any, ClassVar

from mypy_extensions import mypyc_attr

from tickwire.components.param import Param
from tickwire.kernel.distributions import Distribution
from tickwire.space.mobility import LegMobility, Mobility, reflect, refuse_start, start_param


def _angle_or_any(model: Mobility, degrees: float | None) -> float:
    return model.random.uniform(0.0, 360.0) if degrees is None else degrees


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class StationaryMobility(LegMobility):
    """Stays where it starts."""


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class LinearMobility(LegMobility):
    """Goes straight on, and bounces off the walls."""

    speed: float
    initial_movement_heading: float | None
    initial_movement_elevation: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "speed": Param(0.0, "mps", "its speed"),
        "initial_movement_heading": start_param(
            None, "deg", "0 is along x, 90 along y; by default any"
        ),
        "initial_movement_elevation": start_param(0.0, "deg", "90 is along z"),
    }

    def next_leg(self) -> Any:
        heading = _angle_or_any(self, self.initial_movement_heading)
        self.head(heading, self.speed, math.inf, self.initial_movement_elevation)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class RandomWaypointMobility(LegMobility):
    """Goes to a random place in the area, waits, and does so again."""

    speed: Distribution
    wait_time: Distribution
    PARAMS: ClassVar[dict[str, Param]] = {
        "speed": Param(2.0, "mps", "its speed on a leg", volatile=True, minimum=0.0),
        "wait_time": Param(0.0, "s", "its rest after a leg", volatile=True, minimum=0.0),
    }

    def __init__(self, **parameters: Any) -> None:
        self._has_arrived: bool = False
        super().__init__(**parameters)

    def next_leg(self) -> Any:
        if self._has_arrived:
            self.rest(self.draw("wait_time"))
        else:
            x, y, z = self.anywhere_on("x"), self.anywhere_on("y"), self.anywhere_on("z")
            self.go_to(x, y, z, self.draw("speed"))
        self._has_arrived = not self._has_arrived


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class RandomWalkMobility(LegMobility):
    """Takes a random direction in the plane at intervals, and bounces off the walls."""

    speed: Distribution
    change_interval: Distribution
    PARAMS: ClassVar[dict[str, Param]] = {
        "speed": Param(2.0, "mps", "its speed on a leg", volatile=True, minimum=0.0),
        "change_interval": Param(1.0, "s", "how long a leg lasts", volatile=True, minimum=0.0),
    }

    def next_leg(self) -> Any:
        self.head(self.random.uniform(0.0, 360.0), self.draw("speed"), self.draw("change_interval"))


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class GaussMarkovMobility(LegMobility):
    """Lets its speed and heading drift about their means. Near a wall the mean heading is away."""

    alpha: float
    speed: float
    speed_std_dev: float
    angle: float | None
    angle_std_dev: float
    margin: float
    update_interval: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "alpha": Param(0.5, "", "its memory: 0 is none, 1 goes straight", minimum=0.0, maximum=1.0),
        "speed": Param(unit="mps", meaning="its mean speed"),
        "speed_std_dev": Param(0.0, "mps", "the spread of its speed", minimum=0.0),
        "angle": start_param(None, "deg", "its first mean heading; by default any"),
        "angle_std_dev": Param(0.0, "deg", "the spread of its heading", minimum=0.0),
        "margin": Param(0.0, "m", "how near to a wall it turns away", minimum=0.0),
        "update_interval": Param(0.1, "s", "how long a leg lasts", minimum=1e-9),
    }

    def __init__(self, **parameters: Any) -> None:
        self._speed: float = 0.0
        self._heading: float = 0.0
        self._mean_heading: float = 0.0
        super().__init__(**parameters)

    def place(self) -> Any:
        super().place()
        self._speed = self.speed
        self._heading = self._mean_heading = _angle_or_any(self, self.angle)

    def next_leg(self) -> Any:
        heading = self._heading
        if self.leg_end == self.time:
            heading, self._mean_heading = self.bounced(heading), self.bounced(self._mean_heading)
        away_x, away_y = self._away_from_wall("x", self.x), self._away_from_wall("y", self.y)
        if away_x != 0.0 or away_y != 0.0:
            inwards = math.degrees(math.atan2(away_y, away_x))
            self._mean_heading = heading + (inwards - heading + 180.0) % 360.0 - 180.0
        self._speed = self._drift(self._speed, self.speed, self.speed_std_dev)
        self._heading = self._drift(heading, self._mean_heading, self.angle_std_dev)
        self.head(self._heading, self._speed, self.update_interval)

    def _change_course(self, values: dict[str, Any], now: float) -> None:
        earlier = self.speed
        super()._change_course(values, now)
        if self.speed != earlier:
            self._speed = self.speed

    def _drift(self, value: float, mean: float, spread: float) -> float:
        alpha = self.alpha
        noise = math.sqrt(1.0 - alpha * alpha) * self.random.normal(0.0, spread)
        return alpha * value + (1.0 - alpha) * mean + noise

    def _away_from_wall(self, axis: str, value: float) -> float:
        low, high = self.walls(axis)
        return 1.0 if value < low + self.margin else -1.0 if value > high - self.margin else 0.0


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class CircleMobility(Mobility):
    """Goes round a circle. A part of it that is outside the area is mirrored in."""

    cx: float
    cy: float
    cz: float
    r: float
    speed: float
    start_angle: float | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "cx": Param(unit="m", meaning="the centre"),
        "cy": Param(unit="m", meaning="the centre"),
        "cz": Param(0.0, "m", "the centre"),
        "r": Param(unit="m", meaning="the radius", minimum=1e-9),
        "speed": Param(0.0, "mps", "its speed; above 0, its angle grows"),
        "start_angle": start_param(None, "deg", "where it starts; by default anywhere"),
    }

    def __init__(self, **parameters: Any) -> None:
        self._angle_at_zero: float = 0.0
        super().__init__(**parameters)

    def place(self) -> Any:
        start = math.radians(_angle_or_any(self, self.start_angle))
        self._angle_at_zero = start - self.speed / self.r * self.time

    def advance(self, time: float) -> Any:
        angle, self.time = self._angle_at_zero + self.speed / self.r * time, time
        x, y = self.cx + self.r * math.cos(angle), self.cy + self.r * math.sin(angle)
        self.x = reflect(x, self.constraint_area_min_x, self.constraint_area_max_x)
        self.y = reflect(y, self.constraint_area_min_y, self.constraint_area_max_y)
        self.z = self.cz

    def stays_within(self, radius: float, time: float) -> float:
        if self.speed == 0.0 or radius >= 2.0 * self.r:
            return math.inf
        return time + radius / abs(self.speed)

    def _check_parameters(self) -> None:
        refuse_start(self, "xyz", "Set start_angle")

    def _change_course(self, values: dict[str, Any], now: float) -> None:
        angle = self._angle_at_zero + self.speed / self.r * now
        super()._change_course(values, now)
        self._angle_at_zero = angle - self.speed / self.r * now
