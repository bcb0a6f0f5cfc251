"""`tickwire shell`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from tickwire.cli.failures import exit_statuses, say
from tickwire.kernel.errors import InputError, Place
from tickwire.simulation.simulation import Simulation


def shell(
    file: Annotated[
        Path | None,
        typer.Argument(help="An ini file, or a Python file with build(). Default: an empty model."),
    ] = None,
    config: Annotated[
        str | None, typer.Option("--config", "-c", help="The config of the ini file.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The seed, instead of the file's.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="An ini line, or a parameter of build()."),
    ] = None,
    script: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Run these commands instead of prompting.")
    ] = None,
) -> None:
    """Build, inspect and poke a live model. Commands can also come from standard input."""
    from tickwire.cli.shell.session import Session
    from tickwire.study.model_file import open_file, simulation_of

    with exit_statuses():
        model: Any = Simulation(seed or 0)
        names: dict[str, Any] = {}
        if file is not None:
            source = open_file(file, config, settings or [])
            job = source.job(seed)
            model, names = job.model, vars(source.module) if hasattr(source, "module") else {}
            for note in job.notes:
                say(f"note: {note}")
        elif config or settings:
            raise InputError("-c and --set need a FILE")
        simulation_of(model).resettable = True
        session = Session(model, names)
        if script is not None or not sys.stdin.isatty():
            session.execute_script(_lines_of(script), str(script or "<stdin>"))
            return
    from tickwire.cli.shell.terminal import interact

    interact(session)


def _lines_of(script: Path | None) -> list[str]:
    try:
        raw = sys.stdin.buffer.read() if script is None else script.read_bytes()
        return raw.decode("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "it is not UTF-8 text")
        raise InputError(f"cannot read it: {cause}", Place(str(script or "<stdin>"))) from None
