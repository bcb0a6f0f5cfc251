"""Each congestion control against its theory, and the interface that users fill."""

import math
from functools import partial

import pytest
from support import series
from tcp_support import MSS, RTT, Pair

import tickwire as tw

SENDER, SINK = "client.app[0]", "server.app[0]"


def bottleneck(control, queue=None, rate="2Mbps", delay=0.02, flows=1, **options):
    net = tw.Network(seed=1, **options)
    client, router, server = net.host("client"), net.router("router"), net.host("server")
    net.link(client, router, rate="1Gbps")
    net.link(router, server, rate=rate, delay=delay, queue=queue)
    for _ in range(flows):
        client.add(tw.TcpBulkApp(connect_address="server", congestion_control=control))
    server.add(tw.TcpSinkApp())
    return net


def test_reno_follows_the_square_root_law_under_periodic_loss():
    """Mathis, Semke, Mahdavi and Ott (1997): sqrt(3 / 2p) segments a round trip."""
    pair = Pair(congestion_control="reno", sack_support=True, initial_ssthresh=20 * MSS)
    pair.at_b.lose(*range(600, 6001, 600))
    pair.call(6000 * MSS)
    pair.run()
    times = {number: time for time, number in pair.at_b.data()}
    assert 4800 / (times[5999] - times[1199]) == pytest.approx(math.sqrt(1.5 * 600), rel=0.07)


def test_cubic_cuts_to_beta_and_follows_its_curve():
    pair = Pair(
        congestion_control="cubic", sack_support=True, initial_ssthresh=1, initial_window=99
    )
    pair.link.change(delay=0.2)  # a long round trip keeps it clear of the Reno-friendly region
    pair.at_b.lose(0)
    control = pair.call(10**9).congestion_control
    pair.net.run(until=1.1)
    assert control.cwnd == pytest.approx(0.7 * 99 * MSS)
    k = (99 * 0.3 / 0.4) ** (1 / 3)
    for t in 2, 4, 6, 8:
        pair.net.run(until=1.21 + t)
        assert control.cwnd / MSS == pytest.approx(0.4 * (t - k) ** 3 + 99, rel=0.05)


def test_cubic_keeps_up_with_reno_on_a_short_path():
    pair = Pair(
        congestion_control="cubic", sack_support=True, initial_ssthresh=1, initial_window=40
    )
    pair.link.change(delay=0.001)
    pair.at_b.lose(0)
    control = pair.call(10**9).congestion_control
    pair.net.run(until=0.0061 + 20 * 0.002)
    assert control.cwnd / MSS == pytest.approx(28 + 20 * 3 * 0.3 / 1.7, abs=1)


@pytest.mark.parametrize("hystart", [True, False])
def test_hystart_ends_slow_start_before_a_deep_queue_overflows(hystart):
    net = bottleneck(tw.Cubic(hystart=hystart), tw.DropTailQueue(packet_capacity=300), "5Mbps")
    assert (net.run(until=3).flows["lost"].sum() == 0) == hystart


@pytest.mark.parametrize("control", ["dctcp", "cubic"])
def test_only_dctcp_makes_its_syns_acks_and_resends_ecn_capable(control):
    pair = Pair(ecn_willingness=True)
    pair.at_b.lose(1)
    pair.call(6 * MSS, congestion_control=control).close()
    pair.run()
    seen = pair.at_a.seen + pair.at_b.seen
    count = sum(segment.tos == 0b10 for segment in seen)
    assert len(pair.at_b.data()) == 7
    assert count == (len(seen) if control == "dctcp" else 6)


def test_dctcp_holds_the_queue_at_its_threshold_with_the_link_full():
    step = tw.EcnQueue(threshold=10, packet_capacity=100)
    results = bottleneck("dctcp", step, "100Mbps", 0.002, warmup=0.4).run(until=0.8)
    assert results.scalar(step.path, "queue_length:timeavg") == pytest.approx(10, abs=3)
    assert results.scalar(step.path, "queue_length:max") <= 14
    goodput = 8 * results.scalar(SINK, "packet_received:bytes") / 0.4
    assert goodput == pytest.approx(100e6 * 1448 / 1507, rel=0.01)


def test_bbr_finds_the_rate_keeps_the_queue_short_and_drains_every_ten_seconds():
    net = bottleneck("bbr", tw.DropTailQueue(packet_capacity=500), warmup=2)
    results = net.run(until=12)
    control = net[SENDER].socket.congestion_control
    assert control.bandwidth == pytest.approx(2e6 * 1448 / 1507, rel=0.02)
    assert control.min_rtt == pytest.approx(0.04, abs=0.013)
    assert results.flows["throughput"].item() > 0.95 * 2e6 * 1448 / 1507
    assert results.scalar("router.ppp[1].queue", "queue_length:timeavg") < 7  # one BDP
    windows = zip(
        *(series(results, SENDER, "cwnd", each) for each in ("time", "value")), strict=True
    )
    assert [round(time) for time, cwnd in windows if cwnd == 4 * 1448] == [10]


def test_bbr_shrugs_off_random_loss_that_cripples_cubic():
    def share(control):
        net = bottleneck(control, rate="10Mbps", warmup=1)
        net.links[1].channels[0].change(packet_error_rate=0.02)
        return net.run(until=5).flows["throughput"].item() / 10e6

    assert share("bbr") > 0.85 > 0.4 > share("cubic")


class Scalable(tw.CongestionControl):
    keep = tw.Param(0.875, "", "the share of the window that a loss leaves")

    def grow(self, feedback):
        self.cwnd += 0.01 * feedback.acked

    def threshold(self, feedback):
        return self.keep * self.cwnd


@pytest.mark.parametrize("choice", [Scalable(keep=0.8), partial(Scalable, keep=0.8)])
def test_a_users_rule_sets_the_window_of_each_connection_apart(choice):
    pair = Pair(initial_window=50, initial_ssthresh=1, sack_support=True)
    pair.at_b.lose(0)
    lossy = pair.call(50 * MSS, congestion_control=choice)
    pair.run(2.5)
    clean = pair.call(51 * MSS, congestion_control=choice)
    pair.run(4.6)
    assert lossy.congestion_control.ssthresh == 40 * MSS
    assert clean.congestion_control.cwnd == pytest.approx(50.5 * MSS)


def test_a_users_pacing_rate_spaces_segments_and_feedback_reports_it():
    samples = []

    class Paced(tw.CongestionControl):
        def on_open(self, feedback):
            self.cwnd, self.pacing_rate = math.inf, 8 * MSS / 0.01

        def on_ack(self, feedback):
            samples.append((feedback.rtt, feedback.delivery_rate, feedback.is_new_round))

    pair = Pair(congestion_control=Paced)
    pair.call(40 * MSS)
    pair.run()
    assert pair.at_b.data() == [(round(1 + number / 10, 3), number) for number in range(40)]
    assert samples[-1][:2] == pytest.approx((RTT, 8 * MSS / 0.01))
    assert sum(is_new for *_, is_new in samples) == 4


@pytest.mark.parametrize("window", [0, -1])
def test_a_senseless_window_still_lets_one_segment_out(window):
    class Stuck(tw.CongestionControl):
        def on_ack(self, feedback):
            self.cwnd = window

    pair = Pair(congestion_control=Stuck, initial_window=1)
    pair.call(3 * MSS)
    pair.run()
    assert pair.at_b.data() == [(1, 0), (2, 1), (3, 2)]


@pytest.mark.parametrize(
    ("choice", "message"),
    [("cubik", "Did you mean 'cubic'"), (dict, "not a congestion control"), (3, "Give a name")],
)
def test_a_wrong_choice_is_refused_at_once(choice, message):
    with pytest.raises(tw.InputError, match=f"congestion_control: .*{message}"):
        tw.TcpSinkApp(congestion_control=choice)
    with pytest.raises(tw.InputError, match=message):
        tw.Network().host("a").tcp.change(congestion_control=choice)
