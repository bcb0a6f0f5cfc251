"""Linux's exception to delayed ACKs, for a peer that is likely to be waiting for them."""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.scheduler import Scheduler

_NONE_YET: Final = -1


@mypyc_attr(serializable=True)
class QuickAcks:
    """The first segments, and the first after a pause, are acknowledged at once.

    That is not so in a dialogue, where the ACK can travel with the answer.
    """

    def __init__(self, scheduler: Scheduler, count: i64) -> None:
        self.is_dialogue: bool = False
        self._scheduler: Scheduler = scheduler
        self._count: i64 = count
        self._left: i64 = count
        self._last_arrival: i64 = _NONE_YET

    def take(self, pause: float) -> bool:
        """Note the arrival of data, and return whether to acknowledge it at once."""
        if self._quiet_time() > pause:
            self._left = self._count
        self._last_arrival = self._scheduler.now
        if self._left == 0:
            return False
        self._left -= 1
        return not self.is_dialogue

    def note_data_sent(self, ack_delay: float) -> None:
        if self._last_arrival != _NONE_YET and self._quiet_time() < ack_delay:
            self.is_dialogue = True

    def _quiet_time(self) -> float:
        return self._scheduler.scale.seconds(self._scheduler.now - self._last_arrival)
