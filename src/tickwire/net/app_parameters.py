"""Reading the parameters that applications have in common, and refusing them by name."""

from typing import Any, Final

from tickwire.components.calls import refusal, stream_of
from tickwire.components.model import declarations_of
from tickwire.kernel.distributions import Constant, Distribution
from tickwire.kernel.errors import InputError
from tickwire.net.address import Address
from tickwire.net.application import Application

ONCE_FINISHED: Final = "once it has finished"


def check_times(application: Application, start: float | None, stop: float | None) -> None:
    if start is not None and stop is not None and stop < start:
        problem = f"{stop:g}s is before the start time, {start:g}s"
        raise refusal(application, "stop_time", problem, "Stop later, or start earlier")


def draw_in_range(application: Application, name: str, distribution: Distribution) -> float:
    """Draw a volatile parameter, and refuse a value outside its declared range."""
    if isinstance(distribution, Constant):  # which was checked as it was set
        return distribution.value
    try:
        param = declarations_of(type(application))[name]
        return param.check_range(distribution.draw(stream_of(application)))
    except InputError as error:
        hint = "Use a distribution that stays in range, such as truncnormal"
        raise refusal(application, name, error.cause, hint) from None


def resolve_all(application: Application, name: str, targets: Any) -> list[Address]:
    """Return the addresses of names apart by spaces, of a list, or of one host or address."""
    if isinstance(targets, str):
        targets = targets.split()
    elif not isinstance(targets, (list, tuple)):
        targets = [targets]
    host = application.host
    try:
        return [host.internet.resolve(each, host) for each in targets]
    except InputError as error:
        raise refusal(application, name, error.cause, error.hint) from None
