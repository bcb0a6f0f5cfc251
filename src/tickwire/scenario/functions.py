"""The functions that an expression can call. Nothing outside these tables can be reached."""

import csv
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Final

from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.files import read_bytes, read_text
from tickwire.kernel.units import UNITS
from tickwire.scenario import limits
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.values import (
    BINARY,
    LONG_UNITS,
    UNARY,
    Quantity,
    Value,
    coerce,
    in_common_unit,
    in_unit,
    show,
    split,
    text,
    whole,
    with_unit,
)

Function = Callable[..., Value]


def _number(value: Value) -> tuple[float, str]:
    """Read a bool or a string as a number too."""
    if type(value) is str:
        value = _literal(value)
    return (int(value), "") if type(value) is bool else split(value)


def _literal(written: str) -> Value:
    """Return the constant that text spells, or else the text."""
    try:
        tree = parse_expression(written)
    except InputError:
        return written
    if tree.kind == "unary" and tree.operands[0].kind == "constant":
        return UNARY[tree.value](tree.operands[0].value)
    return tree.value if tree.kind == "constant" else written


def _keeping_unit(change: Callable[[float], float]) -> Function:
    def apply(value: Value) -> Value:
        number, unit = _number(value)
        return with_unit(change(number), unit)

    return apply


def _of_plain_numbers(function: Function) -> Function:
    return lambda *values: float(function(*[in_unit(value, "") for value in values]))


def _to_unit(unit: str) -> Function:
    return lambda value: Quantity(in_unit(value, unit) if split(value)[1] else value, unit)


def _fmod(left: Value, right: Value) -> Value:
    a, b, unit = in_common_unit(left, right)
    return with_unit(math.fmod(a, b), unit)


def _item(items: Value, key: Value) -> Value:
    if type(items) not in (list, dict):
        raise InputError(f"an array or an object is needed, not {show(items)}")
    if key not in (items if type(items) is dict else range(len(items))):
        raise InputError(f"{show(items)[:60]} has no item {show(key)}")
    return items[key]


def _position(string: Value, value: Value) -> int:
    if not 0 <= whole(value) <= len(text(string)):
        raise InputError(f"{show(string)} has no position {value}")
    return whole(value)


def _replace(count: int) -> Function:
    def apply(string: str, old: str, new: str, start: int = 0) -> str:
        start = _position(string, start)
        growth = string.count(text(old)) * len(text(new))
        limits.check(growth, limits.STRING_LENGTH, "characters in a string")
        return string[:start] + string[start:].replace(old, new, count)

    return apply


def _side(cut: Callable[[str, str], tuple[str, str, str]], side: int) -> Function:
    return lambda string, mark: cut(string, mark)[side] if text(mark) in text(string) else ""


def table_lines(content: Value) -> list[str]:
    """Return the lines of CSV that are not empty and no comments."""
    lines = [line + "\n" for line in text(content).split("\n") if line.strip() and line[0] != "#"]
    limits.check(len(lines) + content.count(","), limits.OBJECT_ITEMS, "cells in a table")
    bare = [re.sub(r'"[^"]*"', "", line).strip() for line in lines]
    if bare and all(";" in line or ("\t" in line and "," not in line) for line in bare):
        problem = f"the cells of {lines[0].strip()[:60]!r} are apart by semicolons or tabs"
        raise InputError(problem, hint="Save it with commas and decimal points, or quote the cells")
    return lines


def _csv(content: Value) -> list[list[Value]]:
    rows = csv.reader(table_lines(content), skipinitialspace=True)
    return [[_literal(cell.strip()) for cell in row] for row in rows]


def _xml_attribute(element: Value, name: Value, default: Value = None) -> str:
    found = coerce(element, "xml", "").get(text(name), default)
    if found is None:
        raise InputError(f"{show(element)} has no attribute {name}")
    return text(found)


_MATH: Final = "acos asin atan atan2 ceil cos exp floor hypot log log10 pow sin sqrt tan"

PURE: Final[dict[str, Function]] = {
    **{unit: _to_unit(unit) for unit in UNITS},
    **{name: _to_unit(unit) for name, unit in LONG_UNITS.items()},
    **{name: _of_plain_numbers(getattr(math, name)) for name in _MATH.split()},
    "fabs": _keeping_unit(math.fabs),
    "fmod": _fmod,
    "max": lambda a, b: b if BINARY["<"](a, b) else a,
    "min": lambda a, *b: (a if BINARY["<"](a, *b) else b[0]) if b else _to_unit("min")(a),
    "bool": lambda value: value == "true" if type(value) is str else abs(_number(value)[0]) > 0,
    "double": _keeping_unit(float),
    "int": _keeping_unit(math.floor),
    "intWithUnit": _keeping_unit(math.floor),  # INET's
    "nanToZero": _keeping_unit(lambda number: 0.0 if math.isnan(number) else number),  # INET's
    "xmlattr": _xml_attribute,  # INET's
    "string": lambda value: value if type(value) is str else show(value),
    "convertUnit": lambda value, unit: with_unit(in_unit(value, text(unit)), unit),
    "dropUnit": lambda value: split(value)[0],
    "replaceUnit": lambda value, unit: with_unit(split(value)[0], text(unit)),
    "unitOf": lambda value: split(value)[1],
    "dup": lambda value: value,
    "get": _item,
    "select": lambda index, *items: _item(list(items), whole(index)),
    "size": len,
    "choose": lambda index, words: _item(text(words).split(), whole(index)),
    "contains": lambda string, part: text(part) in text(string),
    "endsWith": lambda string, part: text(string).endswith(text(part)),
    "startsWith": lambda string, part: text(string).startswith(text(part)),
    "indexOf": lambda string, part: text(string).find(text(part)),
    "length": lambda string: len(text(string)),
    "replace": _replace(-1),
    "replaceFirst": _replace(1),
    "substring": lambda string, start, size=None: string[_position(string, start) :][:size],
    "substringAfter": _side(str.partition, 2),
    "substringAfterLast": _side(str.rpartition, 2),
    "substringBefore": _side(str.partition, 0),
    "substringBeforeLast": _side(str.rpartition, 0),
    "tail": lambda string, size: string[max(len(text(string)) - whole(size), 0) :],
    "toLower": lambda string: text(string).lower(),
    "toUpper": lambda string: text(string).upper(),
    "trim": lambda string: text(string).strip(),
    "parseCSV": _csv,
    "resolveFile": lambda folder, name: str(Path(text(folder)) / text(name)),
    "workingDir": lambda: f"{Path.cwd()}/",
}


def beside(place: Place, name: Value) -> Path:
    """Return the file that a name means when it is written at `place`."""
    return Path(place.file).parent / text(name)


def _xml(place: Place, content: Value, path: Value = None) -> Value:
    from tickwire.kernel.xmldoc import parse_xml

    return parse_xml(content if type(content) is bytes else text(content), place, path)


def _xml_file(place: Place, name: Value, path: Value = None) -> Value:
    file = beside(place, name)
    return _xml(Place(str(file)), read_bytes(file), path)


# These also get the place of the call, since file names are relative to it.
OF_PLACE: Final[dict[str, Function]] = {
    "absFilePath": lambda place, name: str(beside(place, name).absolute()),
    "baseDir": lambda place: f"{beside(place, '').absolute()}/",
    "readFile": lambda place, name: read_text(beside(place, name)),
    "readCSV": lambda place, name: _csv(read_text(beside(place, name), comment="^#.*")),
    "xml": _xml,
    "parseXML": _xml,
    "xmldoc": _xml_file,
    "readXML": _xml_file,
}

# OMNeT++'s name of a distribution, and RandomStream's.
DISTRIBUTIONS: Final = {
    "bernoulli": "bernoulli",
    "beta": "beta",
    "binomial": "binomial",
    "cauchy": "cauchy",
    "chi_square": "chi_square",
    "erlang_k": "erlang",
    "exponential": "exponential",
    "gamma_d": "gamma",
    "geometric": "geometric",
    "intuniform": "randint",
    "intuniformexcl": "randint",
    "lognormal": "lognormal",
    "negbinomial": "negative_binomial",
    "normal": "normal",
    "pareto_shifted": "pareto",
    "poisson": "poisson",
    "student_t": "student_t",
    "triang": "triangular",
    "truncnormal": "truncnormal",
    "uniform": "uniform",
    "weibull": "weibull",
}
