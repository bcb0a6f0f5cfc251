import runpy
import shlex

import pytest
from support import ROOT, tickwire

import tickwire as tw

EXAMPLES = ROOT / "examples" / "search"


def searched(example, tries, **parameters):
    names = runpy.run_path(str(EXAMPLES / f"{example}.py"))
    options = {name: names.get(name) for name in ("always", "eventually", "faults", "until")}
    return tw.search(names["build"], tries=tries, parameters=parameters, **options)


def test_a_vote_forgotten_in_a_crash_gives_two_leaders_within_three_faults():
    found = searched("election", 10_000)
    assert found.fault_count <= 3
    assert "crash" in [step.action for step in found.faults]
    assert "both lead term" in str(found)


def test_one_bit_of_sequence_number_does_not_survive_overtaking():
    found = searched("retransmission", 1000)
    assert found.fault_count <= 3
    assert {"delay", "reorder"} & {step.action for step in found.faults}


@pytest.mark.parametrize("example", ["election", "retransmission"])
def test_the_mended_protocols_survive(example):
    assert searched(example, 1000 if tw.compiled else 100, mended=True) is None


class Counter(tw.Component):
    crashes = 0

    def on_crash(self):
        self.crashes += 1


def counters(seed):
    sim = tw.Simulation(seed=seed)
    for name in "abc":
        sim.add(name, Counter())
    return sim


def test_it_shrinks_to_just_the_faults_that_are_needed_with_round_times(capsys):
    found = tw.search(
        counters, always=lambda sim: not (sim["a"].crashes and sim["c"].crashes), until=10
    )
    crashes = [step for step in found.faults if step.action == "crash"]
    assert found.fault_count == 2
    assert sorted(step.arguments[0] for step in crashes) == ["a", "c"]
    assert all(step.seconds == float(f"{step.seconds:.1g}") for step in crashes)
    assert capsys.readouterr().out == f"{found}\n"


def test_it_keeps_to_the_kinds_targets_and_times_that_it_is_given():
    def in_bounds(sim):
        is_calm = not 2 <= sim.now <= 4
        return not sim["a"].crashes and sim["b"].crashes <= 2 and (sim["b"].is_up or not is_calm)

    space = tw.FaultSpace("crash", targets="b", at_most=2, start=2, end=4)
    assert tw.search(counters, always=in_bounds, faults=space, until=10, tries=100) is None
    assert tw.search(counters, always=lambda sim: not sim["b"].crashes, faults=space, until=10)


class Flood(tw.Node):
    """Tells its neighbours once, so one lost message leaves a node in the dark."""

    knows = False

    def on_clock(self):
        if self.id == 0 and not self.knows:
            self.on_message(None)

    def on_message(self, message):
        if not self.knows:
            self.knows = True
            self.send_all("news")


class Gossip(Flood):
    def on_clock(self):
        super().on_clock()
        if self.knows:
            self.send_all("news")


def line(seed, kind):
    topology = tw.Topology(seed=seed)
    for place in range(4):
        topology.add_node(kind(), x=80 * place, y=0)
    return topology


def all_know(topology):
    return all(node.knows for node in topology.nodes)


def test_eventually_must_come_true_after_the_faults_in_rounds():
    found = tw.search(line, eventually=all_know, until=20, parameters={"kind": Flood})
    assert found.fault_count == 1
    assert "at 20s, all_know() has still not come true" in str(found)
    assert not tw.search(line, eventually=all_know, until=40, parameters={"kind": Gossip}, tries=60)


def test_a_failure_that_needs_only_a_seed_has_no_faults():
    found = tw.search(counters, always=lambda sim: sim.seed != 5, until=1)
    assert (found.seed, found.fault_count, found.tries) == (5, 0, 6)


def test_an_exception_in_the_model_is_a_finding_and_one_in_an_invariant_is_not():
    class Brittle(tw.Component):
        def on_crash(self):
            raise KeyError("lost")

    def build(seed):
        sim = tw.Simulation(seed=seed)
        sim.add("brittle", Brittle())
        return sim

    assert "the model raises KeyError: 'lost' in brittle" in str(tw.search(build, until=1))
    with pytest.raises(AttributeError):
        tw.search(build, always=lambda sim: sim.misspelt, until=1)


def test_a_model_that_keeps_state_between_runs_is_named_as_such():
    runs = []

    def build(seed):
        runs.append(seed)
        return counters(seed)

    with pytest.raises(tw.InputError, match="not deterministic"):
        tw.search(build, always=lambda sim: len(runs) != 4, until=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"until": None}, "how long a run lasts"),
        ({"faults": ["crush"]}, "Did you mean 'crash'"),
        ({"faults": tw.FaultSpace(targets="d*")}, "no component matches"),
        ({"faults": tw.FaultSpace(end=1), "eventually": bool}, "must end before the run does"),
        ({"parameters": {"size": 3}}, "size"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(options, cause):
    with pytest.raises(tw.InputError, match=cause):
        tw.search(counters, **{"until": 1, **options})


def test_the_command_saves_a_schedule_that_run_replays_to_the_failure(tmp_path):
    model = tmp_path / "model.py"
    verdict = "\nReceiver.finish = lambda self: print('has', self.text, 'at', self.now)\n"
    model.write_text((EXAMPLES / "retransmission.py").read_text() + verdict)
    found = tickwire("search", "model.py", cwd=tmp_path)
    assert found.returncode == 3, found.stderr
    command = next(line for line in found.stdout.splitlines() if "tickwire run" in line)
    replay = tickwire(*shlex.split(command)[1:], cwd=tmp_path)
    _, text, _, time = next(line for line in replay.stdout.splitlines() if "has " in line).split()
    assert f"at {float(time):g}s, always() fails: the receiver has {text!r}" in found.stdout


def test_the_command_takes_invariants_for_an_ini_file_from_a_file_of_their_own(tmp_path):
    (tmp_path / "up.py").write_text("until = 0.1\ndef always(net): return net['router'].is_up")
    scenario = [ROOT / "examples/echo/omnetpp.ini", "-c", "Echo", "--invariants", "up.py"]
    calm = tickwire("search", *scenario, "--kinds", "cut,lose", "--tries", 20, cwd=tmp_path)
    assert (calm.returncode, calm.stdout) == (0, "No failure in 20 tries.\n")
    assert "router crashes" in tickwire("search", *scenario, cwd=tmp_path).stdout
