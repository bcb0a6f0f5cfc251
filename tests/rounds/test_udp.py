import copy

import pytest
from support import OVERHEAD, drops

import tickwire as tw


class Flood(tw.Node):
    heard = None

    def on_clock(self):
        if self.id == 0 and self.round == 0:
            self.heard = 0
            self.send_all()

    def on_message(self, message):
        if self.heard is None:
            self.heard = self.round
            self.send_all()


def over_a_star(count, node_class=Flood, engine=tw.UdpEngine, shape="line", **link):
    net = tw.Network(seed=1)
    router, hosts = net.router("router"), [net.host(f"host{number}") for number in range(count)]
    for host in hosts:
        net.link(host, router, **{"rate": "1Mbps", "delay": "1ms", **link})
    topology = tw.Topology(sim=net.sim, round_duration="10ms", engine=engine(hosts))
    return net, topology, getattr(topology, f"add_{shape}")(count, node_class)


@pytest.mark.parametrize(("delay", "rounds_a_hop"), [("1ms", 1), ("4ms", 2), ("12ms", 3)])
def test_a_message_is_delivered_in_the_first_round_after_its_datagram(delay, rounds_a_hop):
    _, topology, nodes = over_a_star(4, delay=delay)
    results = topology.run(until_quiet=True)
    assert [node.heard for node in nodes] == [0, *(rounds_a_hop * hops for hops in (1, 2, 3))]
    assert results.ledger == (6, 6, 0, 0) and topology.messages_received == 6
    least = 2 * ((100 + OVERHEAD) * 8 / 1e6 + int(delay[:-2]) / 1e3)
    assert results.flows["delay_mean"].min() == pytest.approx(least)


def test_a_full_queue_loses_messages():
    _, topology, nodes = over_a_star(
        9, tw.Node, shape="complete", queue=tw.DropTailQueue(packet_capacity=3)
    )
    topology.at(0.005, nodes[0].send_all)
    results = topology.run(rounds=5)
    assert (topology.messages_sent, topology.messages_received) == (8, 4)
    assert results.ledger == (8, 4, 4, 0)


def test_a_node_goes_down_and_up_with_its_host():
    net, topology, nodes = over_a_star(3)
    net.at("5ms", net["host2"].crash)
    results = topology.run(rounds=5)
    assert (nodes[2].is_up, nodes[2].heard, results.ledger.dropped) == (False, None, 1)
    net["host2"].startup()
    nodes[1].send(nodes[2])
    assert topology.run(until_quiet=True).ledger.balanced and nodes[2].heard == 6


def test_datagrams_from_before_a_restart_are_discarded():
    _, topology, nodes = over_a_star(2, tw.Node, delay="20ms")
    topology.at(0, nodes[0].send_all)
    topology.run(rounds=2)
    topology.restart()
    results = topology.run(rounds=9)
    assert drops(results) == {("host1.topology_endpoint", "topology restarted"): 1}
    assert results.ledger == (1, 0, 1, 0)


class Sized(tw.UdpEngine):
    def size_of(self, message):
        return "1000B"


def test_a_copy_in_mid_run_goes_on_alike():
    _, topology, _ = over_a_star(5, engine=Sized)
    topology.run(rounds=3)
    twin = copy.deepcopy(topology)
    assert twin.run(rounds=9).fingerprint == topology.run(rounds=9).fingerprint
    assert twin.node(1).heard == 2 and twin.node(4).heard is not None


def test_a_broadcast_is_one_datagram_for_all_on_the_segment():
    net = tw.Network()
    switch, hosts = net.switch("switch"), [net.host(f"host{number}") for number in range(4)]
    for host in hosts:
        net.link(host, switch, rate="100Mbps")
    topology = tw.Topology(sim=net.sim, engine=tw.UdpEngine(hosts, broadcast=True))
    nodes = topology.add_complete(4, Flood)
    results = topology.run(until_quiet=True)
    assert [node.messages_received for node in nodes] == [3] * 4 and results.ledger.balanced
    assert results.scalar("host0.topology_endpoint", "packet_sent:count") == 1


@pytest.mark.parametrize("broadcast", [False, True])
def test_the_same_nodes_flood_over_radios_and_move_with_their_hosts(broadcast):
    net = tw.Network(seed=1)
    models = [tw.StationaryMobility(initial_x=80 * number, initial_y=0) for number in range(4)]
    models.append(
        tw.LinearMobility(initial_x=400, initial_y=0, speed=100, initial_movement_heading=180)
    )
    hosts = [
        net.add(
            f"host{number}",
            tw.WirelessHost(
                mobility=model,
                radio=tw.UnitDiskRadio(communication_range=100),
                mac=tw.Ieee80211Mac(),
            ),
        )
        for number, model in enumerate(models)
    ]
    engine = tw.UdpEngine(hosts, broadcast=broadcast)
    topology = tw.Topology(sim=net.sim, round_duration=0.25, engine=engine)
    nodes = topology.add_random(5, Flood)
    assert topology.run(rounds=5).ledger.balanced
    assert [node.heard for node in nodes] == [0, 1, 2, 3, 4]
    assert [node.x for node in nodes] == [0, 80, 160, 240, 300]


def test_what_waits_out_its_jitter_is_lost_with_its_host():
    net, topology, _ = over_a_star(2, engine=lambda hosts: tw.UdpEngine(hosts, jitter="5ms"))
    assert topology.run(rounds=1).ledger == (1, 0, 0, 1)
    net["host0"].crash()
    assert topology.run(rounds=3).ledger == (1, 0, 1, 0)


def test_what_cannot_be_carried_is_refused():
    net, topology, nodes = over_a_star(2)
    with pytest.raises(tw.InputError, match=r"sim=network\.sim"):
        tw.Topology(engine=tw.UdpEngine(net.hosts))
    with pytest.raises(tw.InputError, match="the network's to decide"):
        tw.UdpEngine(net.hosts, loss=0.1)
    topology.add_link(nodes[0], topology.add_node())
    with pytest.raises(tw.InputError, match=r"node\[2\] has no host"):
        topology.run(rounds=1)
