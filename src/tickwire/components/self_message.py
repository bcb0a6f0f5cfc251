"""The reusable timer of built-in models."""

from typing import Any

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import (
    trace,
    world_of,
)
from tickwire.components.component import Component
from tickwire.kernel.timer import Timer


@mypyc_attr(serializable=True)
class SelfMessage(Timer):
    """A timer with a kind, such as "SEND". It calls `on_timer`, which costs no allocation."""

    def __init__(self, component: TimerDriven, priority: i64 = 0) -> None:
        super().__init__(world_of(component).scheduler, component._scope, priority)
        self.kind: str = ""
        self._component: TimerDriven = component

    def schedule(self, kind: str, due: i64) -> None:
        self.kind = kind
        self.set_at(due)
        if self.scope.is_traced:
            trace(self._component, "schedule", kind, f"for t={self.scheduler.scale.text(due)}s")

    def fire(self) -> None:
        if self.scope.is_traced:
            trace(self._component, "timer", self.kind)
        self._component.on_timer(self.kind)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class TimerDriven(Component):
    """A component that self-messages can call."""

    def on_timer(self, kind: str) -> Any:
        """Called when one of its self-messages is due."""
