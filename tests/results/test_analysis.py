import math
import random

import numpy as np
import pytest
from scipy import stats

import tickwire as tw


@pytest.mark.parametrize("count", [2, 3, 10, 200])
@pytest.mark.parametrize("confidence", [0.9, 0.99])
def test_an_interval_is_students(count, confidence):
    chance = random.Random(count)
    values = [chance.gauss(1e6, 3) for _ in range(count)]
    expected = stats.ttest_1samp(values, 0).confidence_interval(confidence)
    interval = tw.interval([None, *values, math.nan], confidence)
    assert interval.runs == count
    assert (interval.low, interval.high) == pytest.approx(expected, abs=1e-6)


def test_one_value_gives_no_interval():
    assert tw.interval([4]) == (1, 4, None, None, None)


def test_jains_index_runs_from_one_in_n_to_one():
    assert [tw.fairness(s) for s in ([5, 5, 5], [7, 0, 0, 0], [1, 3], [0, 0])] == [
        1,
        0.25,
        0.8,
        None,
    ]


def test_a_comparison_is_a_paired_t_test(study):
    small, large = (study.where(size=size).values("delay_mean") for size in ("100B", "1000B"))
    [row] = study.compare("delay_mean", size="100B").rows(named=True)
    expected = stats.ttest_rel(large, small).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(expected)


def test_a_flows_figures_are_those_of_its_packets(study):
    run = study.where(size="1000B")[0]
    delays = run.series.filter(name="end_to_end_delay")["value"].to_numpy()
    [flow] = run.flows.rows(named=True)
    assert flow["delay_mean"] == pytest.approx(delays.mean())
    assert flow["jitter"] == pytest.approx(np.abs(np.diff(delays)).mean())
    for name, share in [("delay_p50", 0.5), ("delay_p99", 0.99)]:
        exact = np.quantile(delays, share, method="inverted_cdf")
        assert flow[name] == pytest.approx(exact, rel=0.008)
