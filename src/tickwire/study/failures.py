"""Puts an exception into words for the user, without tickwire's own frames."""

import errno
import os
import traceback
import warnings
from pathlib import Path

from tickwire.kernel.errors import InputError, Place

_PACKAGE = Path(__file__).parent.parent
_PYTHON = Path(os.__file__).parent
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def warn(note: str | Warning) -> None:
    """Warn at the user's line that started the study."""
    warnings.warn(note, skip_file_prefixes=(str(_PACKAGE), str(_PYTHON)))


def is_refusal(error: Exception) -> bool:
    """Tell bad input or a full disk, whose exit status is 2, from a fault in the model."""
    return isinstance(error, InputError) or (isinstance(error, OSError) and error.errno in _NO_ROOM)


def describe(error: Exception) -> str:
    frames = _users_frames(error)
    if isinstance(error, OSError) and is_refusal(error):
        cause = f"cannot write {error.filename or 'the output'}: {error.strerror}"
        error = InputError(cause, hint="Make room")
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
    is_pythons = filename.startswith("<") or file.is_relative_to(_PYTHON)
    return not is_ours and not is_pythons
