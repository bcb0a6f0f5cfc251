"""Applications that push data at a server."""

import re
from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal
from tickwire.components.param import Param
from tickwire.kernel.distributions import Distribution
from tickwire.net.tcp.apps.base import (
    CALL_PARAMETERS,
    TcpClient,
    TimedTcpClient,
    draw_count,
    pause_param,
    size_param,
)
from tickwire.net.tcp.socket import MAX_WRITE, TcpSocket
from tickwire.stats.flow import FINISHED, UNFINISHED, UNKNOWN

_SCRIPT_STEP: Final = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s+(\d{1,16})\s*")
_MODES: Final = ("bytecount", "object", "bytestream")
_MAX_REAL_BYTES: Final = 2**30


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpBulkApp(TimedTcpClient):
    """Sends as fast as TCP allows, and closes after `send_bytes` or at `stop_time`.

    It does not call again after a failure, but starts afresh when it is restarted.
    """

    send_bytes: int | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "send_bytes": size_param(None, "how much to send; no end if None"),
    }
    _read_once: ClassVar[tuple[str, ...]] = (*CALL_PARAMETERS, "start_time", "send_bytes")
    _immune_to: ClassVar[tuple[str, ...]] = ("stop",)

    def on_timer(self, kind: str) -> Any:
        if kind == "STOP":
            self._finish()
            self.socket.connection.sender.drop_unsent()
            self.socket.close()
            return
        self._call()
        if self.send_bytes is None:
            self.socket.send_forever()
        else:
            self.socket.write(None, self.send_bytes, False)
            self.socket.close()
        self._move_stop()

    def _move_stop(self) -> None:
        self._timer.cancel()
        if self.stop_time is not None:
            self._timer.schedule("STOP", self._tick_of(self.stop_time))


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpFlowApp(TimedTcpClient):
    """Opens a connection each `flow_interval`, sends `flow_size` over it, and closes it."""

    flow_interval: Distribution
    flow_size: Distribution
    flow_count: int | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "flow_interval": pause_param(..., "the time from one flow's start to the next one's"),
        "flow_size": size_param(..., "the bytes in a flow", volatile=True),
        "flow_count": Param(None, "", "how many flows; no end if None", kind=int, minimum=1),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._flows: i64 = 0

    def on_timer(self, kind: str) -> Any:
        if self.flow_count is None or self._flows < self.flow_count:
            self._flows += 1
            self._call()
            self.socket.write(None, draw_count(self, "flow_size", 1), False)
            self.socket.close()
            is_last = self._flows == self.flow_count  # or else the timer tells
            self.socket.flow_share.note_intent(FINISHED if is_last else UNKNOWN)
            self._later("CONNECT", "flow_interval")
        else:
            self._finish()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TcpSessionApp(TcpClient):
    """Opens one connection, writes at the times given, and closes it.

    A step whose time has passed is taken as soon as the one before it allows.
    """

    t_open: float
    t_send: float
    t_close: float
    send_bytes: i64
    send_script: str
    data_transfer_mode: str
    PARAMS: ClassVar[dict[str, Param]] = {
        "t_open": Param(1, "s", "when it calls", minimum=0),
        "t_send": Param(1, "s", "when it writes send_bytes"),
        "send_bytes": size_param(2**20, "how much it writes; 0 to use send_script"),
        "send_script": Param("", "", "writes as seconds and bytes, such as '1 500; 2.5 800'"),
        "t_close": Param(2, "s", "when it closes"),
        "data_transfer_mode": Param(
            "bytecount", "", "'bytestream' sends real bytes; 'bytecount' and 'object' count them"
        ),
    }
    _read_once: ClassVar[tuple[str, ...]] = (
        *CALL_PARAMETERS,
        "t_open",
        "t_send",
        "send_bytes",
        "send_script",
        "t_close",
        "data_transfer_mode",
    )

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._writes: list[tuple[float, int]] = []
        self._done: i64 = 0
        self._offset: int = 0

    def _check_parameters(self) -> None:
        super()._check_parameters()
        writes = self._read_script()
        if self.data_transfer_mode not in _MODES:
            problem = f"must be one of {', '.join(_MODES)}, not {self.data_transfer_mode!r}"
            raise refusal(self, "data_transfer_mode", problem)
        is_real = self.data_transfer_mode == "bytestream"
        if is_real and sum([size for _, size in writes]) > _MAX_REAL_BYTES:
            problem = "holds real bytes in memory, so it sends 1GiB at most"
            raise refusal(self, "data_transfer_mode", problem, "Use 'bytecount'")

    def _schedule_call(self) -> None:
        if self.now <= self.t_open and self.connect_address != "":
            self._timer.schedule("CONNECT", self._tick_of(self.t_open))

    def on_timer(self, kind: str) -> Any:
        if kind == "CONNECT":
            self._writes, self._done, self._offset = self._read_script(), 0, 0
            self._call()
        elif kind == "SEND":
            self._write(self._writes[self._done][1])
            self._done += 1
            is_last = self._done == len(self._writes)
            self.socket.flow_share.note_intent(FINISHED if is_last else UNFINISHED)
            self._schedule_next()
        else:
            self.socket.close()

    def on_connected(self, socket: TcpSocket) -> Any:
        self._schedule_next()

    def on_peer_closed(self, socket: TcpSocket) -> Any:
        self._timer.cancel()
        socket.close()

    def on_failure(self, reason: str, socket: TcpSocket) -> Any:
        self._timer.cancel()

    def _schedule_next(self) -> None:
        if self._done < len(self._writes):
            self._timer.schedule("SEND", self._tick_of(self._writes[self._done][0]))
        else:
            self._timer.schedule("CLOSE", self._tick_of(self.t_close))

    def _write(self, size: int) -> None:
        if self.data_transfer_mode == "bytestream":
            first = self._offset % 256
            ramps = bytes(range(256)) * (size // 256 + 2)
            self.socket.write(ramps[first : first + size], size, True)
        else:
            self.socket.write(None, size, False)
        self._offset += size

    def _read_script(self) -> list[tuple[float, int]]:
        writes: list[tuple[float, int]] = []
        for step in self.send_script.split(";"):
            found = _SCRIPT_STEP.fullmatch(step)
            if found is not None and int(found[2]) <= MAX_WRITE:
                writes.append((float(found[1]), int(found[2])))
            elif step.strip():
                problem = f"{step.strip()!r} is not a time and a number of bytes"
                raise refusal(self, "send_script", problem, "Write it like '1 500; 2.5 800'")
        if writes and self.send_bytes:
            raise refusal(self, "send_script", "needs the bytes to send to be 0", "Use only one")
        if not writes and not self.send_bytes:
            raise refusal(self, "send_bytes", "is 0, and there is no script", "Set one of them")
        return writes or [(self.t_send, int(self.send_bytes))]
