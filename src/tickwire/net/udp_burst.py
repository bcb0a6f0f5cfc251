"""INET's UdpBasicBurst."""

from typing import Any, ClassVar, Final, NamedTuple

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal, stream_of
from tickwire.components.param import WHILE_RUNNING, Param
from tickwire.kernel.distributions import Distribution
from tickwire.kernel.time import NEVER
from tickwire.net.app_parameters import draw_in_range
from tickwire.net.packet import Packet
from tickwire.net.udp_apps import UdpBasicApp

_MODES: Final = ("once", "perBurst", "perSend")


class BurstData(NamedTuple):
    sender: str
    number: int


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class UdpBasicBurst(UdpBasicApp):
    """Sends for `burst_duration`, sleeps for `sleep_duration`, and so on.

    It drops arrivals that are older than `delay_limit`, or that a later one has overtaken.
    """

    burst_duration: Distribution
    sleep_duration: Distribution
    choose_dest_addr_mode: str
    exclude_local_dest_addresses: bool
    delay_limit: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "start_time": Param(1, "s", "when the first burst begins", minimum=0, fixed=WHILE_RUNNING),
        "burst_duration": Param(
            ..., "s", "the length of a burst; 0 is for ever", volatile=True, minimum=0
        ),
        "sleep_duration": Param(..., "s", "the time between bursts", volatile=True, minimum=0),
        "choose_dest_addr_mode": Param(
            "perBurst", "", "when it picks a destination: once, perBurst or perSend"
        ),
        "exclude_local_dest_addresses": Param(True, "", "whether it never picks its own host"),
        "delay_limit": Param(0, "s", "the longest delay that it accepts; 0 is any", minimum=0),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._pick: i64 = 0
        self._sleeps_at: i64 = 0
        self._wakes_at: i64 = 0
        self._latest: dict[str, int] = {}  # by sender

    def _begin(self) -> None:
        self.socket.screen = self._objection_to
        self._wakes_at = self._timer.scheduler.now
        self._pick_if("once")
        super()._begin()

    def _send(self) -> None:
        if not self._destinations:
            return  # as in INET, one that only listens goes on past its stop time
        scheduler = self._timer.scheduler
        due = scheduler.after(self._next_interval(), scheduler.now)
        if self._wakes_at <= scheduler.now:
            self._begin_burst()
        self._pick_if("perSend")
        size = draw_in_range(self, "message_length", self.message_length)
        content = BurstData(self._scope.path, self._sequence)
        destination = self._destinations[self._pick % len(self._destinations)]
        self.socket.send_datagram(
            content, i64(size + 0.5), destination, self.dest_port, scheduler.now
        )
        self._sequence += 1
        self._schedule_send(due if due < self._sleeps_at else self._wakes_at)

    def _begin_burst(self) -> None:
        scheduler = self._timer.scheduler
        burst, sleep = (
            draw_in_range(self, "burst_duration", self.burst_duration),
            draw_in_range(self, "sleep_duration", self.sleep_duration),
        )
        if burst == 0.0:
            self._sleeps_at = self._wakes_at = NEVER
        else:
            self._sleeps_at = scheduler.after(max(1, self._tick_of(burst)), scheduler.now)
            self._wakes_at = scheduler.after(self._tick_of(sleep), self._sleeps_at)
        self._pick_if("perBurst")

    def _pick_if(self, mode: str) -> None:
        if self.choose_dest_addr_mode == mode and len(self._destinations) > 1:
            self._pick = stream_of(self).below(len(self._destinations))

    def _objection_to(self, packet: Packet) -> str:
        content = packet.content
        if isinstance(content, BurstData):
            if content.number <= self._latest.get(content.sender, -1):
                return "out of order"
            self._latest[content.sender] = content.number
        delay = self._timer.scheduler.now - packet.content_tick
        return "too late" if 0 < self._tick_of(self.delay_limit) < delay else ""

    def _resolve_destinations(self) -> None:
        super()._resolve_destinations()
        if self.exclude_local_dest_addresses:
            self._destinations = [each for each in self._destinations if each.host is not self.host]

    def _check_parameters(self) -> None:
        if self.choose_dest_addr_mode not in _MODES:
            problem = f"{self.choose_dest_addr_mode!r} is no mode"
            raise refusal(self, "choose_dest_addr_mode", problem, f"Use {', '.join(_MODES)}")
