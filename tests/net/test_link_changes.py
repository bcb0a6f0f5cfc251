import math
import pickle

import pytest
from support import OVERHEAD, sender

import tickwire as tw


class Sink(tw.UdpApplication):
    local_port = 5000

    def __init__(self):
        super().__init__()
        self.times = []

    def on_datagram(self, address, port, content):
        self.times.append(self.now)


def pair(**parameters):
    """A datagram leaves each second from 1 s on, and takes 1 ms to send."""
    net = tw.Network(seed=1)
    link = net.link(net.host("client"), net.host("server"), **{"rate": "1Mbps"} | parameters)
    net["client"].add(sender(message_length=125 - OVERHEAD))
    return net, link, net["server"].add(Sink())


@pytest.mark.parametrize("how", ["rate", "interface", "host"])
def test_frames_wait_in_the_queue_while_a_link_stands_still(how):
    net, link, sink = pair(queue=tw.DropTailQueue(packet_capacity=2))
    if how == "rate":
        net.at(1.0005, lambda: link.change(rate=0))
        net.at(4.5, lambda: link.change(rate="1Mbps"))
    else:
        net.at(1.0005, net["client.ppp[0]" if how == "interface" else "client"].stop)
        net.at(1.5, net["client.app[0]"].resume)
        net.at(4.5, net["client"].resume)
    results = net.run(until=5.5)
    assert sink.times == pytest.approx([1.001, 4.501, 4.502, 5.001])
    assert results.drops["reason", "count"].rows() == [("queue full", 1)]


def test_a_stopped_radio_interface_sends_nothing_until_it_resumes():
    net = tw.Network(seed=1)
    net.add("client", tw.WirelessHost(x=0, arp=tw.GlobalArp())).add(sender())
    sink = net.add("server", tw.WirelessHost(x=10)).add(Sink())
    net.at(0.5, net["client"].wlan.stop)
    net.at(2.5, net["client"].wlan.resume)
    net.run(until=2.9)
    assert sink.times == pytest.approx([2.5, 2.5], abs=0.02)


def test_a_link_that_is_built_without_a_rate_takes_no_time():
    for rate in (0, math.inf):
        net, link, sink = pair(rate=rate)
        link.change(delay=0.25)
        net.run(until=1.5)
        assert (link.rate, sink.times) == (math.inf, [1.25])


@pytest.mark.parametrize(
    ("name", "value", "times"),
    [
        ("delay", "0.3s", [1.001, 2.301]),
        ("rate", "10kbps", [1.001, 2.1]),
        ("rate", 0, [1.001]),
        ("packet_error_rate", 1, [1.001]),
        ("bit_error_rate", 0.5, [1.001]),
    ],
)
def test_assigning_to_a_link_changes_it(name, value, times):
    net, _, _ = pair()
    net.run(until=1.5)
    net = pickle.loads(pickle.dumps(net))
    setattr(net.links[0], name, value)
    net.run(until=2.9)
    assert net["server.app[0]"].times == pytest.approx(times)


@pytest.mark.parametrize("name", ["dealy", "mtu", "queue", "is_cut", "a", "channels"])
def test_a_link_refuses_any_other_assignment(name):
    with pytest.raises(tw.InputError, match="no such parameter"):
        setattr(pair()[1], name, 1)


def test_a_link_has_a_value_only_if_its_directions_agree():
    link = pair(delay="2ms")[1]
    link.delay *= 2
    assert link.delay == 0.004
    link.channels[0].change(delay=1)
    with pytest.raises(tw.InputError, match="differs between its directions"):
        link.delay *= 2


@pytest.mark.parametrize("mac", [tw.Mac, tw.AckingMac, tw.CsmaCaMac, tw.Ieee80211Mac])
def test_a_wireless_host_shuts_down_with_its_connections_open(mac):
    net = tw.Network(seed=1)
    a, b = (net.add(name, tw.WirelessHost(x=x, mac=mac())) for name, x in [("a", 0), ("b", 10)])
    a.add(tw.TcpBulkApp(connect_address="b"))
    b.add(tw.TcpSinkApp())
    net.at(0.05, a.shutdown)
    assert net.run(until=0.1).ledger.balanced


def test_a_reset_drops_the_frames_on_an_inner_cable():
    net = tw.Network(seed=1)
    site = net.add("site", tw.Component())
    client, server = (site.add_part(name, tw.Host()) for name in ("client", "server"))
    net.link(client, server, rate=math.inf, delay=0.5)
    client.add(sender(dest_addresses="site.server"))
    sink = server.add(Sink())
    net.run(until=1.25)
    site.reset()
    site.startup()
    results = net.run(until=1.9)
    assert results.drops["reason", "count"].rows() == [("component reset", 1)]
    assert sink.times == [1.75] and results.ledger.balanced
