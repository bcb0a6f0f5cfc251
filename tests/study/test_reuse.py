"""Stored runs are reused only on evidence, and a study leaves the user's files alone."""

import json
import os
import shutil
import stat
import warnings
from pathlib import Path

import polars as pl
import pytest
from support import REFERENCE, ROOT, line, line_with_flow, python, tickwire

import tickwire as tw


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


class Reader(tw.Component):
    """Notes a value when it starts and after a second, and logs that it ran."""

    async def on_start(self):
        self.value = self.early()
        await self.sleep(1)
        self.record("value", self.value + self.late())
        with Path("ran.log").open("a") as log:
            log.write("x")


def reading(seed=0, early=int, late=int):
    sim = tw.Simulation(seed)
    reader = sim.add("reader", Reader())
    reader.early, reader.late = early, late
    return sim


def sweep(build=reading, grid=None, **options):
    options = {"until": 2, "jobs": 1, "output": "out", "name": "s"} | options
    return tw.sweep(build, grid, **options)


def by_polars(name):
    return pl.read_csv(name, has_header=False).item()


def by_glob(seed, name):
    total = sum(int(file.read_text()) for file in Path().glob(f"{name}*.csv"))
    return reading(seed, lambda: total)


def by_polars_at_the_start(seed, name):
    return reading(seed, lambda: by_polars(f"{name}.csv"))


def by_polars_in_mid_run(seed, name):
    file = Path(f"{name}.csv")
    return reading(seed, late=lambda: by_polars(file))


def by_python_in_mid_run(seed, name):
    return reading(seed, late=lambda: int(Path(f"{name}.csv").read_text()))


@pytest.mark.parametrize(
    "build", [by_glob, by_polars_at_the_start, by_polars_in_mid_run, by_python_in_mid_run]
)
def test_new_data_for_one_point_is_noticed(build):
    grid = {"name": ["a", "b", "c"]}
    for name in grid["name"]:
        Path(f"{name}.csv").write_text("1")
    old = sweep(build, grid)
    Path("c2.csv" if build is by_glob else "c.csv").write_text("4" if build is by_glob else "5")
    with pytest.warns(UserWarning, match="changed since the stored runs.*earlier-1"):
        assert sweep(build, grid).values("value:max") == [1, 1, 5]
    assert pl.read_parquet("out/s.study/runs.parquet")["value:max"].sort().to_list() == [1, 1, 5]
    assert tw.read_results("out/s.study.earlier-1").table.equals(old.table)


@pytest.mark.parametrize("points", [[1, 2], [3]])
def test_what_no_digest_covers_shows_in_the_run_that_is_made_again(monkeypatch, points):
    def build(seed, n):
        return reading(seed, late=lambda: n * int(os.environ["FACTOR"]))

    monkeypatch.setenv("FACTOR", "1")
    sweep(build, {"n": [1, 2]})
    monkeypatch.setenv("FACTOR", "10")
    with pytest.warns(UserWarning, match="the results of s-n="):
        sweep(build, {"n": points})
    assert tw.read_results("out/s.study").values("value:max") == [10 * n for n in points]


def test_an_unchanged_study_makes_one_run_again_even_in_another_folder(folder, monkeypatch):
    first = sweep(repeats=4, until="2000ms")
    monkeypatch.chdir(shutil.copytree(folder, folder.with_name(f"{folder.name}-moved")))
    assert sweep(repeats=4, until=2, jobs=2).table.equals(first.table)
    assert Path("ran.log").read_text() == "x" * (4 + 1)


def test_a_model_that_differs_in_nothing_that_matters_keeps_its_runs():
    def build(seed):
        sim = reading(seed)
        sim["reader"].process_id = os.getpid()
        return sim

    assert sweep(build, repeats=2).table.equals(sweep(build, repeats=2).table)
    assert not list(Path("out").glob("*earlier*"))


def test_the_command_continues_what_python_began():
    shutil.copy(ROOT / "examples" / "bottleneck.py", ".")
    tw.sweep("bottleneck.py", repeats=2, until=0.25, output="results", jobs=1)
    done = tickwire("run", "bottleneck.py", "--repeats", "3", "--until", "250ms", "-j", "1")
    assert "of which 2 were there already" in done.stdout


def test_nothing_stays_hooked_after_a_run():
    script = """if True:
        import builtins, io
        from tickwire.study.inputs import OpenedFiles
        real = open
        with OpenedFiles() as opened:
            open("data.txt").close()
        print(len(opened.read), builtins.open is io.open is real)
    """
    Path("data.txt").write_text("1")
    assert python("-c", script).stdout == "1 True\n"


def files_in(folder):
    return {str(p.relative_to(folder)): p for p in Path(folder).rglob("*") if p.is_file()}


@pytest.mark.parametrize("format", ["parquet", "csv", "omnetpp"])
def test_the_users_files_outlast_a_resume_and_an_overwrite(format):
    sweep(format=format)
    names = ["runs.csv", "flows.parquet", "failures.json", "model/notes.txt", ".partial/draft"]
    names += ["series/s#1.parquet", "series/s#1.csv", "../s#1.sca"]
    mine = [Path("out/s.study", name) for name in names]
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    with warnings.catch_warnings(action="ignore"):
        for options in [{"repeats": 2}, {"repeats": 3, "overwrite": True}]:
            study = sweep(format=format, **options)
            assert [file.read_text() for file in mine] == ["mine"] * len(mine)
            assert len(tw.read_results(study.folder).scan_series().collect()) == options["repeats"]
    table = "runs.parquet" if format == "parquet" else "runs_2.csv"
    assert len((pl.read_parquet if format == "parquet" else pl.read_csv)(study.folder / table)) == 3


def test_an_overwrite_leaves_nothing_of_the_earlier_runs():
    Path("a.csv").write_text("1")
    sweep(by_python_in_mid_run, {"name": "a"}, repeats=2, format="omnetpp")
    sweep(overwrite=True)
    sweep(output="fresh")
    assert files_in("out").keys() == files_in("fresh").keys()


@pytest.mark.parametrize("name", ["study.json", "runs.jsonl"])
def test_a_folder_that_is_no_study_is_refused(name):
    Path("out/s.study").mkdir(parents=True)
    Path("out/s.study", name).write_text("{}")
    with pytest.raises(tw.InputError, match=name):
        sweep(overwrite=True)
    assert Path("out/s.study", name).read_text() == "{}"


def test_saving_one_run_again_replaces_only_that_runs_files():
    results = line_with_flow(line()).run(until=0.1)
    results.save("out")
    Path("out/run/flows.csv").write_text("mine")
    assert results.save("out", overwrite=True) == [Path("out/run")]
    assert results.save("out", "csv", overwrite=True) == [Path("out/run_2")]
    assert Path("out/run/flows.csv").read_text() == "mine"


@pytest.mark.parametrize(("of_file", "of_folder"), [(0o600, 0o755), (0o640, 0o755), (0o644, 0o700)])
def test_a_copy_of_a_file_that_not_everybody_can_read_is_private(of_file, of_folder):
    Path("data").mkdir(of_folder)
    Path("data/a.csv").write_text("1")
    Path("data/a.csv").chmod(of_file)
    copy = sweep(by_python_in_mid_run, {"name": "data/a"}).folder / "model/data/a.csv"
    assert (copy.read_text(), stat.S_IMODE(copy.stat().st_mode)) == ("1", 0o600)


def test_a_study_of_release_0_1_0_opens_whole_and_is_never_deleted():
    """Its model sends 100 bytes each second from 0 s to 3 s, over a link of `delay`."""
    old = shutil.copytree(REFERENCE / "study-0.1.0", "out/s.study")
    content = {name: file.read_bytes() for name, file in files_in(old).items()}
    study = tw.read_results(old)
    assert study.table.select("delay", "seed", "delivered").rows() == [
        (delay, seed, 4) for delay in ("1ms", "2ms") for seed in (0, 1)
    ]
    assert study.flows["delivered_bytes"].to_list() == [400] * 4
    assert len(study.scan_series().filter(name="packet_received").collect()) == 16
    assert [failure.name for failure in study.failures] == ["s-delay=-1ms#0", "s-delay=-1ms#1"]
    assert study[3].ledger.consumed == 4
    assert "written" not in json.loads(content["study.json"])
    with pytest.warns(UserWarning, match="tickwire.*earlier-1"):
        sweep(overwrite=True)
    assert {n: file.read_bytes() for n, file in files_in(f"{old}.earlier-1").items()} == content
