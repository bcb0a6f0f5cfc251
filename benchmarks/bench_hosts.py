"""The chain of routers with UDP and TCP, its set-up, and whole commands.

The chain is our best case: packets of one size that never wait. Each crosses five links.
"""

import re
import sys
import tempfile
from functools import partial

from harness import (
    CHAIN,
    HERE,
    ROOT,
    Figure,
    Headline,
    Peer,
    Sample,
    compare,
    cpu_seconds,
    measured,
    median_of_three,
    ns3_peer,
    run_network,
    run_process,
)

import tickwire as tw

FLOWS, HOPS, SIZE, SECONDS = 50, 5, 1000, 3
FIRST_ARRIVALS = 0.007  # a packet takes 5 ms
TICKWIRE_AND_PEAK = """
import atexit, harness, tickwire.cli
atexit.register(lambda: print(harness.peak_bytes()))
tickwire.cli.main()
"""


def chain(config, until, series=False):
    """Return the CPU seconds and the bytes delivered."""
    net = tw.load(CHAIN, config=config, settings={"**.vector-recording": str(series).lower()})
    seconds, flows = run_network(net, until)
    assert flows["lost"].sum() == flows["delay_p99"].null_count() == 0
    return seconds, flows["delivered_bytes"].sum()


def udp_chain(until=SECONDS, series=False):
    seconds, delivered = chain("Udp", until, series)
    return Sample(delivered / SIZE * HOPS, seconds)


def tcp_chain(until=SECONDS):
    """INET's receiver delays its first ACK by 0.2 s, so a run of 2 s falls a tenth behind ns-3."""
    seconds, delivered = chain("Tcp", until)
    return Sample(delivered / 1e6, seconds)


def ns3_chain(kind, flows, until, **options):
    return ns3_peer("ns3_peer", kind, flows, until, count="bytes", each=HOPS / SIZE, **options)


def in_y(measure):
    """Return a rate of hops in Y, which is ns-3's on the UDP chain with its default settings."""
    yardstick = measured(ns3_chain("udp", FLOWS, SECONDS, is_tuned=False))
    return median_of_three(measure).rate / yardstick.rate


def ns_py_chain(until):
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

    sink = PacketSink(environment, rec_arrivals=False, rec_waits=False)
    core = link(link(link(FlowDemux([link(sink) for _ in range(FLOWS)]))))
    for flow in range(FLOWS):
        sender = DistPacketGenerator(
            environment, flow, lambda: 0.001, lambda: SIZE + 35, 17e-6 * flow, flow_id=flow
        )
        sender.out = link(core)
    seconds, _ = cpu_seconds(lambda: environment.run(until=until))
    return Sample(sum(sink.packets_received.values()) * HOPS, seconds)


def command(*arguments):
    """Return the packets that `tickwire run` delivers, its CPU seconds and its peak bytes."""
    with tempfile.TemporaryDirectory() as folder:
        output, seconds = run_process(
            sys.executable, "-c", TICKWIRE_AND_PEAK, "run", *arguments, "-o", folder, cwd=HERE
        )
    delivered = int(re.search(r"([\d,]+) consumed", output)[1].replace(",", ""))
    return delivered, seconds, int(output.split()[-1])


def chain_command(*options):
    delivered, seconds, _ = command(CHAIN, "-c", "Udp", *options)
    return Sample(delivered * HOPS, seconds)


def set_up_options(flows):
    return "--until", f"{FIRST_ARRIVALS}s", "--set", f"*.flows={flows}"


def chain_rows():
    peer = ns3_chain("udp", FLOWS, SECONDS)
    yield compare("UDP chain", "hops", udp_chain, peer, Headline.CHAIN)
    ours = partial(udp_chain, series=True)
    yield compare("UDP chain, all series on", "hops", ours, peer, Headline.CHAIN)
    peer = ns3_peer("ns3_peer", "tcp", FLOWS, SECONDS, count="bytes", each=1e-6)
    yield compare("TCP chain", "MB", tcp_chain, peer, Headline.CHAIN, 32)
    yield Figure("UDP chain", in_y(udp_chain), "Y", is_main=True)
    peer = Peer("ns.py", partial(ns_py_chain, 0.5))
    yield compare("UDP chain for 0.5 s", "hops", partial(udp_chain, 0.5), peer)


def command_rows():
    speed = in_y(partial(chain_command, "--until", "100s"))
    yield Figure("UDP chain for 100 s, whole command", speed, "Y", at_least=42, is_main=True)
    peer = ns3_chain("udp", FLOWS, SECONDS, clock="process_s")
    options = "--until", f"{SECONDS}s", "--set", "**.vector-recording=true"
    for name in ("parquet", "csv", "omnetpp"):
        ours = partial(chain_command, *options, "--format", name)
        yield compare(f"UDP chain, whole command, all series to {name}", None, ours, peer)
    echo = ROOT / "examples" / "echo" / "omnetpp.ini"
    seconds = median_of_three(lambda: Sample(*command(echo, "-c", "Echo")[:2])).seconds
    yield Figure("A small scenario, whole command", seconds, "s", at_most=0.5, is_main=True)


def set_up_rows(flows=2000):
    peer = ns3_chain("setup", flows, FIRST_ARRIVALS, clock="process_s")
    ours = partial(chain_command, *set_up_options(flows))
    title = f"Set-up of {2 * flows + 4:,} nodes, until the first packets arrive"
    yield compare(title, None, ours, peer, Headline.SET_UP, 1.2)
    (_, seconds, peak), (_, more_seconds, more_peak) = (
        command(CHAIN, "-c", "Udp", *set_up_options(count)) for count in (flows, 10 * flows)
    )
    title = f"Set-up of {20 * flows + 4:,} nodes"
    yield Figure(title, more_seconds / seconds, "times that of a tenth as many", at_most=12)
    each = (more_peak - peak) / (18 * flows) / 1024
    yield Figure("Memory of a node in a scenario", each, "KB", at_most=8, is_main=True)


def rows():
    yield from chain_rows()
    yield from command_rows()
    yield from set_up_rows()
