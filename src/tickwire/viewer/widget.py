"""The page as a Jupyter widget."""

import asyncio
from typing import Any

import anywidget
import traitlets

from tickwire.viewer.assets import standalone_script
from tickwire.viewer.page_state import Page
from tickwire.viewer.session import Session


class Viewer(anywidget.AnyWidget):
    """Runs the model between cells, on the kernel's own loop, so cells can use it freely."""

    _esm = standalone_script("widget.js") + "export default { render: start };\n"
    height = traitlets.Int(560).tag(sync=True)

    def __init__(self, session: Session, **traits: Any) -> None:
        super().__init__(**traits)
        self._session = session
        self._pages: dict[str, Page] = {}
        self._loop = asyncio.get_running_loop()
        self._playing = self._loop.create_task(session.play())
        # JupyterLab may deliver messages on another thread than the one that runs cells.
        self.on_msg(lambda _, message, __: self._loop.call_soon_threadsafe(self._receive, message))

    @property
    def model(self) -> Any:
        """The model that is shown. Restart replaces it with a new one."""
        return self._session.run.model

    def close(self) -> None:
        if hasattr(self, "_playing"):
            self._playing.cancel()
        super().close()

    def _receive(self, message: Any) -> None:
        if not isinstance(message, dict) or not isinstance(name := message.get("page"), str):
            return
        if name not in self._pages:
            self._pages[name] = self._session.open_page(
                lambda text: self.send({"page": name, "text": text})
            )
        if message.get("text") is None:
            self._session.close_page(self._pages.pop(name))
        else:
            self._session.receive(self._pages[name], message["text"])
