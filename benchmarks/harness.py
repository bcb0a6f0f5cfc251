"""What every benchmark shares: timing, the comparison with a peer, and the ns-3 programs."""

import gc
import os
import re
import subprocess
import time
from collections.abc import Callable
from enum import Enum
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
ROOT = HERE.parent
CHAIN = ROOT / "tests" / "reference" / "chain" / "omnetpp.ini"
TOLERANCE = 0.1
# ns-3's fastest event queue, and no search of all a router's addresses for each packet.
# Neither changes a result.
NS3_TUNING = {
    "NS_ATTRIBUTE_DEFAULT": "ns3::Ipv4::WeakEsModel=false",
    "NS_GLOBAL_VALUE": "SchedulerType=ns3::PriorityQueueScheduler",
}


class Headline(Enum):
    """The rows of the README's table. Each gives the range of the comparisons under it."""

    WIRED = "Wired networks: irregular traffic, full queues, loss, a LAN, a fat-tree, TCP"
    EXTRAS = "The same with captures on, or with your own Python code on each packet"
    WIRELESS = "A saturated 802.11 cell, and AODV among moving nodes"
    CHAIN = "UDP and TCP over a chain of routers, our best case"
    SET_UP = "Setting up 4,004 nodes"
    COMPONENTS = "Timers, tasks and wires in your own Python code"


class Sample(NamedTuple):
    work: float  # what the run delivered
    seconds: float  # of CPU time
    effort: float | None = None  # what the rate counts, where the sides' overheads differ

    @property
    def rate(self):
        return (self.effort or self.work) / self.seconds


class Peer(NamedTuple):
    name: str
    measure: Callable[[], Sample]


class Comparison(NamedTuple):
    """The same work, done by tickwire and by a peer."""

    workload: str
    unit: str | None  # of the rate; with None the row shows seconds
    ours: Sample
    peer: str
    theirs: Sample
    headline: Headline | None = None
    target: float | None = None  # the least ratio that will do

    @property
    def is_fair(self):
        return abs(self.ours.work - self.theirs.work) < TOLERANCE * self.theirs.work

    @property
    def ratio(self):
        if self.unit is None:
            return self.theirs.seconds / self.ours.seconds
        return self.ours.rate / self.theirs.rate


class Figure(NamedTuple):
    """What no peer did: a figure that stands alone, is scaled, or is set against a budget."""

    workload: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    is_main: bool = False  # whether docs/performance.md shows it


class PeerMissingError(Exception):
    """A peer is not installed. The message says how to get it."""


def cpu_seconds(function):
    """Return the CPU time that a call takes, and its result."""
    gc.collect()  # an earlier run's garbage is not this one's cost
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def median_of_three(measure):
    return sorted((measure() for _ in range(3)), key=lambda sample: sample.seconds)[1]


@cache
def measured(peer):
    """Return a peer's median, which the rows that have this peer share."""
    return median_of_three(peer.measure)


def compare(workload, unit, measure, peer, headline=None, target=None):
    theirs = measured(peer)  # first, as it may be missing
    return Comparison(workload, unit, median_of_three(measure), peer.name, theirs, headline, target)


def run_network(net, until=None):
    """Return the CPU time from a wired-up network's start to its table of flows, and that table."""
    return cpu_seconds(lambda: net.run(until=until).flows)


def peak_bytes():
    """Return this process's peak memory. Linux's ru_maxrss would start from its parent's."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def run_process(*command, **options):
    """Return a command's output and its CPU seconds."""
    with subprocess.Popen(
        [*map(str, command)], stdout=subprocess.PIPE, text=True, **options
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"{command} failed"
    return output, usage.ru_utime + usage.ru_stime


@cache
def ns3_program(name):
    """Compile benchmarks/NAME.cc against Debian's ns-3, if needed, and return its path."""
    source, program = HERE / f"{name}.cc", ROOT / "build" / "peers" / name
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        program.parent.mkdir(parents=True, exist_ok=True)
        modules = re.findall(r"ns3/([\w-]+)-module\.h", source.read_text())
        libraries = [f"-lns3-{module}" for module in (*modules, "network")]
        try:
            subprocess.run(
                ["g++", "-O2", "-std=c++17", source, "-o", program, *libraries], check=True
            )
        except OSError, subprocess.CalledProcessError:
            raise PeerMissingError(
                "ns-3: apt-get install g++ libns3-dev libgsl-dev libsqlite3-dev"
            ) from None
    return program


def ns3(name, *arguments, is_tuned=True):
    """Run an ns-3 peer, and return the names and numbers that it prints, with its `process_s`."""
    environment = os.environ | (NS3_TUNING if is_tuned else {})
    output, seconds = run_process(ns3_program(name), *arguments, env=environment)
    words = output.split()
    return dict(zip(words[::2], map(float, words[1::2]), strict=True), process_s=seconds)


@cache
def ns3_peer(name, *arguments, count, each=1, clock="run_s", is_tuned=True):
    """Return an ns-3 program as a peer. Its work is `each` times what it prints as `count`."""

    def measure():
        printed = ns3(name, *arguments, is_tuned=is_tuned)
        return Sample(each * printed[count], printed[clock])

    return Peer("ns-3", measure)
