"""One run under one schedule, watched for a broken invariant."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.simulation.faults.schedule import Faults
from tickwire.simulation.simulation import Simulation
from tickwire.study.model_file import simulation_of

Invariant = Callable[[Any], object]
_INTERRUPTED = "interrupted"


class Violation(NamedTuple):
    what: str  # stays the same while a schedule shrinks
    time: float
    detail: str = ""
    error: BaseException | None = None

    def __str__(self) -> str:
        return f"at {self.time:g}s, {self.what}" + (f": {self.detail}" if self.detail else "")


class Trial(NamedTuple):
    """What must hold: `always` after every event, and `eventually` at some time from `calm` on."""

    always: Invariant | None
    eventually: Invariant | None
    calm: float
    until: float

    def run(self, model: Any, faults: Faults) -> Violation | None:
        sim = simulation_of(model)
        sim.resettable = bool(sim.resettable)  # a snapshot costs more than a short run
        for step in faults.steps:
            step.schedule(sim, may_miss=True)  # a model may wire itself as it runs
        watch = _Watch(self, model, sim)
        try:
            watch.follow()
        except InputError:
            raise
        except Exception as error:
            if watch.is_checking:  # a mistake in an invariant is no finding
                raise
            detail = " ".join([str(error), *getattr(error, "__notes__", [])]).strip()
            return Violation(f"the model raises {type(error).__name__}", sim.now, detail, error)
        if watch.violation is None and watch.awaited is not None:
            return Violation(f"{_name(watch.awaited)} has still not come true", sim.now)
        return watch.violation


class _Watch:
    def __init__(self, trial: Trial, model: Any, sim: Simulation) -> None:
        self._trial, self._model, self._sim = trial, model, sim
        self.violation: Violation | None = None
        self.awaited = trial.eventually
        self.is_checking = False
        self._is_calm = False

    def follow(self) -> None:
        trial = self._trial
        if trial.eventually is not None and not self._advance_to(trial.calm):
            return
        self._is_calm = True
        self._advance_to(trial.until)

    def _advance_to(self, time: float) -> bool:
        """Return whether the run can go on."""
        self._sim.time_limit = time
        is_watched = self._trial.always is not None or (self._is_calm and self.awaited is not None)
        reason = self._sim.advance(self._is_decided if is_watched else None)
        if reason == _INTERRUPTED:
            raise KeyboardInterrupt
        if reason in ("time limit reached", "no events left"):
            return True
        self._is_calm = True  # the model has ended the run itself, so this is its last chance
        if self.violation is None:
            self._is_decided()
        return False

    def _is_decided(self) -> bool:
        always = self._trial.always
        self.is_checking = True
        if always is not None and (complaint := self._complaint(always)) is not None:
            self.violation = Violation(f"{_name(always)} fails", self._sim.now, complaint)
        elif self._is_calm and self.awaited is not None and self._complaint(self.awaited) is None:
            self.awaited = None
        self.is_checking = False
        return self.violation is not None or (always is None and self.awaited is None)

    def _complaint(self, invariant: Invariant) -> str | None:
        try:
            verdict = invariant(self._model)
        except AssertionError as error:
            return str(error)
        if verdict:
            return None
        return "it returned None, and must return True when all is well" if verdict is None else ""


def _name(invariant: Invariant) -> str:
    name = getattr(invariant, "__name__", "<")
    return "the invariant" if name.startswith("<") else f"{name}()"
