import pickle
import random

import pytest

import tickwire as tw


@pytest.mark.parametrize("seed", range(12))
def test_timers_fire_as_a_sorted_list_says_whatever_is_cancelled_or_moved(seed):
    dice, sim = random.Random(seed), tw.Simulation(resolution="1s")
    timers, due, fired = [], {}, []  # due is the oracle: by timer, (time, priority, order)
    spread = dice.choice([3, 50, 5000])
    for order in range(4000):
        action, delay = dice.random(), dice.randrange(spread)
        if action < 0.4 or not timers:
            priority = dice.choice([0, 0, -1, 5])
            due[len(timers)] = (sim.now + delay, priority, order)
            timers.append(sim.after(delay, fired.append, len(timers), priority=priority))
        elif action < 0.6:
            number = dice.randrange(len(timers))
            timers[number].reschedule(delay)
            due[number] = (sim.now + delay, timers[number].priority, order)
        elif action < 0.75:
            number = dice.randrange(len(timers))
            timers[number].cancel()
            due.pop(number, None)
        elif due:
            first = min(due, key=due.get)
            assert sim.step()
            assert (fired[-1], sim.now) == (first, due.pop(first)[0])
    assert {number for number, timer in enumerate(timers) if timer.pending} == set(due)
    fired.clear()
    sim.run()
    assert fired == sorted(due, key=due.get)


def test_cancelled_timers_do_not_pile_up():
    sim = tw.Simulation()
    sim.after(1, list)
    for _ in range(20_000):
        sim.after(1000, list).cancel()
    assert len(pickle.dumps(sim)) < 30_000


def test_all_events_on_the_time_limit_run():
    sim, fired = tw.Simulation(), []
    for name in "abc":
        sim.at(5, fired.append, name)
    sim.at(5, sim.after, 0, fired.append, "d")
    sim.at("5000000000001ps", fired.append, "late")
    assert sim.run(until=5).reason == "time limit reached"
    assert fired == list("abcd")


def test_the_tenth_firing_of_a_tenth_of_a_second_is_at_exactly_one_second():
    class Ticker(tw.Component):
        def on_start(self):
            self.times = []
            self.every(0.1, lambda: self.times.append(self.now))

    sim = tw.Simulation()
    ticker = sim.add("ticker", Ticker())
    sim.run(until=1)
    assert ticker.times == [n / 10 for n in range(1, 11)]


def busy_simulation():
    sim = tw.Simulation()
    for time in range(1, 11):
        sim.at(time, list)
    return sim


@pytest.mark.parametrize(
    ("limits", "reason", "time", "events"),
    [
        ({}, "no events left", 10, 10),
        ({"until": 3.5}, "time limit reached", 3.5, 3),
        ({"until": 20}, "no events left", 20, 10),
        ({"events": 4}, "event limit reached", 4, 4),
        ({"wall_time": 0}, "wall time limit reached", 0, 0),
    ],
)
def test_a_run_says_why_it_ended(limits, reason, time, events):
    results = busy_simulation().run(**limits)
    assert (results.reason, results.time, results.event_count) == (reason, time, events)


def test_a_condition_ends_the_run_after_the_event_that_met_it():
    sim = busy_simulation()
    results = sim.run(until=lambda: sim.now > 6)
    assert (results.reason, results.time) == ("condition met", 7)


def test_the_model_can_end_the_run_and_it_can_go_on():
    sim = busy_simulation()
    sim.at(2.5, sim.stop, "found it")
    assert (sim.run().reason, sim.now) == ("found it", 2.5)
    assert sim.run().time == 10


def test_pauses_stack():
    sim = busy_simulation()
    sim.at(2.5, sim.pause)
    assert (sim.run().reason, sim.now) == ("paused", 2.5)
    sim.pause()
    sim.resume()
    assert (sim.run(until=9).reason, sim.now) == ("paused", 2.5)
    sim.resume()
    sim.resume()  # one too many is not saved up
    assert sim.run(until=4).time == 4
    sim.pause()
    assert sim.run().time == 4


def test_a_pause_undone_in_the_same_handler_does_not_end_the_run():
    sim = busy_simulation()
    sim.at(2.5, lambda: (sim.pause(), sim.resume()))
    assert sim.run().time == 10


def test_the_past_is_refused():
    sim = busy_simulation()
    sim.run(until=5)
    with pytest.raises(tw.InputError, match="t=4s is in the past"):
        sim.at(4, list)
    with pytest.raises(tw.InputError, match="t=4s is in the past"):
        sim.run(until=4)


def test_a_handler_cannot_run_its_own_simulation():
    sim = tw.Simulation()
    sim.at(1, sim.run)
    with pytest.raises(RuntimeError, match="its own simulation"):
        sim.run()


def test_the_fingerprint_tells_a_picosecond_apart():
    def fingerprint(time):
        sim = busy_simulation()
        sim.at(time, list)
        return sim.run().fingerprint

    assert fingerprint("1500ms") == fingerprint(1.5) != fingerprint("1500000000001ps")
