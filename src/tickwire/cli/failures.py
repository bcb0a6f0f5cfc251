"""Turns what went wrong into a message and an exit status."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import typer

from tickwire.study.failures import describe, is_refusal


def say(text: object) -> None:
    print(text, file=sys.stderr)


@contextmanager
def exit_statuses() -> Iterator[None]:
    warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
    try:
        yield
        sys.stdout.flush()
    except KeyboardInterrupt:
        raise typer.Exit(130) from None
    except BrokenPipeError:  # as in `tickwire run --trace | head`
        _discard_output()
        raise typer.Exit(141) from None
    except typer.Exit:
        raise
    except Exception as error:
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        with suppress(OSError):  # the message may go to the full disk too
            say(describe(error))
        raise typer.Exit(2 if is_refusal(error) else 1) from None


def _discard_output() -> None:
    """Or Python would try to write it again as it exits, and change the status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
