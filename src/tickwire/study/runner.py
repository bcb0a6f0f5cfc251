"""Makes the runs of a plan that are not stored yet."""

import datetime
import math
import pickle
import platform
import random
import shlex
import shutil
import sys
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.kernel.own_code import is_own
from tickwire.results.files import file_name
from tickwire.results.journal import Failure
from tickwire.results.stored import point_text
from tickwire.results.study import StudyResults
from tickwire.study.arrangements import Arrangements
from tickwire.study.cluster import Cluster
from tickwire.study.digest import Survey, survey
from tickwire.study.failures import warn
from tickwire.study.inputs import absolute, file_digest, release_digest
from tickwire.study.packing import pack
from tickwire.study.plans import Plan
from tickwire.study.progress import Update, progress_bar
from tickwire.study.store import Store, changed_files, open_store
from tickwire.study.task import Outcome, Procedure, Recipe, Task
from tickwire.study.worker import Setup
from tickwire.study.workers import LocalCores

_FEWEST_FOR_PRECISION = 5  # fewer would now and then agree by chance, and end it too soon
_WHY_OTHER_RESULTS = "so the model has other input, or depends on more than its seed"


class Report(NamedTuple):
    results: StudyResults
    reused: int  # how many of its runs were stored already
    was_interrupted: bool


def conduct(plan: Plan, procedure: Procedure, arrangements: Arrangements) -> Report:
    arrangements.check()
    tasks, procedure = plan.tasks(), procedure.in_seconds()
    is_kept = arrangements.output is not None
    with sendable():
        parts = plan.parts | {
            "the limit": (procedure.until, procedure.rounds),
            "the faults": procedure.faults and procedure.faults.to_text(),
            "measure()": procedure.measure,
            "the check of ownership": procedure.check_ownership,
            "tickwire": release_digest(),
        }
        surveys = {name: survey(part) for name, part in parts.items()}
        recipe = pack(Recipe(plan.builder, procedure, arrangements.format, is_kept))
    if arrangements.precision or any(task.repetition for task in tasks):
        _warn_of_own_generators(surveys.values())
    digests = {name: found.digest for name, found in surveys.items()}
    sources = sorted(source for found in surveys.values() for source in found.sources)
    import_paths = [str(Path(path).absolute()) for path in sys.path if is_own(path or ".")]
    setup = Setup(recipe, release_digest(), Path.cwd(), import_paths)
    temporary = None if arrangements.output else _Temporary()
    output = arrangements.output or Path(str(temporary))
    folder = output / f"{file_name(plan.name)}.study"
    with ExitStack() as stack:
        about = _about(plan, procedure, tasks)
        store = stack.enter_context(open_store(folder, digests, about, arrangements.overwrite))
        given = [absolute(file) for file in arrangements.files]
        store.depend_on({path: file_digest(path) or "" for path in given})
        store.keep_copies({*filter(is_own, sources), *map(str, plan.understood)})
        place: LocalCores | Cluster
        if arrangements.cluster is None:
            place = LocalCores(setup, store.staging, arrangements.jobs)
        else:
            code = [Path(source).absolute() for source in sources if Path(source).is_file()]
            files = [*given, *plan.understood, *(path for path in code if is_own(str(path)))]
            place = Cluster(setup, store.staging, arrangements.cluster, files)
        runner = _Runner(plan, store, place, arrangements, temporary)
        was_interrupted = False
        try:
            with closing(place), progress_bar(plan.name) as update:
                runner.run(tasks, update)
        except KeyboardInterrupt:
            was_interrupted = True
        store.record_failures(list(runner.failures.values()))
        if arrangements.output and not was_interrupted:
            store.write_tables(arrangements.format)
        return Report(runner.results(), runner.reused, was_interrupted)


def _warn_of_own_generators(surveys: Iterable[Survey]) -> None:
    import numpy as np

    kinds = (random.Random, np.random.Generator, np.random.RandomState)
    if any(isinstance(item, kinds) for found in surveys for item in found.objects):
        warn(
            "a random generator was made before the sweep, and each run gets a copy of it that "
            "draws the same numbers. Make it inside build(), from the seed"
        )


class _Temporary:
    """A folder that lasts as long as any results that refer to it."""

    def __init__(self) -> None:
        self._name = tempfile.mkdtemp(prefix="tickwire-")
        weakref.finalize(self, shutil.rmtree, self._name, ignore_errors=True)

    def __str__(self) -> str:
        return self._name


class _Runner:
    def __init__(
        self,
        plan: Plan,
        store: Store,
        place: LocalCores | Cluster,
        arrangements: Arrangements,
        owner: object,
    ) -> None:
        self._plan, self._store, self._place = plan, store, place
        self._arrangements, self._owner = arrangements, owner
        self._done: set[str] = set()
        self._wanted: dict[str, Task] = {}
        self._said: set[str] = set()
        self.failures: dict[str, Failure] = {}
        self._made: set[str] = set()  # those of `_done` that were not stored before
        self._is_tried = False  # whether a stored run has been made again

    @property
    def reused(self) -> int:
        return len(self._done - self._made)

    def run(self, tasks: list[Task], update: Update) -> None:
        while tasks := [task for task in tasks if task.name not in self._wanted]:
            self._wanted |= {task.name: task for task in tasks}
            while batch := self._next_batch():
                self._show(update)
                for outcome in self._place.run(batch):
                    self._accept(outcome)
                    self._show(update)
            tasks = self._for_precision() if self._arrangements.precision and self._done else []

    def _next_batch(self) -> list[Task]:
        """Stored runs are checked first, so that no new run joins stale ones."""
        left = [
            t for n, t in self._wanted.items() if n not in self._done and n not in self.failures
        ]
        stored = [task for task in left if self._store.has(task.name, self._arrangements.format)]
        if not self._is_tried:
            self._is_tried = True
            checks = self._with_one_made_again([*stored, *self._of_other_points(stored)])
        else:
            checks = list(map(self._as_check, stored))
        # A repetition at a time, so that a study that is cut short has all of its points.
        return checks or sorted(left, key=lambda task: task.repetition)

    def _of_other_points(self, stored: list[Task]) -> list[Task]:
        """Return a stored run of each point that is not asked for, as the tables will have it."""
        lines = {line["name"].rpartition("#")[0]: line for line in self._store.lines.values()}
        for task in stored:
            lines.pop(task.name.rpartition("#")[0], None)
        tasks = (self._plan.task_of(line, self._store.parts) for line in lines.values())
        return [task for task in tasks if task and task.name not in self._wanted]

    def _as_check(self, task: Task) -> Task:
        """Return a task that is run only if its model, or a file that this names, has changed."""
        line = self._store.lines[task.name]
        has_changed = changed_files(self._store.folder, line["named_files"])
        return task if has_changed else task._replace(stored_model=line["model_digest"])

    def _with_one_made_again(self, tasks: list[Task]) -> list[Task]:
        """One of middling length is run in any case, to show what no digest covers."""
        lines = self._store.lines
        repeatable = [task for task in tasks if "results_digest" in lines[task.name]]
        repeatable.sort(key=lambda task: lines[task.name]["event_count"])
        again = repeatable[(len(repeatable) - 1) // 2 :][:1]
        return again + [self._as_check(task) for task in tasks if task not in again]

    def results(self) -> StudyResults:
        names = [name for name in self._wanted if name in self._done]
        failures = [self.failures[name] for name in self._wanted if name in self.failures]
        return self._store.results(names, failures, self._owner)

    def _show(self, update: Update) -> None:
        update(len(self._done) + len(self.failures), len(self.failures), len(self._wanted))

    def _accept(self, outcome: Outcome) -> None:
        task, understood = outcome.task, self._plan.understood
        self._store.depend_on({p: was for p, was in outcome.read.items() if p not in understood})
        for note in outcome.notes:
            self._say(note)
        if outcome.line and self._store.is_contradicted_by(outcome.line):
            self._store.start_afresh(f"the results of {task.name}, {_WHY_OTHER_RESULTS}")
            self._done.clear()
        if task.name not in self._wanted:
            return
        if outcome.error:
            command = self._plan.command(task)
            failure = Failure(task.name, outcome.error, command, outcome.is_refusal)
            self.failures[task.name] = failure
        elif outcome.line:
            if not self._store.has(task.name, self._arrangements.format):
                self._made.add(task.name)
            named = {path: it for path, it in outcome.named.items() if path not in understood}
            self._store.add(outcome._replace(named=named))
            self._done.add(task.name)
        elif task.name in self._store.lines:  # it may have been set aside since it was asked about
            self._done.add(task.name)

    def _say(self, note: Warning) -> None:
        if str(note) not in self._said:
            self._said.add(str(note))
            warn(note)

    def _for_precision(self) -> list[Task]:
        """Return the runs that the intervals so far ask for. Their order of arrival has no say."""
        study, most = self.results(), self._arrangements.max_repeats

        def point_of(task: Task) -> tuple[Any, ...]:
            return tuple(map(task.parameters.get, study.parameters))

        made = Counter(map(point_of, self._wanted.values()))
        failing = {point_of(self._wanted[name]) for name in self.failures}
        wanted = Counter[tuple[Any, ...]]()
        for metric, share in self._arrangements.precision.items():
            for point, interval in study.intervals(metric).items():
                count, shortfall = made[point], interval.relative_error / share
                if point in failing or (shortfall <= 1 and count >= _FEWEST_FOR_PRECISION):
                    continue
                if count >= most and shortfall > 1:
                    where = point_text(dict(zip(study.parameters, point, strict=True)))
                    known = f"{metric} is only within {interval.relative_error:.1%}"
                    text = f"{known} after {count} repetitions{where and ' at '}{where}"
                    self._say(UserWarning(text))
                # An interval narrows with the root of the count. Early estimates are rough.
                enough = math.ceil(count * min(shortfall, 2**0.5) ** 2)
                wanted[point] = min(most, max(wanted[point], enough, _FEWEST_FOR_PRECISION))
        tasks = self._plan.tasks(max(wanted.values())) if wanted else []
        return [task for task in tasks if task.repetition < wanted[point_of(task)]]


@contextmanager
def sendable() -> Iterator[None]:
    try:
        yield
    except (TypeError, pickle.PicklingError) as error:
        hint = "Make such objects inside build(), not before the sweep"
        raise InputError(f"the model cannot go to other processes: {error}", hint=hint) from None


def _about(plan: Plan, procedure: Procedure, tasks: list[Task]) -> dict[str, Any]:
    """Return what somebody needs in order to repeat the study, beside the model's files."""
    return {
        "name": plan.name,
        "command": shlex.join(sys.orig_argv),
        "directory": str(Path.cwd()),
        "first_run": plan.command(tasks[0]),
        "faults": procedure.faults and procedure.faults.to_text(),
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "tickwire": release_digest(),
        "python": platform.python_version(),
        "platform": f"{sys.platform} {platform.machine()}",
    }
