"""`tickwire view`."""

from pathlib import Path
from typing import Annotated

import typer

from tickwire.cli.failures import exit_statuses
from tickwire.cli.ini_options import NedPath
from tickwire.kernel.errors import InputError


def view(
    file: Annotated[
        Path, typer.Argument(help="An ini file, or a Python file with build(seed, **parameters).")
    ],
    config: Annotated[
        str | None, typer.Option("--config", "-c", help="The config of the ini file.")
    ] = None,
    run: Annotated[int, typer.Option("--run", "-r", min=0, help="Which run of the config.")] = 0,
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
    ned_path: NedPath = None,
    faults: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A fault schedule or saved steps to replay.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write one HTML file that replays the run, and exit."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let --export replace a file.")
    ] = False,
    port: Annotated[
        int, typer.Option(help="The port on 127.0.0.1. Default: any free one.", show_default=False)
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Whether to open the page in a browser.")] = True,
) -> None:
    """Watch and steer a run in the browser, or export a replay of it."""
    with exit_statuses():
        from tickwire.viewer import launch, source

        if export is not None and export.exists() and not overwrite:
            raise InputError(f"{export} exists already", hint="Pass --overwrite to replace it")
        if config is None and export is None and faults is None:  # the page offers the others
            config = source.first_config(file)
        opener = source.from_file(
            file, config, seed, run, settings=settings or [], faults=faults, ned_path=ned_path or []
        )
        launch.show(source.limited(opener, until), export, port, browser)
