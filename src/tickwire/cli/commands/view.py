"""`tickwire view`."""

from pathlib import Path
from typing import Annotated

import typer

from tickwire.cli import options
from tickwire.cli.failures import exit_statuses
from tickwire.kernel.errors import InputError
from tickwire.viewer import launch, source


def view(
    file: options.File,
    config: options.Config = None,
    run: options.RunNumber = 0,
    until: options.Until = None,
    seed: options.Seed = None,
    settings: options.Settings = None,
    ned_path: options.NedPath = None,
    faults: options.FaultsFile = None,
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
        if export is not None and export.exists() and not overwrite:
            raise InputError(f"{export} exists already", hint="Pass --overwrite to replace it")
        if config is None and export is None and faults is None:  # the page offers the others
            config = source.first_config(file)
        opener = source.from_file(
            file, config, seed, run, settings=settings or [], faults=faults, ned_path=ned_path or []
        )
        limit = options.time_from(until, "--until")
        launch.show(source.limited(opener, limit), export, port, browser)
        if export is not None:
            print(f"Saved {export}")
