"""The examples against theory, and J-Sim's template against what its tutorial says of it."""

import importlib
import statistics

import pytest
from support import ROOT

import tickwire as tw


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "components")
    return importlib.import_module


def assert_mean_is(theory, values, precision):
    """Compare by batch means, whose error must itself be small enough to tell something."""
    size = len(values) // 20
    means = [values[start : start + size].mean() for start in range(0, 20 * size, size)]
    error = statistics.stdev(means) / 20**0.5
    assert abs(statistics.mean(means) - theory) < 3.5 * error < precision * theory


def test_mmc_waits_as_erlang_c_says(example):
    waits = example("mmc").build(1).run(until=15_000).series.filter(name="wait")["value"]
    assert example("mmc").erlang_c(2, 3) == pytest.approx(4 / 9)
    assert_mean_is(4 / 9, waits > 0, 0.1)
    assert_mean_is(4 / 9 / (3 - 2), waits, 0.3)


def test_cloned_stations_in_tandem_add_up_as_burke_says(example):
    results = example("tandem").build(1).run(until=20_000)
    assert_mean_is(4 / (1 - 0.5), results.series.filter(name="sojourn")["value"], 0.12)


@pytest.mark.parametrize("loss", [0, 0.2])
def test_stop_and_wait_delivers_all_in_order_at_the_expected_pace(example, loss):
    module = example("stop_and_wait")
    net = module.build(1, loss, blocks=3000)
    times = net.run().series.filter(name="block_time")["value"]
    assert net["b.app[0]"].blocks == list(range(3000))
    if loss:
        assert_mean_is(module.block_time(loss), times, 0.08)
    else:
        assert times.mean() == pytest.approx(module.block_time(0))


def test_the_udp_template_gets_the_peer_and_the_content(example):
    net = example("udp_application").build(1)
    net.run()
    assert net["bob.app[0]"].heard == [("alice", 4000, "hello")]
    assert net["alice.app[0]"].heard == [("bob", 4000, "hello, alice")]


@pytest.fixture
def template(example):
    return example("component_template").ComponentTemplate


def test_override_1_process_handles_each_arrival_in_a_context_of_its_own(template):
    class Slow(template):
        async def process(self, data, port):
            await self.sleep(data)
            super().process(data, port)

    sim, sent = tw.Simulation(), []
    slow = sim.add("slow", Slow())
    slow.out.tap(lambda port, direction, data: sent.append((sim.now, data)))
    for delay in (3, 1, 2):
        slow.port("in").inject(delay)
    sim.run()
    assert sent == [(1, 1), (2, 2), (3, 3)]


def nested(model):
    top = tw.Component()
    top.add_part("middle", model()).add_part("inner", model())
    return top


@pytest.mark.parametrize("whole", [True, False])
def test_override_2_reset_reaches_each_part_once(template, whole):
    class Noting(template):
        def reset(self):
            super().reset()
            calls.append((self.path, self.x))

    sim, calls = tw.Simulation(), []
    top = sim.add("top", nested(Noting))
    sim.run()
    sim["top.middle.inner"].increment()
    (sim if whole else top).reset()
    assert calls == [("top.middle.inner", 0), ("top.middle", 0)]


def test_override_3_duplicate_reaches_each_part_once(template):
    class Counting(template):
        def duplicate(self, source):
            super().duplicate(source)
            self.increment()

    source = nested(Counting)
    source.parts["middle"].x = 10
    middle = source.clone().parts["middle"]
    assert (middle.x, middle.parts["inner"].x, source.parts["middle"].x) == (11, 1, 10)


def test_override_4_on_start_reaches_each_active_part_and_so_do_stop_and_resume(template, caplog):
    class Active(template):
        def on_stop(self):
            self.debug("stop")

        def on_resume(self):
            self.debug("resume")

    sim = tw.Simulation()
    top = sim.add("top", nested(Active))
    sim.debug()
    sim.run()
    top.stop()
    top.resume()
    for path in ("top.middle", "top.middle.inner"):
        words = [
            record.getMessage().split()[-1] for record in caplog.records if record.path == path
        ]
        assert words == ["starting!", "stop", "resume"]


def test_override_5_info_shows_the_state_of_parts(template):
    top = nested(template)
    top.parts["middle"].increment()
    assert top.info() == "Component, not started\nmiddle: Current count = 1"


def test_rule_1_a_port_does_not_lead_to_the_peers_script_interface(example):
    sim = example("component_template").build(1)
    port = sim["first"].out
    public = [getattr(port, name) for name in dir(port) if not name.startswith("_")]
    leads = [value for value in public if not (callable(value) or isinstance(value, str | bool))]
    assert set(leads) == {sim["first"], None}


def test_rule_2_data_sent_is_out_of_the_senders_control(template):
    class Meddling(template):
        def process(self, data, port):
            super().process(data, port)
            data.append("afterthought")

    sim = tw.Simulation(check_ownership=True)
    first = sim.add("first", Meddling())
    first.out.connect_to(sim.add("second", template()).port("in"))
    first.port("in").inject([])
    with pytest.raises(RuntimeError, match=r"first sent \[\]"):
        sim.run()


def test_rule_3_wait_and_notify_work_as_in_java(template):
    class Buffer(template):
        items = ()

        async def process(self, data, port):
            async with self.lock(self):
                if data != "take":
                    self.items += (data,)
                    self.notify_all(self)
                    return
                while not self.items:
                    await self.wait(self)
                taken.append(self.items[0])
                self.items = self.items[1:]

    sim, taken = tw.Simulation(), []
    buffer = sim.add("buffer", Buffer())
    for time, data in enumerate(["take", "take", "take", "a", "b"]):
        sim.at(time, buffer.port("in").inject, data)
    assert (len(sim.run().rows.blocked), taken) == (1, ["a", "b"])
