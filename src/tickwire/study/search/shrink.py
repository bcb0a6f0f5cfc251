"""Makes a failing list of faults as short and as round as it can be."""

from collections.abc import Callable
from functools import cache
from random import Random

from tickwire.kernel.errors import InputError
from tickwire.study.search.space import DIGITS, Fault


def require_hypothesis() -> None:
    from importlib.util import find_spec

    if find_spec("hypothesis") is None:
        raise InputError("a search needs Hypothesis", hint="Install tickwire's extra `search`")


def shrink(faults: list[Fault], still_fails: Callable[[tuple[Fault, ...]], bool]) -> list[Fault]:
    """Hypothesis shrinks only what it drew, so it draws how much of each fault to keep.

    Nearly every draw keeps all, and so fails. Shrinking the draws drops faults, and then digits.
    """
    from hypothesis import HealthCheck, Phase, find, settings
    from hypothesis import strategies as st
    from hypothesis.errors import NoSuchExample

    amount = st.integers(0, 200)
    keeps = st.tuples(*[amount] * len(faults))
    digits = amount.map(lambda drawn: min(1 + drawn, DIGITS))
    precisions = st.tuples(*[st.tuples(digits, digits, digits)] * len(faults))
    variants = st.tuples(keeps, precisions).map(
        lambda drawn: tuple(
            fault.rounded(*precision)
            for fault, keep, precision in zip(faults, *drawn, strict=True)
            if keep
        )
    )
    options = settings(
        max_examples=2000,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    fails = cache(still_fails)
    try:
        return list(find(variants, lambda each: fails(each), settings=options, random=Random(0)))
    except NoSuchExample:
        return faults
