"""The runs that a command line asks for."""

from collections.abc import Iterator
from pathlib import Path

from tickwire.kernel.errors import InputError
from tickwire.study.model_file import Job, ScenarioFile, open_file


def jobs_from(
    file: Path, config: str | None, runs: str | None, seed: int | None, settings: list[str]
) -> Iterator[Job]:
    source = open_file(file, config, settings)
    if isinstance(source, ScenarioFile):
        chosen = source.scenario.runs(runs)
        first = min((run.repetition for run in chosen), default=0)
        for run in chosen:
            # Repetitions keep seeds of their own, or they would all be one run.
            yield source.job_of(run, None if seed is None else seed + run.repetition - first)
    elif runs:
        raise InputError("-r chooses from an ini file", hint="Pass parameters with --set")
    else:
        yield source.job(seed)
