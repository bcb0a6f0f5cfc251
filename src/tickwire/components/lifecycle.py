"""The order in which a component and its parts go up and down."""

from typing import TYPE_CHECKING

from tickwire.components.calls import (
    blame,
    call_hook,
    family_of,
    refuse_async,
    trace,
    world_of,
)
from tickwire.components.stage import Stage

if TYPE_CHECKING:
    from tickwire.components.component import Component


def pass_stage(component: Component, stage: Stage) -> None:
    if component._stages_passed != stage:
        return
    component._stages_passed += 1
    if component._scope.is_traced:
        trace(component, "initialize", "", stage.name)
    try:
        component._prepare(stage)
        refuse_async(component.initialize(stage))
    except Exception as error:
        blame(component, error)
        raise
    if stage == component.start_stage:
        world = world_of(component)
        world.beginnings.remember(component, world.is_resettable)
        if component.starts_down or _owner_is_down(component):
            if not _owner_is_down(component):
                world_of(component).begin_outage(component._scope.path)
            component._scope.close()
        else:
            _start(component)


def _start(component: Component) -> None:
    if component._is_up:
        return
    component._is_up = True
    if world_of(component).down_since:
        world_of(component).end_outage(component._scope.path)
    component._come_up()
    call_hook(component, "on_start")


def start_up(top: Component) -> None:
    if top._is_removed or _owner_is_down(top):
        return
    family = _bottom_up(top)
    for component in family:
        component._scope.is_open = True
    for component in family:
        if not has_reached_start(component):
            component.starts_down = False
        elif component._scope.is_open:  # else a hook has brought it down again
            _start(component)


def shut_down(top: Component, is_outage: bool = True) -> None:
    if top._is_up and is_outage:
        world_of(top).begin_outage(top._scope.path)
    for component in reversed(_bottom_up(top)):
        if component._is_up:
            component._is_up = False
            call_hook(component, "on_shutdown")
            _end(component, True)
        else:
            _keep_down(component)


def crash(top: Component) -> None:
    # The hooks come last, so that none can get anything out through a layer that is still up.
    for component in _fell(top):
        call_hook(component, "on_crash")
        if not component._is_removed and not component._is_up:
            world_of(component).beginnings.lose_memory(component)


def reset(top: Component) -> None:
    """Wind the whole family back at once, and then let the `reset` of each part have its say."""
    world = top._world
    if world is None or world.is_resetting or top._is_removed:
        _reset_parts(top)
        return
    started = [member for member in family_of(top) if has_reached_start(member)]
    for member in started:
        world.beginnings.check(member)
    if started:
        _fell(top)
    family = set(started)
    for member in started:
        world.beginnings.wind_back(member, family)
    world.is_resetting = True
    try:
        _reset_parts(top)
    finally:
        world.is_resetting = False


def _reset_parts(top: Component) -> None:
    for part in top.parts.values():
        part.reset()


def _fell(top: Component) -> list[Component]:
    """Take a family down at once, and return those that were up."""
    if top._is_up:
        world_of(top).begin_outage(top._scope.path)
    fallen: list[Component] = []
    for component in reversed(_bottom_up(top)):
        if component._is_up:
            component._is_up = False
            _end(component, False)
            fallen.append(component)
        else:
            _keep_down(component)
    return fallen


def stop(top: Component) -> None:
    for component in reversed(_bottom_up(top)):
        if component._is_up and component._scope.held is None:
            world_of(component).scheduler.hold(component._scope)
            call_hook(component, "on_stop")


def resume(top: Component) -> None:
    for component in _bottom_up(top):
        if component._scope.held is not None:
            world_of(component).scheduler.release(component._scope)
            call_hook(component, "on_resume")


def _end(component: Component, orderly: bool) -> None:
    component._go_down(orderly)
    component._scope.close()


def _keep_down(component: Component) -> None:
    """See that a component that is not up does not go on with a start that was under way."""
    if has_reached_start(component):
        component._scope.close()
    else:
        component.starts_down = True


def _bottom_up(top: Component) -> list[Component]:
    return sorted(family_of(top), key=_start_stage)


def _start_stage(component: Component) -> int:
    return component.start_stage


def has_reached_start(component: Component) -> bool:
    return component._stages_passed > component.start_stage


def _owner_is_down(component: Component) -> bool:
    owner = component._owner
    while owner is not None:
        # An owner that starts in a later stage than its part is up soon, unless it starts down.
        if not owner._scope.is_open if has_reached_start(owner) else owner.starts_down:
            return True
        owner = owner._owner
    return False
