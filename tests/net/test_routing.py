"""Addresses and static routes. NetworkX is the oracle for shortest paths."""

import random
from collections import Counter
from ipaddress import ip_interface
from itertools import combinations, pairwise, permutations

import networkx as nx
import pytest
from support import drops, line, line_with_flow, sender

import tickwire as tw
from tickwire.net.interface import Tap, add_tap, remove_tap


class Paths(Tap):
    """The interfaces by which each flow has left, in order."""

    def __init__(self, net):
        self.exits = {}
        for link in net.links:
            add_tap(link.a, self)
            add_tap(link.b, self)

    def sent(self, interface, packet, tick):
        if packet.protocol == 17 and packet.source_port:
            key = packet.source.name, packet.source_port, packet.destination.name
            self.exits.setdefault(key, []).append(interface)


def random_network(rng):
    """Routers, hosts with one link or two, and LANs with any number of routers."""
    net, graph = tw.Network(), nx.MultiGraph()
    routers = [net.router(f"r{i}", arp=tw.GlobalArp()) for i in range(7)]
    hosts = [net.host(f"h{i}", arp=tw.GlobalArp()) for i in range(6)]
    switches = [net.switch(f"s{i}") for i in range(3)]
    pairs = [(switches[0], switches[1]), *(rng.sample(routers, 2) for _ in range(7))]
    pairs += [(rng.choice(routers), rng.choice(switches)) for _ in range(5)]
    pairs += [(host, rng.choice(routers + switches)) for host in hosts + hosts[:2] + routers]
    for a, b in pairs:
        if a is not b:
            keywords = {"delay": rng.randint(0, 3) / 1000, "weight": rng.randint(1, 4)}
            keywords["rate"] = rng.choice([1e6, 2e6, 1e7])
            net.link(a, b, **keywords)
            graph.add_edge(a.path, b.path, **keywords)
    return net, graph


COSTS = {
    "hops": lambda link: 1,
    "delay": lambda link: link["delay"],
    "weight": lambda link: link["weight"],
    "rate": lambda link: 1 / link["rate"],
}


@pytest.mark.parametrize("metric", COSTS)
@pytest.mark.parametrize("seed", range(10))
def test_every_choice_of_next_hop_lies_on_a_cheapest_path(seed, metric):
    net, graph = random_network(random.Random(seed))
    net.route_by(metric, ecmp=True)
    routes = net["r0"].internet.routes

    def distance(a, b, kinds):
        relays = graph.subgraph([n for n in graph if n[0] in kinds or n in (a, b)])
        return nx.shortest_path_length(
            relays, a, b, lambda _u, _v, links: min(map(COSTS[metric], links.values()))
        )

    def cost(interface):
        channel = interface.channel
        return COSTS[metric]({name: getattr(channel, name) for name in ("delay", "weight", "rate")})

    def step(way_out, way_in):
        if way_out.channel.receiver is way_in:
            return cost(way_out)
        first, last = way_out.channel.receiver.owner, way_in.channel.receiver.owner
        return cost(way_out) + distance(first.path, last.path, "s") + cost(way_in)

    def walks(host, goal, passed):
        assert host not in passed
        if host is goal:
            return [0]
        return [
            step(way_out, gateway.interface) + rest
            for way_out, gateway in routes.shortest_hops(routes._paths, host, goal.address)
            for rest in walks(gateway.host, goal, [*passed, host])
        ]

    for a, b in combinations([host for host in net.hosts if host.linked], 2):
        try:
            best = distance(a.path, b.path, "rs")
        except nx.NetworkXNoPath:
            assert walks(a, b, []) == []
        else:
            assert (found := walks(a, b, [])) and found == pytest.approx([best] * len(found))


def triangle():
    """The direct link from a to c is the slow one."""
    net = tw.Network(seed=1)
    a, b, c = (net.router(name) for name in "abc")
    net.link(a, c, rate="1Mbps", delay="30ms", weight=1.5, packet_error_rate=1e-2)
    net.link(a, b, rate="10Mbps", delay="1ms")
    net.link(b, c, rate="10Mbps", delay="1ms")
    c.add(tw.UdpSink(local_port=5000))
    a.add(sender(dest_addresses="c"))
    return net


def relays(net, until):
    paths = Paths(net)
    net.run(until=until)
    return [exit_.owner.name for exits in paths.exits.values() for exit_ in exits]


@pytest.mark.parametrize(
    ("metric", "path"),
    [("hops", "a"), ("weight", "a"), ("delay", "ab"), ("rate", "ab"), ("error_rate", "ab")],
)
def test_the_metric_decides_the_path(metric, path):
    net = triangle()
    net.route_by(metric)
    assert relays(net, 1.5) == list(path)


def test_a_misspelt_metric_is_refused():
    with pytest.raises(tw.InputError, match="Did you mean 'delay'"):
        tw.Network().route_by("dealy")


def test_an_added_route_goes_first_until_its_link_is_cut_or_it_is_removed():
    net = triangle()
    net["a"].add_route("c", via="b")
    net.at(1.5, net.links[1].cut)
    net.at(2.5, net.links[1].repair)
    net.at(3.5, net["a"].remove_route, "c")
    assert "".join(relays(net, 4.5)) == "ab" + "a" + "ab" + "a"


def test_a_change_at_a_later_router_reaches_a_flow_that_is_under_way():
    net = triangle()
    net.link(net.host("source"), "a", rate="1Gbps")
    net["a.app[0]"].change(stop_time=0, start_time=0, dest_addresses="")
    net["source"].add(sender(dest_addresses="c"))
    net.at(1.5, net["a"].add_route, "default", "b")
    net.at(1.5, net["a"].add_route, "10.0.0.2/32", "b")
    assert relays(net, 2.5) == ["source", "a", "source", "a", "b"]


def test_the_longest_prefix_wins_and_then_the_lowest_metric():
    net = tw.Network()
    hub = net.star(4, net.router("hub"), rate="1Gbps")
    for prefix, number, metric in [("default", 0, 0), ("9.1.0.0/16", 1, 5), ("9.1.0.0/16", 2, 4)]:
        hub.center.add_route(prefix, via=hub.hosts[number], metric=metric)
    hub.center.add_route("9.1.1.0/24", via=hub.hosts[3], metric=9)
    internet = hub.center.internet
    chosen = [
        hub.center.ip.next_hop(internet.resolve(name, hub.center)).gateway.host
        for name in ("8.8.8.8", "9.1.2.1", "9.1.1.1", "hub_host[1]")
    ]
    assert chosen == [hub.hosts[0], hub.hosts[2], hub.hosts[3], hub.hosts[1]]


def test_without_automatic_routes_only_neighbours_are_reached():
    net = line_with_flow()
    net.route_by(None)
    assert drops(net.run(until=1.5)) == {("client", "no route"): 1}
    net["client"].add_route("default", via="router")
    assert net.run(until=2.5).flows["delivered"][0] == 1


def test_a_routing_loop_ends_when_the_time_to_live_does():
    net = triangle()
    net["a"].add_route("c", via="b")
    net["b"].add_route("c", via="a")
    assert drops(net.run(until=1.5)) == {("a", "time to live exceeded"): 1}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: net["client"].add_route("default", "server"), "not a neighbour of client"),
        (lambda net: net["client"].add_route("10.0.0.1/8", "router"), "has host bits set"),
        (lambda net: net["client"].remove_route("default"), "no route to 0.0.0.0/0 was added"),
        (lambda net: net.links[0].a.assign("10.1.1.1"), "has no prefix length"),
        (lambda net: net.links[0].a.assign("10.1.1.255/24"), "cannot have 10.1.1.255/24"),
        (lambda net: net.links[0].a.assign(f"{net['server'].address}/8"), "address of server"),
        (lambda net: net["client"].links_to(net["server"]), "no link between client and server"),
    ],
)
def test_a_wrong_route_or_address_is_refused(call, message):
    with pytest.raises(tw.InputError, match=message):
        call(line())


def test_a_host_lists_its_routes():
    net = line()
    net["router"].add_route("9.0.0.0/8", via="server", metric=3)
    assert list(map(repr, net["client"].routes + net["router"].routes)) == [
        "10.0.0.0/30 on ppp[0], connected",
        "0.0.0.0/0 via 10.0.0.2 (router) on ppp[0], automatic",
        "10.0.0.0/30 on ppp[0], connected",
        "10.0.0.4/30 on ppp[1], connected",
        "9.0.0.0/8 via 10.0.0.6 (server) on ppp[1] metric 3, manual",
    ]


def test_neighbours_join_an_assigned_subnet_and_others_keep_out_of_it():
    net = line()
    net.links[1].b.assign("10.0.0.1/24")
    ends = [end for link in net.links for end in (link.a, link.b)]
    assert [str(end.address) for end in ends] == ["10.0.1.1", "10.0.1.2", "10.0.0.2", "10.0.0.1"]


@pytest.mark.parametrize("seed", range(5))
def test_addresses_are_unique_and_subnets_apart_whenever_they_are_first_read(seed):
    rng, net = random.Random(seed), tw.Network()
    centers = [net.switch("big"), net.switch("small"), net.router("router")]
    seen = {}
    for i in range(400):
        link = net.link(net.host(f"h{i}"), rng.choices(centers, [15, 1, 4])[0], rate=1)
        if rng.random() < 0.05:
            seen[link.a] = str(link.a.address)
    assert {end: str(end.address) for end in seen} == seen
    ends = [end for host in net.hosts for end in host.linked]
    owners = {ip_interface(f"{end.address}/{end.subnet.length}"): end.segment for end in ends}
    assert len({each.ip for each in owners}) == len(ends)
    subnets = {(each.network, id(segment)) for each, segment in owners.items()}
    assert not any(a.overlaps(b) for (a, _), (b, _) in pairwise(sorted(subnets)))


def test_ecmp_keeps_a_flow_on_one_path_and_spreads_flows_evenly_over_the_core():
    net = tw.Network(seed=1)
    tree = net.fat_tree(4, rate="10Gbps")
    tree.hosts[-1].add(tw.UdpSink(local_port=5000))
    for _ in range(400):
        tree.hosts[0].add(sender(dest_addresses=tree.hosts[-1]))
    paths = Paths(net)
    net.run(until=2.5)
    assert all(exits[:6] == exits[6:] for exits in paths.exits.values())
    cores = Counter(exits[3].owner for exits in paths.exits.values())
    chi_square = sum((cores[core] - 100) ** 2 / 100 for core in tree.core)
    assert chi_square < 16.3  # the 0.999 quantile with three degrees of freedom


def test_a_removed_tap_hears_no_more_and_another_goes_on():
    net = line_with_flow()
    first, second = Paths(net), Paths(net)
    net.at(1.5, remove_tap, net.links[0].a, first)
    net.run(until=2.5)
    assert [len(*tap.exits.values()) for tap in (first, second)] == [3, 4]


def test_sending_a_packet_that_is_under_way_is_an_error():
    class Resender(Tap):
        def sent(self, interface, packet, tick):
            interface.after("1us", interface.send, packet)

    net = line_with_flow()
    add_tap(net.links[0].a, Resender())
    with pytest.raises(RuntimeError, match=r"on its way to router.ppp\[0\]"):
        net.run(until=2)


@pytest.mark.parametrize("ethernet", [False, True])
@pytest.mark.parametrize(("metric", "ecmp"), [("hops", False), ("hops", True), ("delay", False)])
def test_the_far_end_of_a_parallel_link_is_reached_over_that_link(metric, ecmp, ethernet):
    net = tw.Network(seed=1)
    a, b = net.host("a"), net.host("b")
    links = [net.link(a, b, rate="1Mbps", delay=delay, ethernet=ethernet) for delay in (0, 0.1)]
    net.route_by(metric, ecmp=ecmp)
    b.add(tw.UdpEchoApp(local_port=5000))
    for _ in range(8):
        a.add(sender(dest_addresses=str(links[1].b.address), stop_time=1.5))
    net.at(0, links[0].cut)
    assert net.run().flows["delivered"].sum() == 2 * 8


@pytest.mark.parametrize("seed", range(10))
def test_each_address_in_a_hosts_own_subnets_is_reached_directly(seed):
    net, _ = random_network(random.Random(seed))
    hosts = net["r0"].internet.hosts.values()
    interfaces = [interface for host in hosts for interface in host.linked]
    for near, far in permutations(interfaces, 2):
        if near.host is not far.host and near.subnet == far.subnet:
            hop = near.host.ip.next_hop(far.address)
            assert (hop.interface.subnet, hop.gateway) == (near.subnet, far.address)
