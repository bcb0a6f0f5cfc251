"""Keeps Python's garbage collector from walking a large model again and again."""

# Not compiled: it is off the hot path.

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 50_000  # new objects between collections; Python's own figure is 700 or 2,000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """For a run, in which most objects die young and without the collector's help."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], _RARELY))
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For building or copying a model, where all that is made is kept."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
