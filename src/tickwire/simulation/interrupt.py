"""Ctrl-C, between two events instead of in the middle of one."""

# Not compiled: it is off the hot path.

# The wrappers in `signal` would take a third of an environment's step, converting to enums.
import _signal as signal  # type: ignore[import-not-found]
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tickwire.results.results import Results


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a run. It has the `results` so far, and the simulation can be run on."""

    def __init__(self, results: Results) -> None:
        super().__init__(f"at t={results.time:g}s; results() has the results so far")
        self.results = results


@contextmanager
def on_first_ctrl_c(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` at the first Ctrl-C. A second one gets out of a handler that never ends."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def handle(_number: int, _frame: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        callback()

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
