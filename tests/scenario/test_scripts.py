import pickle

import pytest


def change(time, name, value, gate="pppg[0]"):
    ends = f"src-module='a' src-gate='{gate}'"
    return f"<set-channel-param t='{time}' {ends} par='{name}' value='{value}'/>"


@pytest.mark.parametrize(
    "commands",
    [
        "<stop t='2.5' module='b'/><start t='7500ms' module='Net.b'/>",
        "<startup t='7.5s' module='^.b.app[0]'/><at t='2.5'><crash module='b.app[0]'/></at>",
        "<initiate t='2.5' module='a.ppp[0]' operation='stop'/><start t='7.5' module='a.ppp[0]'/>",
        change(2.5, "disabled", "true") + change(7.5, "disabled", "false"),
        change(2.5, "per", "1") + change(7.5, "per", "0"),
    ],
)
def test_a_script_makes_an_outage(project, commands):
    assert project.times(project.build(project.script(commands))) == project.arrivals(1, 2, 8, 9)


def test_a_script_changes_one_direction_or_both(project):
    net = project.build(
        project.script(change(1, "delay", "5ms", "pppg$o[0]") + change(2, "ber", "1e-9"))
    )
    net.run()
    settings = [(channel.delay, channel.bit_error_rate) for channel in net.links[0].channels]
    assert settings == [(0.005, 1e-9), (0.001, 1e-9)]


def test_a_datarate_of_zero_takes_no_time_as_in_inet(project):
    net = project.build(project.script(change(0.5, "datarate", "0bps")))
    assert project.times(net) == project.arrivals(*range(1, 10), trip=0.001)


def test_a_reconnected_link_has_the_new_channel(project):
    ends = "src-module='a' src-gate='pppg[0]'"
    commands = (
        f"<disconnect t='0.5' {ends}/><connect t='7.5' {ends} dest-module='b' dest-gate='pppg[0]'"
        " channel-type='ned.DatarateChannel'><param name='datarate' value='100kbps'/></connect>"
    )
    assert project.times(project.build(project.script(commands))) == project.arrivals(
        8, 9, trip=0.01
    )


def test_a_disabled_channel_carries_nothing(project):
    assert project.times(project.build("**.channel.disabled = true")) == []


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("<bind-fec t='1' module='a'/>", "does not model this command"),
        ("<set-param t='1' module='a.app[0]' par='sendIntervall' value='1s'/>", "'sendInterval'?"),
        ("<set-param t='1' module='a.app[0]' par='localPort' value='1'/>", "only once"),
        ("<set-param t='1' module='a.app[0]' par='sendInterval' value='1'/>", "unit is missing"),
        ("<delete-module t='1' module='b'/><crash t='2' module='b'/>", "no host"),
        ("<create-module t='1' type='Router' parent='.' submodule='a'/>", "a submodule a already"),
        ("<crash module='a'/>", "the attribute t is missing"),
        ("<crash t='-1' module='a'/>", "zero or more"),
        ("<crash t='1' modul='a'/>", "Did you mean 'module'?"),
        ("<crash t='1' module='a.app[1]'/>", "no host, application or interface 'a.app[1]'"),
        ("<crash t='1' module='a'></shutdown>", "invalid XML"),
        (change(1, "dealy", "1s"), "Did you mean 'delay'?"),
        (change(1, "delay", "1"), "the unit is missing"),
        (change(1, "datarate", "-1bps"), "must be 0bps or more"),
        (change(1, "delay", "1s", "pppg[1]"), "a has no gate pppg[1]"),
        (
            "<disconnect t='1' src-module='a' dest-module='b'/>" * 2,
            "0 connections lead from a to b at 1s",
        ),
    ],
)
def test_a_bad_script_is_refused_before_the_run(project, command, message):
    project.file("s.xml", f"<scenario>\n{command}\n</scenario>")
    refusal = project.refusal('*.manager.script = xmldoc("s.xml")')
    assert refusal.startswith("s.xml:2: ")
    assert message in refusal


@pytest.mark.parametrize("setting", ["value='3s'", "expr='2 * 1500ms'", "expr='uniform(3s, 3s)'"])
def test_set_param_changes_a_volatile_parameter(project, setting):
    net = project.build(
        project.script(f"<set-param t='2.5' module='a.app[0]' par='sendInterval' {setting}/>")
    )
    assert project.times(net) == project.arrivals(1, 2, 3, 6, 9)


LATECOMERS = """
sim-time-limit = 10s
**.configurator.typename = "HostAutoConfigurator"
**.interfaces = "wlan0"
**.wlan[0].typename = "AckingWirelessInterface"
**.bitrate = 1Mbps
**.communicationRange = 10m
**.initFromDisplayString = false
**.initial? = 0m
**.numApps = 1
*.sink.app[0].typename = "UdpSink"
*.sink.app[0].localPort = 7
**.app[0].typename = "UdpBasicApp"
**.destAddresses = "sink"
**.destPort = 7
**.messageLength = 90B
**.sendInterval = 2s
**.startTime = 0s
"""


def test_hosts_come_and_go_in_mid_run(project):
    ned = "import inet.**; network Net { submodules: manager: ScenarioManager;"
    ned += " radioMedium: UnitDiskRadioMedium; sink: AdhocHost; }"
    create = "create-module type='inet.node.inet.AdhocHost' parent='.' submodule='late'"
    commands = f"<{create} t='3' vector='true'/><{create} t='6'/>"
    commands += "<delete-module t='5.5' module='late[0]'/>"
    net = project.build(project.script(commands) + LATECOMERS, ned)
    net.run(until=2)
    assert "late[0]" not in net
    net = pickle.loads(pickle.dumps(net))
    assert project.times(net, "sink.app[0]") == pytest.approx([3, 5, 6, 8], abs=0.01)
    assert net.results().scalar("late[0].app[0]", "packet_sent:count") == 2


def test_a_cable_can_move_to_another_port(project):
    ned = """import inet.**; network Net {
        submodules: manager: ScenarioManager; configurator: Ipv4NetworkConfigurator;
            a: StandardHost; b: StandardHost; s: EthernetSwitch { gates: ethg[3]; }
        connections allowunconnected:
            a.ethg++ <--> Eth1G <--> s.ethg[0]; b.ethg++ <--> Eth1G <--> s.ethg[1]; }"""
    ends = "src-module='a' src-gate='ethg[0]'"
    commands = (
        f"<disconnect t='2.5' {ends}/><connect t='7.5' {ends} dest-module='s' dest-gate='ethg[2]'"
        " channel-type='Eth1G'><param name='length' value='20000km'/></connect>"
    )
    net = project.build(project.script(commands) + project.traffic, ned)
    assert project.times(net) == pytest.approx([1, 2, 8.1, 9.1], abs=0.001)


def test_a_deleted_modules_name_is_free_again(project):
    commands = (
        "<delete-module t='2.5' module='b'/>"
        "<create-module t='5' type='StandardHost' parent='.' submodule='b'/>"
    )
    net = project.build(project.script(commands))
    first = net["b"]
    assert project.times(net) == project.arrivals(1, 2)
    assert net["b"] is not first and net["b.app[0]"].is_up
