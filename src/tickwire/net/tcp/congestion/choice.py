"""Turns what a user gives as `congestion_control` into one for a connection."""

from typing import Any, Final

from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.net.tcp.congestion.bbr import Bbr
from tickwire.net.tcp.congestion.control import CongestionControl
from tickwire.net.tcp.congestion.cubic import Cubic
from tickwire.net.tcp.congestion.dctcp import Dctcp
from tickwire.net.tcp.congestion.reno import NewReno, Reno, Tahoe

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
    """Take a name, a class or other function that makes one, or an instance to take after."""
    made: Any = choice
    if isinstance(choice, str):
        if choice.lower() not in BY_NAME:
            hint = did_you_mean(choice, BY_NAME) or f"There are: {', '.join(BY_NAME)}"
            raise InputError(f"there is no congestion control {choice!r}", hint=hint)
        made = BY_NAME[choice.lower()]()
    elif isinstance(choice, CongestionControl):
        model: Any = type(choice)
        made = model(**{name: getattr(choice, name) for name in model.parameters()})
    elif callable(choice):
        made = choice()
    if not isinstance(made, CongestionControl):
        hint = "Give a name such as 'cubic', or a subclass of CongestionControl"
        raise InputError(f"{choice!r} is not a congestion control", hint=hint)
    kind = type(made)
    if not hasattr(made, "pacing_rate"):
        raise InputError(f"{kind.__name__}.__init__ must call super().__init__()")
    if kind.recovery not in _RECOVERIES:
        raise InputError(f"{kind.__name__}.recovery must be one of {', '.join(_RECOVERIES)}")
    return made
