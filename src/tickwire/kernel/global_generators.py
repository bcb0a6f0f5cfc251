"""Lets a run's seed decide what `random` and `numpy.random` draw, and so NetworkX and SciPy."""

# Not compiled: it is off the hot path.

import operator
import random
from typing import Any, ClassVar, Self


class GlobalGenerators:
    """One run's state of the global generators, which is in force inside `with`.

    Outside it they have the caller's state, so a learning agent or a notebook draws on undisturbed.
    """

    _in_force: ClassVar[GlobalGenerators | None] = None

    def __init__(self, seed: int) -> None:
        self.seed = operator.index(seed) % 2**64
        self._state: tuple[Any, Any] | None = None
        self._outer: list[tuple[GlobalGenerators | None, Any]] = []

    @classmethod
    def of_run(cls, seed: int) -> GlobalGenerators:
        """Return those in force if they have this seed, as when `build` loads an ini file."""
        new = cls(seed)
        return cls._in_force if cls._in_force and cls._in_force.seed == new.seed else new

    @classmethod
    def of_import(cls, seed: int) -> Self:
        """Return those for a file's top level, whose draws must not be the run's first ones."""
        return cls(~seed)

    def __enter__(self) -> Self:
        outer = GlobalGenerators._in_force
        self._outer.append((outer, None if outer is self else _swap(self._state or self.seed)))
        GlobalGenerators._in_force = self
        return self

    def __exit__(self, *_: object) -> None:
        GlobalGenerators._in_force, state = self._outer.pop()
        if state is not None:
            self._state = _swap(state)

    def __getstate__(self) -> dict[str, Any]:
        state = _present_state() if GlobalGenerators._in_force is self else self._state
        return {"seed": self.seed, "_state": state, "_outer": []}


def _present_state() -> tuple[Any, Any]:
    import numpy.random as numpy_random

    return random.getstate(), numpy_random.get_state(legacy=False)


def _swap(new: tuple[Any, Any] | int) -> tuple[Any, Any]:
    """Give the generators a state or a seed, and return the state that they had."""
    # Imported here and now, or a model that imports it later would find it unseeded.
    import numpy.random as numpy_random

    old = _present_state()
    if isinstance(new, int):
        random.seed(new)
        numpy_random.seed(new if new < 2**32 else divmod(new, 2**32))
    else:
        random.setstate(new[0])
        numpy_random.set_state(new[1])
    return old
