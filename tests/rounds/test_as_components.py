"""What all components can do, done to nodes and topologies."""

import pytest

import tickwire as tw


class Counter(tw.Node):
    lost_in_crash = ("count",)

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.count, self.stages = 0, []

    def initialize(self, stage):
        self.stages.append(stage)

    def on_clock(self):
        self.move_by(self.random.uniform(-20, 20), 0)
        self.send_all()

    def on_message(self, message):
        self.count += 1


def test_nodes_and_their_parts_pass_the_stages_at_the_start_and_waiting_is_no_outage():
    topology = tw.Topology(running=False)
    node, late = topology.add_node(Counter()), topology.add_node(Counter(starts_down=True))
    part = node.add_part("battery", tw.Component())
    assert (node.stages, part.is_up) == ([], False)
    topology.start()
    assert (node.stages, part.is_up, late.is_up) == (list(tw.Stage), True, False)
    assert [row[0] for row in topology.run(rounds=2).rows.outages] == [late.path]


def test_a_crash_loses_the_fields_that_the_class_names_and_not_the_nodes_place():
    topology = tw.Topology()
    a, b = topology.add_line(2, Counter)
    topology.run(rounds=3)
    x = a.x
    a.crash()
    assert (a.count, b.count, a.x, a.neighbors) == (0, 2, x, [b])


def test_a_clone_has_the_fields_and_ranges_and_can_be_added():
    topology = tw.Topology()
    node = topology.add_node(Counter(communication_range=500, color="red"), 0, 0)
    node.count = 7
    twin = topology.add_node(node.clone(), 100, 0)
    assert (twin.id, twin.count, twin.color, twin.neighbors) == (1, 7, "red", [node])


def test_a_reset_node_gets_its_first_range_and_links_back():
    topology = tw.Topology()
    a, b = topology.add_line(2, Counter, wired=False)
    a.communication_range, a.count = 1, 5
    a.reset()
    assert (a.count, a.neighbors) == (0, [b])


@pytest.mark.parametrize("refresh", ["event", "clock"])
def test_a_reset_topology_runs_as_it_did(refresh):
    topology = tw.Topology(
        1, width=200, refresh=refresh, engine=tw.AsyncEngine(2), sensing_range=30
    )
    nodes = topology.add_random(12, Counter)

    topology.at(5, nodes[0].die), topology.at(7, topology.add_node)

    def outcome():
        fingerprint = topology.run(rounds=15).fingerprint
        return fingerprint, [(node.x, node.count) for node in nodes], str(topology.links)

    first = outcome()
    topology.reset()
    assert (topology.round, topology.nodes, nodes[1].count) == (0, nodes, 0)
    assert outcome() == first


def test_checked_ownership_catches_a_change_to_content_under_way():
    topology, content = tw.Topology(check_ownership=True), [1]
    a, b = topology.add_line(2)
    a.send(b, content)
    content.append(2)
    with pytest.raises(RuntimeError, match=r"node\[0\] sent \[1\].*changed on its way"):
        topology.run(rounds=1)


def test_the_trace_shows_a_nodes_hooks():
    topology, lines = tw.Topology(), []
    topology.add_line(2, Counter)
    topology.trace("node[1]", lines.append)
    topology.run(rounds=2)
    assert [line.hook for line in lines] == ["on_clock", "on_message", "on_clock", "finish"]
