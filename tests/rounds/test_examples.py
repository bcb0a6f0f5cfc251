import importlib
import random
import statistics

import networkx as nx
import pytest
from support import ROOT, tickwire

import tickwire as tw

FOLDER = ROOT / "examples" / "rounds"
SEEDS = range(4)


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return importlib.import_module


def finished(topology):
    topology.run()
    return topology, topology.to_networkx()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_flood_takes_a_round_a_hop_and_crosses_each_link_twice(example, seed):
    topology, graph = finished(example("flooding").build(seed))
    hops = nx.shortest_path_length(graph, 0)
    assert {node.id: node.heard for node in topology.nodes if node.heard is not None} == hops
    assert topology.messages_sent == 2 * graph.subgraph(hops).number_of_edges()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_spanning_tree_is_one_of_shortest_paths(example, seed):
    topology, graph = finished(example("spanning_tree").build(seed))
    tree = nx.DiGraph([(node.id, child.id) for node in topology.nodes for child in node.children])
    tree.add_node(0)
    assert nx.is_arborescence(tree) and all(graph.has_edge(*edge) for edge in tree.edges)
    assert nx.shortest_path_length(tree, 0) == nx.shortest_path_length(graph, 0)


def test_a_ring_elects_the_highest_with_the_mean_number_of_messages(example):
    counts = []
    for seed in range(100):
        topology, _ = finished(example("ring_election").build(seed, count=10))
        assert {node.leader for node in topology.nodes} == {9}
        counts.append(topology.messages_sent - 10)
    assert min(counts) >= 2 * 10 - 1 and max(counts) <= 10 * 11 / 2
    assert statistics.mean(counts) == pytest.approx(sum(10 / k for k in range(1, 11)), rel=0.04)


def test_falling_ids_reach_the_bound_on_messages(example):
    ring = nx.DiGraph([(id, (id - 1) % 10) for id in range(10)])
    topology = tw.Topology.from_networkx(ring, node_class=example("ring_election").Candidate)
    assert topology.run(until_quiet=True).scalar("topology", "messages:sent") == 10 * 11 / 2 + 10


@pytest.mark.parametrize("seed", SEEDS)
def test_the_colouring_is_proper_and_within_each_degree(example, seed):
    _, graph = finished(example("coloring").build(seed))
    color = dict(graph.nodes(data="color"))
    assert all(color[a] != color[b] for a, b in graph.edges)
    assert all(0 <= color[id] <= degree for id, degree in graph.degree)


def test_the_mule_delivers_what_its_path_says_it_should(example):
    topology, path = example("data_mule").build(1, sensors=8), []
    base, *sensors, mule = topology.nodes
    topology.add_listener(
        "clock", lambda: path.append({n.id for n in topology.nodes if n.distance(mule) < 60})
    )
    results = topology.run()

    def first_meeting(node, start):
        rounds = range(start + 1, len(path))
        return next((r for r in rounds if node.id in path[r] - path[r - 1]), len(path))

    taken = [(sensor, round) for sensor in sensors for round in range(49, len(path), 50)]
    brought = [
        (first_meeting(base, first_meeting(sensor, round)), round) for sensor, round in taken
    ]
    ages = [arrival - round for arrival, round in brought if arrival < len(path)]
    assert results.scalar(base.path, "age:count") == len(ages) > 100
    assert results.scalar(base.path, "age:mean") == pytest.approx(statistics.mean(ages))


def test_the_election_follows_crashes_and_restarts(example):
    topology = example("crash_election").build(1)
    for time, leader in [(19, 15), (39, 14), (59, 13), (79, 15)]:
        topology.run(until=time)
        assert {node.leader for node in topology.nodes if node.is_up} == {leader}


def test_after_any_crashes_each_connected_part_follows_its_highest_id(example):
    topology, chance = tw.Topology(), random.Random(1)
    nodes = topology.add_grid(3, 3, example("crash_election").Voter)
    for _ in range(20):
        for node in chance.sample(nodes, 3):
            node.crash() if node.is_up else node.startup()
            topology.run(rounds=chance.randrange(3))
        topology.run(rounds=18)
        alive = topology.to_networkx().subgraph(node.id for node in nodes if node.is_up)
        for part in nx.connected_components(alive):
            assert {nodes[id].leader for id in part} == {max(part)}


def test_a_flood_over_a_fast_enough_network_is_the_same_flood(example):
    topology, graph = finished(example("flooding_over_udp").build(1, loss=0))
    assert {node.id: node.heard for node in topology.nodes} == nx.shortest_path_length(graph, 0)
    lossy, _ = finished(example("flooding_over_udp").build(1, loss=0.2))
    assert lossy.messages_sent - lossy.messages_received == lossy.sim.ledger.dropped > 0


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.py")), ids=lambda file: file.stem)
def test_the_command_runs_each_example_to_its_end(file, tmp_path):
    run = tickwire("run", file, "-o", tmp_path)
    assert run.returncode == 0, run.stderr
    assert "no message under way" in run.stdout or "time limit reached" in run.stdout
