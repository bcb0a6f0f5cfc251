"""INET's video stream: one datagram asks, and the server sends the whole video at its own pace.

Left out: any codec, and asking again if the request is lost.
"""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal, world_of
from tickwire.components.param import WHILE_RUNNING, Param
from tickwire.components.stage import Stage
from tickwire.kernel.distributions import Distribution
from tickwire.kernel.errors import InputError
from tickwire.kernel.timer import Timer
from tickwire.net.address import Address
from tickwire.net.app_parameters import draw_in_range
from tickwire.net.packet import Packet
from tickwire.net.udp import MAX_CONTENT_SIZE
from tickwire.net.udp_application import UdpApplication, port_param
from tickwire.net.udp_apps import UdpBasicApp


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class UdpVideoStreamClient(UdpApplication):
    """Asks for a video at `start_time`, and again after each restart."""

    server_address: Any
    server_port: i64
    start_time: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "server_address": Param(
            ..., "", "the server, its name or its address", kind=object, fixed=WHILE_RUNNING
        ),
        "server_port": port_param(..., "the server's port", fixed=WHILE_RUNNING),
        "start_time": Param(1, "s", "when it asks", minimum=0, fixed=WHILE_RUNNING),
    }

    def on_start(self) -> Any:
        self.after(max(0.0, self.start_time - self.now), self._ask)

    def _ask(self) -> None:
        self.sendmsg(None, 1, self._server(), self.server_port)

    def _server(self) -> Address:
        try:
            return self.host.internet.resolve(self.server_address, self.host)
        except InputError as error:
            raise refusal(self, "server_address", error.cause, error.hint) from None

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.APPLICATION_LAYER:
            self._server()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class UdpVideoStreamServer(UdpApplication):
    """Answers each datagram with a stream of `video_size` bytes."""

    send_interval: Distribution
    packet_len: Distribution
    video_size: Distribution
    time_to_live: int | None
    tos: i64
    PARAMS: ClassVar[dict[str, Param]] = {
        "local_port": port_param(..., "the port to listen on", fixed=WHILE_RUNNING),
        "packet_len": Param(
            ...,
            "B",
            "the size of a datagram's content",
            kind=int,
            volatile=True,
            minimum=1,
            maximum=MAX_CONTENT_SIZE,
        ),
        "video_size": Param(..., "B", "the size of a video", kind=int, volatile=True, minimum=1),
        "send_interval": UdpBasicApp.PARAMS["send_interval"],
        "time_to_live": UdpBasicApp.PARAMS["time_to_live"],
        "tos": UdpBasicApp.PARAMS["tos"],
    }

    def process(self, data: Any, port: Any) -> Any:
        if port is self.socket:
            self.socket.time_to_live, self.socket.tos = self.time_to_live or 0, self.tos
            _Stream(self, data).fire()
        return super().process(data, port)


@mypyc_attr(serializable=True)
class _Stream(Timer):
    def __init__(self, server: UdpVideoStreamServer, request: Packet) -> None:
        super().__init__(world_of(server).scheduler, server._scope, 0)
        self._server: UdpVideoStreamServer = server
        self._address: Address = request.source
        self._port: i64 = request.source_port
        self._bytes_left: i64 = i64(draw_in_range(server, "video_size", server.video_size) + 0.5)

    def fire(self) -> None:
        server, scheduler = self._server, self.scheduler
        length = i64(draw_in_range(server, "packet_len", server.packet_len) + 0.5)
        size = min(length, self._bytes_left)
        server.socket.send_datagram(None, size, self._address, self._port, scheduler.now)
        self._bytes_left -= size
        if self._bytes_left:
            interval = draw_in_range(server, "send_interval", server.send_interval)
            self.set_after(scheduler.scale.round(interval))
        else:
            server.socket.finish_flow()
