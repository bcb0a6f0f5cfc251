"""`tickwire run`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tickwire.cli.failures import exit_statuses
from tickwire.cli.ini_options import NedPath
from tickwire.study.arrangements import MAX_REPEATS, Arrangements

_STUDY = "Studies"
_WATCH = "Debugging"


class Format(StrEnum):
    parquet = "parquet"
    csv = "csv"
    omnetpp = "omnetpp"


def run(
    file: Annotated[
        Path, typer.Argument(help="An ini file, or a Python file with build(seed, **parameters).")
    ],
    config: Annotated[
        str | None, typer.Option("--config", "-c", help="The config of the ini file.")
    ] = None,
    runs: Annotated[
        str | None, typer.Option("--runs", "-r", help="Which runs, such as 0,2..4. Default: all.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="The time limit, such as 10s.")
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="How many rounds a topology plays.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The seed, instead of the file's.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="An ini line that goes before the file's, or a parameter of build().",
        ),
    ] = None,
    ned_path: NedPath = None,
    faults: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A saved fault schedule, with its seed and time limit."),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for results.")
    ] = Path("results"),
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
    from tickwire.cli.dispatch import Choice, dispatch, precision_from, time_from
    from tickwire.cli.run import Watching
    from tickwire.study.task import Procedure

    with exit_statuses():
        choice = Choice(
            file, config, runs, seed, settings or [], vary or [], repeats, ned_path or [], faults
        )
        procedure = Procedure(time_from(until, "--until"), rounds, check_ownership=check_ownership)
        shares = precision_from(precision or [])
        arrangements = Arrangements(
            output, format.value, overwrite, jobs, cluster, files or [], shares, max_repeats
        )
        dispatch(
            choice,
            procedure,
            arrangements,
            Watching(trace_only or ("**" if trace else None), debug),
        )
