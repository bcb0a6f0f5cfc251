"""The round, and the timer that plays it."""

from collections.abc import Callable
from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.component import Component
from tickwire.components.world import World
from tickwire.kernel.random import RandomStream
from tickwire.kernel.timer import Timer
from tickwire.rounds import members
from tickwire.rounds.counts import keep_counts
from tickwire.rounds.graph import Graph
from tickwire.rounds.motion import Motion
from tickwire.rounds.node import Node
from tickwire.rounds.post import Post
from tickwire.rounds.roster import Roster

# Timers and faults that are set for the instant of a round come before that round.
_ROUND_PRIORITY: Final = 1000


@mypyc_attr(serializable=True)
class ClockListener:
    def __init__(self, callback: Callable[..., object], period: i64, start: i64) -> None:
        self.callback: Callable[..., object] = callback
        self.period: i64 = period
        self.start: i64 = start


@mypyc_attr(serializable=True)
class RoundTimer(Timer):
    def __init__(self, clock: Clock) -> None:
        super().__init__(clock.world.scheduler, clock._scope, _ROUND_PRIORITY)
        self._clock: Clock = clock

    def fire(self) -> None:
        self.set_after(self._clock.round_ticks)
        self._clock.tick()


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Clock(Component):
    """The component that stands for a topology in its simulation, and holds its totals."""

    def __init__(self, topology: Any, world: World, path: str, round_ticks: i64) -> None:
        super().__init__()
        self.topology: Any = topology
        self.world: World = world
        self.prefix: str = "" if path == "topology" else f"{path}."
        self.round_ticks: i64 = round_ticks
        self.width: float = 0.0
        self.height: float = 0.0
        self.defaults: dict[str, Any] = {}
        self.next_id: i64 = 0
        self.graph: Graph = Graph()
        self.post: Post = Post(world, self.graph, path, round_ticks)
        self.roster: Roster = Roster(RandomStream(world.seed, f"{path}/turns"), self.graph.notices)
        self.motion: Motion = Motion(self)
        self.listeners: list[ClockListener] = []
        self.dying: list[Node] = []
        self.batch: list[Node] | None = None  # nodes that are to start together
        self.is_started: bool = False
        self.rounds_begun: i64 = 0  # restarts and all
        self.rounds_counted: i64 = 0  # since the warm-up
        # What is to happen once a round is over.
        self.last_round: int | None = None  # as a count of rounds begun
        self.stops_when_quiet: bool = False
        self.pauses_after_round: bool = False
        self._restarts_after_round: bool = False
        self._is_in_round: bool = False
        self._timer: RoundTimer = RoundTimer(self)
        keep_counts(self)

    @property
    def messages_sent(self) -> int:
        return self.post.sent

    @property
    def messages_received(self) -> int:
        return self.post.received

    @property
    def rounds_up(self) -> int:
        return self.rounds_counted

    def start(self) -> None:
        if self.is_started:
            self.restart()
        else:
            self.is_started = True
            self._set_timer()
            members.start_all(self)

    def restart(self) -> None:
        self._restarts_after_round = self._is_in_round
        if not self._is_in_round:
            self.post.discard_all()
            members.start_all(self)

    def take_out(self, node: Node) -> None:
        """Finish the removal of a node that has been shut down."""
        node._is_waiting = False
        self.roster.remove(node)
        self.motion.movers.pop(node._slot, None)
        self.graph.unseat(node)
        self.graph.notices.for_listeners("node_removed", (node,))
        self.graph.notices.tell()

    def add_listener(self, callback: Callable[..., object], period: i64) -> None:
        self.listeners = [*self.listeners, ClockListener(callback, period, self.rounds_begun)]

    def tick(self) -> None:
        self.rounds_begun += 1
        if self.world.recorder.is_recording():
            self.rounds_counted += 1
        self._is_in_round = True
        try:
            self.post.begin_round()
            self.motion.advance()
            self.graph.notices.for_listeners("round", ())
            self.graph.notices.tell()
            self._play_round()
            self.post.end_round()
        finally:
            self._is_in_round = False
        self._after_round()

    def _play_round(self) -> None:
        self.roster.call_all("pre_clock")
        self.post.deliver_due()
        self.roster.clock_due_in_random_order(self.rounds_begun)
        self.graph.refresh_deferred()
        self._remove_dying()
        self._notify_due_listeners()
        self.roster.call_all("post_clock")

    def _remove_dying(self) -> None:
        while self.dying:
            dying, self.dying = self.dying, []
            for node in dying:
                if not node._is_removed:
                    self.world.dismiss(node)

    def _notify_due_listeners(self) -> None:
        for listener in self.listeners:
            waited = self.rounds_begun - listener.start
            if waited > 0 and waited % listener.period == 0 and listener in self.listeners:
                listener.callback()

    def _after_round(self) -> None:
        scheduler, simulation = self.world.scheduler, self.world.simulation
        scheduler.fingerprint ^= self.post.digest
        scheduler.budget = 0  # a round can be long, so let the run look at its limits
        if self._restarts_after_round:
            self.restart()
        if self.stops_when_quiet and self.post.is_quiet():
            simulation.stop("no message under way")
        elif self.rounds_begun == self.last_round:
            simulation.stop("round limit reached")
        if self.pauses_after_round:
            self.pauses_after_round = False
            simulation.pause()

    def _set_timer(self) -> None:
        if self.is_started and self._is_up:
            self._timer.set_after(0)

    def _come_up(self) -> None:
        self._set_timer()

    def _held_models(self) -> list[Any]:
        return [self.post.engine]

    def _packets_held(self) -> i64:
        return self.post.in_flight
