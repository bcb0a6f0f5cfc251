"""Models and helpers for the tests of studies."""

import subprocess
import sys
import time
from contextlib import contextmanager

from support import child_environment

import tickwire as tw


class MM1(tw.Component):
    """One queue, by Lindley's recursion. It starts in its steady state."""

    load = tw.Param(0.5, "", "arrivals per mean time of service")

    def on_start(self):
        self.delay = self.random.exponential(1 / (1 - self.load))
        self.arrive()

    def arrive(self):
        self.record("delay", self.delay, "s")
        gap = self.random.exponential(1 / self.load)
        self.delay = max(0.0, self.delay - gap) + self.random.exponential(1.0)
        self.after(gap, self.arrive)


def mm1(seed, load=0.5):
    sim = tw.Simulation(seed, series=False)
    sim.add("queue", MM1(load=load))
    return sim


# Each run leaves a mark in started/, and the one that `hold` names waits there until it is gone.
GATED = """
import os, time
from pathlib import Path
import tickwire as tw

HERE = {folder!r}

class Dice(tw.Component):
    def on_start(self):
        self.every(self.random.exponential(1.0), self.throw)

    def throw(self):
        self.record("eyes", self.random.randint(1, self.sides))

    def finish(self):
        with Path("/", HERE, "finished").open("a") as marks:
            marks.write("x")

def build(seed, sides):
    Path("/", HERE, "started", f"{{sides}}-{{seed}}-{{os.getpid()}}-{{os.getppid()}}").touch()
    while Path("/", HERE, f"hold-{{sides}}-{{seed}}").exists():
        time.sleep(0.02)
    sim = tw.Simulation(seed)
    sim.add("dice", Dice()).sides = sides
    return sim
"""


def write_gated(folder):
    (folder / "started").mkdir()
    # Without its slash, so that a cluster's workers are not sent to their copy of the folder.
    (folder / "dice.py").write_text(GATED.format(folder=str(folder)[1:]))


def started(folder):
    """Return the sides, seed, process and parent process of each run that has begun."""
    return [tuple(map(int, mark.name.split("-"))) for mark in (folder / "started").iterdir()]


def finished(folder):
    """Return a mark for each run that went to its end."""
    return (folder / "finished").read_text()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextmanager
def background(*arguments, cwd=None, **options):
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, cwd=cwd, env=child_environment(), text=True, **options) as child:
        try:
            yield child
        finally:
            child.kill()
