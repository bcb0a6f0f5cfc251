import traceback

import pytest

import tickwire as tw


class Logger(tw.Component):
    def __init__(self, log, **parameters):
        super().__init__(**parameters)
        self.log = log

    def note(self, what):
        self.log.append((self.now, self.path, what))

    def on_start(self):
        self.note("start")
        self.every(1, self.note, "tick")

    def on_shutdown(self):
        self.note("shutdown")

    def on_crash(self):
        self.note("crash")


class Lower(Logger):
    start_stage = tw.Stage.LINK_LAYER


class StageLogger(tw.Component):
    def __init__(self, log):
        super().__init__()
        self.log = log

    def initialize(self, stage):
        self.log.append((stage, self.path))


def test_every_component_passes_a_stage_before_any_enters_the_next():
    sim, log = tw.Simulation(), []
    sim.add("a", StageLogger(log)).add_part("inner", StageLogger(log))
    sim.add("b", StageLogger(log))
    sim.initialize()
    sim.initialize()
    assert log == [(stage, path) for stage in range(14) for path in ("a", "a.inner", "b")]


def test_initializing_starts_components_and_fires_no_event():
    sim, log = tw.Simulation(), []
    sim.add("a", Logger(log)).after(0, log.append, "event")
    sim.initialize()
    assert (log, sim.event_count) == ([(0, "a", "start")], 0)


@pytest.mark.parametrize("when", [0, 5, 13, "in mid-run"])
def test_a_late_component_passes_each_stage_exactly_once(when):
    sim, log = tw.Simulation(), []

    class Maker(tw.Component):
        def initialize(self, stage):
            if stage == when:
                self.add_part("late", StageLogger(log))

    maker = sim.add("maker", Maker())
    sim.at(1, maker.initialize, "in mid-run")
    sim.run()
    assert log == [(stage, "maker.late") for stage in range(14)]


@pytest.mark.parametrize("fault", ["shutdown", "crash"])
def test_timers_of_an_earlier_life_never_fire(fault):
    sim, log = tw.Simulation(), []
    a = sim.add("a", Logger(log))
    sim.at(1.25, getattr(a, fault))
    sim.at(1.5, a.startup)
    sim.run(until=3)
    assert [(time, what) for time, _, what in log] == [
        (0, "start"),
        (1, "tick"),
        (1.25, fault),
        (1.5, "start"),
        (2.5, "tick"),
    ]


def test_a_timer_set_while_down_never_fires():
    sim, log = tw.Simulation(), []
    a = sim.add("a", Logger(log))
    sim.initialize()
    a.crash()
    timer = a.after(0.5, log.append, "fired")
    a.startup()
    sim.run(until=1)
    assert not timer.pending
    assert "fired" not in log


def test_layers_start_bottom_first_and_go_down_top_first():
    sim, log = tw.Simulation(), []
    top = sim.add("top", Logger(log))
    top.add_part("lower", Lower(log))
    sim.initialize()
    top.shutdown()
    top.startup()
    up = [("top.lower", "start"), ("top", "start")]
    down = [("top", "shutdown"), ("top.lower", "shutdown")]
    assert [entry[1:] for entry in log] == up + down + up


def test_what_starts_down_waits_for_startup_with_its_parts():
    sim, log = tw.Simulation(), []
    top = sim.add("top", Logger(log, starts_down=True))
    lower = top.add_part("lower", Lower(log))
    sim.at(1, lower.startup)
    sim.at(2, top.startup)
    sim.run(until=2)
    assert log == [(2, "top.lower", "start"), (2, "top", "start")]


def test_repeating_a_call_does_nothing():
    sim, log = tw.Simulation(), []
    a = sim.add("a", Logger(log))
    sim.initialize()
    for call in (a.startup, a.crash, a.crash, a.shutdown):
        call()
    assert [what for *_, what in log] == ["start", "crash"]


def test_stop_holds_timers_until_resume():
    sim, log = tw.Simulation(), []
    a = sim.add("a", Logger(log))
    sim.at(1.5, a.stop)
    sim.at(4.5, a.resume)
    sim.run(until=6)
    assert [time for time, _, what in log if what == "tick"] == [1, 4.5, 5.5]


def test_a_removed_component_is_shut_down_for_good():
    sim, log = tw.Simulation(), []
    a = sim.add("a", Logger(log))
    sim.at(0.5, sim.remove, a)
    sim.at(0.75, a.startup)
    sim.run()
    assert [what for *_, what in log] == ["start", "shutdown"]
    assert "a" not in sim


def test_an_exception_gets_the_path_and_the_time():
    class Broken(tw.Component):
        def on_start(self):
            self.after("2.5ms", self.divide)

        def divide(self):
            return 1 / 0

    sim = tw.Simulation()
    sim.add("box", tw.Component()).add_part("broken", Broken())
    with pytest.raises(ZeroDivisionError) as raised:
        sim.run()
    text = "".join(traceback.format_exception(raised.value))
    assert "return 1 / 0" in text
    assert text.endswith("in box.broken at t=0.0025s\n")


def test_users_keep_the_attribute_names_they_reach_for():
    names = "parent children state count value level root leader status trace world scope receive"

    class Greedy(Logger):
        def initialize(self, stage):
            for name in names.split():
                setattr(self, name, name)

    sim, log = tw.Simulation(), []
    sim.add("a", Greedy(log))
    sim.trace(write=str)
    sim.run(until=1)
    assert log[-1] == (1, "a", "tick")


def test_common_mistakes_are_named():
    class Forgetful(tw.Component):
        def __init__(self):
            pass

    sim = tw.Simulation()
    added = sim.add("a", tw.Component())
    for name, component, message in [
        ("b", Forgetful(), r"super\(\).__init__"),
        ("b", tw.Component, "instance"),
        ("b", added, "added already"),
        ("a", tw.Component(), "component 'a' already"),
    ]:
        with pytest.raises(tw.InputError, match=message):
            sim.add(name, component)
    with pytest.raises(RuntimeError, match="on_start"):
        tw.Component().after(1, print)
    with pytest.raises(TypeError, match=r"without \(\)"):
        added.after(1, added.on_start())
