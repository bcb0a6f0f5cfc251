"""The points of a sweep, from the ways that users write them."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from tickwire.components.model import Model
from tickwire.kernel.errors import InputError
from tickwire.results.stored import Value
from tickwire.study.digest import survey

MAX_RUNS = 1_000_000
Points = Mapping[str, Any] | Iterable[Mapping[str, Any]]


class Grid:
    """Every combination of a dict's lists, or else a list of dicts with one value for each name.

    In `points`, a value that is not a number or text goes by a label. `objects` has it by the
    parameter's name and that label.
    """

    def __init__(self, given: Points) -> None:
        self.objects: dict[tuple[str, Value], Any] = {}
        self._labels: dict[tuple[str, str], str] = {}
        if isinstance(given, Mapping):
            axes = [self._axis(name, values) for name, values in given.items()]
            check_size(math.prod(map(len, axes)))
            points = [dict(zip(given, values, strict=True)) for values in itertools.product(*axes)]
        else:
            points = [self._point(point) for point in given]
        if not points:
            raise InputError("the sweep has no points", hint="Give each parameter a value or more")
        self.points = list({frozenset(point.items()): point for point in points}.values())

    def _axis(self, name: str, values: Any) -> list[Value]:
        if isinstance(values, Mapping):
            self.objects |= {(name, str(label)): value for label, value in values.items()}
            return [str(label) for label in values]
        listed = values_of(values)
        return [self._plain(name, value) for value in listed]

    def _point(self, point: Any) -> dict[str, Value]:
        if not isinstance(point, Mapping):
            hint = 'Write {"queue": [10, 50]}, or [{"queue": 10}, {"queue": 50}]'
            raise InputError(f"a point is a dict of parameters, not {point!r}", hint=hint)
        return {name: self._plain(name, value) for name, value in point.items()}

    def _plain(self, name: str, value: Any) -> Value:
        if type(value).__module__ == "numpy" and value.ndim == 0:
            value = value.item()
        is_number = type(value) in (int, float) and abs(value) < 2**63
        if is_number or type(value) in (str, bool, type(None)):
            plain: Value = value
            return plain
        key = (name, survey(value).digest)
        if key not in self._labels:
            label = _label(value)
            numbered = (f"{label} #{number}" for number in itertools.count(2))
            labels = itertools.chain([label], numbered)
            self._labels[key] = next(text for text in labels if (name, text) not in self.objects)
            self.objects[name, self._labels[key]] = value
        return self._labels[key]


def values_of(values: Any) -> list[Any]:
    """Return the values of one parameter, which may be given as a single one."""
    if isinstance(values, str | bytes | type) or not isinstance(values, Iterable):
        return [values]
    listed = list(itertools.islice(values, MAX_RUNS + 1))
    check_size(len(listed))
    return listed


def check_size(runs: int) -> None:
    if runs > MAX_RUNS:
        raise InputError(f"a study has at most {MAX_RUNS:,} runs", hint="Split it into several")


def _label(value: Any) -> str:
    if isinstance(value, Model):
        usual = value.parameters()
        own = [
            f"{name}={getattr(value, name)!r}"
            for name, param in usual.items()
            if param.required or repr(getattr(value, name)) != repr(param.accept(param.default))
        ]
        return f"{type(value).__name__}({', '.join(own)})"
    text = getattr(value, "__name__", None) or repr(value)
    return type(value).__name__ if re.search(r" at 0x", text) or len(text) > 80 else text
