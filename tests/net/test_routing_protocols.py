"""RIP against RFC 2453, and the link-state example. NetworkX is the oracle for distances."""

import pickle
import random
import runpy
from itertools import pairwise

import networkx as nx
import pytest
from support import ROOT

import tickwire as tw
from tickwire.net.interface import Tap, add_tap

LinkState = runpy.run_path(str(ROOT / "examples" / "link_state.py"))["LinkState"]


def network(graph, protocol=tw.Rip, seed=1, ethernet=False, **parameters):
    net = tw.Network(seed=seed)
    for router in net.add_graph(graph, rate="10Mbps", delay="1ms", ethernet=ethernet).values():
        router.add(protocol(**parameters), "protocol")
    return net


def stub(net, name):
    """Hang a host on a router, and return that subnet."""
    return net.link(net.host(f"host{name}"), name, rate="10Mbps").a.subnet


def metric(router, subnet):
    return next((route.metric for route in router.routes if route.destination == subnet), None)


class Messages(Tap):
    def __init__(self, interface):
        self.log = []
        add_tap(interface, self)

    def sent(self, interface, packet, tick):
        if packet.destination_port == 520:
            self.log.append((interface.now, packet.content, packet.content_size))

    def metrics(self, subnet):
        return [m for _, message, _ in self.log for each, m in message.entries if each == subnet]


@pytest.mark.parametrize(
    ("protocol", "settling", "extra"), [(tw.Rip, 400, 1), (LinkState, 6, 0)], ids=["rip", "ls"]
)
@pytest.mark.parametrize("seed", range(4))
def test_routes_settle_on_shortest_paths_after_cuts_crashes_and_repairs(
    protocol, settling, extra, seed
):
    rng, whole = random.Random(seed), nx.connected_watts_strogatz_graph(7, 4, 0.5, seed=seed)
    net = network(whole, protocol, seed, ethernet=seed % 2 == 1)
    subnets = {node: stub(net, str(node)) for node in whole}

    def check(graph):
        assert net.run(until=net.now + settling).ledger.balanced
        for a in graph:
            lengths = nx.single_source_shortest_path_length(graph, a)
            expected = {b: lengths[b] + extra if b in lengths else None for b in whole if b != a}
            assert {b: metric(net[str(a)], subnets[b]) for b in expected} == expected

    check(whole)
    edges, victim = rng.sample(sorted(whole.edges), 5), rng.randrange(7)
    links = [net[str(a)].links_to(net[str(b)])[0] for a, b in edges]
    for link in links:
        link.cut()
    net[str(victim)].crash()
    check(nx.restricted_view(whole, [victim], edges))
    for link in links:
        link.repair()
    net[str(victim)].startup()
    check(whole)


def test_sixteen_hops_are_infinity():
    net = network(nx.path_graph(16))
    subnet = stub(net, "0")
    net.run(until=100)
    assert [metric(net[name], subnet) for name in ("1", "14", "15")] == [2, 15, None]


def test_a_silent_neighbours_routes_last_180_seconds_and_are_advertised_as_lost_for_120():
    net = network(nx.path_graph(3), startup_time=0, update_jitter=0)
    subnet = stub(net, "0")
    net.at(31, net["0"].crash)  # its last update went out at 30 s
    net.run(until=209.9)
    assert metric(net["1"], subnet) == 2
    messages = Messages(net["1.ppp[1]"])
    net.run(until=210.1)
    assert metric(net["1"], subnet) is None
    net.run(until=400)
    # A regular update at 210 s, a triggered one, and those of 240, 270, 300 and 330 s.
    assert messages.metrics(subnet) == [2] + [16] * 5


@pytest.mark.parametrize("seed", range(3))
def test_news_of_a_cut_crosses_each_router_at_once(seed):
    net = network(nx.path_graph(12), seed=seed)
    subnet = stub(net, "0")
    net.run(until=200)
    assert metric(net["11"], subnet) == 12
    net["0"].links_to(net["1"])[0].cut()
    net.run(until=200 + 10 * 0.0011)
    assert metric(net["11"], subnet) is None


@pytest.mark.parametrize("seed", range(5))
def test_a_second_triggered_update_waits_1_to_5_seconds(seed):
    net = network(nx.path_graph(2), seed=seed, update_interval=100)
    links = [net.link(net.host(name), "0", rate="10Mbps") for name in "abc"]
    net.run(until=20)
    messages = Messages(net["0.ppp[0]"])
    for time, link in zip([20, 20.1, 20.2], links, strict=True):
        net.at(time, link.cut)
    net.run(until=30)
    (first, one, _), (second, two, _) = messages.log
    assert (first, len(one.entries), len(two.entries)) == (20, 1, 2)
    assert 21 <= second <= 25


def test_regular_updates_are_25_to_35_seconds_apart():
    net = network(nx.path_graph(2))
    net.run(until=20)
    messages = Messages(net["0.ppp[0]"])
    net.run(until=3000)
    gaps = [b[0] - a[0] for a, b in pairwise(messages.log)]
    assert 25 <= min(gaps) < 26 and 34 < max(gaps) <= 35


def test_a_router_that_shuts_down_withdraws_its_routes_at_once():
    net = network(nx.path_graph(2))
    subnet = stub(net, "0")
    net.run(until=20)
    assert metric(net["1"], subnet) == 2
    net["0"].shutdown()
    net.run(until=20.01)
    assert metric(net["1"], subnet) is None


@pytest.mark.parametrize(
    ("mode", "back"),
    [("poison_reverse", {16}), ("split_horizon", set()), ("no_split_horizon", {2})],
)
def test_what_goes_back_to_where_a_route_came_from(mode, back):
    net = network(nx.path_graph(2), mode=mode)
    subnet, messages = stub(net, "0"), Messages(net["1.ppp[0]"])
    net.run(until=100)
    assert set(messages.metrics(subnet)) == back


def test_without_split_horizon_two_routers_count_to_infinity():
    net = network(nx.path_graph(2), mode="no_split_horizon", triggered_update=False)
    net["0.protocol"].change(startup_time=10)
    net["1.protocol"].change(startup_time=0)
    subnet, messages = stub(net, "0"), Messages(net["0.ppp[0]"])
    net.at(50, net.links[-1].cut)
    net.run(until=400)
    assert list(dict.fromkeys(messages.metrics(subnet))) == [1, 3, 5, 7, 9, 11, 13, 15, 16]


def test_a_lost_route_is_not_replaced_during_hold_down():
    net = network(nx.cycle_graph(3), hold_down_time=50)
    subnet = stub(net, "0")
    net.at(40, net["1"].links_to(net["0"])[0].cut)
    net.run(until=89)
    assert metric(net["1"], subnet) is None
    net.run(until=121)
    assert metric(net["1"], subnet) == 3


def test_interface_metrics_passive_interfaces_and_added_routes():
    net = network(nx.cycle_graph(3))
    subnet = stub(net, "0")
    net["1.protocol"].configure(net["1.ppp[0]"], metric=5)
    net["0.protocol"].configure(net.links[-1].b, mode="passive")
    net["0"].add_route("9.0.0.0/8", via="host0")
    messages = Messages(net.links[-1].b)
    net.run(until=60)
    assert (metric(net["1"], subnet), messages.log) == (3, [])
    assert "9.0.0.0/8" in [str(route.destination) for route in net["2"].routes]


def test_messages_have_the_rfcs_layout_and_at_most_25_routes():
    net = network(nx.path_graph(2), startup_time=0)
    net.star(29, net["0"], rate="1Mbps")
    messages = Messages(net["0.ppp[0]"])
    net.run(until=0)
    net.run(until="1ms")
    request, first, second = messages.log[:3]
    assert bytes(request[1]).hex(" ", 4) == "01020000" + " 00000000" * 4 + " 00000010"
    assert bytes(first[1]).hex(" ", 4).startswith("02020000 00020000 0a000000 fffffffc 00000000 ")
    assert [(len(bytes(m)), size) for _, m, size in (first, second)] == [(504, 504), (104, 104)]


def test_rip_can_be_copied_in_mid_run_and_makes_no_flows():
    net = network(nx.cycle_graph(4), ethernet=True)
    net.run(until=4)
    twin = pickle.loads(pickle.dumps(net))
    assert twin.run(until=70).flows.is_empty() and net.run(until=70).flows.is_empty()
    assert twin.fingerprint == net.fingerprint


def test_a_protocols_routes_go_with_it_and_do_not_hide_a_connected_subnet():
    class Fixed(tw.RoutingProtocol):
        def on_start(self):
            self.set_route("default", via="1")
            self.set_route(self.host.linked[1].subnet, via="1")

    net = tw.Network()
    first = net.add_graph(nx.cycle_graph(3), rate="1Mbps")["0"]
    protocol = first.add(Fixed())
    net.initialize()
    assert first.ip.next_hop(first.linked[1].neighbors[0].address).interface is first.linked[1]
    protocol.crash()
    assert {route.origin for route in first.routes} == {"connected"}


@pytest.mark.parametrize(
    "parameters", [{"mode": "poison"}, {"update_interval": 0}, {"udp_port": 70000}]
)
def test_a_wrong_rip_setting_is_refused(parameters):
    with pytest.raises(tw.InputError):
        network(nx.path_graph(2), **parameters).run(until=10)
