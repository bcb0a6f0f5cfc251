"""Copies iterators. Python no longer pickles those of itertools, which models often hold."""

# Not compiled: it is off the hot path.

import copyreg
import gc
from copy import copy
from itertools import count, cycle, repeat
from operator import length_hint
from typing import Any


def copy_of_iterator(iterator: Any) -> Any:
    """Return one that goes on alike and shares no position with it, or raise TypeError."""
    if isinstance(iterator, (map, zip, filter, enumerate)):  # a copy would draw on the same source
        raise TypeError(f"cannot copy a {type(iterator).__name__} object")
    return copy(iterator)


def _held_by(iterator: object) -> list[Any]:
    return gc.get_referents(iterator)[1:]  # after its type


def _reduce_count(counter: Any) -> tuple[Any, ...]:
    held = _held_by(counter)  # only the step, if it counts in machine words
    return count, tuple(held) if len(held) == 2 else (int(repr(counter)[len("count(") : -1]),)


def _reduce_repeat(repeater: Any) -> tuple[Any, ...]:
    times = length_hint(repeater, -1)
    return repeat, (*_held_by(repeater), *([] if times < 0 else [times]))


def _reduce_cycle(circle: Any) -> tuple[Any, ...]:
    *source, seen = _held_by(circle)
    if not source:  # a whole lap leaves it as it was
        return cycle, ([next(circle) for _ in seen],)
    if type(source[0]).__module__ != "builtins":  # it may have no end
        raise TypeError(f"cannot copy a cycle of a {type(source[0]).__name__} object")
    return cycle, ([*copy_of_iterator(source[0]), *seen],)


copyreg.pickle(count, _reduce_count)
copyreg.pickle(repeat, _reduce_repeat)
copyreg.pickle(cycle, _reduce_cycle)
