"""The order in which a component and its parts go up and down."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from tickwire.components.calls import (
    blame,
    call_hook,
    family_of,
    refuse_async,
    trace,
    world_of,
)
from tickwire.components.causes import SCRIPT
from tickwire.components.port import clear_inner_wires
from tickwire.components.port_table import wires_of
from tickwire.components.stage import Stage
from tickwire.components.state import set_fields
from tickwire.kernel.errors import InputError
from tickwire.kernel.extensible import is_built_in

if TYPE_CHECKING:
    from tickwire.components.component import Component
    from tickwire.components.world import World

_HOOKS: Final = ("on_start", "on_shutdown", "on_crash", "on_stop")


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
    world = world_of(component)
    world.down_causes.by_component.pop(component, None)
    if world.down_since:
        world.end_outage(component._scope.path)
    component._come_up()
    call_hook(component, "on_start")


def is_immune(component: Component, verb: str) -> bool:
    """Whether a call would change nothing. A subclass with hooks has a life of its own."""
    if verb not in component._immune_to:
        return False
    own = [vars(cls) for cls in type(component).__mro__ if not is_built_in(cls)]
    return not any(hook in members for members in own for hook in _HOOKS)


def check_affects(component: Component, verb: str) -> None:
    if is_immune(component, verb):
        owner = component._owner
        hint = "" if owner is None else f"Aim it at {owner._label()}"
        problem = f"{verb} has no effect on {component._label()}, a {type(component).__name__}"
        raise InputError(problem, hint=hint)


def fail(top: Component, cause: str, orderly: bool = False) -> None:
    """Crash a component or shut it down, until `recover` is called with the same cause."""
    causes = world_of(top).down_causes
    for member in family_of(top):
        is_down = has_reached_start(member) and not member._scope.is_open
        if is_down and not causes.of(member) and not _owner_is_down(member):
            causes.add(member, SCRIPT)  # it started down
    _call_for(top, cause, top.shutdown if orderly else top.crash)


def recover(top: Component, cause: str) -> None:
    """Start a component, unless another cause still keeps it down."""
    if world_of(top).down_causes.of(top) <= {cause}:
        _call_for(top, cause, top.startup)
    else:
        _forget_cause(top, cause)


def _call_for(top: Component, cause: str, call: Callable[[], object]) -> None:
    calling = world_of(top).down_causes.calling
    calling[top] = cause
    try:
        call()
    finally:
        calling.pop(top, None)


def _note_cause(top: Component) -> None:
    if top._world is not None:
        causes = top._world.down_causes
        causes.add(top, causes.calling.pop(top, SCRIPT))


def _forget_cause(top: Component, cause: str | None) -> None:
    """The script's startup covers the parts that the script took down, as any call does."""
    causes = world_of(top).down_causes
    causes.remove(top, cause)
    if cause is None or cause == SCRIPT:
        for part in family_of(top)[1:]:
            causes.remove(part, SCRIPT)


def _without_failed_parts(family: list[Component], world: World) -> list[Component]:
    failed = [member for member in family if world.down_causes.of(member)]
    kept_down = {part for member in failed for part in family_of(member)}
    for member in failed:
        if member._owner is not None and member._owner not in kept_down:
            world.begin_outage(member._scope.path)
    return [member for member in family if member not in kept_down]


def start_up(top: Component) -> None:
    if top._is_removed:
        return
    world = top._world
    if world is not None:
        _forget_cause(top, world.down_causes.calling.pop(top, None))
    if _owner_is_down(top):
        if world is not None and not world.down_causes.of(top):
            world.end_outage(top._scope.path)  # the rest is its owner's
        return
    family = _bottom_up(top)
    if world is not None and world.down_causes.by_component:
        family = _without_failed_parts(family, world)
    for component in family:
        component._scope.is_open = True
    for component in family:
        if not has_reached_start(component):
            set_fields(component, {"starts_down": False})
        elif component._scope.is_open:  # else a hook has brought it down again
            _start(component)


def shut_down(top: Component, is_outage: bool = True) -> None:
    if is_outage:
        check_affects(top, "shutdown")
        _note_cause(top)
        if top._is_up:
            world_of(top).begin_outage(top._scope.path)
    for component in reversed(_bottom_up(top)):
        if component._is_up:
            component._is_up = False
            call_hook(component, "on_shutdown")
            _end(component, True)
        else:
            _keep_down(component)


def crash(top: Component) -> None:
    check_affects(top, "crash")
    _note_cause(top)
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
        _note_cause(top)
        _fell(top)
    family = set(started)
    clear_inner_wires(world, wires_of(started), family)
    for member in started:
        member._clear_inner_link(family)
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
    check_affects(top, "stop")
    if not has_reached_start(top):
        hint = "Call initialize() first, or schedule the call with at()"
        raise InputError(f"{top._label()} cannot stop, as it has not started", hint=hint)
    for component in reversed(_bottom_up(top)):
        if component._is_up and component._scope.held is None:
            world_of(component).scheduler.hold(component._scope)
            component._review_pause()
            call_hook(component, "on_stop")


def resume(top: Component) -> None:
    for component in _bottom_up(top):
        if component._scope.held is not None:
            world_of(component).scheduler.release(component._scope)
            component._review_pause()
            call_hook(component, "on_resume")


def _end(component: Component, orderly: bool) -> None:
    component._go_down(orderly)
    component._scope.close()


def _keep_down(component: Component) -> None:
    """See that a component that is not up does not go on with a start that was under way."""
    if has_reached_start(component):
        component._scope.close()
    elif "shutdown" not in component._immune_to:
        set_fields(component, {"starts_down": True})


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
