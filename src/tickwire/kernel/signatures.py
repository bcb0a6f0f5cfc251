"""What a function takes."""

# Not compiled: it is off the hot path.

import inspect
from annotationlib import Format
from collections.abc import Callable


def signature_of(function: Callable[..., object]) -> inspect.Signature:
    """Annotations stay text, as they may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING)
