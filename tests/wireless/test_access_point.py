import pytest
from wireless_support import on_air, received, send

import tickwire as tw


def office(stations, access_points=(0,), ssids=None):
    """The wired server "h0" on a switch, access points on that, and stations from "h1" on."""
    net = tw.Network(seed=1)
    switch = net.switch("switch")
    net.link(net.host("h0"), switch, rate="100Mbps")
    for index, x in enumerate(stations, 1):
        net.add(f"h{index}", tw.WirelessHost(x=x, ssid="lab", radio=tw.UnitDiskRadio()))
    for index, x in enumerate(access_points):
        ssid = ssids[index] if ssids else "lab"
        access_point = net.add(
            f"ap{index}", tw.AccessPoint(x=x, ssid=ssid, radio=tw.UnitDiskRadio())
        )
        net.link(access_point, switch, rate="100Mbps")
    for host in net.hosts:
        host.add(tw.UdpSink(local_port=5000))
    return net


def test_stations_and_a_wired_host_share_a_subnet_and_reach_each_other():
    net = office([200, -200])
    for at, (source, destination) in enumerate([(0, 1), (1, 0), (1, 2), (2, 1)], 1):
        send(net, source, destination, at=at)
    results = net.run()
    assert results.flows["delivered"].to_list() == [1] * 4
    assert len({str(host.linked[0].subnet) for host in net.hosts}) == 1
    assert results.ledger.balanced and results.ledger.in_flight == 0


def test_even_neighbours_talk_through_the_access_point():
    net = office([10, 20])
    net["h1"].change(arp=tw.GlobalArp())
    send(net, 1, 2)
    assert [name for name, kind, *_ in on_air(net, 2) if kind == "data"] == ["h1", "ap0"]


def test_a_stations_broadcast_reaches_everybody_else_once():
    net = office([10, 20, -200, 210], access_points=(0, 220))
    send(net, 1, "255.255.255.255")
    net["ap1"].radio.change(center_frequency="2.462GHz")
    net["h4"].radio.change(center_frequency="2.462GHz")
    results = net.run()
    assert [received(results, index) for index in range(5)] == [1, 0, 1, 1, 1]


def test_each_station_joins_the_nearest_access_point():
    net = office([100, 900], access_points=(0, 1000))
    send(net, 1, 2)
    assert received(net.run(), 2) == 1
    assert [net[name].wlan.access_point.owner.name for name in ("h1", "h2")] == ["ap0", "ap1"]


def test_nothing_passes_while_the_access_point_is_down():
    net = office([10, 20])
    for at in (1, 3, 5):
        send(net, 1, 2, at=at)
    net.at(2, net["ap0"].crash)
    net.at(4, net["ap0"].startup)
    assert net.run().flows["delivered"].to_list() == [1, 0, 1]


def test_access_points_of_one_ssid_must_share_a_lan():
    net = office([10])
    net.add("rogue", tw.AccessPoint(ssid="lab", radio=tw.UnitDiskRadio()))
    with pytest.raises(tw.InputError, match="on another LAN"):
        net.initialize()
