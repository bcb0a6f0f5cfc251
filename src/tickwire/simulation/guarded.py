"""Refuses an assignment to a simulation or a network that would change nothing in it."""

# Not compiled: uncompiled classes derive from it.

from functools import cache
from typing import Any

from tickwire.components.model import Model
from tickwire.components.overrides import nearest
from tickwire.kernel.errors import InputError
from tickwire.kernel.extensible import first_built_in
from tickwire.kernel.signatures import signature_of


class Guarded:
    """Users may add attributes, but none that looks like a setting and is not."""

    def __setattr__(self, name: str, value: object) -> None:
        if not (name.startswith("_") or hasattr(type(self), name) or name in vars(self)):
            _check_new(self, name, value)
        super().__setattr__(name, value)


def _check_new(subject: Any, name: str, value: object) -> None:
    cls: Any = type(subject)
    if any(name in vars(base).get("__static_attributes__", ()) for base in cls.__mro__):
        return
    label, sim = f"{cls.__name__}.{name}", vars(subject).get("sim", subject)
    if sim is not subject and name in vars(sim).keys() | _settable(sim.__class__):
        raise InputError(f"{label} is a setting of its simulation", hint=f"Assign .sim.{name}")
    if name in _keywords(cls) | _keywords(sim.__class__):
        raise InputError(f"{label} cannot change once it is made", hint=f"Pass {name}= then")
    longer = [each for each in _settable(cls) if name.endswith(each) and isinstance(value, Model)]
    if meant := nearest(name, _settable(cls)) or max(longer, default=None):
        raise InputError(f"{label} is not a setting", hint=f"Did you mean {meant!r}?")


@cache
def _settable(cls: type) -> set[str]:
    return {name for name in dir(cls) if getattr(getattr(cls, name), "fset", None)}


@cache
def _keywords(cls: type) -> set[str]:
    base: Any = first_built_in(cls)
    return set(signature_of(base.__init__).parameters)
