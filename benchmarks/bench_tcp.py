"""The TCP chain, a lossy dumbbell, many short connections, and a very large window."""

import tcp_workloads as workloads
from harness import ROOT, Row, best_of, cpu_seconds, ns3

import tickwire as tw

CHAIN = ROOT / "tests" / "reference" / "chain" / "omnetpp.ini"
INET_DELIVERS, NS3_DELIVERS = 175e6, 195e6


def megabytes(rate):
    return f"{rate / 1e6:.3g} MB/s"


def chain_rate():
    net = tw.load(CHAIN, config="Tcp")
    net.initialize()
    seconds, flows = cpu_seconds(lambda: net.run().flows)
    delivered = flows["delivered_bytes"].sum()
    assert flows["lost"].sum() == flows["delay_p99"].null_count() == 0
    assert abs(delivered / INET_DELIVERS - 1) < 0.02
    return delivered / seconds


def chain_row():
    peer = ns3("ns3_peer", "tcp", 50, 2)
    assert abs(peer["bytes"] / NS3_DELIVERS - 1) < 0.02
    ours, theirs = best_of(chain_rate, 5), peer["bytes"] / peer["run_s"]
    return Row("TCP chain", megabytes(ours), f"ns-3 {megabytes(theirs)}", ours / theirs, 30)


def lossy_row(control, delays_acks):
    arguments = control, 8, 0, 30, 0.001, delays_acks
    peer = workloads.ns3_bulk(*arguments)

    def rate():
        outcome = workloads.bulk(*arguments)
        assert outcome.loss > 0.001
        assert abs(sum(outcome.received) / sum(peer.received) - 1) < 0.1
        return sum(outcome.received) / outcome.cpu

    ours, theirs = best_of(rate), sum(peer.received) / peer.cpu
    name = f"Lossy dumbbell, {control}"
    return Row(name, megabytes(ours), f"ns-3 {megabytes(theirs)}", ours / theirs, 10)


def short_row(flows_each=1000, size=10_000):
    def rate(outcome):
        assert outcome.received == [flows_each * size] * workloads.SHORT_PAIRS
        return flows_each * workloads.SHORT_PAIRS / outcome.cpu

    ours = best_of(lambda: rate(workloads.short(flows_each, size)))
    theirs = rate(workloads.ns3_short(flows_each, size))
    peer = f"ns-3 {theirs:,.0f} connections/s"
    return Row("Connections of 10 kB", f"{ours:,.0f} connections/s", peer, ours / theirs, 10)


def overshoot_rate(window):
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
    seconds, flows = cpu_seconds(lambda: net.run().flows)
    assert flows["delivered_bytes"].sum() == size and flows["lost"].sum() > window
    return size / seconds


def window_row():
    small, large = (best_of(lambda w=window: overshoot_rate(w)) for window in (5_000, 50_000))
    peer = f"ours with 5,000: {megabytes(small)}"
    return Row(
        "Recovery of a window of 50,000 segments", megabytes(large), peer, large / small, 0.5
    )


def rows():
    tw.load(CHAIN, config="Tcp").run(until=0.01).flows  # noqa: B018  (loads Polars)
    yield chain_row()
    yield lossy_row("cubic", True)
    yield lossy_row("bbr", False)  # with delayed ACKs ns-3's BBR stalls
    yield short_row()
    yield window_row()
