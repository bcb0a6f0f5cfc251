"""What a component tells about itself: `info` and `debug`."""

# Not compiled: it is off the hot path.

import logging
from typing import TYPE_CHECKING, Any

from tickwire.components.beginnings import own_fields_of, parameters_of
from tickwire.components.calls import world_of
from tickwire.kernel.names import brief
from tickwire.kernel.task import tasks_of

if TYPE_CHECKING:
    from tickwire.components.component import Component

LOGGER = logging.getLogger("tickwire.debug")


def status_of(component: Component) -> str:
    if component._is_up:
        return "up" if component._scope.held is None else "stopped"
    has_started = component._stages_passed > component.start_stage
    return "down" if has_started else "not started"


def describe(component: Component) -> str:
    """Return a line for its status, and for each parameter, field and task; then its parts'."""
    lines = [f"{type(component).__name__}, {status_of(component)}"]
    values = parameters_of(component) | own_fields_of(component)
    if not values["starts_down"]:
        del values["starts_down"]
    lines += [
        f"{name} = {brief(value)}"
        for name, value in values.items()
        if not name.startswith("_") and getattr(value, "owner", None) is not component
    ]
    lines += [f"{task.name}() waits for {task.waits_for}" for task in tasks_of(component._scope)]
    for name, part in component.parts.items():
        first, *rest = str(part.info()).splitlines() or [""]
        lines += [f"{name}: {first}", *(f"  {line}" for line in rest)]
    return "\n".join(lines)


def switch_on() -> None:
    LOGGER.setLevel(logging.DEBUG)
    if not LOGGER.hasHandlers():
        LOGGER.addHandler(logging.StreamHandler())


def write(component: Component, message: object, args: tuple[Any, ...]) -> None:
    scheduler = world_of(component).scheduler
    time, path = scheduler.scale.text(scheduler.now), component.path
    text = str(message) % args if args else message
    LOGGER.debug("t=%ss %s: %s", time, path, text, extra={"sim_time": float(time), "path": path})
