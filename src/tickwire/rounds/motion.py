"""Moves the nodes that have a mobility model."""

import math
from typing import TYPE_CHECKING

from mypy_extensions import mypyc_attr

from tickwire.components.calls import blame
from tickwire.components.state import set_fields
from tickwire.kernel.random import RandomStream
from tickwire.rounds.node import Node, place
from tickwire.space.mobility import LegMobility, Mobility

if TYPE_CHECKING:
    from tickwire.rounds.clock import Clock


@mypyc_attr(serializable=True)
class Motion:
    def __init__(self, clock: Clock) -> None:
        self.movers: dict[int, Node] = {}  # by slot
        self._clock: Clock = clock

    def begin(self, model: Mobility, path: str, x: float, y: float, z: float) -> None:
        """Start a model at a node's place. One that bounces and has no walls gets the area's."""
        clock = self._clock
        if model._random is None:
            for axis, start, side in (("x", x, clock.width), ("y", y, clock.height), ("z", z, 0.0)):
                low, high = model.walls(axis)
                if isinstance(model, LegMobility) and side and low == -math.inf == -high:
                    low, high = min(0.0, start), max(side, start)
                    walls = {
                        f"constraint_area_min_{axis}": low,
                        f"constraint_area_max_{axis}": high,
                    }
                    set_fields(model, walls)
                if getattr(model, f"initial_{axis}") is None and low <= start <= high:
                    set_fields(model, {f"initial_{axis}": float(start)})
        # The time is in the stream's name, or a node's second model would repeat its first.
        stream = RandomStream(clock.world.seed, f"{path}.mobility/{clock.world.scheduler.now}")
        model.begin(stream, clock.now, f"{path}.mobility")

    def change(self, node: Node, model: Mobility | None) -> None:
        if model is None:
            node._mobility = None
            self.movers.pop(node._slot, None)
        else:
            self.begin(model, node._scope.path, node._x, node._y, node._z)
            self.follow(node, model)

    def follow(self, node: Node, model: Mobility) -> None:
        node._mobility = model
        self.movers[node._slot] = node
        _catch_up(node, model)

    def advance(self) -> None:
        if self.movers:
            now = self._clock.now
            for node in list(self.movers.values()):
                model = node._mobility
                if model is not None and not node._is_removed:
                    try:
                        model.advance(now)
                    except Exception as error:
                        blame(node, error)
                        raise
                    _catch_up(node, model)


def _catch_up(node: Node, model: Mobility) -> None:
    if model.x != node._x or model.y != node._y or model.z != node._z:
        place(node, model.x, model.y, model.z)
