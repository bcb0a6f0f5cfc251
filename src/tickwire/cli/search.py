"""A search from the command line: where its invariants come from, and what it reports."""

import itertools
import runpy
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from tickwire.kernel.errors import InputError, Place
from tickwire.simulation.faults.schedule import Faults
from tickwire.study.model_file import ModelFile, PythonFile, open_file
from tickwire.study.search.search import search
from tickwire.study.search.space import FaultSpace, space_of


class Request(NamedTuple):
    file: Path
    invariants: Path | None
    config: str | None
    settings: list[str]
    kinds: str | None
    until: str | None
    tries: int
    seed: int
    output: Path


def search_file(request: Request) -> bool:
    """Search, report, and return whether a failure was found."""
    source = open_file(request.file, request.config, request.settings)
    names = _definitions(source, request.invariants)
    space: FaultSpace = space_of(names.get("faults"))
    if request.kinds is not None:
        space = replace(space, kinds=request.kinds)
    if not (names.get("always") or names.get("eventually")):
        print(
            "note: there is no always() or eventually(), so only exceptions count", file=sys.stderr
        )
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Searching", total=request.tries)
        found = search(
            lambda seed: source.job(seed).model,
            always=names.get("always"),
            eventually=names.get("eventually"),
            faults=space,
            until=_with_unit(request.until) or names.get("until"),
            tries=request.tries,
            seed=request.seed,
            progress=lambda: bar.advance(task),
        )
    if found is None:
        print(f"No failure in {request.tries:,} tries.")
        return False
    words = [str(request.file), *(["-c", request.config] if request.config else [])]
    words += [word for setting in request.settings for word in ("--set", setting)]
    words += ["--faults", str(_save(found.faults, request.output, request.file.stem))]
    print("\nReplay or watch it:")
    for command in ("run", "view"):
        print(f"  tickwire {command} {shlex.join(words)}")
    return True


def _with_unit(time: str | None) -> str | None:
    return f"{time}s" if time and time[-1].isdigit() else time


def _definitions(source: ModelFile, invariants: Path | None) -> dict[str, Any]:
    if invariants is None:
        return vars(source.module) if isinstance(source, PythonFile) else {}
    try:
        return runpy.run_path(str(invariants))
    except SyntaxError as error:
        raise InputError(error.msg, Place(str(invariants), error.lineno)) from None
    except FileNotFoundError:
        raise InputError("there is no such file", Place(str(invariants))) from None


def _save(faults: Faults, folder: Path, name: str) -> Path:
    names = (name if number == 1 else f"{name}_{number}" for number in itertools.count(1))
    file = next(path for each in names if not (path := folder / f"{each}.faults").exists())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        faults.save(file)
    except OSError as error:
        cause = f"cannot write the schedule here: {error.strerror}"
        raise InputError(cause, Place(str(folder)), "Choose another folder with -o") from None
    return file
