import math
import pickle
from collections import deque
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import OVERHEAD, drops

import tickwire as tw

RATE = 1e6
HEADERS = 28


class Script(tw.Application):
    """Sends (time, port, size) as listed. A datagram's content is its place in the list."""

    def __init__(self, sends, tos=None):
        super().__init__()
        self.sends, self.tos = sends, tos or {}

    def on_start(self):
        self.out = self.open_socket()
        for number, (time, port, size) in enumerate(self.sends):
            if time >= self.now:
                self.at(time, self.emit, number, port, size)

    def emit(self, number, port, size):
        self.out.tos = self.tos.get(port, 0)
        self.out.send(number, size, "b", port)


class Log(tw.Application):
    def __init__(self, ports):
        super().__init__()
        self.numbers, self.seen = ports, []

    def on_start(self):
        for port in self.numbers:
            self.open_socket(port)

    def process(self, packet, socket):
        self.seen.append((self.now, packet.content, socket.port, packet.tos))


def through(queue, sends, tos=None, rate=RATE):
    net = tw.Network(seed=1, series=False)
    a, b = net.host("a"), net.host("b")
    net.link(a, b, rate=rate, queue=queue)
    a.add(Script(sends, tos))
    return net, b.add(Log({port for _, port, _ in sends})).seen


def played(queue, sends, until=None, **options):
    net, seen = through(queue, sends, **options)
    return net.run(until=until), seen


def steady(port, size, load, seconds):
    gap = (size + OVERHEAD) * 8 / RATE / load
    return [(step * gap, port, size) for step in range(int(seconds / gap))]


def order(seen):
    return [number for _, number, _, _ in seen]


def test_a_limit_in_bytes_counts_ip_packets_that_wait():
    sizes = [100, 400, 400, 400, 116, 1]
    _, seen = played(tw.DropTailQueue(data_capacity=1000), [(0, 1, size) for size in sizes])
    # The first is on the wire at once; 428 + 428 + 144 fill the queue exactly.
    assert order(seen) == [0, 1, 2, 4]


def test_a_limit_in_bytes_lifts_the_default_limit_in_packets():
    assert len(played(tw.DropTailQueue(data_capacity="1MB"), [(0, 1, 10)] * 1100)[1]) == 1100


@pytest.mark.parametrize("queue", [None, tw.DropTailQueue, tw.EcnQueue, tw.DrrQueue])
def test_a_queue_holds_1000_packets_by_default(queue):
    assert len(played(queue and queue(), [(0, 1, 10)] * 1100)[1]) == 1 + 1000


def test_reds_hard_limit_uses_the_real_length_not_the_average():
    results, seen = played(tw.RedQueue(wq=0.0001, packet_capacity=10), [(0, 1, 100)] * 50)
    assert len(seen) == 11
    assert drops(results) == {("a.ppp[0].queue", "queue full"): 39}


def test_red_settles_where_its_drop_rate_equals_the_overload():
    queue = tw.RedQueue(wq=0.02, minth=5, maxth=45, maxp=0.1, packet_capacity=200)
    results, _ = played(queue, steady(1, 100, 1.1, 8), until=7.9)
    # Drops are spread evenly over 1/p arrivals, so 2p of them go, and p rises with the average.
    assert queue.average == pytest.approx(5 + 40 * (0.1 / 1.1 / 2) / 0.1, rel=0.15)
    assert list(drops(results)) == [("a.ppp[0].queue", "early drop")]


def test_reds_average_decays_while_it_is_idle():
    queue = tw.RedQueue(wq=0.1, minth=100, maxth=200, pkrate=10)
    net, _ = through(queue, [(0, 1, 90)] * 20 + [(1.019, 1, 90)])
    net.run(until=1)
    before = queue.average
    net.run()
    assert queue.average == pytest.approx(before * 0.9**10)


@pytest.mark.parametrize("rate", [1e5, 1e6, 1e9])
def test_reds_average_decays_by_a_step_for_each_packet_that_the_link_could_have_sent(rate):
    queue, frame = tw.RedQueue(wq=0.1, minth=100, maxth=200), 1000 / rate
    net, _ = through(queue, [(0, 1, 90)] * 20 + [((19 + 10) * frame, 1, 90)], rate=rate)
    net.run(until=25 * frame)
    before = queue.average
    net.run()
    assert queue.average == pytest.approx(before * 0.9**10)


def test_an_ecn_queue_marks_from_its_threshold_and_drops_only_when_full():
    queue = tw.EcnQueue(threshold=2, packet_capacity=5)
    sends = [(0, port, 100) for port in (1, 1, 1, 1, 2, 1, 1, 2)] + [(1, 1, 100)]
    results, seen = played(queue, sends, tos={1: 0b10})
    assert [tos for *_, tos in seen] == [0b10, 0b10, 0b10, 0b11, 0, 0b11, 0b10]
    assert drops(results) == {("a.ppp[0].queue", "queue full"): 2}
    assert results.scalar("a.ppp[0].queue", "marked:count") == 2


def test_an_ecn_queue_that_could_never_mark_is_refused():
    with pytest.raises(tw.InputError, match=r"threshold.*below the capacity of 50"):
        tw.EcnQueue(packet_capacity=50)


@pytest.mark.parametrize(("threshold", "tos"), [(0, 0b11), (1, 0b11), (2, 0b10)])
def test_a_mark_on_any_fragment_is_on_the_whole_datagram(threshold, tos):
    queue = tw.EcnQueue(threshold=threshold)  # the third fragment finds one waiting
    _, seen = played(queue, [(0, 1, 10_000)], tos={1: 0b10})
    assert [tos for *_, tos in seen] == [tos]


def test_red_marks_what_allows_it_and_drops_the_rest():
    queue = tw.RedQueue(wq=1, minth=2, maxth=2, packet_capacity=50, use_ecn=True)
    results, seen = played(queue, [(0, 1, 100)] * 5 + [(0, 2, 100)], tos={1: 0b10})
    assert [tos for *_, tos in seen] == [0b10, 0b10, 0b10, 0b11, 0b11]
    assert drops(results) == {("a.ppp[0].queue", "early drop"): 1}


def test_codel_drops_after_one_interval_and_then_by_the_square_root_law():
    sends = steady(1, 90, 2, 1)  # a frame takes 1 ms
    _, seen = played(tw.CoDelQueue(), sends, until=0.6)
    times = [
        time - 0.001
        for (time, number, *_), (_, before, *_) in zip(seen[1:], seen, strict=False)
        if number != before + 1
    ]
    due = 0.010 + 0.1  # the wait grows by half a second a second, and reaches 5 ms at 10 ms
    for count, time in enumerate(times, 1):
        assert due - 1e-9 <= time <= due + 0.001
        due += 0.1 / math.sqrt(count)
    assert len(times) > 8


def test_codel_lets_a_burst_shorter_than_its_interval_pass():
    assert len(played(tw.CoDelQueue(), [(0, 1, 90)] * 100)[1]) == 100


def test_fq_codel_keeps_a_sparse_flow_quick_beside_a_flood():
    sparse = steady(2, 90, 0.02, 2)
    sends = steady(1, 1000, 3, 2) + sparse
    _, seen = played(tw.FqCoDelQueue(packet_capacity=100), sends)
    delays = [time - sends[number][0] for time, number, port, _ in seen if port == 2]
    assert len(delays) == len(sparse)
    assert max(delays[1:]) <= (1000 + 90 + 2 * OVERHEAD) * 8 / RATE


def test_priority_serves_the_highest_dscp_first_without_pre_emption():
    sends = [(0, 1, 100), (0, 1, 100), (0, 2, 100), (0, 3, 100), (0, 2, 100)]
    _, seen = played(tw.PriorityQueue(), sends, tos={2: 10 << 2, 3: 46 << 2})
    assert order(seen) == [0, 3, 2, 4, 1]


@pytest.mark.parametrize("discipline", [tw.DrrQueue, tw.WfqQueue])
def test_backlogged_classes_share_bytes_by_weight_whatever_their_packet_sizes(discipline):
    sizes, weights = {1: 1400, 2: 300, 3: 700}, {1: 1, 2: 2, 3: 5}
    sends = [send for port, size in sizes.items() for send in steady(port, size, 1, 6)]
    _, seen = played(discipline(classify="destination_port", weights=weights), sends, until=6)
    got = {p: sum(sizes[p] + HEADERS for _, _, port, _ in seen if port == p) for p in sizes}
    for port, weight in weights.items():
        assert got[port] / sum(got.values()) == pytest.approx(weight / 8, rel=0.03)


def fluid_finish_times(sends, weights):
    """Serve all backlogged classes at once, in exact arithmetic."""
    arrivals = deque(enumerate(sends))
    lines, finished, now = {port: deque() for port in weights}, {}, Fraction(0)
    while arrivals or any(lines.values()):
        busy = {port: line for port, line in lines.items() if line}
        speed = {port: Fraction(weights[port], sum(map(weights.get, busy))) for port in busy}
        steps = [line[0][1] / speed[port] for port, line in busy.items()]
        step = min(steps + [Fraction(send[0]) - now for _, send in list(arrivals)[:1]])
        now += step
        for port, line in busy.items():
            line[0][1] -= step * speed[port]
            if not line[0][1]:
                finished[line.popleft()[0]] = now
        while arrivals and Fraction(arrivals[0][1][0]) == now:
            number, (_, port, size) = arrivals.popleft()
            lines[port].append([number, Fraction((size + OVERHEAD) * 8, int(RATE))])
    return finished


SENDS = st.lists(
    st.tuples(st.integers(0, 80).map(lambda n: n / 1024), st.integers(1, 3), st.integers(1, 1400)),
    min_size=1,
    max_size=30,
).map(sorted)


@settings(max_examples=60)
@given(SENDS)
def test_wfq_sends_the_waiting_packet_that_a_fluid_server_finishes_first(sends):
    weights = {1: 1, 2: 3, 3: 8}
    _, seen = played(tw.WfqQueue(classify="destination_port", weights=weights), sends)
    finish = fluid_finish_times(sends, weights)
    assert len(seen) == len(sends)
    for place, (time, number, *_) in enumerate(seen):
        start = time - (sends[number][2] + OVERHEAD) * 8 / RATE
        waiting = [other for other in order(seen)[place:] if sends[other][0] < start - 1e-9]
        assert all(finish[number] <= finish[other] + 1e-9 for other in waiting)


@settings(max_examples=30)
@given(SENDS)
def test_a_token_bucket_lets_each_packet_out_as_soon_as_it_has_the_tokens(sends):
    _, seen = played(tw.TokenBucketQueue(rate="200kbps", burst=3000), sends, rate=0)
    tokens, now, expected = 3000, 0, []
    for time, _, size in sends:
        tokens, now = min(3000, tokens + max(0, time - now) * 25_000), max(now, time)
        wait = max(0, size + HEADERS - tokens) / 25_000
        tokens, now = tokens + wait * 25_000 - size - HEADERS, now + wait
        expected.append(now)
    assert [time for time, *_ in seen] == pytest.approx(expected, abs=1e-9)


class ShortestFirst(tw.Queue):
    def __init__(self):
        super().__init__()
        self.waiting = []

    def enqueue(self, packet):
        self.waiting.append(packet)
        self.waiting.sort(key=lambda each: each.size)
        if len(self.waiting) > 3:
            self.drop(self.waiting.pop())

    def dequeue(self):
        return self.waiting.pop(0)


def test_a_users_own_discipline_picks_what_goes_and_what_is_dropped():
    results, seen = played(ShortestFirst(), [(0, 1, size) for size in (900, 500, 700, 100, 300)])
    assert order(seen) == [0, 3, 4, 1]
    assert drops(results) == {("a.ppp[0].queue", "queue full"): 1}


DISCIPLINES = {
    "red": lambda: tw.RedQueue(wq=0.2, minth=1, maxth=6),
    "codel": lambda: tw.CoDelQueue(interval="5ms"),
    "fq_codel": lambda: tw.FqCoDelQueue(interval="5ms", packet_capacity=6),
    "priority": lambda: tw.PriorityQueue(classify="destination_port", packet_capacity=3),
    "drr": lambda: tw.DrrQueue(packet_capacity=3),
    "wfq": lambda: tw.WfqQueue(packet_capacity=3),
    "token_bucket": lambda: tw.TokenBucketQueue(rate="300kbps", burst=1300),
    "own": ShortestFirst,
}


@pytest.mark.parametrize("name", DISCIPLINES)
@settings(max_examples=15)
@given(SENDS, st.sampled_from(["crash", "shutdown", "cut"]), st.floats(0, 0.08))
def test_every_discipline_survives_faults_and_copying_with_the_ledger_balanced(
    name, sends, fault, time
):
    net, _ = through(DISCIPLINES[name](), sends)
    link = net.links[0]
    net.at(time, link.cut if fault == "cut" else getattr(net["a"], fault))
    net.at(time + 0.01, link.repair if fault == "cut" else net["a"].startup)
    net.run(until=0.04)
    copy = pickle.loads(pickle.dumps(net))
    ledger = net.run().ledger
    assert (ledger.in_flight, ledger.created) == (0, ledger.consumed + ledger.dropped)
    assert copy.run().fingerprint == net.fingerprint


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: tw.RedQueue(minth=9, maxth=3), "minth: must not be above maxth"),
        (lambda: tw.DrrQueue(classify="dcsp"), "Did you mean 'dscp'"),
        (lambda: tw.WfqQueue(classify="dscp", weights={1: 0}), "numbers above 0"),
        (lambda: tw.WfqQueue(weights={1: 2}), "Say what the keys are"),
        (lambda: tw.TokenBucketQueue(rate="1Mbps"), "burst: needs a value"),
    ],
)
def test_a_discipline_refuses_what_it_cannot_honour(make, cause):
    with pytest.raises(tw.InputError, match=cause):
        make()


class NeverRemoves(tw.Queue):
    first = None

    def enqueue(self, packet):
        self.first = self.first or packet

    def dequeue(self):
        return self.first


def test_a_discipline_that_gives_a_packet_up_twice_is_told_so():
    with pytest.raises(RuntimeError, match="has left the queue before"):
        played(NeverRemoves(), [(0, 1, 100), (1, 1, 100)])


def test_a_discipline_that_skips_its_bases_init_or_is_not_instantiated_is_told_so():
    class Forgetful(tw.Queue):
        def __init__(self):
            pass

    with pytest.raises(tw.InputError, match=r"Forgetful.__init__ must call super"):
        played(Forgetful(), [])
    with pytest.raises(tw.InputError, match=r"with \(\) after the class"):
        played(NeverRemoves, [])
