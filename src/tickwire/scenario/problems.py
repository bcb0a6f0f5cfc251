"""Gathers a scenario's refusals, so that the user sees all of them at once."""

import re
from types import TracebackType
from typing import Final

from tickwire.kernel.errors import InputError
from tickwire.scenario.limits import OverLimit

_MOST_LISTED: Final = 100
_MOST_MET: Final = 2_000
_PATH_STEPS: Final = re.compile(r"[\w$\[\]]+\.(?=\w)|\[\d+\]")


class Refusals(InputError):
    """Several refusals, each with its own place."""

    errors: list[InputError]


class Consequence(InputError):
    """A failure that only follows from one that is listed already."""


class Problems:
    """A context that notes an InputError and lets the work go on after its block."""

    def __init__(self) -> None:
        self.count = 0  # repeats and consequences included
        self._raised = 0
        self._errors: dict[object, InputError] = {}

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> bool:
        if not isinstance(error, InputError):
            return False
        self.add(error)
        return True

    def add(self, error: InputError) -> None:
        if isinstance(error, Refusals):
            raise error
        self.count += 1
        self._raised += 1
        if not isinstance(error, Consequence):
            # One line that is wrong for many modules is one problem.
            self._errors.setdefault((error.place, _PATH_STEPS.sub("", error.cause)), error)
        is_enough = len(self._errors) >= _MOST_LISTED or self._raised >= _MOST_MET
        if is_enough or isinstance(error, OverLimit):
            raise self._joined("There may be more" if is_enough else "")

    def raise_any(self) -> None:
        if self._errors:
            raise self._joined("")

    def _joined(self, last_line: str) -> Refusals:
        errors = sorted(self._errors.values(), key=_position)
        if len(errors) == 1:
            joined = Refusals(errors[0].cause, errors[0].place, errors[0].hint)
        else:
            lines = [f"{len(errors)} things keep this scenario from running:", *errors, last_line]
            joined = Refusals("\n  ".join(map(str, lines)).rstrip())
        joined.errors = errors
        return joined


def _position(error: InputError) -> tuple[str, int]:
    return (error.place.file, error.place.line or 0) if error.place else ("", 0)


def each_of(error: InputError) -> list[InputError]:
    return error.errors if isinstance(error, Refusals) else [error]
