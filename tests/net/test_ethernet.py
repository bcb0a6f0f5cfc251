"""Framing from IEEE 802.3, learning from 802.1D, ARP from RFC 826."""

import pickle
import random

import pytest
from support import drops, sender, series

import tickwire as tw

BYTE = 8 / 100e6


def lan(hosts=3, **parameters):
    net = tw.Network(seed=1)
    switch = net.switch("switch")
    for name in "abcdefgh"[:hosts]:
        net.link(net.host(name, **parameters), switch, rate="100Mbps")
    return net


def send(net, source, destination, *times, size=18, **parameters):
    """One datagram at each time. 18 bytes make the smallest frame."""
    for time in times:
        app = sender(dest_addresses=destination, message_length=size, send_interval=1e5)
        app.change(start_time=time, **parameters)
        net[source].add(app)


def listen(net, *names, **parameters):
    for name in names:
        net[name].add(tw.UdpSink(local_port=5000, **parameters), "sink")


def arrivals(results, name):
    return series(results, f"{name}.sink", "packet_received")


def frames(net, path):
    return net[path]._transmitted.count


def cable(**options):
    net = tw.Network(seed=1)
    a, b = (net.host(name, arp=tw.GlobalArp()) for name in "ab")
    net.link(a, b, rate="100Mbps", ethernet=True, **options)
    listen(net, "b")
    return net


@pytest.mark.parametrize(("size", "wire"), [(0, 72), (18, 72), (19, 73), (1472, 1526)])
def test_frames_are_padded_and_have_a_preamble_and_a_gap(size, wire):
    net = cable(delay="1us")
    send(net, "a", "b", 0, 0, size=size)
    expected = [wire * BYTE + 1e-6, (2 * wire + 12) * BYTE + 1e-6]
    assert arrivals(net.run(until=1), "b") == pytest.approx(expected, abs=1e-12)


def test_a_saturated_cable_carries_the_textbook_frame_rate():
    net = cable()
    net["a"].add(sender(dest_addresses="b", message_length=18, send_interval="5us", start_time=0))
    assert net.run(until="10ms").flows["delivered"][0] == 148_809 // 100


def test_a_cut_in_the_gap_after_a_frame_does_not_take_it_back():
    net = cable()
    send(net, "a", "b", 0)
    net.at(75 * BYTE, net.links[0].cut)
    results = net.run(until=1)
    assert (len(arrivals(results, "b")), drops(results)) == (1, {})


def test_only_the_first_datagram_waits_for_arp_until_the_answer_is_old():
    net = lan(arp=tw.Arp(cache_timeout="10s"))
    listen(net, "b")
    send(net, "a", "b", 1, 2, 12)
    trip = 2 * 72 * BYTE
    expected = [1 + 3 * trip, 2 + trip, 12 + 3 * trip]
    assert arrivals(net.run(until=20), "b") == pytest.approx(expected, abs=1e-12)


def test_the_target_of_a_request_learns_the_asker_and_a_bystander_does_not():
    net = lan()
    listen(net, "a", "b")
    send(net, "a", "b", 1)
    send(net, "b", "a", 2)
    send(net, "c", "a", 3)
    trip = 2 * 72 * BYTE
    assert arrivals(net.run(until=5), "a") == pytest.approx([2 + trip, 3 + 3 * trip], abs=1e-12)


def test_arp_asks_three_times_and_then_drops_all_that_waited():
    net = lan()
    net["b"].change(starts_down=True)
    send(net, "a", "b", 1, 1.5)
    assert net.run(until=3.9).flows["in_flight"].sum() == 2
    results = net.run(until=4)
    assert frames(net, "a.eth[0]") == 3
    assert drops(results)["a.eth[0]", "address not resolved"] == results.flows["lost"].sum() == 2


@pytest.mark.parametrize("seed", range(5))
def test_each_retry_of_arp_is_late_by_up_to_a_tenth_of_the_timeout(seed):
    net = tw.Network(seed=seed)
    net.link(net.host("a", arp=tw.Arp(retry_count=20)), net.host("b"), ethernet=True, rate=1e8)
    net["b"].change(starts_down=True)
    send(net, "a", "b", 1)
    for count in range(1, 20):
        net.run(until=count + 1)
        assert frames(net, "a.eth[0]") == count
        net.run(until=count + 1.1)
        assert frames(net, "a.eth[0]") == count + 1


def test_a_host_forgets_its_neighbours_in_a_crash():
    net = lan()
    listen(net, "b")
    send(net, "a", "b", 1)
    net.at(2, net["a"].crash)
    net.at(3, net["a"].startup)
    assert arrivals(net.run(until=5), "b") == pytest.approx([1 + 432 * BYTE, 3 + 432 * BYTE])


@pytest.mark.parametrize("is_proxy", [True, False])
def test_a_router_answers_for_the_hosts_behind_it(is_proxy):
    net = tw.Network()
    a, router, b = net.host("a"), net.router("router"), net.host("b")
    near = net.link(a, router, rate="1Mbps", ethernet=True)
    net.link(router, b, rate="1Mbps")
    near.b.change(proxy_arp=is_proxy)
    a.add_route("default", via=near.a)
    listen(net, "b")
    send(net, "a", "b", 0)
    assert len(arrivals(net.run(until=9), "b")) == is_proxy


def test_a_switch_floods_until_it_has_heard_the_addressee_and_after_it_has_forgotten():
    net = lan(arp=tw.GlobalArp())
    net["switch"].change(aging_time="10s")
    listen(net, "a", "b")
    send(net, "a", "b", 1, 3, 11.9, 12.1)
    send(net, "b", "a", 2)
    net.run(until=4)
    assert list(net["switch"].table.values()) == [net["switch.eth[0]"], net["switch.eth[1]"]]
    results = net.run(until=20)
    assert drops(results) == {("c.eth[0]", "not addressed to it"): 2}
    assert (results.flows["delivered"].sum(), results.flows["lost"].sum()) == (5, 0)


def test_a_flooded_datagram_is_lost_once_if_no_copy_reaches_the_addressee():
    net = lan(5, arp=tw.GlobalArp())
    net["b"].change(starts_down=True)
    send(net, "a", "b", 1)
    assert net.run(until=2).flows.select("sent", "lost", "in_flight").row(0) == (1, 1, 0)


def test_a_loop_of_switches_is_refused_and_leaves_nothing_behind():
    net = tw.Network()
    a, b, c = (net.switch(name) for name in "abc")
    net.link(a, b, rate="1Gbps")
    net.link(c, b, rate="1Gbps")
    with pytest.raises(tw.InputError, match="between c and a would close a loop of switches"):
        net.link(c, a, rate="1Gbps")
    assert (len(net.links), len(a.interfaces)) == (2, 1)


def test_ppp_cannot_meet_ethernet():
    net = lan()
    with pytest.raises(tw.InputError, match="PPP at one end"):
        net.link(net["a"].add_interface(tw.PppInterface()), "switch", rate=1)


@pytest.mark.parametrize("size", [10, 4000])
@pytest.mark.parametrize("address", ["255.255.255.255", "10.0.0.255", "224.0.0.1"])
def test_a_broadcast_reaches_every_other_host_and_draws_no_icmp_error(address, size):
    net = lan(4)
    listen(net, "a", "b", "c")
    send(net, "a", address, 1, size=size)
    results = net.run(until=2)
    assert [len(arrivals(results, name)) for name in "abc"] == [0, 1, 1]
    assert drops(results) == {("d", "no listener"): 1}
    assert frames(net, "d.eth[0]") == 0
    assert results.ledger.balanced


def test_a_multicast_reaches_only_those_that_joined_and_stays_on_its_link():
    net = lan(forwarding=True)
    net.link("c", net.host("far"), rate="1Mbps")
    listen(net, "b", "far", multicast_group="224.0.0.251")
    listen(net, "c")
    send(net, "a", "224.0.0.251", 1, time_to_live=9)
    results = net.run(until=2)
    assert [len(arrivals(results, name)) for name in ("b", "c", "far")] == [1, 0, 0]


def test_a_group_that_needs_routing_is_refused():
    net = lan()
    send(net, "a", "239.1.1.1", 1)
    with pytest.raises(tw.InputError, match="needs multicast routing"):
        net.initialize()


@pytest.mark.parametrize("is_allowed", [True, False])
def test_a_router_passes_a_directed_broadcast_on_only_if_told_to(is_allowed):
    net = lan()
    net["c"].change(forwarding=True)
    net.link("c", net.host("far"), rate="1Mbps")
    net["c.eth[0]"].change(direct_broadcast=is_allowed)
    listen(net, "a", "b")
    send(net, "far", "10.0.0.255", 1)
    results = net.run(until=2)
    assert [len(arrivals(results, name)) for name in "ab"] == [is_allowed] * 2


def test_a_moved_cable_carries_frames_to_the_new_peer():
    net = lan()
    spare = net["switch"].add_interface(tw.EthernetInterface())
    listen(net, "a")
    send(net, "b", "a", 1, 3)
    net.run(until=2)
    address = str(net["b"].address)
    net.links[1].cut()
    net["b"].internet.replug(net["b.eth[0]"], spare, rate="100Mbps")
    assert len(arrivals(net.run(until=4), "a")) == 2
    assert str(net["b"].address) == address
    assert spare in net["switch"].table.values()


@pytest.mark.parametrize("seed", range(8))
def test_no_packet_vanishes_in_a_lan_with_faults_and_a_copy_runs_alike(seed):
    rng, net = random.Random(seed), tw.Network(seed=seed)
    cables = {"rate": "1Mbps", "delay": "1ms", "packet_error_rate": 0.02}
    switches = [net.switch(f"s{i}", aging_time=0.3) for i in range(4)]
    for i in range(1, 4):
        net.link(switches[i], rng.choice(switches[:i]), **cables)
    resolvers = [tw.GlobalArp(), tw.Arp(retry_timeout=0.1, cache_timeout=0.4)]
    hosts = [net.host(f"h{i}", arp=rng.choice(resolvers)) for i in range(6)]
    for host in hosts:
        net.link(host, rng.choice(switches), queue=tw.DropTailQueue(packet_capacity=3), **cables)
        host.add(tw.UdpEchoApp(local_port=5000))
        host.add(tw.PingApp(dest_addr=rng.choice(hosts), send_interval=0.1))
        targets = [*hosts, "255.255.255.255", "10.0.0.200"]
        sizes = tw.randint(0, 3000)
        host.add(sender(dest_addresses=targets, message_length=sizes, send_interval=0.05))
    for victim in rng.sample([*hosts, *switches, *(s.interfaces[0] for s in switches)], 6):
        time = rng.uniform(0, 1.5)
        net.at(time, rng.choice([victim.crash, victim.shutdown]))
        net.at(time + rng.uniform(0, 0.3), victim.startup)
    for step in range(1, 11):
        results = net.run(until=step / 10)
        assert results.ledger.balanced
    twin = pickle.loads(pickle.dumps(net))
    for each in (net, twin):
        for host in each.hosts:
            each.at(2, host.shutdown)
        results = each.run(until=4)
        assert (results.ledger.balanced, results.ledger.in_flight) == (True, 0)
        assert set(results.flows["in_flight"]) == {0}
    assert twin.fingerprint == net.fingerprint
