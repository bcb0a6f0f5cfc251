import pickle
import statistics
from pathlib import Path

import pytest

import tickwire as tw

TICTOC = Path(__file__).parents[2] / "examples" / "tictoc" / "omnetpp.ini"

RELAYS = """
simple Relay {
    parameters: int firstValue = default(0); volatile double holdTime @unit(ms) = default(0s);
    gates: input in; output out;
}
module Box {
    gates: input in; output out;
    submodules: inner: Relay;
    connections: in --> { delay = 10ms; } --> inner.in; inner.out --> out;
}
network Net {
    submodules: manager: ScenarioManager; a: Relay { firstValue = 1; } box: Box;
    connections: a.out --> { delay = 1s; } --> box.in; box.out --> { delay = 2s; } --> a.in;
}
"""
RELAY = """
import tickwire as tw

class Relay(tw.Component):
    def on_start(self):
        if self.first_value:
            self.port("out").send(self.first_value)

    def process(self, value, port):
        self.record("heard", value)
        self.after(self.draw(self.hold_time) / 1000, self.port("out").send, value + 1)
"""


def heard(project, ini="", component="box.inner"):
    project.file("relay.py", RELAY)
    net = project.build(f"sim-time-limit = 8s\n{ini}", RELAYS)
    return project.times(net, component, "heard")


def test_gates_become_ports_and_delays_add_up_through_compound_modules(project):
    assert heard(project) == [1.01, 4.02, 7.03]


def test_a_ned_parameter_is_an_attribute_in_its_declared_unit(project):
    assert heard(project, "*.a.holdTime = 0.5s") == [1.01, 4.52]


@pytest.mark.parametrize(
    ("command", "times"),
    [
        ("<set-param t='2' module='a' par='holdTime' value='1s'/>", [1.01, 5.02]),
        ("<disconnect t='2' src-module='a' src-gate='out'/>", [1.01]),
        (
            "<set-channel-param t='2' src-module='a' src-gate='out' par='delay' value='0s'/>",
            [1.01, 3.02, 5.03, 7.04],
        ),
        ("<delete-module t='2' module='box'/>", [1.01]),
    ],
)
def test_a_script_reaches_users_modules(project, command, times):
    assert heard(project, project.script(command)) == times


def test_the_tictoc_example_ends_when_the_ball_drops():
    net = tw.load(TICTOC, "TicToc", settings={"*.toc.reactionTime": "0.5s"})
    net.run(until=1)
    results = pickle.loads(pickle.dumps(net)).run()
    assert results.time == pytest.approx(20 * 0.1 + 10 * 0.5)


def test_a_random_walk_on_a_ring_takes_as_long_as_theory_says():
    series = tw.load(TICTOC, "Mesh", run=0).run().series
    assert statistics.mean(series["value"]) == pytest.approx((3 + 4 + 3) / 3, rel=0.06)


class Greeter(tw.UdpApplication):
    pause = tw.Param("1s", "s", "the time between greetings")

    def on_start(self):
        self.every(self.pause, self.sendmsg, "hello", 90)


def test_an_application_needs_no_ned_file(project):
    ini = '*.a.app[0].typename = "Greeter"\n**.peerAddress = "Net.b"'
    ini += "\n**.peerPort = 7\n**.pause = 4000ms"
    with pytest.warns(UserWarning, match="matches nothing"):
        net = tw.load(project.write(ini), modules=[Greeter])
    assert project.times(net) == project.arrivals(4, 8)


def test_a_ned_type_can_give_a_built_in_model_a_subclass(project):
    project.file(
        "app.ned", "import inet.**; simple My extends UdpSink { @class(Counting); int n = 5; }"
    )
    project.file(
        "app.py",
        "import tickwire as tw\nclass Counting(tw.UdpSink):\n"
        "    def process(self, packet, socket):\n        self.n += 1\n",
    )
    net = project.build('*.b.app[0].typename = "My"')
    net.run()
    assert net["b.app[0]"].n == 5 + 9


def test_only_a_file_that_defines_a_wanted_class_is_imported(project):
    project.file("other.py", "class Other(object): pass\nraise SystemExit")
    assert heard(project)


@pytest.mark.parametrize(
    ("code", "ned", "message"),
    [
        ("", RELAYS, "net.ned:2: the behaviour of Relay is written in C++"),
        ("class Relay(object): pass", RELAYS, "relay.py: the class Relay is not a model"),
        (RELAY + "  oops(", RELAYS, "relay.py:12: "),
        (RELAY, RELAYS.replace("firstValue", "now"), "would hide Relay.now"),
        (RELAY, RELAYS.replace("delay = 2s", "per = 0.1"), "only hosts' links model"),
    ],
)
def test_a_module_that_cannot_be_bound_is_refused(project, code, ned, message):
    project.file("relay.py", code)
    assert message in project.refusal("", ned)
