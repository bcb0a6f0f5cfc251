from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tickwire as tw
from tickwire.kernel import units
from tickwire.kernel.time import TimeScale


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("2.5ms", "s", Fraction(1, 400)),
        ("1s 250ms", "s", Fraction(5, 4)),
        ("1.5 h", "s", 5400),
        ("3µs", "s", Fraction(3, 10**6)),
        ("1e-3s", "ms", 1),
        ("10Mbps", "bps", 10**7),
        ("1KiB", "B", 1024),
        ("1kB", "b", 8000),
        ("-2km", "m", -2000),
        ("36kmph", "mps", 10),
        ("30dBm", "W", 1),
    ],
)
def test_quantities_convert_exactly(text, unit, value):
    assert units.parse(text, unit) == value


@pytest.mark.parametrize(
    ("text", "unit", "message"),
    [
        ("10", "s", "unit is missing"),
        ("10B", "s", "cannot convert B to s"),
        ("10mbps", "bps", "Did you mean 'Mbps'"),
        ("fast", "bps", "not a quantity"),
        ("", "s", "not a quantity"),
        ("5s", "", "plain number"),
    ],
)
def test_a_bad_quantity_is_refused_with_its_cause(text, unit, message):
    with pytest.raises(tw.InputError, match=message):
        units.parse(text, unit)


@given(st.integers(0, 10**15 - 1), st.integers(0, 3))
def test_a_float_of_fifteen_digits_means_its_decimal_spelling(digits, zeros):
    ticks = digits * 10**zeros
    assert TimeScale().ticks(float(f"{ticks}e-12")) == ticks


@given(st.integers(0, 2**63 - 2))
def test_exact_text_of_a_time_reads_back(ticks):
    assert TimeScale().ticks(TimeScale().text(ticks) + "s") == ticks


def test_numpy_scalars_are_times():
    assert TimeScale("1ms").ticks(np.float32(0.5)) == 500
    assert TimeScale("1ms").ticks(np.int64(2)) == 2000


@pytest.mark.parametrize("time", [-1, -0.5, "-1ms", float("nan")])
def test_a_negative_time_is_refused(time):
    with pytest.raises(tw.InputError, match="zero or more"):
        tw.Simulation().after(time, print)


@pytest.mark.parametrize("time", ["107d", 1e7, 10**30, float("inf")])
def test_overflow_names_the_resolution(time):
    with pytest.raises(tw.InputError, match="resolution of 1ps"):
        tw.Simulation().after(time, print)


def test_overflow_by_addition_names_the_resolution():
    sim = tw.Simulation()
    sim.at("100d", sim.after, "100d", print)
    with pytest.raises(tw.InputError, match="resolution of 1ps"):
        sim.run()


def test_a_coarser_resolution_reaches_further():
    sim = tw.Simulation(resolution="1ns")
    sim.at("1000d", list)
    assert sim.run().time == 86_400_000


@pytest.mark.parametrize("resolution", ["2ns", "10s", 0])
def test_a_resolution_is_a_power_of_ten(resolution):
    with pytest.raises(tw.InputError, match="power of ten"):
        tw.Simulation(resolution=resolution)
