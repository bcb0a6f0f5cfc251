"""The process that runs a study's tasks, one at a time.

Requests are pickled on its standard input and answers on its standard output. The first request is
the `Setup`.
"""

import gc
import os
import pickle
import queue
import sys
import threading
import warnings
from pathlib import Path
from typing import IO, Any, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.study.failures import describe
from tickwire.study.own_files import Watcher, release_digest
from tickwire.study.packing import mirrored, relocated, unpack
from tickwire.study.task import Outcome, Task, build, conclude, direct_output


class Setup(NamedTuple):
    recipe: bytes
    release: str
    directory: Path
    import_paths: list[str]
    mirror: Path | None = None  # on a cluster, the folder with copies of the user's files


class Request(NamedTuple):
    task: Task
    folder: Path | None  # for the run's files. With none, the model is built and not run.


def serve() -> None:
    requests, answers = _take_over_pipes()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    setup: Setup = inbox.get()
    os.chdir(setup.directory if setup.mirror is None else mirrored(setup.directory, setup.mirror))
    sys.path[:0] = [relocated(path, setup.mirror) for path in setup.import_paths]
    watcher = Watcher()
    while True:
        gc.freeze()  # so that the collection after a run looks at that run alone
        outcome = _answer(setup, inbox.get(), watcher)
        sys.stdout.flush()
        pickle.dump(outcome if setup.mirror is None else _at_home(outcome, setup.mirror), answers)
        answers.flush()
        gc.collect()


def _take_over_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the model away from both pipes. What it prints goes to standard error."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, answers


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """End the process as soon as its parent is gone, however that went."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _answer(setup: Setup, request: Request, watcher: Watcher) -> Outcome:
    outcome = Outcome(request.task, {}, [])
    with warnings.catch_warnings(record=True) as caught:
        watcher.start()
        try:
            line, details = _perform(setup, request, outcome.notes)
            outcome = outcome._replace(line=line, details=details)
        except Exception as error:
            is_refusal = isinstance(error, InputError)
            outcome = outcome._replace(error=describe(error), is_refusal=is_refusal)
    outcome.read.update(watcher.stop())
    for warning in caught:  # without the model's own classes, which are not the parent's
        kind = next(base for base in warning.category.__mro__ if base.__module__ == "builtins")
        outcome.notes.append(kind(str(warning.message)))
    return outcome


def _perform(
    setup: Setup, request: Request, notes: list[Warning]
) -> tuple[dict[str, Any] | None, bytes]:
    if setup.release != release_digest():
        problem = f"the study has tickwire {setup.release}, and a worker has {release_digest()}"
        raise InputError(problem, hint="Install the same release everywhere")
    recipe = unpack(setup.recipe, setup.mirror)
    job = build(recipe, request.task)
    notes += map(UserWarning, job.notes)
    if request.folder is None:
        return None, b""
    direct_output(request.task, job, request.folder)
    return conclude(recipe, request.task, job, recipe.procedure.run(job), request.folder)


def _at_home(outcome: Outcome, mirror: Path) -> Outcome:
    """Return the outcome with each path as the user knows it."""

    def at_home(text: str) -> str:
        return text.replace(str(mirror), "")

    return outcome._replace(
        read={Path(at_home(str(path))): digest for path, digest in outcome.read.items()},
        notes=[type(note)(at_home(str(note))) for note in outcome.notes],
        error=at_home(outcome.error),
    )
