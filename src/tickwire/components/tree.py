"""How components are named, nested and moved."""

from typing import TYPE_CHECKING, Any, Final

from tickwire.components.model import Model, check_ready
from tickwire.components.own_fields import built_in_base
from tickwire.kernel.errors import InputError

if TYPE_CHECKING:
    from tickwire.components.component import Component

_MAX_DEPTH: Final = 200


def claim(component: Any, name: Any) -> None:
    """Name a component that is about to be added to something, or refuse it."""
    if not (isinstance(component, Model) and hasattr(component, "_join")):
        hint = "Pass an instance, with () after the class" if isinstance(component, type) else ""
        raise InputError(f"{component!r} is not a component", hint=hint)
    _give_name(component, name)


def check_instance(given: object, kind: type, role: str) -> None:
    """Refuse what is not of the class that a role needs, such as that class itself."""
    if not isinstance(given, kind):
        hint = "Pass an instance, with () after the class" if isinstance(given, type) else ""
        raise InputError(f"{role} must be an instance of {kind.__name__}, not {given!r}", hint=hint)
    if isinstance(given, Model):
        check_ready(given)


def _give_name(component: Any, name: Any) -> None:
    check_ready(component)
    cls = type(component)
    is_dataclass = hasattr(cls, "__dataclass_params__")
    if cls.__hash__ is None or (is_dataclass and cls.__dataclass_params__.eq):
        problem = f"{cls.__name__} compares by value, but each component is one of its own"
        hint = "Use @dataclass(eq=False)" if is_dataclass else "Remove its __eq__"
        raise InputError(problem, hint=hint)
    if component._name:
        hint = "Make another, or clone() it"
        raise InputError(f"{component._label()} has been added already", hint=hint)
    check_name(name)
    component._name = name


def check_name(name: Any) -> None:
    if not isinstance(name, str) or not name:
        raise InputError(f"a component's name is text, not {name!r}")


def check_place(owner: Component, name: str, part: object) -> None:
    if owner._parts is not None and name in owner._parts:
        raise InputError(f"{owner._label()} has a part {name!r} already")
    above: Component | None = owner
    for _ in range(_MAX_DEPTH):
        if above is None or above is part:
            break
        above = above._owner
    if above is not None:
        raise InputError(f"parts cannot nest in a circle, or over {_MAX_DEPTH} deep")


def attach(owner: Component, name: str, part: Component) -> None:
    if owner._parts is None:
        owner._parts = {}
    part._owner = owner
    owner._parts[name] = part
    owner._adopt(part)


def take_from_owner(part: Component) -> None:
    if part._owner is not None and part._owner._parts is not None:
        del part._owner._parts[part._name]


def check_movable(component: Component) -> None:
    base = built_in_base(type(component))
    if base.__name__ != "Component":
        raise InputError(
            f"{component.path} is a {base.__name__}, whose place the network relies on",
            hint="Clone it, and remove the original",
        )


def hide_ports(part: Component) -> None:
    """Have a part's owners expose none of its ports any more."""
    owner = part._owner
    while owner is not None:
        for key, port in list((owner._ports or {}).items()):
            if owner._ports is not None and is_within(port.owner, part):
                del owner._ports[key]
        owner = owner._owner


def is_within(component: Component | None, top: Component) -> bool:
    while component is not None and component is not top:
        component = component._owner
    return component is top
