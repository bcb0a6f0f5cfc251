"""One feature after another on an irregular load.

Nine routers stand in a ring. Each has four hosts, which send datagrams of random sizes at random
times to the third router on. ns3_wide.cc builds the same.
"""

import tempfile
from collections import deque
from functools import cache, partial
from pathlib import Path

from harness import Headline, Peer, Sample, compare, ns3, run_network

import tickwire as tw

ROUTERS, HOSTS_EACH, REACH, SECONDS = 9, 4, 3, 2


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


def drop_tail():
    return tw.DropTailQueue(packet_capacity=100)


QUEUES = {
    "red": lambda: tw.RedQueue(minth=5, maxth=50, packet_capacity=100),
    "codel": lambda: tw.CoDelQueue(packet_capacity=100),
    "fq_codel": lambda: tw.FqCoDelQueue(packet_capacity=100),
    "python queue": PythonQueue,
    "full": drop_tail,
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
            queue=QUEUES.get(variant, drop_tail)(),
            packet_error_rate=0.01 if variant == "lossy" else 0,
        )
        if variant == "captures":
            net.capture(link.a, Path(folder, f"ring{i}.pcapng"))
    hosts = [net.host(f"host{i}") for i in range(ROUTERS * HOSTS_EACH)]
    for i, host in enumerate(hosts):
        router = routers[i // HOSTS_EACH]
        net.link(host, router, rate="1Gbps", delay="100us", mtu=1500, queue=drop_tail())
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


def our_ring(variant, until=SECONDS):
    with tempfile.TemporaryDirectory() as folder:
        seconds, flows = run_network(ring(variant, folder), until)
    return Sample(flows["delivered"].sum(), seconds)


@cache
def ns3_ring(variant):
    def measure():
        with tempfile.TemporaryDirectory() as folder:
            printed = ns3("ns3_wide", variant, SECONDS, folder)
        return Sample(printed["delivered"], printed["run_s"])

    return Peer("ns-3", measure)


def row(title, variant, ns3_variant=None, headline=Headline.WIRED, target=20):
    ours, peer = partial(our_ring, variant), ns3_ring(ns3_variant or variant)
    return compare(f"Ring of routers, {title}", "packets", ours, peer, headline, target)


def rows():
    yield row("random sizes and times", "random")
    yield row("all series on", "series", "random")
    yield row("full queues", "full")
    yield row("RED", "red")
    yield row("CoDel", "codel")
    yield row("FQ-CoDel", "fq_codel")
    yield row("lossy links", "lossy")
    yield row("fragments", "fragments")
    yield row("100 crashes a second", "churn")
    yield row("captures on", "captures", headline=Headline.EXTRAS)
    yield row("a user's queue", "python queue", "full", Headline.EXTRAS, target=None)
    yield row("a user's application", "python application", "random", Headline.EXTRAS, target=None)
