"""How the kernel and built-in models call into a component.

These are functions, not methods: a user's subclass cannot hide one by accident, and compiled code
calls a method of an interpreted subclass the slow way even if it is not overridden.
"""

from types import CoroutineType
from typing import TYPE_CHECKING, Any, Final

from tickwire.kernel.errors import ParameterError
from tickwire.kernel.random import RandomStream
from tickwire.kernel.task import run_if_async

if TYPE_CHECKING:
    from tickwire.components.component import Component
    from tickwire.components.world import World

_PLAIN_HOOKS: Final = ("on_shutdown", "on_crash", "on_stop", "finish")


def world_of(component: Component) -> World:
    world = component._world
    if world is None:
        raise RuntimeError(
            f"this {type(component).__name__} is not part of a simulation. Add it to one first, "
            "and use time, timers and random numbers from on_start() on, not in __init__()"
        )
    return world


def stream_of(component: Component) -> RandomStream:
    stream = component._random
    if stream is None:
        stream = component._random = RandomStream(world_of(component).seed, component._scope.path)
    return stream


def family_of(top: Component) -> list[Component]:
    """Return a component and its parts at any depth, owners before their parts."""
    members = [top]
    for member in members:
        if member._parts is not None:
            members.extend(member._parts.values())
    return members


def hand_over(component: Component, data: Any, port: Any) -> None:
    """Give an arrival to `process` or `process_when_down`."""
    if component._scope.is_traced:
        trace(component, "process" if component._is_up else "process_when_down", "", repr(data))
    try:
        if component._is_up:
            result = component.process(data, port)
            if result is not None:
                run_if_async(world_of(component).scheduler, component._scope, result)
        else:
            refuse_async(component.process_when_down(data, port))
    except Exception as error:
        blame(component, error)
        raise


def call_hook(
    component: Component, hook: str, detail: str = "", args: tuple[Any, ...] = ()
) -> None:
    """Call a hook by name. An `async def` becomes a task, if there is time left for one."""
    trace(component, hook, "", detail)
    scheduler = world_of(component).scheduler
    scheduler.enter()
    try:
        result = getattr(component, hook)(*args)
        if result is not None and hook in _PLAIN_HOOKS:
            refuse_async(result)
        elif result is not None:
            run_if_async(scheduler, component._scope, result)
    except Exception as error:
        blame(component, error)
        raise
    finally:
        scheduler.leave()


def refuse_async(result: object) -> None:
    if isinstance(result, CoroutineType):
        result.close()
        raise TypeError(f"{result.__name__}() cannot wait, so it must be a plain `def`")


def trace(component: Component, hook: str, kind: str = "", detail: str = "") -> None:
    """Write a line of the trace, if the component is traced."""
    if component._scope.is_traced:
        world_of(component).scheduler.trace(component._scope, hook, kind, detail)


def blame(component: Component, error: BaseException) -> None:
    scheduler = world_of(component).scheduler
    component._scope.blame(error, scheduler.scale.text(scheduler.now))


def refusal(component: Component, parameter: str, problem: str, hint: str = "") -> ParameterError:
    return ParameterError(component._label(), parameter, problem, hint)
