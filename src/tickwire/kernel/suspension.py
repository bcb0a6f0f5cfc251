"""Where tasks meet Python's coroutines, and how a forgotten `await` becomes an error."""

# Not compiled: Python resumes its own generators faster, and this looks at Python's frames.

import gc
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any

_Report = Callable[[Exception], None]
_python_warning = warnings._warn_unawaited_coroutine  # type: ignore[attr-defined]


class _Thread(threading.local):
    report: _Report | None = None
    is_collecting = False


_thread = _Thread()
_lock = threading.RLock()
_runs = 0


def suspend(wait: object) -> Generator[Any, Any, Any]:
    return (yield wait)


async def awaited(awaitable: Any) -> Any:
    return await awaitable


@contextmanager
def forgotten_awaits_go_to(report: _Report | None) -> Iterator[None]:
    """Pass `report` an error for each awaitable that this thread discards unused."""
    outer, _thread.report = _thread.report, report
    _count_runs(1)
    try:
        yield
    finally:
        _thread.report = outer
        _count_runs(-1)


def _count_runs(change: int) -> None:
    """Keep our hooks in Python for just as long as some thread needs them."""
    global _runs
    with _lock:
        if _runs == 0:
            gc.callbacks.append(_note_collection)
        _runs += change
        # Python calls this by name. A warnings filter would be shared by all threads.
        warnings._warn_unawaited_coroutine = _never_awaited if _runs else _python_warning  # type: ignore[attr-defined]
        if _runs == 0:
            gc.callbacks.remove(_note_collection)


def report_forgotten(what: str) -> bool:
    """Return whether a running simulation took note that `what` was never awaited."""
    # What the collector finds may be left over from any earlier simulation.
    if _thread.report is None or _thread.is_collecting:
        return False
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("tickwire.kernel."):
        frame = frame.f_back
    error = RuntimeError(
        f"{what} was never awaited, so it did nothing. Write `await` before it, in an `async def`, "
        "or pass it to self.spawn() to run it alongside"
    )
    if not frame.f_globals.get("__name__", "").startswith("tickwire."):
        error.add_note(f"at {frame.f_code.co_filename}:{frame.f_lineno}")
    _thread.report(error)
    return True


def _never_awaited(coroutine: Any) -> None:
    if not report_forgotten(f"{coroutine.__qualname__}()"):
        _python_warning(coroutine)


def _note_collection(phase: str, _counts: object) -> None:
    _thread.is_collecting = phase == "start"
