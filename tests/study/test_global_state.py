"""A run's seed decides the global generators, and no run sees what another has left behind."""

import importlib
import os
import random
import sys
from random import gauss, uniform

import networkx as nx
import numpy as np
import pytest
from numpy.random import rand
from scipy.stats import expon
from support import python, tickwire

import tickwire as tw
from tickwire.viewer.source import from_file, from_function

LIFETIME = expon(scale=2)


def draws(seed):
    return random.Random(seed).random(), np.random.RandomState(seed).random()


def noting(seed, **values):
    sim = tw.Simulation(seed)
    component = sim.add("c", tw.Component())
    for name, value in values.items():
        component.record_scalar(name, value)
    return sim


def test_the_seed_decides_the_generators_however_they_were_imported(tmp_path):
    def build(seed, draw=random.random):
        graph = nx.gnp_random_graph(20, 0.5).size()
        return noting(seed, graph=graph, a=uniform(0, 1), b=draw(), c=rand(), d=LIFETIME.rvs())

    def measure(sim, results):
        return {"e": gauss(0, 1), "f": np.random.random()}

    def sweep():
        return tw.sweep(build, repeats=3, until=1, measure=measure, jobs=1, output=tmp_path)

    study = sweep()
    for seed, row in enumerate(study.table.select("graph", *"abcdef").rows()):
        own, numpy = random.Random(seed), np.random.RandomState(seed)
        graph = nx.gnp_random_graph(20, 0.5, seed=own).size()
        first = (own.random(), own.random(), numpy.rand(), LIFETIME.rvs(random_state=numpy))
        assert row == (graph, *first, own.gauss(0, 1), numpy.random())
    uniform(0, 1), rand()
    assert sweep().table.equals(study.table)
    assert not list(tmp_path.glob("*earlier*"))


def test_a_generator_that_every_run_would_get_a_copy_of_is_pointed_out():
    generator = np.random.default_rng(1)
    with pytest.warns(UserWarning, match="draws the same numbers"):
        tw.sweep(lambda seed: noting(seed, x=generator.random()), repeats=2, until=1, jobs=1)


def test_copies_of_a_warm_model_draw_by_their_own_seeds():
    def change(sim):
        sim.after(1, lambda: sim["c"].record_scalar("x", uniform(0, 1)))

    study = tw.sweep(change, start=noting(9), repeats=2, until=2, jobs=1)
    assert study.values("x") == [draws(0)[0], draws(1)[0]]


SOURCE = """
from random import random
import tickwire as tw
import neighbour

AT_IMPORT = random()
IDS = iter(range(100))

class Source(tw.Component):
    def on_start(self):
        self.after(1, self.note)

    def note(self):
        from numpy.random import rand

        neighbour.SEEN.append(self)
        values = dict(python=random(), numpy=rand(), id=next(IDS), seen=len(neighbour.SEEN))
        for name, value in {**values, "at_import": AT_IMPORT}.items():
            self.record_scalar(name, value)

def build(seed):
    sim = tw.Simulation(seed)
    sim.add("s", Source())
    return sim
"""
NAMES = ["python", "numpy", "id", "seen"]


@pytest.fixture
def ini(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "drawing.py").write_text(SOURCE)
    (tmp_path / "neighbour.py").write_text("SEEN = []")
    (tmp_path / "n.ned").write_text("simple Source {}\nnetwork N { submodules: s: Source; }")
    (tmp_path / "omnetpp.ini").write_text("[General]\nnetwork = N\nsim-time-limit = 2s\nrepeat = 3")
    yield tmp_path / "omnetpp.ini"
    for name in ("drawing", "neighbour"):
        sys.modules.pop(name, None)


def row_of(results):
    return tuple(results.scalar("s", name) for name in NAMES)


def test_classes_beside_an_ini_file_are_seeded_and_fresh_with_any_number_of_workers(ini):
    one, two = (tw.sweep(ini, jobs=jobs).table for jobs in (1, 2))
    assert one.select(NAMES).rows() == [(*draws(seed), 0, 1) for seed in range(3)]
    assert one.equals(two)
    assert len({*one["at_import"], *one["python"]}) == 6
    assert tw.load(ini, run=2).run().scalar("s", "at_import") == one["at_import"][2]


def test_loaded_scenarios_disturb_neither_each_other_nor_the_caller(ini):
    random.seed(99)
    nets = [tw.load(ini, run=run) for run in range(3)]
    assert [row_of(net.run()) for net in nets] == [(*draws(seed), 0, 1) for seed in range(3)]
    assert random.random() == draws(99)[0]


def test_a_branch_draws_what_the_original_does(ini):
    net = tw.load(ini, seed=2**40)
    net.run(until=0.5)
    twin = net.branch()
    assert row_of(net.run())[:2] == row_of(twin.run())[:2] != draws(0)


def test_a_reset_winds_the_global_generators_back(ini):
    net = tw.load(ini, seed=5)
    first = row_of(net.run())
    net.reset()
    assert row_of(net.run())[:2] == first[:2] == draws(5)


def test_a_branch_that_is_made_within_a_run_goes_on_from_its_draws():
    def measure(sim, results):
        random.random()
        twin = sim.branch()
        twin.after(1, lambda: twin["c"].record_scalar("x", random.random()))
        return {"same": twin.run(until=3).scalar("c", "x") == random.random()}

    assert tw.sweep(noting, until=1, measure=measure, jobs=1).values("same") == [1]


@pytest.mark.parametrize("first", ["", "tw.load('omnetpp.ini')"])
def test_a_file_that_the_script_has_imported_is_used_as_it_is(ini, first):
    script = f"import tickwire as tw\n{first}\nimport drawing\ndrawing.AT_IMPORT = 7\n"
    script += "print(tw.load('omnetpp.ini').run().scalar('s', 'at_import'))"
    assert float(python("-c", script).stdout) == 7


@pytest.mark.parametrize("file", ["omnetpp.ini", "drawing.py"])
def test_a_single_run_equals_its_row_of_a_study(ini, file):
    first = ["-r", "0"] if file.endswith("ini") else []
    assert tickwire("run", file, *first, "--seed", "1", "-o", "one").returncode == 0
    assert tickwire("run", file, "--repeats", "2", "-j", "1", "-o", "two").returncode == 0
    single, study = tw.read_results("one")[0], tw.read_results("two")
    assert row_of(single) == (*draws(1), 0, 1)
    assert single.scalars.equals(study[1].scalars)


def test_each_restart_in_the_viewer_is_the_same_run(ini):
    source = from_file(ini, seed=5)
    assert [row_of(source(None).model.run()) for _ in range(2)] == [(*draws(5), 0, 1)] * 2
    built = from_function(lambda seed: noting(seed, x=rand()))(None).model
    assert built.run().scalar("c", "x") == draws(0)[1]


def test_a_search_finds_the_seed_whose_global_draw_fails():
    def build(seed):
        net = tw.Network(seed)
        net.link(net.host("a"), net.host("b"), rate="1Mbps")
        net.sim.at(1, lambda: 1 / (random.random() < 0.9))
        return net

    found = tw.search(build, until=2, tries=20)
    assert found.seed == next(seed for seed in range(20) if draws(seed)[0] >= 0.9)


@pytest.mark.parametrize("place", ["beside", "site-packages"])
def test_a_module_that_the_runs_import_starts_afresh_in_each(tmp_path, monkeypatch, place):
    package = tmp_path / place / "counting"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("import tickwire\nfrom counting.ids import IDS")
    (package / "ids.py").write_text("import itertools\nIDS = itertools.count()")
    monkeypatch.setenv("PYTHONPATH", str(package.parent), prepend=os.pathsep)

    def build(seed):
        return noting(seed, id=next(importlib.import_module("counting").IDS))

    assert tw.sweep(build, repeats=3, until=1, jobs=1).values("id") == [0, 0, 0]
