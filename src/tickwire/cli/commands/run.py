"""`tickwire run`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tickwire.cli.failures import exit_statuses
from tickwire.cli.jobs import jobs_from
from tickwire.cli.run import Options, run_job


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
    seed: Annotated[int | None, typer.Option(help="The seed, instead of the file's.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="An ini line that goes before the file's, or a parameter of build().",
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for results.")
    ] = Path("results"),
    format: Annotated[Format, typer.Option(help="The format of results.")] = Format.parquet,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace earlier results of the same run.")
    ] = False,
    trace: Annotated[
        bool, typer.Option("--trace", help="Print each lifecycle hook, timer and arrival.")
    ] = False,
    trace_only: Annotated[
        str | None,
        typer.Option(
            metavar="PATTERN", help="Trace only these components, such as 'client.app[*]'."
        ),
    ] = None,
) -> None:
    """Run a scenario, print its flows and save its results.

    Exit status: 0 done, 1 the model raised, 2 the input was refused, 130 Ctrl-C.
    """
    options = Options(
        until, output, format.value, overwrite, trace_only or ("**" if trace else None)
    )
    with exit_statuses():
        said: set[str] = set()
        for job in jobs_from(file, config, runs, seed, settings or []):
            run_job(job, options, said)
