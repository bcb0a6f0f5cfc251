"""Worker processes, and a study's runs on this machine's cores.

Unlike multiprocessing's, these never import the user's script, can be started by a Dask worker,
and show which run killed them while the other runs go on.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

import tickwire
from tickwire.study.task import Outcome, Task
from tickwire.study.worker import Request, Setup

_ATTEMPTS = 3
# Ctrl-C reaches every process of a terminal, and is the parent's to handle.
_START = """\
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path.insert(0, sys.argv[1])
import tickwire
del sys.path[0]
from tickwire.study.worker import serve
serve()
"""


class Workers:
    """As many processes as there are threads that call `perform` at once."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._all: set[subprocess.Popen[bytes]] = set()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._is_closed = False

    def perform(self, task: Task, folder: Path | None) -> Outcome:
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._is_closed:
                    raise RuntimeError("the study has ended")
                is_new = not self._idle
                process = self._start() if is_new else self._idle.pop()
            assert process.stdin and process.stdout
            try:
                if is_new:
                    pickle.dump(self._setup, process.stdin)
                pickle.dump(Request(task, folder), process.stdin)
                process.stdin.flush()
                outcome: Outcome = pickle.load(process.stdout)
            except OSError, EOFError, ValueError, pickle.UnpicklingError:
                status = self._end(process)
            else:
                self._idle.append(process)
                return outcome
        how = f"signal {-status}" if status < 0 else f"exit status {status}"
        error = f"Its process died {_ATTEMPTS} times, last with {how}. Is it out of memory?"
        return Outcome(task, {}, [], error=error)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for process in list(self._all):
            process.kill()
            self._end(process)

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, Path(tickwire.__file__).parent.parent],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # One hash order, so that a model that loops over a set is the same in each process.
            env=os.environ | {"POLARS_MAX_THREADS": "1", "PYTHONHASHSEED": "0"},
        )
        self._all.add(process)
        return process

    def _end(self, process: subprocess.Popen[bytes]) -> int:
        self._all.discard(process)
        with suppress(OSError), process:  # which closes its pipes, and so ends it
            pass
        return process.wait()


class LocalCores:
    """Runs tasks here, and has their files written to `folder`."""

    def __init__(self, setup: Setup, folder: Path, jobs: int | None) -> None:
        self._workers, self._folder = Workers(setup), folder
        self._threads = ThreadPoolExecutor(jobs or os.process_cpu_count() or 1)

    def run(self, tasks: list[Task]) -> Iterator[Outcome]:
        """Yield each outcome as it comes."""
        submitted = (self._threads.submit(self._workers.perform, t, self._folder) for t in tasks)
        for future in as_completed(submitted):
            yield future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.close()
        self._threads.shutdown()
