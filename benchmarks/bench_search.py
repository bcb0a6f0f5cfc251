"""Fault search, branching and Gymnasium. No peer has these, so each stands beside its target."""

import contextlib
import gc
import io
import runpy
import tracemalloc

from harness import ROOT, Row, best_of, cpu_seconds

import tickwire as tw

EXAMPLES = ROOT / "examples" / "search"


def election(tries, mended):
    names = runpy.run_path(str(EXAMPLES / "election.py"))
    options = {"always": names["always"], "until": names["until"], "tries": tries}
    with contextlib.redirect_stdout(io.StringIO()):
        return cpu_seconds(
            lambda: tw.search(names["build"], parameters={"mended": mended}, **options)
        )


def steps_per_second(environment, episodes=200):
    def play():
        steps = 0
        for seed in range(episodes):
            observation, is_over = environment.reset(seed=seed)[0], False
            while not is_over:
                action = 0 if observation[0] > 0.3 else 2  # keeps the link full
                observation, _, _, is_over, _ = environment.step(action)
                steps += 1
        return steps

    seconds, steps = cpu_seconds(play)
    return steps / seconds


def memory_after(environment, resets):
    for _ in range(resets):
        environment.reset()
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def branching_seconds():
    chain = ROOT / "tests" / "reference" / "chain" / "omnetpp.ini"
    net = tw.load(chain, config="Udp", settings={"*.flows": "500"})
    net.sim.advance(until="20ms")
    seconds, branch = min((cpu_seconds(net.branch) for _ in range(3)), key=lambda pair: pair[0])
    assert branch.run(until="30ms").fingerprint == net.run(until="30ms").fingerprint
    return seconds


def rows():
    seconds, found = election(10_000, mended=False)
    assert found.fault_count <= 3
    yield Row("Find and shrink the election's bug", f"{seconds:.1f} s", "60 s", 60 / seconds, 1)
    seconds, found = election(10_000, mended=True)
    assert found is None
    rate = 10_000 / seconds
    yield Row("Search the mended election", f"{rate:,.0f} schedules/s", "200/s", rate / 200, 1)

    seconds = branching_seconds()
    yield Row("Branch 1,004 running hosts", f"{seconds:.2f} s", "0.5 s", 0.5 / seconds, 1)

    environment = runpy.run_path(str(EXAMPLES / "congestion_env.py"))["environment"]()
    rate = best_of(lambda: steps_per_second(environment))
    yield Row("Congestion environment", f"{rate:,.0f} steps/s", "20,000/s", rate / 20_000, 1)
    tracemalloc.start()
    early, late = memory_after(environment, 1000), memory_after(environment, 9000)
    tracemalloc.stop()
    ours, peer = f"{late / 1024:,.0f} KB", f"{early / 1024:,.0f} KB after 1,000"
    yield Row("Memory after 10,000 resets", ours, peer, early / late, 0.9)
