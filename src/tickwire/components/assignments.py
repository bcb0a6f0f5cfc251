"""Finds what users have assigned to components in vain. Compiled classes cannot see it happen."""

from typing import Any

from tickwire.components.calls import family_of
from tickwire.components.component import Component
from tickwire.components.model import Model, check_ready
from tickwire.components.overrides import is_used
from tickwire.components.own_fields import built_in_fields
from tickwire.components.port_table import wires_of
from tickwire.components.setting import current_settings_of
from tickwire.components.state import attributes_of
from tickwire.components.world import World
from tickwire.kernel.errors import InputError
from tickwire.kernel.extensible import is_built_in, refuse_patches


def check_assignments(world: World) -> None:
    refuse_patches()
    components = list(world.components.values())
    fields_by_class: dict[type, list[str]] = {}
    for component in components:
        cls: Any = type(component)
        if cls not in fields_by_class:
            fields_by_class[cls] = _fields_that_may_hold_models(cls)
        check_ready(component)
        held = _models_in(component, fields_by_class[cls])
        for model in held:
            check_ready(model)
        for name in attributes_of(component) if is_built_in(cls) else ():
            if name[0] != "_" and name not in built_in_fields(cls):
                _check_is_not_for_another(component, name, held)
    for wire in wires_of(components):
        check_ready(wire)


def _fields_that_may_hold_models(cls: Any) -> list[str]:
    settings = current_settings_of(cls)
    return [
        name
        for name in sorted({*built_in_fields(cls), *settings})
        if (settings[name].param.kind is object if name in settings else name[0] != "_")
    ]


def _models_in(component: Component, fields: list[str]) -> list[Model]:
    """Return the models that it holds, other than components. Refuse a part that was replaced."""
    held: list[Model] = [model for model in component._held_models() if model is not None]
    for name in fields:
        value = getattr(component, name, None)
        if not isinstance(value, Model) or (
            isinstance(value, Component) and value._world is not None
        ):
            continue
        is_part = isinstance(value, Component) or name in component.parts
        if is_part and name not in component.parameters():
            raise InputError(
                f"{component._label()}.{name} is a part, which cannot be replaced",
                hint=f"Give this {type(value).__name__} to the call that makes its owner",
            )
        held.append(value)
    return held


def _check_is_not_for_another(component: Component, name: str, held: list[Model]) -> None:
    """Refuse `interface.rate`, which is its channel's, and `host.speed` unless it is read."""
    meant = [model for model in held if name in model.parameters()]
    if not meant:
        for part in family_of(component)[1:]:
            models = [part, *part._held_models()]
            meant += [each for each in models if each is not None and name in each.parameters()]
        if not meant or is_used(type(component), name):
            return
    problem = f"{component._label()}.{name} is not a parameter"
    raise InputError(problem, hint=f"Set it on {meant[0]._label()}")
