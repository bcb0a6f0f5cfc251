import copy
import itertools
import threading

import pytest
from support import line, line_with_flow

import tickwire as tw


class Stage(tw.Component):
    gain = tw.Param(1)

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.add_port("in", accepts=int)
        self.out = self.add_port("out")
        self.seen = []
        self.amplify = lambda number: number * self.gain

    def on_start(self):
        self.timer = self.after(100, self.seen.append, "timer")

    def process(self, data, port):
        self.seen.append(data)
        self.out.send(self.amplify(data))


class Pair(tw.Component):
    def __init__(self):
        super().__init__()
        self.first = self.add_part("first", Stage(gain=2))
        self.second = self.add_part("second", Stage(gain=3))
        self.first.out.connect_to(self.second.port("in"), delay=1)
        self.expose(self.first.port("in"))
        self.expose(self.second.out)


@pytest.mark.parametrize("when", ["loose", "added", "running"])
def test_a_clone_has_the_parts_ports_and_inner_wiring_and_nothing_outside(when):
    sim, source = tw.Simulation(), Pair()
    sink = sim.add("sink", Stage())
    source.port("out").connect_to(sink.port("in"))
    if when != "loose":
        sim.add("source", source)
    if when == "running":
        sim.run(until=1)
    source.first.seen.append("before")
    twin = sim.add("twin", source.clone())
    twin.second.change(gain=5)
    assert not twin.port("out").is_connected
    twin.port("out").connect_to(sink.port("in"))
    twin.port("in").inject(1)
    sim.run(until=10)
    assert (twin.first.seen, twin.second.seen, sink.seen) == (["before", 1], [2], [10])
    assert (source.first.seen, source.second.gain) == (["before"], 3)
    assert twin.first is sim["twin.first"] and twin.port("in").accepts == (int,)


def test_a_clone_of_a_running_component_has_its_own_stream_and_none_of_its_timers():
    sim = tw.Simulation()
    source = sim.add("source", Stage())
    source.friend, source.hook = sim.add("friend", Stage()), (hook := lambda: None)
    sim.run(until=1)
    twin = source.clone()
    assert (twin.timer, twin.friend, twin.hook, twin.is_up) == (None, source.friend, hook, False)
    sim.add("twin", twin)
    assert twin.random.random() == tw.Simulation().add("twin", Stage()).random.random()


@pytest.mark.parametrize("until", [None, 0.5])
def test_a_clone_of_a_linked_and_busy_host_can_join_the_network(until):
    net = line_with_flow(line(queue=tw.DropTailQueue(packet_capacity=7)), send_interval="0.5ms")
    if until:
        net.run(until=until)
    assert net["router"].clone().interfaces[1].queue.packet_capacity == 7
    twin = net["client"].clone()
    net["client"].crash()
    twin.apps[0].change(send_interval=0.1, start_time=1)
    net.add("twin", twin)
    net.link(twin.interfaces[0], "router", rate="1Gbps")
    results = net.run(until=1.95)
    assert results.ledger.balanced
    assert results.flows.row(-1)[:5] == ("twin.app[0]", "server", 5000, 10, 10)


def test_a_clone_of_a_node_can_join_a_topology():
    class Counting(tw.Node):
        rounds = 0

        def on_clock(self):
            self.rounds += 1

    topology = tw.Topology()
    node = topology.add_node(Counting(color="red"), x=0, y=0)
    topology.run(rounds=3)
    twin = topology.add_node(node.clone(), x=5, y=0)
    topology.run(rounds=2)
    assert (twin.rounds, twin.color, twin.neighbors) == (5, "red", [node])


def test_a_branch_shares_nothing_not_even_through_lambdas():
    class Local(tw.Component):
        pass

    sim, log = tw.Simulation(), []
    local = sim.add("local", Local())
    local.log = log
    sim.at(2, lambda: log.append(sim.now))
    sim.at(3, lambda target=local: target.crash())
    sim.run(until=1)
    twin = sim.branch()
    twin.run()
    assert (twin["local"].log, twin["local"].is_up, type(twin["local"])) == ([2], False, Local)
    assert (log, local.is_up) == ([], True)
    twin.reset()
    assert (twin.now, twin["local"].log, sim.now) == (0, [], 1)


def test_a_lambda_of_a_script_finds_the_branch_in_its_globals():
    script = {"tw": tw}
    exec("net = tw.Network(); net.host('a'); net.at(1, lambda: net['a'].crash())", script)
    twin = script["net"].branch()
    twin.run()
    script["net"].initialize()
    assert (twin["a"].is_up, script["net"]["a"].is_up) == (False, True)


def test_a_long_chain_of_plain_objects_takes_no_stack():
    class Cell:
        def __init__(self, rest):
            self.rest = rest

    holder = Stage()
    holder.head = list(itertools.accumulate(range(5000), lambda rest, _: Cell(rest)))[-1]
    sim = tw.Simulation()
    sim.add("holder", holder)
    for cell in (holder.clone().head, copy.deepcopy(sim)["holder"].head):
        length = 0
        while isinstance(cell, Cell):
            cell, length = cell.rest, length + 1
        assert length == 4999


def test_what_cannot_be_copied_is_named():
    class Waiting(tw.Component):
        async def on_start(self):
            await self.sleep(2)

    sim = tw.Simulation()
    waiting = sim.add("waiting", Waiting())
    sim.run(until=1)
    with pytest.raises(tw.InputError, match="<Task on_start of waiting> is under way"):
        sim.branch()
    sim.run()
    assert sim.branch().now == 2
    waiting.lock = threading.Lock()
    with pytest.raises(tw.InputError, match=r"cannot be copied: .*lock"):
        waiting.clone()


def test_move_keeps_state_and_wires():
    sim = tw.Simulation()
    pair, box = sim.add("pair", Pair()), sim.add("box", tw.Component())
    pair.port("in").inject(1)
    sim.step()
    sim.move(pair, "moved", box)
    sim.run(until=2)
    assert sim["box.moved.second"].seen == [2] and "pair" not in sim
    with pytest.raises(tw.InputError, match="circle"):
        sim.move(box, "box", pair)
    with pytest.raises(tw.InputError, match="is a Host"):
        (net := line()).sim.move(net["client"], "other")
