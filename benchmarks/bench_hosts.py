"""The UDP chain, its set-up, and a small scenario as a whole process."""

import sys
import tempfile
from functools import cache

from harness import HERE, ROOT, Row, best_of, cpu_seconds, ns3, run_process

import tickwire as tw

CHAIN = ROOT / "tests" / "reference" / "chain" / "omnetpp.ini"
HOPS, SIZE, DELIVERED = 5, 1000, 199_750_000
TICKWIRE_AND_PEAK = """
import atexit, harness, tickwire.cli
atexit.register(lambda: print(harness.peak_bytes()))
tickwire.cli.main()
"""


def chain_rate(series):
    net = tw.load(CHAIN, config="Udp", settings={"**.vector-recording": str(series).lower()})
    net.initialize()

    def run():
        flows = net.run().flows
        assert flows["delay_p99"].null_count() == flows["jitter"].null_count() == 0
        return flows["delivered"].sum()

    seconds, delivered = cpu_seconds(run)
    assert delivered * SIZE == DELIVERED
    return delivered * HOPS / seconds


@cache
def ns3_chain_rate():
    peer = ns3("ns3_peer", "udp", 50, 4)
    assert peer["bytes"] == DELIVERED
    return peer["bytes"] / SIZE * HOPS / peer["run_s"]


def ns_py_chain_rate(flows=50, seconds=0.5):
    """The same links and packets. ns.py has no IP or UDP."""
    import simpy
    from ns.demux.flow_demux import FlowDemux
    from ns.packet.dist_generator import DistPacketGenerator
    from ns.packet.sink import PacketSink
    from ns.port.port import Port
    from ns.port.wire import Wire

    environment = simpy.Environment()

    def link(to):
        port, wire = Port(environment, 1e9, qlimit=1000), Wire(environment, lambda: 0.001)
        port.out, wire.out = wire, to
        return port

    sink = PacketSink(environment)
    core = link(link(link(FlowDemux([link(sink) for _ in range(flows)]))))
    for flow in range(flows):
        sender = DistPacketGenerator(
            environment, flow, lambda: 0.001, lambda: SIZE + 35, 17e-6 * flow, flow_id=flow
        )
        sender.out = link(core)
    cpu, _ = cpu_seconds(lambda: environment.run(until=seconds))
    return sum(sink.packets_received.values()) * HOPS / cpu


def command(*arguments):
    """Return the CPU seconds and peak bytes of `tickwire run`."""
    with tempfile.TemporaryDirectory() as folder:
        output, seconds = run_process(
            sys.executable, "-c", TICKWIRE_AND_PEAK, "run", *arguments, "-o", folder, cwd=HERE
        )
    return seconds, int(output.split()[-1])


def set_up(flows):
    """Every sender gets its first packet out, so that every route has been found."""
    early = "*.sender[*].app[0].startTime=0s"
    arguments = "-c", "Udp", "--until", "999us", "--set", f"*.flows={flows}", "--set", early
    return min(command(CHAIN, *arguments) for _ in range(2))


def hops(rate):
    return f"{rate / 1e6:.3g}M hops/s"


def rows():
    tw.load(CHAIN, config="Udp").run(until=0.01).flows  # noqa: B018  (loads Polars)
    ours, peer = best_of(lambda: chain_rate(False)), ns3_chain_rate()
    yield Row("UDP chain", hops(ours), f"ns-3 {hops(peer)}", ours / peer, 48)
    recording = best_of(lambda: chain_rate(True))
    yield Row(
        "UDP chain, all series on", hops(recording), f"ns-3 {hops(peer)}", recording / peer, 10
    )
    peer = ns_py_chain_rate()
    yield Row("UDP chain", hops(ours), f"ns.py {hops(peer)}", ours / peer)

    (seconds, memory), (more_seconds, more_memory) = set_up(2000), set_up(20_000)
    peer = ns3("ns3_peer", "udp", 2000, 0.001)["setup_s"]
    yield Row("Set-up of 4,004 nodes", f"{seconds:.2f} s", f"ns-3 {peer:.1f} s", peer / seconds, 15)
    ours = f"{more_seconds:.2f} s"
    yield Row(
        "Set-up of 40,004 nodes", ours, "12 times ours of 4,004", 12 * seconds / more_seconds, 1
    )
    each = (more_memory - memory) / 36_000 / 1024
    yield Row("Memory of a node", f"{each:.1f} KB", "a budget of 8 KB", 8 / each, 1)

    seconds = min(command(ROOT / "examples/echo/omnetpp.ini", "-c", "Echo")[0] for _ in range(3))
    yield Row(
        "Small scenario, whole process", f"{seconds:.2f} s", "a budget of 0.5 s", 0.5 / seconds, 1
    )
