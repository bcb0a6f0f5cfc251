"""One feature after another on an irregular load, and the chain through the command line.

Nine routers stand in a ring. Each has four hosts, which send datagrams of random sizes at random
times to the third router on. ns3_wide.cc builds the same.
"""

import random
import tempfile
from collections import deque
from functools import cache
from pathlib import Path

import bench_components
import bench_hosts
import bench_rounds
import tcp_workloads
from harness import Row, best_of, cpu_seconds, ns3

import tickwire as tw

ROUTERS, HOSTS_EACH, REACH, SECONDS = 9, 4, 3, 3


class PythonQueue(tw.Queue):
    def __init__(self):
        super().__init__()
        self.packets = deque()

    def enqueue(self, packet):
        if len(self.packets) < 100:
            self.packets.append(packet)
        else:
            self.drop(packet)

    def dequeue(self):
        return self.packets.popleft()


class PythonSender(tw.UdpApplication):
    peer = tw.Param()

    def on_start(self):
        self.sendmsg("data", self.random.randint(64, 1400), self.peer, 5000)
        self.after(self.random.exponential(0.001), self.on_start)


class PythonControl(tw.CongestionControl):
    def grow(self, feedback):
        self.cwnd += self.mss * feedback.acked / self.cwnd


QUEUES = {
    "red": lambda: tw.RedQueue(packet_capacity=100),
    "codel": lambda: tw.CoDelQueue(packet_capacity=100),
    "fq_codel": lambda: tw.FqCoDelQueue(packet_capacity=100),
    "python queue": PythonQueue,
    "full": tw.DropTailQueue,
}


def ring(variant, folder):
    net = tw.Network(seed=1, series=variant == "series")
    routers = [net.router(f"router{i}") for i in range(ROUTERS)]
    for i, router in enumerate(routers):
        link = net.link(
            router,
            routers[(i + 1) % ROUTERS],
            rate="60Mbps" if variant in QUEUES else "100Mbps",
            delay="2ms",
            mtu=1500,
            queue=QUEUES.get(variant, tw.DropTailQueue)(),
            packet_error_rate=0.01 if variant == "lossy" else 0,
        )
        if variant == "captures":
            net.capture(link.a, Path(folder, f"ring{i}.pcapng"))
    hosts = [net.host(f"host{i}") for i in range(ROUTERS * HOSTS_EACH)]
    for i, host in enumerate(hosts):
        net.link(host, routers[i // HOSTS_EACH], rate="1Gbps", delay="100us", mtu=1500)
        host.add(tw.UdpSink(local_port=5000))
        host.add(sender(variant, hosts[(i + REACH * HOSTS_EACH) % len(hosts)]))
    for i in range(100 * SECONDS if variant == "churn" else 0):
        net.at(0.01 * i, routers[i % ROUTERS].crash)
        net.at(0.01 * i + 0.002, routers[i % ROUTERS].startup)
    return net


def sender(variant, peer):
    if variant == "python application":
        return PythonSender(peer=peer)
    scale = 6 if variant == "fragments" else 1
    return tw.UdpBasicApp(
        dest_addresses=peer,
        dest_port=5000,
        message_length=tw.randint(64 * scale, 1400 * scale),
        send_interval=tw.exponential(0.001 * scale),
    )


@cache
def ns3_ring(variant):
    with tempfile.TemporaryDirectory() as folder:
        return ns3("ns3_wide", variant, SECONDS, folder)


def our_rate(variant, peer):
    with tempfile.TemporaryDirectory() as folder:
        net = ring(variant, folder)
        net.initialize()
        seconds, flows = cpu_seconds(lambda: net.run(until=SECONDS).flows)
    for count in ("sent", "delivered"):
        assert abs(flows[count].sum() / peer[count] - 1) < 0.06, (variant, count)
    return flows["sent"].sum() / seconds


def ring_row(title, variant, ns3_variant=None, target=10):
    peer = ns3_ring(ns3_variant or variant)
    ours, theirs = best_of(lambda: our_rate(variant, peer)), peer["sent"] / peer["run_s"]
    beside = f"ns-3 {theirs / 1e3:.3g}k"
    return Row(
        f"Ring of routers: {title}", f"{ours / 1e3:.0f}k sent/s", beside, ours / theirs, target
    )


def control_row():
    def rate(outcome):
        return sum(outcome.received) / outcome.cpu

    arguments = "newreno", 8, 0, 30, 0.001, True
    ours = best_of(lambda: rate(tcp_workloads.bulk(*arguments, PythonControl)))
    theirs = rate(tcp_workloads.ns3_bulk(*arguments))
    title = "Lossy dumbbell, a user's congestion control"
    return Row(title, f"{ours / 1e6:.0f} MB/s", f"ns-3 {theirs / 1e6:.1f} MB/s", ours / theirs)


def command_row(file_format):
    """From the start of the process to the last file, with all series."""
    options = "-c", "Udp", "--format", file_format, "--set", "**.vector-recording=true"
    seconds = min(bench_hosts.command(bench_hosts.CHAIN, *options)[0] for _ in range(2))
    packet_hops = bench_hosts.DELIVERED / bench_hosts.SIZE * bench_hosts.HOPS
    theirs = packet_hops / bench_hosts.ns3_chain_rate()
    title = f"UDP chain as a command, all series to {file_format}"
    return Row(title, f"{seconds:.2f} s", f"ns-3, no output: {theirs:.1f} s", theirs / seconds, 10)


def timers_row(timers=1_000_000, events=3_000_000):
    sim = tw.Simulation(seed=1)
    holder = sim.add("holder", bench_components.CallbackHold())
    for _ in range(timers - 1):
        holder.hold()
    ours = events / cpu_seconds(lambda: sim.run(events=events))[0]
    peer = ns3("ns3_peer", "hold", timers, events)
    theirs = peer["events"] / peer["run_s"]
    beside = f"ns-3 with C++ handlers {theirs / 1e6:.2f}M"
    title = "A million timers pending, a user's callbacks"
    return Row(title, f"{ours / 1e6:.2f}M events/s", beside, ours / theirs)


def moves_rate(is_clustered, count=11_000, rounds=20):
    """Either way a node has ten neighbours. The clusters lie a thousand ranges apart."""
    if is_clustered:
        topology, chance = tw.Topology(1, communication_range=100), random.Random(1)
        for i in range(count):
            x, y = (1e5 * step + chance.uniform(0, 40) for step in divmod(i // 11, 32))
            topology.add_node(bench_rounds.Mobile(), x, y)
    else:
        topology = bench_rounds.build(bench_rounds.Mobile, count)
    seconds, _ = cpu_seconds(lambda: topology.run(rounds=rounds))
    assert 9.5 < bench_rounds.checked_degrees(topology) / count < 10.5
    return count * rounds / seconds


def clusters_row():
    ours, plain = (best_of(lambda c=clustered: moves_rate(c)) for clustered in (True, False))
    beside = f"ours, spread evenly: {plain / 1e6:.2f}M"
    return Row("Moving nodes in clusters", f"{ours / 1e6:.2f}M moves/s", beside, ours / plain, 0.5)


def rows():
    yield ring_row("random sizes and times", "random")
    yield ring_row("all series on", "series", "random")
    yield ring_row("full queues", "full")
    yield ring_row("RED", "red")
    yield ring_row("CoDel", "codel")
    yield ring_row("FQ-CoDel", "fq_codel")
    yield ring_row("lossy links", "lossy")
    yield ring_row("fragments", "fragments")
    yield ring_row("captures on", "captures")
    yield ring_row("100 crashes a second", "churn")
    yield ring_row("a user's queue", "python queue", "full", None)
    yield ring_row("a user's application", "python application", "random", None)
    yield control_row()
    for file_format in ("parquet", "csv", "omnetpp"):
        yield command_row(file_format)
    yield timers_row()
    yield clusters_row()
