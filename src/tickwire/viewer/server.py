"""Serves the page, and carries its messages, on the loopback interface alone."""

import asyncio
import secrets
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from types import FrameType

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from tickwire.kernel.errors import InputError
from tickwire.viewer.assets import PAGE
from tickwire.viewer.commands import MAX_MESSAGE_SIZE
from tickwire.viewer.session import Session

_LOOPBACK = "127.0.0.1"
_MOST_UNSENT = 64
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Server(uvicorn.Server):
    """Listens from the moment that it is made. Only `url` leads to the page."""

    def __init__(self, session: Session, port: int = 0) -> None:
        try:
            self._listener = socket.create_server((_LOOPBACK, port))
        except (OSError, OverflowError) as error:
            hint = "Choose another port, or none for any that is free"
            raise InputError(f"cannot listen on port {port}: {error}", hint=hint) from None
        port = self._listener.getsockname()[1]
        self._session, self._token = session, secrets.token_urlsafe(24)
        self._hosts = {f"{_LOOPBACK}:{port}", f"localhost:{port}"}
        self.url = f"http://{_LOOPBACK}:{port}/{self._token}/"
        routes = [
            WebSocketRoute("/{token}/socket", self._talk),
            Route("/{token}/{name:path}", _page_file),
        ]
        self._app = Starlette(routes=routes, lifespan=self._playing)
        config = uvicorn.Config(
            self._guarded,
            interface="asgi3",
            log_level="error",
            log_config=None,
            proxy_headers=False,
            ws_max_size=MAX_MESSAGE_SIZE,
            ws_per_message_deflate=False,
            ws_ping_interval=None,  # a handler that takes long must not cost the connection
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)

    def serve_until_stopped(self) -> None:
        """Return after Ctrl-C, or once `should_exit` is set."""
        with self._listener, suppress(KeyboardInterrupt):
            self.run([self._listener])

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self.should_exit and sig == signal.SIGINT:
            raise KeyboardInterrupt  # the way out of a handler that never ends
        super().handle_exit(sig, frame)

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._admits(scope):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close()
        else:
            refusal = PlainTextResponse("Open the whole address that tickwire printed.", 403)
            await refusal(scope, receive, send)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        token = scope["path"].removeprefix("/").partition("/")[0]
        return (
            host in self._hosts
            and (origin == f"http://{host}" or (origin is None and scope["type"] == "http"))
            and secrets.compare_digest(token.encode(), self._token.encode())
        )

    @asynccontextmanager
    async def _playing(self, _app: Starlette) -> AsyncIterator[None]:
        playing = asyncio.create_task(self._session.play())
        yield
        playing.cancel()

    async def _talk(self, websocket: WebSocket) -> None:
        await websocket.accept()
        unsent: asyncio.Queue[str] = asyncio.Queue()
        page = self._session.open_page(unsent.put_nowait)
        sender = asyncio.create_task(_send_all(unsent, websocket))
        try:
            # A peer that asks and asks but never reads is dropped.
            while unsent.qsize() < _MOST_UNSENT:
                message = await websocket.receive()
                if message["type"] == "websocket.disconnect":
                    break
                self._session.receive(page, message.get("text"))
                await asyncio.sleep(0)
        finally:
            sender.cancel()
            self._session.close_page(page)


async def _send_all(unsent: asyncio.Queue[str], websocket: WebSocket) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        while True:
            await websocket.send_text(await unsent.get())


async def _page_file(request: Request) -> Response:
    name = request.path_params["name"] or "index.html"
    file = {file.name: file for file in PAGE.iterdir()}.get(name)
    if file is None:
        return PlainTextResponse("There is no such file.", 404)
    return FileResponse(file, media_type=_MEDIA_TYPES.get(file.suffix), headers=_HEADERS)
