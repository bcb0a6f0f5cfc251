"""Throughput is the payload delivered within a flow's window, over that window."""

import random

import pytest
from support import OVERHEAD, series

import tickwire as tw

DELAY = 0.001
GOODPUT = 1448 / 1507  # of a full TCP segment over PPP


def pairs(count=1, rate="1Mbps", **options):
    """Hosts a0 and b0, a1 and b1 and so on, each pair with a link of its own."""
    net = tw.Network(seed=1, **options)
    queue = tw.DropTailQueue(packet_capacity=20)
    links = [
        net.link(net.host(f"a{n}"), net.host(f"b{n}"), rate=rate, delay=DELAY, queue=queue)
        for n in range(count)
    ]
    return net, links


def udp(net, n=0, server=tw.UdpSink, **parameters):
    """80 kbit/s by default."""
    usual = {"message_length": 1000, "send_interval": 0.1, "start_time": 0, "dest_port": 7}
    net[f"b{n}"].add(server(local_port=7))
    return net[f"a{n}"].add(tw.UdpBasicApp(dest_addresses=f"b{n}", **usual | parameters))


def tcp(net, n=0, client=tw.TcpBulkApp, server=tw.TcpSinkApp, **parameters):
    net[f"b{n}"].add(server())
    return net[f"a{n}"].add(client(connect_address=f"b{n}", **parameters))


def ping(net, n=0, **parameters):
    usual = {"packet_size": 1000, "send_interval": 0.1, "start_time": 0}
    return net[f"a{n}"].add(tw.PingApp(dest_addr=f"b{n}", **usual | parameters))


def trip(size):
    return (size + OVERHEAD) * 8 / 1e6 + DELAY


def last_arrival(results, place="b0.app[0]"):
    return series(results, place, "packet_received")[-1]


def windows(results):
    return results.flows["start", "end"].rows()


@pytest.mark.parametrize("fault", ["cut", "sender", "shutdown", "receiver"])
@pytest.mark.parametrize(("kind", "rate"), [(udp, 80e3), (ping, 80e3), (tcp, 1e6 * GOODPUT)])
def test_a_flow_that_is_dead_for_four_fifths_of_the_run_has_a_fifth_of_its_rate(kind, rate, fault):
    net, [link] = pairs()
    kind(net)
    a, b = net["a0"], net["b0"]
    faults = {"cut": link.cut, "sender": a.crash, "shutdown": a.shutdown, "receiver": b.crash}
    net.at(1.99, faults[fault])
    results = net.run(until=10)
    assert windows(results) == [(0, 10)]
    assert results.throughput == pytest.approx(rate / 5, rel=0.08)


def test_a_sender_that_is_stopped_has_not_finished():
    net, _ = pairs()
    net.at(1.99, udp(net).stop)
    assert net.run(until=10).throughput == 80e3 / 5


def test_an_endless_sender_has_not_finished_when_only_its_acks_are_lost():
    net, [link] = pairs()
    tcp(net)
    net.at(2, link.channels[1].cut)
    assert windows(net.run(until=10)) == [(0, 10)]


@pytest.mark.parametrize("kind", [udp, ping, tcp])
def test_a_flow_that_never_gets_through_has_a_rate_of_zero(kind):
    net, links = pairs(2)
    kind(net, 0), kind(net, 1)
    net.at(0, links[1].cut)
    results = net.run(until=2)
    assert results.flows["throughput"][1] == 0
    assert results.fairness == 0.5


def test_a_sender_that_stops_before_it_could_connect_has_a_rate_of_zero():
    net, [link] = pairs()
    tcp(net, start_time=1, stop_time=3)
    net.at(0, link.cut)
    results = net.run(until=10)
    assert (windows(results), results.throughput) == ([(1, 3)], 0)


@pytest.mark.parametrize(
    ("kind", "load", "rate"),
    [(udp, {"send_interval": "5ms"}, 1e6 * 1000 / (1000 + OVERHEAD)), (tcp, {}, 1e6 * GOODPUT)],
)
def test_a_full_link_shows_its_rate_after_a_warm_up(kind, load, rate):
    net = tw.Network(seed=1, warmup=2)
    net.link(net.host("a0"), net.host("b0"), rate="1Mbps", delay=DELAY)
    kind(net, **load)
    results = net.run(until=4)
    assert windows(results) == [(2, 4)]
    assert results.throughput == results.scalar("b0.app[0]", "packet_received:bytes") * 8 / 2
    assert results.throughput == pytest.approx(rate, rel=0.01)


def test_the_warm_up_hides_a_flow_that_finished_in_it_but_not_one_that_died():
    net, _ = pairs(3, warmup=2)
    udp(net, 0, stop_time=1), udp(net, 1), udp(net, 2, start_time=3)
    net.at(1, net["a1"].crash)
    rows = net.run(until=4.95).flows["source", "start", "throughput"].rows()
    assert rows == [("a1.app[0]", 2, 0), ("a2.app[0]", 3, pytest.approx(20 * 8000 / 1.95))]


def test_drops_leave_out_the_warm_up_as_losses_do():
    net, [link] = pairs(warmup=2)
    udp(net)
    net.at(0.95, link.cut)
    results = net.run(until=2.95)
    assert results.drops["count"].sum() == results.flows["lost"].item() == 10
    assert results.ledger.dropped == 20


@pytest.mark.parametrize("kind", [udp, ping])
@pytest.mark.parametrize("fault", [False, True])
def test_a_flow_with_a_stop_time_shows_the_rate_that_it_kept_until_then(kind, fault):
    net, _ = pairs()
    kind(net, start_time=1, stop_time=3)
    if fault:
        net.at(5, net["a0"].crash)
    results = net.run(until=10)
    assert (windows(results), results.throughput) == ([(1, 3)], 80e3)


@pytest.mark.parametrize(
    "traffic",
    [
        {"send_bytes": 50_000},
        {"stop_time": 1},
        {"client": tw.TcpFlowApp, "flow_size": 5000, "flow_interval": 20, "flow_count": 1},
        {"client": tw.TcpFlowApp, "flow_size": 5000, "flow_interval": 1, "stop_time": 3},
        {"client": tw.TcpSessionApp, "send_bytes": 50_000, "t_close": 20},
    ],
)
def test_a_transfer_ends_with_its_last_byte_whatever_happens_later(traffic):
    net, _ = pairs()
    tcp(net, **traffic)
    net.at(8, net["b0"].crash)
    net.at(9, net["a0"].crash)
    results = net.run(until=10)
    assert results.flows["end"].item() == last_arrival(results) < 3


def test_a_sender_that_pauses_between_transfers_has_not_finished():
    net, _ = pairs()
    tcp(net, client=tw.TcpFlowApp, flow_size=5000, flow_interval=20)
    assert net.run(until=10).throughput == 5000 * 8 / 10


def test_a_transfer_that_is_cut_short_ends_when_a_second_try_does():
    net, _ = pairs()
    tcp(net, send_bytes=100_000)
    net.at(0.3, net["a0"].crash)
    net.at(2, net["a0"].startup)
    assert windows(net.run(until=1.5)) == [(0, 1.5)]
    results = net.run(until=10)
    assert 2.8 < results.flows["end"].item() == last_arrival(results) < 5


@pytest.mark.parametrize(("stop_time", "end"), [(3, 3), (None, 10)])
def test_an_echo_lasts_as_long_as_what_it_answers(stop_time, end):
    net, [link] = pairs()
    udp(net, server=tw.UdpEchoApp, stop_time=stop_time)
    net.at(4, link.cut)
    assert windows(net.run(until=10)) == [(0, end), (pytest.approx(trip(1000)), end)]


def test_one_video_ends_while_its_server_streams_another():
    net, _ = pairs()
    video = {"packet_len": 1000, "video_size": 10_000, "send_interval": 0.1}
    net["b0"].add(tw.UdpVideoStreamServer(local_port=7, **video))
    for start in (0, 5):
        net["a0"].add(tw.UdpVideoStreamClient(server_address="b0", server_port=7, start_time=start))
    ends = net.run(until=5.5).flows.filter(source="b0.app[0]")["end"].to_list()
    assert ends == [pytest.approx(trip(1) + 0.9 + trip(1000)), 5.5]


class Burst(tw.UdpApplication):
    async def on_start(self):
        for _ in range(10):
            self.sendmsg(None, 1000, "b0", 7)
            await self.sleep(0.1)


class Ticker(tw.UdpApplication):
    def on_start(self, left=10):
        self.sendmsg(None, 1000, "b0", 7)
        if left > 1:
            self.after(0.1, self.on_start, left - 1)


class Asker(tw.UdpApplication):
    async def on_start(self):
        for _ in range(10):
            self.sendmsg(None, 1000, "b0", 7)
            await self.recvmsg()


class Bouncer(tw.UdpApplication):
    left = 10

    def on_start(self):
        self.sendmsg(None, 1000, "b0", 7)

    def on_datagram(self, address, port, content):
        self.left -= 1
        if self.left:
            self.on_start()


class Writer(tw.Application):
    async def on_start(self):
        socket = self.connect("b0", 1000)
        for _ in range(10):
            socket.send(5000)
            await socket.drain()


class Caller(tw.Application):
    async def on_start(self):
        socket = self.connect("b0", 1000)
        for _ in range(10):
            socket.send(5000)
            await socket.receive(5000)


@pytest.mark.parametrize("fault", [None, "cut", "a0", "b0"])
@pytest.mark.parametrize("time", [0.103, 0.111, 0.119])
@pytest.mark.parametrize("model", [Burst, Ticker, Asker, Bouncer, Writer, Caller])
def test_a_users_application_ends_when_it_has_sent_all_that_it_meant_to(model, time, fault):
    net, [link] = pairs()
    net["a0"].add(model())
    net["b0"].add(tw.TcpEchoApp() if model in (Writer, Caller) else tw.UdpEchoApp(local_port=7))
    if fault:
        net.at(time, link.cut if fault == "cut" else net[fault].crash)
    net.at(8, net["a0"].crash)
    results = net.run(until=10)
    sends_on = model in (Burst, Ticker) and fault != "a0"
    if fault is None or sends_on:
        assert results.flows["end"].max() < 2
    else:
        assert set(results.flows["end"]) == {10}


def test_a_finished_flow_can_be_branched():
    net, _ = pairs()
    net["a0"].add(Burst())
    net["b0"].add(tw.UdpEchoApp(local_port=7))
    first = net.run(until=2).flows
    assert net.branch().run(until=3).flows.equals(first)


@pytest.mark.parametrize(
    ("kind", "one"),
    [
        (udp, {"stop_time": 0.05}),
        (udp, {"send_interval": 20}),
        (ping, {"count": 1}),
        (tcp, {"send_bytes": 100}),
    ],
)
def test_one_packet_has_no_rate_and_no_say_in_fairness(kind, one):
    net, _ = pairs(3)
    kind(net, 0, **one)
    udp(net, 1), udp(net, 2)
    results = net.run(until=2)
    assert results.flows["delivered", "throughput"].row(0) == (1, None)
    assert results.fairness == 1


def test_the_total_of_flows_that_take_turns_is_not_the_sum_of_their_rates():
    net, _ = pairs(2)
    udp(net, 0, stop_time=2), udp(net, 1, start_time=1.9, stop_time=3.9)
    results = net.run(until=10)
    assert results.flows["throughput"].to_list() == [80e3, 80e3]
    assert results.throughput == pytest.approx(40 * 8000 / 3.9)
    assert "82.05kbps" in str(results)
    assert results.fairness is None


def test_fairness_is_over_the_time_in_which_all_flows_are_under_way():
    net, _ = pairs(2)
    first = udp(net, 0, send_interval="10ms")
    udp(net, 1, send_interval="20ms", start_time=2, stop_time=6)
    net.at(2, lambda: first.change(send_interval="60ms"))
    net.at(6, lambda: first.change(send_interval="10ms"))
    results = net.run(until=10)
    shares = results.flows["concurrent_throughput"].to_list()
    assert shares == pytest.approx([400e3 / 3, 400e3], rel=0.03)
    assert results.fairness == pytest.approx((1 + 3) ** 2 / (2 * (1 + 9)), rel=0.01)


def test_a_study_counts_a_flow_that_died_against_the_total_and_the_fairness():
    def build(seed):
        net, _ = pairs(2)
        udp(net, 0), udp(net, 1)
        net.at(1.99, net["b0"].crash)
        return net

    table = tw.sweep(build, {}, until=10, jobs=1).table
    assert table["throughput"].item() == 80e3 * 1.2
    assert table["fairness"].item() == pytest.approx(1.2**2 / (2 * 1.04), rel=0.02)


@pytest.mark.parametrize("seed", range(12))
def test_the_figures_are_what_the_receivers_saw_and_fit_the_bottleneck(seed):
    draw = random.Random(seed)
    warmup = draw.choice([0, 1])
    net = tw.Network(seed=seed, warmup=warmup)
    bell = net.dumbbell(3, rate="500kbps", delay="5ms", queue=tw.DropTailQueue(packet_capacity=10))
    for sender, receiver in zip(bell.senders, bell.receivers, strict=True):
        start = draw.uniform(0, 2)
        times = {"start_time": start, "stop_time": draw.choice([None, start + draw.uniform(1, 4)])}
        if draw.random() < 0.5:
            sender.add(tw.TcpBulkApp(connect_address=receiver, **times))
            receiver.add(tw.TcpSinkApp())
        else:
            load = {"message_length": 500, "send_interval": tw.exponential(0.02), "dest_port": 7}
            sender.add(tw.UdpBasicApp(dest_addresses=receiver, **load, **times))
            receiver.add(tw.UdpSink(local_port=7))
    net.at(draw.uniform(2.5, 8), draw.choice([*bell.senders, *bell.receivers]).crash)
    results = net.run(until=6)
    assert results.flows.height == 3
    assert warmup or results.throughput < 500e3  # TCP may hold data back across the warm-up's end
    for flow in results.flows.iter_rows(named=True):
        sink = flow["destination"] + ".app[0]"
        times, sizes = (series(results, sink, "packet_received", c) for c in ("time", "value"))
        assert warmup <= flow["start"] and all(flow["start"] <= t <= flow["end"] for t in times)
        assert flow["throughput"] == pytest.approx(8 * sum(sizes) / (flow["end"] - flow["start"]))


def test_the_shared_window_opens_with_the_last_flows_first_packet():
    net = tw.Network()
    net.link(net.host("a"), net.host("b"), rate="1Gbps")
    for port, times in enumerate(
        [
            {"start_time": 0, "send_interval": 0.01},
            {"start_time": 2, "send_interval": 7},  # known to be a flow only at 9 s
            {"start_time": 5, "send_interval": 100},  # one packet, which has no rate
        ],
        1,
    ):
        net["a"].add(
            tw.UdpBasicApp(dest_addresses="b", dest_port=port, message_length=125, **times)
        )
        net["b"].add(tw.UdpSink(local_port=port))
    net.at(5.995, lambda: net["a.app[0]"].change(message_length=250))
    rates = net.run(until=10).flows["concurrent_throughput"].to_list()
    assert rates == [pytest.approx((4 * 1e5 + 4 * 2e5) / 8), pytest.approx(2 * 1000 / 8), None]


@pytest.mark.parametrize("seed", range(20))
def test_a_crash_leaves_the_window_open_only_if_a_timer_was_set(seed):
    dice, net = random.Random(seed), tw.Network()
    net.link(net.host("a"), net.host("b"), rate="1Gbps")
    app = net["a"].add(tw.UdpApplication())
    net["b"].add(tw.UdpSink(local_port=9))
    for time in 1, 2:
        net.at(time, app.sendmsg, None, 100, "b", 9)
    net.run(until=3)
    timers = [app.after(dice.randint(1, 4), int) for _ in range(3)]
    for timer in dice.choices(timers, k=4):
        timer.cancel() if dice.random() < 0.5 else timer.reschedule(dice.randint(1, 4))
    net.run(until=5)
    was_set = any(timer.pending for timer in timers)
    app.crash()
    assert (net.run(until=10).flows["end"].item() == 10) == was_set
