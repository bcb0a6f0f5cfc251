"""Gossip among still nodes and among moving ones.

For one size, give a workload and its arguments: `bench_rounds.py gossip "[1000000, 30]"`.
"""

import json
import math
import random
import sys

from harness import Row, beside_simpy, cpu_seconds, peak_bytes, run_process, simpy_hold_rate

import tickwire as tw

RANGE = 100
# JBotSim 1.2.0 took 2.8 s to set up 10,000 nodes where SimPy held 0.66M events a second.
JBOTSIM_SET_UP_IN_SIMPY_EVENTS = 2.8 * 0.66e6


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


def fastest_run(topology, rounds, repeats):
    """Return the CPU seconds of a run, with every node's counts in its results."""
    return min(cpu_seconds(lambda: topology.run(rounds=rounds))[0] for _ in range(repeats))


def gossip(count, rounds, repeats=3):
    build(Gossip, 1)
    before = peak_bytes()
    set_up, topology = cpu_seconds(lambda: build(Gossip, count))
    topology.run(rounds=2)
    seconds, memory = fastest_run(topology, rounds, repeats), peak_bytes() - before
    degrees = checked_degrees(topology)
    assert sum(node.count for node in topology.nodes) == degrees * (1 + rounds * repeats)
    return {"rate": degrees * rounds / seconds, "set_up": set_up, "bytes": memory / count}


def mobile(count, rounds, refresh, is_watchful=False, repeats=3):
    topology = build(Watchful if is_watchful else Mobile, count, refresh)
    topology.run(rounds=1)
    seconds = fastest_run(topology, rounds, repeats)
    checked_degrees(topology)
    assert sum(node.count for node in topology.nodes) == topology.messages_sent > 0
    return {"rate": count * rounds / seconds}


def apart(workload, *arguments):
    """Measure in a process of its own, whose memory no earlier run has used."""
    return json.loads(run_process(sys.executable, __file__, workload, json.dumps(arguments))[0])


def beside_ours(workload, large, small, unit, target):
    ours, peer = (f"{each['rate'] / 1e6:.2f}M {unit}/s" for each in (large, small))
    return Row(workload, ours, f"tickwire, {peer}", large["rate"] / small["rate"], target)


def rows():
    small, large = apart("gossip", 10_000, 100), apart("gossip", 100_000, 30)
    yield beside_simpy("Gossip, 10,000 nodes", small["rate"], "deliveries", 8.5)
    jbotsim = JBOTSIM_SET_UP_IN_SIMPY_EVENTS / simpy_hold_rate()
    ours = f"{small['set_up']:.2f} s, {small['bytes'] / 1000:.1f} KB a node"
    peer = f"JBotSim {jbotsim:.1f} s (scaled by SimPy's rate, not run)"
    yield Row("Gossip, set-up of 10,000 nodes", ours, peer, jbotsim / small["set_up"], 10)
    yield beside_ours("Gossip, 100,000 nodes against 10,000", large, small, "deliveries", 0.5)
    for refresh in ("event", "clock"):
        small, large = apart("mobile", 1000, 500, refresh), apart("mobile", 100_000, 20, refresh)
        name = f"Mobile, {refresh} refresh"
        yield beside_simpy(f"{name}, 1,000 nodes", small["rate"], "moves", 0.75)
        yield beside_simpy(f"{name}, 100,000 nodes", large["rate"], "moves", 0.75)
    for count, rounds in (1000, 500), (100_000, 10):
        rate = apart("mobile", count, rounds, "event", True)["rate"]
        yield beside_simpy(f"Mobile with a link hook, {count:,} nodes", rate, "moves", None)


if __name__ == "__main__":
    print(json.dumps({"gossip": gossip, "mobile": mobile}[sys.argv[1]](*json.loads(sys.argv[2]))))
