import pytest
from support import drops, line, series

import tickwire as tw


def burst(**parameters):
    defaults = {"dest_addresses": "server", "dest_port": 9, "message_length": 100}
    timing = {"send_interval": 0.25, "burst_duration": 0.6, "sleep_duration": 1.4}
    return tw.UdpBasicBurst(**{**defaults, **timing, **parameters})


def sent(results):
    return series(results, "client.app[0]", "packet_sent")


@pytest.mark.parametrize(
    ("parameters", "times"),
    [
        ({}, [1, 1.25, 1.5, 3, 3.25, 3.5]),
        ({"burst_duration": 0.5}, [1, 1.25, 2.9, 3.15]),
        ({"burst_duration": 0, "stop_time": 2}, [1, 1.25, 1.5, 1.75]),
        ({"sleep_duration": 0, "stop_time": 2}, [1, 1.25, 1.5, 1.6, 1.85]),
        ({"dest_addresses": "client"}, []),
    ],
)
def test_bursts_and_sleeps_alternate(parameters, times):
    net = line()
    net["client"].add(burst(**parameters))
    assert sent(net.run(until=4.5)) == pytest.approx(times)


@pytest.mark.parametrize(("mode", "changes"), [("once", 0), ("perBurst", 1), ("perSend", 3)])
def test_the_mode_says_when_the_destination_may_change(mode, changes):
    net = line()
    net["client"].add(burst(dest_addresses="server router", choose_dest_addr_mode=mode))
    for name in ("server", "router"):
        net[name].add(tw.UdpSink(local_port=9))
    results = net.run(until=200.9)
    at_server = {round(t * 4) for t in series(results, "server.app[0]", "packet_received")}
    picks = [round(t * 4) in at_server for t in sent(results)]
    places = {n % 3 for n in range(1, len(picks)) if picks[n] != picks[n - 1]}
    assert places == set(range(changes))


def test_late_and_overtaken_datagrams_are_dropped_and_not_received():
    net = line()
    net["client"].add(burst(stop_time=3.6))
    net["server"].add(burst(dest_addresses="", local_port=9, start_time=0, delay_limit="100ms"))
    faults = tw.Faults().delay(1, 0.3, lasting=0.001).delay(3, 0.2, lasting=0.001)
    faults.apply(net)
    results = net.run()
    assert drops(results) == {
        ("server.app[0]", "out of order"): 1,
        ("server.app[0]", "too late"): 1,
    }
    assert results.flows.select("sent", "delivered", "lost").row(0) == (6, 4, 2)


def test_each_client_gets_the_whole_video_and_a_crash_ends_the_streams():
    net = line()
    for name, start in (("client", 1), ("router", 1.1)):
        net[name].add(
            tw.UdpVideoStreamClient(server_address="server", server_port=9, start_time=start)
        )
    net["server"].add(
        tw.UdpVideoStreamServer(local_port=9, video_size=2500, packet_len=1000, send_interval=0.5)
    )
    tw.Faults().crash(2.1, "server").startup(2.2, "server").apply(net)
    results = net.run()
    assert series(results, "client.app[0]", "packet_received", "value") == [1000, 1000, 500]
    assert series(results, "router.app[0]", "packet_received", "value") == [1000, 1000]
