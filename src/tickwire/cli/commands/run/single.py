"""Makes one run: trace, progress, report and files."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from tickwire.cli.commands.run.progress import activity, progress_bar
from tickwire.cli.failures import say
from tickwire.kernel import units
from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.files import writing_to
from tickwire.kernel.trace import HEADING, path_pattern
from tickwire.results.prefixes import scaled
from tickwire.results.report import report, show
from tickwire.results.results import Results
from tickwire.results.stored import point_text
from tickwire.simulation.interrupt import Interrupted
from tickwire.study.model_file import Job
from tickwire.study.task import Procedure, recorders_of


class Saving(NamedTuple):
    folder: Path
    format: str
    overwrite: bool


class Watching(NamedTuple):
    """The patterns of the components whose trace and debug output are printed."""

    trace: str | None
    debug: str | None

    def __bool__(self) -> bool:
        return self.trace is not None or self.debug is not None


def run_job(job: Job, procedure: Procedure, saving: Saving, watching: Watching) -> None:
    sim = job.sim
    procedure.prepare(job)
    for recorder in recorders_of(job):
        recorder.overwrite |= saving.overwrite
    _announce(job, watching)
    sim.initialize()
    sim.stream_series(saving.folder)
    limit = None if sim.time_limit is None else units.number(sim.time_limit, "s")
    try:
        with progress_bar(sim, limit) as progress:
            results = procedure.run(job, progress=None if watching else progress)
    except Interrupted as interruption:
        _deliver(interruption.results, job, saving, watching)
        raise
    _deliver(results, job, saving, watching)
    figures, units_by_name = procedure.measured(job, results)
    for name, value in figures.items():
        print(f"{name} = {scaled(value, units_by_name[name])}")


def _announce(job: Job, watching: Watching) -> None:
    for note in job.notes:
        say(f"note: {note}")
    variables = point_text(job.variables)
    print(f"{job.name} ({variables})" if variables else job.name, end="\n\n", flush=True)
    components = job.sim.world.components
    for option, pattern in [("--trace-only", watching.trace), ("--debug", watching.debug)]:
        if pattern is not None and not any(map(path_pattern(pattern).match, components)):
            hint = did_you_mean(pattern, components)
            raise InputError(f"no component matches {pattern!r}", Place(option), hint)
    if watching.debug is not None:
        job.sim.debug(watching.debug)
    if watching.trace is not None:
        job.sim.trace(watching.trace)
        print(HEADING)


def _deliver(results: Results, job: Job, saving: Saving, watching: Watching) -> None:
    try:
        if watching:
            print()
        show(report(results))  # first, since a long run's series take a while to save
        sys.stdout.flush()
    finally:  # even if the output's pipe has been closed
        with writing_to(saving.folder), activity("Saving"):
            paths = results.save(
                saving.folder,
                saving.format,
                name=job.name,
                overwrite=saving.overwrite,
                about=job.about,
                variables=job.variables,
            )
    captures = [os.path.relpath(each.file) for each in recorders_of(job) if each.file]
    print(f"Saved {' and '.join([*map(str, paths), *captures])}")
