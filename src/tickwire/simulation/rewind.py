"""Takes a whole simulation back to just before it was initialized."""

from typing import Any

from mypy_extensions import mypyc_attr

from tickwire.components.beginnings import (
    MAX_COMPONENTS,
    MAX_ITEMS,
    NOT_REMEMBERED_HINT,
)
from tickwire.components.port import Tap
from tickwire.components.port_table import ports_of
from tickwire.components.snapshot import Snapshot, restore_all
from tickwire.components.world import World
from tickwire.kernel.errors import InputError
from tickwire.kernel.task import tasks_of
from tickwire.kernel.time import NEVER
from tickwire.kernel.trace import Tracer


@mypyc_attr(serializable=True)
class Origin(Snapshot):
    """All of a model, in its own objects, so that whoever holds one of them can go on using it."""

    def __init__(self, world: World, fronts: list[Any]) -> None:
        super().__init__()
        self.hint: str = ""
        self._world: World = world
        is_forced = world.is_resettable is True
        is_small = world.is_resettable is None and len(world.components) <= MAX_COMPONENTS
        if not (is_forced or is_small) or not self.take(
            [world, *fronts], NEVER if is_forced else MAX_ITEMS
        ):
            self.refuse("its first state was not kept", NOT_REMEMBERED_HINT)
        elif self.obstacle:
            self.refuse(
                f"it began with {self.obstacle}",
                "Build the whole model before it starts, and make that in on_start()",
            )

    def covers(self, subject: Any) -> bool:
        return subject is not self._world.simulation and not isinstance(subject, (Tap, Tracer))

    def refuse(self, obstacle: str, hint: str) -> None:
        self.obstacle, self.hint, self.records = obstacle, hint, []

    def go_back(self) -> None:
        if self.obstacle:
            raise InputError(f"this simulation cannot be reset: {self.obstacle}", hint=self.hint)
        world = self._world
        components = list(world.components.values())
        scopes = [world.scope, *[component._scope for component in components]]
        for scope in scopes:
            scope.is_open = False
        for scope in scopes:
            for task in tasks_of(scope):
                task.cancel()
        world.scheduler.heap.abandon_all()
        for component in components:
            component._is_up, component._is_removed = False, True  # unless it is brought back
        # Those who watch are not part of the model, and stay as they are.
        taps = [(port, port._taps) for port in ports_of(components)]
        tracer, debugged, checks = world.scheduler.tracer, world.debugged, world.checks_ownership
        restore_all(self.records)
        for port, listeners in taps:
            port._taps = listeners
        world.trace_with(tracer)
        world.debug(debugged)
        world.checks_ownership = checks


def origin_of(world: World, fronts: list[Any]) -> Origin:
    return Origin(world, fronts)
