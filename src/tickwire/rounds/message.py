"""What nodes send each other."""

from typing import TYPE_CHECKING, Any

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.closed import compiled_fields, refuse_subclass

if TYPE_CHECKING:
    from tickwire.components.ownership import Seal
    from tickwire.rounds.node import Node


@mypyc_attr(serializable=True)
class Message:
    """An envelope. All receivers of a `send_all` get the same one. Content is not copied."""

    __slots__ = compiled_fields()

    def __init_subclass__(cls) -> None:
        refuse_subclass(cls)

    def __init__(self, sender: Node, destination: Node | None, content: Any, flag: Any) -> None:
        self._sender: Node = sender
        self._destination: Node | None = destination
        self._content: Any = content
        self._flag: Any = flag
        self._round: i64 = 0
        self._sender_slot: i64 = sender._slot
        self._seal: Seal | None = None
        self._retried_in_life: int | None = None  # retries end with the sender's life

    @property
    def sender(self) -> Node:
        return self._sender

    @property
    def destination(self) -> Node | None:
        """None if it was sent to all neighbours."""
        return self._destination

    @property
    def content(self) -> Any:
        return self._content

    @property
    def flag(self) -> Any:
        """What kind of message it is, if the sender said."""
        return self._flag

    @property
    def round(self) -> int:
        """The round that it was sent in or after: -1 if before round 0."""
        return self._round

    def __repr__(self) -> str:
        to = "all" if self._destination is None else self._destination._scope.path
        flag = "" if self._flag is None else f"{self._flag} "
        return f"<Message {self._sender._scope.path} to {to}: {flag}{self._content!r}>"


@mypyc_attr(serializable=True)
class Flight:
    """A message on its way to one receiver, and the round in which it is due."""

    def __init__(self, message: Message, receiver: Node, due: i64) -> None:
        self.message: Message = message
        self.receiver: Node = receiver
        self.due: i64 = due
