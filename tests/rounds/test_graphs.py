import copy
import math
import statistics
from itertools import pairwise

import networkx as nx
import pytest

import tickwire as tw


class Looker(tw.Node):
    def on_start(self):
        self.degree = len(self.neighbors)


def edges(topology):
    return {(link.source.id, link.destination.id) for link in topology.links}


@pytest.mark.parametrize(
    ("shape", "sizes", "expected"),
    [
        ("line", [7], nx.path_graph(7)),
        ("line", [0], nx.null_graph()),
        ("ring", [1], nx.path_graph(1)),
        ("ring", [2], nx.path_graph(2)),
        ("ring", [4], nx.cycle_graph(4)),
        ("ring", [30], nx.cycle_graph(30)),
        ("grid", [4, 3], nx.grid_2d_graph(4, 3)),
        ("complete", [6], nx.complete_graph(6)),
        ("torus", [5, 3], nx.grid_2d_graph(5, 3, periodic=True)),
        ("torus", [4, 2], nx.grid_2d_graph(4, 2, periodic=True)),
    ],
)
def test_a_shape_is_networkxs_whether_wired_or_not_and_is_whole_when_it_starts(
    shape, sizes, expected
):
    for options in [{}] if shape == "torus" else [{}, {"wired": False}]:
        topology = tw.Topology()
        nodes = getattr(topology, f"add_{shape}")(*sizes, Looker, **options)
        assert nx.is_isomorphic(topology.to_networkx(), expected)
        assert all(link.wired != bool(options) for link in topology.links)
        assert [node.degree for node in nodes] == [len(node.neighbors) for node in nodes]


def test_a_directed_ring_leads_from_each_node_to_the_next():
    topology = tw.Topology()
    topology.add_ring(4, directed=True)
    assert list(topology.to_networkx(directed=True).edges) == [(0, 1), (1, 2), (2, 3), (3, 0)]
    assert topology.links == []


def test_random_nodes_on_a_torus_have_the_degree_that_theory_gives():
    topology = tw.Topology(
        1, width=1000, height=500, communication_range=60, link_rule=tw.ToroidalRule()
    )
    degrees = [len(node.neighbors) for node in topology.add_random(500)]
    assert statistics.mean(degrees) == pytest.approx(499 * math.pi * 60**2 / 500_000, rel=0.06)


def test_a_networkx_graph_comes_back_with_its_ids_and_weights():
    club = nx.karate_club_graph()
    topology = tw.Topology.from_networkx(club, node_class=Looker)
    back = topology.to_networkx()
    assert {frozenset((a, b)): w for a, b, w in back.edges(data="weight")} == {
        frozenset((a, b)): w for a, b, w in club.edges(data="weight")
    }
    assert {node.id: node.degree for node in topology.nodes} == dict(club.degree)
    assert all(0 < node.x < 600 and 0 < node.y < 400 for node in topology.nodes)


def test_keys_that_are_not_free_ids_become_labels():
    topology = tw.Topology()
    topology.add_node()
    nodes = topology.add_graph(nx.DiGraph([("a", "b", {"weight": 1}), ("b", "a", {"weight": 2})]))
    assert [(node.id, node.label) for node in nodes.values()] == [(1, "a"), (2, "b")]
    assert [link.data for link in topology.directed_links] == [{"weight": 1}, {"weight": 2}]
    assert [node.id for node in topology.add_graph(nx.path_graph(2)).values()] == [3, 4]


def test_a_graph_with_a_fault_adds_nothing():
    topology, graph = tw.Topology(), nx.path_graph(3)
    graph.nodes[2]["communication_range"] = -1
    with pytest.raises(tw.InputError, match=r"node 2: .*0m or more"):
        topology.add_graph(graph)
    assert topology.nodes == []


def test_a_layout_fills_the_area_and_keeps_the_wires():
    topology = tw.Topology(width=500, height=500)
    nodes = topology.add_line(8)
    topology.layout("circular")
    assert [math.dist((node.x, node.y), (250, 250)) for node in nodes] == pytest.approx([200] * 8)
    assert len(topology.links) == 7
    with pytest.raises(tw.InputError, match="Did you mean 'spring'"):
        topology.layout("sprung")


def test_shuffled_ids_are_the_same_ids_on_other_nodes():
    topology = tw.Topology(1)
    nodes = topology.add_ring(20)
    topology.shuffle_ids()
    ids = [node.id for node in nodes]
    assert sorted(ids) == list(range(20)) != ids
    assert all(topology.node(n.id) is topology[f"node[{n.id}]"] is n for n in nodes)
    assert edges(topology) == {tuple(sorted((ids[at - 1], ids[at]))) for at in range(20)}
    topology.remove_node(nodes[0])
    assert topology.add_node().id == 20


def edges_by_round(topology, rounds):
    seen = []

    def look():
        seen.append(edges(topology))

    topology.add_listener("clock", look)
    topology.run(rounds=rounds)
    topology.remove_listener("clock", look)
    return seen


def unlinked(count, seed=1):
    topology = tw.Topology(seed, wireless=False)
    topology.add_random(count)
    return topology


@pytest.mark.parametrize("period", [None, 6])
def test_a_time_varying_graph_has_each_wire_in_its_intervals(period):
    topology = unlinked(3)
    tw.TimeVaryingGraph(topology, {(0, 1): [(0, 2), (2, 3), (5, 8)], (2, 1): [(4, None)]}, period)
    assert edges(topology) == {(0, 1)}
    rounds = [round % (period or 99) for round in range(14)]
    expected = [
        {e for e, on in [((0, 1), r in (0, 1, 2, 5, 6, 7)), ((1, 2), r >= 4)] if on} for r in rounds
    ]
    assert edges_by_round(topology, 14) == expected
    topology.restart()
    assert edges_by_round(copy.deepcopy(topology), 14) == expected


def test_an_edge_markovian_graph_has_its_birth_and_death_rates():
    topology = unlinked(25)
    tw.EdgeMarkovianGraph(topology, birth=0.05, death=0.2)
    seen = edges_by_round(topology, 200)
    present = sum(map(len, seen[:-1]))
    born = sum(len(after - before) for before, after in pairwise(seen))
    died = sum(len(before - after) for before, after in pairwise(seen))
    assert len(seen[0]) == pytest.approx(300 * 0.2, abs=20)
    assert born / (199 * 300 - present) == pytest.approx(0.05, rel=0.06)
    assert died / present == pytest.approx(0.2, rel=0.06)
    assert len(set().union(*seen)) == 300


def test_an_edge_markovian_graph_keeps_to_its_pairs_and_outlives_a_node():
    topology = unlinked(4)
    tw.EdgeMarkovianGraph(topology, 0.5, 0.5, pairs=[(0, 1), (1, 2), (2, 3)])
    topology.remove_node(topology.node(3))
    assert set().union(*edges_by_round(topology, 30)) == {(0, 1), (1, 2)}


class Restless(tw.Node):
    def on_start(self):
        self.move_by(1, 1)

    def on_clock(self):
        topology, other = self.topology, self.random.choice(self.topology.nodes)
        self.move_by(self.random.uniform(-30, 30), self.random.uniform(-30, 30))
        match self.random.below(25):
            case 0 if len(topology.nodes) > 5:
                self.die()
            case 1:
                topology.add_node()
            case 2 if other is not self:
                topology.add_link(self, other, directed=self.random.bernoulli(0.5))
            case 3 if wired := [link for link in self.out_links if link.wired]:
                topology.remove_link(*wired[0].ends, directed=True)
            case 4:
                self.communication_range = self.random.choice([50, 100, 200])
            case 5:
                self.z = 20 - self.z


def states_by_round(topology, rounds):
    states = []
    for _ in range(rounds):
        topology.run(rounds=1)
        graph = topology.to_networkx(directed=True)
        states.append((dict(graph.nodes(data=True)), sorted(graph.edges(data="wired"))))
    return states


@pytest.mark.parametrize("refresh", ["event", "clock"])
def test_a_replay_goes_through_the_recorded_graphs_also_from_a_file(refresh, tmp_path):
    topology = tw.Topology(3, node_class=Restless, refresh=refresh)
    topology.add_random(8)
    topology.run(rounds=3)
    recorder = tw.Recorder(topology)
    expected = states_by_round(topology, 25)
    recording, ends = recorder.stop(), []
    topology.run(rounds=3)
    tw.save_recording(recording, tmp_path / "trace.xml")
    for each in (recording, tw.load_recording(tmp_path / "trace.xml")):
        replay = each.replay(refresh=refresh, on_end=lambda: ends.append("end"))
        assert states_by_round(replay, 25) == expected
    assert ends == ["end", "end"]
