"""What a subclass or an object is given in vain is refused, with the right name."""

from collections import deque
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
        ("Component", "def run(self): yield", "run is a generator"),
        ("Bbr", "def grow(self, feedback): pass", "grow is not a hook of Bbr"),
        ("NewReno", "def grow(self, f): self.cwdn = 1", "Did you mean 'cwnd'"),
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
        "def on_start(self): getattr(self, 'on_{}'.format('up'))()\n    def on_up(self): pass",
        "def on_start(self): self.colors = {}\n    def process_job(self): pass",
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
        ("a.ppp[0]", "rate", 5, r"Set it on a.ppp\[0\].channel"),
        ("b.wlan[0].radio", "communication_range", 5, "It is one of UnitDiskRadio"),
        ("b", "antenna_gain", 5, r"Set it on b.wlan\[0\].radio"),
        ("b", "harvester", tw.Harvester(), "a part, which cannot be replaced"),
        ("a.ppp[0]", "queue", tw.DropTailQueue(), "a part, which cannot be replaced"),
        ("b", "mobility", tw.LinearMobility(), "a part, which cannot be replaced"),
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
        (tw.Topology, "message_engine", "Did you mean 'engine'"),
    ],
)
def test_what_is_set_on_a_simulation_in_vain_is_refused(make, name, message):
    with pytest.raises(tw.InputError, match=message):
        setattr(make(), name, tw.DelayEngine(5))


@pytest.mark.parametrize(
    ("held", "name"),
    [
        (lambda net: net.links[0].channels[0], "dealy"),
        (lambda net: net["b"].mobility.model, "intial_x"),
        (lambda net: net["a"].add_port("p").connect(net["b"].add_port("p")), "dealy"),
    ],
)
def test_a_slip_on_a_model_that_is_no_component_is_refused(held, name):
    net = two_hosts()
    net.run(until=1)
    setattr(held(net), name, 1)
    with pytest.raises(tw.InputError, match=f"{name} is not a parameter"):
        net.run(until=2)
    assert net.now == 1


def test_a_link_rule_has_its_hook_checked_too():
    with pytest.raises(tw.InputError, match=r"hooks of LinkRule are .*allows"):
        tw.Topology(link_rule=defined("LinkRule", "def isHeardBy(self, a, b): pass")())


def test_an_override_of_change_sees_assignments_and_may_make_its_own():
    class Clocked(tw.Component):
        rate, period = tw.Param(1.0), tw.Param(1.0)

        def __init__(self):
            super().__init__()
            self.rate = 2
            self.seen = []

        def change(self, **parameters):
            super().change(**parameters)
            self.seen.append(parameters)
            self.period = 1 / self.rate

    clocked = Clocked()
    clocked.rate = 4
    assert (clocked.period, clocked.seen) == (0.25, [{"rate": 4}])


def test_a_new_default_leaves_earlier_objects_their_values_and_their_changes():
    class Mine(tw.Node):
        pass

    topology = tw.Topology()
    near, far = (topology.add_node(Mine(), x=x, y=0) for x in (0, 70))
    Mine.communication_range = 500
    near.communication_range = 10
    topology.run(rounds=1)
    assert (near.communication_range, far.communication_range, near.neighbors) == (10, 100, [])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (partial(deque, maxlen=3), "has let go of 6 packets"),
        (partial(lambda shared: shared, deque()), "waits in another queue"),
    ],
)
def test_a_queue_that_loses_or_mixes_up_packets_is_stopped(make, message):
    class Careless(tw.Queue):
        def on_start(self):
            self.packets = make()

        def enqueue(self, packet):
            self.packets.append(packet)

        def dequeue(self):
            return self.packets.popleft()

    net = two_hosts(queue=Careless())
    for name, peer in ("ab", "ba")[: 1 + ("another" in message)]:
        app = net[name].add(tw.UdpApplication())
        net.at(0, lambda app=app, peer=peer: [app.sendmsg(0, 100, peer, 9) for _ in range(10)])
    with pytest.raises(RuntimeError, match=message):
        net.run(until=0)


def test_a_window_that_is_no_number_is_refused():
    net = two_hosts()
    control = defined("NewReno", "def on_ack(self, feedback): self.cwnd = float('nan')")
    net["a"].add(tw.TcpBulkApp(connect_address="b", congestion_control=control))
    net["b"].add(tw.TcpSinkApp())
    with pytest.raises(tw.InputError, match="Mine has set cwnd to nan"):
        net.run(until=1)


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
        def __init__(self, keep=0.5, log=None):
            super().__init__()
            self.keep, self.log, self.losses = keep, [] if log is None else log, []

        def threshold(self, feedback):
            self.log.append(feedback.now)
            self.losses.append(feedback.now)
            return self.keep * self.cwnd

    def fingerprint(control):
        net = two_hosts(delay="10ms", queue=tw.DropTailQueue(packet_capacity=5))
        net["a"].add(tw.TcpBulkApp(connect_address="b", congestion_control=control))
        net["b"].add(tw.TcpSinkApp())
        return net.run(until=1).fingerprint

    given, log = Mine(0.1, []), []
    assert fingerprint(given) == fingerprint(partial(Mine, 0.1, log)) != fingerprint(Mine)
    assert given.log == log != given.losses == []
