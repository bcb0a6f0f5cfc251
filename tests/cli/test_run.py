import json
import shutil
import signal
import subprocess
import sys

import pytest
from support import REFERENCE, ROOT, child_environment, python, tickwire

import tickwire as tw

MODEL = """
import tickwire as tw

class Worker(tw.Component):
    def on_start(self):
        self.after(1, self.work)

    def work(self):
        {work}

def build(seed, gap="1s"):
    sim = tw.Simulation(seed)
    sim.add("worker", Worker()).gap = gap
    return sim
"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(REFERENCE / "udp-timing", tmp_path / "scenario")


def test_a_run_prints_flows_ledger_seed_and_reason_and_saves_parquet(folder):
    done = tickwire("run", "omnetpp.ini", "-c", "Echo", "--seed", "5", cwd=folder)
    assert done.returncode == 0
    for text in ["client.app[0] > server:5000", "21.11ms", "26 created = 26 consumed", "Seed 5"]:
        assert text in done.stdout
    assert "time limit reached" in done.stdout
    assert (folder / "results" / "Echo-0" / "flows.parquet").exists()


def test_the_trace_can_be_narrowed(folder):
    done = tickwire("run", "omnetpp.ini", "--until", "1", "--trace-only", "*.app[0]", cwd=folder)
    lines = [line.split() for line in done.stdout.splitlines()]
    assert ["12", "0", "client.app[0]", "on_start"] in lines
    assert ["-", "0.75", "client.app[0]", "timer", "START"] in lines
    assert "ppp" not in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"server"', '"sever"', ["omnetpp.ini:6:", "destAddresses", "'server'"]),
        ("750ms", "750", ["omnetpp.ini:9:", "unit"]),
        ("750ms", "750B", ["omnetpp.ini:9:", "B"]),
        ("750ms", "750ms +", ["omnetpp.ini:9:"]),
        ("750ms", "normal(1ms, 1s)", ["omnetpp.ini:9:", "sendInterval", "0s or more"]),
        ('"UdpSink"', '"UdpSnk"', ["omnetpp.ini:11:", "UdpSink"]),
        ("*.client.app[0].destPort = 5000", "", ["destPort"]),
        ("sim-time-limit = 10s", "*.coreRate = -1Mbps", [":", "0bps or more"]),
    ],
)
def test_bad_input_is_refused_with_its_place_and_no_traceback(folder, old, new, words):
    ini = folder / "omnetpp.ini"
    ini.write_text(ini.read_text().replace(old, new, 1))
    done = tickwire("run", "omnetpp.ini", cwd=folder)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert [word for word in words if word not in done.stderr] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["omnetp.ini"], "Did you mean 'omnetpp.ini'"),
        (["omnetpp.ini", "-c", "Eco"], "Echo"),
        (["omnetpp.ini", "--until", "soon"], "--until: 'soon' is not a quantity"),
        (["omnetpp.ini", "--set", "nonsense"], "KEY=VALUE"),
        (["omnetpp.ini", "--trace-only", "clint"], "Did you mean 'client'"),
        (["omnetpp.ini", "-o", "network.ned"], "cannot write results"),
    ],
)
def test_a_bad_argument_is_refused(folder, arguments, words):
    done = tickwire("run", *arguments, cwd=folder)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def run_model(tmp_path, work, *arguments):
    (tmp_path / "model.py").write_text(MODEL.format(work=work))
    return tickwire("run", "model.py", *arguments, cwd=tmp_path)


def test_a_python_file_gets_its_seed_and_parameters(tmp_path):
    work = "self.after(self.gap, self.work)"
    done = run_model(tmp_path, work, "--set", "gap=250ms", "--until", "2s", "--seed", "9")
    assert "after 5 events" in done.stdout
    assert "Seed 9" in done.stdout
    assert run_model(tmp_path, work, "--set", "gab=1").returncode == 2


def test_a_model_that_raises_gets_its_own_traceback_and_status_1(tmp_path):
    done = run_model(tmp_path, "1 / 0", "--until", "2s")
    assert done.returncode == 1
    assert 'model.py", line 9, in work' in done.stderr
    assert done.stderr.endswith("in worker at t=1s\n")
    assert "scheduler.py" not in done.stderr


def test_a_refusal_in_a_python_file_names_its_line(tmp_path):
    done = run_model(tmp_path, "self.after('1B', self.work)")
    assert (done.returncode, "model.py:9: cannot convert B to s" in done.stderr) == (2, True)


def test_an_endless_scenario_says_so_and_ctrl_c_keeps_its_results(folder):
    ini = folder / "omnetpp.ini"
    ini.write_text(ini.read_text().replace("sim-time-limit = 10s", "").replace("750ms", "10ms"))
    command = [sys.executable, "-m", "tickwire", "run", "omnetpp.ini", "--trace-only", "server"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=child_environment(), **pipes) as child:
        while "UDP" not in child.stdout.readline():
            assert child.poll() is None
        child.send_signal(signal.SIGINT)
        output, errors = child.communicate(timeout=60)
    assert child.returncode == 130
    assert "may never end" in errors
    assert "Traceback" not in errors
    assert "client.app[0] > server:5000" in output
    saved = json.loads((folder / "results" / "General-0" / "run.json").read_text())
    assert saved["reason"] == "interrupted"


def test_ctrl_c_from_python_finishes_the_event_and_the_run_can_go_on():
    sim, log = tw.Simulation(), []
    sim.at(1, lambda: (signal.raise_signal(signal.SIGINT), log.append("whole")))
    sim.at(2, log.append, "later")
    with pytest.raises(KeyboardInterrupt) as raised:
        sim.run()
    assert (log, raised.value.results.time) == (["whole"], 1)
    assert sim.run().time == 2


def test_a_saved_fault_schedule_brings_its_seed_and_limit(folder):
    tw.Faults(seed=8, until="4s").crash("2s", "server").save(folder / "faults.jsonl")
    done = tickwire("run", "omnetpp.ini", "--faults", "faults.jsonl", cwd=folder)
    assert "Seed 8" in done.stdout
    saved = tw.read_results(folder / "results" / "General-0")
    assert (saved.time, saved.outages.rows()) == (4, [("server", 2, None)])
    given = ["--faults", "faults.jsonl", "--until", "3", "--repeats", "2", "-o", "study"]
    tickwire("run", "omnetpp.ini", *given, cwd=folder)
    study = tw.read_results(folder / "study")
    assert (study.table.select("seed", "time").rows(), len(study.outages)) == ([(8, 3), (9, 3)], 2)


def test_debug_output_and_blocked_tasks_are_shown(tmp_path):
    (tmp_path / "model.py").write_text(
        "import tickwire as tw\n"
        "class Waiter(tw.Component):\n"
        "    async def on_start(self):\n"
        "        self.debug('about to wait')\n"
        "        await self.add_port('in').receive()\n"
        "def build(seed):\n"
        "    sim = tw.Simulation(seed)\n"
        "    sim.add('waiter', Waiter())\n"
        "    return sim\n"
    )
    done = tickwire("run", "model.py", "--debug", "waiter", cwd=tmp_path)
    assert "about to wait" in done.stdout + done.stderr
    assert "waiter" in done.stdout.partition("Blocked for good")[2]
    assert "Blocked for good" in str(tw.read_results(tmp_path / "results" / "model"))


def test_ownership_is_checked_on_request(tmp_path):
    work = "data = []; self.add_port('out').connect_to(self.add_port('in'), delay=1)"
    work += "; self.port('out').send(data); data.append(1)"
    assert run_model(tmp_path, work).returncode == 0
    assert "worker" in run_model(tmp_path, work, "--check-ownership").stderr


def test_a_capture_is_listed_as_saved_and_replaced_only_on_request(tmp_path):
    source = (ROOT / "examples" / "bottleneck.py").read_text(encoding="utf-8")
    captured = source.replace(
        "    return net", "    net.capture('server', 'x.pcapng')\n    return net"
    )
    (tmp_path / "model.py").write_text(captured, encoding="utf-8")
    (tmp_path / "x.pcapng").write_text("mine")
    assert "and x_2.pcapng" in tickwire("run", "model.py", "--until", 1, cwd=tmp_path).stdout
    assert (tmp_path / "x.pcapng").read_text() == "mine"
    tickwire("run", "model.py", "--until", 1, "--overwrite", cwd=tmp_path)
    assert (tmp_path / "x.pcapng").read_bytes() == (tmp_path / "x_2.pcapng").read_bytes()


def test_like_components_share_a_row(tmp_path):
    done = tickwire("run", ROOT / "examples" / "rounds" / "ring_election.py", cwd=tmp_path)
    assert "(mean of 12, from" in done.stdout
    assert "node[3]" not in done.stdout


FLAG = """
import tickwire as tw

def build(seed, red=False, others=()):
    sim = tw.Simulation(seed)
    sim.add("c", tw.Component()).record_scalar("flags", sum(map(bool, [red, *others])))
    return sim
"""


def test_true_and_false_are_booleans_and_other_words_are_no_flags(tmp_path):
    (tmp_path / "m.py").write_text(FLAG)
    arguments = ["run", "m.py", "--set", "others=[false,TRUE]", "-j", "1", "--vary"]
    assert tickwire(*arguments, "red=true,false", cwd=tmp_path).returncode == 0
    table = tw.read_results(tmp_path / "results").table
    assert table.select("red", "flags").rows() == [(False, 1), (True, 2)]
    done = tickwire(*arguments, "red=on,off", cwd=tmp_path)
    assert (done.returncode, "red is true or false, not on" in done.stderr) == (2, True)
    done = tickwire(*arguments, "others=1,2", cwd=tmp_path)
    assert (done.returncode, "both --set and --vary" in done.stderr) == (2, True)


BUSY = """
import tickwire as tw

class Busy(tw.Component):
    def on_start(self):
        self.every(1, self.note)

    def note(self):
        for _ in range(700):
            self.record("x", self.random.random())

def build(seed):
    net = tw.Network(seed)
    net.link(net.host("a"), net.host("b"), rate="1Mbps")
    net.sim.add("busy", Busy())
    return net

def always(net):
    return False
"""


@pytest.mark.parametrize(
    ("command", "room"),
    [
        ("run m.py --until 100", 20_000),  # in mid-run
        ("run m.py --until 1", 5000),
        ("run m.py --until 0.5", 100),
        ("run m.py --until 0.5 --format csv", 100),
        ("run m.py --until 0.5 --format omnetpp", 10),
        ("run m.py --until 5 --repeats 2 -j 1", 20_000),
        ("run m.py --until 0.5 --repeats 2 -j 1", 10),
        ("search m.py --until 1", 10),
        ("view m.py --until 0.5 --export m.html", 1000),
        ("plot m.py -o m.svg", 100),
    ],
)
def test_a_full_disk_is_status_2_with_a_message(tmp_path, command, room):
    (tmp_path / "m.py").write_text(BUSY)
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    script = f"import matplotlib.font_manager; {limit}; from tickwire.cli import main; main()"
    done = python("-c", script, *command.split(), cwd=tmp_path, PYTHONDONTWRITEBYTECODE="1")
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert "cannot write" in done.stderr


@pytest.mark.parametrize("command", ["run omnetpp.ini", "check omnetpp.ini"])
def test_output_that_goes_to_a_full_disk_is_status_2(folder, command):
    script = "import os; os.dup2(os.open('/dev/full', os.O_WRONLY), 1); import tickwire.__main__"
    done = python("-c", script, *command.split(), cwd=folder)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (
        2,
        "error: cannot write the output: No space left on device. Make room",
    )
