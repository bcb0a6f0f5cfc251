"""Tells the fields that users' classes give a component from those of the built-in bases."""

# Not compiled: it is off the hot path.

from functools import cache
from types import FunctionType
from typing import Any

from tickwire.kernel.closed import fields_declared_in
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.kernel.extensible import is_built_in


def built_in_base(cls: type) -> Any:
    return next(base for base in cls.__mro__ if is_built_in(base) and hasattr(base, "_join"))


@cache
def built_in_fields(cls: Any) -> frozenset[str]:
    """Return the fields that belong to built-in code, the same whether that is compiled or not."""
    names: set[str] = set()
    for base in filter(is_built_in, cls.__mro__):
        compiled = vars(base).get("__mypyc_attrs__")
        names.update(compiled or fields_declared_in(base.__module__).get(base.__name__, ()))
    return frozenset(names)


def check_crash_declaration(component: Any) -> None:
    """Refuse a `lost_in_crash` or `durable` that cannot be meant as it is written."""
    cls: Any = type(component)
    if cls.lost_in_crash is not None and cls.durable is not None:
        raise InputError(f"{cls.__name__} has both lost_in_crash and durable", hint="Keep one")
    attribute = "durable" if cls.lost_in_crash is None else "lost_in_crash"
    names = getattr(cls, attribute)
    if isinstance(names, str):
        raise InputError(f"{cls.__name__}.{attribute} is text", hint=f"Write ({names!r},)")
    for name in names:
        if name in built_in_fields(cls) or name in cls.parameters():
            raise InputError(
                f"{cls.__name__}.{attribute}: {name!r} is not a plain field of its own"
            )
        if not hasattr(component, name) and name not in _mentioned_in(cls):
            hint = did_you_mean(name, _mentioned_in(cls))
            raise InputError(f"{cls.__name__}.{attribute}: there is no field {name!r}", hint=hint)


@cache
def _mentioned_in(cls: type) -> set[str]:
    """Return the names that a class's methods use. A field may be set for the first time late."""
    members = [
        each for base in cls.__mro__ if not is_built_in(base) for each in vars(base).values()
    ]
    functions = [each for each in members if isinstance(each, FunctionType)]
    return {name for function in functions for name in function.__code__.co_names}
