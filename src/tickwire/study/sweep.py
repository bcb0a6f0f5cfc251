"""`sweep`: many runs from one call."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tickwire.kernel import units
from tickwire.kernel.errors import InputError
from tickwire.results.report import failure_text
from tickwire.results.study import StudyResults
from tickwire.simulation.faults.schedule import Faults
from tickwire.study.arrangements import MAX_REPEATS, Arrangements, check_count
from tickwire.study.grid import Grid, Points, values_of
from tickwire.study.model_file import (
    ModelFile,
    PythonFile,
    ScenarioFile,
    iteration_lines,
    open_file,
)
from tickwire.study.plans import FunctionPlan, Plan, ScenarioPlan
from tickwire.study.runner import conduct, sendable
from tickwire.study.task import Measure, Procedure


class SweepInterrupted(KeyboardInterrupt):
    """Ctrl-C ended a sweep. It has the `results` of the runs that were finished."""

    def __init__(self, results: StudyResults) -> None:
        super().__init__(f"after {len(results)} runs")
        self.results = results


def sweep(
    build: Callable[..., Any] | str | os.PathLike[str],
    parameters: Points | None = None,
    *,
    repeats: int | None = None,
    seed: int | None = None,
    until: float | str | Callable[[Any], object] | None = None,
    rounds: int | None = None,
    measure: Measure | None = None,
    faults: Faults | None = None,
    start: Any = None,
    config: str | None = None,
    precision: Mapping[str, float] | None = None,
    max_repeats: int = MAX_REPEATS,
    output: str | os.PathLike[str] | None = None,
    name: str | None = None,
    format: str = "parquet",
    overwrite: bool = False,
    jobs: int | None = None,
    cluster: Any = None,
    files: Iterable[str | os.PathLike[str]] = (),
) -> StudyResults:
    """Run `build(seed, **point)` at each point, `repeats` times, on all cores or on `cluster`.

    `parameters` is a dict of lists, whose combinations are the points, or a list of dicts.
    Repetition k has the seed `seed + k` at every point. `build` may be the path of an ini or Python
    file instead. With `start`, each run is a copy of that model with fresh random numbers, and
    `build(copy, **point)` changes it.

    `measure(model, results)` returns further columns. `precision={metric: 0.02}` repeats each point
    until the metric's 95% interval is within 2% of its mean. With `output`, runs are stored in the
    folder `output/NAME.study`, and the same call later makes only those that are missing. A run
    that raises gives a warning and an entry in `failures`; if all do, so does this call.
    """
    check_count("repeats", repeats)
    if not (until is None or callable(until)):
        units.number(until, "s")
    procedure = Procedure(until, rounds, faults, measure)
    seed = faults.seed if seed is None and faults else seed
    plan: Plan
    with sendable():
        if not isinstance(build, str | os.PathLike):
            if config is not None:
                raise InputError("config chooses from an ini file, and build is a function")
            grid, ending = Grid({} if parameters is None else parameters), procedure.arguments()
            plan = FunctionPlan(
                build, grid, repeats or 1, seed or 0, start=start, name=name, ending=ending
            )
        elif start is not None:
            raise InputError("with start, build is a function that changes a copy of the model")
        else:
            source = _open(build, config, parameters or {}, repeats)
            plan = plan_of(source, parameters or {}, repeats, None, seed, procedure.options(), name)
            procedure = procedure._replace(measure=measure or source.measure)
    folder = None if output is None else Path(output)
    inputs = [Path(file) for file in values_of(files)]
    arrangements = Arrangements(
        folder, format, overwrite, jobs, cluster, inputs, precision or {}, max_repeats
    )
    results, _, was_interrupted = conduct(plan, procedure, arrangements)
    if was_interrupted:
        raise SweepInterrupted(results)
    if results.failures and not results.runs:
        is_refusal = all(failure.is_refusal for failure in results.failures)
        raise (InputError if is_refusal else RuntimeError)(failure_text(results.failures))
    if results.failures:
        warnings.warn(failure_text(results.failures), stacklevel=2)
    return results


def plan_of(
    source: ModelFile,
    parameters: Points,
    repeats: int | None,
    filter: str | None,
    seed: int | None,
    options: Sequence[str],
    name: str | None = None,
) -> Plan:
    """Return the plan for a file. An ini file has been opened with its `iterations` already."""
    if isinstance(source, ScenarioFile):
        return ScenarioPlan(source, filter, seed, options, name)
    assert isinstance(source, PythonFile)
    if isinstance(parameters, Mapping):
        parameters = {key: [value] for key, value in source.parameters.items()} | dict(parameters)
    invocation = ["tickwire", "run", str(source.path), *options]
    return FunctionPlan(
        source.build,
        Grid(parameters),
        repeats or 1,
        seed or 0,
        name=name or source.path.stem,
        invocation=invocation,
    )


def _open(
    file: str | os.PathLike[str], config: str | None, parameters: Points, repeats: int | None
) -> ModelFile:
    if Path(file).suffix == ".py":
        return open_file(file, config)
    if not isinstance(parameters, Mapping):
        raise InputError("for an ini file, parameters is a dict of keys and their values")
    lists = {
        key: ",".join(str(v).lower() if isinstance(v, bool) else str(v) for v in values_of(values))
        for key, values in parameters.items()
    }
    return open_file(file, config, iteration_lines(lists, repeats))
