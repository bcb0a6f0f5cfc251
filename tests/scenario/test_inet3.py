import pytest

from tickwire.scenario.inet3 import EARLY_4_NAMES, TYPE_NAMES
from tickwire.scenario.table import rows

NED = """
import inet.networklayer.autorouting.ipv4.IPv4NetworkConfigurator;
import inet.common.lifecycle.LifecycleController;
network Net {
    parameters: int apps = 1; double rate @unit(bps) = 1Mbps;
    submodules:
        configurator: IPv4NetworkConfigurator;
        controller: LifecycleController;
        manager: ScenarioManager;
        a: StandardHost { numUdpApps = apps; }
        b: StandardHost;
        idle: Router;
    connections:
        a.pppg++ <--> { datarate = rate; delay = 1ms; } <--> b.pppg++;
}
"""
TRAFFIC = """
sim-time-limit = 10s
**.numUdpApps = 1
*.a.udpApp[0].typename = "UDPBasicApp"
*.b.udpApp[0].typename = "UDPSink"
**.destAddresses = "b"
**.destPort = 7
*.b.**.localPort = 7
**.messageLength = 90B
**.sendInterval = 1s
"""


def build(project, ini=""):
    return project.build(ini + TRAFFIC, NED)


def test_a_scenario_for_inet_3_runs_under_its_own_names(project):
    assert project.times(build(project), "b.udpApp[0]") == project.arrivals(*range(1, 10))


@pytest.mark.parametrize(
    ("ini", "capacity"),
    [
        ("", 100),
        ("**.frameCapacity = 7", 7),
        ("*.a.ppp[*].queue.frameCapacity = 8\n**.frameCapacity = 7", 8),
        ('**.queueType = ""\n**.frameCapacity = 7', 10_000),
    ],
)
def test_queues_have_inet_3s_names_and_sizes(project, ini, capacity):
    assert build(project, ini)["a.ppp[0]"].queue.packet_capacity == capacity


def test_a_moved_module_is_found_at_its_old_path(project):
    net = build(project, "*.a.networkLayer.ip.timeToLive = 5")
    assert (net["a"].time_to_live, net["b"].time_to_live) == (5, 32)


def test_the_old_script_commands_work(project):
    tell = "<tell t='{}' module='controller' target='b' operation='Node{}Operation'/>"
    change = (
        "<set-channel-attr t='3' src-module='a' src-gate='pppg$o[0]' attr='delay' value='9ms'/>"
    )
    net = build(
        project, project.script(tell.format(0.5, "Crash") + tell.format(7.5, "Start") + change)
    )
    assert project.times(net, "b.udpApp[0]") == project.arrivals(8, 9, trip=0.01)


@pytest.mark.parametrize(
    "line", ["**.procDelay = 1ms", "**.hasOSPF = true", '**.routingTable.routingFile = "a.rt"']
)
def test_an_old_setting_that_is_not_modelled_is_refused(project, line):
    assert "omnetpp.ini:1: " in project.refusal(line + TRAFFIC, NED)


def test_old_names_do_nothing_in_a_scenario_for_inet_4(project):
    net = project.build("**.frameCapacity = 7\n**.numUdpApps = 3")
    assert net["a.ppp[0]"].queue.packet_capacity == 10_000
    assert "That is INET 3's name" in project.notes[1]
    assert "calls it UdpSink" in project.refusal('*.b.app[0].typename = "UDPSink"')


def test_no_old_name_hides_a_new_one():
    assert rows().keys().isdisjoint([*TYPE_NAMES, *EARLY_4_NAMES])


def test_omnetpp_5s_looser_numbers_are_accepted(project):
    net = build(project, "**.messageLength = uniform(90.2B, 90.8B)\n*.a.**.startTime = 0")
    assert project.times(net, "b.udpApp[0]") == project.arrivals(*range(10))


def test_an_inner_type_sees_the_parameters_of_its_network(project):
    inner = "types: channel C extends DatarateChannel { datarate = rate; delay = delay; }"
    ned = NED.replace("submodules:", f"double delay @unit(s) = 1ms; {inner} submodules:")
    net = project.build(TRAFFIC, ned.replace("{ datarate = rate; delay = 1ms; }", "C"))
    assert project.times(net, "b.udpApp[0]") == project.arrivals(*range(1, 10))
