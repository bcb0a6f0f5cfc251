"""Message engines, which say how many rounds a message takes and whether it is lost."""

# Not compiled: users subclass these freely, and a fixed delay is not asked for each message.

from typing import TYPE_CHECKING, Any

from tickwire.components.model import Model
from tickwire.components.param import ONCE_MADE, Param
from tickwire.kernel.errors import InputError
from tickwire.kernel.random import RandomStream

if TYPE_CHECKING:
    from tickwire.rounds.message import Message
    from tickwire.rounds.node import Node
    from tickwire.rounds.topology import Topology


class MessageEngine(Model):
    """Delivers in the next round. No engine limits the size or number of a round's messages.

    Override `delay_of` for an engine of your own. It can draw from `random`.
    """

    loss: Any = Param(0.0, "", "the chance that a message is lost", minimum=0.0, maximum=1.0)
    check_continuity: Any = Param(
        True, "", "whether the link must be there in every round, or only the first and the last"
    )

    topology: Topology
    random: RandomStream

    def delay_of(self, message: Message, receiver: Node) -> int | None:
        """Return in how many rounds from its sending it arrives, 1 or more, or None to lose it."""
        return self._usual_delay()

    def _usual_delay(self) -> int:
        return 1

    def _fixed_delay(self) -> int | None:
        """Return the delay that all messages have, if they do."""
        return self._usual_delay() if type(self).delay_of is MessageEngine.delay_of else None

    def _attach(self, topology: Topology, random: RandomStream) -> None:
        if getattr(self, "topology", topology) is not topology:
            hint = "Give each topology an engine of its own"
            raise InputError(f"this {type(self).__name__} serves another topology", hint=hint)
        self.topology, self.random = topology, random

    def _is_fixed(self, when: str) -> bool:
        return when == ONCE_MADE or hasattr(self, "topology")

    def _restart(self) -> None:
        pass


class DelayEngine(MessageEngine):
    """What is sent in round r arrives in round r + `delay`."""

    delay: Any = Param(1, "", "how many rounds a message takes", minimum=1)

    def __init__(self, delay: int | None = None, **parameters: Any) -> None:
        super().__init__(**_given(delay=delay), **parameters)

    def _usual_delay(self) -> int:
        return int(self.delay)


class RandomDelayEngine(MessageEngine):
    """Each message takes from 1 to `max_delay` rounds, all equally likely."""

    max_delay: Any = Param(5, "", "the most rounds that a message takes", minimum=1)

    def __init__(self, max_delay: int | None = None, **parameters: Any) -> None:
        super().__init__(**_given(max_delay=max_delay), **parameters)

    def delay_of(self, message: Message, receiver: Node) -> int | None:
        return self.random.randint(1, self.max_delay)


class AsyncEngine(MessageEngine):
    """Each message takes an exponential time, rounded to whole rounds and at least one."""

    mean_delay: Any = Param(10.0, "", "the mean of that time, in rounds", minimum=0.0)
    fifo: Any = Param(True, "", "whether a message waits for those sent before it on its link")

    def __init__(self, mean_delay: float | None = None, **parameters: Any) -> None:
        super().__init__(**_given(mean_delay=mean_delay), **parameters)
        self._last_due: dict[tuple[int, int], int] = {}
        self._prune_at = 0

    def delay_of(self, message: Message, receiver: Node) -> int | None:
        delay = max(1, round(self.random.exponential(self.mean_delay)))
        if not self.fifo:
            return delay
        sent, pair = self.topology.round - 1, (message.sender._serial, receiver._serial)
        if len(self._last_due) > self._prune_at:
            self._last_due = {key: due for key, due in self._last_due.items() if due > sent}
            self._prune_at = 2 * len(self._last_due)
        due = self._last_due[pair] = max(sent + delay, self._last_due.get(pair, 0))
        return due - sent

    def _restart(self) -> None:
        self._last_due = {}


class LossyEngine(MessageEngine):
    """Delivers in the next round, or with the chance `loss` not at all."""

    def __init__(self, loss: float, **parameters: Any) -> None:
        super().__init__(loss=loss, **parameters)


class Carrier(MessageEngine):
    """An engine that moves messages by its own means, and reports each that arrives."""

    def _carry(self, message: Message, receivers: list[Node]) -> None:
        raise NotImplementedError

    def _is_quiet(self) -> bool:
        raise NotImplementedError


def _given(**parameters: Any) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if value is not None}
