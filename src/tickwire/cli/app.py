"""The application, made of the modules in commands/."""

import importlib
import pkgutil
from typing import Annotated

import typer

import tickwire
from tickwire.cli import commands

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tickwire {tickwire.__version__} ({'' if tickwire.compiled else 'un'}compiled)")
        raise typer.Exit


@app.callback()
def _tickwire(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """A fast, deterministic network simulator."""


for _name in (module.name for module in pkgutil.iter_modules(commands.__path__)):
    app.command()(getattr(importlib.import_module(f"{commands.__name__}.{_name}"), _name))
