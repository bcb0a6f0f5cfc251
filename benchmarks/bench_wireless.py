"""A saturated 802.11 cell and an AODV network beside ns-3, and the scaling of the radio medium."""

import gc

import wireless_workloads as workloads
from harness import Row, best_of, cpu_seconds


def timed_run(net, seconds):
    net.initialize()
    return cpu_seconds(lambda: net.run(until=seconds).flows)


def cell_row(stations=20, seconds=5):
    peer = workloads.ns3("cell", stations, seconds)

    def measure():
        net = workloads.cell(stations)
        spent, _ = timed_run(net, seconds)
        assert abs(workloads.cell_frames(net) / peer["delivered"] - 1) < 0.1
        return seconds / spent

    return beside_ns3(f"802.11 cell, {stations} saturated", best_of(measure), seconds, peer)


def manet_row(nodes=50, seconds=100):
    peer = workloads.ns3("aodv", nodes, seconds)

    def measure():
        spent, flows = timed_run(workloads.manet(nodes), seconds)
        assert abs(flows["sent"].sum() - peer["sent"]) <= 10
        assert flows["delivered"].sum() > 0.9 * peer["delivered"]
        return seconds / spent

    return beside_ns3(f"AODV, {nodes} moving nodes", best_of(measure), seconds, peer)


def beside_ns3(workload, speed, seconds, peer):
    theirs = seconds / peer["run_s"]
    peer_text = f"Debian ns-3 {theirs:.1f} simulated s/s"
    return Row(workload, f"{speed:.0f} simulated s/s", peer_text, speed / theirs, 20)


def field_costs(radios, frames=100_000):
    """Return the seconds of the set-up, and of one frame with all its receptions."""
    gc.collect()
    building, net = cpu_seconds(lambda: workloads.field(radios))
    starting, _ = cpu_seconds(lambda: net.sim.advance(until=0.01))
    running, _ = cpu_seconds(lambda: net.sim.advance(until=0.01 + frames / radios / 10))
    totals = dict(net.results().scalars.select("name", "value").group_by("name").sum().rows())
    sent = totals["frame_sent:count"]
    assert 8.5 < totals["packet_received:count"] / sent < 10.5
    return building + starting, running / sent


def rows():
    small, large = (min(field_costs(radios) for _ in range(2)) for radios in (500, 5000))
    yield Row("Set-up of 5,000 radios", f"{large[0]:.2f} s", "the limit, 2 s", 2 / large[0], 1)
    ours, peer = f"{large[1] * 1e6:.1f} us", f"among 500: {small[1] * 1e6:.1f} us"
    yield Row("A frame among 5,000 radios", ours, peer, small[1] / large[1], 0.8)
    yield cell_row()
    yield manet_row()
