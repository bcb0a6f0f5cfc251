import itertools
import pickle
import random

import pytest
from support import drops

import tickwire as tw


class Station(tw.Component):
    def __init__(self, **kinds):
        super().__init__()
        self.io = self.add_port("io", **kinds)
        self.heard = []

    def process(self, data, port):
        self.heard.append((self.now, data))


def stations(count, model=Station):
    sim = tw.Simulation()
    made = [sim.add(f"s{n}", model()) for n in range(count)]
    sim.initialize()
    return sim, *made


def test_one_way_and_two_way():
    sim, a, b, c = stations(3)
    a.io.connect_to(b.io, delay="1ms")
    b.io.connect(c.io, delay=2)
    for each in (a, b, c):
        each.io.send(each.name)
    sim.run()
    assert (a.heard, b.heard, c.heard) == ([], [(0.001, "s0"), (2, "s2")], [(2, "s1")])


def test_the_sender_returns_before_the_receiver_runs():
    sim, a, b = stations(2)
    a.io.connect_to(b.io)
    a.io.send("x")
    assert b.heard == []
    assert (sim.ledger.in_flight, sim.run().ledger.consumed, b.heard) == (1, 1, [(0, "x")])


@pytest.mark.parametrize("seed", range(10))
def test_data_reaches_exactly_the_pairs_that_were_wired(seed):
    draw = random.Random(seed)
    sim, *all_ = stations(6)
    pairs = set(draw.sample(list(itertools.permutations(range(6), 2)), 14))
    for a, b in sorted(pairs):
        all_[a].io.connect_to(all_[b].io)
    a, b = draw.choice(sorted(pairs))
    all_[a].io.disconnect(all_[b].io)
    for number, each in enumerate(all_):
        each.io.send(number)
    assert sim.run().ledger.balanced
    heard = sorted((data, n) for n, each in enumerate(all_) for _, data in each.heard)
    assert heard == sorted(pairs - {(a, b), (b, a)})


def test_a_rate_makes_data_queue_and_each_direction_has_all_of_it():
    sim, a, b = stations(2)
    a.io.connect(b.io, rate="8bps", delay=10)
    a.io.send(b"abc")
    a.io.send("x", size="2B")
    b.io.send(b"a")
    sim.run()
    assert (b.heard, a.heard) == ([(13, b"abc"), (15, "x")], [(11, b"a")])
    with pytest.raises(tw.InputError, match="needs the size of 'y'"):
        a.io.send("y")


def test_a_shared_wire_has_one_sender_at_a_time_and_no_echo():
    sim, a, b, c = stations(3)
    tw.shared_wire(a.io, b.io, c.io, rate=8)
    a.io.send(b"aa")
    b.io.send(b"b")
    sim.run()
    assert (a.heard, b.heard, c.heard) == ([(3, b"b")], [(2, b"aa")], [(2, b"aa"), (3, b"b")])
    a.io.disconnect()
    assert [wire.ports for wire in sim.wires] == [[b.io, c.io]]


def test_an_exposed_port_costs_no_event():
    sim, a = stations(1)
    outer = sim.add("outer", tw.Component())
    middle = outer.add_part("middle", tw.Component())
    inner = middle.add_part("inner", Station())
    outer.expose(middle.expose(inner.io), 0, "up")
    a.io.connect(outer.port("0@up"))
    a.io.send("x")
    assert (sim.run().event_count, inner.heard) == (1, [(0, "x")])
    assert outer.ports("up") == [inner.io]
    with pytest.raises(tw.InputError, match="not the port of a part"):
        outer.expose(a.io)


def test_taps_listen_until_removed():
    sim, a, b, monitor = stations(3)
    a.io.connect(b.io, delay=1)
    seen = []
    tap = a.io.tap(lambda port, direction, data: seen.append((direction, data)))
    b.io.tap(monitor.io, sent=False)
    a.io.send("there")
    b.io.send("back")
    sim.run()
    tap.remove()
    a.io.send("unseen")
    assert seen == [("sent", "there"), ("received", "back")]
    assert monitor.heard == [(1, "there")]


def test_what_nobody_takes_is_a_counted_drop():
    sim, a, b, c = stations(3)
    deaf = sim.add("deaf", tw.Component())
    a.io.connect(b.io)
    a.io.connect_to(deaf.add_port("in"))
    b.crash()
    for each in (a, b, c):
        each.io.send("x")
    results = sim.run()
    assert results.ledger.balanced
    assert drops(results) == {
        ("s1", "component down"): 2,
        ("s2", "port not connected"): 1,
        ("deaf", "nothing processes it"): 1,
    }


@pytest.mark.parametrize(
    ("sends", "accepts", "refusal"),
    [
        (bool, int, None),
        (int, int | str, None),
        (object, int, None),
        ((int, str), int, "sends int or str, and the second accepts int"),
        (None, object, "the first sends nothing"),
        (int, None, "the second accepts nothing"),
    ],
)
def test_types_are_checked_when_wiring(sends, accepts, refusal):
    a, b = Station(sends=sends), Station(accepts=accepts)
    if refusal:
        with pytest.raises(tw.InputError, match=refusal):
            a.io.connect(b.io)
    else:
        a.io.connect_to(b.io)
    assert a.io.is_connected == b.io.is_connected == (refusal is None)


def test_an_undeclared_sender_is_checked_when_it_sends():
    sim, a = stations(1)
    a.io.connect_to(sim.add("b", Station(accepts=int)).io)
    with pytest.raises(TypeError, match="b/io@ accepts int, so not 'x'"):
        a.io.send("x")


def test_wiring_mistakes_are_refused():
    _, a, b = stations(2)
    a.io.connect_to(b.io)
    for mistake, message in [
        (lambda: b.io.connect(a.io), "wired already"),
        (lambda: a.io.connect(a.io), "to itself"),
        (lambda: a.io.connect(b), "joins ports"),
        (lambda: a.io.connect(stations(1)[1].io), "different simulations"),
        (lambda: b.io.connect_to(a.io, delay="1kg"), "delay"),
        (lambda: a.port("oi"), "no port 'oi'"),
        (lambda: a.add_port("io"), "already"),
    ]:
        with pytest.raises(tw.InputError, match=message):
            mistake()
    assert len(a.sim.wires) == 1


class Doubler(Station):
    async def process(self, data, port):
        await self.sleep(data)
        return 2 * data


class Asker(Station):
    async def ask(self, number):
        reply = await self.io.request(number)
        self.heard.append((self.now, reply))


def test_only_the_requester_gets_its_reply_and_requests_overlap():
    sim, a, b = stations(2, Asker)
    server = sim.add("server", Doubler())
    for asker, number in [(a, 5), (b, 3)]:
        asker.io.connect(server.io, delay=1)
        asker.spawn(asker.ask(number))
    assert sim.run().ledger.balanced
    assert (a.heard, b.heard) == ([(7, 10)], [(5, 6)])


def test_a_request_without_a_reply_is_an_error():
    sim, a, b = stations(2, Asker)
    a.io.connect_to(b.io)
    a.spawn(a.ask(1))
    with pytest.raises(RuntimeError, match="no reply to the request of s0/io@"):
        sim.run()


def test_arrivals_queue_up_for_receive_and_a_crash_drops_them():
    class Slow(tw.Component):
        async def on_start(self):
            self.heard = []
            while True:
                await self.sleep(1)
                self.heard.append(await self.port("in").receive())

    sim, a = stations(1)
    slow = sim.add("slow", Slow())
    a.io.connect_to(slow.add_port("in"))
    for number in range(5):
        a.io.send(number)
    sim.at(3.5, slow.crash)
    results = sim.run()
    assert slow.heard == [0, 1, 2]
    assert (drops(results), results.ledger.balanced) == ({("slow", "component down"): 2}, True)


def test_a_long_chain_with_data_under_way_pickles():
    sim, *all_ = stations(3000)
    for a, b in itertools.pairwise(all_):
        a.io.connect(b.io, delay=1)
    all_[0].io.send("x")
    twin = pickle.loads(pickle.dumps(sim))
    twin.run()
    assert (twin["s1"].heard, all_[1].heard) == ([(1, "x")], [])


def test_a_reset_drops_what_is_on_inner_wires_and_frees_them():
    arrivals = []

    class Sink(tw.Component):
        def process(self, job, port):
            arrivals.append((job, self.now))

    sim = tw.Simulation()
    pair, outside = sim.add("pair", tw.Component()), sim.add("outside", tw.Component())
    sink = pair.add_part("sink", Sink()).add_port("in")
    inner, outer = pair.add_part("source", tw.Component()).add_port("out"), outside.add_port("out")
    for port in (inner, outer):
        port.connect_to(sink, rate=8)
    sim.initialize()
    inner.send("earlier life", size=10)
    outer.send("from outside", size=3)
    sim.run(until=1)
    pair.reset()
    pair.startup()
    inner.send("new life", size=1)
    assert sim.run(until=20).drops.rows() == [("pair.sink", "component reset", 1)]
    assert arrivals == [("new life", 2), ("from outside", 3)]
