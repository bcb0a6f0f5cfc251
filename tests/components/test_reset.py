import collections
import dataclasses
import itertools
import random

import numpy as np
import pytest
from support import line, line_with_flow, sender

import tickwire as tw


@dataclasses.dataclass
class Entry:
    values: list


class Hoarder(tw.Component):
    """Its timing depends on every kind of field that it has."""

    step = tw.Param(1.0, "s")

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.out = self.add_port("out")
        self.count, self._entry = 0, Entry([1])
        self.table = collections.defaultdict(collections.deque, a=collections.deque([1]))
        self.seen, self.array, self.ids = {1}, np.ones(2), itertools.count()
        self.dice, self.numpy_dice = random.Random(1), np.random.default_rng(1)
        self.log = []

    def on_start(self):
        self.timer = self.after(self.step, self.tick)

    def tick(self):
        self.count += 1
        self.step *= 1.01
        self._entry.values.append(self.count)
        self.table["a"].append(next(self.ids))
        self.seen.add(self.count)
        self.array += 1
        sizes = self.count, len(self._entry.values), sum(self.table["a"]), len(self.seen)
        dice = self.random.random(), self.dice.random(), self.numpy_dice.random()
        self.log.append((*sizes, *dice, self.array.sum(), self.step))
        self.record("delay", sum(self.log[-1]))
        self.out.send(self.count)
        self.timer = self.after(sum(self.log[-1]) / 100, self.tick)


class Sleeper(tw.Component):
    def __init__(self):
        super().__init__()
        self.beds = tw.Resource(2)

    async def process(self, data, port):
        async with self.beds:
            await self.sleep(self.random.exponential(1))


def hoarding(**options):
    sim = tw.Simulation(seed=3, **options)
    hoarder, sleeper = sim.add("hoarder", Hoarder()), sim.add("sleeper", Sleeper())
    hoarder.out.connect_to(sleeper.add_port("in"), delay=0.5)
    sim.at(4, lambda: sim.add("late", Hoarder()))
    sim.at(5, sim.remove, sleeper)
    return sim


def busy_network():
    net = line_with_flow(line(queue=tw.DropTailQueue(packet_capacity=5)), send_interval="5ms")
    net["server"].add(sender(dest_addresses="client", send_interval=tw.exponential(0.1)))
    net.at(1, net["router"].crash)
    net.at(2, net["router"].startup)
    return net


class Wanderer(tw.Node):
    heard = 0

    def on_clock(self):
        self.move_by(self.random.uniform(-30, 30), 0)
        self.send_all("hi")

    def on_message(self, message):
        self.heard += 1
        self.after(self.heard / 100, self.record, "heard", self.heard)


def topology():
    made = tw.Topology(seed=1)
    for number in range(6):
        made.add_node(Wanderer(), x=40 * number, y=0)
    return made


@pytest.mark.parametrize("build", [hoarding, busy_network, topology])
@pytest.mark.parametrize("first_run", [1.5, 4.5, 9])
def test_a_rerun_equals_a_first_run(build, first_run):
    expected, model = build().run(until=6), build()
    for _ in range(2):
        model.run(until=first_run)
        model.reset()
        assert (model.now, model.event_count) == (0, 0)
    results = model.run(until=6)
    assert (results.fingerprint, results.ledger) == (expected.fingerprint, expected.ledger)
    for table in ("flows", "drops", "scalars", "series"):
        assert getattr(results, table).equals(getattr(expected, table))


def test_earlier_results_survive_a_reset_and_an_old_timer_does_no_harm():
    sim = hoarding()
    results = sim.run(until=3)
    rows, old_timer = len(sim["hoarder"].log), sim["hoarder"].timer
    sim.reset()
    assert not old_timer.pending
    old_timer.cancel()
    assert len(results.series) == rows > 0
    assert sim.run(until=3).fingerprint == results.fingerprint


def test_one_component_starts_anew_while_the_rest_goes_on():
    sim = hoarding()
    hoarder = sim["hoarder"]
    sim.run(until=3)
    first_life = list(hoarder.log)
    hoarder.reset()
    sim.run(until=10)
    assert (hoarder.log, hoarder.step, hoarder.is_up) == ([], 1, False)
    assert not hasattr(hoarder, "timer")
    hoarder.startup()
    sim.run(until=13)
    assert hoarder.log == first_life


def test_what_is_shared_with_others_is_reset_only_with_all_of_them():
    sim, shared = tw.Simulation(), []
    whole = sim.add("whole", tw.Component())
    for name in "ab":
        whole.add_part(name, Hoarder()).log = shared
    sim.run(until=1)
    sim["whole.a"].reset()
    assert len(shared) == 2
    whole.reset()
    assert shared == []


def test_a_host_can_be_reset_in_mid_run():
    net = busy_network()
    net.run(until=0.5)
    net["client.app[0]"].change(send_interval=1000)
    net["client"].reset()
    net["client"].startup()
    results = net.run(until=1)
    assert results.ledger.balanced
    assert results.flows["sent"][0] == 100 + 101


def test_what_cannot_be_reset_is_refused_and_left_running():
    sim = hoarding(resettable=False)
    sim.run(until=2)
    for reset in (sim.reset, sim["hoarder"].reset):
        with pytest.raises(tw.InputError, match="resettable = True"):
            reset()
    assert sim["hoarder"].is_up
    sim = hoarding()
    sim["hoarder"].numbers = (number for number in range(3))
    sim.run(until=2)
    for reset in (sim.reset, sim["hoarder"].reset):
        with pytest.raises(tw.InputError, match="the generator"):
            reset()


@pytest.mark.parametrize("resettable", [None, True])
def test_a_large_model_is_remembered_only_on_request(resettable):
    sim = tw.Simulation(resettable=resettable)
    sim.add("big", Sleeper()).table = np.zeros(2_000_000)
    sim.run(until=1)
    if resettable:
        sim.reset()
    else:
        with pytest.raises(tw.InputError, match="not kept"):
            sim.reset()


def voter(base, **declaration):
    class Voter(base):
        def __init__(self):
            super().__init__()
            self.term, self.votes = 0, []

        def vote(self):
            self.term += 1
            self.votes.append("yes")
            self.leader = "me"

        def on_crash(self):
            self.last_words = list(self.votes)

    for name, value in declaration.items():
        setattr(Voter, name, value)
    if base is tw.Node:
        return tw.Topology(resettable=False).add_node(Voter(), x=1, y=2)
    sim = tw.Simulation(resettable=False)
    made = sim.add("voter", Voter())
    sim.initialize()
    return made


@pytest.mark.parametrize("base", [tw.Component, tw.Node])
@pytest.mark.parametrize(
    "declaration", [{"lost_in_crash": ("votes", "leader")}, {"durable": ("term", "last_words")}]
)
def test_a_crash_loses_the_declared_fields_after_on_crash(base, declaration):
    made = voter(base, **declaration)
    for term in (1, 2):
        made.vote()
        made.crash()
        assert (made.term, made.votes, made.last_words) == (term, [], ["yes"])
        assert not hasattr(made, "leader")
        made.startup()
    made.vote()
    made.shutdown()
    assert made.votes == ["yes"]


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ({"lost_in_crash": ("vots",)}, "no field 'vots'. Did you mean 'votes'"),
        ({"durable": "term"}, "is text"),
        ({"durable": ("starts_down",)}, "not a plain field"),
        ({"durable": (), "lost_in_crash": ()}, "both"),
    ],
)
def test_a_wrong_declaration_is_refused_at_the_start(declaration, message):
    with pytest.raises(tw.InputError, match=message):
        voter(tw.Component, **declaration)


class Drawing(tw.Component):
    def __init__(self, make):
        super().__init__()
        self.field, self.nested, self.drawn = make(), {"a": [make()]}, []
        next(self.field), next(self.nested["a"][0])

    def on_start(self):
        self.every(1, lambda: self.drawn.append((next(self.field), next(self.nested["a"][0]))))


@pytest.mark.parametrize(
    "make",
    [
        itertools.count,
        lambda: itertools.count(0.5, 2),
        lambda: itertools.repeat("a", 9),
        lambda: itertools.cycle("abc"),
        lambda: iter(range(9)),
    ],
)
def test_an_iterator_goes_on_in_a_branch_and_starts_over_after_a_reset(make):
    expected = [(each, each) for each in itertools.islice(make(), 1, 8)]
    sim = tw.Simulation()
    sim.add("c", Drawing(make))
    sim.run(until=4)
    twin = sim.branch()
    twin.run(until=7)
    sim.reset()
    sim.run(until=7)
    assert sim["c"].drawn == twin["c"].drawn == expected


@pytest.mark.parametrize("make", [lambda: map(str, range(9)), lambda: itertools.chain("ab", "cd")])
def test_an_iterator_that_cannot_be_copied_runs_and_is_named_by_reset(make):
    sim = tw.Simulation()
    sim.add("c", Drawing(make))
    sim.run(until=2)
    with pytest.raises(tw.InputError, match=f"iterator of the type {type(make()).__name__}"):
        sim.reset()
