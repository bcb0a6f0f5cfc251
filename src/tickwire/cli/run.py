"""Runs one job: trace, progress, report and files."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rich.console import Console

from tickwire.cli.failures import say
from tickwire.cli.progress import progress_bar
from tickwire.kernel import units
from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.trace import HEADING
from tickwire.results.report import plain_text, report
from tickwire.results.results import Results
from tickwire.simulation.interrupt import Interrupted
from tickwire.study.model_file import Job


class Options(NamedTuple):
    until: str | None
    output: Path
    format: str
    overwrite: bool
    trace: str | None


def run_job(job: Job, options: Options, said: set[str]) -> None:
    """Run, report and save. `said` holds the notes that earlier jobs have shown already."""
    sim = job.sim
    if options.until is not None:
        sim.time_limit = _time(options.until)
    _announce(job, options, said)
    sim.initialize()
    with _writing_to(options.output):
        sim.stream_series(options.output)
    limit = None if sim.time_limit is None else units.number(sim.time_limit, "s")
    if limit is None and job.wall_time is None:
        say(
            "note: there is no time limit, so this run may never end. Ctrl-C stops it and keeps "
            "the results; sim-time-limit or --until sets a limit."
        )
    try:
        with progress_bar(sim, limit) as progress:
            results = sim.run(wall_time=job.wall_time, progress=None if options.trace else progress)
    except Interrupted as interruption:
        _deliver(interruption.results, job, options)
        raise
    _deliver(results, job, options)


def _time(text: str) -> str:
    time = f"{text}s" if text[-1:].isdigit() else text
    try:
        units.parse(time, "s")
    except InputError as error:
        error.place = Place("--until")
        raise
    return time


def _announce(job: Job, options: Options, said: set[str]) -> None:
    for note in job.notes:
        if note not in said:
            said.add(note)
            say(f"note: {note}")
    variables = ", ".join(f"{name}={value}" for name, value in job.variables.items())
    print(f"{job.name} ({variables})" if variables else job.name, end="\n\n", flush=True)
    if options.trace is not None:
        job.sim.trace(options.trace)
        components = job.sim.world.components
        if not any(map(job.sim.world.traces, components)):
            hint = did_you_mean(options.trace, components)
            raise InputError(f"no component matches {options.trace!r}", Place("--trace-only"), hint)
        print(HEADING)


def _deliver(results: Results, job: Job, options: Options) -> None:
    # Saved first, so that a closed pipe loses nothing; shown even if saving fails.
    try:
        with _writing_to(options.output):
            paths = results.save(
                options.output,
                options.format,
                name=job.name,
                overwrite=options.overwrite,
                about=job.about,
                variables=job.variables,
            )
    finally:
        if options.trace is not None:
            print()
        if sys.stdout.isatty():
            Console(highlight=False).print(report(results))
        else:
            print(plain_text(results))
    print(f"Saved {' and '.join(map(str, paths))}", end="\n\n")


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot write results here: {error.strerror or error}"
        raise InputError(cause, Place(str(folder)), "Choose another folder with -o") from None
