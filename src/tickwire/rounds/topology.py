"""The front door to the round-based model."""

# Not compiled: users subclass it freely, and it is off the hot path.

import math
import operator
import time
from collections.abc import Callable
from typing import Any, NamedTuple, Self, overload

from tickwire.kernel import units
from tickwire.kernel.errors import InputError, ParameterError, did_you_mean
from tickwire.kernel.random import RandomStream
from tickwire.results.results import Results
from tickwire.rounds import edits as edits  # so that a schedule finds their actions
from tickwire.rounds import graphs, members, shapes
from tickwire.rounds.clock import Clock
from tickwire.rounds.engines import MessageEngine
from tickwire.rounds.hooks import EVENTS
from tickwire.rounds.link import Link
from tickwire.rounds.message import Message
from tickwire.rounds.node import Node, accepted
from tickwire.rounds.settings import Refresh, Rule, Settings
from tickwire.simulation.simulation import Simulation, Time
from tickwire.space.mobility import Mobility


class UnderWay(NamedTuple):
    message: Message
    receiver: Node | None  # None for a `send_all` that has not been picked up
    due: int | None  # the round, if the engine has said


class Topology(Settings):
    """Nodes, the links between them, and the clock that plays their rounds.

    With `running=False` nothing starts before `start()`. Round 0 is played at the instant of the
    start, and the next ones `round_duration` apart. `refresh` says whether wireless links and
    sensing follow each "event" or are brought up to date once a round, by the "clock".
    """

    def __init__(
        self,
        seed: int | None = None,
        *,
        running: bool = True,
        width: float = 600,
        height: float = 400,
        communication_range: float = 100,
        sensing_range: float = 0,
        wireless: bool = True,
        refresh: Refresh = "event",
        link_rule: Rule = None,
        engine: MessageEngine | None = None,
        node_class: Callable[[], Node] = Node,
        round_duration: Time = 1,
        until_quiet: bool = False,
        name: str = "topology",
        sim: Simulation | None = None,
        **options: Any,
    ) -> None:
        if sim is None:
            options.setdefault("resolution", "1ns")  # at a second a round, 1ps would soon run out
        super().__init__(seed, sim=sim, **options)
        world = self.sim.world
        round_ticks = world.scheduler.scale.ticks(round_duration)
        if round_ticks == 0:
            raise ParameterError(name, "round_duration", "must be more than 0")
        self.name = name
        self.node_class = node_class
        """What `add_node` makes if it is given no node."""
        self.random = RandomStream(world.seed, f"{name}/user")
        """A stream for code outside the nodes."""
        self._placement = RandomStream(world.seed, f"{name}/placement")
        self._clock = Clock(self, world, name, round_ticks)
        self._graph = self._clock.graph
        self.resize(width, height)
        self.communication_range, self.sensing_range = communication_range, sensing_range
        self.wireless, self.refresh, self.link_rule = wireless, refresh, link_rule
        self.engine = MessageEngine() if engine is None else engine
        self._clock.stops_when_quiet = until_quiet
        self.sim.add(name, self._clock)
        if sim is None:
            self.sim.initialize()
        if running:
            self.start()

    @staticmethod
    def all_in(sim: Simulation) -> list[Topology]:
        """Return the topologies of a simulation."""
        return [each.topology for each in sim.world.components.values() if isinstance(each, Clock)]

    # Lifecycle

    def start(self) -> None:
        """Start the nodes and the clock. If that has been done, restart."""
        self._clock.start()

    def restart(self) -> None:
        """Drop all messages and timers, call each `on_start`, and go on with round 0.

        Positions, links, fields and pauses stay. Called during a round, it waits for its end.
        """
        self._clock.start()

    @property
    def is_started(self) -> bool:
        return self._clock.is_started

    @property
    def is_running(self) -> bool:
        return self.is_started and not self.sim.is_paused

    @property
    def round(self) -> int:
        """The number of this round, or between rounds of the latest. It is 0 before the first."""
        return max(self._clock.post.round, 0)

    @property
    def round_duration(self) -> float:
        return self.sim.world.scheduler.scale.seconds(self._clock.round_ticks)

    def run(
        self,
        until: Time | Callable[[], object] | None = None,
        *,
        rounds: int | None = None,
        until_quiet: bool | None = None,
        pace: Time | None = None,
        **options: Any,
    ) -> Results:
        """Play rounds, and return the results since the beginning.

        It ends at the first of: `rounds` more rounds; `until`, a time or a function that is true;
        with `until_quiet`, a round that leaves no message under way; whatever else ends
        `Simulation.run`, which takes the other options. A round lasts at least `pace` of real time.
        """
        clock, stops_when_quiet = self._clock, self._clock.stops_when_quiet
        if rounds is not None and operator.index(rounds) < 0:
            raise InputError(f"rounds must be 0 or more, not {rounds}")
        if rounds == 0 or not (self.is_started or self.sim.world.scheduler.heap.peek()):
            options["events"] = 0
            results = self.sim.run(**options)
            results.reason = "round limit reached" if self.is_started else "not started"
            return results
        if pace is not None:
            options["progress"] = _Pacer(clock, units.number(pace, "s"), options.get("progress"))
        clock.last_round = None if rounds is None else clock.rounds_begun + operator.index(rounds)
        clock.stops_when_quiet = stops_when_quiet if until_quiet is None else until_quiet
        try:
            return self.sim.run(until, **options)
        finally:
            clock.last_round, clock.stops_when_quiet = None, stops_when_quiet

    def step(self) -> bool:
        """Undo one pause, play a round, and pause. Return False if another pause forbids it.

        That round is then played when the last pause is undone. An unstarted topology is started.
        """
        clock, before = self._clock, self._clock.rounds_begun
        self.sim.resume()
        if not self.is_started:
            self.start()
        clock.pauses_after_round = True
        if self.sim.advance(lambda: clock.rounds_begun > before) == "interrupted":
            raise KeyboardInterrupt
        return clock.rounds_begun > before

    # Nodes

    @property
    def nodes(self) -> list[Node]:
        """In the order in which they were added."""
        return self._graph.nodes()

    def node(self, id: int) -> Node:
        if id not in self._graph.by_id:
            raise InputError(f"there is no node with the id {id!r}")
        return self._graph.by_id[id]

    @overload
    def add_node[N: Node](self, node: N, *place: float, **options: Any) -> N: ...
    @overload
    def add_node(self, node: None = None, *place: float, **options: Any) -> Node: ...
    def add_node(  # type: ignore[misc]
        self,
        node: Node | None = None,
        x: float | None = None,
        y: float | None = None,
        z: float | None = None,
        *,
        id: int | None = None,
        mobility: Mobility | None = None,
    ) -> Node:
        """Add a node and return it. Unless it has been given a place, it gets a random one.

        Ids count up from 0, and none is given out twice.
        """
        node = self.node_class() if node is None else node
        members.check_new(node)
        clock = self._clock
        if id is not None and not members.is_id(id):
            raise InputError(f"an id is a whole number, 0 or more, not {id!r}")
        state, own_mobility = self._placement.state, node._mobility
        try:
            if x is None:
                x = node._x if node._is_placed else self._placement.uniform(0.0, clock.width)
            if y is None:
                y = node._y if node._is_placed else self._placement.uniform(0.0, clock.height)
            if mobility is not None:
                Node.mobility.__set__(node, mobility)  # type: ignore[attr-defined]
            x, y, z = _metres(x), _metres(y), _metres(node._z if z is None else z)
            members.add(clock, node, clock.next_id if id is None else operator.index(id), x, y, z)
        except InputError:
            if node._clock is None:
                self._placement.state, node._mobility = state, own_mobility
            raise
        return node

    def remove_node(self, node: Node) -> None:
        """Shut a node down, with its links still there, and then take it out with them."""
        self.sim.remove(self._own(node))

    def clear(self) -> None:
        """Remove all nodes. Ids count from 0 again."""
        for node in reversed(self.nodes):
            if not node._is_removed:
                self.remove_node(node)
        self._clock.next_id = max(self._graph.by_id, default=-1) + 1

    def select(self, node: Node) -> None:
        notices = self._graph.notices
        notices.for_node(self._own(node), "selection", ())
        notices.for_listeners("selection", (node,))
        notices.tell()

    def shuffle_ids(self) -> None:
        """Deal the nodes' ids out again at random. Do so before they start, or restart after it."""
        members.shuffle_ids(self._clock, self._placement)

    # Whole graphs

    add_line, add_ring, add_complete = shapes.add_line, shapes.add_ring, shapes.add_complete
    add_grid, add_torus, add_random = shapes.add_grid, shapes.add_torus, shapes.add_random
    add_graph, to_networkx, layout = graphs.add_graph, graphs.to_networkx, graphs.layout

    @classmethod
    def from_networkx(cls, graph: Any, **options: Any) -> Self:
        """Return a new topology after `add_graph`. It takes the constructor's options."""
        own = getattr(graph, "graph", {})
        topology = cls(**{name: own[name] for name in graphs.SETTINGS if name in own} | options)
        topology.add_graph(graph)
        return topology

    # Links

    @property
    def links(self) -> list[Link]:
        """The pairs that are linked both ways."""
        return self._graph.links.every(self.nodes, False)

    @property
    def directed_links(self) -> list[Link]:
        """Every direction that is linked, so two for each of `links`."""
        return self._graph.links.every(self.nodes, True)

    def add_link(
        self, source: Node, destination: Node, directed: bool = False, **data: Any
    ) -> Link:
        """Wire two nodes, however far apart, and return the link. Keywords go to its `data`."""
        links = self._graph.links
        if self._own(source) is self._own(destination):
            raise InputError(f"{source.path} cannot be linked to itself")
        self._graph.wire(source, destination, bool(directed), True)
        link = links.between(source, destination, bool(directed))
        assert link is not None
        if data:
            link.data.update(data)
        self._graph.notices.tell()
        return link

    def remove_link(self, source: Node, destination: Node, directed: bool = False) -> None:
        """Take a wire away. If the two are in radio range, they stay linked."""
        if not self._graph.wire(self._own(source), self._own(destination), directed, False):
            raise InputError(f"there is no wire from {source.path} to {destination.path}")
        self._graph.notices.tell()

    # Watching

    def add_listener(self, event: str, listener: Callable[..., object], period: int = 1) -> None:
        """Call `listener` at each such event; for "clock", once in `period` rounds."""
        listeners = self._listeners(event)
        if not callable(listener):
            raise InputError(f"a listener is a function, not {listener!r}")
        if event == "clock":
            self._clock.add_listener(listener, accepted(self.name, "clock_period", period))
        elif period != 1:
            raise InputError("only a listener to the clock has a period")
        else:
            self._graph.notices.set_listeners(event, [*listeners, listener])

    def remove_listener(self, event: str, listener: Callable[..., object]) -> None:
        others = [other for other in self._listeners(event) if other != listener]
        self._graph.notices.set_listeners(event, others)
        if event == "clock":
            self._clock.listeners = [e for e in self._clock.listeners if e.callback != listener]

    @property
    def under_way(self) -> list[UnderWay]:
        """The messages that have been sent and have neither arrived nor been dropped."""
        return [UnderWay(*entry) for entry in self._clock.post.under_way()]

    @property
    def messages_sent(self) -> int:
        return self._clock.post.sent

    @property
    def messages_received(self) -> int:
        return self._clock.post.received

    def _listeners(self, event: str) -> list[Callable[..., object]]:
        if event not in EVENTS:
            hint = did_you_mean(event, EVENTS) or f"There are: {', '.join(EVENTS)}"
            raise InputError(f"there is no event {event!r}", hint=hint)
        return self._graph.notices.listeners.get(event, [])

    def _own(self, node: Node) -> Node:
        if not isinstance(node, Node) or node._clock is not self._clock or node._is_removed:
            raise InputError(f"{node!r} is not a node of this topology")
        return node


class _Pacer:
    """Sleeps after each round until that round has had its share of real time."""

    def __init__(self, clock: Clock, seconds: float, then: Callable[[], object] | None) -> None:
        if not 0 <= seconds < math.inf:
            raise InputError(f"pace must be a time of zero or more, not {seconds:g}s")
        self._clock, self._seconds, self._then = clock, seconds, then
        self._rounds, self._since = clock.rounds_begun, time.monotonic()

    def __call__(self) -> None:
        if self._clock.rounds_begun != self._rounds:
            self._rounds, now = self._clock.rounds_begun, time.monotonic()
            self._since = max(now, self._since + self._seconds)
            time.sleep(self._since - now)
        if self._then is not None:
            self._then()


def _metres(value: object) -> float:
    return units.number(value, "m")
