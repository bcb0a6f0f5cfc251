"""Whatever several faults hit is out for as long as any one of them would have it out."""

import runpy
from random import Random

import pytest
from fault_support import components, every_way, hosts, missed, nodes
from support import ROOT

import tickwire as tw

SECONDS = 40


def silent_seconds(way, seed, *schedules):
    model, who, talkers = way(seed)
    for schedule in schedules:
        schedule(who["a"], who["b"]).apply(model)
    model.run(until=SECONDS + 2)
    return set(missed(talkers["b"], "a", SECONDS))


def random_steps(seed, verbs, *target):
    chance, faults = Random(seed), tw.Faults()
    for _ in range(8):
        faults.add(chance.uniform(0, SECONDS), chance.choice(verbs), *target)
    return faults


def churn(*targets, time_to_fail=4):
    return tw.Faults().churn(targets, time_to_fail=time_to_fail, time_to_repair=3)


@every_way
@pytest.mark.parametrize("seed", range(4))
def test_a_link_is_silent_whenever_one_of_its_faults_alone_would_silence_it(way, seed):
    schedules = [
        lambda a, b: random_steps(seed, ["cut", "repair"], b, a),
        lambda a, b: churn((a, b)),
        lambda a, b: random_steps(seed + 9, ["partition", "heal"], [a]),
    ]
    alone = [silent_seconds(way, seed, schedule) for schedule in schedules]
    assert all(alone)
    assert silent_seconds(way, seed, *schedules) == set().union(*alone)
    assert silent_seconds(way, seed, *reversed(schedules)) == set().union(*alone)


def times_down(model, component):
    down = set()
    for step in range(10 * SECONDS):
        model.sim.at(step / 10, lambda step=step: component.is_up or down.add(step))
    model.run(until=SECONDS)
    return down


@pytest.mark.parametrize("way", [hosts, nodes])
@pytest.mark.parametrize("seed", range(4))
def test_a_node_is_down_whenever_one_of_its_faults_alone_would_have_it_down(way, seed):
    def down(*schedules):
        model, who, _ = way(seed)
        for schedule in schedules:
            schedule(who["a"]).apply(model)
        return times_down(model, who["a"])

    def script(a):
        return random_steps(seed, ["crash", "shutdown", "startup", "startup"], a)

    assert down(script) - down(churn) and down(churn) - down(script)
    assert down(script, churn) == down(churn, script) == down(script) | down(churn)


def test_two_churns_of_one_component_are_independent():
    sim, samples = tw.Simulation(seed=1), []
    member = sim.add("member", tw.Component())
    for _ in range(2):
        churn(member, time_to_fail=3).apply(sim)
    sim.add("watcher", tw.Component()).every(1, lambda: samples.append(member.is_up))
    sim.run(until=8000)
    assert sum(samples) / len(samples) == pytest.approx(0.5 * 0.5, abs=0.03)


@pytest.mark.parametrize("how", ["crash", "shutdown", "reset", "starts_down"])
@pytest.mark.parametrize("is_part", [False, True])
def test_churn_does_not_start_what_a_call_took_down(how, is_part):
    net, who, talkers = hosts()
    target = talkers["a"] if is_part else who["a"]
    if how == "starts_down":
        target.change(starts_down=True)
    else:
        net.at(0, getattr(target, how))
    churn("a").apply(net)
    assert len(times_down(net, target)) == 10 * SECONDS


def test_a_call_undoes_its_own_cut_and_with_none_to_undo_ends_the_outage():
    net, _, _ = hosts()
    tw.Faults().churn([("a", "b")], time_to_fail="1ms", time_to_repair="90d").apply(net)
    net.run(until=1)
    link = net.links[0]
    link.cut()
    link.repair()
    assert link.is_cut
    link.repair()
    assert not link.is_cut


def test_a_part_that_churn_keeps_down_sits_out_the_restart_of_its_host():
    net, _, talkers = hosts()
    faults = tw.Faults().crash(1, "a").startup(3, "a")
    faults.churn([talkers["a"]], time_to_fail="1ms", time_to_repair="90d", start=2).apply(net)
    net.run(until=5)
    assert net["a"].is_up and not talkers["a"].is_up


def sensor():
    """It draws 1 W from 1 J, and charges at 0.5 W: it is down from 2 s to 4 s."""
    net = tw.Network(seed=1)
    consumer = tw.RadioConsumer(receiver_idle_power_consumption=1, off_power_consumption=0)
    host = tw.WirelessHost(
        radio=tw.UnitDiskRadio(energy_consumer=consumer),
        battery=tw.Battery(nominal_capacity=1),
        harvester=tw.Harvester(power_generation=0.5),
    )
    return net, net.add("sensor", host)


@pytest.mark.parametrize(
    ("faults", "up_again"),
    [
        (tw.Faults(), 4),
        (tw.Faults().crash(3, "sensor").startup(5, "sensor"), 5),
        (tw.Faults().crash(2.5, "sensor").startup(3, "sensor"), 4),
        (tw.Faults().startup(3, "sensor"), 3),
        (tw.Faults().churn(["sensor"], time_to_fail=0.1, time_to_repair=1e-6, start=2.1), 4),
    ],
)
def test_an_empty_battery_is_one_more_cause(faults, up_again):
    net, host = sensor()
    faults.apply(net)
    down = times_down(net, host)
    assert min(step for step in range(21, 99) if step not in down) in (
        10 * up_again,
        10 * up_again + 1,
    )


def test_a_mean_time_to_fail_may_lie_beyond_the_end_of_the_clock():
    sim = components()[0]
    tw.Faults().churn(list("abc"), time_to_fail="900d", time_to_repair="1h").apply(sim)
    assert sim.run(until=10).drops.is_empty()


@every_way
def test_loss_on_one_link_leaves_the_draws_on_another_as_they_were(way):
    def on_ab(a, b):
        return tw.Faults().lose(0, 0.5, lasting=99, between=(a, b))

    def on_bc(a, b):
        c = "node[2]" if way is nodes else "c"
        return tw.Faults().lose(0, 0.5, lasting=99, between=(b, c)).cut(9, a, c)

    alone = silent_seconds(way, 1, on_ab)
    assert 8 < len(alone) < 32
    assert silent_seconds(way, 1, on_bc, on_ab) == alone


@pytest.mark.parametrize("engine", [lambda: tw.LossyEngine(0.5), lambda: tw.RandomDelayEngine(9)])
def test_an_engine_draws_for_each_link_apart(engine):
    def heard(faults):
        topology, _, talkers = nodes()
        topology.engine = engine()
        faults.apply(topology)
        topology.run(rounds=SECONDS)
        return [each for each in talkers["b"].heard if each[0] == "a"]

    assert heard(tw.Faults()) == heard(tw.Faults().crash(3, "node[2]"))
    assert [each[1:] for each in heard(tw.Faults())] != [(n, 0) for n in range(1, SECONDS - 1)]


@pytest.mark.parametrize("seed", range(16))
def test_random_faults_on_cables_and_radios_raise_nothing_and_lose_no_packet(seed):
    trial = runpy.run_path(ROOT / "validation" / "faults.py")["Trial"](seed)
    assert trial.run().ledger.created > 0
