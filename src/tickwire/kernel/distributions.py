"""Values that are drawn anew at each use, such as `exponential("10ms")`."""

from collections.abc import Callable
from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel import units
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError
from tickwire.kernel.random import RandomStream

# For each method of RandomStream, its arguments: "q" has the value's unit, "n" is a plain number
# and "i" a whole one.
SIGNATURES: Final = {
    "bernoulli": "n",
    "beta": "nn",
    "binomial": "in",
    "cauchy": "qq",
    "chi_square": "i",
    "erlang": "iq",
    "exponential": "q",
    "gamma": "nq",
    "geometric": "n",
    "lognormal": "nn",
    "negative_binomial": "in",
    "normal": "qq",
    "pareto": "nqq",
    "poisson": "n",
    "randint": "qq",
    "student_t": "i",
    "triangular": "qqq",
    "truncnormal": "qq",
    "uniform": "qq",
    "weibull": "qn",
}
_COMMON: Final = ("exponential", "uniform", "randint")


@mypyc_attr(serializable=True)
class Distribution(Constructible):
    """What a volatile parameter holds."""

    def draw(self, random: RandomStream) -> float:
        raise NotImplementedError

    def in_unit(self, unit: str) -> Distribution:
        """Return the same distribution with its quantities turned into numbers of `unit`."""
        return self


@mypyc_attr(serializable=True)
class Constant(Distribution):
    def __init__(self, value: float) -> None:
        self.value: float = value

    def draw(self, random: RandomStream) -> float:
        return self.value

    def __repr__(self) -> str:
        return repr(self.value)


@mypyc_attr(serializable=True)
class Computed(Distribution):
    """A user's function of the component's stream, or of nothing."""

    def __init__(self, function: Callable[..., Any], unit: str) -> None:
        from inspect import Parameter

        from tickwire.kernel.signatures import signature_of

        self.function: Callable[..., Any] = function
        self.unit: str = unit
        try:
            parameters = list(signature_of(function).parameters.values())
        except ValueError:  # built-in functions need not have a signature
            parameters = []
        self._takes_stream: bool = any(
            p.default is Parameter.empty and p.kind <= Parameter.POSITIONAL_OR_KEYWORD
            for p in parameters
        )

    def draw(self, random: RandomStream) -> float:
        value = self.function(random) if self._takes_stream else self.function()
        return units.number(value, self.unit)

    def __repr__(self) -> str:
        return repr(self.function)


@mypyc_attr(serializable=True)
class Named(Distribution):
    """One of the distributions in SIGNATURES. Arguments may be text such as "10ms"."""

    def __init__(self, name: str, *arguments: Any) -> None:
        self.name: str = name
        self.arguments: tuple[Any, ...] = arguments

    def draw(self, random: RandomStream) -> float:
        return float(getattr(random, self.name)(*self.arguments))

    def in_unit(self, unit: str) -> Distribution:
        numbers: list[Any] = []
        for argument, role in zip(self.arguments, SIGNATURES[self.name], strict=False):
            number: Any = units.number(argument, unit if role == "q" else "")
            if role == "i" or self.name == "randint":
                if not number.is_integer():
                    raise InputError(f"{self.name} needs a whole number, not {number}")
                number = int(number)
            numbers.append(number)
        resolved = Named(self.name, *numbers)
        resolved.draw(RandomStream(0, ""))  # refuses bad arguments now, not in mid-run
        return _Common(resolved) if self.name in _COMMON else resolved

    def __repr__(self) -> str:
        return f"{self.name}({', '.join([repr(argument) for argument in self.arguments])})"


@mypyc_attr(serializable=True)
class _Common(Named):
    """One of the commonest, drawn without looking its method up."""

    def __init__(self, resolved: Named) -> None:
        self.name, self.arguments = resolved.name, resolved.arguments
        self._index: i64 = _COMMON.index(self.name)
        self._first: float = float(self.arguments[0])
        self._last: float = float(self.arguments[-1])

    def draw(self, random: RandomStream) -> float:
        if self._index == 0:
            return random.exponential(self._first)
        if self._index == 1:
            return random.uniform(self._first, self._last)
        return float(random.randint(i64(self._first), i64(self._last)))


def exponential(mean: Any) -> Distribution:
    return Named("exponential", mean)


def uniform(low: Any, high: Any) -> Distribution:
    return Named("uniform", low, high)


def randint(low: Any, high: Any) -> Distribution:
    return Named("randint", low, high)


def normal(mean: Any, stddev: Any) -> Distribution:
    return Named("normal", mean, stddev)


def truncnormal(mean: Any, stddev: Any) -> Distribution:
    return Named("truncnormal", mean, stddev)


def lognormal(mu: Any, sigma: Any) -> Distribution:
    return Named("lognormal", mu, sigma)


def gamma(shape: Any, scale: Any) -> Distribution:
    return Named("gamma", shape, scale)


def erlang(stages: Any, mean: Any) -> Distribution:
    return Named("erlang", stages, mean)


def triangular(low: Any, mode: Any, high: Any) -> Distribution:
    return Named("triangular", low, mode, high)


def weibull(scale: Any, shape: Any) -> Distribution:
    return Named("weibull", scale, shape)


def pareto(shape: Any, scale: Any) -> Distribution:
    return Named("pareto", shape, scale)


def poisson(mean: Any) -> Distribution:
    return Named("poisson", mean)
