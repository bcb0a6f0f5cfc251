"""The values of a study's parameters: their order, their size, and their columns."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from tickwire.kernel import units
from tickwire.kernel.errors import InputError
from tickwire.results.stored import Value

if TYPE_CHECKING:
    import polars as pl


@lru_cache(maxsize=4096)
def quantity(value: Value) -> tuple[float, str] | None:
    """Return a number, or text such as "10Mbps", as a size and a unit without a prefix."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value), ""
    found = re.fullmatch(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?\s*([^\W\d]+)", str(value))
    if found is None:
        return None
    written, known = found[1], units.UNITS.get(found[1])
    unit = written if known is None or known.decibels_per_decade else known.base
    unit = "B" if unit == "b" and written.endswith("B") else unit
    try:
        return units.number(value, unit), unit
    except InputError:
        return None


def order(value: Value) -> tuple[int, str, float, str]:
    """Return a key that puts 2 before 10, "500kbps" before "1Mbps", and names after those."""
    size = quantity(value)
    return (0, size[1], size[0], "") if size else (1 + (value is not None), "", 0, str(value))


def natural(text: str) -> list[str]:
    """Return a key that puts host[2] before host[10]."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", text)]


def column(name: str, values: Sequence[Any]) -> pl.Series:
    """Return a column of numbers if all values are, and else of text."""
    import polars as pl

    kinds = {type(value) for value in values} - {type(None)}
    if kinds == {int, float}:
        return pl.Series(name, values, pl.Float64)
    if len(kinds) > 1:
        values = [None if value is None else str(value) for value in values]
    return pl.Series(name, values)


def beside(parameters: Collection[str], name: str) -> str:
    """Return the name for a column of results. A parameter of the same name keeps its own."""
    return f"{name}_result" if name in parameters else name
