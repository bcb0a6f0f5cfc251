"""Finds what users have assigned to components in vain. Compiled classes cannot see it happen."""

from typing import Any, Final

from tickwire.components.component import Component
from tickwire.components.model import Model, check_ready
from tickwire.components.own_fields import built_in_fields
from tickwire.components.world import World
from tickwire.kernel.errors import InputError
from tickwire.kernel.extensible import refuse_patches

_PUBLIC_FIELDS: Final[dict[type, list[str]]] = {}


def check_assignments(world: World) -> None:
    refuse_patches()
    for component in world.components.values():
        check_ready(component)
        for name in _public_fields(type(component)):
            value = getattr(component, name, None)
            if isinstance(value, Model) and _is_stray(value, component, name):
                raise InputError(
                    f"{component._label()}.{name} is a part, which cannot be replaced",
                    hint=f"Give this {type(value).__name__} to the call that makes its owner",
                )


def _is_stray(value: Model, component: Component, name: str) -> bool:
    """Whether a field holds a component that was never added, or not the part of its name."""
    if isinstance(value, Component):
        return value._world is None
    return name in component.parts


def _public_fields(cls: Any) -> list[str]:
    names = _PUBLIC_FIELDS.get(cls)
    if names is None:
        fields = built_in_fields(cls).difference(cls.parameters())
        names = _PUBLIC_FIELDS[cls] = sorted(name for name in fields if not name.startswith("_"))
    return names
