import math

import networkx as nx
import pytest
from support import REFERENCE

import tickwire as tw

SAMPLES = REFERENCE / "jbotsim" / "formats"
PLACES = {0: (100, 100), 1: (160, 100), 2: (400.5, 300.25), 3: (500, 80)}
RADIO, WIRE, ONE_WAY = {(0, 1, False), (1, 0, False)}, {(1, 2, True), (2, 1, True)}, {(2, 3, True)}


def arcs(topology):
    return {(link.source.id, link.destination.id, link.wired) for link in topology.directed_links}


def places(topology):
    return {node.id: (node.x, node.y) for node in topology.nodes}


def load(tmp_path, name, text, **options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tw.load_topology(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("suffix", "expected", "color", "last_range", "sensing_range"),
    [
        ("plain", RADIO | WIRE, None, 100, 30),
        ("xml", RADIO | WIRE | ONE_WAY, "#ff0000", 50, 30),
        ("dot", RADIO | WIRE | ONE_WAY, "red", 100, 0),
    ],
)
def test_jbotsims_samples_load(suffix, expected, color, last_range, sensing_range):
    topology = tw.load_topology(SAMPLES / f"sample.{suffix}")
    assert (places(topology), arcs(topology)) == (PLACES, expected)
    assert (topology.node(0).color, topology.node(3).communication_range) == (color, last_range)
    assert topology.node(1).sensing_range == sensing_range


def test_jbotsims_graph6_sample_loads_and_is_what_we_write():
    topology = tw.load_topology(SAMPLES / "sample.g6")
    assert (len(topology.nodes), list(topology.to_networkx().edges)) == (4, [(0, 1), (1, 2)])
    with pytest.warns(UserWarning, match="one-way links"):
        text = tw.topology_text(tw.load_topology(SAMPLES / "sample.xml"), "g6")
    assert text.strip() == (SAMPLES / "sample.g6").read_text()


def test_a_plain_file_is_written_as_jbotsim_writes_it():
    file = SAMPLES / "sample.plain"
    assert tw.topology_text(tw.load_topology(file), "plain") == file.read_text()


def test_jbotsims_trace_replays():
    topology, log = tw.load_recording(SAMPLES / "sample-trace.xml").replay(), []
    assert arcs(topology) == RADIO | WIRE | ONE_WAY
    for event in ("movement", "node_added", "selection", "node_removed"):
        topology.add_listener(event, lambda node, e=event: log.append((topology.round, e, node.id)))
    topology.run(rounds=6)
    assert log == [
        (1, "movement", 0),
        (2, "node_added", 4),
        (3, "selection", 1),
        (4, "node_removed", 3),
    ]
    assert places(topology) == {0: (110, 120), 1: (160, 100), 2: (400.5, 300.25), 4: (250, 250)}


def varied():
    topology = tw.Topology(width=800, height=300, communication_range=80, sensing_range=5)
    a = topology.add_node(tw.Node(color="#ff8000", sensing_range=math.inf), 10, 20.25, 3, id=7)
    b = topology.add_node(tw.Node(communication_range=10), 50, 20)
    c = topology.add_node(tw.Node(wireless=False), 60, 30, id=2)
    topology.add_node(x=-20, y=20)
    topology.add_link(a, c, color="#0000ff", width=3)
    topology.add_link(c, b, directed=True)
    return topology


@pytest.mark.parametrize("suffix", ["xml", "dot", "graphml"])
def test_a_topology_comes_back_from_its_file(suffix, tmp_path):
    topology = varied()
    tw.save_topology(topology, tmp_path / f"saved.{suffix}")
    back = tw.load_topology(tmp_path / f"saved.{suffix}")
    assert nx.utils.graphs_equal(back.to_networkx(True), topology.to_networkx(True))
    link = back.node(7).link_with(back.node(2))
    assert (link.color, link.width) == ("#0000ff", 3)


@pytest.mark.parametrize("suffix", ["plain", "xml", "dot", "graphml", "g6"])
def test_a_wired_shape_gains_no_radio_links_from_its_file(suffix, tmp_path):
    topology = tw.Topology()
    topology.add_ring(40)
    topology.shuffle_ids()
    assert arcs(load(tmp_path, f"ring.{suffix}", tw.topology_text(topology, suffix))) == arcs(
        topology
    )


def test_plain_keeps_one_way_wires_and_warns_of_what_it_cannot_keep():
    with pytest.warns(UserWarning, match="one range"):
        assert tw.topology_text(varied(), "plain").endswith("2 <--> 7\n2 --> 8\n")


def test_dot_lists_each_link_once():
    assert tw.topology_text(tw.load_topology(SAMPLES / "sample.dot"), "dot").count(" -- ") == 3


AWKWARD = 'é "]; 9 -- 7 <b>&\\n\\input{x} 50%\n\\'


@pytest.mark.parametrize("suffix", ["dot", "graphml"])
def test_a_label_stays_text(suffix, tmp_path):
    topology = tw.Topology()
    topology.add_node(tw.Node(label=AWKWARD))
    back = load(tmp_path, f"label.{suffix}", tw.topology_text(topology, suffix))
    assert [node.label for node in back.nodes] == [AWKWARD]


def test_tikz_has_jbotsims_places_with_arrows_discs_and_escaped_labels():
    topology = tw.load_topology(SAMPLES / "sample.xml")
    topology.node(1).label = AWKWARD
    text = tw.topology_text(topology, "tikz")
    assert (
        "red,255;green,0;blue,0}] (v0) at (2.000,6.000)" in text
        and "(v3) at (10.000,6.400)" in text
    )
    assert (text.count("circle (0.600)"), text.count(r"\draw"), text.count("->] (v2) -- (v3)")) == (
        4,
        3,
        1,
    )
    assert r"\textbackslash{}input\{x\} 50\% \textbackslash{}};" in text


def test_dot_by_hand_with_defaults_subgraphs_ports_and_chains(tmp_path):
    text = """// a comment
    digraph net { a; node [color=blue]; a -> b:n -> {c "d e"} [weight=2]
      subgraph cluster { node [color=red]; f -> a } g }"""
    topology = load(tmp_path, "hand.gv", text)
    colors = {"a": None, "b": "blue", "c": "blue", "d e": "blue", "f": "red", "g": "blue"}
    assert {node.label: node.color for node in topology.nodes} == colors
    assert {
        (*(end.label for end in link.ends), link.get("weight")) for link in topology.directed_links
    } == {
        ("a", "b", 2),
        ("b", "c", 2),
        ("b", "d e", 2),
        ("f", "a", None),
    }


def test_a_time_varying_graph_plays_from_its_file(tmp_path):
    text = "vertices\na 200 100\nb 130 200\nc 270 200\n\nedges\na b 0-2\nc b 1-3 4-5\n"
    topology, counts = load(tmp_path, "three.tvg", text, period=6), []
    topology.add_listener("clock", lambda: counts.append(len(topology.links)))
    topology.run(rounds=8)
    assert counts == [1, 2, 1, 0, 1, 0, 1, 2]


class Sensor(tw.Node):
    pass


class Sink(tw.Node):
    pass


@pytest.mark.parametrize("suffix", ["xml", "dot", "graphml"])
def test_the_caller_supplies_the_classes_that_a_file_names(suffix, tmp_path):
    topology = tw.Topology()
    topology.add_node(Sensor()), topology.add_node(Sink())
    name, text = f"mixed.{suffix}", tw.topology_text(topology, suffix)
    back = load(tmp_path, name, text, node_classes={"Sink": Sink}, node_class=Sensor)
    assert [type(node) for node in back.nodes] == [Sensor, Sink]
    with pytest.raises(tw.InputError, match="node class Sensor is unknown"):
        load(tmp_path, name, text)


def test_options_come_before_the_files_settings_and_into_leaves_the_topologys():
    assert arcs(tw.load_topology(SAMPLES / "sample.plain", communication_range=10)) == WIRE
    topology = tw.Topology(communication_range=10)
    tw.load_topology(SAMPLES / "sample.plain", into=topology, node_class=Sink)
    assert (arcs(topology), topology.communication_range) == (RADIO | WIRE, 10)
    assert {type(node) for node in topology.nodes} == {Sink}


PLAIN = "cR 100\nsR 0\n0 [x = 1, y = 2]\n"
XML = '<jbotsim version="1.0">\n<topology><graph><node id="0"/>\n{}\n</graph></topology></jbotsim>'
GRAPHML = (
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    '<graph><node id="a"/>\n{}</graph></graphml>'
)
ENGINE = '</graph><classes><message-engine id="default" class="my.Engine"/></classes><graph>'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.plain", PLAIN + "1 [x = NaN, y = 2]", ":4: x must be a number"),
        ("a.plain", PLAIN + "1 [x = 1e99, y = 2]", ":4: node 1: .* is not a position"),
        ("a.plain", PLAIN + "0 [x = 1, y = 2]", ":4: there is a node 0 already"),
        ("a.plain", PLAIN + "0 <--> 5", ":4: there is no node 5"),
        ("a.plain", PLAIN + "1 [x = 1", ":4: cannot read"),
        ("a.plain", "cR -1", ":1: cR must be a number, 0 or more"),
        ("a.plain", "", ":1: the line cR is missing"),
        ("a.xml", XML.format("<node id='1'>"), ":4: invalid XML"),
        ("a.xml", XML.format('<node id="1" colour="ff"/>'), ":3: .*Did you mean 'color'"),
        ("a.xml", XML.format('<node id="1" sensing-range="-2"/>'), ":3: .*0 or more"),
        ("a.xml", XML.format('<link src="0"/>'), ":3: <link> needs the attribute dst"),
        ("a.xml", XML.format("<generator/>"), ":3: <graph> cannot hold <generator>"),
        ("a.xml", XML.format(ENGINE), ":3: my.Engine is a Java class"),
        ("a.xml", XML.replace("1.0", "2.0"), ":1: this release reads version 1.0"),
        ("a.dot", "graph {\n a -- b\n a -- ; }", r":\d: this is not DOT"),
        ("a.dot", 'graph {\n a\n b [pos="1,x"] }', ":3: pos must be a number"),
        ("a.dot", "graph " + "{" * 50 + "}" * 50, ": too many levels"),
        ("a.graphml", GRAPHML.format('<edge source="a" target="b"/>'), ":3: there is no node b"),
        ("a.graphml", "<html/>", ": this is not GraphML"),
        ("a.g6", "C", ":1: this is not graph6"),
        ("a.g6", "Cg\nCg", ":2: there are 2 graphs"),
        ("a.tvg", "vertices\na\nb\nedges\na b 9-3", ":5: '9-3' is not an interval"),
        ("a.tikz", "", ": tikz can only be written"),
        ("a.png", "", ": '.png' is not a format"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line_and_adds_nothing(name, text, message, tmp_path):
    topology = tw.Topology()
    with pytest.raises(tw.InputError, match=name + message):
        load(tmp_path, name, text, into=topology)
    assert topology.nodes == []


def test_a_trace_that_moves_a_removed_node_is_refused(tmp_path):
    text = (
        (SAMPLES / "sample-trace.xml")
        .read_text()
        .replace('select-node id="1" time="3"', 'select-node id="3" time="5"')
    )
    (tmp_path / "trace.xml").write_text(text)
    with pytest.raises(tw.InputError, match=r"trace.xml:23: there is no node 3 at that time"):
        tw.load_recording(tmp_path / "trace.xml")
