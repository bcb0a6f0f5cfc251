import copy
import json
import shutil
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import REFERENCE, line_with_flow

import tickwire as tw
from tickwire.viewer import commands, source
from tickwire.viewer.session import Session

KINDS = ["network", "topology", "components"]
TABS = ["inspect", "flows", "charts", "sequence", "trace"]


def replayed(build, tab, tmp_path):
    tab.send("save_steps")
    (tmp_path / "steps.faults").write_text(tab.files[-1])
    faults = tw.Faults.load(tmp_path / "steps.faults")
    model = build(faults.seed)
    faults.apply(model)
    model.run(until=faults.until)
    return model


@pytest.mark.parametrize("kind", KINDS)
def test_a_watched_run_has_the_fingerprint_and_results_of_an_unwatched_one(kind, models, watch):
    build = getattr(models, kind)
    model = build(3)
    tab = watch(model, until="3s")
    assert (tab["events"], tab["running"]) == (0, False)
    for number, path in enumerate(list(tab.session.run.world.components)[:10], 1):
        tab.look(tab=TABS[number % 5], selected=path, level=path if number % 3 else "")
        tab.look(selected=path)
        tab.send("step")
        tab.run_to(f"{max(tab['time'], number / 10):.6f}1")
    tab.send("pace", speed=10, skips_idle=True)
    tab.send("run")
    tab.wait()

    expected, results = build(3).run(until="3s"), model.results()
    assert (tab["ended"], tab["time"], tab["error"], tab.notices) == (
        "time limit reached",
        3,
        "",
        [],
    )
    assert tab["fingerprint"] == expected.fingerprint
    assert results.flows.equals(expected.flows)
    assert results.series.equals(expected.series)
    assert results.ledger == expected.ledger


def test_a_slow_pace_keeps_the_clock_behind_the_real_one(models, watch):
    tab, began = watch(models.network), time.perf_counter()
    tab.send("pace", speed=0.001, skips_idle=False)
    tab.send("run")
    while tab["time"] == 0:
        tab.refresh()
    assert tab["time"] <= 0.001 * (time.perf_counter() - began)


def test_idle_time_is_skipped_and_the_clock_stays_at_the_last_event(watch):
    sim = tw.Simulation()
    sim.at("1000s", int)
    tab = watch(sim)
    tab.send("run")
    tab.wait()
    assert (tab["time"], tab["ended"]) == (1000, "no events left")


def test_the_viewers_pause_stacks_with_the_models(watch):
    net = line_with_flow(start_time=0)
    net.at("1.5s", net.pause)
    tab = watch(net)
    tab.run_to("3s")
    assert (tab["time"], tab["held"]) == (1.5, True)
    tab.send("pause")
    tab.run_to("3s")
    assert tab["time"] == 1.5
    tab.send("pause")
    net.resume()
    tab.look()
    assert (tab["time"], tab["held"], tab["running"]) == (1.5, False, False)
    tab.run_to("3s")
    assert tab["time"] == 3


def test_a_model_that_stops_itself_says_why(watch):
    net = line_with_flow(start_time=0)
    net.at("1.5s", net.stop, "enough")
    tab = watch(net)
    tab.run_to("3s")
    assert (tab["time"], tab["ended"], tab["running"]) == (1.5, "enough", False)


def test_ten_steps_of_a_round_play_ten_rounds_and_start_the_topology(models, watch):
    tab = watch(models.trio)
    for _ in range(10):
        tab.send("step_round")
        tab.wait()
    assert (tab["round"], tab["running"]) == (9, False)


def test_a_restart_begins_with_the_model_as_it_was_given(models, watch):
    tab = watch(models.network(5))
    tab.run_to("1s")
    first = tab["fingerprint"]
    tab.send("crash", target="router")
    tab.send("restart")
    assert (tab["time"], tab["down"]) == (0, [])
    tab.run_to("1s")
    assert tab["fingerprint"] == first


def test_a_model_that_cannot_be_copied_goes_on_after_a_refused_restart(watch):
    net = line_with_flow(start_time=0)
    net.at("2s", next, (number for number in range(3)))
    tab = watch(net)
    tab.run_to("1s")
    tab.send("restart")
    assert "build(seed)" in tab.notices[0]
    assert tab["time"] == 1


def test_a_paused_model_holds_nothing_of_the_viewer(models, watch):
    model = models.topology(1)
    tab = watch(model)
    tab.run_to("0.5s")
    tab.refresh()
    assert copy.deepcopy(model).run(rounds=5).fingerprint == model.run(rounds=5).fingerprint


def test_the_page_follows_a_reset_from_python(models, watch):
    model = models.topology(1)
    tab = watch(model)
    tab.run_to("1s")
    first = tab["fingerprint"]
    model.reset()
    tab.look(tab="sequence")
    assert (tab["time"], tab["arrows"]) == (0, [])
    assert model.branch().run(until="1s").fingerprint == first
    tab.run_to("1s")
    assert tab["fingerprint"] == first


def test_the_users_own_trace_goes_on_unchanged(models, watch):
    lines = [[], []]
    watched, plain = models.components(1), models.components(1)
    watched.trace("pong", lines[0].append)
    plain.trace("pong", lines[1].append)
    watch(watched).run_to("1s")
    plain.advance("1s")
    assert lines[0] == lines[1] != []


def test_a_config_can_be_chosen_and_a_broken_file_leaves_the_run_alone(watch, tmp_path):
    ini = shutil.copytree(REFERENCE / "udp-timing", tmp_path / "scenario") / "omnetpp.ini"
    tab = watch(Session(source.from_file(ini, "Echo")))
    other = next(name for name in tab["configs"] if name not in ("Echo", "General"))
    tab.send("config", name=other)
    tab.send("pace", speed=None, skips_idle=False)
    tab.send("run")
    tab.wait()
    assert tab["fingerprint"] == tw.load(ini, config=other).run().fingerprint
    ini.write_text("[General\n")
    tab.send("restart")
    assert "omnetpp.ini:1" in tab.notices[0]
    assert tab["config"] == other


@pytest.mark.parametrize("mishap", [lambda: 1 / 0, lambda: sys.exit(3)])
def test_an_exception_ends_the_run_and_not_the_viewer(mishap, watch):
    def build(seed):
        net = line_with_flow(start_time=0)
        net.at("1.5s", mishap)
        return net

    tab = watch(build)
    tab.run_to("3s")
    assert "ZeroDivisionError" in tab["error"] or "sys.exit(3)" in tab["error"]
    tab.send("run")
    tab.look(tab="flows")
    assert (tab["time"], tab["running"], len(tab.notices)) == (1.5, False, 1)
    assert tab.table("flows", "Flows")[0][1] == "2"
    tab.send("restart")
    assert tab["error"] == ""


def test_a_page_that_does_not_answer_gets_one_frame_and_holds_nobody_up(models, watch):
    tab, unread = watch(models.network), []
    tab.session.open_page(unread.append)
    for until in ("1s", "2s", "3s"):
        tab.run_to(until)
    assert (len(unread), tab["time"]) == (1, 3)


def test_steps_on_a_network_replay_exactly(models, watch, tmp_path):
    tab = watch(models.network)
    link = tab["links"][1]["id"]
    steps = [("cut", link), ("repair", link), ("crash", "router"), ("startup", "router")]
    for number, (verb, target) in enumerate([*steps, ("shutdown", "client")]):
        tab.run_to(f"0.{2 * number + 1}s")
        tab.send("step")
        tab.send(verb, target=target)
        assert tab["links"][1]["cut"] == (verb == "cut")
    tab.run_to("1.5s")
    assert (tab.notices, tab["down"]) == ([], [0])
    assert tab["fingerprint"] != models.network(0).run(until="1.5s").fingerprint
    assert replayed(models.network, tab, tmp_path).fingerprint == tab["fingerprint"]


def test_a_cut_wire_carries_nothing(models, watch):
    tab = watch(models.components)
    tab.send("cut", target=tab["links"][0]["id"])
    tab.send("run")
    tab.wait()
    assert (tab["links"][0]["cut"], tab["ended"]) == (True, "no events left")


def test_a_repair_by_hand_is_refused_while_churn_keeps_the_link_cut(watch):
    net = line_with_flow()
    tw.Faults().churn([("client", "router")], time_to_fail="1us", time_to_repair="9d").apply(net)
    tab = watch(net)
    tab.run_to("1")
    tab.send("repair", target=tab["links"][0]["id"])
    assert tab["links"][0]["cut"] and "stays cut because of the churn" in str(tab.notices)


NODES = st.sampled_from([f"node[{id}]" for id in range(5)])
PLACES = {"x": st.floats(0, 300), "y": st.floats(0, 300)}
EDITS = st.one_of(
    st.tuples(st.sampled_from(["step", "step_round"]), st.just({})),
    st.tuples(
        st.sampled_from(["crash", "shutdown", "startup", "select", "remove", "cut", "repair"]),
        st.fixed_dictionaries({"target": NODES | st.just("node[0] ↔ node[1]")}),
    ),
    st.tuples(st.just("move"), st.fixed_dictionaries({"target": NODES, **PLACES})),
    st.tuples(st.just("add_node"), st.fixed_dictionaries({"model": st.just("Rumor"), **PLACES})),
    st.tuples(st.just("wire"), st.fixed_dictionaries({"a": NODES, "b": NODES})),
    st.tuples(
        st.just("set_range"),
        st.fixed_dictionaries(
            {"kind": st.sampled_from(["communication", "sensing"]), "value": st.floats(-10, 400)}
        ),
    ),
)


def test_any_edits_of_a_topology_replay_exactly(models, watch, tmp_path):
    @settings(max_examples=15)
    @given(st.lists(EDITS, min_size=5, max_size=20))
    def check(edits):
        tab = watch(models.trio)
        for command, fields in [*edits, ("step_round", {})]:
            tab.send(command, **fields)
            tab.wait()
        assert tab["error"] == ""
        again = replayed(models.trio, tab, tmp_path)
        assert again.fingerprint == tab["fingerprint"]
        assert [node.path for node in again.nodes] == tab["paths"]
        places = [at for node in again.nodes for at in (node.x, node.y)]
        assert places == pytest.approx(tab["xy"], abs=0.01)
        assert len(again.links) == len(tab["links"])

    check()


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)
STEERING = sorted(set(commands._COMMANDS) - {"run", "step", "step_round", "run_to"})


def test_malformed_messages_are_refused_and_change_nothing(models, watch):
    tab = watch(models.network)
    tab.run_to("0.1s")
    for text in [None, b"run", "", "[" * 50_000, "[]", '{"command": []}', '{"command": "obey"}']:
        tab.session.receive(tab.page, text)
    assert len(tab.notices) == 7
    names = st.sampled_from(["target", "x", "y", "speed", "paths", "name", "suffix", "self", "a"])

    @given(st.sampled_from(STEERING), st.dictionaries(names, JSON, min_size=1, max_size=3))
    def check(command, fields):
        tab.session.receive(tab.page, json.dumps({"command": command, **fields}))

    check()
    assert not any("Traceback" in notice for notice in tab.notices)
    tab.run_to("0.3s")
    assert tab["fingerprint"] == models.network(0).run(until="0.3s").fingerprint
