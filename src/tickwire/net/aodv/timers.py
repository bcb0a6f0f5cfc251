"""AODV's broadcasts, which wait a random time so that neighbours do not all send at once."""

from typing import TYPE_CHECKING

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import stream_of
from tickwire.kernel.timer import Timer

if TYPE_CHECKING:
    from tickwire.net.aodv.engine import Engine


@mypyc_attr(serializable=True)
class Broadcast(Timer):
    def __init__(self, engine: Engine, message: object, size: i64, time_to_live: i64) -> None:
        super().__init__(engine.scheduler, engine.aodv._scope, 0)
        self._engine: Engine = engine
        self._message: object = message
        self._size: i64 = size
        self._time_to_live: i64 = time_to_live

    def fire(self) -> None:
        everyone = self._engine.aodv.host.internet.broadcast
        self._engine.send(self._message, self._size, everyone, self._time_to_live)


@mypyc_attr(serializable=True)
class Hello(Timer):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.scheduler, engine.aodv._scope, 0)
        self._engine: Engine = engine

    def plan(self) -> None:
        aodv = self._engine.aodv
        jitter = aodv.max_periodic_jitter
        most = min(
            aodv.hello_interval / 2.0, aodv.hello_interval / 4.0 if jitter is None else jitter
        )
        self.reschedule(aodv.hello_interval - stream_of(aodv).random() * most)

    def fire(self) -> None:
        if self._engine.aodv.use_hello_messages:
            self.plan()
            self._engine.greet()
