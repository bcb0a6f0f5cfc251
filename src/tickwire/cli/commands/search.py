"""`tickwire search`."""

from pathlib import Path
from typing import Annotated

import typer

from tickwire.cli.failures import exit_statuses

FOUND = 3


def search(
    file: Annotated[
        Path, typer.Argument(help="An ini file, or a Python file with build(seed, **parameters).")
    ],
    invariants: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A Python file with always(model), eventually(model), and perhaps `faults` and "
            "`until`. Default: the model's own file.",
        ),
    ] = None,
    config: Annotated[
        str | None, typer.Option("--config", "-c", help="The config of the ini file.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="An ini line, or a parameter of build()."),
    ] = None,
    kinds: Annotated[
        str | None, typer.Option(help="The kinds of fault to try, such as crash,partition.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="How long each run lasts, such as 10s.")
    ] = None,
    tries: Annotated[int, typer.Option(min=1, help="How many schedules to try.")] = 10_000,
    seed: Annotated[int, typer.Option(help="The seed of the first try.")] = 0,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the schedule.")
    ] = Path("results"),
) -> None:
    """Try seeds and faults until an invariant fails, then shrink and save the schedule.

    Exit status: 0 nothing found, 3 a failure found, 1 an invariant raised, 2 input refused.
    """
    from tickwire.cli.search import Request, search_file

    request = Request(file, invariants, config, settings or [], kinds, until, tries, seed, output)
    with exit_statuses():
        is_found = search_file(request)
    raise typer.Exit(FOUND if is_found else 0)
