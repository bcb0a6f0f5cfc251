"""Turns what went wrong into a message and an exit status."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from tickwire.kernel.errors import InputError
from tickwire.study.failures import describe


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
    except typer.Exit:
        raise
    except Exception as error:
        say(describe(error))
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
