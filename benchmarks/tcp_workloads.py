"""A dumbbell that ns3_tcp.cc builds too: 20 Mbit/s, 40 ms round trips, and a queue of one BDP."""

from typing import NamedTuple

from harness import cpu_seconds, ns3

import tickwire as tw

NS3_CONTROLS = {"newreno": "TcpNewReno", "cubic": "TcpCubic", "bbr": "TcpBbr"}
SHORT_PAIRS = 10


class Outcome(NamedTuple):
    received: list[float]  # bytes, by each sink
    loss: float  # the share of the segments offered to the bottleneck
    cpu: float


def dumbbell(pairs, loss=0.0, warmup=0, **settings):
    net = tw.Network(seed=1, warmup=warmup, series=False)
    left, right = net.router("left"), net.router("right")
    neck = net.link(
        left, right, rate="20Mbps", delay="18ms", queue=tw.DropTailQueue(packet_capacity=70)
    )
    neck.channels[0].change(packet_error_rate=loss)
    for index in range(pairs):
        sender, receiver = net.host(f"sender{index}"), net.host(f"receiver{index}")
        for router, host, delay in (left, sender, 0.001 + 130e-6 * index), (right, receiver, 0.001):
            queue = tw.DropTailQueue(packet_capacity=10_000)
            net.link(router, host, rate="100Mbps", delay=delay, queue=queue)
            host.tcp.change(nagle_enabled=False, quick_acks=0, **settings)  # as in ns-3
        receiver.add(tw.TcpSinkApp())
    return net


def _outcome(net, pairs, until):
    def run():
        results = net.run(until=until)
        return results, results.flows

    cpu, (results, flows) = cpu_seconds(run)
    assert results.ledger.balanced
    received = [
        results.scalar(f"receiver{i}.app[0]", "packet_received:bytes") for i in range(pairs)
    ]
    return Outcome(received, flows["lost"].sum() / flows["sent"].sum(), cpu)


def _ns3_outcome(*arguments):
    peer = ns3("ns3_tcp", *arguments)
    received = [value for name, value in peer.items() if name.startswith("bytes")]
    return Outcome(received, peer["dropped"] / peer["offered"], peer["run_s"])


def bulk(name, flows, warmup, seconds, loss, delays_acks, control=None):
    settings = {"congestion_control": control or name, "delayed_acks_enabled": delays_acks}
    # ns-3's NewReno grows by ACKs, and its CUBIC by the bytes that they acknowledge.
    net = dumbbell(flows, loss, warmup, byte_counting=name != "newreno", **settings)
    for index in range(flows):
        app = tw.TcpBulkApp(connect_address=f"receiver{index}", start_time=0.11 * index)
        net[f"sender{index}"].add(app)
    return _outcome(net, flows, seconds)


def ns3_bulk(name, flows, warmup, seconds, loss, delays_acks):
    return _ns3_outcome("bulk", NS3_CONTROLS[name], flows, warmup, seconds, loss, 1 + delays_acks)


def short(flows_each, size):
    net = dumbbell(SHORT_PAIRS, congestion_control="cubic", msl=0.1)
    for index in range(SHORT_PAIRS):
        app = tw.TcpFlowApp(
            connect_address=f"receiver{index}",
            start_time=0.01 * index,
            flow_interval="100ms",
            flow_size=size,
            flow_count=flows_each,
        )
        net[f"sender{index}"].add(app)
    return _outcome(net, SHORT_PAIRS, None)


def ns3_short(flows_each, size):
    return _ns3_outcome("short", flows_each, size)
