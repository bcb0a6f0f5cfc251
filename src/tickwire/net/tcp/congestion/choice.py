"""Turns what a user gives as `congestion_control` into one for a connection."""

from functools import partial
from io import IOBase
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any, Final

from tickwire.components.component import Component
from tickwire.components.copying import COPY, copy_of
from tickwire.components.model import check_ready
from tickwire.components.state import blank, fields_of, set_fields
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.kernel.signatures import arguments_of
from tickwire.net.tcp.congestion.bbr import Bbr
from tickwire.net.tcp.congestion.control import CongestionControl
from tickwire.net.tcp.congestion.cubic import Cubic
from tickwire.net.tcp.congestion.dctcp import Dctcp
from tickwire.net.tcp.congestion.reno import NewReno, Reno, Tahoe
from tickwire.simulation.guarded import Guarded

BY_NAME: Final[dict[str, Any]] = {
    "tahoe": Tahoe,
    "reno": Reno,
    "newreno": NewReno,
    "cubic": Cubic,
    "dctcp": Dctcp,
    "bbr": Bbr,
}
_METHODS: Final = (MethodType, BuiltinMethodType)
_OUTSIDE: Final = (Component, Guarded, IOBase, FunctionType, *_METHODS)
_RECOVERIES: Final = ("tahoe", "reno", "newreno")


def make_control(choice: Any) -> CongestionControl:
    """Take a name, a class or other function that makes one, or an instance to copy."""
    made: Any = choice
    if isinstance(choice, str):
        if choice.lower() not in BY_NAME:
            hint = did_you_mean(choice, BY_NAME) or f"There are: {', '.join(BY_NAME)}"
            raise InputError(f"there is no congestion control {choice!r}", hint=hint)
        made = BY_NAME[choice.lower()]()
    elif isinstance(choice, CongestionControl):
        made = _copied(choice)
    elif callable(choice):
        made = choice()
    if not isinstance(made, CongestionControl):
        hint = "Give a name such as 'cubic', or a subclass of CongestionControl"
        raise InputError(f"{choice!r} is not a congestion control", hint=hint)
    kind = type(made)
    check_ready(made)
    if kind.recovery not in _RECOVERIES:
        raise InputError(f"{kind.__name__}.recovery must be one of {', '.join(_RECOVERIES)}")
    return made


def _copied(pattern: CongestionControl) -> CongestionControl:
    """Share what it was given, such as a list to log in, and copy the state that it made itself."""
    cls: Any = type(pattern)
    fields = fields_of(pattern)
    shared = {
        name: fields[name] for name in (*cls.parameters(), *arguments_of(cls)) if name in fields
    }
    own = {name: value for name, value in fields.items() if name not in shared}
    made: CongestionControl = blank(cls)
    set_fields(made, copy_of(own, partial(_stand_in, pattern, made)) | shared)
    return made


def _stand_in(pattern: CongestionControl, made: CongestionControl, held: Any) -> Any:
    owner = getattr(held, "__self__", None) if isinstance(held, _METHODS) else held
    if owner is pattern:
        return made if held is pattern else COPY
    return held if isinstance(held, _OUTSIDE) else COPY
