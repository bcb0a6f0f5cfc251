import copy
import math
import random
import statistics
from collections import Counter

import pytest
from support import drops

import tickwire as tw


class Keeper(tw.Node):
    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.got = []

    def on_message(self, message):
        self.got.append((self.round - message.round, message.content))


def pair(**options):
    topology = tw.Topology(seed=1, **options)
    return topology, *topology.add_line(2, Keeper)


def carried(engine, count=3000):
    """Return the delay and number of each message that arrives, of ten a round."""
    topology, a, b = pair(engine=engine)
    for number in range(count):
        topology.at(number // 10, a.send, b, number)
    topology.run(until=count // 10)
    assert topology.run(until_quiet=True).ledger.in_flight == 0
    return b.got


def test_random_delays_are_uniform_from_one_to_the_most():
    counts = Counter(delay for delay, _ in carried(tw.RandomDelayEngine(4)))
    assert sorted(counts) == [1, 2, 3, 4] and all(abs(n - 750) < 80 for n in counts.values())


def test_asynchronous_delays_are_exponential_and_overtake():
    delays, numbers = zip(*carried(tw.AsyncEngine(10, fifo=False)), strict=True)
    assert statistics.mean(delays) == pytest.approx(10, abs=0.6)
    assert sum(delay > 20 for delay in delays) / 3000 == pytest.approx(math.exp(-2.05), abs=0.02)
    assert list(numbers) != sorted(numbers)


def test_fifo_messages_never_overtake():
    assert [number for _, number in carried(tw.AsyncEngine(10))] == list(range(3000))


def test_a_lossy_engine_loses_its_share():
    assert len(carried(tw.LossyEngine(0.3))) == pytest.approx(2100, abs=80)


class Picky(tw.MessageEngine):
    def delay_of(self, message, receiver):
        return message.content or None


def test_a_users_engine_sets_each_delay_or_loses_the_message():
    topology, a, b = pair(engine=Picky())
    for delay in (3, 0, 1):
        a.send_all(delay)
    results = topology.run(until_quiet=True)
    assert (b.got, drops(results)) == ([(1, 1), (3, 3)], {("node[1]", "lost"): 1})
    assert (results.reason, topology.round) == ("no message under way", 2)
    a.send(b, 0.5)
    with pytest.raises(tw.InputError, match=r"Picky.delay_of\(\) returned 0.5"):
        topology.run(rounds=1)


def test_send_retry_outlasts_losses_and_a_receiver_that_is_down():
    topology, a, b = pair(engine=tw.LossyEngine(0.8))
    b.crash()
    topology.at(30, b.startup)
    for number in range(20):
        a.send_retry(b, number)
    assert topology.run(until_quiet=True).ledger == (20, 20, 0, 0)
    assert sorted(number for _, number in b.got) == list(range(20))


def test_a_crash_ends_the_senders_retries_but_not_what_it_has_sent():
    topology, a, b = pair()
    far = topology.add_node(Keeper(wireless=False))
    a.send(b, "sent")
    a.send_retry(far, "retried")
    a.crash()
    a.send(b, "from the grave")
    a.startup()
    results = topology.run(rounds=3)
    assert b.got == [(1, "sent")]
    assert drops(results) == {("node[0]", "no link"): 1, ("node[0]", "node down"): 1}


class Ticker(Keeper):
    ticks = 0

    def on_start(self):
        self.after(5.5, self.got.append, "timer")

    def on_clock(self):
        self.ticks += 1


def test_a_node_that_is_down_keeps_its_links_and_gets_nothing():
    topology = tw.Topology()
    a, b = topology.add_line(2, Ticker)
    topology.at(2, b.crash), topology.at(3, a.send_all, "lost"), topology.at(5, b.startup)
    results = topology.run(rounds=8)
    assert (a.neighbors, b.got, b.ticks) == ([b], [], 5)
    assert drops(results) == {("node[1]", "node down"): 1}
    assert [results.scalar(path, "rounds") for path in ("node[0]", "node[1]", "topology")] == [
        8,
        5,
        8,
    ]


def test_a_stopped_node_is_not_clocked_and_still_receives():
    topology = tw.Topology()
    a, b = topology.add_line(2, Ticker)
    b.stop()
    a.send(b, "hello")
    topology.run(rounds=3)
    assert (b.ticks, b.got) == (0, [(1, "hello")])


def test_a_mailbox_holds_this_rounds_messages_that_were_delivered():
    class Assassin(tw.Node):
        def on_message(self, message):
            if message.flag == "order":
                self.topology.remove_node(message.content)

    topology = tw.Topology()
    boss, victim, hand = topology.add_complete(3, Assassin)
    boss.send(hand, victim, flag="order"), victim.send(hand, "plea"), boss.send(hand, "pay")
    topology.run(rounds=1)
    assert [message.content for message in hand.mailbox] == [victim, "pay"]
    topology.run(rounds=1)
    assert hand.mailbox == []


def test_a_restart_keeps_places_and_fields_and_ends_timers():
    topology = tw.Topology()
    a, b = topology.add_line(2, Ticker)
    topology.at(1, b.crash), topology.at(2, a.move_to, 1, 2)
    topology.run(rounds=3)
    topology.add_listener("clock", topology.restart)
    topology.run(rounds=1)
    topology.remove_listener("clock", topology.restart)
    topology.run(rounds=4)
    assert (topology.round, a.ticks, a.got, (a.x, a.y), b.is_up) == (3, 8, [], (1, 2), True)


def test_die_removes_a_node_once_all_have_had_their_turn():
    class Mayfly(tw.Node):
        def on_clock(self):
            self.die()
            self.company = len(self.neighbors)

    topology = tw.Topology()
    nodes = topology.add_complete(3, Mayfly)
    topology.run(rounds=1)
    assert ([node.company for node in nodes], topology.nodes) == ([2, 2, 2], [])


def test_faults_partition_and_delay_messages():
    topology, a, b = pair()
    faults = tw.Faults().partition(2, a).heal(3).delay(4, "1.5s", lasting="0.5s")
    faults.apply(topology)
    topology.add_listener("clock", lambda: a.send_all(topology.round))
    results = topology.run(rounds=7)
    assert b.got == [(1, 0), (1, 2), (1, 4), (3, 3), (1, 5)]
    assert drops(results) == {("node[1]", "injected fault"): 1}


def test_counts_leave_out_the_warm_up_and_the_ledger_does_not():
    topology, a, _ = pair(warmup=3)
    topology.add_listener("clock", a.send_all)
    results = topology.run(rounds=10)
    names = ["rounds", "messages:sent", "messages:received"]
    assert [results.scalar("topology", name) for name in names] == [7, 7, 7]
    assert [results.scalar("node[0]", name) for name in names] == [7, 7, 0]
    assert results.ledger.created == 9


def test_under_way_lists_messages_with_their_due_rounds():
    topology, a, b = pair(engine=tw.DelayEngine(3))
    a.send_all("first")
    topology.run(rounds=2)
    b.send_all("second")
    listed = [(message.content, receiver, due) for message, receiver, due in topology.under_way]
    assert listed == [("first", b, 2), ("second", None, 4)]


def test_an_exception_names_the_node_and_leaves_the_ledger_balanced():
    class Faulty(tw.Node):
        def on_message(self, message):
            return 1 / message.content

    topology = tw.Topology()
    topology.add_complete(4, Faulty)[0].send_all(0)
    with pytest.raises(ZeroDivisionError) as raised:
        topology.run(rounds=1)
    assert raised.value.__notes__ == ["in node[1] at t=0s"]
    assert topology.run(rounds=1).ledger == (3, 1, 2, 0)


def test_an_async_hook_runs_as_a_task():
    class Slow(Keeper):
        async def on_message(self, message):
            await self.sleep(2.5)
            self.got.append(self.now)

    topology = tw.Topology()
    a, b = topology.add_line(2, Slow)
    a.send(b)
    topology.run(rounds=5)
    assert b.got == [2.5]


def test_a_run_ends_when_its_condition_is_met():
    topology = tw.Topology()
    node = topology.add_node(Ticker())
    assert (topology.run(until=lambda: node.ticks == 4).reason, topology.round) == (
        "condition met",
        3,
    )
    assert (topology.run(rounds=0).reason, topology.round) == ("round limit reached", 3)


def test_a_paced_run_sleeps_away_what_a_round_has_left(monkeypatch):
    real_time = [0.0]

    def pass_time(seconds):
        real_time[0] += seconds

    monkeypatch.setattr("time.monotonic", lambda: real_time[0])
    monkeypatch.setattr("time.sleep", pass_time)
    topology, starts = tw.Topology(), []
    topology.add_listener("round", lambda: starts.append(real_time[0]))
    topology.add_listener("clock", lambda: pass_time(0.75 if topology.round == 1 else 0.125))
    topology.run(rounds=4, pace="500ms")
    assert starts == [0, 0.5, 1.25, 1.75]


class Babbler(tw.Node):
    heard = 0

    def on_clock(self):
        if self.neighbors and self.random.bernoulli(0.5):
            send = self.send_retry if self.random.bernoulli(0.5) else self.send
            send(self.random.choice(self.neighbors), self.heard)
        elif self.random.bernoulli(0.3):
            self.send_all(self.heard)

    def on_message(self, message):
        self.heard = (self.heard * 31 + message.content + message.sender.id) % 1009


ENGINES = {
    "next round": tw.MessageEngine,
    "delay": lambda: tw.DelayEngine(3, check_continuity=False),
    "async": lambda: tw.AsyncEngine(3, loss=0.1),
}


def babble(engine, seed=1):
    topology = tw.Topology(
        seed, width=250, height=250, engine=ENGINES[engine](), node_class=Babbler
    )
    for _ in range(15):
        topology.add_node(mobility=tw.RandomWaypointMobility(speed=20))
    return topology


def outcome(topology):
    results = topology.run(rounds=20)
    return results.fingerprint, results.ledger, [(node.heard, node.x) for node in topology.nodes]


@pytest.mark.parametrize("engine", ENGINES)
def test_one_seed_gives_one_run_whether_it_is_watched_or_copied_in_mid_run(engine):
    topology, watched = babble(engine), babble(engine)
    for event in ("message", "link_added", "movement", "clock"):
        watched.add_listener(event, lambda *_: (watched.under_way, watched.links))
    assert outcome(topology) == outcome(watched)
    twin = copy.deepcopy(topology)
    assert [len(n.mailbox) for n in twin.nodes] == [len(n.mailbox) for n in topology.nodes]
    assert outcome(twin) == outcome(topology)
    assert outcome(babble(engine, 2))[0] != outcome(babble(engine, 3))[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_every_message_is_accounted_for_under_random_faults(engine):
    topology, chance = babble(engine), random.Random(engine)
    for _ in range(150):
        node = chance.choice(topology.nodes)
        chance.choice(
            [node.crash, node.shutdown, node.die, *[node.startup] * 5, topology.restart]
        )()
        if len(topology.nodes) < 15:
            topology.add_node()
        ledger = topology.run(rounds=1).ledger
        assert ledger.balanced and ledger.consumed == topology.messages_received
        assert ledger.in_flight == sum(each.receiver is not None for each in topology.under_way)
    assert ledger.dropped > 20


def test_two_topologies_share_a_simulation():
    sim = tw.Simulation()
    slow, fast = tw.Topology(sim=sim), tw.Topology(sim=sim, name="fast", round_duration=0.5)
    nodes = slow.add_node(Ticker()), fast.add_node(Ticker())
    sim.run(until=2)
    assert [(node.path, node.ticks) for node in nodes] == [("node[0]", 3), ("fast.node[0]", 5)]
    assert tw.Topology.all_in(sim) == [slow, fast]
