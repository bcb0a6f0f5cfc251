import networkx as nx
import pytest

import tickwire as tw

# As in Topology Zoo: labels that repeat, parallel links, and a node with no position.
GML = """graph [
  node [ id 0 label "New York" Latitude 40.71427 Longitude -74.00597 ]
  node [ id 1 label "Zürich" Latitude 47.36667 Longitude 8.55 ]
  node [ id 2 label "None" ]
  node [ id 3 label "None" ]
  edge [ source 0 target 1 LinkSpeedRaw 10000000000.0 ]
  edge [ source 0 target 1 ]
  edge [ source 1 target 2 ]
  edge [ source 2 target 3 ]
]
"""


def graph_of(net):
    return nx.Graph((link.a.owner.path, link.b.owner.path) for link in net.links)


def test_a_dumbbell_has_its_queue_at_the_bottleneck():
    net, queue = tw.Network(), tw.DropTailQueue(packet_capacity=7)
    bell = net.dumbbell(3, rate="1Mbps", delay="9ms", queue=queue, access_delay="1ms")
    assert (bell.bottleneck.a.queue, bell.bottleneck.a.host) == (queue, bell.left)
    path = nx.shortest_path(graph_of(net), bell.senders[2].path, bell.receivers[0].path)
    assert path == ["sender[2]", "left", "right", "receiver[0]"]
    settings = [(link.channels[0].rate, link.channels[0].delay) for link in net.links]
    assert settings == [(1e6, 0.009)] + [(1e9, 0.001)] * 6


@pytest.mark.parametrize("k", [2, 4, 6])
def test_a_fat_tree_has_k_ports_a_router_and_a_path_through_each_core(k):
    net = tw.Network()
    tree, graph = net.fat_tree(k, rate="1Gbps"), graph_of(net)
    assert len(tree.hosts) == k**3 // 4
    assert {len(router.linked) for router in tree.edge + tree.aggregation + tree.core} == {k}
    paths = nx.all_shortest_paths(graph, tree.hosts[0].path, tree.hosts[-1].path)
    assert sorted(path[3] for path in paths) == sorted(core.path for core in tree.core)


def test_a_graphs_attributes_go_before_the_keywords():
    graph = nx.Graph([((0, 0), "s", {"rate": "5Mbps"}), ("s", "h", {"weight": 3})])
    nx.set_node_attributes(graph, {"s": "switch", "h": "host"}, "kind")
    net = tw.Network()
    devices = net.add_graph(graph, rate="1Mbps")
    kinds = {name: type(device) for name, device in devices.items()}
    assert kinds == {"0_0": tw.Router, "s": tw.Switch, "h": tw.Host}
    channels = [link.channels[0] for link in net.links]
    assert [(each.rate, each.weight) for each in channels] == [(5e6, 1), (1e6, 3)]


@pytest.mark.parametrize("form", ["gml", "gml with BOM and CRLF", "graphml"])
def test_a_topology_zoo_file_gives_rates_and_delays(form, tmp_path):
    file = tmp_path / f"zoo.{form.split()[0]}"
    if form == "graphml":
        nx.write_graphml(nx.parse_gml(GML.replace("[", "[ multigraph 1", 1), label="id"), file)
    else:
        file.write_bytes((GML if form == "gml" else "\ufeff" + GML.replace("\n", "\r\n")).encode())
    net = tw.Network()
    assert list(net.add_graph(file, rate=1e9, delay=0.5)) == [
        "New_York",
        "Zürich",
        "None",
        "None_2",
    ]
    channels = [link.channels[0] for link in net.links]
    assert [each.rate for each in channels] == [1e10, 1e9, 1e9, 1e9]
    ocean = 6_325e3 / 2e8  # the cities are some 6,325 km apart
    assert [each.delay for each in channels] == pytest.approx([ocean, ocean, 0.5, 0.5], rel=2e-3)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gml", GML, "a.gml: the link from Zürich to None has no delay. Pass delay="),
        ("a.gml", GML.replace("40.71427", "400"), "a.gml: New_York is at 400"),
        ("a.gml", GML.replace("id 2", "id ?"), "a.gml:4: this is not GML"),
        ("a.dot", "digraph { a -> b }", "the graph is directed: no link like a -> b"),
        ("a.graphml", "<graphml>\n<node", "a.graphml:2: invalid XML"),
        ("a.png", "", "is not a format of graphs"),
        ("a.gml", None, "cannot read .*a.gml: No such file"),
    ],
)
def test_a_bad_file_is_refused_and_adds_nothing(name, text, message, tmp_path):
    if text is not None:
        (tmp_path / name).write_text(text, encoding="utf-8")
    net = tw.Network()
    with pytest.raises(tw.InputError, match=message):
        net.add_graph(tmp_path / name, rate="1Gbps")
    assert net.hosts == []


@pytest.mark.parametrize(("shape", "size"), [("fat_tree", 3), ("fat_tree", 1000), ("star", 0)])
def test_an_impossible_size_is_refused(shape, size):
    with pytest.raises(tw.InputError):
        getattr(tw.Network(), shape)(size, rate="1Gbps")


def test_an_edge_attribute_that_looks_like_a_links_parameter_is_pointed_out():
    graph = nx.Graph([("a", "b", {"latency": 0.01, "colour": "red"})])
    with pytest.warns(UserWarning, match="'latency' is not read. Links take 'delay'") as caught:
        tw.Network().add_graph(graph, rate="1Mbps")
    assert len(caught) == 1
