"""Turns what went wrong into a message and an exit status."""

import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from tickwire.kernel.errors import InputError, Place

_PACKAGE = Path(__file__).parent.parent


def say(text: object) -> None:
    print(text, file=sys.stderr)


@contextmanager
def exit_statuses() -> Iterator[None]:
    warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
    try:
        yield
    except KeyboardInterrupt:
        raise typer.Exit(130) from None
    except BrokenPipeError:  # as in `tickwire run --trace | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(141) from None
    except InputError as error:
        frames = _users_frames(error)
        if error.place is None and frames:
            error.place = Place(frames[-1].filename, frames[-1].lineno)
        say("\n  ".join([f"error: {error}", *getattr(error, "__notes__", [])]))
        raise typer.Exit(2) from None
    except Exception as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = _users_frames(error) or report.stack
        say("".join(report.format()).rstrip())
        raise typer.Exit(1) from None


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
