"""`tickwire explain`."""

from pathlib import Path
from typing import Annotated

import typer

from tickwire.cli.failures import exit_statuses
from tickwire.cli.options import Config, NedPath, RunNumber, Settings
from tickwire.kernel.errors import InputError
from tickwire.study.model_file import ini_settings

_WIDEST_COLUMN = 70


def explain(
    file: Annotated[Path, typer.Argument(help="An ini file.")],
    pattern: Annotated[
        str, typer.Argument(help="Parameters or modules, such as '**.sendInterval' or 'a.app[0]'.")
    ],
    config: Config = None,
    run: RunNumber = 0,
    settings: Settings = None,
    ned_path: NedPath = None,
) -> None:
    """Show each matching parameter's value, and the line that set it."""
    from tickwire.scenario import Scenario
    from tickwire.scenario.explain import explain as explain_run

    with exit_statuses():
        (chosen,) = Scenario(file, config, ini_settings(settings, ned_path)).runs(str(run))
        found, refusal = explain_run(chosen, pattern)
        lines = [f"{each.path} = {each.value}" for each in found]
        width = max((len(line) for line in lines if len(line) <= _WIDEST_COLUMN), default=0)
        for line, each in zip(lines, found, strict=True):
            print(f"{line:{width}}  # {each.place or 'default'}{each.key and ': '}{each.key}")
        if refusal:
            raise refusal
        if not found:
            hint = "A * stops at dots and ** does not, as in '**.sendInterval'"
            raise InputError(f"no parameter or module fits {pattern}", hint=hint)
