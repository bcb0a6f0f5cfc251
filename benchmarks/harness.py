"""What every benchmark shares: CPU timing, the peers, and a row of the table."""

import os
import random
import re
import subprocess
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
ROOT = HERE.parent
NS3_MODULES = ["core", "network", "internet", "point-to-point", "applications", "traffic-control"]


class Row(NamedTuple):
    workload: str
    ours: str
    peer: str
    ratio: float
    target: float | None = None  # the least ratio that will do


class PeerMissingError(Exception):
    """A peer is not installed. The message says how to get it."""


def cpu_seconds(function):
    """Return the CPU time that a call takes, and its result."""
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def best_of(measure, repeats=3):
    """Return the highest of several rates, as noise only ever slows a run down."""
    return max(measure() for _ in range(repeats))


def peak_bytes():
    """Return this process's peak memory. Linux's ru_maxrss would start from its parent's."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def run_process(*command, cwd=None):
    """Return a command's output and its CPU seconds."""
    with subprocess.Popen(
        [*map(str, command)], stdout=subprocess.PIPE, text=True, cwd=cwd
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"{command} failed"
    return output, usage.ru_utime + usage.ru_stime


@cache
def ns3_program(name, *extra_modules):
    """Compile benchmarks/NAME.cc against Debian's ns-3, if needed, and return its path."""
    source, program = HERE / f"{name}.cc", ROOT / "build" / "peers" / name
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        program.parent.mkdir(parents=True, exist_ok=True)
        libraries = [f"-lns3-{module}" for module in (*NS3_MODULES, *extra_modules)]
        try:
            subprocess.run(
                ["g++", "-O2", "-std=c++17", source, "-o", program, *libraries],
                check=True,
                capture_output=True,
            )
        except OSError, subprocess.CalledProcessError:
            raise PeerMissingError(
                "ns-3: apt-get install g++ libns3-dev libgsl-dev libsqlite3-dev"
            ) from None
    return program


def ns3(name, *arguments, modules=()):
    """Run an ns-3 peer that prints names and numbers in turn, and return those as a dict."""
    words = run_process(ns3_program(name, *modules), *arguments)[0].split()
    return dict(zip(words[::2], map(float, words[1::2]), strict=True))


@cache
def simpy_hold_rate():
    """Return SimPy's events per second with 1,000 timers of exponential delays."""
    import simpy

    def measure():
        environment, stream, events = simpy.Environment(), random.Random(1), 500_000

        def hold():
            while True:
                yield environment.timeout(stream.expovariate(1.0))

        for _ in range(1000):
            environment.process(hold())
        return events / cpu_seconds(lambda: environment.run(until=events / 1000))[0]

    return best_of(measure)


def beside_simpy(workload, rate, unit, target):
    peer = simpy_hold_rate()
    ours = f"{rate / 1e6:.2f}M {unit}/s"
    return Row(workload, ours, f"SimPy hold {peer / 1e6:.2f}M events/s", rate / peer, target)
