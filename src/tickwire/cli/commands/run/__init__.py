"""`tickwire run`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tickwire.cli import options
from tickwire.cli.commands.run.single import Saving, Watching, run_job
from tickwire.cli.failures import exit_statuses
from tickwire.kernel.errors import InputError
from tickwire.study.arrangements import MAX_REPEATS, Arrangements
from tickwire.study.model_file import (
    ModelFile,
    PythonFile,
    ScenarioFile,
    iteration_lines,
    open_file,
    split_setting,
)
from tickwire.study.task import Procedure

_STUDY = "Studies"
_WATCH = "Debugging"


class Format(StrEnum):
    parquet = "parquet"
    csv = "csv"
    omnetpp = "omnetpp"


def run(
    file: options.File,
    config: options.Config = None,
    runs: Annotated[
        str | None, typer.Option("--runs", "-r", help="Which runs, such as 0,2..4. Default: all.")
    ] = None,
    until: options.Until = None,
    rounds: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="How many rounds a topology plays.")
    ] = None,
    seed: options.Seed = None,
    settings: options.Settings = None,
    ned_path: options.NedPath = None,
    faults: options.FaultsFile = None,
    output: options.OutputFolder = Path("results"),
    format: Annotated[Format, typer.Option(help="The format of results.")] = Format.parquet,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace earlier results of the same run.")
    ] = False,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=A,B,C", help="Like --set, once for each value.", rich_help_panel=_STUDY
        ),
    ] = None,
    repeats: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Repetitions of each point.", rich_help_panel=_STUDY),
    ] = None,
    precision: Annotated[
        list[str] | None,
        typer.Option(
            metavar="METRIC=2%",
            help="Repeat until the 95% interval is this near to the mean.",
            rich_help_panel=_STUDY,
        ),
    ] = None,
    max_repeats: Annotated[
        int,
        typer.Option(
            min=1, metavar="N", help="Where --precision gives up.", rich_help_panel=_STUDY
        ),
    ] = MAX_REPEATS,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs",
            "-j",
            min=1,
            metavar="N",
            help="Runs at once. Default: one a core.",
            rich_help_panel=_STUDY,
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.", rich_help_panel=_STUDY),
    ] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--file",
            metavar="FILE",
            help="A further file that the model needs.",
            rich_help_panel=_STUDY,
        ),
    ] = None,
    trace: Annotated[
        bool,
        typer.Option(
            "--trace", help="Print each lifecycle hook, timer and arrival.", rich_help_panel=_WATCH
        ),
    ] = False,
    trace_only: Annotated[
        str | None,
        typer.Option(
            metavar="PATTERN",
            help="Trace only these components, such as 'client.app[*]'.",
            rich_help_panel=_WATCH,
        ),
    ] = None,
    debug: Annotated[
        str | None,
        typer.Option(
            metavar="PATTERN", help="Print these components' debug output.", rich_help_panel=_WATCH
        ),
    ] = None,
    check_ownership: Annotated[
        bool,
        typer.Option(
            "--check-ownership",
            help="Catch a sender that changes data under way.",
            rich_help_panel=_WATCH,
        ),
    ] = False,
) -> None:
    """Run a scenario, print its flows and save its results.

    Several runs are a study: they use all cores, and the same command continues it.

    Exit status: 0 done, 1 the model raised, 2 the input was refused, 130 Ctrl-C.
    """
    with exit_statuses():
        limit = options.time_from(until, "--until")
        varied = dict(split_setting(text, "--vary") for text in vary or [])
        for name, _ in map(split_setting, settings or []):
            if name in varied:
                raise InputError(f"{name} is given to both --set and --vary", hint="Keep one")
        lines = [] if file.suffix == ".py" else iteration_lines(varied, repeats)
        source = open_file(
            file, config, [*(settings or []), *lines], faults=faults, ned_path=ned_path or []
        )
        procedure = Procedure(limit, rounds, None, source.measure, check_ownership)
        watching = Watching(trace_only or ("**" if trace else None), debug)
        numbers = _run_numbers(source, runs)
        if len(numbers) == 1 and not (varied or repeats or precision or cluster):
            job = source.job(seed, numbers[0])
            run_job(job, procedure, Saving(output, format.value, overwrite), watching)
            return
        if watching:
            hint = f"Choose one with {'-r' if isinstance(source, ScenarioFile) else '--set'}"
            problem = "--trace and --debug follow a single run, and this is a study"
            raise InputError(problem, hint=hint)

        # A single run does not pay for these imports.
        from tickwire.cli.commands.run.study import precision_from, run_study, values_from
        from tickwire.study.sweep import plan_of

        seed = source.faults.seed if seed is None and source.faults else seed
        grid = {
            key: [source.value(key, each) for each in values_from(text)]
            for key, text in varied.items()
            if isinstance(source, PythonFile)
        }
        flags = [*procedure.options(), *([f"--faults={faults}"] if faults else [])]
        shares = precision_from(precision or [])
        run_study(
            plan_of(source, grid, repeats, runs, seed, flags),
            procedure._replace(faults=source.faults),
            Arrangements(
                output, format.value, overwrite, jobs, cluster, files or [], shares, max_repeats
            ),
        )


def _run_numbers(source: ModelFile, runs: str | None) -> list[int]:
    if isinstance(source, ScenarioFile):
        return [run.number for run in source.scenario.runs(runs)]
    if runs:
        raise InputError("-r chooses from an ini file", hint="Pass parameters with --set")
    return [0]
