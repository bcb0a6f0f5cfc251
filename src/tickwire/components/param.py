"""The declaration of one parameter."""

import math
from typing import Any, Final

from mypy_extensions import mypyc_attr

from tickwire.kernel import units
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.distributions import Computed, Constant, Distribution
from tickwire.kernel.errors import InputError

REQUIRED: Final[object] = Ellipsis

# When a parameter is fixed.
ONCE_MADE: Final = "once it is made"
ONCE_ADDED: Final = "once it is part of a simulation"
ONCE_INITIALIZED: Final = "once it is initialized"
ONCE_STARTED: Final = "once it has started"
WHILE_RUNNING: Final = "while it is running"
_WHEN_FIXED: Final = ("", ONCE_MADE, ONCE_ADDED, ONCE_INITIALIZED, ONCE_STARTED, WHILE_RUNNING)


@mypyc_attr(serializable=True)
class Param(Constructible):
    """A parameter's default, unit and meaning.

    With no default it is required; a default of None makes it optional. `kind` is float, int,
    bool, str or object; left out, it is float if there is a unit and else follows the default.
    A volatile parameter holds a distribution, to be drawn with `Component.draw` at each use.
    `fixed` says from when a change could have no effect, and so is refused.
    """

    def __init__(
        self,
        default: Any = ...,
        unit: str = "",
        meaning: str = "",
        *,
        kind: type | None = None,
        volatile: bool = False,
        minimum: float | None = None,
        maximum: float | None = None,
        fixed: str = "",
    ) -> None:
        if fixed not in _WHEN_FIXED:
            raise InputError(f"fixed must be one of {_WHEN_FIXED[1:]}, not {fixed!r}")
        if kind is None:
            is_plain = type(default) in (bool, int, float, str)
            kind = float if unit or volatile else type(default) if is_plain else object
        self.default: Any = default
        self.unit: str = unit
        self.meaning: str = meaning
        self.kind: type = kind
        self.volatile: bool = volatile
        self.minimum: float = -math.inf if minimum is None else minimum
        self.maximum: float = math.inf if maximum is None else maximum
        self.fixed: str = fixed

    @property
    def required(self) -> bool:
        return self.default is REQUIRED

    def with_default(self, default: Any) -> Param:
        return Param(
            default,
            self.unit,
            self.meaning,
            kind=self.kind,
            volatile=self.volatile,
            minimum=self.minimum,
            maximum=self.maximum,
            fixed=self.fixed,
        )

    def accept(self, value: Any) -> Any:
        """Return `value` as the model holds it, or raise InputError."""
        if self.kind is object or (value is None and self.default is None):
            return value
        if self.volatile:
            if isinstance(value, Distribution):
                return value.in_unit(self.unit)
            if callable(value):
                return Computed(value, self.unit)
            return Constant(self._number(value))
        if self.kind is float:
            return self._number(value)
        if self.kind is int:
            number = self._number(value)
            return value if type(value) is int else int(number)  # a float keeps only 53 bits
        if self.kind is bool and value in (False, True):
            return bool(value)
        if not isinstance(value, self.kind):
            raise InputError(f"must be a {self.kind.__name__}, not {value!r}")
        return value

    def check_range(self, number: float) -> float:
        if self.minimum <= number <= self.maximum:
            return number
        if number > self.maximum:
            limit = f"{self.maximum:g}{self.unit} or less"
        else:
            limit = f"{self.minimum:g}{self.unit} or more" if number == number else "a number"
        raise InputError(
            f"must be {limit}, not {number:g}{self.unit}", hint="Choose a value in that range"
        )

    def _number(self, value: Any) -> float:
        if isinstance(value, Distribution):
            raise InputError(
                f"is not volatile, so it takes one value and not {value!r}",
                hint="Draw one from a component's stream, as in host.random.uniform(0, 1)",
            )
        number = self.check_range(units.number(value, self.unit))
        if self.kind is int and not number.is_integer():
            raise InputError(f"must be a whole number, not {number:g}{self.unit}")
        return number
