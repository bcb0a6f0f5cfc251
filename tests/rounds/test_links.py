import itertools
import math
import pickle
import random

import pytest

import tickwire as tw
from tickwire.rounds.rules import FunctionRule

SIDE = 60


class Witness(tw.Node):
    """Knows its links and what it senses from its callbacks alone."""

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.pairs, self.arcs, self.sensed = set(), set(), set()

    def on_link_added(self, link):
        assert link.other(self).id not in self.pairs
        self.pairs.add(link.other(self).id)

    def on_link_removed(self, link):
        self.pairs.remove(link.other(self).id)

    def on_directed_link_added(self, link):
        assert ids(link) not in self.arcs
        self.arcs.add(ids(link))

    def on_directed_link_removed(self, link):
        self.arcs.remove(ids(link))

    def on_sensing_in(self, node):
        assert node.id not in self.sensed
        self.sensed.add(node.id)

    def on_sensing_out(self, node):
        self.sensed.remove(node.id)


def ids(link):
    return link.source.id, link.destination.id


def apart(a, b, wraps=False):
    dx, dy, dz = abs(a.x - b.x), abs(a.y - b.y), a.z - b.z
    if wraps:
        dx, dy = (min(d % SIDE, -d % SIDE) for d in (dx, dy))
    return math.sqrt(dx * dx + dy * dy + dz * dz)


def uphill(a, b):
    return a.x + a.communication_range > b.x


# For each: the rule, and the same as a slow and obvious test.
RULES = {
    "ranges": (lambda: None, lambda a, b: apart(a, b) <= a.communication_range),
    "toroidal": (tw.ToroidalRule, lambda a, b: apart(a, b, True) < a.communication_range),
    "wall": (
        lambda: tw.ObstacleRule(tw.Wall((20.5, -999), (20.5, 999))),
        lambda a, b: apart(a, b) <= a.communication_range and (a.x < 20.5) == (b.x < 20.5),
    ),
    "function": (lambda: uphill, uphill),
}


def disturb(topology, wires, chance, kind=Witness):
    def anywhere():
        return chance.randint(-5, SIDE + 5), chance.randint(-5, SIDE + 5), chance.choice([0, 0, 4])

    def any_range():
        return chance.choice([0, 3, 5, 13, 13, 25, 25, 200, math.inf])

    if len(topology.nodes) < 12:
        node = kind(communication_range=any_range(), sensing_range=chance.choice([0, 13]))
        topology.add_node(node, *anywhere())
        return
    node, other = chance.sample(topology.nodes, 2)
    directed = chance.random() < 0.5
    arcs = {(node.id, other.id)} | (set() if directed else {(other.id, node.id)})
    match chance.randrange(12):
        case 0:
            topology.remove_node(node)
            wires -= {wire for wire in wires if node.id in wire}
        case 1:
            node.communication_range = any_range()
        case 2:
            node.sensing_range = any_range()
        case 3:
            node.wireless = not node.wireless or chance.random() < 0.5
        case 4 | 5 if wires & arcs:
            topology.remove_link(node, other, directed)
            wires -= arcs
        case 4:
            topology.add_link(node, other, directed)
            wires |= arcs
        case 6 if chance.random() < 0.2:
            setattr(topology, chance.choice(["communication_range", "sensing_range"]), any_range())
        case 7:
            node.move_to(other.x + 3, other.y + 4, other.z)
        case _:
            node.move_to(*anywhere())


@pytest.mark.parametrize("refresh", ["event", "clock"])
@pytest.mark.parametrize("rule", ["ranges", "toroidal"])
def test_links_that_nobody_watches_are_the_same_whenever_they_are_read(rule, refresh):
    def history(kind):
        topology = tw.Topology(width=SIDE, height=SIDE, refresh=refresh, link_rule=RULES[rule][0]())
        chance, wires, seen = random.Random(rule + refresh), set(), []
        for step in range(1500):
            disturb(topology, wires, chance, kind)
            if chance.random() < 0.3:
                topology.step()
            if chance.random() < 0.1:
                seen.append(sorted(map(ids, topology.directed_links)))
            if step == 700:
                topology = pickle.loads(pickle.dumps(topology))
        return seen

    assert history(tw.Node) == history(Witness)


@pytest.mark.parametrize("refresh", ["event", "clock"])
def test_a_late_listener_hears_only_of_later_changes(refresh):
    topology, heard = tw.Topology(communication_range=10, refresh=refresh), []
    a, b, c = (topology.add_node(tw.Node(), x, 0) for x in (0, 100, 200))
    b.move_to(5, 0)
    topology.step()
    topology.add_listener("link_added", lambda link: heard.append(ids(link)))
    c.move_to(14, 0)
    topology.step()
    assert heard == [(b.id, c.id)] and a.neighbors == [b]


@pytest.mark.parametrize("refresh", ["event", "clock"])
@pytest.mark.parametrize("rule", RULES)
def test_links_sensing_and_their_callbacks_agree_with_brute_force(rule, refresh):
    make_rule, is_heard = RULES[rule]
    topology = tw.Topology(width=SIDE, height=SIDE, refresh=refresh, link_rule=make_rule())
    chance, wires = random.Random(rule + refresh), set()
    for step in range(200):
        for _ in range(4):
            disturb(topology, wires, chance)
        if step == 100:
            topology = pickle.loads(pickle.dumps(topology))
        if refresh == "clock":
            topology.step()
        pairs = list(itertools.permutations(topology.nodes, 2))
        arcs = wires | {
            (a.id, b.id) for a, b in pairs if a.wireless and b.wireless and is_heard(a, b)
        }
        assert sorted(map(ids, topology.directed_links)) == sorted(arcs)
        assert {ids(link) for link in topology.directed_links if link.wired} == wires
        assert sorted(map(ids, topology.links)) == sorted(
            (a, b) for a, b in arcs if a < b and (b, a) in arcs
        )
        for node in topology.nodes:
            both = {b for a, b in arcs if a == node.id and (b, a) in arcs}
            assert node.pairs == {other.id for other in node.neighbors} == both
            assert node.arcs == {ids(link) for link in node.out_links + node.in_links}
            assert node.arcs == {arc for arc in arcs if node.id in arc}
            sensed = {b.id for a, b in pairs if a is node and apart(a, b) < a.sensing_range}
            assert node.sensed == {other.id for other in node.sensed_nodes} == sensed


def two(node_class=tw.Node, apart=50, **options):
    topology = tw.Topology(**options)
    return (
        topology,
        topology.add_node(node_class(), 0, 0),
        topology.add_node(node_class(), apart, 0),
    )


def listen(topology, *events):
    log = []
    for event in events:
        topology.add_listener(event, lambda *args, event=event: log.append((event, *args)))
    return log


def test_the_undirected_callback_comes_before_that_of_the_direction_that_makes_or_breaks_it():
    topology, a, _ = two()
    log = listen(
        topology, "link_added", "link_removed", "directed_link_added", "directed_link_removed"
    )
    a.communication_range = 10
    a.communication_range = 50
    assert [f"{event} {link}" for event, link in log] == [
        "link_removed <Link 0 -- 1>",
        "directed_link_removed <Link 0 -> 1>",
        "link_added <Link 0 -- 1>",
        "directed_link_added <Link 0 -> 1>",
    ]


def test_a_node_starts_before_it_is_linked_and_shuts_down_with_its_links_still_there():
    class Counter(tw.Node):
        def on_start(self):
            self.at_start = len(self.neighbors)

        def on_shutdown(self):
            self.at_end = len(self.neighbors)

    topology, a, b = two(Counter)
    log = listen(topology, "node_removed", "link_removed")
    topology.remove_node(b)
    assert (b.at_start, b.at_end, a.neighbors, b.neighbors) == (0, 1, [], [])
    assert [event for event, _ in log] == ["link_removed", "node_removed"]


def test_on_movement_follows_the_links_and_on_selection_a_selection():
    class Reporter(tw.Node):
        calls = ()

        def on_movement(self):
            self.calls += (len(self.neighbors),)

        def on_selection(self):
            self.calls += ("selected",)

    topology, a, _ = two(Reporter, apart=101)
    log = listen(topology, "movement", "selection")
    a.face(5, 0)
    a.move(1)
    topology.select(a)
    assert (a.x, a.y, a.calls) == (1, 0, (0, 1, "selected"))
    assert log == [("movement", a), ("movement", a), ("selection", a)]


def test_hooks_that_set_each_other_off_do_not_nest():
    class Domino(tw.Node):
        def on_link_removed(self, link):
            self.topology.remove_node(self)

    topology = tw.Topology()
    topology.remove_node(topology.add_line(1500, Domino)[0])
    assert topology.nodes == []


def test_a_link_keeps_its_data_for_as_long_as_it_lasts():
    topology, a, b = two()
    earlier_view = b.links[0]
    a.link_with(b).color = "red"
    log = listen(topology, "link_removed")
    assert (earlier_view, earlier_view.color, earlier_view.length) == (topology.links[0], "red", 50)
    b.x = 500
    b.x = 50
    assert (log[0][1].color, a.links[0].color, a.links[0].width) == ("red", None, 1)


def test_a_range_set_in_the_class_is_a_default_that_can_still_change():
    class Short(tw.Node):
        communication_range = 20
        color = "red"

    _, a, b = two(Short)
    assert (a.neighbors, a.color, Short(communication_range="1km").communication_range) == (
        [],
        "red",
        1000,
    )
    a.communication_range = b.communication_range = 50
    assert a.neighbors == [b]


def test_a_new_rule_or_area_takes_effect_at_once():
    topology, a, b = two(apart=590)
    topology.link_rule = tw.ToroidalRule()
    assert a.neighbors == [b]
    topology.resize(900, 400)
    assert a.neighbors == []
    open_doors = []
    topology.link_rule = lambda *_: open_doors
    open_doors.append(1)
    topology.refresh_links()
    assert a.neighbors == [b] and isinstance(topology.link_rule, FunctionRule)


def test_a_rule_is_asked_only_about_pairs_within_its_reach():
    class Nosy(tw.LinkRule):
        farthest = 0

        def allows(self, source, destination):
            self.farthest = max(self.farthest, source.distance(destination))
            return True

    topology = tw.Topology(link_rule=Nosy())
    topology.add_random(100)
    assert 99 < topology.link_rule.farthest <= 100


@pytest.mark.parametrize(
    "obstacle",
    [
        tw.Disc(5, 5, 2),
        tw.Box((3, 3), (6, 7)),
        tw.Box((7, 7, 0), (2, 3, 4)),
        tw.Wall((2, 2), (8, 3), (4, 8)),
    ],
)
def test_an_obstacle_blocks_the_lines_that_have_a_point_on_it(obstacle):
    chance, verdicts = random.Random(1), set()
    for _ in range(150):
        a, b = (tuple(chance.uniform(0, 10) for _ in "xyz") for _ in "ab")
        points = (
            [p + (q - p) * step / 300 for p, q in zip(a, b, strict=True)] for step in range(301)
        )
        nearest = min(map(obstacle.distance, points))
        verdicts.add(obstacle.blocks(a, b))
        assert nearest < 0.03 if obstacle.blocks(a, b) else nearest > 0
    assert verdicts == {False, True}


def test_a_node_senses_the_obstacles_in_its_range():
    near, far = tw.Disc(0, 30, 11), tw.Box((20, 0), (30, 5))
    topology, a, _ = two(link_rule=tw.ObstacleRule([near, far]), sensing_range=20)
    assert (topology.link_rule.sensed_by(a), topology.links) == ([near], [])


def test_wrap_brings_a_node_back_into_the_area():
    _, a, _ = two()
    a.move_by(-10, 410)
    a.wrap()
    assert (a.x, a.y) == (590, 10)


def test_a_mobility_model_moves_a_node_in_the_area_also_while_it_is_down():
    topology = tw.Topology(round_duration=2)
    node = topology.add_node(
        None, 500, 7, mobility=tw.LinearMobility(speed=10, initial_movement_heading=0)
    )
    node.crash()
    topology.run(rounds=8)
    assert (node.x, node.y) == (560, 7)
    node.move_to(300, 9)
    topology.run(rounds=1)
    assert (abs(node.x - 300), node.y) == (20, 9)
    node.mobility, x = None, node.x
    topology.run(rounds=1)
    assert node.x == x


def state(topology):
    return [
        (n.id, n.x, n.y, n.communication_range) for n in topology.nodes
    ], topology.directed_links


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda t, a: a.move_to(math.nan, 0), "is not a position"),
        (lambda t, a: t.add_node(x=math.nan), "is not a position"),
        (lambda t, a: t.add_node(x="left"), "not a quantity"),
        (
            lambda t, a: setattr(a, "communication_range", -1),
            r"node\[0\]: communication_range: must",
        ),
        (lambda t, a: setattr(a, "sensing_range", math.nan), "must be a number"),
        (lambda t, a: setattr(t, "communication_range", -1), "must be 0m or more"),
        (lambda t, a: setattr(a, "clock_period", 0), "must be 1 or more"),
        (lambda t, a: t.add_node(a, 9, 9), "has been added already"),
        (lambda t, a: t.add_node(tw.Node), r"with \(\) after the class"),
        (lambda t, a: t.add_node(type("J", (tw.Node,), {"onClock": print})()), "Name it on_clock"),
        (lambda t, a: t.add_node(id=1), "a node with the id 1 already"),
        (lambda t, a: t.add_node(id=-1), "an id is a whole number"),
        (lambda t, a: t.add_node(mobility=tw.LinearMobility(initial_x=-5)), "outside the area"),
        (lambda t, a: t.add_link(a, a), "linked to itself"),
        (lambda t, a: t.add_link(a, tw.Node()), "not a node of this topology"),
        (lambda t, a: t.remove_link(a, t.node(1)), "there is no wire"),
        (lambda t, a: a.send(1, "hello"), r"topology.node\(id\)"),
        (lambda t, a: t.resize(0, 5), "an area cannot be"),
        (lambda t, a: t.add_ring(-2), "a number of nodes"),
        (lambda t, a: t.add_ring(3, tw.Node()), "Pass the class"),
        (lambda t, a: t.add_listener("link_add", print), "Did you mean 'link_added'"),
        (lambda t, a: setattr(t, "link_rule", tw.ToroidalRule), "neither a LinkRule object"),
        (lambda t, a: setattr(t, "engine", tw.DelayEngine(0)), "delay: must be 1 or more"),
    ],
)
def test_bad_input_is_refused_and_leaves_the_topology_as_it_was(mistake, message):
    (topology, a, _), (untouched, *_) = two(), two()
    before = state(topology)
    with pytest.raises(tw.InputError, match=message):
        mistake(topology, a)
    assert state(topology) == before
    topology.add_node(), untouched.add_node()
    assert state(topology)[0] == state(untouched)[0]
