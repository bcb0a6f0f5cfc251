"""Studies: the use of two cores, the cost of a run, and opening a large one.

These are in real time, so they need a machine that is otherwise idle.
"""

import os
import sys
import tempfile
import time

from harness import Figure, run_process

import tickwire as tw

LONG_RUNS, TINY_RUNS, STORED_RUNS = 20, 2000, 10_000
OPEN = """
import sys, tickwire
study = tickwire.read_results(sys.argv[1])
print(len(study.table), study.summary("delay_mean")["runs"].sum())
"""


def build(seed, capacity=20, series=True):
    net = tw.Network(seed=seed, series=series)
    client, server = net.host("client"), net.host("server")
    net.link(client, server, rate="10Mbps", queue=tw.DropTailQueue(packet_capacity=capacity))
    traffic = {"message_length": 1000, "send_interval": tw.exponential("1ms"), "start_time": 0}
    client.add(tw.UdpBasicApp(dest_addresses="server", dest_port=5000, **traffic))
    server.add(tw.UdpSink(local_port=5000))
    return net


def wall_seconds(function):
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def two_cores():
    until = 200 / wall_seconds(lambda: build(0, series=False).run(until=200))[0]

    def sweep(jobs):
        return tw.sweep(build, {"series": False}, repeats=LONG_RUNS, until=until, jobs=jobs)

    (one, first), (two, second) = wall_seconds(lambda: sweep(1)), wall_seconds(lambda: sweep(2))
    assert len(first) == LONG_RUNS and first.table.equals(second.table)
    workload = f"Study: {LONG_RUNS} runs of a second, on two cores"
    return Figure(workload, one / two, "times as fast as on one", at_least=1.8)


def tiny_runs(folder):
    """The overhead covers starting the worker, and storing each run with its series."""
    loop, expected = wall_seconds(
        lambda: [build(seed).run(until="10ms").fingerprint for seed in range(TINY_RUNS)]
    )
    swept, study = wall_seconds(
        lambda: tw.sweep(build, repeats=TINY_RUNS, until="10ms", output=folder, jobs=1)
    )
    assert study.table["fingerprint"].to_list() == expected
    overhead = 1000 * (swept - loop) / TINY_RUNS
    workload = f"Study: {TINY_RUNS:,} tiny runs, beyond a plain loop"
    return Figure(workload, overhead, "ms a run", at_most=10)


def opening(folder):
    """In a new process, with its imports, up to the table and a summary."""
    tw.sweep(
        build, {"capacity": range(1, 101)}, repeats=STORED_RUNS // 100, until="10ms", output=folder
    )
    seconds, (output, _) = wall_seconds(lambda: run_process(sys.executable, "-c", OPEN, folder))
    assert output.split() == [str(STORED_RUNS)] * 2
    return Figure(f"Study: open {STORED_RUNS:,} runs", seconds, "s", at_most=2)


def rows():
    if (os.cpu_count() or 1) > 1:
        yield two_cores()
    for measure in (tiny_runs, opening):
        with tempfile.TemporaryDirectory() as folder:
            yield measure(folder)
