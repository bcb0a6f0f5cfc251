"""The process that runs a study's tasks, one at a time.

Requests are pickled on its standard input and answers on its standard output. The first request is
the `Setup`.
"""

import gc
import os
import pickle
import queue
import re
import sys
import threading
import warnings
from pathlib import Path
from typing import IO, Any, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.kernel.own_code import source_of
from tickwire.study.digest import survey
from tickwire.study.failures import describe, is_refusal
from tickwire.study.inputs import OpenedFiles, own_digests, release_digest
from tickwire.study.isolation import classes_restored, process_restored
from tickwire.study.packing import mirrored, relocated, unpack
from tickwire.study.task import Outcome, Task, build, conclude, direct_output

_LIKE_A_FILE = re.compile(r"[^\0\n]{1,1000}(\.\w+|/[^/\0\n]+)")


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
    opened = OpenedFiles()
    while True:
        gc.freeze()  # so that the collection after a run looks at that run alone
        outcome = _answer(setup, inbox.get(), opened)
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


def _answer(setup: Setup, request: Request, opened: OpenedFiles) -> Outcome:
    notes: list[Warning] = []
    before = set(sys.modules)
    with process_restored(), warnings.catch_warnings(record=True) as caught, opened:
        try:
            outcome = _perform(setup, request, notes)
        except Exception as error:
            text = describe(error)
            outcome = Outcome(request.task, {}, notes, error=text, is_refusal=is_refusal(error))
        imported = own_digests(source_of(sys.modules[name]) for name in sys.modules.keys() - before)
        for warning in caught:  # without the model's own classes, which are not the parent's
            kind = next(base for base in warning.category.__mro__ if base.__module__ == "builtins")
            notes.append(kind(str(warning.message)))
    read = opened.read | imported
    named = {p: it for p, it in outcome.named.items() if p not in read and p not in opened.written}
    return outcome._replace(read=read, named=named)


def _perform(setup: Setup, request: Request, notes: list[Warning]) -> Outcome:
    if setup.release != release_digest():
        problem = f"the study has tickwire {setup.release}, and a worker has {release_digest()}"
        raise InputError(problem, hint="Install the same release everywhere")
    task, outcome = request.task, Outcome(request.task, {}, notes)
    classes: list[type] = []
    recipe = unpack(setup.recipe, setup.mirror, classes)
    with classes_restored(classes):
        job = build(recipe, task)
        notes += map(UserWarning, job.notes)
        if request.folder is None:
            return outcome
        digest, named = "", {}
        if recipe.is_kept:
            folders = [str(folder) for folder in (Path.cwd(), setup.mirror) if folder]
            digest, _, texts = survey((job.model, recipe.procedure), folders)
            if digest == task.stored_model:
                return outcome
            named = own_digests(text for text in texts if _LIKE_A_FILE.fullmatch(text))
        direct_output(task, job, request.folder)
        line, details = conclude(recipe, task, job, recipe.procedure.run(job), request.folder)
    return outcome._replace(line=line | {"model_digest": digest}, details=details, named=named)


def _at_home(outcome: Outcome, mirror: Path) -> Outcome:
    """Return the outcome with each path as the user knows it."""

    def at_home(text: str) -> str:
        return text.replace(str(mirror), "")

    return outcome._replace(
        read={Path(at_home(str(path))): digest for path, digest in outcome.read.items()},
        named={Path(at_home(str(path))): digest for path, digest in outcome.named.items()},
        notes=[type(note)(at_home(str(note))) for note in outcome.notes],
        error=at_home(outcome.error),
    )
