"""What a function takes."""

# Not compiled: it is off the hot path.

import inspect
from annotationlib import Format
from collections.abc import Callable
from functools import cache


def signature_of(function: Callable[..., object]) -> inspect.Signature:
    """Annotations stay text, as they may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING)


@cache
def arguments_of(cls: type) -> tuple[str, ...]:
    """Return the names that a class's constructor takes, but for `**keywords`."""
    arguments = signature_of(cls).parameters.values()
    return tuple(each.name for each in arguments if each.kind is not each.VAR_KEYWORD)
