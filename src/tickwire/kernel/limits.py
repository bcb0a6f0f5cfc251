"""Refusing input that is too large, before it takes the time and the memory."""

# Not compiled: exceptions need their Python attributes.

from tickwire.kernel.errors import InputError, Place


class OverLimit(InputError):
    """Input past a limit. Nothing more is read after it."""


def check(amount: float, limit: int, what: str, place: Place | None = None) -> None:
    """Refuse an `amount` of `what` that is over the limit."""
    if amount > limit:
        raise OverLimit(f"too many {what}: the limit is {limit:,}", place)
