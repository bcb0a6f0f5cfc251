"""From our spelling of a name to OMNeT++'s."""

# Not compiled: it is off the hot path.

import re


def camel_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])_([a-z])", lambda match: match[1].upper(), name)
