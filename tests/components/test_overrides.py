"""What a subclass or an object is given in vain is refused, with the right name."""

from dataclasses import dataclass
from functools import partial

import pytest

import tickwire as tw


def defined(base, body):
    space = {"tw": tw}
    exec(f"class Mine(tw.{base}):\n    {body}", space)
    return space["Mine"]


@pytest.mark.parametrize(
    ("base", "body", "message"),
    [
        ("Component", "def on_start(self): yield self.sleep(1)", "on_start is a generator"),
        ("Node", "async def on_clock(self): yield", "on_clock is a generator"),
        ("DropTailQueue", "def enqueue(self, packet): yield", "enqueue is a generator"),
        ("UdpApplication", "def onDatagram(self, a, p, c): pass", "Name it on_datagram"),
        ("UdpApplication", "def on_datagrams(self, a, p, c): pass", "Name it on_datagram"),
        ("UdpApplication", "def on_message(self, message): pass", "hooks of Udp.* on_datagram"),
        ("Component", "def on_clock(self): pass", "hooks of Component are on_start"),
        ("Component", "def handleMessage(self, message): pass", "is not a hook"),
        ("Component", "def initialise(self, stage): pass", "Name it initialize"),
        ("Node", "def onPreClock(self): pass", "Name it pre_clock"),
        ("NewReno", "def onAck(self, feedback): pass", "Name it on_ack"),
        ("LegMobility", "def nextLeg(self): pass", "Name it next_leg"),
        ("Node", "comunication_range = 5", "Did you mean 'communication_range'"),
        ("Component", "def on_start(self): self.name = 'a'", "name: that name is taken"),
        ("Component", "def on_start(self): self.stop = False", "stop: that name is taken"),
        ("Component", "def on_start(self): self._scope = 1", "that name is taken"),
        ("Application", "def on_start(self): self.host = 'b'", "host: that name is taken"),
        ("Node", "neighbors = ()", "that name is taken by Node"),
        ("Component", "now = tw.Param(1)", "that name is taken"),
        ("NewReno", "pacing_rate = 0.0", "that name is taken"),
        ("NewReno", "cwnd = property(lambda self: 1)", "that name is taken"),
        ("Mobility", "x = 0.0", "that name is taken by Mobility"),
        ("Node", "color = property(lambda self: 'red')", "taken by a parameter"),
    ],
)
def test_a_mistake_in_a_class_is_refused_by_name(base, body, message):
    with pytest.raises(tw.InputError, match=message):
        defined(base, body)()


@pytest.mark.parametrize(
    "body",
    [
        "def on_start(self): self.after(1, self.on_timeout)\n    def on_timeout(self): pass",
        "def on_start(self): getattr(self, 'on_' + 'ping')()\n    def on_ping(self): pass",
        "def on_start(self): self.x, self.z, self.color, self.state = 1, 2, 'red', 0",
        "def on_start(self): list(self.peers())\n    def peers(self): yield from self.neighbors",
        "def on_start(self): self.port, self.parent, self.distance = 1, None, 0",
    ],
)
def test_a_helper_that_is_used_and_a_field_of_ones_own_are_left_alone(body):
    topology = tw.Topology()
    node = topology.add_node(defined("Node", body)())
    topology.run(rounds=3)
    assert node.rounds_up == 3


def test_a_generator_is_refused_wherever_it_would_be_run():
    def job():
        yield

    for start in (lambda c: c.after(1, job), lambda c: c.spawn(job())):
        sim = tw.Simulation()
        sim.at(0, start, sim.add("c", tw.Component()))
        with pytest.raises(tw.InputError, match=r"job\(\) is a generator"):
            sim.run()


def two_hosts(**link):
    net = tw.Network()
    net.link(net.host("a"), net.add("b", tw.WirelessHost()), rate="1Mbps", **link)
    return net


@pytest.mark.parametrize(
    ("path", "name", "value", "message"),
    [
        ("a", "on_start", print, "was set on the object"),
        ("a", "on_packet", print, "is not a hook"),
        ("a.ppp[0].queue", "enqueue", print, "was set on the object"),
        ("a.ppp[0].queue", "packet_capacty", 5, "Did you mean 'packet_capacity'"),
        ("a.ppp[0]", "bit_error_rate", 0.1, "It is one of Channel"),
        ("a.ppp[0]", "queue", tw.DropTailQueue(), "a part, which cannot be replaced"),
        ("b", "mobility", tw.LinearMobility(), "a part, which cannot be replaced"),
        ("b.mobility", "speed", 3, "It is one of .*LinearMobility"),
    ],
)
@pytest.mark.parametrize("is_late", [False, True])
def test_what_is_set_on_an_object_in_vain_is_refused(path, name, value, message, is_late):
    net = two_hosts()
    if is_late:
        net.run(until=1)
    setattr(net[path], name, value)
    with pytest.raises(tw.InputError, match=message):
        net.run(until=2)


@pytest.mark.parametrize(
    ("make", "name", "message"),
    [
        (tw.Simulation, "warmup", "cannot change once it is made"),
        (tw.Network, "warmup", "cannot change once it is made"),
        (tw.Network, "time_limit", r"Assign \.sim\.time_limit"),
        (tw.Topology, "comunication_range", "Did you mean 'communication_range'"),
    ],
)
def test_what_is_set_on_a_simulation_in_vain_is_refused(make, name, message):
    with pytest.raises(tw.InputError, match=message):
        setattr(make(), name, 5)


def test_a_patched_built_in_class_is_refused(monkeypatch):
    net = two_hosts()
    monkeypatch.setattr(tw.DropTailQueue, "enqueue", print)
    with pytest.raises(tw.InputError, match=r"DropTailQueue\.enqueue has been replaced"):
        net.run(until=1)


def test_a_subclass_of_a_network_can_override_its_calls():
    class Counted(tw.Network):
        def run(self, until):
            return "mine", super().run(until).time

    assert Counted().run(2) == ("mine", 2)


def test_a_parameter_can_be_set_before_the_base_is_built_and_in_a_dataclass():
    class Small(tw.DropTailQueue):
        def __init__(self):
            self.packet_capacity = 2
            super().__init__()

    @dataclass(eq=False)
    class Sized(tw.DropTailQueue):
        packet_capacity: int = 2

        def __post_init__(self):
            super().__init__()

    for queue in Small(), Sized(), Sized(packet_capacity=2):
        net = two_hosts(queue=queue)
        app = net["a"].add(tw.UdpApplication())
        net.at(0, lambda app=app: [app.sendmsg(None, 100, "b", 9) for _ in range(10)])
        drops = net.run(until=1).drops.filter(reason="queue full")
        assert drops["count"].sum() == 10 - 2 - 1  # one is being sent


def test_a_default_that_is_assigned_to_a_class_holds_for_later_objects():
    class Far(tw.Node):
        communication_range = 50
        patience = tw.Param("1s", "s")

    class Farther(Far):
        pass

    first = Farther()
    Far.communication_range, Far.patience = "1km", "2ms"
    second = Farther()
    assert (first.communication_range, first.patience) == (50, 1)
    assert (second.communication_range, second.patience) == (1000, 0.002)
    assert Far.patience == "2ms"


def test_an_instance_of_a_congestion_control_keeps_its_arguments():
    class Mine(tw.NewReno):
        def __init__(self, keep=0.5):
            super().__init__()
            self.keep = keep

        def threshold(self, feedback):
            return self.keep * self.cwnd

    def fingerprint(control):
        net = two_hosts(delay="10ms", queue=tw.DropTailQueue(packet_capacity=5))
        net["a"].add(tw.TcpBulkApp(connect_address="b", congestion_control=control))
        net["b"].add(tw.TcpSinkApp())
        return net.run(until=1).fingerprint

    assert fingerprint(Mine(0.1)) == fingerprint(partial(Mine, 0.1)) != fingerprint(Mine)
