import itertools
import random
import struct

import networkx as nx
import pytest
from wireless_support import disks, field, on_air, reasons, received, send, stream

import tickwire as tw
from tickwire.net.interface import Tap, add_tap

IDEAL = disks(tw.AckingMac, {"ignore_interference": True, "bitrate": "100Mbps"}, ack_timeout="5ms")
DIAMOND = [0, (200, 0), 400, (130, 200), (270, 200)]  # h0-h1-h2, or h0-h3-h4-h2


def manet(places, make=IDEAL, seed=1, **aodv):
    return field(places, lambda: {**make(), "aodv": tw.Aodv(**aodv)}, tw.AodvRouter, seed=seed)


def chain(nodes, **aodv):
    return manet([200 * index for index in range(nodes)], **aodv)


def routes(net, index):
    return {route.destination: route[1:] for route in net[f"h{index}"].aodv.routes}


class Log(Tap):
    def __init__(self, net):
        self.messages = []
        for host in net.hosts:
            add_tap(host.wlan, self)

    def sent(self, interface, packet, tick):
        if packet.destination_port == 654:
            row = (interface.owner.name, repr(packet.content)[:4], tick / 1e12, packet.time_to_live)
            self.messages.append((*row, bytes(packet.content)))

    def of(self, kind, name=None):
        return [row for row in self.messages if row[1] == kind and name in (None, row[0])]


@pytest.mark.parametrize("make", [IDEAL, disks(tw.CsmaCaMac), disks(tw.Ieee80211Mac)])
def test_packets_wait_for_a_route_and_arrive(make):
    net = manet([0, 200, 400, 600], make)
    stream(net, 0, 3, 0.1, start_time=1, stop_time=1.95)
    results = net.run(until=3)
    assert results.flows.select("sent", "delivered").rows() == [(10, 10)]
    assert (routes(net, 0)["h3"], routes(net, 3)["h0"]) == (("h1", 3), ("h2", 3))


def test_the_search_widens_and_backs_off_as_the_rfc_says_and_then_gives_up():
    net = manet([0, 1000], max_jitter=0)
    log = Log(net)
    send(net, 0, 1, at=0)
    results = net.run()
    waits = [0.08 * (ttl + 2) for ttl in (1, 3, 5, 7)] + [2.8, 5.6, 11.2]
    assert [row[3] for row in log.messages] == [1, 3, 5, 7, 35, 35, 35]
    assert [row[2] for row in log.messages] == pytest.approx([0, *itertools.accumulate(waits[:-1])])
    assert net.now == pytest.approx(sum(waits))
    assert reasons(results) == {"no route": 1}


def test_messages_have_the_rfcs_layout():
    net = chain(2)
    log = Log(net)
    send(net, 0, 1)
    net.run()
    origin, destination = net["h0"].address.value, net["h1"].address.value
    request, reply = (row[4] for row in log.messages)
    assert struct.unpack("!4B5I", request) == (1, 0x08, 0, 0, 1, destination, 0, origin, 1)
    assert struct.unpack("!4B4I", reply) == (2, 0, 0, 0, destination, 0, origin, 6000)


def test_a_route_in_use_lives_on_and_an_unused_one_expires():
    net = chain(3)
    log = Log(net)
    stream(net, 0, 2, 2, start_time=0, stop_time=20.5)
    net.run(until=22.9)
    assert "h2" in routes(net, 0)
    assert max(row[2] for row in log.messages) < 1
    net.run(until=23.1)
    assert routes(net, 0) == {}


def test_a_broken_link_is_reported_upstream_and_routed_around():
    net = manet([*DIAMOND, -200])
    log = Log(net)
    stream(net, 5, 2, 0.5, start_time=1, stop_time=9.9)
    net.run(until=4.9)
    first = routes(net, 0)["h2"][0]
    net[first].crash()
    results = net.run(until=10)
    assert [row[0] for row in log.of("RERR")] == ["h0"]
    assert routes(net, 0)["h2"][0] != first
    assert results.flows.select("sent", "delivered").row(0) == (18, 17)


def test_a_next_hop_that_arp_cannot_find_is_a_broken_link():
    net = manet(DIAMOND, max_jitter=0)
    for host in net.hosts:
        host.change(arp=tw.Arp(cache_timeout=0.1))
    stream(net, 0, 2, 0.5, start_time=1, stop_time=14.9)
    net.run(until=4.9)
    net[routes(net, 0)["h2"][0]].crash()
    assert net.run(until=15).flows["delivered"][0] >= 28 - 7  # ARP tries for 3 s


@pytest.mark.parametrize(
    ("aodv", "repliers"),
    [({}, ["h1"]), ({"destination_only_flag": True}, ["h3", "h2", "h1"])],
)
def test_a_node_with_a_fresh_route_answers_unless_told_not_to(aodv, repliers):
    net = chain(4, **aodv)
    stream(net, 1, 3, 1, start_time=0)
    net.run(until=2.2)
    log = Log(net)
    send(net, 0, 3, at=2.5)
    net.run(until=3)
    assert [row[0] for row in log.of("RREP")] == repliers


@pytest.mark.parametrize("gratuitous", [False, True])
def test_a_gratuitous_reply_gives_the_destination_the_way_back(gratuitous):
    net = chain(4, ask_gratuitous_rrep=gratuitous)
    stream(net, 1, 3, 1, start_time=0)
    send(net, 0, 3, at=2.5)
    net.run(until=3)
    assert ("h0" in routes(net, 3)) == gratuitous


@pytest.mark.parametrize("hellos", [False, True])
def test_without_acknowledgements_only_hellos_reveal_a_broken_link(hellos):
    make = disks(tw.AckingMac, {"ignore_interference": True, "bitrate": "100Mbps"}, use_ack=False)
    net = manet(DIAMOND, make, use_hello_messages=hellos)
    stream(net, 0, 2, 0.5, start_time=1.1)
    before = received(net.run(until=5), 2)
    net[routes(net, 0)["h2"][0]].crash()
    later = received(net.run(until=15), 2) - before
    assert 13 <= later <= 18 if hellos else later == 0


def test_a_one_way_link_is_blacklisted():
    net = manet([0, 400, (200, 100)])
    net["h0"].radio.change(communication_range=450)
    send(net, 0, 1)
    assert received(net.run(until=3), 1) == 1
    assert routes(net, 0)["h1"] == ("h2", 2)


def test_requests_are_limited_to_ten_a_second():
    net = manet([1000 * index for index in range(30)], max_jitter=0)
    log = Log(net)
    for index in range(1, 30):
        send(net, 0, index, at=0)
    net.run(until=5.5)
    times = [row[2] for row in log.messages]
    assert len(times) == 60
    assert min(b - a for a, b in zip(times, times[10:], strict=False)) > 0.999


@pytest.mark.parametrize(("waits", "delivered"), [(True, 0), (False, 1)])
def test_a_rebooted_node_relays_nothing_for_a_delete_period(waits, delivered):
    net = chain(3, wait_after_reboot=waits)
    net.at(1, net["h1"].crash)
    net.at(2, net["h1"].startup)
    send(net, 0, 2, at=10)
    assert received(net.run(until=16.9), 2) == delivered
    assert received(net.run(), 2) == 1


def test_a_crash_drops_the_packets_that_wait_and_a_delayed_request_never_leaves():
    net = chain(2, max_jitter=1)
    send(net, 0, 1)
    net.at(1.000001, net["h0"].crash)
    assert on_air(net, 30) == []
    assert reasons(net.results()) == {"routing protocol down": 1}


def test_a_gateway_joins_the_manet_to_a_wired_host():
    net = chain(3)
    server = net.host("server")
    net.link(net["h2"], server, rate="1Mbps")
    server.add(tw.UdpEchoApp(local_port=5000))
    client = stream(net, 0, "server", 10, start_time=1, stop_time=5)
    assert net.run().scalar(client.path, "packet_received:count") == 1


@pytest.mark.parametrize("seed", range(4))
def test_in_a_still_network_exactly_the_connected_pairs_talk(seed):
    chance = random.Random(seed)
    places = [(chance.uniform(0, 1100), chance.uniform(0, 1100)) for _ in range(25)]
    graph = nx.random_geometric_graph(25, 250, pos=dict(enumerate(places)))
    net = manet(places, seed=seed)
    pairs = [chance.sample(range(25), 2) for _ in range(8)]
    apps = [send(net, a, b, at=index) for index, (a, b) in enumerate(pairs)]
    delivered = dict(net.run().flows.select("source", "delivered").rows())
    assert [delivered[app.path] for app in apps] == [nx.has_path(graph, *pair) for pair in pairs]


@pytest.mark.parametrize("seed", range(3))
def test_routes_never_form_a_loop_among_fast_movers(seed):
    net = tw.Network(seed=seed)
    area = {
        f"constraint_area_{end}_{axis}": at
        for axis in "xy"
        for end, at in [("min", 0), ("max", 700)]
    }
    for index in range(15):
        model = tw.RandomWaypointMobility(speed=tw.uniform(20, 60), **area)
        router = tw.AodvRouter(mobility=model, arp=tw.GlobalArp(), **IDEAL())
        net.add(f"h{index}", router).add(tw.UdpSink(local_port=5000))
    for index in range(8):
        stream(net, index, 12 + index % 3, tw.exponential(0.4))

    def check():
        hops = [(r.destination, h.name, r.next_hop) for h in net.hosts for r in h.aodv.routes]
        graph = nx.DiGraph([((to, here), (to, there)) for to, here, there in hops])
        assert nx.is_directed_acyclic_graph(graph)

    for step in range(150):
        net.at(step / 5, check)
    results = net.run(until=30)
    assert "time to live exceeded" not in reasons(results)
    assert results.flows["delivered"].sum() > 0.5 * results.flows["sent"].sum()
