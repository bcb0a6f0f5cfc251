"""`tickwire check`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tickwire.cli.failures import exit_statuses
from tickwire.cli.options import NedPath, Settings
from tickwire.kernel.errors import InputError
from tickwire.study.model_file import ini_settings

if TYPE_CHECKING:
    from tickwire.scenario.check import Verdict


def check(
    file: Annotated[Path | None, typer.Argument(help="An ini file.")] = None,
    config: Annotated[
        str | None, typer.Option("--config", "-c", help="Check only this config.")
    ] = None,
    runs: Annotated[
        str | None,
        typer.Option("--runs", "-r", help="Check these runs. Default: up to ten of each config."),
    ] = None,
    settings: Settings = None,
    ned_path: NedPath = None,
    types: Annotated[
        bool, typer.Option("--types", help="List the INET types that tickwire models.")
    ] = False,
) -> None:
    """List an ini file's configs and runs, what is unsupported, and lines that have no effect.

    Exit status: 0 all can run, 2 some are refused.
    """
    from tickwire.scenario.check import check_config, supported_types
    from tickwire.scenario.ini import GENERAL, IniFile

    with exit_statuses():
        if types:
            for role, names in supported_types().items():
                print(textwrap.fill(f"{role}: {', '.join(names)}", 100, subsequent_indent="    "))
            return
        if file is None:
            raise InputError("name an ini file", hint="Or pass --types")
        lines = ini_settings(settings, ned_path)
        configs = [config] if config else IniFile(file).runnable_configs() or [GENERAL]
        verdicts = [check_config(file, each, runs, lines) for each in configs]
        bases = [verdict.config for verdict in verdicts if verdict.is_base]
        if len(bases) < len(verdicts):
            verdicts = [verdict for verdict in verdicts if not verdict.is_base]
            if bases:
                print(f"Incomplete, and only a base for other configs: {', '.join(bases)}")
        _report(verdicts)
    if any(verdict.refusals for verdict in verdicts):
        raise typer.Exit(2)


def _report(verdicts: list[Verdict]) -> None:
    sound = [verdict for verdict in verdicts if not verdict.refusals]
    first = sound[0].notes if len(sound) > 1 else []
    common = [note for note in first if all(note in verdict.notes for verdict in sound)]
    width = max(len(verdict.config) for verdict in verdicts)
    for verdict in verdicts:
        outcome = "refused" if verdict.refusals else "ok"
        print(f"{verdict.config:{width}}  {outcome:7}  {_runs(verdict)}".rstrip())
        first_alike = next(each for each in verdicts if each.refusals == verdict.refusals)
        if len(verdict.refusals) > 1 and first_alike is not verdict:
            print(f"  the same errors as {first_alike.config}")
        else:
            for refusal in verdict.refusals:
                print(f"  error: {refusal}")
        for note in verdict.notes:
            if note not in common:
                print(f"  note: {note}")
    for note in common:
        print(f"note: {note}")
    print(f"{len(sound)} of {len(verdicts)} config{'s' * (len(verdicts) > 1)} can run")


def _runs(verdict: Verdict) -> str:
    if verdict.runs is None:
        return ""
    text = f"{verdict.runs:,} run{'s' * (verdict.runs > 1)}"
    if verdict.variables:
        text += f" over {', '.join(f'${name}' for name in verdict.variables)}"
    if verdict.tried < verdict.points:
        text += f" (tried {verdict.tried} of its {verdict.points:,} points)"
    return text
