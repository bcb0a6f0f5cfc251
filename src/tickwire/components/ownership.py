"""The rule that data, once sent, is no longer the sender's."""

from typing import TYPE_CHECKING, Any

from mypy_extensions import mypyc_attr

from tickwire.components.beginnings import is_ours
from tickwire.components.snapshot import Snapshot
from tickwire.kernel.event import Event, Scope
from tickwire.kernel.names import brief
from tickwire.kernel.time import NEVER

if TYPE_CHECKING:
    from tickwire.components.component import Component
    from tickwire.components.world import World


@mypyc_attr(serializable=True)
class Seal(Snapshot):
    """What some data held when it was sent. Components that it names are not part of it."""

    def __init__(self, sender: str, time: str, data: Any) -> None:
        super().__init__()
        self._story: str = f"{sender} sent {brief(data)} at t={time}s"
        self._data: Any = data
        self._has_arrived_before: bool = False
        self.take([data], NEVER)

    def covers(self, subject: Any) -> bool:
        return (isinstance(subject, Event) and subject is self._data) or not is_ours(subject)

    def check(self) -> None:
        """Call at each arrival."""
        if any(record.has_changed() for record in self.records):
            others = ", or an earlier receiver of it," if self._has_arrived_before else ""
            raise RuntimeError(
                f"{self._story}, and it changed on its way, to {brief(self._data)}. "
                f"The sender{others} must leave it alone, or send a copy"
            )
        self._has_arrived_before = True


def seal_for(world: World, sender: Component, data: Any) -> Seal | None:
    """Return a seal if ownership is checked."""
    if not world.checks_ownership:
        return None
    return Seal(sender._scope.path, world.scheduler.scale.text(world.scheduler.now), data)


@mypyc_attr(serializable=True)
class _Departed(Scope):
    """Stands in a packet's `scope` to say whose port it last left by."""

    def __init__(self, sender: Component) -> None:
        super().__init__()
        self.sender: Component = sender


def give_up(packet: Event, sender: Component) -> None:
    scope = packet.scope
    if packet.pending or (isinstance(scope, _Departed) and scope.sender is sender):
        raise RuntimeError(f"{packet!r} has left {sender.path} already, and cannot be sent again")
    packet.scope = _Departed(sender)


def take_over(packet: Event, receiver: Component) -> None:
    scope = packet.scope
    if isinstance(scope, _Departed) and scope.sender is receiver:
        packet.scope = receiver._scope
