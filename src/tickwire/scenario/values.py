"""The values of NED expressions, and the operators on them.

A value is a bool, int, float, str, Quantity, list, dict, XML element or None.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, Final, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.kernel.units import UNITS, convert
from tickwire.scenario import limits
from tickwire.scenario.patterns import compile_pattern

Value = Any

FLAG_WORDS: Final = {
    **dict.fromkeys(["true", "yes", "on", "1"], True),
    **dict.fromkeys(["false", "no", "off", "0"], False),
}


class Quantity(NamedTuple):
    number: float
    unit: str


def _long_names(base: str, prefixes: str, short: str) -> dict[str, str]:
    return {prefix + base: _PREFIXES.get(prefix, "") + short for prefix in ["", *prefixes.split()]}


_PREFIXES: Final = {
    **{"pico": "p", "nano": "n", "micro": "u", "milli": "m", "centi": "c"},
    **{"kilo": "k", "mega": "M", "giga": "G", "tera": "T"},
    **{"kibi": "Ki", "mebi": "Mi", "gibi": "Gi", "tebi": "Ti"},
}
LONG_UNITS: Final = {
    **{"day": "d", "hour": "h", "minute": "min", "degree": "deg", "radian": "rad"},
    **_long_names("second", "milli micro nano pico", "s"),
    **_long_names("bit", "kilo mega giga tera kibi mebi gibi tebi", "b"),
    **_long_names("byte", "kilo mega giga tera kibi mebi gibi tebi", "B"),
    **_long_names("meter", "kilo centi milli", "m"),
    **_long_names("watt", "kilo milli micro", "W"),
    **_long_names("hertz", "kilo mega giga", "Hz"),
    **_long_names("joule", "kilo mega", "J"),
}


def short_unit(written: str) -> str:
    """Return "B" for "bytes" and "us" for its spelling with a micro sign."""
    name = LONG_UNITS.get(written.lower().removesuffix("s"), written)
    return name.replace("\N{MICRO SIGN}", "u").replace("\N{GREEK SMALL LETTER MU}", "u")


def with_unit(number: float, unit: str) -> Value:
    if type(number) is int and not -(2**63) <= number < 2**63:
        raise InputError("integer overflow", hint="Write one of the numbers with a decimal point")
    return Quantity(number, unit) if unit else number


def split(value: Value) -> tuple[float, str]:
    """Return a numeric value's number and unit."""
    if type(value) is Quantity:
        return value
    if type(value) is int or type(value) is float:
        return value, ""
    hint = "Leave the quotes out" if type(value) is str else ""
    raise InputError(f"a number is needed, not {show(value)}", hint=hint)


def in_unit(value: Value, target: str) -> float:
    number, unit = split(value)
    return convert(number, unit, target) if number or unit else number  # a bare 0 fits any unit


def whole(value: Value, unit: str = "") -> int:
    number = in_unit(value, unit)
    if type(number) is not int and not number.is_integer():
        raise InputError(f"a whole number is needed, not {show(value)}", hint="Put it in int(...)")
    return int(number)


def truth(value: Value) -> bool:
    if type(value) is not bool:
        raise InputError(f"true or false is needed, not {show(value)}")
    return value


def flag(written: str, name: str) -> bool:
    """Read a switch that is written as a word: in XML, or as an ini file's option."""
    if written.lower() not in FLAG_WORDS:
        raise InputError(f"{name} must be true or false, not {written!r}")
    return FLAG_WORDS[written.lower()]


def text(value: Value) -> str:
    if type(value) is not str:
        raise InputError(f"a string is needed, not {show(value)}", hint="Put it in double quotes")
    return value


def coerce(value: Value, kind: str, unit: str) -> Value:
    """Return `value` as a parameter of a NED type holds it: a number is bare, and in `unit`."""
    if kind == "double":
        return float(in_unit(value, unit))
    if kind == "int":
        return whole(value, unit)
    if kind == "string":
        return text(value)
    if kind == "bool":
        return truth(value)
    if kind == "xml" and not hasattr(value, "tag"):
        hint = 'Write xmldoc("file.xml") or xml("<tag/>")'
        raise InputError(f"XML is needed, not {show(value)}", hint=hint)
    _check_size(value)
    return value


def _check_size(value: Value) -> None:
    """Parameters that each hold the one before them twice grow without bound."""
    holders, count, characters = [value] if type(value) in (list, dict) else [], 0, 0
    for holder in holders:
        count += len(holder)
        limits.check(count, limits.OBJECT_ITEMS, "items in an array or object")
        for item in [*holder, *holder.values()] if type(holder) is dict else holder:
            if type(item) in (list, dict):
                holders.append(item)
            elif type(item) is str:
                characters += len(item)
    limits.check(characters, limits.STRING_LENGTH, "characters in an array or object")


def show(value: Value) -> str:
    """Spell a value as NED does."""
    _check_size(value)
    return _spelt(value)


def _spelt(value: Value) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case float():
            return f"{value:g}"
        case str():
            return f'"{value}"'
        case Quantity(number, unit):
            return _spelt(number) + unit
        case list():
            return f"[{', '.join(map(_spelt, value))}]"
        case dict():
            return "{" + ", ".join(f"{key}: {_spelt(item)}" for key, item in value.items()) + "}"
        case None:
            return "nullptr"
    return f"<{value.tag}>" if hasattr(value, "tag") else str(value)


def in_common_unit(left: Value, right: Value) -> tuple[float, float, str]:
    """Return both numbers in the finer of their units, so that integers stay exact."""
    (a, a_unit), (b, b_unit) = split(left), split(right)
    if a_unit == b_unit or not (b or b_unit) or not (a or a_unit):
        return a, b, a_unit or b_unit
    if not a_unit or not b_unit:
        hint = "Give both a unit, or neither"
        raise InputError(f"{show(left)} and {show(right)} cannot be combined", hint=hint)
    unit = a_unit if convert(1, a_unit, b_unit) < 1 else b_unit
    return _rescaled(a, a_unit, unit), _rescaled(b, b_unit, unit), unit


def _rescaled(number: float, unit: str, target: str) -> float:
    result = convert(number, unit, target)
    return int(result) if type(number) is int and float(result).is_integer() else result


def _linear(unit: str) -> str:
    if unit in UNITS and UNITS[unit].decibels_per_decade:
        raise InputError(f"arithmetic on {unit} is ambiguous", hint="Convert it to a linear unit")
    return unit


def _add(left: Value, right: Value) -> Value:
    if type(left) is str or type(right) is str:
        if type(left) is not type(right):
            problem = f"cannot add {show(left)} and {show(right)}"
            raise InputError(problem, hint="Turn a number into text with string(...)")
        limits.check(len(left) + len(right), limits.STRING_LENGTH, "characters in a string")
        return left + right
    a, b, unit = in_common_unit(left, right)
    return with_unit(a + b, _linear(unit))


def _subtract(left: Value, right: Value) -> Value:
    a, b, unit = in_common_unit(left, right)
    return with_unit(a - b, _linear(unit))


def _multiply(left: Value, right: Value) -> Value:
    (a, a_unit), (b, b_unit) = split(left), split(right)
    if a_unit and b_unit:
        raise InputError(f"cannot multiply {a_unit} by {b_unit}", hint="Use dropUnit(...) on one")
    return with_unit(a * b, _linear(a_unit or b_unit))


def _divide(left: Value, right: Value) -> Value:
    (a, unit), (b, b_unit) = split(left), split(right)
    if b_unit:
        a, b, _ = in_common_unit(left, right)
    quotient = a / b if b else a * math.copysign(math.inf, b)
    return quotient if b_unit else with_unit(quotient, _linear(unit) if b else unit)


def _remainder(left: Value, right: Value) -> Value:
    a, b, unit = in_common_unit(left, right)
    size = abs(whole(a)) % abs(whole(b))
    return with_unit(-size if a < 0 else size, unit)  # the sign is the dividend's, as in C


def _power(left: Value, right: Value) -> Value:
    a, b = in_unit(left, ""), in_unit(right, "")
    rough = math.pow(a, b)  # overflows before a huge integer is built
    return with_unit(a**b, "") if type(a) is int and type(b) is int and b >= 0 else rough


def _comparison(compare: Callable[[Any, Any], Value]) -> Callable[[Value, Value], Value]:
    def apply(left: Value, right: Value) -> Value:
        if type(left) is type(right) and type(left) in (str, bool):
            return compare(left, right)
        return compare(*in_common_unit(left, right)[:2])

    return apply


def _three_way(a: Any, b: Any) -> float:
    return 0 if a == b else -1 if a < b else 1 if a > b else math.nan


def _bitwise(combine: Callable[[int, int], int]) -> Callable[[Value, Value], Value]:
    return lambda left, right: with_unit(combine(whole(left), whole(right)), "")


def _negate(value: Value) -> Value:
    number, unit = split(value)
    return with_unit(-number, unit)


UNARY: Final[dict[str, Callable[[Value], Value]]] = {
    "-": _negate,
    "+": lambda value: with_unit(*split(value)),
    "!": lambda value: not truth(value),
    "~": lambda value: ~whole(value),
}

BINARY: Final[dict[str, Callable[[Value, Value], Value]]] = {
    "+": _add,
    "-": _subtract,
    "*": _multiply,
    "/": _divide,
    "%": _remainder,
    "^": _power,
    "==": _comparison(operator.eq),
    "=": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "<=>": _comparison(_three_way),
    "=~": lambda left, right: bool(compile_pattern(text(right)).fullmatch(text(left))),
    "##": lambda left, right: truth(left) != truth(right),
    "&": _bitwise(operator.and_),
    "|": _bitwise(operator.or_),
    "#": _bitwise(operator.xor),
    "<<": _bitwise(lambda a, b: a << min(b, 64)),
    ">>": _bitwise(operator.rshift),
}
