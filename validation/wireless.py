"""Sets radios, MACs and AODV beside theory, Debian's ns-3 and INET's own pages.

    python validation/wireless.py [TABLE]...    dcf, aloha, hidden, aodv or inet; by default all

The last table needs a checkout of INET 4.5.4, in $INET_ROOT.
"""

import contextlib
import csv
import io
import math
import os
import statistics
import sys
import tempfile
import warnings
from pathlib import Path

from scipy import optimize, stats

import tickwire as tw
from tickwire.scenario import Scenario

ROOT = Path(__file__).resolve().parent.parent
sys.path += [str(ROOT / "benchmarks"), str(ROOT / "examples")]

import slotted_aloha  # noqa: E402
import wireless_workloads as workloads  # noqa: E402
from harness import PeerMissingError  # noqa: E402


def table(title, heading, rows):
    print(f"## {title}\n\n| {' | '.join(heading)} |\n|---|{'--:|' * (len(heading) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def interval(values, digits):
    """The mean with the half-width of its 95% confidence interval."""
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{statistics.mean(values):.{digits}f} ± {half:.{digits}f}"


# 802.11a, in microseconds: 1,536 bytes at 54 Mbit/s, and an ACK at 24 and at 6 Mbit/s.
SLOT, SIFS, DIFS, DATA, ACK, SLOW_ACK = 9, 16, 34, 248, 28, 44


def bianchi(stations, collision_time, window=16, doublings=6):
    """Return the Mbit/s of payload by Bianchi's model (IEEE JSAC 18(3), 2000)."""

    def attempt(p):
        return 2 / (1 + window + p * window * sum((2 * p) ** k for k in range(doublings)))

    p = optimize.brentq(lambda p: 1 - (1 - attempt(p)) ** (stations - 1) - p, 0, 1)
    idle, success = (1 - attempt(p)) ** stations, stations * attempt(p) * (1 - p)
    busy = success * (DATA + SIFS + ACK + DIFS) + (1 - idle - success) * collision_time
    return success * 8 * workloads.CELL_PAYLOAD / (idle * SLOT + busy)


def dcf(seconds=11):
    def megabits(frames):
        return frames * 8 * workloads.CELL_PAYLOAD / (seconds - 1) / 1e6

    def row(stations):
        # With this timeout those who collided wait as long as those who heard it: an EIFS.
        net = workloads.cell(stations, ack_timeout=f"{SIFS + SLOW_ACK}us")
        net.run(until=seconds)
        ours = megabits(workloads.cell_frames(net))
        model = bianchi(stations, DATA + SIFS + SLOW_ACK + DIFS)
        peer = megabits(workloads.ns3("cell", stations, seconds)["delivered"])
        figures = [f"{ours:.2f}", f"{model:.2f}", f"{ours / model - 1:+.1%}", f"{peer:.2f}"]
        return [stations, *figures, f"{bianchi(stations, DATA + DIFS):.2f}"]

    heading = ["Stations", "tickwire", "Bianchi, EIFS", "Difference", "ns-3", "Bianchi, DIFS"]
    table("Saturation throughput, Mbit/s", heading, map(row, (5, 10, 20, 30, 40, 50)))


def aloha():
    def row(load):
        ours = slotted_aloha.throughput(load, 50_000, stations=100)
        return [load, f"{ours:.3f}", f"{load * math.exp(-load):.3f}"]

    heading = ["Offered, G", "tickwire", "G·e^-G"]
    table("Slotted ALOHA, frames a slot", heading, map(row, (0.25, 0.5, 1, 1.5, 2, 3)))


def two_senders(distance, rts_threshold, seconds=10):
    net = tw.Network(seed=1)
    for name, x in [("sink", 0), ("left", -distance / 2), ("right", distance / 2)]:
        mac = tw.Ieee80211Mac(op_mode="a", bitrate="6Mbps", rts_threshold=rts_threshold)
        net.add(name, tw.WirelessHost(x=x, radio=tw.UnitDiskRadio(), mac=mac, arp=tw.GlobalArp()))
    net["sink"].add(tw.UdpSink(local_port=5000))
    for name in ("left", "right"):
        workloads.add_flow(net[name], "sink", workloads.CELL_PAYLOAD, 0, "1ms")
    return net.run(until=seconds).flows["delivered_bytes"].sum() * 8 / seconds / 1e6


def hidden():
    rows = (
        [name, *(f"{two_senders(distance, threshold):.2f}" for threshold in (2346, 0))]
        for name, distance in [("hear each other", 200), ("are hidden", 400)]
    )
    table("Hidden terminals, Mbit/s", ["The two senders", "Basic access", "RTS/CTS"], rows)


def aodv(nodes=50, seconds=100, seeds=range(1, 11)):
    ours = [workloads.delivery(workloads.manet(nodes, s).run(until=seconds).flows) for s in seeds]
    peers = [workloads.ns3("aodv", nodes, seconds, seed) for seed in seeds]
    theirs = [(peer["delivered"] / peer["sent"], peer["delay"]) for peer in peers]
    rows = (
        [name, interval([100 * r for r, _ in runs], 1), interval([1000 * d for _, d in runs], 0)]
        for name, runs in [("tickwire", ours), ("ns-3", theirs)]
    )
    table("AODV under random waypoint", ["", "Delivered, %", "Mean delay, ms"], rows)


# What INET's pages give for host B. The tutorial counts over 25 s, though its ini file says 20.
TUTORIAL = [2017, 2017, 0, 1125, 183, 1374, 1393, 1393, 547, 956]
# The analytic throughput that the showcase ships, for 100 bytes at 6 Mbit/s, as packets in 1 s.
SHOWCASE = 2_033_037 / 800


def inet_row(folder, name, config):
    is_tutorial, is_showcase = config.startswith("Wireless"), "throughput" in name
    settings = {"**.vector-recording": False} | ({"*.numHosts": 10} if config == "Ping2" else {})
    run = Scenario(folder / name, config, settings).runs()[0]
    sent, delivered = [], []
    for seed in range(10):
        with contextlib.redirect_stdout(io.StringIO()):  # printPing
            results = run.build(seed).run(until=25 if is_tutorial else 1 if is_showcase else 20)
        assert results.ledger.balanced
        sent.append(results.flows["sent"].sum())
        delivered.append(results.flows["delivered"].sum())
    page = TUTORIAL[int(config[-2:]) - 1] if is_tutorial else round(SHOWCASE) if is_showcase else ""
    means = [f"{statistics.mean(counts):.0f}" for counts in (sent, delivered)]
    spread = f"{min(delivered)} to {max(delivered)}"
    return [f"{name.removesuffix('/omnetpp.ini')}: {config}", *means, spread, page]


def inet():
    if "INET_ROOT" not in os.environ:
        print("wireless: skipped INET's configs, as INET_ROOT is not set", file=sys.stderr)
        return
    folder = Path(os.environ["INET_ROOT"]).resolve()
    with (ROOT / "tests" / "reference" / "inet-examples.csv").open(encoding="utf-8") as file:
        configs = [row for row in csv.DictReader(file) if row["kind"] == "wireless"]
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        rows = (inet_row(folder, row["ini"], row["config"]) for row in configs)
        table("INET's configs", ["Config", "Sent", "Delivered", "Range", "INET's page"], rows)


if __name__ == "__main__":
    TABLES = {make.__name__: make for make in (dcf, aloha, hidden, aodv, inet)}
    for name in sys.argv[1:] or TABLES:
        try:
            TABLES[name]()
        except PeerMissingError as missing:
            print(f"wireless: skipped {name}; install {missing}", file=sys.stderr)
