"""A study's runs on Dask. Each thread of a Dask worker drives one worker process of ours."""

import pickle
import shutil
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any

from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.files import writing_to
from tickwire.study.packing import mirrored
from tickwire.study.task import Outcome, Task
from tickwire.study.worker import Setup
from tickwire.study.workers import Workers

_CONTINUE = "The finished runs are stored, and the same command continues"


class Cluster:
    """Runs tasks on Dask, and brings their files to `folder`.

    `cluster` is a scheduler's address, a client or a cluster. `files` travel with the tasks, and so
    does whatever a run reads when it is built here.
    """

    def __init__(self, setup: Setup, folder: Path, cluster: Any, files: Iterable[Path]) -> None:
        try:
            import distributed
        except ImportError:
            hint = "Install it with: pip install 'tickwire[cluster]'"
            raise InputError("a cluster needs Dask", hint=hint) from None
        self._dask: Any = distributed
        self._owns_client = not isinstance(cluster, distributed.Client)
        try:
            self._client = (
                self._dask.Client(cluster, set_as_default=False) if self._owns_client else cluster
            )
        except (OSError, ValueError) as error:
            hint = "Give the address that `dask scheduler` prints"
            raise InputError(f"cannot reach the cluster: {error}", hint=hint) from None
        self._setup, self._folder = setup, folder
        self._files = {path: path.read_bytes() for path in files}
        self._scout = Workers(setup)
        self._study = uuid.uuid4().hex
        self._parcel: Any = None  # a future of the setup and the files
        self._running: dict[Any, tuple[Task, Any]] = {}

    def run(self, tasks: list[Task]) -> Iterator[Outcome]:
        """Yield each outcome as it comes. Dask repeats the runs of a worker that dies."""
        if tasks and self._parcel is None:
            self._pack(tasks[0])
        finished = self._dask.as_completed(self._submit(tasks), loop=self._client.loop)
        for future in finished:
            task, parcel = self._running.pop(future)
            outcome = self._fetch(future, task)
            if outcome.error and parcel is self._parcel:
                self._pack(task)
            if outcome.error and parcel is not self._parcel:  # it may have lacked a file
                finished.update(self._submit([task]))
            else:
                yield outcome

    def close(self) -> None:
        self._scout.close()
        if self._client.status == "running":
            with suppress(OSError):
                self._client.cancel(list(self._running))
                self._client.run(_leave, self._study, on_error="ignore")
        if self._owns_client:
            self._client.close()

    def _pack(self, task: Task) -> None:
        """Build the task's model here, and make a new parcel if it reads more files."""
        more = self._scout.perform(task, None).read.keys() - self._files.keys()
        if more or self._parcel is None:
            self._files |= {path: path.read_bytes() for path in more}
            # Unlike scattered data, a task's result is made again when its worker dies.
            content = pickle.dumps((self._setup, self._files))
            self._parcel = self._client.submit(bytes, content, pure=False)

    def _submit(self, tasks: list[Task]) -> list[Any]:
        futures: list[Any] = self._client.map(
            _perform,
            [pickle.dumps(task) for task in tasks],
            study=self._study,
            number=len(self._files),
            parcel=self._parcel,
            key="tickwire",
            pure=False,
        )
        self._running |= {f: (task, self._parcel) for f, task in zip(futures, tasks, strict=True)}
        return futures

    def _fetch(self, future: Any, task: Task) -> Outcome:
        try:
            answer: tuple[Outcome, dict[str, bytes]] = pickle.loads(future.result())
        except self._dask.KilledWorker:
            return Outcome(task, {}, [], error="Each Dask worker that it ran on died")
        except (CancelledError, OSError) as error:
            place = Place("the cluster")
            raise InputError(f"{type(error).__name__}: {error}", place, _CONTINUE) from None
        future.release()
        with writing_to(self._folder):
            for name, content in answer[1].items():
                (self._folder / Path(name).name).write_bytes(content)
        return answer[0]


# On a Dask worker: by study and number of files, the folder of a parcel and its processes.
_unpacked: dict[tuple[str, int], tuple[Path, Workers]] = {}
_unpacking = threading.Lock()


def _perform(task: bytes, *, study: str, number: int, parcel: bytes) -> bytes:
    with _unpacking:
        if (study, number) not in _unpacked:
            _unpacked[study, number] = _unpack(parcel)
        home, workers = _unpacked[study, number]
    with tempfile.TemporaryDirectory(dir=home) as folder:
        outcome = workers.perform(pickle.loads(task), Path(folder))
        names = outcome.line["files"] if outcome.line else ()
        return pickle.dumps((outcome, {name: Path(folder, name).read_bytes() for name in names}))


def _unpack(parcel: bytes) -> tuple[Path, Workers]:
    from distributed import get_worker

    setup, files = pickle.loads(parcel)
    home = Path(tempfile.mkdtemp(prefix="tickwire-", dir=get_worker().local_directory)).resolve()
    mirror = home / "files"
    mirrored(setup.directory, mirror).mkdir(parents=True)
    for path, content in files.items():
        mirrored(path, mirror).parent.mkdir(parents=True, exist_ok=True)
        mirrored(path, mirror).write_bytes(content)
    return home, Workers(setup._replace(mirror=mirror))


def _leave(study: str) -> None:
    with _unpacking:
        for key in [key for key in _unpacked if key[0] == study]:
            home, workers = _unpacked.pop(key)
            workers.close()
            shutil.rmtree(home, ignore_errors=True)
