"""Turns what a user gives as `congestion_control` into one for a connection."""

from io import IOBase
from types import FunctionType
from typing import Any, Final

from tickwire.components.component import Component
from tickwire.components.copying import COPY, copy_of
from tickwire.components.model import check_ready
from tickwire.kernel.errors import InputError, did_you_mean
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
        made = copy_of(choice, _shared)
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


def _shared(held: Any) -> Any:
    """A copy refers to the same components and simulation, and calls the same functions."""
    return held if isinstance(held, (Component, Guarded, FunctionType, IOBase)) else COPY
