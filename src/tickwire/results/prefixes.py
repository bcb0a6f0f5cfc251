"""Numbers with units, for people: 0.0211 s is 21.1ms."""

import math

_LARGE = {"T": 1e12, "G": 1e9, "M": 1e6, "k": 1e3, "": 1.0}
_SMALL = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12}
_PREFIXES = {"bps": _LARGE, "B": _LARGE, "b": _LARGE, "Hz": _LARGE}
_PREFIXES |= {"s": _SMALL, "W": _SMALL, "J": _SMALL}


def prefix_for(value: float, unit: str) -> tuple[str, float]:
    """Return the prefix that suits a value, and its size."""
    rounded = abs(float(f"{value:.4g}"))
    fitting = (item for item in _PREFIXES.get(unit, {}).items() if item[1] <= rounded < math.inf)
    return next(fitting, ("", 1.0))


def digits(value: float, count: int = 4) -> str:
    """Round to `count` digits, but spell out whole numbers."""
    return f"{value:,.0f}" if 10**count - 0.5 <= abs(value) < 1e15 else f"{value:.{count}g}"


def scaled(value: float | None, unit: str) -> str:
    if not value:
        return "-" if value is None else "0"
    prefix, size = prefix_for(value, unit)
    return f"{digits(value / size)}{prefix}{unit}"
