"""Reads and writes all of an object's fields, whether they are compiled, slots or in a dict."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from tickwire.components.setting import settings_of
from tickwire.kernel.extensible import Extensible

_DECLARED: Final[dict[type, list[str]]] = {}
_ABSENT: Final = object()
_default_state: Final[Any] = object.__getstate__
_set_attribute: Final[Any] = object.__setattr__


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Subclassable(Extensible):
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
    fields.update(attributes_of(instance))
    return fields


def attributes_of(instance: Any) -> dict[str, Any]:
    """Return a copy of `vars(instance)`. That call would make a dict for an object with none."""
    state = _default_state(instance)
    attributes: dict[str, Any] | None = state[0] if isinstance(state, tuple) else state
    return {} if attributes is None else attributes.copy()


def set_fields(instance: Any, fields: dict[str, Any]) -> None:
    """Write fields as they are: a parameter is neither checked nor acted on."""
    settings = settings_of(type(instance))
    for name, value in fields.items():
        setting = settings.get(name)
        if setting is None:
            _set_attribute(instance, name, value)
        else:
            setting.store(instance, value)


def speed_up_fields(instance: Any) -> None:
    """Python reads a subclass's fields faster from a plain dict than from the one that it made."""
    attributes = attributes_of(instance)
    if attributes:
        instance.__dict__ = dict(attributes.items())  # a copy would be of the same kind


def drop_field(instance: Any, name: str) -> None:
    """Delete a field, unless it is a compiled one, which cannot be."""
    if name not in getattr(instance, "__mypyc_attrs__", ()):
        object.__delattr__(instance, name)


def _declared(cls: type) -> list[str]:
    names = _DECLARED.get(cls)
    if names is None:
        names = list(getattr(cls, "__mypyc_attrs__", ()))
        for base in cls.__mro__:
            slots = vars(base).get("__slots__", ())
            names.extend([slots] if isinstance(slots, str) else slots)
        names = _DECLARED[cls] = [name for name in names if name not in ("__dict__", "__weakref__")]
    return names
