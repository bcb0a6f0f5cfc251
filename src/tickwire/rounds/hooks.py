"""Calls the hooks that a node's class overrides, and the topology's listeners."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import mypyc_attr

from tickwire.components.calls import blame, trace, world_of
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.task import run_if_async

if TYPE_CHECKING:
    from tickwire.rounds.node import Node

LINK_EVENTS: Final = ("link_added", "link_removed", "directed_link_added", "directed_link_removed")
_NODE_EVENTS: Final = (
    *LINK_EVENTS,
    "sensing_in",
    "sensing_out",
    "movement",
    "selection",
    "message",
)
EVENTS: Final = (
    *_NODE_EVENTS,
    "node_added",
    "node_removed",
    "tuning",
    "wiring",
    "start",
    "round",
    "clock",
)
"""What a listener can listen for."""
_HOOKS: Final = ("pre_clock", "on_clock", "post_clock", *[f"on_{name}" for name in _NODE_EVENTS])


@mypyc_attr(serializable=True)
class Hooks(Constructible):
    """The hooks that a class overrides. The others are never called, so they cost nothing."""

    def __init__(self, model: type, base: type) -> None:
        self._classes: tuple[type, type] = (model, base)
        self.by_name: dict[str, Any] = {
            name: getattr(model, name)
            for name in _HOOKS
            if getattr(model, name) is not getattr(base, name)
        }
        self.on_message: Any = self.by_name.get("on_message")
        self.on_clock: Any = self.by_name.get("on_clock")

    def __reduce__(self) -> tuple[Any, ...]:
        return Hooks, self._classes


def call(node: Node, name: str, hook: Any) -> None:
    if node._scope.is_traced:
        trace(node, name)
    try:
        result = hook(node)
    except Exception as error:
        blame(node, error)
        raise
    if result is not None:
        run_if_async(world_of(node).scheduler, node._scope, result)


def call_with(node: Node, name: str, hook: Any, argument: object) -> None:
    if node._scope.is_traced:
        trace(node, name, "", repr(argument))
    try:
        result = hook(node, argument)
    except Exception as error:
        blame(node, error)
        raise
    if result is not None:
        run_if_async(world_of(node).scheduler, node._scope, result)


@mypyc_attr(serializable=True)
class Notices:
    """Tells nodes and listeners of changes, in the order in which those happened.

    A change is made in full before anyone hears of it. If a hook then changes more, the news of
    that waits its turn, so hooks never nest and never see half a change.
    """

    def __init__(self) -> None:
        self.listeners: dict[str, list[Callable[..., object]]] = {}
        self.wants_links: bool = False
        self.wants_movement: bool = False
        self.wants_messages: bool = False
        self._hooks_in_use: set[str] = set()
        self._queue: list[tuple[Node | None, str, tuple[Any, ...]]] = []
        self._is_telling: bool = False

    def expect(self, hooks: Hooks) -> None:
        self._hooks_in_use.update(hooks.by_name)
        self._review()

    def set_listeners(self, event: str, listeners: list[Callable[..., object]]) -> None:
        self.listeners[event] = listeners
        self._review()

    def for_node(self, node: Node, event: str, arguments: tuple[Any, ...]) -> None:
        hooks, name = node._hooks, "on_" + event
        if hooks is not None and name in hooks.by_name:
            self._queue.append((node, name, arguments))

    def for_listeners(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.listeners.get(event):
            self._queue.append((None, event, arguments))

    def tell(self) -> None:
        if self._is_telling or not self._queue:
            return
        self._is_telling = True
        told = 0
        try:
            while told < len(self._queue):
                node, name, arguments = self._queue[told]
                told += 1
                if node is None:
                    for listener in self.listeners[name]:
                        listener(*arguments)
                elif node._is_up or node._is_waiting:
                    _tell_node(node, name, arguments)
        finally:
            self._queue, self._is_telling = self._queue[told:], False

    def _review(self) -> None:
        self.wants_links = any(self._is_wanted(event) for event in LINK_EVENTS)
        self.wants_movement = self._is_wanted("movement")
        self.wants_messages = bool(self.listeners.get("message"))

    def _is_wanted(self, event: str) -> bool:
        return f"on_{event}" in self._hooks_in_use or bool(self.listeners.get(event))


def _tell_node(node: Node, name: str, arguments: tuple[Any, ...]) -> None:
    assert node._hooks is not None
    if arguments:
        call_with(node, name, node._hooks.by_name[name], arguments[0])
    else:
        call(node, name, node._hooks.by_name[name])
