import pickle

import pytest
from fault_support import balanced, components, every_way, missed, window

import tickwire as tw


@every_way
@pytest.mark.parametrize("fault", ["cut", "lose"])
def test_a_cut_or_a_total_loss_silences_one_pair_both_ways_for_its_time(way, fault):
    (model, who, talkers), (start, end) = way(), window(way)
    a, b = who["a"], who["b"]
    if fault == "cut":
        tw.Faults().cut(start, a, b).repair(end, b, a).apply(model)
    else:
        tw.Faults().lose(start, 1, lasting=end - start, between=(a, b)).apply(model)
    assert balanced(model.run(until=11))
    assert missed(talkers["a"], "b", 10) == missed(talkers["b"], "a", 10) == [4, 5, 6]
    assert missed(talkers["c"], "a", 10) == missed(talkers["a"], "c", 10) == []


@every_way
def test_a_partition_keeps_each_side_talking(way):
    (model, who, talkers), (start, end) = way(), window(way)
    tw.Faults().partition(start, who["a"], who["b"]).heal(end).apply(model)
    model.run(until=11)
    assert missed(talkers["c"], "a", 10) == missed(talkers["b"], "c", 10) == [4, 5, 6]
    assert missed(talkers["a"], "b", 10) == []


@every_way
def test_a_spell_of_delay_holds_back_what_is_sent_during_it(way):
    (model, who, talkers), (start, end) = way(), window(way)
    tw.Faults().delay(start, 2, lasting=end - start, between=[who["a"]]).apply(model)
    model.run(until=11)
    late = {
        sent: round(delay, 6) for name, sent, delay in talkers["b"].heard if name == "a" and delay
    }
    assert late == {4: 2, 5: 2, 6: 2}


@every_way
def test_a_spell_loses_its_share_and_reorders(way):
    model, _, talkers = way()
    tw.Faults().lose(0, 0.3, lasting=1000).reorder(0, 3, lasting=1000).apply(model)
    model.run(until=304)
    assert len(missed(talkers["a"], "b", 301)) == pytest.approx(90, abs=4 * (300 * 0.21) ** 0.5)
    order = [sent for name, sent, _ in talkers["a"].heard if name == "b"]
    assert order != sorted(order)


def test_churn_keeps_a_component_up_for_its_share_of_the_time():
    sim = tw.Simulation(seed=3)
    member, samples = sim.add("member", tw.Component()), []
    tw.Faults().churn([member], time_to_fail=3, time_to_repair=1).apply(sim)
    sim.add("watcher", tw.Component()).every(1, lambda: samples.append(member.is_up))
    sim.run(until=8000)
    assert sum(samples) / len(samples) == pytest.approx(0.75, abs=0.03)


def every_kind(who):
    a, b, c = who.values()
    faults = tw.Faults(seed=7, until="20s").crash("1.5s", a).startup(3, a).shutdown(4, b)
    faults.startup(5, b).cut(6, a, c).repair(7, a, c).partition(8, c).heal(9, c)
    faults.lose(10, 0.5, lasting=2).delay(11, "1s", lasting=2).reorder(12, 2, lasting="3s")
    return faults.churn([a, (b, c)], time_to_fail=2, time_to_repair=1, start=13)


@every_way
def test_a_saved_schedule_replays_exactly_and_a_copy_in_mid_run_ends_alike(way, tmp_path):
    model, who, _ = way()
    faults = every_kind(who)
    faults.save(tmp_path / "run.faults")
    faults.apply(model)
    model.run(until=11.5)
    copy = pickle.loads(pickle.dumps(model))
    replay, loaded = way()[0], tw.Faults.load(tmp_path / "run.faults")
    loaded.apply(replay)
    assert (loaded.seed, loaded.until, str(loaded)) == (7, "20s", str(faults))
    assert len({each.run(until=30).fingerprint for each in (model, copy, replay)}) == 1
    assert model.fingerprint != way()[0].run(until=30).fingerprint


def test_a_schedule_reads_as_a_story_in_order_of_time():
    faults = tw.Faults().partition("2s", "a", "b", "c").crash("500ms", "a").delay(3, 0.5, lasting=2)
    assert str(faults).splitlines() == [
        "at 0.5s, a crashes",
        "at 2s, a partition cuts a, b and c off from the rest",
        "at 3s, for 2s, the messages of all components take 0.5s longer",
    ]


HEADING = '{"format": "tickwire-faults", "version": 1}\n'


def test_a_file_as_windows_saves_it_is_read_alike(tmp_path):
    text = HEADING + '\n\t{"time": 1, "action": "crash", "arguments": ["é"]}'
    (tmp_path / "f").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert str(tw.Faults.load(tmp_path / "f")) == "at 1s, é crashes"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"time": 1, "action": "crush", "arguments": ["a"]}', "Did you mean 'crash'"),
        ('{"time": 1, "action": "crash", "arguments": ["aa"]}', "no component 'aa'"),
        ('{"time": 1, "action": "crash"}', "crash takes path"),
        ('{"time": 1, "action": "crash", "arguments": [3]}', "path must be a str"),
        ('{"time": "1kg", "action": "crash", "arguments": ["a"]}', "kg"),
        ('{"time": 1, "action": "lose", "arguments": [2, 1, []]}', "from 0 to 1"),
        ('{"action": "crash"}', "'time' cannot be null"),
        ('{"time": 1, "action": "crash", "args": []}', "unknown field 'args'"),
        ("{time: 1}", "not JSON"),
        ("[" * 100_000, "not JSON"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_step_is_refused_at_its_line(tmp_path, line, cause):
    (tmp_path / "f").write_text(HEADING + line)
    sim = components()[0]
    with pytest.raises(tw.InputError, match=cause) as caught:
        tw.Faults.load(tmp_path / "f").apply(sim)
        sim.run(until=2)
    assert caught.value.place.line == 2


def test_a_later_version_of_the_format_is_refused(tmp_path):
    (tmp_path / "f").write_text(HEADING.replace("1", "2"))
    with pytest.raises(tw.InputError, match="reads version 1, not 2"):
        tw.Faults.load(tmp_path / "f")
