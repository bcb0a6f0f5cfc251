"""How names and values are spelt in messages and files."""

# Not compiled: it is off the hot path.

import itertools
import re
import reprlib
from collections.abc import Iterator

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def camel_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])_([a-z])", lambda match: match[1].upper(), name)


def brief(value: object) -> str:
    return _SHORT.repr(value)


def numbered(name: str) -> Iterator[str]:
    """Yield the names to try, so as to replace nothing: NAME, NAME_2, NAME_3..."""
    yield name
    for number in itertools.count(2):
        yield f"{name}_{number}"
