"""A test for each sentence of JBotSim's "Lifecycle of the topology and internal scheduling"."""

import pytest

import tickwire as tw


class Diarist(tw.Node):
    """Writes each call into its topology's `log`."""

    def note(self, what):
        self.topology.log.append((what, self.id))

    def on_start(self):
        self.note("start")

    def pre_clock(self):
        self.note("pre_clock")

    def on_message(self, message):
        self.note("message")

    def on_clock(self):
        self.note("clock")

    def post_clock(self):
        self.note("post_clock")

    def on_link_added(self, link):
        self.note("link")

    def on_sensing_in(self, node):
        self.note("sensing")


def diarists(count=2, node_class=Diarist, apart=10, **options):
    topology = tw.Topology(seed=1, **options)
    topology.log = []
    return topology, [topology.add_node(node_class(), apart * i, 0) for i in range(count)]


def phases(topology):
    """Return the kinds of call since the last look, each run of one kind once."""
    kinds, topology.log = [kind for kind, _ in topology.log], []
    return [kind for at, kind in enumerate(kinds) if kinds[at - 1 : at] != [kind]]


def test_the_topology_manages_the_nodes_the_links_and_time():
    topology, nodes = diarists()
    topology.run(rounds=3)
    assert (topology.nodes, topology.round) == (nodes, 2)
    assert [link.ends for link in topology.links] == [tuple(nodes)]


def test_the_clock_fires_periodically_and_activates_components_in_sequence():
    topology, _ = diarists(round_duration="10ms")
    times = []
    topology.add_listener("clock", lambda: times.append(topology.now))
    phases(topology)
    topology.run(until="20ms")
    assert times == [0, 0.01, 0.02]
    assert phases(topology) == ["pre_clock", "clock", "post_clock"] * 3


@pytest.mark.parametrize("running", [True, False])
def test_a_topology_is_created_running_or_stopped(running):
    topology, _ = diarists(running=running)
    reason = topology.run(rounds=1).reason
    assert topology.is_running == ("clock" in phases(topology)) == running
    assert reason == ("round limit reached" if running else "not started")


def test_by_default_the_simulation_begins_right_after_creation():
    topology, _ = diarists(1)
    assert topology.log == [("start", 0)]


def test_most_of_the_time_the_default_will_do_as_a_late_node_starts_and_is_clocked():
    topology, _ = diarists(1)
    topology.run(rounds=5)
    topology.add_node(Diarist(), 500, 0)
    topology.run(rounds=1)
    assert [kind for kind, id in topology.log if id == 1] == [
        "start",
        "pre_clock",
        "clock",
        "post_clock",
    ]


def test_the_entire_configuration_can_be_set_up_before_execution_begins():
    topology, (a, _) = diarists(running=False, apart=150)
    topology.communication_range, topology.engine = 200, tw.DelayEngine(2)
    a.send_all()
    topology.start()
    assert [topology.run(rounds=1).ledger.consumed for _ in range(2)] == [0, 1]


def test_nodes_and_links_added_by_program_are_all_there_at_the_start():
    class Looker(tw.Node):
        def on_start(self):
            self.seen = [node.id for node in self.neighbors]

    topology, (a, b) = diarists(2, Looker, apart=500, running=False)
    topology.add_link(a, b)
    topology.start()
    assert (a.seen, b.seen) == ([1], [0])


def test_nodes_do_not_start_executing_before_initialization_is_complete():
    topology, nodes = diarists(running=False, apart=500)
    topology.at(1, list)
    topology.run(until=10)
    assert topology.log == [] and not any(node.is_up for node in nodes)


def test_a_false_argument_and_then_start_achieve_that():
    topology, _ = diarists(running=False, apart=500)
    topology.start()
    assert topology.log == [("start", 0), ("start", 1)] and topology.is_running


def test_once_running_it_can_be_paused_and_resumed():
    topology, _ = diarists()
    topology.add_listener("clock", topology.pause, period=3)
    assert (topology.run(rounds=10).reason, topology.round) == ("paused", 2)
    assert (topology.run(rounds=10).reason, topology.round) == ("paused", 2)
    topology.resume()
    topology.run(rounds=2)
    assert topology.round == 4


def test_pauses_from_different_places_are_stacked():
    topology, _ = diarists()
    events = []
    for call in (topology.pause, topology.pause, topology.resume, topology.resume):
        call()
        events.append(topology.run(rounds=1).event_count)
    assert events == [0, 0, 0, 1]


def busy_round():
    """Return the phases of a round in which there is something to do in each."""

    class Approacher(Diarist):
        def on_clock(self):
            self.note("clock")
            if self.round == 1 and self.id == 2:
                self.move_to(5, 0)

    topology, nodes = diarists(3, Approacher, apart=90, refresh="clock", sensing_range=20)
    topology.add_listener("clock", lambda: topology.log.append(("listener", None)))
    topology.run(rounds=1)
    nodes[0].send_all()
    phases(topology)
    topology.run(rounds=1)
    return phases(topology)


def test_every_firing_of_the_clock_is_a_round_that_gives_the_hand_in_sequence():
    order = ["pre_clock", "message", "clock", "link", "sensing", "listener", "post_clock"]
    assert busy_round() == order


def test_first_the_messages_whose_delay_is_due_are_delivered():
    topology, (a, b) = diarists(engine=tw.DelayEngine(2))
    a.send(b, "due")
    topology.run(rounds=1)
    a.send(b, "not due")
    topology.run(rounds=1)
    assert [message.content for message in b.mailbox] == ["due"]


def test_second_the_nodes_whose_period_is_due_get_on_clock():
    topology, (_, slow) = diarists()
    slow.clock_period, rounds = 3, []
    for round in range(9):
        topology.log.clear()
        topology.run(rounds=1)
        assert ("clock", 0) in topology.log
        rounds += [round] * topology.log.count(("clock", 1))
    assert rounds == [2, 5, 8]


def test_nodes_are_notified_in_a_random_order():
    topology, _ = diarists(3)
    topology.run(rounds=1200)
    ids = [id for kind, id in topology.log if kind == "clock"]
    orders = [tuple(ids[at : at + 3]) for at in range(0, len(ids), 3)]
    assert len(set(orders)) == 6 and all(150 < orders.count(one) < 250 for one in set(orders))


def test_third_wireless_links_and_sensing_are_updated_if_the_mode_is_clock_based():
    order = busy_round()
    assert order[order.index("clock") + 1 : order.index("listener")] == ["link", "sensing"]


def test_fourth_all_other_clock_listeners_are_notified():
    topology, _ = diarists(1)
    for name, period in [("viewer", 1), ("custom", 2)]:
        topology.add_listener("clock", lambda n=name: topology.log.append((n, None)), period)
    topology.run(rounds=1)
    assert phases(topology)[-3:] == ["clock", "viewer", "post_clock"]
    topology.run(rounds=1)
    assert set(phases(topology)[2:-1]) == {"viewer", "custom"}


class Chatter(Diarist):
    def on_clock(self):
        self.note("clock")
        self.read = [message.content for message in self.mailbox]
        self.send_all(self.round)


def test_messages_are_delivered_to_a_node_before_it_executes_on_clock():
    topology, _ = diarists(5, Chatter)
    topology.run(rounds=1)
    phases(topology)
    topology.run(rounds=1)
    assert phases(topology) == ["pre_clock", "message", "clock", "post_clock"]


def test_when_on_clock_executes_the_mailbox_is_up_to_date():
    topology, nodes = diarists(3, Chatter)
    topology.run(rounds=5)
    assert [node.read for node in nodes] == [[3, 3]] * 3


@pytest.mark.parametrize("hook", ["pre_clock", "on_message", "on_clock", "post_clock"])
def test_the_default_engine_always_delivers_in_the_very_next_round(hook):
    def send(self, *_):
        self.send_all(self.round)

    topology, (a, _) = diarists(2, type("Sender", (tw.Node,), {hook: send}))
    delays = []
    topology.add_listener("message", lambda m, _: delays.append(topology.round - m.content))
    a.send_all(-1)
    topology.run(rounds=6)
    assert len(delays) >= 6 and set(delays) == {1}


def test_other_engines_such_as_the_delay_engine_may_not():
    topology, (a, _) = diarists(2, Chatter, engine=tw.DelayEngine(4))
    topology.run(rounds=10)
    assert a.read == [5]


def test_there_are_two_refresh_modes_and_event_based_is_the_default():
    assert [tw.Topology().refresh, tw.Topology(refresh="clock").refresh] == ["event", "clock"]
    with pytest.raises(tw.InputError, match="'event' or 'clock'"):
        tw.Topology(refresh="never")


def test_event_based_updates_right_after_a_move_or_a_change_of_range():
    topology, (a, b) = diarists(apart=500)
    b.move_to(50, 0)
    assert a.neighbors == [b]
    a.communication_range = 10
    assert (a.out_neighbors, a.in_neighbors) == ([], [b])
    phases(topology)
    a.sensing_range = 60
    assert phases(topology) == ["sensing"]


def test_clock_based_updates_only_in_step_three_of_a_round():
    topology, (a, b) = diarists(apart=500, refresh="clock")
    b.move_to(50, 0)
    assert a.neighbors == []
    topology.run(rounds=1)
    assert phases(topology) == ["start", "pre_clock", "clock", "link", "post_clock"]


def test_pre_clock_is_called_before_step_one_and_post_clock_after_step_four():
    order = busy_round()
    assert (order[:2], order[-2:]) == (["pre_clock", "message"], ["listener", "post_clock"])
