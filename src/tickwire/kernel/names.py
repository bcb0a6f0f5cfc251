"""How names and values are spelt in messages."""

# Not compiled: it is off the hot path.

import re
import reprlib

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def camel_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])_([a-z])", lambda match: match[1].upper(), name)


def brief(value: object) -> str:
    return _SHORT.repr(value)
