"""`tw.search`."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from tickwire.kernel import units
from tickwire.kernel.errors import InputError
from tickwire.simulation.faults.schedule import Faults
from tickwire.simulation.simulation import Time
from tickwire.study.model_file import call_build, check_call, simulation_of
from tickwire.study.search.shrink import require_hypothesis, shrink
from tickwire.study.search.space import Drawer, Fault, FaultSpace, space_of
from tickwire.study.search.trial import Invariant, Trial, Violation


@dataclass(repr=False)
class Counterexample:
    """A seed and a minimal schedule under which an invariant fails. It prints as a short story."""

    faults: Faults
    fault_count: int
    """A fault and its recovery count as one."""
    violation: Violation
    tries: int
    model: Any
    """The model at the moment of failure."""

    @property
    def seed(self) -> int:
        return self.faults.seed or 0

    def __str__(self) -> str:
        count = {0: "no fault", 1: "1 fault"}.get(self.fault_count, f"{self.fault_count} faults")
        steps = [step for step in self.faults if step.seconds <= self.violation.time]
        heading = f"Try {self.tries:,} failed. With seed {self.seed} it takes {count}:"
        return "\n  ".join([heading, *map(str, steps), str(self.violation)])

    __repr__ = __str__


def search(
    build: Callable[..., Any],
    *,
    always: Invariant | None = None,
    eventually: Invariant | None = None,
    faults: FaultSpace | str | Sequence[str] | None = None,
    until: Time | None = None,
    tries: int = 1000,
    wall_time: Time | None = None,
    seed: int = 0,
    parameters: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
    progress: Callable[[], object] | None = None,
) -> Counterexample | None:
    """Try seeds and faults on `build(seed, **parameters)`. Print and return a failure, or None.

    `always(model)` must be true after every event, and `eventually(model)` at some time after the
    faults are over. An exception in the model is a failure too. `output` names a file for the
    schedule, which `tickwire run --faults` replays.
    """
    require_hypothesis()
    parameters = dict(parameters or {})
    check_call(build, parameters)
    if tries < 1:
        raise InputError(f"tries must be 1 or more, not {tries}")
    limit = _limit(until, call_build(build, seed, parameters))
    drawer = Drawer(space_of(faults), limit if eventually is None else limit / 2, Random(seed))
    if eventually is not None and drawer.end >= limit:
        raise InputError("the faults must end before the run does, to leave time for `eventually`")
    trial = Trial(always, eventually, drawer.end, limit)
    deadline = None if wall_time is None else time.monotonic() + units.number(wall_time, "s")

    for number in range(tries):
        case = _Case(build, parameters, seed + number, trial)
        model = case.build()
        drawn = drawer.draw(model)
        if violation := trial.run(model, case.schedule(drawn)):
            found = case.minimal(drawn, violation, number + 1)
            print(found)
            if output is not None:
                found.faults.save(output)
            return found
        if progress:
            progress()
        if deadline is not None and time.monotonic() >= deadline:
            break
    return None


def _limit(until: Time | None, model: Any) -> float:
    limit = simulation_of(model).time_limit if until is None else until
    if limit is None:
        raise InputError("a search needs to know how long a run lasts", hint="Give it `until`")
    return units.number(limit, "s")


@dataclass
class _Case:
    """The model with one seed."""

    _build: Callable[..., Any]
    _parameters: Mapping[str, Any]
    _seed: int
    _trial: Trial

    def build(self) -> Any:
        return call_build(self._build, self._seed, self._parameters)

    def schedule(self, drawn: Iterable[Fault]) -> Faults:
        faults = Faults(seed=self._seed)
        for fault in drawn:
            fault.add_to(faults)
        return faults

    def minimal(self, drawn: list[Fault], violation: Violation, tries: int) -> Counterexample:
        def still_fails(fewer: Sequence[Fault]) -> bool:
            if not self._is_over_in_time(fewer, drawn):
                return False
            again = self._trial.run(self.build(), self.schedule(fewer))
            return again is not None and again.what == violation.what

        if not still_fails(drawn):
            hint = "Draw from self.random, and keep no state in globals or class attributes"
            raise InputError(f"the model is not deterministic: only once, {violation}", hint=hint)
        fewest = shrink(drawn, still_fails)
        model, faults = self.build(), self.schedule(fewest)
        last = self._trial.run(model, faults) or violation
        scheduler = simulation_of(model).world.scheduler
        faults.until = f"{scheduler.scale.text(scheduler.now)}s"
        return Counterexample(faults, len(fewest), last, tries, model)

    def _is_over_in_time(self, rounded: Sequence[Fault], drawn: Sequence[Fault]) -> bool:
        """Rounding must not stretch a fault into the calm, where it would fail any protocol."""
        latest = max([self._trial.calm, *(fault.start + fault.lasting for fault in drawn)])
        return all(fault.start + fault.lasting <= latest for fault in rounded)
