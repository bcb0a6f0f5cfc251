"""The progress bar of a study, in a terminal or a notebook."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Update = Callable[[int, int, int], None]
"""Takes the numbers of runs that are over, that failed, and that there are in all."""
_NOTEBOOK_EVERY = 0.2  # seconds


@contextmanager
def progress_bar(name: str) -> Iterator[Update]:
    if "ipykernel" in sys.modules:
        yield _in_notebook()
    elif sys.stderr.isatty():
        yield from _in_terminal(name)
    else:
        yield lambda *_: None


def _text(over: int, failed: int, total: int) -> str:
    return f"{over:,} of {total:,} runs" + (f", {failed:,} failed" if failed else "")


def _in_terminal(name: str) -> Iterator[Update]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda over, failed, total: bar.update(
            task,
            completed=over,
            total=total,
            description=f"{escape(name)}: {_text(over, failed, total)}",
        )


def _in_notebook() -> Update:
    display = sys.modules["IPython.display"]
    handle = display.display(display.HTML(""), display_id=True)
    due = 0.0

    def update(over: int, failed: int, total: int) -> None:
        nonlocal due
        if over == total or time.monotonic() >= due:
            bar = f'<progress value="{over}" max="{total}"></progress>'
            handle.update(display.HTML(f"{bar} {_text(over, failed, total)}"))
            due = time.monotonic() + _NOTEBOOK_EVERY

    return update
