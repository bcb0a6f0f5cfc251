"""What a terminal shows while a long run goes on."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from rich.console import Console

from tickwire.results.prefixes import digits
from tickwire.simulation.simulation import Simulation

_FIRST_AFTER = 1.0  # seconds; a short run neither shows a bar nor pays for importing one
_THEN_EVERY = 0.1


@contextmanager
def progress_bar(sim: Simulation, limit: float | None) -> Iterator[Callable[[], None] | None]:
    """Yield the `progress` function for a run, or None if nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    due = time.monotonic() + _FIRST_AFTER
    draw: Callable[[], None] | None = None

    def update() -> None:
        nonlocal due, draw
        if time.monotonic() >= due:
            draw = draw or _open(sim, limit, stack)
            draw()
            due = time.monotonic() + _THEN_EVERY

    with ExitStack() as stack:
        yield update


def activity(text: str) -> AbstractContextManager[object]:
    """Show a spinner in a terminal, for work whose length is unknown."""
    return Console(stderr=True).status(text) if sys.stderr.isatty() else nullcontext()


def _open(sim: Simulation, limit: float | None, stack: ExitStack) -> Callable[[], None]:
    from rich.progress import Progress

    bar = Progress(
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    stack.enter_context(bar)
    task = bar.add_task("", total=limit)
    return lambda: bar.update(
        task,
        completed=sim.now,
        description=f"t={digits(sim.now)}s, {sim.event_count:,} events",
        refresh=True,
    )
