import functools
import importlib
import os
import threading
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from study_models import MM1, mm1
from support import Flood, line, line_with_flow, python

import tickwire as tw


def lossy(seed, queue, gap="4ms"):
    queue = tw.DropTailQueue(packet_capacity=queue) if isinstance(queue, int) else queue
    return line_with_flow(line(seed=seed, queue=queue), send_interval=tw.exponential(gap))


def test_each_row_is_the_run_that_a_plain_loop_makes_with_one_worker_or_two():
    grid = {"queue": np.array([10, 2]), "gap": ["10ms", "4ms"]}
    one, two = (tw.sweep(lossy, grid, repeats=2, seed=7, until=0.5, jobs=n) for n in (1, 2))
    assert one.table.equals(two.table)
    keys = [(queue, gap, k, 7 + k) for queue in (2, 10) for gap in ("4ms", "10ms") for k in (0, 1)]
    assert one.table.select("queue", "gap", "repetition", "seed").rows() == keys
    for row, stored in zip(one.table.rows(named=True), one, strict=True):
        direct = lossy(row["seed"], row["queue"], row["gap"]).run(until=0.5)
        assert (row["fingerprint"], row["lost"]) == (direct.fingerprint, direct.flows["lost"][0])
        assert row["delay_mean"] == pytest.approx(direct.flows["delay_mean"][0])
        for table in ("flows", "drops", "scalars", "series"):
            assert getattr(stored, table).equals(getattr(direct, table))
    received = one.scan_series().filter(component="server.app[0]", name="packet_received")
    counts = received.group_by("queue", "gap", "repetition", maintain_order=True).len().collect()
    assert counts["len"].to_list() == one.flows["delivered"].to_list()


class NearFlood(Flood):
    communication_range = 15


def test_a_topology_with_the_users_nodes_is_measured():
    def row_of_nodes(seed, n):
        topology = tw.Topology(seed=seed)
        for place in range(n):
            topology.add_node(NearFlood(), x=10 * place, y=0)
        return topology

    def measure(topology, results):
        return {"last": max(node.heard for node in topology.nodes), "wait": "2ms"}

    study = tw.sweep(row_of_nodes, {"n": [3, 6, 9]}, rounds=12, measure=measure, jobs=1)
    assert study.values("last") == [2, 5, 8]
    assert (study.values("wait"), study.unit("wait")) == ([0.002] * 3, "s")


def test_objects_are_values_and_each_run_gets_its_own():
    queues = [tw.DropTailQueue(packet_capacity=n) for n in (1, 30)]
    study = tw.sweep(lossy, {"queue": queues}, repeats=2, until=0.5, jobs=1)
    labels = [f"DropTailQueue(packet_capacity={n})" for n in (1, 30)]
    assert study.summary("lost")["queue"].to_list() == labels
    named = tw.sweep(lossy, {"queue": {"a": queues[0]}}, repeats=2, until=0.5, jobs=1)
    expected = [lossy(seed, 1).run(until=0.5).fingerprint for seed in (0, 1)]
    assert named.table["fingerprint"].to_list() == expected
    assert study.table["fingerprint"].to_list()[:2] == expected


CALLS = []


@dataclass
class Settings:
    load: float

    @functools.cached_property
    def twice(self):
        return 2 * self.load


@functools.cache
def halved(value):
    return value / 2


def test_a_run_leaves_nothing_behind_for_the_next(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path)

    def measure(*_):
        return {"calls": len(CALLS), "made": MM1.made, "marks": len(os.environ["CALLS"])}

    def build(seed):
        CALLS.append(seed)
        MM1.made = getattr(MM1, "made", 0) + 1
        os.environ["CALLS"] = os.environ.get("CALLS", "") + "x"
        os.chdir("inner")
        print("a model may print")
        return mm1(seed, halved(Settings(0.5).twice))

    study = tw.sweep(build, repeats=3, until=1, jobs=1, measure=measure)
    assert (study.table.select("calls", "made", "marks").rows(), CALLS) == ([(1, 1, 1)] * 3, [])


def fragile(seed, kind):
    sim = mm1(seed)
    if seed == 1:
        sim.at(2, {"raises": lambda: 1 / 0, "dies": lambda: os._exit(9)}.get(kind, int))
    return sim


def test_a_run_that_raises_or_dies_is_reported_and_the_others_go_on():
    with pytest.warns(UserWarning, match="To repeat it"):
        study = tw.sweep(fragile, {"kind": ["raises", "dies", "fine"]}, repeats=2, until=5)
    assert study.table.select("kind", "seed").rows() == [
        ("dies", 0),
        ("fine", 0),
        ("fine", 1),
        ("raises", 0),
    ]
    raised, died = study.failures
    assert "test_sweep.py" in raised.error
    assert "exit status 9" in died.error
    with pytest.raises(ZeroDivisionError):
        eval(raised.command)


def test_a_sweep_raises_if_every_run_does():
    with pytest.raises(RuntimeError, match=r"(?s)so did 2 more.*ZeroDivisionError"):
        tw.sweep(lambda seed: 1 / 0, repeats=3, jobs=1)


LOCK = threading.Lock()


@pytest.mark.parametrize(
    ("build", "grid", "options", "words"),
    [
        (mm1, {"lod": [1]}, {}, "unexpected keyword argument 'lod'"),
        (mm1, {"load": []}, {}, "no points"),
        (mm1, [0.5], {}, "a point is a dict"),
        (mm1, {"load": range(10**12)}, {}, "at most 1,000,000"),
        (mm1, {}, {"repeats": 10**9}, "at most 1,000,000"),
        (mm1, {}, {"repeats": 0}, "repeats is a whole number"),
        (mm1, {}, {"jobs": 1.5}, "jobs is a whole number"),
        (mm1, {}, {"until": "3B"}, "cannot convert"),
        (mm1, {}, {"format": "xlsx"}, "unknown format"),
        (mm1, {}, {"precision": {"delay:mean": 2}}, "write 0.02"),
        (mm1, {}, {"files": ["nowhere.csv"]}, "no such file"),
        (mm1, {}, {"rounds": 3}, "only a topology"),
        (lambda seed: None, {}, {}, "Return the network"),
        (lambda seed: LOCK, {}, {}, "cannot go to other processes"),
    ],
)
def test_bad_input_is_refused(build, grid, options, words):
    with pytest.raises(tw.InputError, match=words):
        tw.sweep(build, grid, **options)


def test_a_sweep_from_a_warm_model_shares_its_past_and_no_more():
    warm = mm1(1)
    before = warm.run(until=50).scalar("queue", "delay:count")

    def change(sim, load):
        sim["queue"].load = load

    def sweep():
        return tw.sweep(change, {"load": [0.01, 0.9]}, start=warm, repeats=3, until=150, jobs=1)

    study = sweep()
    added = [count - before for count in study.values("delay:count")]
    assert all(1 <= count < 8 for count in added[:3])
    assert all(60 < count < 120 for count in added[3:])
    assert study.where(load=0.9).table["fingerprint"].n_unique() == 3
    assert study.table.equals(sweep().table)
    assert warm.run(until=60).fingerprint == mm1(1).run(until=60).fingerprint


def test_faults_befall_every_run():
    faults = tw.Faults().crash(0.1, "router").startup(0.2, "router")
    study = tw.sweep(lossy, {"queue": 5}, repeats=2, until=0.3, faults=faults, jobs=1)
    assert study.outages.rows() == [(5, k, "router", 0.1, 0.2) for k in (0, 1)]


def test_the_interval_for_mm1_covers_the_true_delay_95_times_in_100():
    experiments, repeats = 200, 5
    study = tw.sweep(mm1, {"load": 0.2}, repeats=experiments * repeats, until=500)
    delays = np.reshape(study.values("delay:mean"), (experiments, repeats))
    covered = sum(i.low <= 1 / (1 - 0.2) <= i.high for i in map(tw.interval, delays))
    # 190 are expected, give or take 3. The normal's 1.96 in place of Student's t gives 176.
    assert 182 <= covered <= 198


def test_precision_repeats_each_point_as_often_as_it_needs(tmp_path):
    options = {"precision": {"delay:mean": 0.1}, "until": 300}
    study = tw.sweep(mm1, {"load": [0.1, 0.6]}, jobs=2, **options)
    calm, busy = study.intervals("delay:mean").values()
    assert max(calm.relative_error, busy.relative_error) <= 0.1
    assert 5 <= calm.runs < busy.runs < 200
    tw.sweep(mm1, {"load": [0.1]}, repeats=60, until=300, output=tmp_path, jobs=1)
    again = tw.sweep(mm1, {"load": [0.1, 0.6]}, jobs=1, output=tmp_path, **options)
    assert again.table.equals(study.table)
    with pytest.warns(UserWarning, match=r"only within .* after 6 repetitions at load=0.6"):
        assert len(tw.sweep(mm1, {"load": 0.6}, max_repeats=6, jobs=1, **options)) == 6


def test_a_script_needs_no_main_guard_and_leaves_no_files(tmp_path):
    (tmp_path / "script.py").write_text(
        "import tickwire as tw\n"
        "print('once')\n"
        "print(len(tw.sweep(lambda seed: tw.Simulation(seed), repeats=3, until=1)))\n"
    )
    done = python("script.py", cwd=tmp_path, TMPDIR=str(tmp_path))
    assert (done.stdout, [*tmp_path.iterdir()]) == ("once\n3\n", [tmp_path / "script.py"])


def test_parameters_keep_their_names_and_odd_values_stay_apart(tmp_path):
    values = ["a/b", "a_b", "../x", "=1+1", "10", 10, "é" * 300, None]
    study = tw.sweep(
        lambda seed, time: mm1(seed), {"time": values}, until=2, output=tmp_path, format="csv"
    )
    assert len(tw.read_results(tmp_path)) == len(values)
    assert study.table["time_result"].to_list() == [2.0] * len(values)
    assert "'=1+1" in pl.read_csv(study.folder / "runs.csv")["time"].to_list()


def test_each_run_has_a_capture_of_its_own(tmp_path, monkeypatch):
    def build(seed, file="client.pcapng"):
        net = lossy(seed, 5)
        net.capture("client", file)
        return net

    monkeypatch.chdir(tmp_path)
    study = tw.sweep(build, repeats=2, until=0.1, output="results")
    assert not (tmp_path / "client.pcapng").exists()
    for seed, stored in enumerate(sorted((study.folder / "captures").iterdir())):
        direct = build(seed, f"{seed}.pcapng").run(until=0.1)
        assert stored.read_bytes() == (tmp_path / f"{seed}.pcapng").read_bytes()
    assert study[1].series.equals(direct.series)


def test_a_topologys_totals_are_columns_and_are_not_counted_twice():
    class Greeter(tw.Node):
        def on_clock(self):
            self.send_all("hello")

    def ring(seed, count):
        topology = tw.Topology(seed)
        topology.add_ring(count, Greeter)
        return topology

    study = tw.sweep(ring, {"count": [4, 7]}, rounds=4, jobs=1)
    assert study.values("rounds") == [4, 4]
    assert study.values("messages:received") == [2 * 3 * 4, 2 * 3 * 7]
    assert study.values("sum(messages:received)") == study.values("messages:received")
    assert "messages:sent" in str(study)


def test_a_forgotten_seed_and_a_warm_up_that_never_ends_are_pointed_out():
    with pytest.warns(UserWarning) as caught:
        tw.sweep(lambda seed: tw.Simulation(warmup=5), repeats=3, until=1, jobs=1)
    warm_up, seed = (str(warning.message) for warning in caught)
    assert "ended within its warm-up" in warm_up
    assert "does not have the seed" in seed


@pytest.mark.parametrize(
    ("build", "options", "words"),
    [
        (mm1(1), {}, "without calling it"),
        (lambda load=0.5: mm1(0, load), {}, "must take the seed first"),
        (mm1, {"parameters": {"seed": [1, 2]}}, "the seed is not a parameter"),
        (mm1, {"precision": 0.02}, "needs its metric"),
        (mm1, {"measure": lambda results: {}}, "must take the model and its results"),
        (mm1, {"measure": lambda sim, results: {"x": [1]}}, "gave x as a list"),
    ],
)
def test_a_newcomers_mistake_is_named(build, options, words):
    with pytest.raises(tw.InputError, match=words):
        tw.sweep(build, until=1, jobs=1, **options)


def test_a_package_of_another_environment_is_imported_and_not_sent(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    packages.mkdir()
    source = "import threading\nlock = threading.Lock()\ndef load():\n    with lock: return 0.3\n"
    (packages / "unpicklable.py").write_text(source)
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)
    load = importlib.import_module("unpicklable").load
    study = tw.sweep(lambda seed: mm1(seed, load()), until=10, jobs=1)
    assert study[0].fingerprint == mm1(0, 0.3).run(until=10).fingerprint


def test_numpy_scalars_are_stored_as_numbers():
    def build(seed):
        sim = tw.Simulation(seed)
        sim.add("c", tw.Component()).record_scalar("x", [np.int64(3), np.float32(0.5)][seed])
        return sim

    assert tw.sweep(build, repeats=2, until=1, jobs=1).table["x"].to_list() == [3, 0.5]
