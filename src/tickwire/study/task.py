"""One run of a study: what a worker is told, what it does, and what it answers."""

import hashlib
import json
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from tickwire.kernel import units
from tickwire.kernel.errors import InputError
from tickwire.kernel.files import writing_to
from tickwire.kernel.global_generators import GlobalGenerators
from tickwire.kernel.signatures import signature_of
from tickwire.results import journal, omnetpp, tables
from tickwire.results.files import file_name
from tickwire.results.metrics import figures_of
from tickwire.results.parameters import quantity
from tickwire.results.results import Results
from tickwire.results.series import SeriesView
from tickwire.results.stored import Value, outcome_of
from tickwire.simulation.faults.schedule import Faults
from tickwire.study.model_file import Job, apply_faults

Measure = Callable[[Any, Results], Mapping[str, Any]]
_PATIENCE = 0.5  # seconds


class Task(NamedTuple):
    name: str  # the same whenever this point and repetition come up, and safe for a file
    parameters: dict[str, Value]
    repetition: int
    seed: int
    number: int = 0  # among the runs of an ini file with...
    repeats: int | None = None  # ...this many repetitions, if not the file's own
    stored_model: str = ""  # if the model as built has this digest, it is not run


class Procedure(NamedTuple):
    """What is done with each model once it is built."""

    until: Any = None
    rounds: int | None = None
    faults: Faults | None = None
    measure: Measure | None = None
    check_ownership: bool = False

    def prepare(self, job: Job) -> None:
        job.sim.resettable = False
        apply_faults(self.faults, job.model)
        if self.until is not None and not callable(self.until):
            job.sim.time_limit = self.until
        has_code = self.measure is not None or callable(self.until)
        if has_code and not isinstance(job.sim.global_generators, GlobalGenerators):
            job.sim.global_generators = GlobalGenerators(job.sim.seed)
        if self.check_ownership:
            job.sim.check_ownership = True

    def in_seconds(self) -> Procedure:
        """Return it with the limit as a number, however that was spelt."""
        is_time = not (self.until is None or callable(self.until))
        return self._replace(until=units.number(self.until, "s")) if is_time else self

    def options(self) -> list[str]:
        """Return the options of `tickwire run` that ask for this."""
        limits = [f"--{key}={value}" for key, value in self._limits().items()]
        return limits + ["--check-ownership"] * self.check_ownership

    def arguments(self) -> str:
        """Return the arguments of a model's `run` that ask for this."""
        return ", ".join(f"{key}={value!r}" for key, value in self._limits().items())

    def _limits(self) -> dict[str, Any]:
        limits = {"until": self.until, "rounds": self.rounds}
        return {key: at for key, at in limits.items() if not (at is None or callable(at))}

    def run(self, job: Job, **options: Any) -> Results:
        if self.rounds is not None:
            if not hasattr(job.model, "round"):
                raise InputError("only a topology has rounds", hint="Give a time limit instead")
            options["rounds"] = self.rounds
        if callable(self.until):
            options["until"] = lambda: self.until(job.model)
        is_endless = (job.sim.time_limit, job.wall_time, self.until, self.rounds) == (None,) * 4
        with _saying_if_long() if is_endless else nullcontext():
            results: Results = job.model.run(wall_time=job.wall_time, **options)
        recorder = job.sim.world.recorder
        if recorder.scheduler.now < recorder.warmup:
            warnings.warn("a run ended within its warm-up, and so recorded nothing", stacklevel=2)
        return results

    def measured(self, job: Job, results: Results) -> tuple[dict[str, float], dict[str, str]]:
        """Return the figures of `measure`, and their units."""
        if self.measure is None:
            return {}, {}
        try:
            signature_of(self.measure).bind(job.model, results)
        except TypeError:
            raise InputError("measure() must take the model and its results") from None
        with job.sim.global_generators:
            found = self.measure(job.model, results)
        if not isinstance(found, Mapping):
            hint = "Return a dict of names and numbers"
            raise InputError(f"measure() returned {found!r}", hint=hint)
        sizes = {str(name): _size(name, it) for name, it in found.items() if it is not None}
        return {name: it[0] for name, it in sizes.items()}, {n: it[1] for n, it in sizes.items()}


def _size(name: str, value: Any) -> tuple[float, str]:
    with suppress(InputError):
        if size := quantity(value) if isinstance(value, str) else (units.number(value, ""), ""):
            return size
    what = repr(value) if isinstance(value, str) else f"a {type(value).__name__}"
    raise InputError(f"measure() gave {name} as {what}", hint="Give one number")


@contextmanager
def _saying_if_long() -> Iterator[None]:
    """Many models without a time limit end by themselves, and need no note."""
    timer = threading.Timer(_PATIENCE, _say_there_is_no_limit)
    timer.start()
    try:
        yield
    except KeyboardInterrupt:
        _say_there_is_no_limit()
        raise
    finally:
        timer.cancel()


@cache  # once a process
def _say_there_is_no_limit() -> None:
    print(
        "note: there is no time limit, so this may never end. Ctrl-C stops it and keeps the "
        "results so far; --until or sim-time-limit sets a limit.",
        file=sys.stderr,
    )


class Recipe(NamedTuple):
    """All that a study's runs have in common. Each run gets a copy of its own."""

    build: Callable[[Task], Job]
    procedure: Procedure
    format: str
    is_kept: bool  # whether a later command may reuse the runs, and so needs evidence


class Outcome(NamedTuple):
    task: Task
    read: dict[Path, str]  # the user's files that the run read, with their digests
    notes: list[Warning]
    named: dict[Path, str] = {}  # noqa: RUF012  # others that the model has the names of
    line: dict[str, Any] | None = None  # for runs.jsonl; None if it failed or was not run
    details: bytes = b""
    error: str = ""
    is_refusal: bool = False


def build(recipe: Recipe, task: Task) -> Job:
    job = recipe.build(task)
    recipe.procedure.prepare(job)
    job.model.initialize()
    return job


def recorders_of(job: Job) -> list[Any]:
    return [part for part in job.sim.world.components.values() if hasattr(part, "pcap_file")]


def direct_output(task: Task, job: Job, folder: Path) -> None:
    """Have series and captures written to `folder`, so that no two runs share a file."""
    job.sim.stream_series(folder)
    for recorder in recorders_of(job):
        recorder.overwrite = True  # what an attempt that was killed has left
        recorder._file.wanted = folder / f"{task.name}-{file_name(recorder.path)}.pcapng"


def conclude(
    recipe: Recipe, task: Task, job: Job, results: Results, folder: Path
) -> tuple[dict[str, Any], bytes]:
    """Write a run's files into `folder`, and return its line and its details."""
    measured, measured_units = recipe.procedure.measured(job, results)
    with writing_to(folder):
        names = _write(recipe, task, job, results, folder)
        names += [recorder.file.name for recorder in recorders_of(job) if recorder.file]
        files = {name: (folder / name).stat().st_size for name in names}
    line = {
        "name": task.name,
        "parameters": task.parameters,
        "repetition": task.repetition,
        **outcome_of(results),
        "figures": measured | figures_of(results) | measured,
        "units": measured_units,
        "format": recipe.format,
        "files": files,
    }
    details = json.dumps(journal.details_of(results)).encode()
    if recipe.is_kept and results.reason != "wall time limit reached":
        line["results_digest"] = _digest_of(results, measured, details)
    return line, details


def _digest_of(results: Results, measured: dict[str, float], details: bytes) -> str:
    series = results.rows.series
    assert isinstance(series, SeriesView)
    digest = hashlib.sha256(json.dumps([outcome_of(results), measured]).encode() + details)
    for chunk in chain(series.store.chunks(series.chunk_count), [series.tail]):
        digest.update(b"".join(chunk))
    return digest.hexdigest()


def _write(recipe: Recipe, task: Task, job: Job, results: Results, folder: Path) -> list[str]:
    if recipe.format == "omnetpp":
        names = [f"{task.name}.sca", f"{task.name}.vec"]
        omnetpp.write(results, folder / names[0], folder / names[1], job.about, job.variables)
        return names
    if results.rows.series.is_empty:
        return []
    name = f"{task.name}.{recipe.format}"
    tables.write_frames(results.rows.series.frames(), folder / name)
    return [name]
