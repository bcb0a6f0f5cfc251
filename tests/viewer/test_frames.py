import math
import random
from itertools import combinations, permutations

import networkx as nx
import pytest
from support import OVERHEAD, line, line_with_flow

import tickwire as tw
from tickwire.simulation.display import Display
from tickwire.viewer.drawing import css_color
from tickwire.viewer.layout import SPACING, lay_out


def test_a_packet_is_drawn_from_its_first_bit_leaving_to_its_last_arriving(watch):
    tab = watch(line_with_flow(start_time=0))
    tab.run_to("1ms")
    (flight,) = tab["flights"]
    sending = (1000 + OVERHEAD) * 8 / 10e6
    assert [tab["paths"][flight[end]] for end in "ab"] == ["client", "router"]
    times = [flight[name] for name in ("start", "sent", "due")]
    assert times == pytest.approx([0, sending, sending + 0.002])
    tab.look(packet=flight["id"])
    assert ["time to live", "64"] in tab.table("details", "IPv4")
    assert ["destination port", "5000"] in tab.table("details", "UDP")


def test_links_show_their_load_and_queue_and_nodes_their_drops(watch):
    net = line(queue=tw.DropTailQueue(packet_capacity=5))
    tab = watch(line_with_flow(net, start_time=0, send_interval="4ms"))
    tab.run_to("1s")
    (access, _), (bottleneck, back) = tab["traffic"]
    assert access["load"] == pytest.approx((1000 + OVERHEAD) * 8 / 0.004 / 10e6, abs=0.02)
    assert (bottleneck["load"], bottleneck["capacity"], back["load"]) == (1, 5, 0)
    assert bottleneck["queued"] in (4, 5)
    assert tab["drops"] == {"1": net.results().ledger.dropped}


def test_the_inspector_shows_parameters_timers_and_routes(watch):
    tab = watch(line_with_flow(start_time=0))
    tab.run_to("0.5s")
    tab.look(selected="client")
    assert ["time_to_live", "64"] in tab.table("details", "Parameters")
    assert tab.table("details", "Pending timers") == [["1 s", "client.app[0]", "SEND"]]
    assert any(row[1] == "router" for row in tab.table("details", "Routes"))
    tab.look(selected="client.app[0]")
    assert [row["path"] for row in tab["tree"] if row["isSelected"]] == ["client.app[0]"]


def test_an_opened_composite_shows_its_parts_and_the_top_shows_their_wires(models, watch):
    sim = models.components(0)
    club = sim.add("club", tw.Component())
    player = type(sim["ping"])
    a, b = club.add_part("a", player()), club.add_part("b", player())
    a.racket.connect_to(b.racket)
    b.racket.connect_to(sim["pong"].racket)
    tab = watch(sim)
    ends = {(link["a"], link["b"], link["directed"]) for link in tab["links"]}
    assert (ends, tab["composites"]) == ({(0, 1, False), (2, 1, True)}, [2])
    tab.look(level="club")
    assert (tab["paths"], len(tab["links"])) == (["club.a", "club.b"], 1)


@pytest.mark.parametrize("count", [20, 400])
def test_a_topologys_links_are_those_of_its_ranges(count, watch):
    topology, stream = tw.Topology(1), random.Random(1)
    for _ in range(count + 3):
        topology.add_node().communication_range = stream.choice([40, 120])
    for node in topology.nodes[:3]:  # so that a node's slot is not its number
        topology.remove_node(node)
    tab, nodes = watch(topology), topology.nodes
    drawn = {(link["a"], link["b"]) for link in tab["links"]}
    drawn |= {(link["b"], link["a"]) for link in tab["links"] if not link["directed"]}
    radio, one_way = (
        list(zip(it[::2], it[1::2], strict=True)) for it in (tab["radio"], tab["oneWay"])
    )
    drawn |= {*radio, *one_way, *(pair[::-1] for pair in radio)}
    assert drawn == {
        (i, j)
        for i, a in enumerate(nodes)
        for j, b in enumerate(nodes)
        if i != j and math.dist((a.x, a.y), (b.x, b.y)) <= a.communication_range
    }


def test_a_message_is_under_way_for_its_rounds_and_then_in_the_sequence_chart(watch):
    topology = tw.Topology(engine=tw.DelayEngine(3))
    a, b = topology.add_node(x=0, y=0), topology.add_node(x=50, y=0)
    topology.at("1.5s", a.send, b, "hello")
    tab = watch(topology)
    for time in ("1.7s", "2.5s", "3.5s"):
        tab.run_to(time)
        assert [(it["start"], it["due"], it["label"]) for it in tab["flights"]] == [(1, 4, "hello")]
    tab.send("step")
    tab.look(tab="sequence")
    assert [(it["a"], it["b"], it["due"]) for it in tab["arrows"]] == [(a.path, b.path, 4)]


def test_odd_colours_labels_and_ranges_reach_the_page(watch):
    topology = tw.Topology(communication_range=math.inf)
    for color in ("red", 3, (255, 0, 0), (0.0, 0.5, 1.0)):
        topology.add_node(tw.Node(color=color, label={"round": math.nan}))
    tab = watch(topology)
    assert list(tab["colors"].values()) == ["red", "#e03131", "#ff0000", "#0080ff"]
    assert (tab["labels"]["0"], tab["ranges"]["0"]) == ("{'round': nan}", None)


def test_display_positions_are_used_and_dragging_changes_only_the_picture(watch):
    net = line()
    net.sim.world.shared(Display).places.update(client=(10, 20), router=(300, 40))
    tab = watch(net)
    assert tab["xy"][:4] == [10, 20, 300, 40]
    tab.send("move", target="server", x=5, y=6)
    assert (tab["xy"][4:], tab["events"]) == ([5, 6], 0)


def test_a_batterys_chart_falls_evenly_up_to_the_present(watch):
    net = tw.Network()
    net.add("sensor", tw.WirelessHost(battery=tw.Battery(nominal_capacity="1J")))  # it draws 2 mW
    tab = watch(net)
    for time in ("100s", "400s"):
        tab.run_to(time)
        tab.look(tab="charts")
    (chart,) = tab["charts"]
    times, charges = zip(*[(point[0], point[3]) for point in chart["points"]], strict=True)
    assert len(times) >= 256 and (charges[0], charges[-1]) == pytest.approx((1, 0.2))
    assert charges == pytest.approx([1 - 0.002 * time for time in times], abs=0.004)


def test_a_chart_has_the_extremes_and_last_value_of_each_span(watch):
    sim, stream = tw.Simulation(), random.Random(2)
    meter = sim.add("meter", tw.Component())
    samples = sorted((stream.uniform(0, 100), stream.gauss(0, 1)) for _ in range(3000))
    for time, value in samples:
        sim.at(time, meter.record, "noise", value)
    tab = watch(sim)
    for time in ("1ms", "3s", "40s", "100s"):
        tab.run_to(time)
        tab.look(tab="charts")
    (chart,) = tab["charts"]
    spans = {}
    for time, value in samples:
        spans.setdefault(time // chart["span"], []).append(value)
    assert 256 <= len(spans) <= 512
    assert [it[1:] for it in chart["points"]] == [
        [min(it), max(it), it[-1]] for it in spans.values()
    ]


def test_the_trace_has_the_stages_and_only_the_followed_nodes(models, watch):
    tab = watch(models.components)
    tab.send("follow", paths=["pong"])
    tab.send("step")
    tab.look(tab="trace")
    assert {row[1] for row in tab["trace"]} == {"pong"}
    assert tab["trace"][0][::2] == ["stage 0", "initialize"]
    assert tab["trace"][-1][::2] == ["0.05 s", "process"]


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(2),
        nx.path_graph(30),
        nx.star_graph(40),
        nx.cycle_graph(9),
        nx.balanced_tree(3, 3),
        nx.balanced_tree(2, 7),
        nx.grid_2d_graph(5, 5),
        nx.complete_graph(6),
        nx.empty_graph(17),
        nx.disjoint_union(nx.cycle_graph(5), nx.star_graph(4)),
    ],
    ids=str,
)
def test_a_layout_keeps_nodes_apart(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    places = lay_out(len(graph), [(a, b, False) for a, b in graph.edges])
    assert min(abs(a - b) for a, b in combinations(places, 2)) > SPACING / 8


def radio_pair(seed):
    net = tw.Network(seed)
    moving = tw.LinearMobility(initial_x=100, initial_y=0, speed=10, initial_movement_heading=0)
    for name, place in [("client", {"x": 0, "y": 0}), ("server", {"mobility": moving})]:
        radio, battery = tw.UnitDiskRadio(communication_range=250), tw.Battery(nominal_capacity=1)
        net.add(name, tw.WirelessHost(radio=radio, mac=tw.AckingMac(), battery=battery, **place))
    return line_with_flow(net, start_time=1)


def test_radios_show_their_place_range_transmission_and_charge(watch):
    net = radio_pair(1)
    net.at("0.5s", net["server"].battery.spend, 0.5)
    tab = watch(net)
    tab.run_to("2.001s")
    assert tab["paths"] == ["client", "server"]
    assert (tab["xy"], tab["ranges"]) == ([0, 0, 120.01, 0], {"0": 250, "1": 250})
    assert tab["charges"] == pytest.approx({"0": 1, "1": 0.5}, abs=0.02)
    assert [(it["node"], it["start"], it["label"]) for it in tab["air"]] == [(0, 2, "UDP 1028 B")]
    assert [(it["a"], it["b"]) for it in tab["flights"]] == [(0, 1)]
    tab.send("move", target="server", x=0, y=0)
    assert "mobility" in tab.notices[0]


def test_a_crowd_of_radios_is_numbered_and_joined_where_they_reach(watch):
    net = tw.Network()
    for index in range(10):
        radio = tw.UnitDiskRadio(communication_range=250 if index == 0 else 150)
        net.add(f"node[{index}]", tw.AdhocHost(x=100 * index, radio=radio))
    tab = watch(net)
    assert tab["names"] == list("0123456789")
    assert tab["radio"] == [end for index in range(9) for end in (index, index + 1)]
    assert tab["oneWay"] == [0, 2]


def test_no_two_small_numbers_have_one_colour():
    assert len({css_color(number) for number in range(100)}) == 100


def test_watching_radios_changes_no_result(watch):
    net = radio_pair(1)
    tab = watch(net)
    for tenths in range(1, 40, 3):
        tab.run_to(f"{tenths / 10}s")
    watched, plain = net.results(), radio_pair(1).run(until="3.7s")
    assert watched.fingerprint == plain.fingerprint
    assert watched.scalars.equals(plain.scalars)


@pytest.mark.parametrize("count", [3, 4, 5])
def test_in_a_small_mesh_no_link_runs_through_a_node(count):
    places = lay_out(count, [(a, b, False) for a, b in combinations(range(count), 2)])
    for a, b, between in permutations(places, 3):
        assert abs(a - between) + abs(between - b) > 1.05 * abs(a - b)
