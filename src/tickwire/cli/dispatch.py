"""Works out which runs a command line asks for, and has them made."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from tickwire.cli.run import Watching, run_job
from tickwire.kernel import units
from tickwire.kernel.errors import InputError, Place
from tickwire.study.arrangements import Arrangements
from tickwire.study.model_file import (
    ModelFile,
    ScenarioFile,
    iteration_lines,
    literal,
    open_file,
    split_setting,
)
from tickwire.study.task import Procedure


class Choice(NamedTuple):
    """The options that say what to run."""

    file: Path
    config: str | None
    runs: str | None
    seed: int | None
    settings: list[str]
    vary: list[str]
    repeats: int | None
    ned_path: list[str]
    faults: Path | None


def dispatch(
    choice: Choice, procedure: Procedure, arrangements: Arrangements, watching: Watching
) -> None:
    arrangements.check()
    varied = dict(split_setting(text, "--vary") for text in choice.vary)
    lines = [] if choice.file.suffix == ".py" else iteration_lines(varied, choice.repeats)
    settings = [*choice.settings, *lines]
    source = open_file(
        choice.file, choice.config, settings, faults=choice.faults, ned_path=choice.ned_path
    )
    procedure = procedure._replace(measure=source.measure)
    numbers = _run_numbers(source, choice.runs)
    is_study = varied or choice.repeats or arrangements.precision or arrangements.cluster
    if len(numbers) == 1 and not is_study:
        run_job(source.job(choice.seed, numbers[0]), procedure, arrangements, watching)
        return
    if watching:
        hint = "Choose one with -r" if isinstance(source, ScenarioFile) else "Choose one with --set"
        raise InputError("--trace and --debug follow a single run, and this is a study", hint=hint)

    from tickwire.cli.study import run_study
    from tickwire.study.sweep import plan_of

    seed = source.faults.seed if choice.seed is None and source.faults else choice.seed
    grid = {} if lines else {key: _values(text) for key, text in varied.items()}
    options = [*procedure.options(), *([f"--faults={choice.faults}"] if choice.faults else [])]
    plan = plan_of(source, grid, choice.repeats, choice.runs, seed, options)
    run_study(plan, procedure._replace(faults=source.faults), arrangements)


def _run_numbers(source: ModelFile, runs: str | None) -> list[int]:
    if isinstance(source, ScenarioFile):
        return [run.number for run in source.scenario.runs(runs)]
    if runs:
        raise InputError("-r chooses from an ini file", hint="Pass parameters with --set")
    return [0]


def _values(text: str) -> list[Any]:
    """Return the values of a list that is written as in an ini file: 1,2,5..20 step 5."""
    from tickwire.scenario.ini import Entry
    from tickwire.scenario.iterations import Study

    line = Entry("", f"${{value={text}}}", Place("--vary"), "")
    return [literal(run["value"]) for run in Study([line]).unroll({})]


def time_from(text: str | None, option: str) -> str | None:
    if text is None:
        return None
    time = f"{text}s" if text[-1:].isdigit() else text
    try:
        units.parse(time, "s")
    except InputError as error:
        error.place = Place(option)
        raise
    return time


def precision_from(texts: list[str]) -> dict[str, float]:
    shares = {}
    for text in texts:
        found = re.fullmatch(r"(.+)=\s*(\d+\.?\d*|\.\d+)\s*(%?)", text)
        if not found:
            hint = "Write it like delay_mean=2%"
            raise InputError(f"{text!r} is not METRIC=SHARE", Place("--precision"), hint)
        shares[found[1].strip()] = float(found[2]) / (100 if found[3] else 1)
    return shares
