import math
import random

import pytest
from wireless_support import LIGHT, UDP_IP, disks, field, on_air, reasons, received, send, stream

import tickwire as tw
from tickwire.net.wireless.modes import MODE_SETS

AIRTIME = (96 + 8 * (1000 + UDP_IP + 16)) / 1e6
WAVELENGTH = LIGHT / 2.412e9


def scalars(**parameters):
    defaults = {"bitrate": "1Mbps", "error_model": False}
    return lambda: {"radio": tw.ScalarRadio(**defaults | parameters), "mac": tw.Mac()}


def test_a_frame_arrives_after_its_airtime_and_the_time_of_flight():
    net = field([0, 200], disks())
    send(net, 0, 1)
    assert net.run().flows["delay_mean"][0] == pytest.approx(AIRTIME + 200 / LIGHT, abs=1e-12)


@pytest.mark.parametrize(("distance", "drops"), [(250, {}), (250.001, {"out of range": 1})])
def test_the_edge_of_the_disk_is_in(distance, drops):
    net = field([0, distance], disks())
    send(net, 0, 1)
    assert reasons(net.run()) == drops


@pytest.mark.parametrize(
    ("radio", "third", "arrivals"),
    [
        ({}, 400, 0),
        ({}, 500, 1),
        ({"interference_range": 300}, 500, 0),
        ({"detection_range": 300}, 500, 1),
        ({"ignore_interference": True}, 400, 1),
    ],
)
def test_an_overlapping_frame_spoils_a_reception_within_the_interference_range(
    radio, third, arrivals
):
    net = field([0, 200, third], disks(radio=radio))
    send(net, 0, 1, at=1)
    send(net, 2, 1, at=1.004)
    assert received(net.run(), 1) == arrivals


@pytest.mark.parametrize(("detection", "is_busy"), [(300, False), (500, True)])
def test_the_medium_is_busy_within_the_detection_range(detection, is_busy):
    net = field([0, 200, 400], disks(radio={"detection_range": detection}))
    send(net, 0, 1)
    net.run(until=1.004)
    assert (net["h2"].radio.is_busy, net["h2"].radio.is_receiving) == (is_busy, False)


def test_two_sends_in_one_handler_go_out_back_to_back():
    class Twice(tw.Application):
        def on_start(self):
            socket = self.open_socket()
            socket.send("a", 1000, "h1", 5000)
            socket.send("b", 1000, "h1", 5000)

    for mac, more in [(tw.Mac, {}), (tw.AckingMac, {"use_ack": False})]:
        net = field([0, 100], disks(mac, **more))
        net["h0"].add(Twice())
        assert received(net.run(), 1) == 2
        assert net.now == pytest.approx(2 * AIRTIME + 100 / LIGHT, abs=1e-12)


@pytest.mark.parametrize(("full_duplex", "drops"), [(True, {}), (False, {"receiver sending": 2})])
def test_only_a_full_duplex_radio_hears_while_it_sends(full_duplex, drops):
    net = field([0, 100], disks(tw.AckingMac, full_duplex=full_duplex, use_ack=False))
    send(net, 0, 1, at=1)
    send(net, 1, 0, at=1.001)
    assert reasons(net.run()) == drops


def test_a_sleeping_radio_hears_nothing():
    net = field([0, 100], disks())
    stream(net, 0, 1, 1, stop_time=3.5)
    net.at(1.5, net["h1"].radio.go_to_sleep)
    net.at(2.5, net["h1"].radio.wake_up)
    results = net.run()
    assert (received(results, 1), reasons(results)) == (2, {"receiver asleep": 1})


@pytest.mark.parametrize("make", [disks(), scalars()])
def test_another_channel_neither_receives_nor_interferes(make):
    net = field([0, 10, 20, 30], make)
    for name in ("h2", "h3"):
        net[name].radio.change(center_frequency="2.462GHz")
    send(net, 0, 1)
    send(net, 2, 3)
    send(net, 0, 3, at=2)
    results = net.run()
    assert [received(results, index) for index in (1, 3)] == [1, 1]


def test_a_range_can_grow_in_mid_run():
    net = field([0, 5000], disks())
    stream(net, 0, 1, 1, stop_time=3.5)
    net.at(1.5, lambda: net["h0"].radio.change(communication_range="6km"))
    assert received(net.run(), 1) == 2


@pytest.mark.parametrize("seed", range(3))
def test_moving_radios_hear_exactly_those_in_range(seed):
    chance, net = random.Random(seed), tw.Network(seed=seed)
    area = {
        f"constraint_area_{end}_{axis}": at
        for axis in "xy"
        for end, at in [("min", 0), ("max", 900)]
    }
    for index in range(25):
        model = tw.RandomWaypointMobility(speed=tw.uniform(0, 90), wait_time=0.5, **area)
        radio = tw.UnitDiskRadio(communication_range=chance.choice([60, 150, 400]))
        host = net.add(f"h{index}", tw.WirelessHost(mobility=model, radio=radio, mac=tw.Mac()))
        host.add(tw.UdpSink(local_port=5000))
    expected = [0] * 25

    def count(source):
        for index, host in enumerate(net.hosts):
            distance = math.dist((host.x, host.y), (source.x, source.y))
            expected[index] += host is not source and distance <= source.radio.communication_range

    for step in range(150):
        source = chance.randrange(25)
        send(net, source, "255.255.255.255", at=step / 10, size=10)
        net.at(step / 10, count, net[f"h{source}"])
    results = net.run()
    assert [received(results, index) for index in range(25)] == expected
    assert sum(expected) > 300


def test_a_transmission_costs_events_only_for_the_radios_in_reach():
    def events(bystanders):
        net = field([0, 100, *[1000 + 300 * index for index in range(bystanders)]], disks())
        send(net, 0, 1)
        net.run(until=0.5)
        before = net.event_count
        net.run()
        return net.event_count - before

    assert events(200) == events(0)


@pytest.mark.parametrize(
    ("loss", "distance"),
    [  # where 20 mW have fallen to -85 dBm, a loss of 98.01 dB
        (tw.FreeSpacePathLoss(), WAVELENGTH / (4 * math.pi) * 10 ** (98.0103 / 20)),
        (tw.FreeSpacePathLoss(system_loss=10), WAVELENGTH / (4 * math.pi) * 10 ** (88.0103 / 20)),
        (tw.TwoRayGroundReflection(), 1.5 * 10 ** (98.0103 / 40)),
        (tw.LogDistancePathLoss(alpha=3, reference_loss=46), 10 ** ((98.0103 - 46) / 30)),
    ],
)
def test_a_scalar_radio_reaches_as_far_as_the_link_budget_says(loss, distance):
    places = [0, distance * 0.999, -distance * 1.001]
    net = field(places, scalars(), medium=tw.RadioMedium(path_loss=loss))
    send(net, 0, "255.255.255.255")
    results = net.run()
    assert [received(results, index) for index in (1, 2)] == [1, 0]
    assert net["h0"].radio.typical_range() == pytest.approx(distance, rel=1e-4)


def test_antenna_gains_add_to_the_budget_at_both_ends():
    net = field([0], scalars(antenna_gain="10dB"))
    net.initialize()
    free_space = WAVELENGTH / (4 * math.pi) * 10 ** (118.0103 / 20)
    assert net["h0"].radio.typical_range() == pytest.approx(free_space, rel=1e-4)


@pytest.mark.parametrize(("interferers", "arrivals"), [(1, 1), (2, 0)])
def test_interference_adds_up(interferers, arrivals):
    # Each is 6 dB below the signal, and the threshold is 4 dB.
    net = field([0, 100, (0, 200), (0, -200)], scalars())
    send(net, 1, 0)
    for index in range(interferers):
        send(net, 2 + index, 0, at=1.002 + 0.002 * index)
    assert received(net.run(), 0) == arrivals


def test_noise_limits_the_range():
    net = field([0, 200, 400], scalars(), medium=tw.RadioMedium(background_noise="-80dBm"))
    send(net, 0, 1)  # arrives with -73.1 dBm
    send(net, 0, 2, at=2)  # with -79.1 dBm
    assert reasons(net.run()) == {"bit error": 1}


def test_shadowing_delivers_by_the_normal_distribution():
    median_range = WAVELENGTH / (4 * math.pi) * 10 ** (98.0103 / 20)
    medium = tw.RadioMedium(path_loss=tw.LogNormalShadowing(sigma=6))
    net = field([0, median_range * 10 ** (6 / 20)], scalars(), medium=medium)
    stream(net, 0, 1, 0.01, stop_time=20.001)
    assert received(net.run(), 1) / 2000 == pytest.approx(0.1587, abs=0.025)  # Q(1)


def test_frames_are_lost_at_the_bit_error_rate_of_bpsk():
    power = 0.02 * (WAVELENGTH / (4 * math.pi * 100)) ** 2
    noise = 10 * math.log10(power / 7 * 1000)  # an Eb/N0 of 7
    medium = tw.RadioMedium(background_noise=noise)
    net = field([0, 100], scalars(error_model=True, bandwidth="1MHz"), medium=medium)
    stream(net, 0, 1, 0.01, stop_time=20.001)
    expected = (1 - math.erfc(math.sqrt(7)) / 2) ** (AIRTIME * 1e6)
    assert 0.3 < expected < 0.7
    assert received(net.run(), 1) / 2000 == pytest.approx(expected, abs=0.035)


@pytest.mark.parametrize(
    ("megabits", "decibels", "chance"),
    [  # what ns-3 3.37's NistErrorRateModel gives for 1,000 bytes
        (6, 3.5, 0.701434),
        (9, 6.3, 0.643784),
        (12, 6.5, 0.692513),
        (18, 9.3, 0.634182),
        (24, 13, 0.702569),
        (36, 16, 0.620957),
        (48, 20.7, 0.580079),
        (54, 22, 0.639888),
        (1, -4, 0.533341),
        (2, 1, 0.770221),
        (5.5, 3.5, 0.735502),
        (11, 6.5, 0.730518),
    ],
)
def test_the_error_model_of_802_11_agrees_with_ns3(megabits, decibels, chance):
    mode = next(mode for mode in MODE_SETS["g(mixed)"].modes if mode.bitrate == megabits * 1e6)
    ours = tw.ErrorModel().success_rate(10 ** (decibels / 10), mode, 1000, 22e6)
    assert ours == pytest.approx(chance, abs=0.02 if mode.modulation.startswith("CCK") else 1e-6)


def test_a_users_path_loss_and_error_model_are_used():
    class Cliff(tw.PathLoss):
        def gain(self, distance, wavelength, heights):
            return 1e-3 if distance < 50 else 0.0

    class ShortOnly(tw.ErrorModel):
        def success_rate(self, snir, mode, size, bandwidth):
            return 1.0 if size < 500 else 0.0

    make = scalars(error_model=ShortOnly())
    net = field([0, 49, 51], make, medium=tw.RadioMedium(path_loss=Cliff()))
    send(net, 0, 1, at=1, size=100)
    send(net, 0, 1, at=2, size=1000)
    send(net, 0, 2, at=3, size=100)
    assert reasons(net.run()) == {"bit error": 1, "out of range": 1}


def test_static_routes_by_error_rate_follow_the_ranges():
    net = field([0, 200, 400, 600], disks(), tw.AdhocHost)
    net.route_by("error_rate")
    send(net, 0, 3)
    assert [name for name, *_ in on_air(net, 2)] == ["h0", "h1", "h2"]


def test_two_media_keep_apart():
    net = tw.Network(seed=1)
    for name in ("red", "blue"):
        net.add(name, tw.RadioMedium())
    for index, name in enumerate(["red", "red", "blue", "blue"]):
        host = tw.WirelessHost(radio=tw.UnitDiskRadio(medium=name), mac=tw.Mac())
        net.add(f"h{index}", host).add(tw.UdpSink(local_port=5000))
    send(net, 0, 1)
    send(net, 2, 3)
    assert net.run().flows["delivered"].to_list() == [1, 1]


def add(net, name, **keywords):
    return net.add(name, tw.WirelessHost(**keywords))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda n: [add(n, "a"), add(n, "b", radio=tw.UnitDiskRadio())], "on the same medium"),
        (lambda n: [add(n, "a"), n.add("air", tw.RadioMedium())], "before the hosts"),
        (lambda n: add(n, "a", radio=tw.UnitDiskRadio), "must be an instance of Radio"),
        (lambda n: add(n, "a", x=1, mobility=tw.LinearMobility()), "either x and y or"),
        (lambda n: add(n, "a", ssid="lab"), "no access point"),
        (lambda n: n.host("a").add_interface(tw.WirelessInterface()), "has no position"),
        (lambda n: tw.RadioMedium(path_loss="two ray"), "instance of PathLoss"),
        (lambda n: tw.ScalarRadio(modulation="QAM16"), "Did you mean 'QAM-16'"),
        (lambda n: tw.Ieee80211Mac(op_mode="b", bitrate="54Mbps"), "Use 1, 2, 5.5, 11Mbps"),
        (lambda n: tw.Ieee80211Mac(op_mode="n"), "not modelled"),
    ],
)
def test_mistakes_are_refused(build, message):
    net = tw.Network()
    with pytest.raises(tw.InputError, match=message):
        build(net)
        net.initialize()
