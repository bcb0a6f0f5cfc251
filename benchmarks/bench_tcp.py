"""A lossy dumbbell, many short connections, and a very large window."""

from functools import partial

import tcp_workloads as workloads
from harness import Figure, Headline, Peer, Sample, compare, median_of_three, run_network

import tickwire as tw

FLOWS, SECONDS, LOSS = 8, 30, 0.001


class PythonControl(tw.CongestionControl):
    def grow(self, feedback):
        self.cwnd += self.mss * feedback.acked / self.cwnd


def lossy(side, name, seconds=SECONDS, **options):
    outcome = side(name, FLOWS, 0, seconds, LOSS, delays_acks=True, **options)
    assert outcome.loss > 0
    return Sample(sum(outcome.received) / 1e6, outcome.cpu)


def lossy_row(title, name, control, headline, target=None):
    ours = partial(lossy, workloads.bulk, name, control=control)
    peer = Peer("ns-3", partial(lossy, workloads.ns3_bulk, name))
    return compare(f"Lossy dumbbell, {title}", "MB", ours, peer, headline, target)


def short(side, flows_each=500, size=10_000):
    outcome = side(flows_each, size)
    return Sample(sum(outcome.received) / size, outcome.cpu)


def overshoot(window):
    """Slow start overruns a queue, and SACK repairs about `window` segments in one round."""
    net = tw.Network(series=False)
    sender, router, receiver = net.host("sender"), net.router("router"), net.host("receiver")
    rate, size = window * 1500 * 8 / 0.1, 10 * window * 1448
    net.link(sender, router, rate=10 * rate, queue=tw.DropTailQueue(packet_capacity=10**6))
    net.link(
        router, receiver, rate=rate, delay=0.05, queue=tw.DropTailQueue(packet_capacity=window)
    )
    receiver.tcp.change(advertised_window="1GB")
    sender.add(tw.TcpBulkApp(connect_address=receiver, send_bytes=size, congestion_control="reno"))
    receiver.add(tw.TcpSinkApp())
    seconds, flows = run_network(net)
    assert flows["delivered_bytes"].sum() == size and flows["lost"].sum() > window
    return Sample(size, seconds)


def rows():
    yield lossy_row("CUBIC", "cubic", None, Headline.WIRED, 20)
    yield lossy_row("a user's congestion control", "newreno", PythonControl, Headline.EXTRAS)
    # ns-3's BBR stalls under random loss, so it is no peer.
    rate = median_of_three(partial(lossy, workloads.bulk, "bbr")).rate
    yield Figure("Lossy dumbbell, BBR", rate, "MB/s")
    ours, peer = partial(short, workloads.short), Peer("ns-3", partial(short, workloads.ns3_short))
    yield compare("TCP connections of 10 kB", "connections", ours, peer, Headline.WIRED)
    small, large = (median_of_three(partial(overshoot, window)).rate for window in (5000, 50_000))
    title = "Recovery of a window of 50,000 segments"
    yield Figure(title, large / small, "of the speed with 5,000", at_least=0.5)
