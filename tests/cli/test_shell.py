import os
import select
import subprocess
import sys
import time

import pytest
from prompt_toolkit.document import Document
from support import ROOT, child_environment, line_with_flow, tickwire

import tickwire as tw
from tickwire.cli.commands.shell.paths import path_of
from tickwire.cli.commands.shell.session import COMMANDS, Session
from tickwire.cli.commands.shell.terminal import ShellCompleter

TEMPLATE = ROOT / "examples" / "components" / "component_template.py"


class Relay(tw.Component):
    gain = tw.Param(1, maximum=10)

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.count = 0
        self.add_port("in", accepts=int)
        self.add_port("out")

    def process(self, data, port):
        self.count += 1
        self.port("out").send(data * self.gain)

    def times(self, number):
        return number * self.gain

    async def nap(self):
        await self.wait("never")


class Strict(Relay):
    gain = tw.Param(1, maximum=2)


@pytest.fixture
def session():
    made = Session(tw.Simulation(), {"Relay": Relay, "Strict": Strict})
    setup = "mkdir box;mkdir Relay box/n0-2 gain=2;mkdir Strict z;connect box/n0/out -to box/n1/in"
    made.execute_script(setup.split(";"), "setup")
    return made


@pytest.fixture
def do(session, capsys):
    def execute(*lines):
        session.execute_script(lines, "test")
        return capsys.readouterr().out.splitlines()

    return execute


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("box/n*", "/box/n0 /box/n1 /box/n2"),
        ("box/n1-2/in@", "/box/n1/in@ /box/n2/in@"),
        ("/box/n0,n2/../n?/../.", "/box"),
        (".../n1/*@", "/box/n1/in@ /box/n1/out@"),
        ("box.n1", "/box/n1"),
        ("..", "/"),
    ],
)
def test_paths(session, path, found):
    assert [path_of(each) for each in session.commands.paths.find(path)] == found.split()


def test_brackets_in_names_are_literal():
    paths = Session(line_with_flow(), {}).commands.paths
    found = paths.find("router/ppp[0-1]/queue", "*.app[0]")
    assert [each.path for each in found] == [
        *(f"router.ppp[{n}].queue" for n in (0, 1)),
        *(f"{name}.app[0]" for name in ("client", "server")),
    ]


def test_a_call_at_the_top_passes_over_what_it_cannot_affect():
    net = tw.Network()
    host = net.add("host", tw.WirelessHost())
    commands = Session(net, {}).commands
    with pytest.raises(tw.InputError, match="stop has no effect on radioMedium"):
        commands.stop("radioMedium")
    commands.stop()
    assert "stopped" in host.info()


def test_looking_around(do):
    assert do("cd box", "pwd", "ls n0", "cat n1/in", "cat n0") == [
        "/box",
        "in@   not connected",
        "out@  -> /box/n1/in@",
        "/box/n1/in@: <- /box/n0/out@",
        "/box/n0: Relay, not started",
        "  gain = 2",
        "  count = 0",
    ]


def test_a_copy_keeps_inner_wires_and_a_move_keeps_all(do):
    do("cp box twin", "connect twin/n1/out -to z/in delay=2s", "mv z box/", "set twin/n1 gain=5")
    assert do("watch box/z/out", "inject 3 twin/n0/in", "run") == [
        "t=2s /box/z/out@ sent 30",
        "t=2s after 3 events: no events left",
    ]
    assert do("rm twin box/n0/out", "cat box/z/in box/n1/in", "ls") == [
        "/box/z/in@: not connected",
        "/box/n1/in@: not connected",
        "box  Component, up",
    ]


def test_time_and_lifecycle(do):
    assert do("inject 1 box/n0/in", "step 3") == ["t=0s /box/n0", "t=0s /box/n1", "no events left"]
    assert do("run 2", "run +500ms")[1].startswith("t=2.5s")
    for command, status in [
        ("stop", "stopped"),
        ("resume", "up"),
        ("crash", "down"),
        ("startup", "up"),
        ("shutdown", "down"),
    ]:
        assert do(f"{command} box", "ls box")[0] == f"n0  Relay, {status}"
    assert do("reset box/n0", "[n.count for n in box.parts.values()]") == ["[0, 1, 0]"]
    assert do("reset", "sim.now, sim['box.n1'].count") == ["(0.0, 0)"]


def test_calls_python_and_watching(do):
    assert do("call box/n0-1 times 4") == ["/box/n0: 8", "/box/n1: 8"]
    assert do("call z nap", "run")[1] == "  z: nap() waits for a notify of 'never'"
    assert do("run = 3", "!run", "set([1])", "cd z", "here.gain") == ["3", "{1}", "1"]
    assert do("watch .", "crash", "unwatch", "startup") == ["t=0s /z on_crash"]


def state_of(sim):
    components = sim.world.components.values()
    return [(c.path, c.info(), c.ports()) for c in components], sim.wires, sim.ledger


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ls bix", "nothing matches bix. Did you mean 'box'"),
        ("call z process", "missing a required argument"),
        ("cd box/n*", "not one component"),
        ("mkdir Relay a box", "/box exists already"),
        ("mkdir Realy a", "no component class Realy. Did you mean 'Relay'"),
        ("mkdir Relay a gian=1", "Did you mean 'gain'"),
        ("mkdir z/a@ z/@b", "a port is called"),
        ("mkdir n0-99999999999", "must rise"),
        ("cp z a box", "exists already"),
        ("mv box box/n0/", "circle"),
        ("rm z nothing", "nothing matches"),
        ("connect box/n2,n0/out -to box/n1/in", "wired already"),
        ("connect z/out box/n1/in", "needs -to or -and"),
        ("connect z/out -to box/n1/in dealy=1", "no dealy"),
        ("set box/n0 z gain=5", "must be 2 or less"),
        ("set z count=7 cuont=1", "no parameter or field 'cuont'"),
        ("inject word box/n0/out z/in", "accepts int"),
        ("call z tiems", "Did you mean 'times'"),
        ("run soon", "soon"),
        ("step many", "takes a count"),
        ("pwd here", "usage: pwd"),
        ("cat 'z", "no closing quotation"),
        ("conect a -to b", "Did you mean 'connect'"),
        ("lss", "Did you mean 'ls'"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(session, line, message):
    sim = session.commands.sim
    sim.initialize()
    before = state_of(sim)
    with pytest.raises(tw.InputError, match=message):
        session.execute(line)
    assert state_of(sim) == before


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("con", {"connect"}),
        ("cat box/n1/", {"box/n1/in@", "box/n1/out@"}),
        ("call z ti", {"times"}),
        ("set z g", {"gain="}),
        ("mkdir Rel", {"Relay"}),
        ("print(z.cou", {"z.count"}),
    ],
)
def test_completion(session, typed, offered):
    completions = ShellCompleter(session).get_completions(Document(typed), None)
    assert offered <= {completion.text for completion in completions}


def test_help_has_every_command(do):
    assert {line.split()[0] for line in do("help") if line} >= set(COMMANDS)
    assert do("help mv")[0] == "mv SOURCE NEW"


def test_a_script_stops_at_its_first_mistake_and_names_the_line(tmp_path):
    script = tmp_path / "script.txt"
    lines = ["# a comment", "", "call first increment", "cat first", "cat frist", "pwd"]
    script.write_text("\r\n".join(lines), encoding="utf-8-sig")
    done = tickwire("shell", TEMPLATE, "--script", script)
    assert (done.returncode, done.stdout) == (2, "/first: Current count = 1\n")
    assert f"{script}:5: nothing matches frist" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_the_prompt_in_a_terminal_completes_survives_mistakes_and_keeps_history(tmp_path):
    ours, theirs = os.openpty()
    environment = child_environment(HOME=str(tmp_path), XDG_CONFIG_HOME=str(tmp_path), TERM="xterm")
    command = [sys.executable, "-m", "tickwire", "shell", TEMPLATE]

    def answer(keys, expected):
        os.write(ours, keys.encode())
        seen, deadline = "", time.monotonic() + 60
        while expected not in seen:
            assert time.monotonic() < deadline, seen
            if select.select([ours], [], [], 1)[0]:
                seen += os.read(ours, 65536).decode(errors="replace")

    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(command, env=environment, **streams) as child:
        try:
            answer("", "/>")
            answer("cat fir\t", "st")
            answer("\r", "Current count = 0")
            answer("1/0\r", "ZeroDivisionError")
            answer("cd second\r", "/second>")
            os.write(ours, b"\x04")
            assert child.wait(60) == 0
        finally:
            child.kill()
            os.close(ours)
            os.close(theirs)
    assert "+cat first" in next(tmp_path.rglob("shell_history")).read_text()
