"""The order in which a component and its parts go up and down."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tickwire.components.component import Component


def start(component: Component) -> None:
    if component._is_up:
        return
    component._is_up = True
    component._come_up()
    _call(component, "on_start")


def start_up(top: Component) -> None:
    if top._owner_is_down():
        return
    family = _bottom_up(top)
    for component in family:
        component.scope.is_open = True
    for component in family:
        if not component._has_reached_start():
            component.starts_down = False
        elif component.scope.is_open:  # else a hook has brought it down again
            start(component)


def shut_down(top: Component) -> None:
    for component in reversed(_bottom_up(top)):
        if component._is_up:
            component._is_up = False
            _call(component, "on_shutdown")
            _end(component, True)
        else:
            _keep_down(component)


def crash(top: Component) -> None:
    fallen: list[Component] = []
    for component in reversed(_bottom_up(top)):
        if component._is_up:
            component._is_up = False
            _end(component, False)
            fallen.append(component)
        else:
            _keep_down(component)
    # Only now, so that no hook can get anything out through a layer that is still up.
    for component in fallen:
        _call(component, "on_crash")


def stop(top: Component) -> None:
    for component in reversed(_bottom_up(top)):
        if component._is_up and component.scope.held is None:
            component.world().scheduler.hold(component.scope)
            _call(component, "on_stop")


def resume(top: Component) -> None:
    for component in _bottom_up(top):
        if component.scope.held is not None:
            component.world().scheduler.release(component.scope)
            _call(component, "on_resume")


def _end(component: Component, orderly: bool) -> None:
    component._go_down(orderly)
    component.scope.close()


def _keep_down(component: Component) -> None:
    """See that a component that is not up does not go on with a start that was under way."""
    if component._has_reached_start():
        component.scope.close()
    else:
        component.starts_down = True


def _bottom_up(top: Component) -> list[Component]:
    return sorted(top.family(), key=_start_stage)


def _start_stage(component: Component) -> int:
    return component.start_stage


def _call(component: Component, hook: str) -> None:
    component.trace(hook)
    try:
        getattr(component, hook)()
    except Exception as error:
        component.blame(error)
        raise
