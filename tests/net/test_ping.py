import pytest
from support import drops, line, line_delay, series

import tickwire as tw


class Watcher(tw.PingApp):
    def on_start(self):
        self.log = []

    def on_reply(self, source, sequence, round_trip_time):
        self.log.append((source.name, sequence, round(self.now - round_trip_time, 9)))

    def on_unreachable(self, error):
        self.log.append((error.reporter, error.reason))


def ping(net, until, **parameters):
    app = net["client"].add(Watcher(**{"dest_addr": "server", "start_time": 0, **parameters}))
    return app, net.run(until=until)


@pytest.mark.parametrize("size", [0, 56, 4000])
def test_the_round_trip_is_twice_that_of_a_datagram_of_the_same_size(size):
    app, results = ping(line(), 0.9, packet_size=size)
    assert series(results, app.path, "rtt", "value") == pytest.approx([2 * line_delay(size)])
    assert results.flows["delay_mean"][0] == pytest.approx(2 * line_delay(size))


@pytest.mark.parametrize("continuous", [False, True])
def test_it_takes_destinations_in_turn_and_sleeps_between_them(continuous):
    app, _ = ping(
        line(), 5.5, dest_addr="router server", count=2, sleep_duration=0.5, continuous=continuous
    )
    once = [("router", 0, 0), ("router", 1, 1), ("server", 2, 2.5), ("server", 3, 3.5)]
    assert app.log == once + [("router", 4, 5)] * continuous


def test_a_star_means_every_interface_and_none_is_pinged_at_the_stop_time():
    app, _ = ping(line(), 9, dest_addr="*", count=1, stop_time=3)
    assert [name for name, _, _ in app.log] == ["client", "router", "router"]


def test_a_short_hop_limit_shows_the_router():
    app, results = ping(line(), 0.5, hop_limit=1)
    assert app.log == [("router", "time to live exceeded")]
    assert results.flows["lost"][0] == 1


def test_a_reply_to_an_earlier_life_is_dropped():
    net = line()
    net.at("5ms", net["client"].crash)
    net.at("6ms", net["client"].startup)
    app, results = ping(net, 0.5)
    assert app.log == [("server", 0, 0.006)]
    assert drops(results) == {(app.path, "application down"): 1}


def test_every_host_answers_a_broadcast():
    net = tw.Network()
    net.link(net.host("client"), net.star(3, rate="1Gbps").center, rate="1Gbps")
    app, results = ping(net, 0.5, dest_addr="255.255.255.255")
    assert sorted(name for name, _, _ in app.log) == ["host[0]", "host[1]", "host[2]"]
    assert len(series(results, app.path, "rtt")) == 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"dest_addr": "sever"}, "dest_addr: unknown destination 'sever'. Did you mean 'server'"),
        ({"src_addr": "router"}, "src_addr: 10.0.0.2 is not an address of client"),
        ({"start_time": 2, "stop_time": 1}, "before the start time"),
        ({"send_interval": tw.uniform(-2, -1)}, "send_interval: must be 0s or more"),
    ],
)
def test_a_wrong_setting_is_refused(parameters, message):
    with pytest.raises(tw.InputError, match=message):
        ping(line(), 1, **parameters)
