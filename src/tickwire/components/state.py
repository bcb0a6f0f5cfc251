"""Reads and writes all of an object's fields, whether they are compiled, slots or in a dict."""

from typing import Any


def blank(cls: Any, *_pickled_first: object) -> Any:
    return cls.__new__(cls)


def fields_of(instance: Any) -> dict[str, Any]:
    slots = [name for base in type(instance).__mro__ for name in _slots(base)]
    names = [*getattr(instance, "__mypyc_attrs__", ()), *slots]
    fields = {
        name: getattr(instance, name)
        for name in names
        if name not in ("__dict__", "__weakref__") and hasattr(instance, name)
    }
    fields.update(getattr(instance, "__dict__", {}))
    return fields


def set_fields(instance: Any, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        setattr(instance, name, value)


def _slots(cls: type) -> list[str]:
    slots = vars(cls).get("__slots__", ())
    return [slots] if isinstance(slots, str) else list(slots)
