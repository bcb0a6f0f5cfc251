"""The base of built-in classes that users subclass, or give attributes of their own."""

# Not compiled: only an uncompiled base gives compiled objects a __dict__ and weak references.

from typing import Any

from tickwire.kernel.errors import InputError

_AS_DEFINED: dict[type, dict[str, Any]] = {}


class Extensible:
    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if is_built_in(cls):
            _AS_DEFINED[cls] = dict(vars(cls))


def is_built_in(cls: type) -> bool:
    return str(cls.__module__).startswith("tickwire.")


def first_built_in(cls: type) -> type:
    """Return the class itself if it is built in, or else its nearest base that is."""
    return next(filter(is_built_in, cls.__mro__))


def refuse_patches() -> None:
    """Compiled code does not see a change to a built-in class, so that is never allowed."""
    for cls, members in _AS_DEFINED.items():
        present = vars(cls)
        if present == members:
            continue
        for name in members.keys() | present.keys():
            if name.startswith("__") and name != "__init__":  # Python keeps caches under such names
                continue
            was_there = name in members or hasattr(cls.__base__, name)
            if was_there and present.get(name, ...) is not members.get(name, ...):
                raise InputError(
                    f"{cls.__name__}.{name} has been replaced, but a built-in class cannot change",
                    hint=f"Make a subclass of {cls.__name__} that has its own {name}",
                )
