"""`tickwire shell`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from tickwire.cli import options
from tickwire.cli.commands.shell.session import Session
from tickwire.cli.failures import exit_statuses, say
from tickwire.kernel import files
from tickwire.kernel.errors import InputError, Place
from tickwire.simulation.simulation import Simulation
from tickwire.study.model_file import open_file, simulation_of

_COMMENT = r"(?:^|\s)#.*"


def shell(
    file: Annotated[
        Path | None,
        typer.Argument(help="An ini file, or a Python file with build(). Default: an empty model."),
    ] = None,
    config: options.Config = None,
    run: options.RunNumber = 0,
    seed: options.Seed = None,
    settings: options.Settings = None,
    ned_path: options.NedPath = None,
    script: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Run these commands instead of prompting.")
    ] = None,
) -> None:
    """Build, inspect and poke a live model. Commands can also come from standard input."""
    with exit_statuses():
        model: Any = Simulation(seed or 0)
        names: dict[str, Any] = {}
        if file is not None:
            source = open_file(file, config, settings or [], ned_path=ned_path or [])
            job = source.job(seed, run)
            model, names = job.model, source.names
            for note in job.notes:
                say(f"note: {note}")
        elif config or run or settings or ned_path:
            raise InputError("-c, -r, -n and --set need a FILE")
        simulation_of(model).resettable = True
        session = Session(model, names)
        if script is not None or not sys.stdin.isatty():
            session.execute_script(_lines_of(script), str(script or "<stdin>"))
            return
    from tickwire.cli.commands.shell.terminal import interact

    interact(session)


def _lines_of(script: Path | None) -> list[str]:
    if script is not None:
        return files.read_text(script, comment=_COMMENT, may_be_pipe=True).split("\n")
    text = files.decode(sys.stdin.buffer.read(), "<stdin>")
    return files.checked(text, Place("<stdin>"), _COMMENT).split("\n")
