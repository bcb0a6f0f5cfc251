"""Every reader of graphs takes every format, and finds the same graph in it."""

import gzip
import random

import networkx as nx
import numpy as np
import pytest

import tickwire as tw

WRITERS = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "dot": nx.nx_pydot.write_dot,
    "edgelist": nx.write_edgelist,
    "edges": nx.write_weighted_edgelist,
    "txt": lambda graph, file: np.savetxt(file, list(graph.edges)),
    "csv": lambda graph, file: nx.write_weighted_edgelist(graph, file, delimiter=","),
    "tsv": lambda graph, file: nx.write_weighted_edgelist(graph, file, delimiter="\t"),
    "graphml.gz": lambda graph, file: nx.write_graphml(graph, str(file)),
}


def pairs(edges):
    return sorted(sorted(map(str, edge)) for edge in edges)


def of_topology(topology):
    names = {node: node.id if node.label is None else node.label for node in topology.nodes}
    edges = [(names[link.source], names[link.destination]) for link in topology.links]
    return sorted(map(str, names.values())), pairs(edges)


def as_loaded(file):
    return of_topology(tw.load_topology(file))


def as_added(file):
    topology = tw.Topology()
    topology.add_graph(file)
    return of_topology(topology)


def as_network(file):
    net = tw.Network()
    names = net.add_graph(file, rate="1Mbps")
    return sorted(names), pairs((link.a.host.name, link.b.host.name) for link in net.links)


@pytest.fixture(params=[as_loaded, as_added, as_network])
def read(request, tmp_path):
    def read(name, content=None):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
        return request.param(tmp_path / name)

    return read


@pytest.mark.parametrize("suffix", WRITERS)
def test_what_networkx_writes_is_read_without_its_self_loops(read, tmp_path, suffix):
    graph = nx.connected_watts_strogatz_graph(12, 4, 0.5, seed=len(suffix))
    expected = sorted(map(str, graph)), pairs(graph.edges)
    graph.add_edge(3, 3)
    nx.set_edge_attributes(graph, 2.5, "weight")
    WRITERS[suffix](graph, tmp_path / f"a.{suffix}")
    assert read(f"a.{suffix}") == expected


@pytest.mark.parametrize("suffix", ["graphml", "xml", "dot", "plain", "g6"])
def test_a_saved_topology_keeps_its_wires_and_its_wireless_links(read, tmp_path, suffix):
    topology, draw = tw.Topology(communication_range=120), random.Random(4).uniform
    nodes = [topology.add_node(x=draw(0, 600), y=draw(0, 400), z=draw(0, 50)) for _ in range(25)]
    topology.add_link(nodes[0], nodes[1])
    assert len(topology.links) > 20
    tw.save_topology(topology, tmp_path / f"a.{suffix}")
    assert read(f"a.{suffix}") == of_topology(topology)


NESTED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<graph edgedefault="undirected">
  <node id="site"><graph edgedefault="undirected">
    <node id="a"/>
    <node id="rack"><graph edgedefault="undirected"><node id="b"/><node id="c"/></graph></node>
    <edge source="a" target="b"/>
  </graph></node>
  <node id="z"/><edge source="z" target="{}"/>
</graph></graphml>"""


def test_nested_graphs_are_flattened_and_a_group_stays_only_if_it_is_linked(read):
    assert read("a.graphml", NESTED.format("c")) == (list("abcz"), [["a", "b"], ["c", "z"]])
    linked = ["a", "b", "c", "rack", "z"], [["a", "b"], ["rack", "z"]]
    assert read("a.graphml", NESTED.format("rack")) == linked
    gml = "graph [ node [ id 0 isGroup 1 ] node [ id 1 gid 0 ] ]"
    assert read("a.gml", gml) == (["1"], [])


GRAPHML = """<graphml><graph edgedefault="undirected">
<node id="Zürich"/><node id="b"/><edge source="Zürich" target="b"/></graph></graphml>"""
DECLARATION = '<?xml version="1.0" encoding="{}"?>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.graphml", (DECLARATION.format("ISO-8859-1") + GRAPHML).encode("latin-1")),
        ("a.graphml", (DECLARATION.format("UTF-16") + GRAPHML).encode("utf-16")),
        ("a.graphml", b"<!-- Andr\xe1s -->" + GRAPHML.encode()),
        ("a.dot", b"// Andr\xe1s\n" + 'graph { "Zürich" -- b }'.encode()),
        ("a.edges", b"% Andr\xe1s\n" + "Zürich b\nb Zürich # the same link".encode()),
        ("a.txt.gz", gzip.compress("Zürich\tb".encode())),
        ("A.CSV", '\ufeffTo;Note;From\r\n"b";"one\r\ntwo";Zürich\r\n;;\r\n'),
        ("a.csv", "Zu\u0308rich,b\nb,Zürich"),
    ],
    ids=range(8),
)
def test_names_keep_their_letters(read, name, content):
    assert read(name, content) == (["Zürich", "b"], [["Zürich", "b"]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.graphml", GRAPHML.encode("latin-1"), ":2: invalid XML.* encoding"),
        ("a.graphml", DECLARATION.format("Klingon") + GRAPHML, ":1: cannot decode"),
        ("a.graphml", NESTED.format("y"), ":8: there is no node y"),
        ("a.gml", b'graph [\nnode [ id 0 label "#Z\xfcrich" ] ]', ":2: .* the byte 0xFC"),
        ("a.dot", b'graph {\n"//Z\xfcrich" }', ":2: .* the byte 0xFC"),
        ("a.csv", "a,b".encode("utf-16"), ":1: .* UTF-16"),
        ("a.csv", "a;b;1\nb;c;2,5", ":2: weight must be a number, not '2,5'"),
        ("a.csv", "left,right\n1,2", ":1: 'left right' looks like a heading"),
        ("a.txt", "a b\nc", ":2: cannot read 'c'"),
        ("a.txt", "a,b 1", ":1: .* Name the file .csv"),
        ("a.txt.gz", "a b", "cannot unpack"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused_with_its_line_and_cause(read, name, content, message):
    with pytest.raises(tw.InputError, match=message):
        read(name, content)


def test_an_edge_lists_columns_describe_its_links(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("source,target,rate,delay\na,b,5Mbps,0.002\nb,c,,3ms\n")
    net = tw.Network()
    net.add_graph(file, rate="1Mbps")
    channels = [link.channels[0] for link in net.links]
    assert [(each.rate, each.delay) for each in channels] == [(5e6, 0.002), (1e6, 0.003)]
    assert tw.load_topology(file).links[0].data == {"rate": "5Mbps", "delay": 0.002}
