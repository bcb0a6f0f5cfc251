"""The errors that mean "your input was refused", as opposed to "the model raised"."""

# Not compiled: exceptions need their Python attributes.

from collections.abc import Iterable
from typing import NamedTuple

from tickwire.kernel.names import camel_case


class Place(NamedTuple):
    """Where in a user's files something was written."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class InputError(ValueError):
    """Refused input: the cause, where it was written, and what to do about it."""

    def __init__(self, cause: str, place: Place | None = None, hint: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place
        self.hint = hint

    def __str__(self) -> str:
        text = f"{self.place}: {self.cause}" if self.place else self.cause
        return f"{text}. {self.hint}" if self.hint else text


class ParameterError(InputError):
    """A refused parameter, named so that a scenario can point at the line that set it.

    `component` is a path, or a class name if the component is not part of a simulation yet.
    """

    def __init__(self, component: str, parameter: str, problem: str, hint: str = "") -> None:
        super().__init__(f"{component}: {parameter}: {problem}", hint=hint)
        self.args = (component, parameter, problem)  # what pickle passes to __init__
        self.component = component
        self.parameter = parameter
        self.problem = problem

    def written_at(self, place: Place) -> None:
        """Point at the line of a scenario, and spell the parameter as it does."""
        self.place = place
        self.cause = f"{self.component}: {camel_case(self.parameter)}: {self.problem}"


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """Return a hint that names the nearest candidate, or "" if none is near."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f"Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def generator_refused(name: str) -> InputError:
    return InputError(
        f"{name} is a generator, whose body would never run",
        hint="Make it an `async def`, and write `await` in the place of `yield`",
    )
