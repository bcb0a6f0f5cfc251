"""`tw.view`."""

import asyncio
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tickwire.kernel.errors import InputError
from tickwire.viewer import source


def view(
    model: Any,
    *,
    until: float | str | None = None,
    export: str | os.PathLike[str] | None = None,
    port: int = 0,
    browser: bool = True,
    height: int = 560,
) -> Any:
    """Watch and steer a network, topology or simulation, or what a function `build(seed)` returns.

    In a notebook it returns a widget. Elsewhere it serves the page until Ctrl-C. With `export` it
    runs to `until`, or to the model's time limit, and writes one HTML file that replays the run.
    """
    if callable(model):
        opener = source.from_function(model, keeps_series=_is_in_notebook())
    else:
        opener = source.from_model(model)
    return show(source.limited(opener, until), export, port, browser, height)


def show(
    opener: source.Source,
    export: str | os.PathLike[str] | None = None,
    port: int = 0,
    browser: bool = True,
    height: int = 560,
) -> Any:
    from tickwire.viewer.session import Session

    session = Session(opener)
    for note in session.opened.notes:
        print(f"note: {note}", file=sys.stderr)
    if isinstance(session.run.error, InputError):
        raise session.run.error
    if export is not None:
        from tickwire.viewer.export import export as write

        return write(session, Path(export))
    if _is_in_notebook():
        with _needing_extra():
            from tickwire.viewer.widget import Viewer
        return Viewer(session, height=height)
    with _needing_extra():
        import websockets  # noqa: F401  (uvicorn would only miss it once a page connects)

        from tickwire.viewer.server import Server
    server = Server(session, port)
    print(f"Viewing at {server.url}\nPress Ctrl-C to stop.", flush=True)
    if browser:
        # On a thread, since a browser in the terminal would not return until the page is served.
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    return server.serve_until_stopped()


def _is_in_notebook() -> bool:
    """A kernel runs its cells inside an event loop."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@contextmanager
def _needing_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        hint = "Install it with: pip install 'tickwire[viewer]'"
        raise InputError(f"the viewer needs the package {error.name}", hint=hint) from None
