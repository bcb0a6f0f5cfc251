"""Reads and writes all of an object's fields, whether they are compiled, slots or in a dict."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

_DECLARED: Final[dict[type, list[str]]] = {}
_ABSENT: Final = object()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Subclassable:
    """Pickles all fields. The state that mypyc would pickle lacks an uncompiled subclass's."""

    def __getstate__(self) -> dict[str, Any]:
        return fields_of(self)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        set_fields(self, fields)


def blank(cls: Any, *_pickled_first: object) -> Any:
    return cls.__new__(cls)


def fields_of(instance: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name in _declared(type(instance)):
        value = getattr(instance, name, _ABSENT)
        if value is not _ABSENT:
            fields[name] = value
    if type(instance).__dictoffset__:
        fields.update(instance.__dict__)
    return fields


def set_fields(instance: Any, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        setattr(instance, name, value)


def speed_up_fields(instance: Any) -> None:
    """Python reads a subclass's fields faster from a plain dict than from the one that it made."""
    if type(instance).__dictoffset__ and instance.__dict__:
        instance.__dict__ = dict(instance.__dict__.items())  # a copy would be of the same kind


def drop_field(instance: Any, name: str) -> None:
    """Delete a field, unless it is a compiled one, which cannot be."""
    if name not in getattr(instance, "__mypyc_attrs__", ()):
        object.__delattr__(instance, name)


def is_built_in(cls: type) -> bool:
    return str(cls.__module__).startswith("tickwire.")


def _declared(cls: type) -> list[str]:
    names = _DECLARED.get(cls)
    if names is None:
        names = list(getattr(cls, "__mypyc_attrs__", ()))
        for base in cls.__mro__:
            slots = vars(base).get("__slots__", ())
            names.extend([slots] if isinstance(slots, str) else slots)
        names = _DECLARED[cls] = [name for name in names if name not in ("__dict__", "__weakref__")]
    return names
