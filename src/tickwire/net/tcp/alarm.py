"""The timers of a connection."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import trace, world_of
from tickwire.kernel.timer import Timer

if TYPE_CHECKING:
    from tickwire.net.tcp.connection import Connection

HANDSHAKE: Final = 0
RETRANSMIT: Final = 1
PROBE: Final = 2
PACE: Final = 3
DELAYED_ACK: Final = 4
EXPIRE: Final = 5
ABORT: Final = 6
_NAMES: Final = ("HANDSHAKE", "RETRANSMIT", "PROBE", "PACE", "DELAYED_ACK", "EXPIRE", "ABORT")


@mypyc_attr(serializable=True)
class Alarm(Timer):
    """Belongs to the host's TCP, as a connection can outlive its application."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(world_of(connection.tcp).scheduler, connection.tcp._scope, 0)
        self._connection: Connection = connection
        self._kind: i64 = HANDSHAKE

    def set(self, kind: i64, due: i64) -> None:
        self._kind = kind
        self.set_at(due)

    def set_in(self, kind: i64, seconds: float) -> None:
        self._kind = kind
        self.set_after(max(self.scheduler.scale.round(seconds), i64(1)))

    def fire(self) -> None:
        if self.scope.is_traced:
            trace(self._connection.tcp, "timer", _NAMES[self._kind], repr(self._connection.socket))
        self._connection.on_alarm(self._kind)
