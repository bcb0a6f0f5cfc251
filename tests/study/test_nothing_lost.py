"""Studies that are killed, extended and changed."""

import json
import os
import resource
import shlex
import shutil
import signal
import subprocess

import polars as pl
import psutil
import pytest
from study_models import background, finished, started, wait_for, write_gated
from support import REFERENCE, ROOT, python, tickwire

import tickwire as tw

DICE = ["run", "dice.py", "--vary", "sides=4,6", "--repeats", "3", "--until", "20"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_gated(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    write_gated(folder)
    assert tickwire(*DICE, "-j", "2", cwd=folder).returncode == 0
    return tw.read_results(folder / "results")


def assert_same(folder, expected):
    study = tw.read_results(folder / "results")
    assert study.table.equals(expected.table)
    assert study.scan_series().collect().equals(expected.scan_series().collect())
    assert pl.read_parquet(study.folder / "runs.parquet").equals(expected.table)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_command_continues_with_what_is_missing(folder, undisturbed, how):
    (folder / "hold-6-1").touch()
    with background("tickwire", *DICE, "-j", "1", stderr=subprocess.PIPE) as command:
        [worker] = wait_for(lambda: [run[2] for run in started(folder) if run[:2] == (6, 1)])
        wait_for(lambda: len(tw.read_results("results")) == 3)
        assert "another command" in tickwire(*DICE).stderr
        command.send_signal(how)
        errors = command.communicate(timeout=60)[1]
    assert (command.returncode, "Traceback" in errors) == (130 if how == 2 else -9, False)
    wait_for(lambda: is_gone(worker))
    (folder / "hold-6-1").unlink()
    assert "3 were there already" in tickwire(*DICE, "-j", "1").stdout
    assert len(finished(folder)) == 6 + 1  # a stored one is made again
    assert_same(folder, undisturbed)


def test_a_killed_worker_costs_no_run(folder, undisturbed):
    (folder / "hold-4-1").touch()
    with background("tickwire", *DICE, "-j", "2") as command:
        [worker] = wait_for(lambda: [run[2] for run in started(folder) if run[:2] == (4, 1)])
        os.kill(worker, signal.SIGKILL)
        (folder / "hold-4-1").unlink()
        assert command.wait(120) == 0
    assert_same(folder, undisturbed)


def test_a_write_that_fails_in_mid_line_loses_no_earlier_run(folder, undisturbed):
    def as_if_the_disk_filled():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2500, 2500))

    options = {"stderr": subprocess.PIPE, "preexec_fn": as_if_the_disk_filled}
    with background("tickwire", *DICE, "-j", "1", **options) as command:
        errors = command.communicate(timeout=120)[1]
    assert (command.returncode, "Traceback" in errors) == (2, False), errors
    assert "cannot write results" in errors
    kept = len(tw.read_results("results"))
    assert 0 < kept < 6
    assert f"{kept} were there already" in tickwire(*DICE, "-j", "1").stdout
    assert_same(folder, undisturbed)


def sweep_dice(sides=(4, 6), **options):
    options = {"repeats": 3, "until": "20s", "output": "results", "jobs": 1, **options}
    return tw.sweep("dice.py", {"sides": sides}, **options)


def test_more_points_and_repeats_make_only_the_new_runs(folder, undisturbed):
    assert len(sweep_dice([6], repeats=2)) == 2
    sweep_dice()
    assert len(finished(folder)) == 6 + 1  # a stored one is made again
    assert_same(folder, undisturbed)
    assert len(sweep_dice([4], repeats=1)) == 1
    sweep_dice(overwrite=True)
    assert len(finished(folder)) == 7 + 1 + 6


def test_a_run_whose_file_is_cut_short_is_made_again(folder, undisturbed):
    os.truncate(sweep_dice().folder / "series" / "dice-sides=4#2.parquet", 10)
    sweep_dice()
    assert len(finished(folder)) == 6 + 1 + 1
    assert_same(folder, undisturbed)


def test_a_changed_model_starts_afresh_and_the_old_runs_return_with_the_old_model(folder):
    model = folder / "dice.py"
    original = model.read_text()
    old = sweep_dice()
    model.write_text("# A comment changes nothing.\n\ndef unused(): pass\n" + original)
    sweep_dice()
    assert len(finished(folder)) == 6 + 1
    model.write_text(original.replace("randint(1, self.sides)", "randint(100, 101)"))
    with pytest.warns(UserWarning, match=r"the model's code.*dice.study.earlier-1"):
        sweep_dice([4])
    assert [least >= 100 for least in tw.read_results("results").values("eyes:min")] == [True] * 3
    assert old.scan_series().collect()["value"].max() == 6
    model.write_text(original)
    with pytest.warns(UserWarning, match="earlier-2"):
        assert sweep_dice().table.equals(old.table)
    assert len(finished(folder)) == 7 + 3 + 1


@pytest.mark.parametrize(("change", "words"), [({"until": 21}, "limit"), ({"seed": 1}, "seed")])
def test_another_limit_or_seed_is_another_study(folder, change, words):
    sweep_dice([4], repeats=1)
    with pytest.warns(UserWarning, match=words):
        sweep_dice([6], repeats=1, **change)
    assert len(tw.read_results("results")) == 1


SCRIPT = """
from pathlib import Path
import tickwire as tw
import helper

KINDS = {"a", "b", "c", "d"}

def build(seed):
    import late
    sim = tw.Simulation(seed)
    value = helper.FACTOR * late.FACTOR * len(KINDS) * float(Path("data.txt").read_text())
    sim.add("c", tw.Component()).record_scalar("value", value)
    return sim

print(tw.sweep(build, until=1, output="results").values("value"))
"""


def test_a_change_in_anything_that_a_function_uses_is_noticed(folder):
    files = {"script.py": SCRIPT, "helper.py": "FACTOR = 1", "late.py": "FACTOR = 1"}
    for name, text in (files | {"data.txt": "1"}).items():
        (folder / name).write_text(text)
    assert python("script.py", PYTHONHASHSEED="1").stdout == "[4.0]\n"
    assert "changed" not in python("script.py", PYTHONHASHSEED="2").stderr
    for name, text, value in [
        ("data.txt", "2", 8),
        ("helper.py", "FACTOR = 10", 80),
        ("late.py", "FACTOR = 10", 800),
    ]:
        (folder / name).write_text(text)
        assert python("script.py").stdout == f"[{value}.0]\n"
    copies = folder / "results" / "build.study" / "model"
    assert {path.name for path in copies.iterdir()} >= {"script.py", "late.py", "data.txt"}
    assert "script.py" in json.loads((copies.parent / "study.json").read_text())["command"]


def test_a_file_that_changes_in_mid_study_ends_it(folder):
    (folder / "data.txt").write_text("1")

    def build(seed):
        (folder / "data.txt").read_text()
        subprocess.run(["sh", "-c", "test -e once && echo 2 >> data.txt; touch once"], check=True)
        return tw.Simulation(seed)

    with pytest.raises(tw.InputError, match=r"data.txt: it changed while the study ran"):
        tw.sweep(build, repeats=50, until=1, jobs=1)


ITERATIONS = """
[Config Sizes]
repeat = 2
*.client.app[0].messageLength = ${size=100,200}B
*.client.app[0].sendInterval = exponential(${gap=1}s)
"""


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def ini(folder):
    shutil.copytree(REFERENCE / "udp-timing", folder, dirs_exist_ok=True)
    with (folder / "omnetpp.ini").open("a") as file:
        file.write(ITERATIONS)
    return folder / "omnetpp.ini"


def test_an_ini_file_can_ask_for_more_but_a_changed_scenario_is_noticed(folder, ini):
    def run():
        return tickwire("run", "omnetpp.ini", "-c", "Sizes", "--format", "omnetpp", "-j", "1")

    assert "Saved 4 runs" in run().stdout
    edit(ini, "size=100,200", "size=50,100,200")
    edit(ini, "repeat = 2\n*.client.app[0].m", "repeat = 3 # more\n*.client.app[0].m")
    assert "Saved 9 runs in results/Sizes.study, of which 4 were there" in run().stdout
    study = tw.read_results("results")
    assert study.table["seed"].to_list() == [0, 1, 2] * 3
    direct = [tw.load(ini, "Sizes", run=n).run() for n in range(9)]
    assert study.table["fingerprint"].to_list() == [results.fingerprint for results in direct]
    sent = study[8].series.filter(name="packetSent:vector(packetBytes)")
    assert sent["value"].to_list() == [200] * direct[8].flows["sent"][0]

    edit(ini, "size=50,100,200", "size=50")
    edit(ini, "exponential(${gap=1}s)", "${gap=1}s")
    assert "the scenario" in run().stderr
    assert len(list(folder.glob("results/*.sca"))) == 3
    assert len(list(folder.glob("results/*.earlier-1/*.sca"))) == 9
    edit(folder / "network.ned", "10ms", "11ms")
    assert "network.ned" in run().stderr


def test_a_failed_run_comes_with_a_command_that_fails_the_same_way(ini):
    arguments = ["--vary", "**.startTime=1s,-1s", "--until", "3", "--seed", "4"]
    done = tickwire("run", "omnetpp.ini", "-c", "Sizes", *arguments)
    assert (done.returncode, "Saved 4 runs" in done.stdout) == (2, True)
    command = done.stderr.partition("To repeat it: tickwire ")[2]
    again = tickwire(*shlex.split(command))
    assert again.returncode == 2
    assert again.stderr.splitlines()[-1] in done.stderr
    assert len(tw.read_results("results/Sizes.study").failures) == 4


def test_of_the_python_files_beside_an_ini_file_only_the_models_count(folder):
    def run():
        return tickwire("run", "omnetpp.ini", "-c", "TicToc", "--until", "3", "--repeats", "2")

    shutil.copytree(ROOT / "examples" / "tictoc", folder, dirs_exist_ok=True)
    assert run().returncode == 0
    edit(folder / "dice.py", "eyes", "pips")
    assert "2 were there already" in run().stdout
    edit(folder / "tictoc.py", "import", "import ")
    assert "changed since the stored runs: tictoc.py" in run().stderr


def test_a_failed_run_is_tried_again_and_its_traceback_ties_the_study_to_nothing(folder):
    edit(
        folder / "dice.py",
        "    sim = tw",
        "    assert seed < 2 or os.environ.get('FIXED')\n    sim = tw",
    )
    done = tickwire(*DICE)
    assert (done.returncode, "assert seed < 2" in done.stderr) == (1, True)
    assert "To repeat it: tickwire run dice.py --until=20s --seed 2 --set sides=4" in done.stderr
    edit(folder / "dice.py", "import os", "# A remark.\nimport os")
    assert "4 were there already" in tickwire(*DICE, FIXED="yes").stdout
    assert tw.read_results("results").failures == []
