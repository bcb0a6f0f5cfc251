"""The bases of mobility models. A position is computed when it is asked for, and not ticked."""

import math
from typing import Any, ClassVar, Final

from mypy_extensions import mypyc_attr

from tickwire.components.model import Model, check_ready
from tickwire.components.overrides import is_under_way
from tickwire.components.param import ONCE_MADE, ONCE_STARTED, Param
from tickwire.components.state import set_fields
from tickwire.kernel.distributions import Constant, Distribution
from tickwire.kernel.errors import InputError, ParameterError
from tickwire.kernel.random import RandomStream
from tickwire.space.grid import check_position, distance

_MAX_EMPTY_LEGS: Final = 10_000


def start_param(default: Any, unit: str, meaning: str, **keywords: Any) -> Param:
    """Declare a parameter that only the start of a path reads."""
    return Param(default, unit, meaning, fixed=ONCE_STARTED, **keywords)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Mobility(Model):
    """Says where something is. After `advance(time)`, that is at `x`, `y` and `z`.

    Override `advance` if the position is a formula of the time; else subclass LegMobility. The
    path must not depend on when or how often it is asked for.
    """

    initial_x: float | None
    initial_y: float | None
    initial_z: float | None
    constraint_area_min_x: float
    constraint_area_min_y: float
    constraint_area_min_z: float
    constraint_area_max_x: float
    constraint_area_max_y: float
    constraint_area_max_z: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "initial_x": start_param(None, "m", "where it starts; by default anywhere in the area"),
        "initial_y": start_param(None, "m", "where it starts; by default anywhere in the area"),
        "initial_z": start_param(
            None, "m", "where it starts; by default anywhere in the area, or 0"
        ),
        "constraint_area_min_x": start_param(-math.inf, "m", "a wall of the area"),
        "constraint_area_min_y": start_param(-math.inf, "m", "a wall of the area"),
        "constraint_area_min_z": start_param(-math.inf, "m", "the floor of the area"),
        "constraint_area_max_x": start_param(math.inf, "m", "a wall of the area"),
        "constraint_area_max_y": start_param(math.inf, "m", "a wall of the area"),
        "constraint_area_max_z": start_param(math.inf, "m", "the ceiling of the area"),
    }

    def __init__(self, **parameters: Any) -> None:
        self.x: float = 0.0
        self.y: float = 0.0
        self.z: float = 0.0
        self.time: float = 0.0
        self._path: str = ""
        self._random: RandomStream | None = None
        self._follower: Any = None  # has `now`, and `_replan()` for when the path has changed
        super().__init__(**parameters)

    # Hooks

    def place(self) -> Any:
        """Set `x`, `y` and `z` to the start, and draw whatever is drawn once."""
        self.x = self._start_on("x", self.initial_x)
        self.y = self._start_on("y", self.initial_y)
        self.z = self._start_on("z", self.initial_z)

    def advance(self, time: float) -> Any:
        """Set `x`, `y` and `z` to the position at `time`, in seconds. Time never goes back."""

    def stays_within(self, radius: float, time: float) -> float:
        """After `advance(time)`: until when is it sure to stay within `radius` of here?"""
        return time

    def jump_to(self, x: float, y: float, z: float) -> Any:
        """Called when what it moves has been put elsewhere. A formula takes no notice."""

    # For its owner

    def begin(self, random: RandomStream, time: float = 0.0, path: str = "") -> None:
        """Take a stream of its own and go to the start. Errors name it by `path`."""
        if self._random is not None:
            hint = "Give each node a model of its own"
            raise InputError(f"this {type(self).__name__} moves something already", hint=hint)
        check_ready(self)
        self._path = path
        for axis in "xyz":
            low, high = self.walls(axis)
            if low > high:
                problem = f"must be {low:g}m or more, not {high:g}m"
                raise ParameterError(self._label(), f"constraint_area_max_{axis}", problem)
        self._random, self.time = random, time
        try:
            self.place()
            self.advance(time)
            check_position(self.x, self.y, self.z)
        except InputError:
            self._random = None
            raise

    def position(self, time: float) -> tuple[float, float, float]:
        self.advance(time)
        return self.x, self.y, self.z

    # For subclasses

    @property
    def random(self) -> RandomStream:
        if self._random is None:
            raise RuntimeError(f"this {type(self).__name__} moves nothing yet")
        return self._random

    def draw(self, parameter: str) -> float:
        """Draw a value of the volatile parameter of that name, and check its range."""
        distribution: Distribution = getattr(self, parameter)
        try:
            return self.parameters()[parameter].check_range(distribution.draw(self.random))
        except InputError as error:
            raise ParameterError(self._label(), parameter, error.cause, error.hint) from None

    def walls(self, axis: str) -> tuple[float, float]:
        """Return the area's lowest and highest "x", "y" or "z"."""
        if axis == "x":
            return self.constraint_area_min_x, self.constraint_area_max_x
        if axis == "y":
            return self.constraint_area_min_y, self.constraint_area_max_y
        return self.constraint_area_min_z, self.constraint_area_max_z

    def anywhere_on(self, axis: str) -> float:
        """Draw a coordinate in the area. With no floor and ceiling, z stays as it is."""
        low, high = finite_walls(self, axis)
        if math.isfinite(high - low):
            return self.random.uniform(low, high)
        if axis == "z":
            return min(max(self.z, low), high)
        raise ParameterError(
            self._label(),
            f"constraint_area_{'min' if math.isfinite(high) else 'max'}_{axis}",
            "needs a value, as a position is to be drawn in the area",
        )

    def _start_on(self, axis: str, given: float | None) -> float:
        if given is None:
            return self.anywhere_on(axis)
        low, high = self.walls(axis)
        if not low <= given <= high:
            problem = f"{given:g}m is outside the area, which is from {low:g}m to {high:g}m"
            raise ParameterError(self._label(), f"initial_{axis}", problem)
        return given

    def _label(self) -> str:
        return self._path or type(self).__name__

    def _is_fixed(self, when: str) -> bool:
        return when == ONCE_MADE or self._random is not None

    def _set_parameters(self, values: dict[str, Any]) -> None:
        if self._random is None:
            super()._set_parameters(values)
            return
        follower = self._follower
        self._change_course(values, self.time if follower is None else follower.now)
        if follower is not None:
            follower._replan()

    def _change_course(self, values: dict[str, Any], now: float) -> None:
        """Set parameters in mid-path, and go on from where it is at `now`."""
        if not is_under_way(self, "advance", "place"):
            self.advance(now)
        set_fields(self, values)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class LegMobility(Mobility):
    """Moves along straight legs at steady speeds, and bounces off the walls of the area.

    Override `next_leg`, and call one of `go_to`, `head`, `glide` and `rest` in it.
    A change of a parameter named `speed` applies at once to a leg of `go_to` or `head`.
    """

    def __init__(self, **parameters: Any) -> None:
        self.leg_end: float = -math.inf
        self._leg_start: float = 0.0
        self._from: tuple[float, float, float] = (0.0, 0.0, 0.0)
        self._velocity: tuple[float, float, float] = (0.0, 0.0, 0.0)
        self._direction: tuple[float, float, float] | None = None  # of a leg that has a speed
        self._way_left: float | None = None  # to the goal of `go_to`, as of `_leg_start`
        self._speed_scale: float = 1.0  # of the leg's speed to the parameter, as for km/h
        self._is_choosing_leg: bool = False
        super().__init__(**parameters)

    def next_leg(self) -> Any:
        """Called when a leg ends, with `time`, `x`, `y` and `z` as they are at that instant."""
        self.rest(math.inf)

    def glide(self, vx: float, vy: float, vz: float, duration: float) -> None:
        """Move at this velocity for `duration` seconds."""
        if not (duration >= 0.0 and math.isfinite(vx + vy + vz)):
            raise InputError(
                f"{self._label()}: a leg cannot last {duration:g}s at ({vx:g}, {vy:g}, {vz:g})mps"
            )
        self._from, self._velocity = (self.x, self.y, self.z), (vx, vy, vz)
        self._leg_start, self.leg_end = self.time, self.time + duration
        self._direction, self._way_left, self._speed_scale = None, None, 1.0

    def rest(self, duration: float) -> None:
        self.glide(0.0, 0.0, 0.0, duration)

    def head(self, heading: float, speed: float, duration: float, elevation: float = 0.0) -> None:
        """Move in a direction, in degrees from the x axis towards the y axis."""
        heading, elevation = math.radians(heading), math.radians(elevation)
        flat, up = math.cos(elevation), math.sin(elevation)
        x, y = math.cos(heading), math.sin(heading)
        self.glide(speed * flat * x, speed * flat * y, speed * up, duration)
        self._direction = (flat * x, flat * y, up)

    def go_to(self, x: float, y: float, z: float, speed: float) -> None:
        """Move to a place. At a speed of 0 it never gets there."""
        dx, dy, dz = x - self.x, y - self.y, z - self.z
        length = distance(dx, dy, dz)
        if length == 0.0 or speed == 0.0:
            self.rest(0.0 if length == 0.0 else math.inf)
        else:
            duration = length / speed
            self.glide(dx / duration, dy / duration, dz / duration, duration)
        if length > 0.0:
            self._direction, self._way_left = (dx / length, dy / length, dz / length), length

    def bounced(self, heading: float) -> float:
        """Return a heading as the walls have turned it during the leg so far."""
        elapsed = self.time - self._leg_start
        x = self._from[0] + self._velocity[0] * elapsed
        y = self._from[1] + self._velocity[1] * elapsed
        if _is_mirrored(x, self.constraint_area_min_x, self.constraint_area_max_x):
            heading = 180.0 - heading
        if _is_mirrored(y, self.constraint_area_min_y, self.constraint_area_max_y):
            heading = -heading
        return heading

    def advance(self, time: float) -> Any:
        if time < self.time:
            raise InputError(f"{self._label()} is at t={self.time:g}s, past t={time:g}s")
        empty_legs = 0
        while time >= self.leg_end:
            if self.leg_end >= self.time:  # else this is the first leg
                _follow_leg(self, self.leg_end)
            self._is_choosing_leg = True
            try:
                self.next_leg()
            finally:
                self._is_choosing_leg = False
            empty_legs = 0 if self.leg_end > self.time else empty_legs + 1
            if empty_legs > _MAX_EMPTY_LEGS:
                raise InputError(
                    f"{self._label()}: its legs take no time",
                    hint="Give it an area to move in; next_leg() must begin a leg or a rest",
                )
        _follow_leg(self, time)

    def jump_to(self, x: float, y: float, z: float) -> Any:
        _split_leg(self)
        self.x, self.y, self.z = self._from = x, y, z
        if self._follower is not None:
            self._follower._replan()

    def stays_within(self, radius: float, time: float) -> float:
        speed = distance(self._velocity[0], self._velocity[1], self._velocity[2])
        return self.leg_end if speed == 0.0 else min(self.leg_end, time + radius / speed)

    def _change_course(self, values: dict[str, Any], now: float) -> None:
        if self._is_choosing_leg or self.leg_end == -math.inf:  # the leg is yet to be chosen
            set_fields(self, values)
            return
        if not is_under_way(self, "advance"):
            self.advance(max(now, self.time))
        direction, (vx, vy, vz) = self._direction, self._velocity
        earlier = getattr(self, "speed", None)
        earlier = earlier.value if isinstance(earlier, Constant) else earlier
        set_fields(self, values)
        if direction is not None and "speed" in values:
            if isinstance(earlier, (int, float)) and earlier != 0:
                along = vx * direction[0] + vy * direction[1] + vz * direction[2]
                self._speed_scale = along / float(earlier)
            given = values["speed"]
            speed = self.draw("speed") if isinstance(given, Distribution) else float(given)
            speed *= self._speed_scale
            _split_leg(self)
            if self._way_left is not None:
                speed = abs(speed)
                self.leg_end = self.time + self._way_left / speed if speed else math.inf
            self._velocity = (direction[0] * speed, direction[1] * speed, direction[2] * speed)
        elif values and self.leg_end == math.inf and self._way_left is None:
            self.leg_end = self.time  # or the change would never be looked at


def finite_walls(model: Mobility, axis: str) -> tuple[float, float]:
    """An area with only its far sides given begins at the origin, if it needs a beginning."""
    low, high = model.walls(axis)
    if axis != "z" and low == -math.inf and 0.0 <= high < math.inf:
        set_fields(model, {f"constraint_area_min_{axis}": 0.0})
    return model.walls(axis)


def refuse_start(model: Mobility, axes: str, hint: str) -> None:
    """For a model that chooses its own start."""
    for axis in axes:
        if getattr(model, f"initial_{axis}") is not None:
            raise ParameterError(model._label(), f"initial_{axis}", "cannot be chosen", hint)


def _split_leg(model: LegMobility) -> None:
    """Make the rest of the leg start now. Its line stays unfolded, so walls mirror it as before."""
    x, y, z = model._from
    vx, vy, vz = model._velocity
    elapsed = model.time - model._leg_start
    model._from = (x + vx * elapsed, y + vy * elapsed, z + vz * elapsed)
    model._leg_start = model.time
    if model._way_left is not None:
        model._way_left = max(0.0, model._way_left - distance(vx, vy, vz) * elapsed)


def _follow_leg(model: LegMobility, time: float) -> None:
    x, y, z = model._from
    vx, vy, vz = model._velocity
    elapsed, model.time = time - model._leg_start, time
    model.x = reflect(x + vx * elapsed, model.constraint_area_min_x, model.constraint_area_max_x)
    model.y = reflect(y + vy * elapsed, model.constraint_area_min_y, model.constraint_area_max_y)
    model.z = reflect(z + vz * elapsed, model.constraint_area_min_z, model.constraint_area_max_z)


def reflect(value: float, low: float, high: float) -> float:
    """Fold a coordinate in between two walls, as bouncing off them does."""
    if low <= value <= high:
        return value
    width = high - low
    if math.isinf(width):
        return 2.0 * (low if value < low else high) - value
    if width == 0.0:
        return low
    return max(low, high - abs((value - low) % (2.0 * width) - width))


def _is_mirrored(value: float, low: float, high: float) -> bool:
    width = high - low
    if low <= value <= high or width == 0.0:
        return False
    return math.isinf(width) or (value - low) % (2.0 * width) > width
