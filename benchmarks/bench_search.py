"""Fault search, branching and Gymnasium. No peer has these, so each stands beside its target."""

import contextlib
import gc
import io
import runpy
import tracemalloc

from harness import CHAIN, ROOT, Figure, Sample, cpu_seconds, median_of_three

import tickwire as tw

EXAMPLES = ROOT / "examples" / "search"


def election(tries, mended):
    names = runpy.run_path(str(EXAMPLES / "election.py"))
    options = {"always": names["always"], "until": names["until"], "tries": tries}
    with contextlib.redirect_stdout(io.StringIO()):
        return cpu_seconds(
            lambda: tw.search(names["build"], parameters={"mended": mended}, **options)
        )


def play_episodes(environment, episodes=200):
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
    return Sample(steps, seconds)


def memory_after(environment, resets):
    for _ in range(resets):
        environment.reset()
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def branching_seconds():
    net = tw.load(CHAIN, config="Udp", settings={"*.flows": "500"})
    net.sim.advance(until="20ms")
    seconds = median_of_three(lambda: Sample(1, cpu_seconds(net.branch)[0])).seconds
    assert net.branch().run(until="30ms").fingerprint == net.run(until="30ms").fingerprint
    return seconds


def rows():
    seconds, found = election(10_000, mended=False)
    assert found.fault_count <= 3
    yield Figure("Find and shrink the election's bug", seconds, "s", at_most=60)
    seconds, found = election(10_000, mended=True)
    assert found is None
    yield Figure("Search the mended election", 10_000 / seconds, "schedules/s", at_least=200)

    yield Figure("Branch 1,004 running hosts", branching_seconds(), "s", at_most=0.5)

    environment = runpy.run_path(str(EXAMPLES / "congestion_env.py"))["environment"]()
    rate = median_of_three(lambda: play_episodes(environment)).rate
    yield Figure("Congestion environment", rate, "steps/s", at_least=20_000)
    tracemalloc.start()
    early, late = memory_after(environment, 300), memory_after(environment, 2700)
    tracemalloc.stop()
    yield Figure("Memory after 3,000 resets", late / 1024, "KB", at_most=1.1 * early / 1024)
