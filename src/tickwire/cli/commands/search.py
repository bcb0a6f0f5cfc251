"""`tickwire search`."""

import itertools
import runpy
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from tickwire.cli import options
from tickwire.cli.failures import exit_statuses, say
from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.files import writing_to
from tickwire.kernel.names import numbered
from tickwire.simulation.faults.schedule import Faults
from tickwire.study.model_file import ModelFile, open_file
from tickwire.study.progress import progress_bar
from tickwire.study.search.search import search as search_model
from tickwire.study.search.space import space_of

_FOUND = 3


def search(
    file: options.File,
    invariants: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A Python file with always(model), eventually(model), and perhaps `faults` and "
            "`until`. Default: the model's own file.",
        ),
    ] = None,
    config: options.Config = None,
    settings: options.Settings = None,
    ned_path: options.NedPath = None,
    kinds: Annotated[
        str | None, typer.Option(help="The kinds of fault to try, such as crash,partition.")
    ] = None,
    until: options.Until = None,
    tries: Annotated[int, typer.Option(min=1, help="How many schedules to try.")] = 10_000,
    seed: Annotated[int, typer.Option(help="The seed of the first try.")] = 0,
    output: options.OutputFolder = Path("results"),
) -> None:
    """Try seeds and faults until an invariant fails, then shrink and save the schedule.

    Exit status: 0 nothing found, 3 a failure found, 1 an invariant raised, 2 input refused.
    """
    with exit_statuses():
        source = open_file(file, config, settings or [], ned_path=ned_path or [])
        names = _definitions(source, invariants)
        space = space_of(names.get("faults"))
        if not (names.get("always") or names.get("eventually")):
            say("note: there is no always() or eventually(), so only exceptions count")
        with progress_bar(file.stem) as update:
            tried = itertools.count(1)
            found = search_model(
                lambda seed: source.job(seed).model,
                always=names.get("always"),
                eventually=names.get("eventually"),
                faults=space if kinds is None else replace(space, kinds=kinds),
                until=options.time_from(until, "--until") or names.get("until"),
                tries=tries,
                seed=seed,
                progress=lambda: update(next(tried), 0, tries),
            )
        if found is None:
            print(f"No failure in {tries:,} tries.")
            return
        words = [str(file), *(["-c", config] if config else [])]
        words += [word for setting in settings or [] for word in ("--set", setting)]
        words += [word for folder in ned_path or [] for word in ("-n", folder)]
        words += ["--faults", str(_save(found.faults, output, file.stem))]
        print("\nReplay or watch it:")
        for command in ("run", "view"):
            print(f"  tickwire {command} {shlex.join(words)}")
    raise typer.Exit(_FOUND)


def _definitions(source: ModelFile, invariants: Path | None) -> dict[str, Any]:
    if invariants is None:
        return source.names
    try:
        return runpy.run_path(str(invariants))
    except SyntaxError as error:
        raise InputError(error.msg, Place(str(invariants), error.lineno)) from None
    except FileNotFoundError:
        raise InputError("there is no such file", Place(str(invariants))) from None


def _save(faults: Faults, folder: Path, name: str) -> Path:
    file = next(path for each in numbered(name) if not (path := folder / f"{each}.faults").exists())
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        faults.save(file)
    return file
