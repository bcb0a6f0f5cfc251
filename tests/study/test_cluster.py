"""Studies on a real Dask scheduler with two workers, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from study_models import background, started, wait_for, write_gated
from support import REFERENCE, tickwire

import tickwire as tw

distributed = pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    file, quiet = home / "scheduler.json", {"cwd": home, "stderr": subprocess.DEVNULL}
    with ExitStack() as stack:
        scheduler = ["dask", "scheduler", "--port", "0", "--scheduler-file", file, *LOOPBACK]
        stack.enter_context(background(*scheduler, **quiet))
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            worker = ["dask", "worker", address, "--no-nanny", "--nthreads", "1", *LOOPBACK]
            stack.enter_context(background(*worker, "--local-directory", home, **quiet))
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client


def test_workers_get_the_scenario_and_the_data_of_each_point_from_the_task(
    client, tmp_path, monkeypatch
):
    monkeypatch.chdir(shutil.copytree(REFERENCE / "udp-timing", tmp_path / "scenario"))
    for name, text in [("a.txt", "1"), ("b.txt", "2"), ("late.txt", "30")]:
        (tmp_path / name).write_text(text)
    ini = Path("omnetpp.ini").absolute()

    def build(seed, data):
        net = tw.load(ini, seed=seed)
        net.value = float(Path("..", data).read_text())
        return net

    def measure(net, results):
        is_a_copy = all("tickwire-" in str(path) for path in (ini, Path.cwd()))
        return {"value": net.value + float(Path("../late.txt").read_text()), "copy": is_a_copy}

    grid = {"data": ["a.txt", "b.txt", "missing.txt"]}
    with pytest.warns(UserWarning, match="FileNotFoundError"):
        study = tw.sweep(build, grid, measure=measure, cluster=client, files=["../late.txt"])
    assert study.table.select("value", "copy").rows() == [(31, 1), (32, 1)]
    assert study[0].series.equals(tw.load(ini).run().series)


def test_an_ini_file_gives_the_same_table_as_on_this_machine(client):
    file, grid = REFERENCE / "udp-timing" / "omnetpp.ini", {"**.messageLength": ["10B", "1kB"]}
    local = tw.sweep(file, grid, repeats=2, jobs=1)
    assert local.table["messageLength"].to_list() == ["10B", "10B", "1kB", "1kB"]
    assert tw.sweep(file, grid, repeats=2, cluster=client).table.equals(local.table)


def test_a_worker_that_is_killed_in_mid_run_costs_nothing(client, tmp_path):
    write_gated(tmp_path)
    dice = ["run", "dice.py", "--vary", "sides=4,6", "--repeats", "4", "--until", "20"]
    (tmp_path / "hold-6-1").touch()
    cluster = ["--cluster", client.scheduler.address]
    with background("tickwire", *dice, *cluster, "-o", "there", cwd=tmp_path) as command:
        [worker] = wait_for(lambda: [run[3] for run in started(tmp_path) if run[:2] == (6, 1)])
        assert worker in client.run(os.getpid).values()
        os.kill(worker, signal.SIGKILL)
        wait_for(lambda: sum(run[:2] == (6, 1) for run in started(tmp_path)) == 2)
        (tmp_path / "hold-6-1").unlink()
        assert command.wait(120) == 0
    assert tickwire(*dice, "-j", "1", "-o", "here", cwd=tmp_path).returncode == 0
    here, there = (tw.read_results(tmp_path / name) for name in ("here", "there"))
    assert len(there) == 8
    assert there.table.equals(here.table)
    assert there.scan_series().collect().equals(here.scan_series().collect())


def test_a_cluster_that_does_not_answer_is_a_refusal(tmp_path):
    write_gated(tmp_path)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        arguments = ["--set", "sides=6", "--cluster", f"127.0.0.1:{deaf.getsockname()[1]}"]
        impatient = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "200ms"}
        done = tickwire("run", "dice.py", *arguments, cwd=tmp_path, **impatient)
    assert (done.returncode, "cannot reach the cluster" in done.stderr) == (2, True)
