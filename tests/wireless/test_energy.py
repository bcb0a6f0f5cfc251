import math

import pytest
from support import series
from wireless_support import disks, field, reasons, received, send, stream

import tickwire as tw

AIRTIME = 8448e-6
NO_DRAW = dict.fromkeys(tw.RadioConsumer.parameters(), 0)


def powered(places, battery, harvester=lambda: None, radio=None, make=None):
    make = make or disks(radio=radio)
    return field(places, lambda: {**make(), "battery": battery(), "harvester": harvester()})


class Diary(tw.Application):
    def __init__(self):
        super().__init__()
        self.entries = []

    def on_start(self):
        self.entries.append(("start", pytest.approx(self.now, abs=1e-9)))

    def on_crash(self):
        self.entries.append(("crash", pytest.approx(self.now, abs=1e-9)))

    def on_shutdown(self):
        self.entries.append(("shutdown", pytest.approx(self.now, abs=1e-9)))


def test_each_state_of_a_radio_draws_its_power():
    net = powered([0, 200, 400, 2000], tw.EnergyStorage, radio={"detection_range": 500})
    send(net, 0, 1)
    net.at(6, net["h3"].radio.go_to_sleep)
    net.at(8, net["h3"].crash)
    net.run(until=10)
    extra = [(0.1 - 0.002) * AIRTIME, (0.01 - 0.002) * AIRTIME, (0.005 - 0.002) * AIRTIME]
    expected = [0.02 + each for each in extra] + [6 * 0.002 + 2 * 0.001]
    assert [-host.battery.charge for host in net.hosts] == pytest.approx(expected, rel=1e-9)


def test_an_empty_battery_crashes_its_node_and_a_charged_one_starts_it():
    net = powered(
        [0],
        lambda: tw.Battery(nominal_capacity="0.01J", node_start_capacity="0.004J"),
        lambda: tw.Harvester(power_generation="1mW"),
    )
    diary = net["h0"].add(Diary())
    net.run(until=23)
    assert diary.entries == [
        ("start", 0),
        ("crash", 10),
        ("start", 14),
        ("crash", 18),
        ("start", 22),
    ]


def test_a_managed_node_shuts_down_in_order_and_starts_again_when_full():
    net = powered(
        [0],
        lambda: tw.Battery(nominal_capacity=0.01, node_shutdown_capacity=0.004),
        lambda: tw.Harvester(power_generation="1mW"),
    )
    diary = net["h0"].add(Diary())
    net.run(until=13)
    assert diary.entries == [("start", 0), ("shutdown", 6), ("start", 12)]


def test_a_battery_that_runs_out_in_mid_frame_cuts_the_frame_short():
    net = powered([0, 100], lambda: tw.Battery(nominal_capacity=0.002 + 0.1 * AIRTIME / 2))
    send(net, 0, 1)
    results = net.run(until=1 + 0.51 * AIRTIME)
    assert not net["h0"].is_up and not net["h1"].radio.is_busy
    assert (received(results, 1), reasons(results)) == (0, {"interface down": 1})


@pytest.mark.parametrize("draw", [0, 1e-15])
def test_no_event_is_scheduled_at_infinity(draw):
    consumer = tw.RadioConsumer(**NO_DRAW | {"receiver_idle_power_consumption": draw})
    net = powered(
        [0, 100], lambda: tw.Battery(nominal_capacity=1), radio={"energy_consumer": consumer}
    )
    send(net, 0, 1)
    net.run()
    assert net.now < 2 and net["h0"].is_up


def test_a_run_does_not_go_on_for_an_alarm_that_is_out_of_date():
    consumer = tw.RadioConsumer(receiver_idle_power_consumption=0)
    net = powered(
        [0, 100], lambda: tw.Battery(nominal_capacity=1), radio={"energy_consumer": consumer}
    )
    send(net, 0, 1)
    net.run()
    assert net.now < 2


def test_a_full_battery_takes_no_more():
    class Noon(tw.Harvester):
        def next_phase(self):
            return (1.0, 10.0) if self.now == 0 else (0.0, math.inf)

    net = powered([0], lambda: tw.Battery(nominal_capacity=1, initial_capacity=0.5), Noon)
    net.run(until=110)
    assert net["h0"].battery.fraction == pytest.approx(0.8)


def test_a_harvester_alternates_also_while_its_node_is_down():
    net = powered(
        [0],
        lambda: tw.Battery(nominal_capacity=100, initial_capacity=1),
        lambda: tw.Harvester(power_generation=1, generation_interval=2, sleep_interval=3),
    )
    net.at(0, net["h0"].crash)
    net.run(until=1000)
    assert net["h0"].battery.fraction == 1
    assert not net["h0"].is_up  # the battery did not take it down


def test_a_node_started_on_an_empty_battery_goes_down_at_once():
    net = powered([0], lambda: tw.Battery(nominal_capacity=0.002))
    diary = net["h0"].add(Diary())
    net.at(5, net["h0"].startup)
    net.run()
    assert diary.entries == [("start", 0), ("crash", 1), ("start", 5), ("crash", 5)]


def test_an_application_can_spend_energy():
    net = powered([0], lambda: tw.Battery(nominal_capacity=1))
    diary = net["h0"].add(Diary())
    net.at(1, net["h0"].battery.spend, "0.99J")
    results = net.run()
    assert diary.entries == [("start", 0), ("crash", 5)]
    assert results.scalar("h0.battery", "residual_energy_capacity:consumed") == pytest.approx(1)


def test_the_series_follows_the_charge_and_looking_changes_nothing():
    def run(looks):
        net = powered([0, 100], lambda: tw.Battery(nominal_capacity=0.05))
        stream(net, 0, 1, 0.37)
        while net.step():
            assert not looks or net["h0"].battery.fraction <= 1
        return net.fingerprint, series(
            net.results(), "h0.battery", "residual_energy_capacity", "value"
        )

    fingerprint, charges = run(looks=False)
    assert (fingerprint, charges) == run(looks=True)
    assert charges == sorted(charges, reverse=True)
    assert charges[:2] == pytest.approx([0.05, 0.05 - 0.37 * 0.002])
    assert charges[-1] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: tw.Battery(nominal_capacity=1, initial_capacity=2), "must not exceed"),
        (lambda: tw.Battery(nominal_capacity=1, node_start_capacity=0), "must be above"),
        (lambda: powered([0], lambda: None, tw.Harvester).run(), "nothing to charge"),
        (
            lambda: powered(
                [0], tw.EnergyStorage, lambda: tw.Harvester(generation_interval=0)
            ).run(),
            "take no time",
        ),
    ],
)
def test_mistakes_are_refused(build, message):
    with pytest.raises(tw.InputError, match=message):
        build()
