"""Puts an exception into words for the user, without tickwire's own frames."""

import os
import traceback
from pathlib import Path

from tickwire.kernel.errors import InputError, Place

_PACKAGE = Path(__file__).parent.parent


def describe(error: Exception) -> str:
    frames = _users_frames(error)
    if isinstance(error, InputError):
        if error.place is None and frames:
            error.place = Place(frames[-1].filename, frames[-1].lineno)
        return "\n  ".join([f"error: {error}", *getattr(error, "__notes__", [])])
    report = traceback.TracebackException.from_exception(error)
    # With these two, tickwire tells a model what it did wrong. Others may be faults of our own.
    if frames or type(error) in (RuntimeError, NotImplementedError):
        report.stack[:] = frames
    return "".join(report.format()).rstrip()


def _users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [
        frame for frame in traceback.extract_tb(error.__traceback__) if _is_users(frame.filename)
    ]


def _is_users(filename: str) -> bool:
    file = Path(filename)
    # Compiled frames name their files relative to the folder that they were built in.
    is_ours = file.is_relative_to(_PACKAGE) or file.is_relative_to("src/tickwire")
    is_pythons = filename.startswith("<") or file.is_relative_to(Path(os.__file__).parent)
    return not is_ours and not is_pythons
