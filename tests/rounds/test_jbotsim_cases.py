"""Compares with what JBotSim 1.2.0 gave; tests/reference/jbotsim/README.md describes the cases."""

import json
from collections import Counter

import pytest
from support import REFERENCE, Flood

import tickwire as tw

MODES = {"EVENTBASED": "event", "CLOCKBASED": "clock"}
SEEDS = [1, 2]


def case(number):
    (file,) = (REFERENCE / "jbotsim").glob(f"case{number}-*.json")
    data = json.loads(file.read_text())
    return data["input"], data["output"]


def pairs(links):
    return sorted([link.source.id, link.destination.id] for link in links)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("number", [1, 2])
def test_flooding(number, seed):
    given, expected = case(number)
    engine = tw.DelayEngine(given["delay"]) if given["engine"] == "delay" else None
    topology = tw.Topology(seed, running=False, communication_range=given["range"], engine=engine)
    nodes = [topology.add_node(Flood(), x, y) for x, y in given["positions"]]
    per_round = Counter()
    topology.add_listener("message", lambda *_: per_round.update([topology.round]))
    topology.start()
    results = topology.run(rounds=given["rounds"])
    assert {
        "link_count": len(topology.links),
        "first_heard": [node.heard for node in nodes],
        "send_all_calls": sum(node.heard is not None for node in nodes),
        "total_delivered": results.scalar("topology", "messages:received"),
        "delivered_per_round": [per_round[round] for round in range(given["rounds"])],
        "delivered_per_node": [results.scalar(node.path, "messages:received") for node in nodes],
    } == expected


class Mover(tw.Node):
    velocity = tw.Param((0, 0))

    def on_clock(self):
        self.move_by(*self.velocity)

    def post_clock(self):
        if self.id == 0:
            self.links_at_post_clock = len(self.topology.links)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("number", [3, 4])
def test_straight_line_movement(number, seed):
    given, expected = case(number)
    mode = MODES[given["refresh_mode"]]
    topology = tw.Topology(seed, running=False, communication_range=given["range"], refresh=mode)
    for place, velocity in zip(given["positions"], given["velocities"], strict=True):
        topology.add_node(Mover(velocity=velocity), *place)
    topology.start()
    assert pairs(topology.links) == expected["links_before_round_0"]
    for round in expected["rounds"]:
        topology.step()
        assert (topology.round, pairs(topology.links)) == (round["round"], round["links"])
        # Our post_clock follows the clock's refresh, where JBotSim's comes before it.
        seen = len(round["links"]) if mode == "clock" else round["link_count_at_post_clock"]
        assert topology.node(0).links_at_post_clock == seen


class Shouter(tw.Node):
    def on_clock(self):
        if self.round == 0:
            self.send_all()


def test_unequal_ranges():
    given, expected = case(5)
    topology = tw.Topology(running=False)
    for place, reach in zip(given["positions"], given["ranges"], strict=True):
        topology.add_node(Shouter(communication_range=reach), *place)
    topology.start()
    topology.run(rounds=2)
    assert {
        "directed": pairs(topology.directed_links),
        "undirected": pairs(topology.links),
        "received_in_round_1": [len(node.mailbox) for node in topology.nodes],
    } == expected


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mode", MODES)
def test_sensing(mode, seed):
    given, expected = case(6)
    changes = Counter()

    class Sensor(Mover):
        def on_sensing_in(self, node):
            changes[self.id, node.id] += 1

        def on_sensing_out(self, node):
            changes[self.id, node.id] -= 1

    def net(change):
        return sorted(list(pair) for pair, count in changes.items() if count == change)

    topology = tw.Topology(seed, running=False, refresh=MODES[mode])
    columns = given["positions"], given["velocities"], given["sensing_ranges"]
    for place, velocity, reach in zip(*columns, strict=True):
        topology.add_node(Sensor(velocity=velocity, sensing_range=reach), *place)
    topology.start()
    assert net(1) == expected[mode]["in_before_round_0"]
    for round in expected[mode]["rounds"]:
        changes.clear()
        topology.step()
        assert {"round": topology.round, "in": net(1), "out": net(-1)} == round


def perform(topology, nodes, verb, node, *rest):
    node = nodes[node]
    if verb in ("send", "send_retry"):
        getattr(node, verb)(nodes[rest[0]], rest[1])
    elif verb == "set_range":
        node.communication_range = rest[0]
    elif verb == "remove":
        topology.remove_node(node)
    else:
        {"send_all": node.send_all, "move": node.move_to}[verb](*rest)


def sequences(number, key):
    given, expected = case(number)
    both = zip(given[key], expected[key], strict=True)
    return [pytest.param(one, other, id=one["name"]) for one, other in both]


@pytest.mark.parametrize(("scenario", "expected"), sequences(7, "scenarios"))
def test_messages_in_flight(scenario, expected):
    given, deliveries = case(7)[0], []

    def act(round):
        for when, *action in scenario["actions"]:
            if when == round:
                perform(topology, nodes, *action)

    class Actor(tw.Node):
        def on_start(self):
            if self.id == 0:
                act(-1)

        def on_message(self, message):
            deliveries.append([self.round, message.sender.id, self.id, message.content])

    engine = tw.DelayEngine(scenario["delay"], check_continuity=scenario["continuity_checks"])
    topology = tw.Topology(running=False, engine=engine if scenario["engine"] == "delay" else None)
    nodes = [topology.add_node(Actor(), *place) for place in given["positions"]]
    topology.add_listener("clock", lambda: act(topology.round))
    topology.start()
    for _ in range(given["rounds"]):
        assert topology.run(rounds=1).ledger.balanced
    assert deliveries == expected["deliveries"]


class Counting(tw.Node):
    starts = clocks = 0

    def on_start(self):
        self.starts += 1

    def on_clock(self):
        self.clocks += 1


@pytest.mark.parametrize(("sequence", "expected"), sequences(8, "sequences"))
def test_pause_resume_step_and_restart(sequence, expected):
    topology = tw.Topology(running=False)
    node = topology.add_node(Counting())
    # A pause before the start counts here, and of this sequence's one is left over.
    is_held = sequence["name"] == "pause_before_start_ignored"
    for after in expected["after"]:
        call = after["call"]
        topology.run(rounds=1) if call == "tick" else getattr(topology, call)()
        if call != "step":  # JBotSim's only arms the next tick
            assert {
                "call": call,
                "started": topology.is_started,
                "running": topology.is_running,
                "time": topology.round,
                "on_start_calls": node.starts,
                "on_clock_calls": node.clocks,
            } == after | {"running": after["running"] and not is_held}
