"""The application, made of the modules in commands/."""

import importlib
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import tickwire

_NAMES = ["run", "plot", "view", "shell", "search", "check", "explain"]


class _Commands(TyperGroup):
    """Imports only the command that is asked for, since some take long to import."""

    def list_commands(self, ctx: Any) -> list[str]:
        return _NAMES

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # For a misspelt name, all are needed to suggest the nearest.
        for name in [cmd_name] if cmd_name in _NAMES else _NAMES:
            alone = typer.Typer(add_completion=False)
            alone.command()(getattr(importlib.import_module(f"tickwire.cli.commands.{name}"), name))
            self.commands[name] = typer.main.get_command(alone)
        return self.commands.get(cmd_name)


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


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
