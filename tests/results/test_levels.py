"""Series that hold a level, or change linearly, between their rows."""

import numpy as np
import pytest
from support import line_with_flow, series

import tickwire as tw

CHARGE = "residual_energy_capacity"


def sensor(harvester=None, **options):
    """A radio that only listens, at 2 mW, on a battery of 1 J."""
    net = tw.Network(seed=1, **options)
    battery = tw.Battery(nominal_capacity="1J", initial_capacity="0.9J")
    host = net.add("sensor", tw.WirelessHost(battery=battery))
    if harvester:
        host.add_part("harvester", harvester)
    return net


def curve(results, name=CHARGE, component="**"):
    return results.plot_series(name, component).axes[0].lines[0]


def drawn_at(line, *times):
    assert line.get_drawstyle() == "default"
    assert (line.get_xdata()[0], line.get_xdata()[-1]) == (times[0], times[-1])
    return np.interp(times, *line.get_data()).tolist()


@pytest.mark.parametrize("format", [None, "parquet", "csv", "omnetpp"])
def test_a_battery_is_drawn_falling_from_its_first_charge_to_its_last(format, tmp_path):
    results = sensor().run(until=400)
    if format:
        results = tw.read_results(results.save(tmp_path, format)[0])
    assert drawn_at(curve(results), 0, 100, 400) == pytest.approx([0.9, 0.7, 0.1])


def test_a_batterys_curve_begins_where_the_warm_up_ends_and_stays_at_empty():
    line = curve(sensor(warmup=100).run(until=600))
    assert drawn_at(line, 100, 450, 500, 600) == pytest.approx([0.7, 0, 0, 0], abs=1e-9)


def test_a_batterys_curve_bends_where_it_is_full_and_jumps_where_energy_is_spent():
    net = sensor(tw.Harvester(power_generation="3mW"))
    net.at(300, net["sensor"].battery.spend, "0.5J")
    drawn = drawn_at(curve(net.run(until=400)), 0, 50, 100, 299, 301, 400)
    assert drawn == pytest.approx([0.9, 0.95, 1, 1, 0.501, 0.6])


def test_a_battery_that_comes_late_and_goes_early_is_drawn_only_in_between():
    net = sensor()
    net.run(until=100)
    host = net.add("late", tw.WirelessHost(battery=tw.Battery(nominal_capacity="1J")))
    net.run(until=200)
    net.sim.remove(host)
    line = curve(net.run(until=300), component="late.**")
    assert drawn_at(line, 100, 200) == pytest.approx([1, 0.8])


def test_of_many_batteries_the_first_to_run_out_are_drawn():
    net = tw.Network()
    for joules in range(1, 13):
        net.add(f"n{joules}", tw.WirelessHost(battery=tw.Battery(nominal_capacity=joules)))
    lines = net.run(until=10).plot_series(CHARGE).axes[0].lines
    assert sorted(line.get_ydata()[0] for line in lines) == list(range(1, 9))


def test_looking_at_a_battery_adds_nothing_to_its_series():
    net = sensor()
    net.run(until=100)
    assert net.run(until=400).series.equals(sensor().run(until=400).series)


@pytest.mark.parametrize("copy", [lambda net: net.branch(), lambda net: net.reset() or net])
def test_a_batterys_series_survives_a_crash_a_branch_and_a_reset(copy):
    net = sensor()
    net.at(100, net["sensor"].crash)
    net.at(200, net["sensor"].startup)
    net.run(until=250)
    drawn = drawn_at(curve(copy(net).run(until=300)), 0, 100, 200, 300)
    assert drawn == pytest.approx([0.9, 0.7, 0.7, 0.5])


def test_the_throughput_plot_begins_where_the_warm_up_ends():
    net = tw.Network(seed=1, warmup=1.25)
    net.link(net.host("client"), net.host("server"), rate="10Mbps")
    results = line_with_flow(net, send_interval="10ms").run(until=3.25)
    times, rates = results.plot_series(window=1).axes[0].lines[0].get_data()
    assert times.tolist() == [1.25, 2, 3, 3.25]
    assert rates == pytest.approx(800e3)


def burst(**options):
    """Five datagrams at t=1, each of which takes a second to send."""
    net = tw.Network(seed=1, **options)
    net.link(net.host("a"), net.host("b"), rate=8 * 1035)
    app = net["a"].add(tw.UdpApplication())
    for _ in range(5):
        net.at(1, app.sendmsg, None, 1000, "b", 7)
    return net


def test_a_level_from_the_warm_up_opens_its_series():
    for until, levels in [(2.75, [3]), (10, [3, 2, 1, 0])]:
        results = burst(warmup=2.5).run(until=until)
        assert series(results, "a.ppp[0].queue", "queue_length", "value") == levels
        assert series(results, "a.ppp[0].queue", "queue_length")[0] == 2.5


def test_the_distribution_of_a_level_is_over_time():
    [line] = burst().run(until=10).plot_cdf("queue_length", "a.**").axes[0].lines
    shares = dict(line.get_xydata().tolist())
    assert shares == pytest.approx({0: 0.6, 1: 0.7, 2: 0.8, 3: 0.9, 4: 1})


def test_the_charge_of_a_battery_that_drains_evenly_is_distributed_evenly():
    [line] = sensor().run(until=400).plot_cdf(CHARGE).axes[0].lines
    assert np.interp([0.1, 0.3, 0.9], *line.get_data()) == pytest.approx([0, 0.25, 1], abs=0.005)


def test_a_windows_average_is_over_the_time_in_which_its_connection_sends():
    def average(start, until):
        net = tw.Network(seed=1)
        net.link(net.host("a"), net.host("b"), rate="1Mbps", delay="10ms")
        net["a"].add(tw.TcpBulkApp(connect_address="b", send_bytes=50_000, start_time=start))
        net["b"].add(tw.TcpSinkApp())
        results = net.run(until=until)
        assert results.plot_cdf("cwnd").axes[0].lines[0].get_xdata()[0] >= 10 * 1448
        return results.scalar("a.app[0]", "cwnd:timeavg")

    assert average(0, 1) == pytest.approx(average(50, 100)) and average(0, 1) >= 10 * 1448
