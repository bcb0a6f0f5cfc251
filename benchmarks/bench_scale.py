"""Time and memory for each node at two sizes, and memory over a long run.

For one size, give a workload and its argument: `bench_scale.py hosts 100000`.
"""

import json
import sys
import tempfile

import bench_rounds
from harness import Figure, cpu_seconds, peak_bytes, run_process

import tickwire as tw

FAN_OUT = 50


def tree(count):
    """Hosts under two levels of routers. Each sends ten datagrams to the opposite host."""
    net, cable = tw.Network(seed=1), {"rate": "100Gbps", "delay": "10us"}
    top, hosts = net.router("top"), []
    for i in range(count):
        if i % FAN_OUT**2 == 0:
            region = net.router(f"region{i}")
            net.link(region, top, **cable)
        if i % FAN_OUT == 0:
            edge = net.router(f"edge{i}")
            net.link(edge, region, **cable)
        hosts.append(net.host(f"host{i}"))
        net.link(hosts[i], edge, **cable)
    for i, host in enumerate(hosts):
        host.add(tw.UdpSink(local_port=5000))
        host.add(
            tw.UdpBasicApp(
                dest_addresses=hosts[i - count // 2],
                dest_port=5000,
                message_length=500,
                send_interval=0.1,
                start_time=0.1 * i / count,
                stop_time=0.999999,
            )
        )
    return net


def hosts(count):
    flows = tree(count).run(until=2).flows
    assert flows.height == count and flows["lost"].sum() == 0 and flows["delivered"].min() >= 9


def nodes(count, rounds=5):
    topology = bench_rounds.build(bench_rounds.Gossip, count)
    topology.run(rounds=rounds)
    assert 9 < topology.messages_received / count / (rounds - 1) < 10.5


def minutes(count):
    with tempfile.TemporaryDirectory() as folder:
        net = tw.Network(seed=1)
        bell = net.dumbbell(2, rate="10Mbps", delay="10ms")
        for sender, receiver in zip(bell.senders, bell.receivers, strict=True):
            sender.add(tw.TcpFlowApp(connect_address=receiver, flow_interval=0.2, flow_size=50_000))
            receiver.add(tw.TcpSinkApp())
        flows = net.run(until=60 * count, output=folder).flows
        assert flows["delivered_bytes"].sum() > 0.99 * 60 * count * 2 * 5 * 50_000


def measure(workload, size):
    workload(1000 if workload is not minutes else 1)  # loads the libraries
    before = peak_bytes()
    seconds, _ = cpu_seconds(lambda: workload(size))
    return seconds, peak_bytes() - before, peak_bytes()


def apart(workload, size):
    return json.loads(run_process(sys.executable, __file__, workload, size)[0])


def rows():
    for workload, size in ("hosts", 100_000), ("nodes", 1_000_000):
        small, large = apart(workload, size // 10), apart(workload, size)
        for index, what, scale, unit in (0, "time", 1, "s"), (1, "memory", 1e-9, "GB"):
            # Each may cost half as much again as it does among a tenth as many.
            title, limit = f"{size:,} {workload}, set-up and run: {what}", 15 * scale * small[index]
            yield Figure(title, scale * large[index], unit, at_most=limit, is_main=what == "memory")
    short, long = (apart("minutes", count)[2] / 1e6 for count in (6, 60))
    yield Figure("An hour of TCP with all series: memory", long, "MB", at_most=1.1 * short)


if __name__ == "__main__":
    print(json.dumps(measure(globals()[sys.argv[1]], int(sys.argv[2]))))
