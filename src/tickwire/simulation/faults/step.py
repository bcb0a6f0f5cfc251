"""One step of a schedule."""

# Not compiled: it is off the hot path.

from typing import TYPE_CHECKING, Any, NamedTuple

from tickwire.kernel import units
from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.scheduler import MAX_PRIORITY
from tickwire.kernel.signatures import signature_of
from tickwire.kernel.timer import Timer
from tickwire.simulation.faults.actions import ACTIONS, Action
from tickwire.simulation.faults.aim import MissedError

if TYPE_CHECKING:
    from tickwire.simulation.simulation import Simulation, Time


class Step(NamedTuple):
    """An action with plain arguments, at a time. A `last` one comes after all else then due."""

    time: Time
    action: str
    arguments: tuple[Any, ...] = ()
    last: bool = False
    place: Place | None = None

    @property
    def seconds(self) -> float:
        return units.number(self.time, "s")

    def schedule(self, sim: Simulation, may_miss: bool = False) -> Timer:
        """A step that `may_miss` is passed over if no link leads where it is aimed."""
        try:
            self._check_arguments()
            self._check_aim(sim)
            priority = MAX_PRIORITY if self.last else 0
            return sim.at(self.time, self.take, sim, may_miss, priority=priority)
        except InputError as error:
            raise self._located(error) from None

    def take(self, sim: Simulation, may_miss: bool = False) -> None:
        try:
            self._check_aim(sim)  # what it names may have been added since
            self._action().perform(sim, *self.arguments)
        except InputError as error:
            if not (may_miss and isinstance(error, MissedError)):
                raise self._located(error) from None

    def __str__(self) -> str:
        perform, story, _ = self._action()
        parameters = list(signature_of(perform).parameters.values())[1:]
        words = map(
            _in_words, self.arguments, [each.annotation for each in parameters], strict=False
        )
        return f"at {self.seconds:g}s, {story.format(*words)}"

    def _action(self) -> Action:
        if self.action not in ACTIONS:
            hint = did_you_mean(self.action, ACTIONS) or f"Use one of {', '.join(ACTIONS)}"
            raise InputError(f"unknown action {self.action!r}", hint=hint)
        return ACTIONS[self.action]

    def _check_arguments(self) -> None:
        signature = signature_of(self._action().perform)
        try:
            given = signature.bind(None, *self.arguments).arguments
        except TypeError:
            names = ", ".join(list(signature.parameters)[1:])
            raise InputError(f"{self.action} takes {names}") from None
        for name, value in given.items():
            wanted = str(signature.parameters[name].annotation)
            if not _fits(value, wanted):
                raise InputError(f"{self.action}: {name} must be a {wanted}, not {value!r}")

    def _check_aim(self, sim: Simulation) -> None:
        if check := self._action().check:
            check(sim, *self.arguments)

    def _located(self, error: InputError) -> InputError:
        if error.place is None:
            error.place = self.place
        return error


def _fits(value: Any, annotation: str) -> bool:
    if annotation == "list[str]":
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    if annotation == "list[Target]":
        return isinstance(value, list) and all(
            isinstance(item, str) or (_fits(item, "list[str]") and len(item) == 2) for item in value
        )
    kinds = {"str": (str,), "float": (int, float), "Time": (int, float, str)}
    return isinstance(value, kinds.get(annotation, object))


def _in_words(argument: Any, annotation: str) -> str:
    if annotation == "Time":
        return f"{units.number(argument, 's'):g}s"
    if not isinstance(argument, list):
        return f"{argument:g}" if isinstance(argument, float) else str(argument)
    names = ["-".join(item) if isinstance(item, list) else item for item in argument]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "all components"
