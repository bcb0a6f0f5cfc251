import dataclasses
import logging

import numpy as np
import pytest
from support import line_with_flow, python

import tickwire as tw


@dataclasses.dataclass
class Job:
    route: list
    size: float = 1e9


class Meddler(tw.Component):
    def __init__(self, data, change, delay=1):
        super().__init__()
        self.data, self.meddle, self.delay = data, change, delay
        self.out = self.add_port("out")

    def on_start(self):
        self.out.send(self.data)
        self.after(self.delay, self.meddle, self.data)


def meddling(*arguments, **options):
    sim = tw.Simulation(**options)
    sink = sim.add("sink", tw.Component())
    sim.add("meddler", Meddler(*arguments)).out.connect_to(sink.add_port("in"), delay=2)
    return sim


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (list, lambda data: data.append(1)),
        (lambda: {"a": 1}, lambda data: data.update(a=2)),
        (lambda: (1, {2}), lambda data: data[1].clear()),
        (lambda: Job([[1]]), lambda data: data.route[0].pop()),
        (lambda: Job([]), lambda data: setattr(data, "size", data.size + 1)),
        (lambda: Job([]), lambda data: setattr(data, "new", data)),
        (lambda: np.zeros(5000), lambda data: data.put(2500, data[2500] + 1)),
        (lambda: bytearray(2), lambda data: data.extend(b"x")),
    ],
)
def test_a_change_to_data_under_way_is_caught_on_request(make, change):
    with pytest.raises(RuntimeError, match=r"(?s)meddler sent .* at t=0s, and it changed"):
        meddling(make(), change, check_ownership=True).run()
    plain = meddling(make(), change, 3).run()
    assert meddling(make(), change, 3, check_ownership=True).run().fingerprint == plain.fingerprint


def test_a_component_named_in_the_data_may_change():
    named = Meddler(None, None)
    meddling([named], lambda _: setattr(named, "count", 1), check_ownership=True).run()


@pytest.mark.parametrize("delay", [0, 5])
def test_a_packet_that_has_left_cannot_be_sent_again(delay):
    class Forwarder(tw.UdpApplication):
        async def process(self, packet, socket):
            self.port("out").send(packet)
            await self.sleep(delay)
            self.port("out").send(packet)

    net = line_with_flow(dest_port=7, stop_time=1.5)
    forwarder = net["server"].add(Forwarder(local_port=7))
    forwarder.add_port("out").connect_to(net.add("sink", tw.Component()).add_port("in"), delay=1)
    with pytest.raises(RuntimeError, match=r"has left server.app\[1\] already"):
        net.run()


def test_a_deadlock_is_reported_with_who_waits_for_what():
    class Philosopher(tw.Component):
        def __init__(self, *forks):
            super().__init__()
            self.forks = forks

        async def on_start(self):
            async with self.lock(self.forks[0]):
                await self.sleep(1)
                await tw.first_of(self.lock(self.forks[1]), self.add_port("in").receive())

    sim, left, right = tw.Simulation(), ["left"], ["right"]
    sim.add("a", Philosopher(left, right))
    sim.add("b", Philosopher(right, left))
    assert not sim.run(until=0.5).rows.blocked
    assert sim.run().rows.blocked == [
        f"{me}: on_start() waits for the lock of ['{fork}'], which on_start of {other} holds "
        f"or data from {me}/in@"
        for me, fork, other in [("a", "right", "b"), ("b", "left", "a")]
    ]


RUNAWAYS = {
    "a zero-delay cycle": """
        def on_start(self):
            self.add_port("a").connect(self.add_port("b"))
            self.port("a").send(0)
        def process(self, data, port):
            if data == 10_000:
                signal.raise_signal(signal.SIGINT)
            port.send(data + 1)""",
    "parts within parts": "def on_start(self): self.add_part('p', Runaway())",
    "parts in __init__": "def __init__(self): super().__init__(); self.add_part('p', Runaway())",
    "components that add more": "def initialize(self, _): self.sim.add(self.name + 'x', Runaway())",
    "restarts": "def on_start(self): self.crash(); self.startup()",
    "a built-in call as a hook": "on_start, on_crash = tw.Component.crash, tw.Component.startup",
    "tasks that spawn tasks": "async def on_start(self): self.spawn(self.on_start())",
    "tasks within tasks": """
        async def on_start(self):
            await self.sleep(1)
            await tw.all_of(self.on_start())""",
    "waits within waits": """
        async def on_start(self):
            wait = self.sleep(1)
            for _ in range(1_000_000):
                wait = tw.first_of(wait)
            await wait""",
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_ends_with_an_error_or_ctrl_c(name):
    body = RUNAWAYS[name] if "\n" in RUNAWAYS[name] else f" {RUNAWAYS[name]}"
    program = f"import signal, tickwire as tw\nclass Runaway(tw.Component):\n{body}\n"
    done = python("-c", program + "sim = tw.Simulation(); sim.add('r', Runaway()); sim.run()")
    assert done.returncode in (1, -2), done.stderr[-500:]  # -2 is Python's answer to Ctrl-C
    assert any(word in done.stderr[-3000:] for word in ("RecursionError", "Interrupted"))


def test_debug_lines_are_stamped_chosen_by_path_and_not_even_formatted_when_off(caplog):
    class Costly:
        def __str__(self):
            formatted.append(1)
            return "costly"

    class Talker(tw.Component):
        def on_start(self):
            self.after("1.5s", self.debug, "a %s line", Costly())

    sim, formatted = tw.Simulation(), []
    sim.add("quiet", Talker())
    sim.debug("l*")
    sim.add("loud", Talker())
    sim.run()
    assert caplog.record_tuples == [("tickwire.debug", logging.DEBUG, "t=1.5s loud: a costly line")]
    assert (caplog.records[0].sim_time, formatted) == (1.5, [1])


def test_outages_are_logged_for_the_top_component():
    net = line_with_flow()
    net.host("spare", starts_down=True)
    net.at(1, net["router"].crash)
    net.at(2, net["router"].startup)
    assert net.run(until=3).rows.outages == [("router", 1, 2), ("spare", 0, None)]


def test_injected_faults_apply_to_wires():
    sim = meddling("x", len)
    sim["meddler"].starts_down = True
    tw.Faults().partition(0, "meddler").apply(sim)
    sim.at(1, sim["meddler"].startup)
    assert sim.run().drops.rows() == [("sink", "injected fault", 1)]
