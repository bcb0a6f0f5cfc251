"""Reno, CUBIC and DCTCP beside their theory, and a dumbbell beside ns-3."""

import math

import polars as pl
import tcp_workloads as workloads
from harness import PeerMissingError

import tickwire as tw

SENDER = "client.app[0]"
RANDOM_LOSS = 0.005


def table(header, rows):
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def path(rtt, control, queue=None, **options):
    """One flow over a link whose rate sets no limit."""
    net = tw.Network(seed=1, **options)
    client, server = net.host("client"), net.host("server")
    link = net.link(client, server, rate="10Gbps", delay=rtt / 2, queue=queue)
    client.add(tw.TcpBulkApp(connect_address=server, congestion_control=control))
    server.add(tw.TcpSinkApp())
    return net, link


def padhye(p, rtt, rto):
    """Segments a second, with one ACK for each (Padhye, Firoiu, Towsley and Kurose, 1998)."""
    timeouts = rto * min(1, 3 * math.sqrt(3 * p / 8)) * p * (1 + 32 * p**2)
    return 1 / (rtt * math.sqrt(2 * p / 3) + timeouts)


def reno_rows(rtt=0.1, rto=1.0):
    for p in (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1):
        seconds = 1000 / p / padhye(p, rtt, rto)  # about a thousand losses
        net, link = path(rtt, "reno", series=False)
        link.channels[0].change(packet_error_rate=p)
        for host in net.hosts:
            host.tcp.change(sack_support=False, delayed_acks_enabled=False, min_rto=rto)
            host.tcp.change(limited_transmit_enabled=False, timestamp_support=False)
        rate, theory = net.run(until=seconds).flows["sent"].sum() / seconds, padhye(p, rtt, rto)
        yield f"{p:.2%}", f"{rate:.1f}", f"{theory:.1f}", f"{rate / theory:.2f}"


class DropOnce(tw.DropTailQueue):
    is_armed = False

    def enqueue(self, packet):
        if self.is_armed:
            self.is_armed = False
            self.drop(packet)
        else:
            super().enqueue(packet)


def cubic_rows(rtt=0.1, c=0.4, beta=0.7):
    queue = DropOnce(packet_capacity=10_000)
    net, _ = path(rtt, tw.Cubic(c=c, beta=beta), queue)
    net["client"].tcp.change(initial_ssthresh=1000 * 1448)
    net.run(until=2)
    control = net[SENDER].socket.congestion_control
    queue.is_armed = True
    windows = net.run(until=25).series.filter(component=SENDER, name="cwnd")
    times, segments = windows["time"], windows["value"] / control.mss
    cut = (segments.diff() < 0).arg_max()
    start, w_max = times[cut + 1], segments[cut - 1]  # the curve starts when recovery ends
    k = (w_max * (1 - beta) / c) ** (1 / 3)
    for t in (0, 1, 2, 4, 6, 9, 12, 15, 18):
        ours, theory = segments.filter(times <= start + t)[-1], c * (t - k) ** 3 + w_max
        yield f"{t} s", f"{ours:.0f}", f"{theory:.0f}", f"{ours / theory - 1:+.1%}"


def dctcp_rows(seconds=1.0, warmup=0.2):
    cases = [("dctcp", 2, 20), ("dctcp", 2, 40), ("dctcp", 8, 20), ("newreno", 2, 20)]
    for control, flows, threshold in [*cases, ("dctcp", 2, 4), ("newreno", 2, 4)]:
        net = tw.Network(seed=1, warmup=warmup, series=lambda _, name: name == "queue_length")
        switch, server = net.router("switch"), net.host("server")
        step = tw.EcnQueue(threshold=threshold, packet_capacity=400)
        net.link(switch, server, rate="1Gbps", delay="100us", queue=step)
        server.add(tw.TcpSinkApp())
        for index in range(flows):
            client = net.host(f"client{index}")
            net.link(client, switch, rate="10Gbps", delay="25us")
            client.tcp.change(congestion_control=control, ecn_willingness=True)
            client.add(tw.TcpBulkApp(connect_address=server, start_time=index * 0.001))
        results = net.run(until=warmup + seconds)
        lengths = results.series.filter(pl.col("component") == step.path)["value"]
        mean = results.scalar(step.path, "queue_length:timeavg")
        used = results.flows["delivered"].sum() * 1507 * 8 / 1e9 / seconds
        spread = f"{lengths.quantile(0.01):.0f} to {lengths.quantile(0.99):.0f}"
        yield control, str(flows), str(threshold), f"{mean:.1f}", spread, f"{used:.1%}"


def comparison(name, flows, loss, delays_acks, control=None, warmup=10, seconds=70):
    arguments = name, flows, warmup, seconds, loss, delays_acks
    both = workloads.bulk(*arguments, control), workloads.ns3_bulk(*arguments)
    ours, theirs = (8e-6 * sum(each.received) / (seconds - warmup) for each in both)
    return (
        name,
        str(flows),
        f"{loss:.1%}",
        "delayed" if delays_acks else "at once",
        f"{ours:.2f} / {theirs:.2f}",
        f"{ours / theirs - 1:+.1%}",
        " / ".join(f"{tw.fairness(each.received):.3f}" for each in both),
        " / ".join(f"{each.loss:.2%}" for each in both),
    )


def dumbbell_rows(loss):
    for name in workloads.NS3_CONTROLS:
        for flows in (4,) if loss else (1, 4):
            yield comparison(name, flows, loss, True)


class HalvesThePipe(tw.NewReno):
    """ns-3's rule: what is SACKed or lost does not count in the flight that is halved."""

    def threshold(self, feedback):
        return feedback.in_flight / 2


def cause_rows():
    yield comparison("newreno", 4, RANDOM_LOSS, True, HalvesThePipe)
    yield comparison("cubic", 4, RANDOM_LOSS, True, tw.Cubic(reno_friendly=False))
    yield comparison("bbr", 1, RANDOM_LOSS, False)
    yield comparison("bbr", 4, RANDOM_LOSS, False)


def main():
    table(["Loss", "Segments/s", "Formula", "Ratio"], reno_rows())
    table(["After the loss", "cwnd", "RFC 9438", "Difference"], cubic_rows())
    header = ["Control", "Flows", "Threshold", "Mean queue", "98% of the time", "Link in use"]
    table(header, dctcp_rows())
    header = ["Control", "Flows", "Random loss", "ACKs", "Mbit/s", "Difference", "Fairness", "Loss"]
    try:
        table(header, dumbbell_rows(0))
        table(header, dumbbell_rows(RANDOM_LOSS))
        table(header, cause_rows())
    except PeerMissingError as missing:
        print(f"\nThe comparison needs {missing}")


if __name__ == "__main__":
    main()
