"""One level of a model at one instant, as each kind of model describes itself to the page."""

import colorsys
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from tickwire.components.component import Component
from tickwire.components.world import World
from tickwire.kernel import names

Cell = str | tuple[float | None, str]  # text, or a number and its unit, which the page scales
# Without blue, which is the colour of a node that has none.
_PALETTE = [
    *("#f08c00", "#9c5de0", "#40a944", "#e03131", "#12b5c4"),
    *("#f2d024", "#f783ac", "#8c5a2b", "#a9e34b", "#868e96"),
]
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Way(NamedTuple):
    """One direction of a cable."""

    busy: float  # seconds spent sending, so far
    queued: int
    capacity: int | None


class Edge(NamedTuple):
    a: Component
    b: Component
    label: tuple[Cell, ...] = ()
    is_directed: bool = False
    is_cut: bool = False
    ways: tuple[Way, ...] = ()
    color: str | None = None
    width: float | None = None
    source: Any = None  # the model's own object

    @property
    def name(self) -> str:
        return f"{self.a.path} {'→' if self.is_directed else '↔'} {self.b.path}"


class Flight(NamedTuple):
    """Something under way. Its first bit left at `start`, and its last at `sent`, in ticks."""

    sender: Component
    receiver: Component
    start: int
    sent: int
    due: int
    cargo: Any
    label: str
    family: str  # flights of one family have one colour

    @property
    def name(self) -> str:
        """What tells it from the others, on every hop."""
        return f"{id(self.cargo):x}"


class Drawing:
    """Whatever is deeper in the tree is drawn at the member that it is a part of."""

    def __init__(
        self, world: World, level: str, members: list[Component], numbers: dict[str, int]
    ) -> None:
        self.world, self.level, self.members = world, level, members
        self.numbers = numbers  # of members and all their parts, by path
        self.places: dict[int, tuple[float, float]] = {}
        self.pinned: set[int] = set()  # whose places the picture must keep to
        self.colors: dict[int, str] = {}
        self.sizes: dict[int, float] = {}
        self.labels: dict[int, str] = {}
        self.ranges: dict[int, float] = {}
        self.sensing: dict[int, float] = {}
        self.charges: dict[int, float] = {}
        self.area: list[float] | None = None
        self.wraps = False
        self.obstacles: list[dict[str, Any]] = []
        self.edges: list[Edge] = []
        self.radio: list[int] = []  # pairs of numbers
        self.one_way: list[int] = []
        self.air: list[dict[str, Any]] = []

    def ends(self, a: Component, b: Component) -> tuple[int, int] | None:
        """Return the two members that something runs between, if it does."""
        one, other = self.numbers.get(a.path), self.numbers.get(b.path)
        return None if one is None or other is None or one == other else (one, other)

    def visible_edges(self) -> Iterator[tuple[int, int, Edge]]:
        for edge in self.edges:
            if ends := self.ends(edge.a, edge.b):
                yield *ends, edge


def carrier_label(rate: float, delay: float) -> tuple[Cell, ...]:
    return tuple(cell for cell in ((rate, "bps"), (delay, "s")) if 0 < cell[0] < math.inf)


def brief(value: object) -> str:
    """Spell a value shortly, and text without quotes."""
    return value[:120] if isinstance(value, str) else names.brief(value)


def css_color(color: Any) -> str:
    """Take a CSS colour, three channels up to 1.0 or 255, or a number."""
    if hasattr(color, "__index__"):
        number = abs(int(color))
        if number < len(_PALETTE):
            return _PALETTE[number]
        color = colorsys.hls_to_rgb(number % 10**6 * _GOLDEN_RATIO % 1, 0.3 + number % 3 / 5, 0.7)
    if isinstance(color, tuple | list) and len(color) >= 3:
        most = 1 if max(color[:3]) <= 1 else 255
        shares = (min(1, max(0, channel / most)) for channel in color[:3])
        return "#" + "".join(f"{round(255 * share):02x}" for share in shares)
    return brief(color)


def label_of_data(data: object) -> str:
    """Spell ("ack", 3) as ack 3."""
    if type(data) is tuple and data and isinstance(data[0], str):
        data = " ".join(map(brief, data[:8]))
    return brief(data)


def family_of_data(data: object) -> str:
    """Tell kinds of message apart as users spell them: "ack 3", ("ack", 3) or Ack(3)."""
    head = data[0] if type(data) is tuple and data else data
    return head.partition(" ")[0] if isinstance(head, str) else type(head).__name__
