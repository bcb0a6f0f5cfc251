"""A saturated 802.11 cell and an AODV network beside ns-3, and the scaling of the radio medium."""

from functools import partial

import wireless_workloads as workloads
from harness import (
    Figure,
    Headline,
    Peer,
    Sample,
    compare,
    cpu_seconds,
    median_of_three,
    run_network,
)

STATIONS, CELL_SECONDS = 20, 4
NODES, MANET_SECONDS = 50, 60
TOP_SPEED = 5  # among faster nodes, ns-3's AODV loses too many packets to be doing the same work


def totals(net):
    return dict(net.results().scalars.select("name", "value").group_by("name").sum().rows())


def with_warmup(frames, until):
    """The first second is timed, but its frames are not counted."""
    return frames * until / (until - 1)


def cell(until=CELL_SECONDS):
    net = workloads.cell(STATIONS, radio="scalar")
    seconds, _ = run_network(net, until)
    return Sample(with_warmup(workloads.cell_frames(net), until), seconds)


def ns3_cell():
    printed = workloads.ns3("cell", STATIONS, CELL_SECONDS, radio="scalar")
    return Sample(with_warmup(printed["delivered"], CELL_SECONDS), printed["run_s"])


def manet(until=MANET_SECONDS):
    """ns-3's AODV sends twice our frames for as many packets, so the rate counts frames."""
    net = workloads.manet(NODES, radio="scalar", top_speed=TOP_SPEED)
    seconds, flows = run_network(net, until)
    return Sample(flows["delivered"].sum(), seconds, totals(net)["frame_sent:count"])


def ns3_manet():
    printed = workloads.ns3("aodv", NODES, MANET_SECONDS, radio="scalar", top_speed=TOP_SPEED)
    return Sample(printed["delivered"], printed["run_s"], printed["frames"])


def set_up(radios):
    return Sample(radios, cpu_seconds(lambda: workloads.field(radios).sim.advance(until=0.01))[0])


def broadcasts(radios, frames=50_000):
    net = workloads.field(radios)
    net.sim.advance(until=0.01)
    seconds, _ = cpu_seconds(lambda: net.sim.advance(until=0.01 + frames / radios / 10))
    counts = totals(net)
    sent = counts["frame_sent:count"]
    assert 8.5 < counts["packet_received:count"] / sent < 10.5
    return Sample(sent, seconds)


def rows():
    title = f"802.11 cell, {STATIONS} saturated stations"
    yield compare(title, "frames", cell, Peer("ns-3", ns3_cell), Headline.WIRELESS)
    title = f"AODV, {NODES} moving nodes"
    yield compare(title, "frames", manet, Peer("ns-3", ns3_manet), Headline.WIRELESS)
    seconds = median_of_three(partial(set_up, 5000)).seconds
    yield Figure("Set-up of 5,000 radios", seconds, "s", at_most=2)
    few, many = (median_of_three(partial(broadcasts, radios)).rate for radios in (500, 5000))
    title = "A frame among 5,000 radios"
    yield Figure(title, few / many, "times the cost among 500", at_most=1.3, is_main=True)
