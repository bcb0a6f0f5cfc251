"""Takes messages from `send` to `on_message`, and accounts for every one."""

import operator
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.component import Component
from tickwire.components.impairments import LOSS_REASON, LOST
from tickwire.components.ownership import seal_for
from tickwire.components.world import World
from tickwire.kernel.errors import InputError
from tickwire.kernel.random import RandomStream
from tickwire.rounds.adjacency import OUT, Adjacency
from tickwire.rounds.engines import Carrier
from tickwire.rounds.graph import Graph
from tickwire.rounds.hooks import call_with
from tickwire.rounds.mailroom import BATCH, Mailroom
from tickwire.rounds.message import Flight, Message

if TYPE_CHECKING:
    from tickwire.rounds.node import Node

NO_LINK: Final = "no link"
NODE_DOWN: Final = "node down"
NODE_REMOVED: Final = "node removed"
RESTARTED: Final = "topology restarted"
_ASK_ENGINE: Final = 0
_SERIAL_BITS: Final = 30


@mypyc_attr(serializable=True)
class Post:
    """A message waits in the outbox until the next round picks it up, and needs its link from then.

    A `send_all` becomes a copy for each out-neighbour at that moment, and is counted only then.
    """

    def __init__(self, world: World, graph: Graph, path: str, round_ticks: i64) -> None:
        self.engine: Any = None
        self.round: i64 = -1  # the latest that has begun
        self.in_flight: i64 = 0
        self.sent: i64 = 0
        self.received: i64 = 0
        self.digest: i64 = 0  # of who sent and received, for the fingerprint
        self.random: RandomStream = RandomStream(world.seed, f"{path}/engine")
        self._round_keys: RandomStream = RandomStream(world.seed, f"{path}/rounds")
        self._round_key: i64 = 0
        self._draws: dict[int, int] = {}  # this round's messages that drew, by link
        self._world: World = world
        self._graph: Graph = graph
        self._round_ticks: i64 = round_ticks
        self._outbox: list[Message] = []
        self._collected: list[Message] = []
        self._retries: list[Message] = []
        self._flights: dict[int, list[Flight]] = {}  # by the round in which they are due
        self._mailroom: Mailroom = Mailroom()
        self._receivers: list[Node] = []
        self._losses_checked: i64 = 0
        # What the engine said at the start of this round.
        self._fixed_delay: i64 = 1
        self._loss: float = 0.0
        world.posts.append(self)

    def serves(self, component: Component) -> bool:
        slot, nodes = getattr(component, "_slot", 0), self._graph.by_slot
        return slot < len(nodes) and nodes[slot] is component

    def is_carried(self) -> bool:
        return isinstance(self.engine, Carrier)

    def can_link(self, a: Any, b: Any) -> bool:
        """Whether these are nodes whose messages to each other it may have to deliver."""
        if a is b or self.is_carried() or not (self.serves(a) and self.serves(b)):
            return False
        links = self._graph.links
        if (a.wireless and b.wireless) or links.leads(a, b) or links.leads(b, a):
            return True
        # In a dynamic graph the link may be yet to come.
        return links.losses > 0 or bool(self._graph.notices.listeners.get("round"))

    def can_leave(self, side: set[Component]) -> bool:
        """Whether it serves a node on this side, and one beyond it."""
        count = len([member for member in side if self.serves(member)])
        return 0 < count < len(self._graph.by_id) and not self.is_carried()

    def send(self, message: Message) -> None:
        sender = message._sender
        message._round = self.round
        if not (sender._scope.is_open or sender._is_waiting):
            self._count_sent(sender, 1)
            self._drop(sender, NODE_DOWN)
            return
        message._seal = seal_for(self._world, sender, message._content)
        self._outbox.append(message)
        if message._destination is not None:
            self._count_sent(sender, 1)

    def begin_round(self) -> None:
        """Empty the mailboxes, and set aside what was sent so far: the rest waits a round."""
        self.round += 1
        self._empty_mailboxes()
        self._collect()

    def deliver_due(self) -> None:
        engine = self.engine
        self._fixed_delay, self._loss = engine._fixed_delay() or _ASK_ENGINE, engine.loss
        self._round_key = self._round_keys.bits()
        self._draws.clear()
        if self._flights:
            self._land(engine.check_continuity)
        self._pick_up()
        if self._mailroom.messages:
            self._receivers = self._mailroom.sort(self._graph.by_slot)
            removals = self._graph.removals
            for receiver in self._receivers:
                self._serve(receiver, removals)

    def end_round(self) -> None:
        """Let a carrier set off now, so that it can still make the next round."""
        if self.is_carried():
            self._collect()
            self._pick_up()

    def arrive(self, message: Message, receiver: Node) -> None:
        """Take back from a carrier what it has brought, to be delivered in the next round."""
        self.in_flight += 1
        self._fly(Flight(message, receiver, self.round + 1))

    def mailbox(self, node: Node) -> list[Message]:
        return self._mailroom.mail(node._mail_start, node._mail_read)

    def is_quiet(self) -> bool:
        if self.in_flight or self._outbox:
            return False
        return not self.is_carried() or self.engine._is_quiet()

    def under_way(self) -> list[tuple[Message, Node | None, int | None]]:
        """Return each message with its receiver and due round, as far as those are known yet."""
        found: list[tuple[Message, Node | None, int | None]] = []
        for due in sorted(self._flights):
            for flight in self._flights[due]:
                found.append((flight.message, flight.receiver, due))
        delay = self.engine._fixed_delay()
        for message in self._collected + self._retries + self._outbox:
            found.append((message, message._destination, delay and self.round + delay))
        return found

    def discard_all(self) -> None:
        self._empty_mailboxes()
        for message, receiver, _ in self.under_way():
            if receiver is not None:
                self._drop(message._sender, RESTARTED)
        self._outbox, self._collected, self._retries, self._flights = [], [], [], {}
        self.round = -1
        self.engine._restart()

    def _count_sent(self, sender: Node, copies: i64) -> None:
        self._world.ledger.created += copies
        self.in_flight += copies
        if self._world.recorder.is_recording():
            sender._messages_sent += copies
            self.sent += copies

    def _collect(self) -> None:
        if self._retries or self._outbox:
            self._collected = self._collected + self._retries + self._outbox
            self._retries, self._outbox = [], []

    def _pick_up(self) -> None:
        messages, self._collected = self._collected, []
        is_carried, links = self.is_carried(), self._graph.links
        is_plain = self._fixed_delay == 1 and self._loss == 0.0 and not is_carried
        for at in range(i64(len(messages))):
            if at & (BATCH - 1) == 0:
                _fetch_senders(messages, at, links.pairs)
            message = messages[at]
            sender, destination = message._sender, message._destination
            self.digest = (self.digest * 1_000_003 + message._sender_slot + 1) & 0xFFFFFFFF
            if destination is not None:
                if self._has_link(message, destination):
                    self._dispatch(message, [destination], is_carried)
            elif self._graph.removals and sender._is_removed:
                self._count_sent(sender, 1)
                self._drop(sender, NODE_REMOVED)
            elif is_plain and self._world.impairments is None:
                row = links.pairs.rows[message._sender_slot]
                self._count_sent(sender, self._mailroom.add_for_all(message, row))
            else:
                receivers = links.neighbors(sender, OUT)
                self._count_sent(sender, len(receivers))
                self._dispatch(message, receivers, is_carried)

    def _dispatch(self, message: Message, receivers: list[Node], is_carried: bool) -> None:
        if is_carried:
            # The carrier counts its own packets, which take the copies' place in the ledger.
            self._world.ledger.created -= len(receivers)
            self.in_flight -= len(receivers)
            self.engine._carry(message, receivers)
            return
        for receiver in receivers:
            delay = self._delay(message, receiver)
            if delay == 1:
                self._mailroom.add(message, receiver._slot)
            elif delay != LOST:
                self._fly(Flight(message, receiver, self.round + delay - 1))

    def _delay(self, message: Message, receiver: Node) -> i64:
        """Return the rounds that a copy takes, or deal with its loss and return LOST."""
        delay = self._fixed_delay
        if self._loss > 0.0 or delay == _ASK_ENGINE:
            self._seed_for(message._sender, receiver)
        if self._loss > 0.0 and self.random.random() < self._loss:
            delay = LOST
        elif delay == _ASK_ENGINE:
            delay = _checked_delay(self.engine, self.engine.delay_of(message, receiver))
        if delay == LOST:
            self._fail(message, receiver, "lost")
            return LOST
        impairments = self._world.impairments
        if impairments is None:
            return delay
        extra = impairments.extra_delay(message._sender._scope.path, receiver._scope.path)
        if extra == LOST:
            self._fail(message, receiver, LOSS_REASON)
            return LOST
        return delay - (-extra // self._round_ticks)

    def _seed_for(self, sender: Node, receiver: Node) -> None:
        """Make the engine's next draws depend on this link and round, and not on other traffic.

        That does the work of a stream for each link, without the memory.
        """
        link, random = sender._serial << _SERIAL_BITS | receiver._serial, self.random
        earlier: i64 = self._draws.get(link, 0)
        self._draws[link] = earlier + 1
        random.state = self._round_key ^ link
        random.state = random.bits() ^ earlier

    def _fly(self, flight: Flight) -> None:
        flights = self._flights.get(flight.due)
        if flights is None:
            flights = self._flights[flight.due] = []
        flights.append(flight)

    def _land(self, checks_continuity: bool) -> None:
        is_carried = self.is_carried()
        for flight in self._flights.pop(self.round, []):
            message, receiver = flight.message, flight.receiver
            if (
                self._has_ends(message, receiver)
                if is_carried
                else self._has_link(message, receiver)
            ):
                self._mailroom.add(message, receiver._slot)
        self._graph.links.catch_up()
        if checks_continuity and self._losses_checked != self._graph.links.losses:
            self._losses_checked = self._graph.links.losses
            for due in sorted(self._flights):
                flights = self._flights[due]
                self._flights[due] = [f for f in flights if self._has_link(f.message, f.receiver)]

    def _has_ends(self, message: Message, receiver: Node) -> bool:
        if message._sender._is_removed or receiver._is_removed:
            self._drop(message._sender, NODE_REMOVED)
            return False
        return True

    def _has_link(self, message: Message, receiver: Node) -> bool:
        """Tell whether a copy can go on. If not, it has been dropped or set to be tried again."""
        if not self._has_ends(message, receiver):
            return False
        if self._graph.links.leads(message._sender, receiver):
            return True
        self._fail(message, message._sender, NO_LINK)
        return False

    def _serve(self, receiver: Node, removals: i64) -> None:
        graph, ledger, hooks = self._graph, self._world.ledger, receiver._hooks
        assert hooks is not None
        hook, mailroom, notices = hooks.on_message, self._mailroom, graph.notices
        is_counted = self._world.recorder.is_recording()
        self.digest = (self.digest * 1_000_003 + receiver._slot + receiver._mail_end) & 0xFFFFFFFF
        for at in range(receiver._mail_start, receiver._mail_end):
            if at & (BATCH - 1) == 0:
                mailroom.fetch(at)
            message = mailroom.message(at)
            receiver._mail_read += 1
            if graph.removals != removals and not self._has_ends(message, receiver):
                mailroom.strike(receiver)
                continue
            if not receiver._is_up:
                self._fail(message, receiver, NODE_DOWN)
                mailroom.strike(receiver)
                continue
            self.in_flight -= 1
            ledger.consumed += 1
            if is_counted:
                receiver._messages_received += 1
                self.received += 1
            if message._seal is not None:
                message._seal.check()
            if hook is not None:
                call_with(receiver, "on_message", hook, message)
            if notices.wants_messages:
                notices.for_listeners("message", (message, receiver))
                notices.tell()

    def _empty_mailboxes(self) -> None:
        for node in self._receivers:
            for _ in range(node._mail_end - node._mail_read):
                self._drop(node, "a handler raised")
            node._mail_start = node._mail_read = node._mail_end = 0
        self._receivers = []
        self._mailroom.clear()

    def _fail(self, message: Message, place: Node, reason: str) -> None:
        life = message._retried_in_life
        if life is not None and life == message._sender._life:
            self._retries.append(message)
        else:
            self._drop(place, reason)

    def _drop(self, place: Node, reason: str) -> None:
        self.in_flight -= 1
        self._world.ledger.count_drop(place._scope.path, reason)


def _fetch_senders(messages: list[Message], start: i64, pairs: Adjacency) -> i64:
    total: i64 = 0
    for at in range(start, min(start + BATCH, i64(len(messages)))):
        message = messages[at]
        row = pairs.rows[message._sender_slot]
        total += message._sender._messages_sent + (row[-1] if len(row) else 0)
    return total


def _checked_delay(engine: object, delay: Any) -> i64:
    if delay is None:
        return LOST
    if not hasattr(delay, "__index__") or delay < 1:
        raise InputError(
            f"{type(engine).__name__}.delay_of() returned {delay!r}",
            hint="Return a whole number of rounds, 1 or more, or None to lose the message",
        )
    return operator.index(delay)
