"""A link, as users see it."""

from typing import TYPE_CHECKING, Any

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.closed import compiled_fields
from tickwire.rounds.adjacency import BOTH, OUT, WIRE_SHIFT, directions

if TYPE_CHECKING:
    from tickwire.rounds.links import Links
    from tickwire.rounds.node import Node


def link_key(source: i64, destination: i64, directed: bool) -> tuple[int, int, bool]:
    if directed or source < destination:
        return source, destination, directed
    return destination, source, directed


@mypyc_attr(serializable=True)
class Link:
    """A view of a link, made when it is asked for. Two views of one link are equal.

    An undirected link is there when both directed ones are, and its source has the lower id.
    """

    __slots__ = compiled_fields()

    def __init__(
        self, links: Links, source: Node, destination: Node, directed: bool, flags: i64
    ) -> None:
        needed: i64 = OUT if directed else BOTH
        if not directed and destination._id < source._id:
            source, destination = destination, source
        self.source: Node = source
        self.destination: Node = destination
        self.directed: bool = directed
        self.wired: bool = (flags >> WIRE_SHIFT) & needed == needed
        self._links: Links = links
        self._data: dict[str, Any] | None = links.data.get(self._key()) if links.data else None

    @property
    def ends(self) -> tuple[Node, Node]:
        return self.source, self.destination

    def other(self, node: Node) -> Node:
        """Return the end that is not `node`."""
        return self.destination if node is self.source else self.source

    @property
    def length(self) -> float:
        return self.source.distance(self.destination)

    @property
    def data(self) -> dict[str, Any]:
        """Whatever users keep on the link, such as a weight. It goes when the link does."""
        if self._data is None:
            self._data = self._links.data.setdefault(self._key(), {}) if self._exists() else {}
        return self._data

    @property
    def color(self) -> Any:
        return self.get("color")

    @color.setter
    def color(self, color: Any) -> None:
        self.data["color"] = color

    @property
    def width(self) -> Any:
        return self.get("width", 1)

    @width.setter
    def width(self, width: Any) -> None:
        self.data["width"] = width

    def get(self, name: str, default: Any = None) -> Any:
        """Like `data.get`, without making `data` for a link that has none."""
        if self._data is None and self._key() not in self._links.data:
            return default
        return self.data.get(name, default)

    def _key(self) -> tuple[int, int, bool]:
        return link_key(self.source._slot, self.destination._slot, self.directed)

    def _exists(self) -> bool:
        if self.source._is_removed or self.destination._is_removed:
            return False
        ways = directions(self._links.pairs.flags(self.source._slot, self.destination._slot))
        return ways & OUT != 0 if self.directed else ways == BOTH

    def _identity(self) -> tuple[int, int, bool]:
        return link_key(self.source._serial, self.destination._serial, self.directed)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Link):
            return False
        return self._links is other._links and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"<Link {self.source._id} {'->' if self.directed else '--'} {self.destination._id}>"
