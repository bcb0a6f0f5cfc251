import pickle
import statistics
from itertools import pairwise

import pytest

from tickwire.kernel.distributions import Named


def test_a_loaded_network_is_not_initialized_and_knows_its_time_limit(project):
    net = project.build()
    assert not net["a"].is_up
    assert project.times(net) == project.arrivals(*range(1, 10))
    assert project.notes == []


def test_inets_inner_parameters_reach_our_models(project):
    net = project.build(
        "*.a.ppp[0].ppp.mtu = 1KiB\n*.a.ppp[0].queue.packetCapacity = 3\n"
        "*.a.ipv4.ip.fragmentTimeout = 2min\n*.a.forwarding = true\n**.localPort = -1 + 8\n"
        '**.hasStatus = true\n*.b.status.initialStatus = "DOWN"\n**.stopTime = -1s'
    )
    assert (net["a.ppp[0]"].mtu, net["a.ppp[0]"].queue.packet_capacity) == (1024, 3)
    assert (net["b.ppp[0]"].mtu, net["b.ppp[0]"].queue.packet_capacity) == (4470, 10_000)
    assert (net["a"].fragment_timeout, net["a"].forwarding) == (120, True)
    assert (net["b"].starts_down, net["a.app[0]"].stop_time) == (True, None)


def test_dscp_is_the_upper_six_bits_of_tos(project):
    assert project.build("**.dscp = 46")["a.app[0]"].tos == 0xB8


def test_a_negative_capacity_is_no_limit(project):
    ini = (
        "**.packetCapacity = -1\n**.sendInterval = 1us\n*.a.**.stopTime = 11ms\nsim-time-limit = 1s"
    )
    assert project.build(ini + "\n**.vector-recording = false").run().drops.is_empty()


def test_an_expression_can_use_the_default_start_time(project):
    assert project.times(project.build("*.a.**.stopTime = startTime + 1.5s")) == project.arrivals(
        1, 2
    )


@pytest.mark.parametrize("name", ['"Net.b"', '"b(ipv4)"', 'moduleListByPath("*.b")'])
def test_a_destination_may_be_spelt_as_inet_allows(project, name):
    assert len(project.times(project.build(f"**.destAddresses = {name}"))) == 9


def gaps(project, expression):
    net = project.build(f"**.sendInterval = {expression}")
    return [b - a for a, b in pairwise(project.times(net, "a.app[0]", "packet_sent"))]


@pytest.mark.parametrize(
    ("expression", "mean", "deviation"),
    [
        ("exponential(4ms)", 0.004, 0.004),
        ("uniform(2ms, 0.008s)", 0.005, 0.006 / 12**0.5),
        ("2ms + exponential(2ms)", 0.004, 0.002),
        ("intuniform(2ms, 3ms)", 0.0025, 0.0005),
        ("bernoulli(0.5) == 1 ? 2ms : 6ms", 0.004, 0.002),
    ],
)
def test_a_volatile_parameter_is_drawn_at_each_use(project, expression, mean, deviation):
    drawn = gaps(project, expression)
    assert statistics.mean(drawn) == pytest.approx(mean, rel=0.08)
    assert statistics.stdev(drawn) == pytest.approx(deviation, rel=0.1)


def test_a_plain_distribution_is_drawn_by_the_kernel(project):
    net = project.build("**.sendInterval = exponential(2 * 5ms)")
    assert isinstance(net["a.app[0]"].send_interval, Named)


def test_a_volatile_expression_sees_the_clock(project):
    assert gaps(project, "simTime() < 3s ? 1s : 3s") == [1, 1, 3, 3]


def test_a_random_value_depends_on_the_seed_and_on_no_other_module(project):
    def start(more="", seed=1):
        return project.build(f"{more}\n*.b.**.startTime = uniform(0s, 1s)", seed=seed)["b.app[0]"]

    assert start().start_time == start("*.a.**.startTime = uniform(0s, 1s)").start_time
    assert start().start_time != start(seed=2).start_time


def test_a_running_scenario_pickles(project):
    net = project.build(
        "**.sendInterval = simTime() / 50 + exponential(0.1s)\n*.a.**.vector-recording = false\n"
        + project.script(
            "<disconnect t='8' src-module='a' dest-module='b'/><crash t='9' module='a'/>"
        )
    )
    net.run(until=5)
    copy = pickle.loads(pickle.dumps(net))
    assert copy.run().fingerprint == net.run().fingerprint


@pytest.mark.parametrize(
    ("ini", "message"),
    [
        (
            "**.sendIntervall = 1s",
            "there is no parameter sendIntervall. Did you mean 'sendInterval'",
        ),
        ("**.packetcapacity = 5", "Did you mean 'packetCapacity'?"),
        ("**.sendInterval = 1", "a.app[0].sendInterval: the unit is missing"),
        ("**.sendInterval = exponential(1)", "a.app[0].sendInterval: the unit is missing"),
        ("**.sendInterval = 1sec", "unknown unit 'sec'"),
        ("**.sendInterval = normal(1ms, 1s)\n**.startTime = 0s", "must be 0s or more"),
        ("**.messageLength = exponential(100B)", "Put it in int(...)"),
        ("**.destPort = 70000", "must be 65535 or less"),
        ("**.destAddresses = b", "put it in quotes"),
        ('**.destAddresses = "bb"', "unknown destination 'bb'. Did you mean 'b'?"),
        ('*.b.app[0].typename = "UdpSnik"', "Did you mean 'UdpSink'?"),
        ('*.b.app[0].typename = "Router"', "cannot be a Router"),
        ('**.queue.typename = "GatingPriorityQueue"', "not modelled"),
        ('**.queue.bufferModule = "^.buffer"', "does not model"),
        ("**.hasIpv6 = true", "a.hasIpv6 = true asks for what tickwire does not model"),
        ('*.a.clock.typename = "SettableClock"', "does not model"),
        ('**.routingFile = "a.rt"', "cannot read a.rt"),
        ('*.configurator.config = xml("<config><multicast-route/></config>")', "is not modelled"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused_at_its_line(project, ini, message):
    refusal = project.refusal(ini)
    assert refusal.startswith("omnetpp.ini:1: ")
    assert message in refusal


def test_a_missing_value_points_at_the_likely_misspelling(project):
    ini = '*.b.numApps = 2\n*.b.app[1].typename = "UdpEchoApp"\n*.b.app[1].locPort = 8'
    assert project.refusal(ini) == (
        "omnetpp.ini:2: b.app[1] (UdpEchoApp) needs a value for localPort."
        " Is locPort at omnetpp.ini:3 meant to be localPort?"
    )


def test_harmless_settings_are_accepted_and_mentioned_in_one_line(project):
    ini = '**.crcMode = "computed"\n**.hasIpv4 = true\ncmdenv-autoflush = true\n**.igmp.x = 1'
    assert len(project.times(project.build(ini))) == 9
    assert project.notes == ["accepted, since they cannot change a result: cmdenv-autoflush"]
