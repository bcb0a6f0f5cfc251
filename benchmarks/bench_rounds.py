"""Gossip among still nodes and among moving ones.

For one size, give a workload and its arguments: `bench_rounds.py gossip "[1000000, 30]"`.
"""

import json
import math
import random
import sys
from functools import partial

from bench_components import SIMPY_HOLD
from harness import Figure, Sample, cpu_seconds, measured, median_of_three, run_process

import tickwire as tw

RANGE = 100


class Gossip(tw.Node):
    def __init__(self):
        super().__init__()
        self.count = 0

    def on_clock(self):
        self.send_all("news")

    def on_message(self, message):
        self.count += 1


class Mobile(Gossip):
    def on_start(self):
        self.direction = self.random.uniform(0, math.tau)

    def on_clock(self):
        self.move(1)
        if self.round % 10 == 0:
            self.send_all("news")


class Watchful(Mobile):
    """With such a hook, links are found at each move and not only for a broadcast."""

    def on_link_added(self, link):
        pass


def build(node_class, count, refresh="event"):
    """Place the nodes so that each has about ten neighbours."""
    side, chance = math.sqrt(1000 * math.pi * count), random.Random(1)
    topology = tw.Topology(1, width=side, height=side, communication_range=RANGE, refresh=refresh)
    for _ in range(count):
        topology.add_node(node_class(), chance.uniform(0, side), chance.uniform(0, side))
    return topology


def checked_degrees(topology):
    """Return the sum of the degrees, after comparing each with a k-d tree's."""
    from scipy.spatial import KDTree

    places = [(node.x, node.y) for node in topology.nodes]
    expected = KDTree(places).query_ball_point(places, RANGE, return_length=True) - 1
    assert [len(node.neighbors) for node in topology.nodes] == expected.tolist()
    return int(expected.sum())


def rounds_per_second(topology, rounds):
    """Each run has every node's counts in its results."""
    return median_of_three(
        lambda: Sample(rounds, cpu_seconds(lambda: topology.run(rounds=rounds))[0])
    ).rate


def gossip(count, rounds):
    set_up, topology = cpu_seconds(lambda: build(Gossip, count))
    topology.run(rounds=2)
    rate = rounds_per_second(topology, rounds)
    degrees = checked_degrees(topology)
    assert sum(node.count for node in topology.nodes) == degrees * (1 + 3 * rounds)
    return {"rate": degrees * rate, "set_up": set_up}


def mobile(count, rounds, refresh, is_watchful=False):
    topology = build(Watchful if is_watchful else Mobile, count, refresh)
    topology.run(rounds=1)
    rate = rounds_per_second(topology, rounds)
    checked_degrees(topology)
    assert sum(node.count for node in topology.nodes) == topology.messages_sent > 0
    return {"rate": count * rate}


def moves(is_clustered, count=11_000, rounds=20):
    """Either way a node has ten neighbours. The clusters lie a thousand ranges apart."""
    if is_clustered:
        topology, chance = tw.Topology(1, communication_range=RANGE), random.Random(1)
        for i in range(count):
            x, y = (1e5 * step + chance.uniform(0, 40) for step in divmod(i // 11, 32))
            topology.add_node(Mobile(), x, y)
    else:
        topology = build(Mobile, count)
    seconds, _ = cpu_seconds(lambda: topology.run(rounds=rounds))
    assert 9.5 < checked_degrees(topology) / count < 10.5
    return Sample(count * rounds, seconds)


def apart(workload, *arguments):
    """Measure in a process of its own, whose memory no earlier run has used."""
    return json.loads(run_process(sys.executable, __file__, workload, json.dumps(arguments))[0])


def rows():
    small, large = apart("gossip", 10_000, 100), apart("gossip", 100_000, 10)
    # The target is twice JBotSim 1.2.0, which delivered 4.25 messages in the time of a SimPy event.
    title, target = "Gossip among 10,000 nodes", 8.5 * measured(SIMPY_HOLD).rate
    yield Figure(title, small["rate"], "deliveries/s", at_least=target, is_main=True)
    yield Figure("Set-up of 10,000 nodes for gossip", small["set_up"], "s")
    share = large["rate"] / small["rate"]
    yield Figure("Gossip among 100,000 nodes", share, "of the speed among 10,000", at_least=0.5)
    for count, rounds in (1000, 500), (100_000, 10):
        rate = apart("mobile", count, rounds, "event", True)["rate"]
        yield Figure(f"{count:,} moving nodes with a link hook", rate, "moves/s", is_main=True)
    for refresh in ("event", "clock"):
        title = f"1,000 moving nodes, links found every tenth round, {refresh} refresh"
        yield Figure(title, apart("mobile", 1000, 500, refresh)["rate"], "moves/s")
    clustered, even = (median_of_three(partial(moves, each)).rate for each in (True, False))
    yield Figure(
        "Moving nodes in clusters", clustered / even, "of the speed when spread", at_least=0.5
    )


if __name__ == "__main__":
    print(json.dumps({"gossip": gossip, "mobile": mobile}[sys.argv[1]](*json.loads(sys.argv[2]))))
