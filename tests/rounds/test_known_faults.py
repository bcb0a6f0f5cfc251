"""Faults that JBotSim has or had."""

import pytest
from support import drops

import tickwire as tw


class Keeper(tw.Node):
    def __init__(self):
        super().__init__()
        self.got = []

    def on_message(self, message):
        self.got.append((self.round, message.content))


def pair(**options):
    topology = tw.Topology(seed=1, **options)
    return topology, topology.add_node(Keeper(), 0, 0), topology.add_node(Keeper(), 50, 0)


def test_each_message_arrives_once_when_the_delay_changes_in_mid_run():
    topology, a, b = pair(engine=tw.DelayEngine(5))
    for round, delay in enumerate([5, 1, 3]):
        topology.engine.delay = delay
        a.send(b, round)
        topology.run(rounds=1)
    topology.engine = tw.MessageEngine()
    topology.run(rounds=10)
    assert b.got == [(1, 1), (4, 0), (4, 2)]


def test_a_restart_discards_delayed_messages():
    topology, a, b = pair(engine=tw.DelayEngine(3))
    a.send(b, "under way")
    topology.run(rounds=1)
    a.send_retry(b, "in the outbox")
    a.send_all("in the outbox")
    topology.restart()
    results = topology.run(rounds=10)
    assert b.got == [] and results.ledger == (2, 0, 2, 0)
    assert drops(results) == {("node[0]", "topology restarted"): 2}


def test_what_is_sent_from_outside_between_two_rounds_arrives_in_the_second():
    topology, a, b = pair()
    topology.run(rounds=4)
    a.send(b, "between runs")
    topology.at(4.5, a.send, b, "from a timer")
    topology.run(rounds=4)
    assert b.got == [(4, "between runs"), (5, "from a timer")]


def test_ten_steps_are_ten_rounds_and_then_a_pause():
    topology, a, _ = pair()
    assert all(topology.step() for _ in range(10))
    assert topology.run(rounds=5).reason == "paused"
    assert (topology.round, a.rounds_up, topology.is_running) == (9, 10, False)


def test_the_id_of_a_removed_node_is_not_given_out_again():
    topology, a, b = pair()
    a.send(b, "for the old one")
    topology.remove_node(b)
    new = topology.add_node(Keeper(), 50, 0)
    topology.run(rounds=2)
    assert (new.id, new.got) == (2, [])
    topology.clear()
    assert topology.add_node().id == 0


@pytest.mark.parametrize("wire_first", [False, True])
def test_a_pair_that_is_both_wired_and_in_range_has_one_link(wire_first):
    topology, a, b = pair()
    b.x, news = 500, []
    for event in ("link_added", "link_removed"):
        topology.add_listener(event, news.append)
    steps = [lambda: b.move_to(50, 0), lambda: topology.add_link(a, b)]
    for step in reversed(steps) if wire_first else steps:
        step()
    a.send_all("once")
    topology.run(rounds=1)
    assert [link.wired for link in topology.links] == [True] and len(b.got) == 1
    topology.remove_link(a, b)
    assert [link.wired for link in topology.links] == [False] and len(news) == 1


@pytest.mark.parametrize("hook", ["pre_clock", "on_message", "on_clock", "post_clock"])
def test_a_node_that_is_removed_in_mid_round_gets_no_further_call(hook):
    callers = []

    def remove_the_others(self, *_):
        callers.append(self)
        for other in self.neighbors:
            self.topology.remove_node(other)
        self.topology.add_node(x=500, y=0)  # takes the place of one of them

    topology = tw.Topology()
    for node in topology.add_complete(5, type("Duellist", (tw.Node,), {hook: remove_the_others})):
        node.send_all()
    assert topology.run(rounds=1).ledger.balanced
    assert len(callers) == 1


def test_reading_the_id_in_the_constructor_is_an_error_that_names_on_start():
    class Hasty(tw.Node):
        def __init__(self):
            super().__init__()
            self.leader = self.id

    with pytest.raises(RuntimeError, match="on_start"):
        Hasty()


@pytest.mark.parametrize(
    "make",
    [
        lambda: tw.AsyncEngine(1, fifo=False),
        lambda: tw.AsyncEngine(0),
        lambda: tw.RandomDelayEngine(1),
    ],
)
def test_no_message_is_lost_to_a_delay_of_zero(make):
    topology, a, b = pair(engine=make())
    for number in range(300):
        a.send(b, number)
    topology.run(until_quiet=True)
    assert len(b.got) == 300


def test_moving_and_removing_a_node_within_a_round_leaves_no_link_to_it():
    topology, a, b = pair(refresh="clock")
    topology.run(rounds=1)
    b.move_to(60, 0)
    topology.remove_node(b)
    topology.run(rounds=1)
    assert a.out_neighbors == a.in_neighbors == []


def test_a_move_in_the_plane_keeps_the_height():
    _, a, _ = pair()
    a.z = 7
    a.move_to(1, 2), a.move(3), a.move_by(-9, 0), a.wrap()
    assert a.z == 7
