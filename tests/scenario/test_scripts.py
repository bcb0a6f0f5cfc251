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


def plug(time, a, b):
    ends = f"t='{time}' src-module='{a}' src-gate='pppg[0]' dest-module='{b}' dest-gate='pppg[0]'"
    channel = "<param name='datarate' value='1Mbps'/><param name='delay' value='1ms'/>"
    return f"<connect {ends} channel-type='ned.DatarateChannel'>{channel}</connect>"


LATECOMERS = """
*.late[*].numPppInterfaces = 1
*.late[*].numApps = 1
*.late[0].app[0].typename = "UdpSink"
*.late[0].app[0].localPort = 7
*.late[1].app[0].typename = "UdpBasicApp"
*.late[1].app[0].destAddresses = "10.0.0.5"
*.late[1].app[0].destPort = 7
*.late[1].app[0].messageLength = 90B
*.late[1].app[0].sendInterval = 1s
*.late[1].app[0].startTime = 4s
"""


def test_created_hosts_can_be_linked_and_deleted(project):
    create = "<create-module t='3' type='inet.node.inet.StandardHost' parent='.' submodule='late'"
    commands = f"{create} vector='true'/>{create}/>" + plug(3, "late[0]", "late[1]")
    net = project.build(
        project.script(commands + "<delete-module t='6.5' module='late[1]'/>") + LATECOMERS
    )
    net.run(until=2)
    assert "late[0]" not in net
    net = pickle.loads(pickle.dumps(net))
    assert project.times(net, "late[0].app[0]") == project.arrivals(4, 5, 6)
    assert net.results().scalar("late[1].app[0]", "packet_sent:count") == 3
    assert project.notes == []


def test_a_deleted_modules_name_is_free_again(project):
    commands = (
        "<delete-module t='2.5' module='b'/>"
        "<create-module t='5' type='StandardHost' parent='.' submodule='b'/>"
    )
    net = project.build(project.script(commands))
    first = net["b"]
    assert project.times(net) == project.arrivals(1, 2)
    assert net["b"] is not first and net["b.app[0]"].is_up
