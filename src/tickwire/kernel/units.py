"""Quantities such as "2.5ms" and "10Mbps", in OMNeT++'s units."""

# Not compiled: its caches make it fast enough.

import math
import re
from fractions import Fraction
from functools import lru_cache
from typing import Any, Final, NamedTuple

from tickwire.kernel.errors import InputError, did_you_mean


class Unit(NamedTuple):
    base: str
    factor: Fraction
    decibels_per_decade: int = 0  # 0 for a linear unit


_PREFIXES: Final = {
    **{name: Fraction(1000) ** n for n, name in enumerate(["", "k", "M", "G", "T"])},
    **{name: Fraction(1024) ** n for n, name in enumerate(["Ki", "Mi", "Gi", "Ti"], 1)},
    **{name: Fraction(1000) ** -n for n, name in enumerate("munpfa", 1)},
    "d": Fraction(1, 10),
    "c": Fraction(1, 100),
}


def _family(name: str, prefixes: str, base: str = "", size: float = 1) -> dict[str, Unit]:
    return {
        prefix + name: Unit(base or name, _PREFIXES[prefix] * Fraction(size))
        for prefix in ["", *prefixes.split()]
    }


def _decibels(base: str, per_decade: int) -> dict[str, Unit]:
    return {f"dB{prefix}{base}": Unit(base, _PREFIXES[prefix], per_decade) for prefix in ["", "m"]}


UNITS: Final = {
    **_family("s", "m u n p f a"),
    **_family("min", "", "s", 60),
    **_family("h", "", "s", 3600),
    **_family("d", "", "s", 86400),
    **_family("bps", "k M G T"),
    **_family("b", "k M G T Ki Mi Gi Ti"),
    **_family("B", "k M G T Ki Mi Gi Ti", "b", 8),
    **_family("rad", ""),
    **_family("deg", "", "rad", math.pi / 180),
    **_family("m", "k d c m u n"),
    **_family("mps", "k"),
    "kmph": Unit("mps", Fraction(1000, 3600)),
    **_family("W", "k M G m u n p f"),
    **_family("Hz", "k M G T"),
    **_family("g", "k"),
    **_family("t", "", "g", 10**6),
    **_family("K", ""),
    **_family("J", "k M"),
    **_family("Ws", "", "J"),
    **_family("Wh", "k M", "J", 3600),
    **_family("V", "k m"),
    **_family("A", "m u"),
    **_family("Ohm", "k M m"),
    **_family("As", "m"),
    **_family("C", "", "As"),
    **_family("Ah", "m", "As", 3600),
    **_family("x", ""),
    **_decibels("W", 10),
    **_decibels("V", 20),
    **_decibels("A", 20),
    "dBm": Unit("W", _PREFIXES["m"], 10),
    "dB": Unit("x", Fraction(1), 20),
}

_TERM: Final = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*([^\W\d]*)\s*")


def convertible(unit: str, target: str) -> bool:
    """Tell whether two units measure the same thing. An unknown unit equals only itself."""
    if unit in UNITS and target in UNITS:
        return UNITS[unit].base == UNITS[target].base
    return unit == target


def convert(value: float, unit: str, target: str) -> float:
    """Return `value`, given in `unit`, in `target`. The empty string is "no unit"."""
    if unit == target:
        return value
    ratio = _ratio(unit, target)
    from_decibels, to_decibels = UNITS[unit].decibels_per_decade, UNITS[target].decibels_per_decade
    if from_decibels:
        value = 10 ** (value / from_decibels)
    # Dividing by 1000 rounds once; multiplying by 0.001 would round twice.
    value = value * ratio.numerator / ratio.denominator
    if to_decibels:
        return to_decibels * math.log10(value) if value > 0 else -math.inf
    return value


def number(value: Any, unit: str) -> float:
    """Return a number as it is, and text such as "2.5ms" as a number of `unit`."""
    if isinstance(value, str):
        return float(parse(value, unit))
    if not hasattr(value, "__float__"):
        raise InputError(f"a number is needed, not {value!r}")
    return float(value)


@lru_cache(maxsize=4096)
def parse(text: str, target: str) -> Fraction:
    """Return the exact value of text such as "1s 250ms" in the unit `target`."""
    body = text.strip().replace("\N{MICRO SIGN}", "u").replace("\N{GREEK SMALL LETTER MU}", "u")
    sign = -1 if body.startswith("-") else 1
    position = 1 if body.startswith(("-", "+")) else 0
    total = Fraction(0)
    while term := _TERM.match(body, position):
        amount, unit = sign * Fraction(term[1]), term[2]
        if unit == target:
            total += amount
        elif unit in UNITS and _is_linear(unit) and _is_linear(target):
            total += amount * _ratio(unit, target)
        else:
            total += Fraction(convert(float(amount), unit, target))
        position = term.end()
        if position == len(body):
            return total
    raise InputError(f"{text!r} is not a quantity", hint=f"Write it like '2.5{target}'")


def _is_linear(unit: str) -> bool:
    return unit in UNITS and not UNITS[unit].decibels_per_decade


@lru_cache(maxsize=1024)
def _ratio(unit: str, target: str) -> Fraction:
    if convertible(unit, target):
        return UNITS[unit].factor / UNITS[target].factor
    if not target:
        raise InputError(f"a plain number is needed, not one in {unit}", hint="Leave the unit out")
    fitting = [name for name in UNITS if convertible(name, target)] or [target]
    choices = f"Use one of {', '.join(fitting)}"
    if not unit:
        raise InputError("the unit is missing", hint=choices)
    problem = f"cannot convert {unit} to {target}" if unit in UNITS else f"unknown unit {unit!r}"
    raise InputError(problem, hint=(unit not in UNITS and did_you_mean(unit, fitting)) or choices)
