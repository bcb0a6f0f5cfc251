"""The benchmarks' rules of fairness, and that our side of each does the work of ns-3's."""

import sys
from functools import partial
from types import SimpleNamespace

import pytest
from support import ROOT

sys.path.append(str(ROOT / "benchmarks"))

import bench_hosts
import bench_tcp
import bench_wide
import bench_wired
import bench_wireless
import run
import tables
import tcp_workloads
from harness import Comparison, Figure, Headline, Peer, PeerMissingError, Sample, compare


def taking(*seconds):
    return iter([Sample(600, each) for each in seconds]).__next__


def comparison(ratio=10, work=100, **fields):
    row = Comparison("ring", "packets", Sample(work, 1), "ns-3", Sample(100, ratio), Headline.WIRED)
    return row._replace(**fields)


def body(table):
    return table.splitlines()[2:]


def test_both_sides_get_the_median_of_three():
    row = compare("ring", "packets", taking(1, 9, 2), Peer("ns-3", taking(30, 20, 100)))
    assert body(tables.comparisons([row])) == [
        f"| ring | 300 packets/s | ns-3 20 packets/s | 15{tables.TIMES} |  |"
    ]


@pytest.mark.parametrize(("work", "is_fair"), [(89, False), (91, True), (109, True), (111, False)])
def test_a_ratio_needs_delivered_traffic_within_a_tenth(work, is_fair, monkeypatch):
    monkeypatch.setitem(
        sys.modules, "bench_one", SimpleNamespace(rows=lambda: [comparison(work=work)])
    )
    rows, problems = run.gather(["one"])
    assert problems == (
        [] if is_fair else [f"ring: left out, as we delivered {work}, and ns-3 100"]
    )
    assert len(body(tables.comparisons(rows))) == len(body(tables.headlines(rows))) == is_fair


def test_a_peers_greater_overhead_is_not_counted_as_our_speed():
    row = comparison(ours=Sample(100, 1, effort=500), theirs=Sample(100, 40, effort=1000))
    assert row.is_fair and row.ratio == 20


def test_a_peer_that_stalls_is_no_peer():
    assert not comparison(work=0, theirs=Sample(0, 1)).is_fair


@pytest.mark.parametrize("error", [AssertionError("wrong result"), PeerMissingError("ns-3")])
def test_a_failure_is_reported_and_costs_no_other_row(error, monkeypatch):
    def rows():
        yield comparison()
        raise error

    monkeypatch.setitem(sys.modules, "bench_one", SimpleNamespace(rows=rows))
    rows, problems = run.gather(["one", "one"])
    assert len(rows) == 2 and [str(error) in problem for problem in problems] == [True, True]


def test_a_headline_gives_the_whole_range_and_no_figure_without_a_peer():
    slower = comparison(0.7, headline=Headline.SET_UP, unit=None)
    rows = [comparison(12), Figure("budget", 66, "Y"), comparison(8.14), comparison(9), slower]
    assert body(tables.headlines(rows)) == [
        f"| {Headline.WIRED.value} | ns-3 | 8.1{tables.TIMES} to 12{tables.TIMES} |",
        f"| {Headline.SET_UP.value} | ns-3 | 0.7{tables.TIMES} |",
    ]
    assert "budget" not in tables.comparisons(rows)


def test_a_missed_target_is_marked():
    compared = tables.comparisons([comparison(19.9, target=20), comparison(20.1, target=20)])
    limits = {"at_least": 42}, {"at_least": 29}, {"at_most": 8}, {"at_most": 31}
    alone = tables.figures([Figure("chain", 30, "Y", **limit) for limit in limits], is_main=False)
    assert ["missed" in line for line in body(compared) + body(alone)] == [True, False] * 3


def ring(variant):
    return partial(bench_wide.our_ring, variant, 0.1)


# What the programs in benchmarks/ deliver at these sizes with ns-3 3.37, in each row's unit.
NS3_DELIVERS = {
    "random": (ring("random"), 3396),
    "series": (ring("series"), 3396),
    "captures": (ring("captures"), 3396),
    "python application": (ring("python application"), 3396),
    "full": (ring("full"), 2553),
    "python queue": (ring("python queue"), 2553),
    "red": (ring("red"), 2548),
    "codel": (ring("codel"), 2556),
    "fq_codel": (ring("fq_codel"), 2737),
    "lossy": (ring("lossy"), 3284),
    "fragments": (ring("fragments"), 595),
    "churn": (ring("churn"), 3103),
    "udp chain": (partial(bench_hosts.udp_chain, 0.02), 5 * 750),
    "set-up": (partial(bench_hosts.chain_command, *bench_hosts.set_up_options(200)), 5 * 172),
    "lan": (partial(bench_wired.datagrams, bench_wired.lan, (2, 4), 4, 10), 4 * 80),
    "fat-tree": (partial(bench_wired.datagrams, bench_wired.fat_tree, (4, 0), 6, 10), 6 * 160),
    "dumbbell": (partial(bench_tcp.lossy, tcp_workloads.bulk, "cubic", 2), 4.483),
    "connections": (partial(bench_tcp.short, tcp_workloads.short, 3), 30),
    "cell": (partial(bench_wireless.cell, 1.2), 6 * 422),
    "aodv": (partial(bench_wireless.manet, 10), 263),
}


@pytest.mark.parametrize(("measure", "delivered"), NS3_DELIVERS.values(), ids=NS3_DELIVERS)
def test_our_side_delivers_what_ns3_does(measure, delivered):
    assert measure().work == pytest.approx(delivered, rel=0.1)
