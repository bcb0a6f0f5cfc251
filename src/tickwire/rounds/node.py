"""The class that users write their algorithms on."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import family_of
from tickwire.components.component import Component
from tickwire.components.model import overrides_change
from tickwire.components.param import Param
from tickwire.components.setting import settings_of
from tickwire.components.stage import Stage
from tickwire.components.state import set_fields
from tickwire.kernel.errors import InputError, ParameterError
from tickwire.rounds.adjacency import BOTH, IN, OUT
from tickwire.rounds.hooks import Hooks
from tickwire.rounds.link import Link
from tickwire.rounds.message import Message
from tickwire.space.grid import check_position, distance
from tickwire.space.mobility import Mobility

if TYPE_CHECKING:
    from tickwire.rounds.clock import Clock

_HELD_BACK: Final = -1


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Node(Component):
    """A process of a distributed algorithm. Override the hooks that you need, in the class.

    A node that is down keeps its place and its links, gets no calls, and loses what is sent to it.
    """

    communication_range: Any
    sensing_range: Any
    wireless: Any
    clock_period: i64
    color: Any
    label: Any
    icon_size: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "communication_range": Param(
            None, "m", "how far its wireless links go; by default the topology's", minimum=0.0
        ),
        "sensing_range": Param(
            None,
            "m",
            "how near another must be to be sensed; by default the topology's",
            minimum=0.0,
        ),
        "wireless": Param(None, "", "whether it has a radio; by default the topology's", kind=bool),
        "clock_period": Param(1, "", "on_clock is called once in this many rounds", minimum=1),
        "color": Param(None, "", "how it is drawn, such as 'red' or '#ff8000'"),
        "label": Param(None, "", "what is shown with it"),
        "icon_size": Param(10.0, "", "how large it is drawn", minimum=0.0),
    }

    def __init__(self, **parameters: Any) -> None:
        self._clock: Clock | None = None
        self._hooks: Hooks | None = None
        self._id: i64 = 0
        self._slot: i64 = 0
        self._serial: i64 = 0  # unlike its slot never given out again, unlike its id never changed
        self._life: i64 = 0
        self._x: float = 0.0
        self._y: float = 0.0
        self._z: float = 0.0
        self._direction: float = -math.pi / 2
        self._mobility: Mobility | None = None
        self._period_start: i64 = 0
        self._mail_start: i64 = 0
        self._mail_read: i64 = 0
        self._mail_end: i64 = 0
        self._messages_sent: i64 = 0
        self._messages_received: i64 = 0
        self._rounds_up: i64 = 0  # while it is up: less the clock's count when it came up
        self._is_counting_rounds: bool = False
        self._is_placed: bool = False
        self._is_waiting: bool = False  # for its first start
        self._is_on_air: bool = False
        self._is_stale: bool = False  # until the round's refresh
        self._is_behind: bool = False  # until links are read
        super().__init__(**parameters)

    # Hooks, beside on_start, on_shutdown and on_crash

    def pre_clock(self) -> Any:
        """Called first in each round."""

    def on_message(self, message: Message) -> Any:
        """Called for each message that is due, before any node's `on_clock`."""

    def on_clock(self) -> Any:
        """Called each round, or each `clock_period` rounds. Nodes take turns in a random order."""

    def post_clock(self) -> Any:
        """Called last in each round."""

    def on_link_added(self, link: Link) -> Any:
        """Called on both ends when both directions have come to be linked."""

    def on_link_removed(self, link: Link) -> Any:
        """Called on both ends when one of the two directions has gone."""

    def on_directed_link_added(self, link: Link) -> Any:
        """Called on both ends, for each direction."""

    def on_directed_link_removed(self, link: Link) -> Any:
        """Called on both ends, for each direction."""

    def on_sensing_in(self, node: Node) -> Any:
        """Called when `node` has come into its sensing range."""

    def on_sensing_out(self, node: Node) -> Any:
        """Called when `node` has left its sensing range or was removed."""

    def on_movement(self) -> Any:
        """Called when its position, direction or sensing range has been set."""

    def on_selection(self) -> Any:
        """Called when it is selected, in the viewer or by `topology.select`."""

    # Its place in the topology

    @property
    def id(self) -> int:
        clock_of(self)
        return self._id

    @property
    def topology(self) -> Any:
        return clock_of(self).topology

    @property
    def round(self) -> int:
        """The number of this round, or between rounds of the latest. It is 0 before the first."""
        return max(clock_of(self).post.round, 0)

    def die(self) -> None:
        """Leave the topology in this round, once every node has had its `on_clock`."""
        clock_of(self).dying.append(self)

    # Messages

    def send(self, destination: Any, content: Any = None, flag: Any = None) -> None:
        """Send to one node. If no link leads there in the next round, the message is dropped."""
        clock_of(self).post.send(_addressed(self, destination, content, flag))

    def send_retry(self, destination: Any, content: Any = None, flag: Any = None) -> None:
        """Send, and try again each round until it arrives, an end is removed or this goes down."""
        message = _addressed(self, destination, content, flag)
        message._retried_in_life = self._life
        clock_of(self).post.send(message)

    def send_all(self, content: Any = None, flag: Any = None) -> None:
        """Send to all that are its out-neighbours in the next round."""
        clock_of(self).post.send(Message(self, None, content, flag))

    @property
    def mailbox(self) -> list[Message]:
        """The messages that it has received in this round."""
        return clock_of(self).post.mailbox(self)

    @property
    def messages_sent(self) -> int:
        """A `send_all` counts once for each receiver, from the next round on."""
        return self._messages_sent

    @property
    def messages_received(self) -> int:
        return self._messages_received

    @property
    def rounds_up(self) -> int:
        """How many rounds have begun while it was up."""
        if self._is_counting_rounds:
            return self._rounds_up + clock_of(self).rounds_counted
        return self._rounds_up

    # Neighbours

    @property
    def neighbors(self) -> list[Node]:
        """The nodes that it is linked with both ways."""
        return _neighbors(self, BOTH)

    @property
    def out_neighbors(self) -> list[Node]:
        return _neighbors(self, OUT)

    @property
    def in_neighbors(self) -> list[Node]:
        return _neighbors(self, IN)

    @property
    def links(self) -> list[Link]:
        return _links(self, BOTH)

    @property
    def out_links(self) -> list[Link]:
        return _links(self, OUT)

    @property
    def in_links(self) -> list[Link]:
        return _links(self, IN)

    def link_with(self, other: Node, directed: bool = False) -> Link | None:
        """Return the undirected link with `other`, or the directed one to it, if there is one."""
        clock = clock_of(self)
        if self._is_removed or other._is_removed or other._clock is not clock:
            return None
        return clock.graph.links.between(self, other, directed)

    @property
    def sensed_nodes(self) -> list[Node]:
        """The nodes in its sensing range at this instant, whatever the refresh mode."""
        sensing = clock_of(self).graph.sensing
        return [] if sensing is None or self._is_removed else sensing.sensed_by(self)

    # Movement. As on a screen, y grows downwards.

    @property
    def x(self) -> float:
        return self._x

    @x.setter
    def x(self, x: float) -> None:
        _move_by_hand(self, x, self._y, self._z)

    @property
    def y(self) -> float:
        return self._y

    @y.setter
    def y(self, y: float) -> None:
        _move_by_hand(self, self._x, y, self._z)

    @property
    def z(self) -> float:
        return self._z

    @z.setter
    def z(self, z: float) -> None:
        _move_by_hand(self, self._x, self._y, z)

    def move_to(self, x: float, y: float, z: Any = None) -> None:
        _move_by_hand(self, x, y, self._z if z is None else float(z))

    def move_by(self, dx: float, dy: float, dz: float = 0.0) -> None:
        _move_by_hand(self, self._x + dx, self._y + dy, self._z + dz)

    def move(self, distance: float = 1.0) -> None:
        """Move in its direction."""
        dx, dy = distance * math.cos(self._direction), distance * math.sin(self._direction)
        _move_by_hand(self, self._x + dx, self._y + dy, self._z)

    def wrap(self) -> None:
        """If it has left the topology's area, come in again from the opposite edge."""
        clock = clock_of(self)
        if not (0.0 <= self._x < clock.width and 0.0 <= self._y < clock.height):
            _move_by_hand(self, self._x % clock.width, self._y % clock.height, self._z)

    @property
    def direction(self) -> float:
        """In radians from the x axis towards the y axis. At first it is up."""
        return self._direction

    @direction.setter
    def direction(self, angle: float) -> None:
        if not math.isfinite(angle):
            raise InputError(f"{self._label()}: a direction must be a number, not {angle}")
        self._direction = angle
        if self._clock is not None and not self._is_removed:
            self._clock.graph.announce_movement(self)

    def face(self, x: float, y: float) -> None:
        """Turn towards a place."""
        self.direction = math.atan2(y - self._y, x - self._x)

    def distance(self, other: Node) -> float:
        return distance(other._x - self._x, other._y - self._y, other._z - self._z)

    @property
    def mobility(self) -> Any:
        """A model that moves it at the start of each round, also while it is down."""
        return self._mobility

    @mobility.setter
    def mobility(self, model: Any) -> None:
        if model is not None and not isinstance(model, Mobility):
            hint = "Pass one such as RandomWaypointMobility(speed=2)"
            raise InputError(f"{model!r} is not a mobility model", hint=hint)
        if self._clock is None or self._is_removed:
            self._mobility = model
        else:
            self._clock.motion.change(self, model)

    def _assign(self, name: str, value: Any) -> None:
        """Algorithms paint their nodes in every round, and any value will do for that."""
        if name not in ("color", "label") or self._clock is None or overrides_change(self):
            super()._assign(name, value)
        else:
            settings_of(type(self))[name].store(self, value)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        clock = self._clock
        if clock is None or self._is_removed:
            return
        take_defaults(self, clock)
        if "clock_period" in values:
            self._period_start = clock.rounds_begun
        if "communication_range" in values or "wireless" in values:
            clock.graph.radio_changed(self)
        if "sensing_range" in values:
            clock.graph.sensing_range_changed(self)

    def _held_models(self) -> list[Any]:
        return [self._mobility]

    def _adopt(self, part: Component) -> None:
        if is_held_back(self):
            hold_back(part)

    def _prepare(self, stage: Stage) -> None:
        if self.starts_down:
            self._is_waiting = False

    def _come_up(self) -> None:
        clock = clock_of(self)
        self._is_waiting, self._is_counting_rounds = False, True
        self._rounds_up -= clock.rounds_counted
        self._period_start = clock.rounds_begun

    def _go_down(self, orderly: bool) -> None:
        if self._is_counting_rounds:
            self._is_counting_rounds = False
            self._rounds_up += clock_of(self).rounds_counted
        self._mail_start = self._mail_read
        self._life += 1

    def _leave(self) -> None:
        clock_of(self).take_out(self)


def clock_of(node: Node) -> Clock:
    clock = node._clock
    if clock is None:
        raise RuntimeError(
            f"this {type(node).__name__} is not in a topology yet. Add it with add_node(), and use "
            "its id, neighbours and messages from on_start() on, not in __init__()"
        )
    return clock


def hold_back(top: Component) -> None:
    """Keep a component and its parts from entering the first stage, and so from starting."""
    for member in family_of(top):
        member._stages_passed = _HELD_BACK


def is_held_back(node: Node) -> bool:
    return node._stages_passed == _HELD_BACK


def accepted(label: str, name: str, value: Any) -> Any:
    """Return the value of one of Node's parameters as a node holds it, or refuse it."""
    try:
        return Node.PARAMS[name].accept(value)
    except InputError as error:
        raise ParameterError(label, name, error.cause, error.hint) from None


def place(node: Node, x: float, y: float, z: float) -> None:
    check_position(x, y, z)
    node._x, node._y, node._z, node._is_placed = x, y, z, True
    if node._clock is not None and not node._is_removed:
        node._clock.graph.moved(node)


def _move_by_hand(node: Node, x: float, y: float, z: float) -> None:
    if node._mobility is not None and node._clock is not None:
        check_position(x, y, z)
        node._mobility.jump_to(x, y, z)
    place(node, x, y, z)


def take_defaults(node: Node, clock: Clock) -> None:
    """Give it the topology's value of each parameter that it leaves open."""
    if node.communication_range is None or node.sensing_range is None or node.wireless is None:
        defaults = clock.defaults
        set_fields(node, {name: defaults[name] for name in defaults if getattr(node, name) is None})


def _addressed(sender: Node, destination: Any, content: Any, flag: Any) -> Message:
    if not isinstance(destination, Node) or destination._clock is not clock_of(sender):
        raise InputError(
            f"{destination!r} is not a node of this topology",
            hint="Send to a neighbour, a message's sender, or topology.node(id)",
        )
    return Message(sender, destination, content, flag)


def _neighbors(node: Node, ways: i64) -> list[Node]:
    return [] if node._is_removed else clock_of(node).graph.links.neighbors(node, ways)


def _links(node: Node, ways: i64) -> list[Link]:
    return [] if node._is_removed else clock_of(node).graph.links.of(node, ways)
