"""One statistic in two units is converted or refused."""

import pytest

import tickwire as tw


def meters(*readings):
    """A component for each value and unit, which it records as "wait"."""
    sim = tw.Simulation()
    for number, (value, unit) in enumerate(readings):
        meter = sim.add(f"meter[{number}]", tw.Component())
        sim.at(1, meter.record, "wait", value, unit)
    return sim


def study_of(*readings, **options):
    def build(seed, n):
        return meters(readings[n])

    return tw.sweep(build, {"n": range(len(readings))}, jobs=1, **options)


@pytest.mark.parametrize("first", ["s", ""])
def test_a_component_cannot_change_the_unit_of_a_statistic(first):
    sim = meters((2, first))
    sim.at(2, sim["meter[0]"].record, "wait", 500, "ms")
    with pytest.raises(tw.InputError, match=r"'wait' was first recorded .* and now in ms"):
        sim.run()


@pytest.mark.parametrize("format", [None, "parquet", "csv", "omnetpp"])
def test_a_plot_converts_the_units_of_its_components(format, tmp_path):
    results = meters((2, "s"), (500, "ms")).run()
    if format:
        results = tw.read_results(results.save(tmp_path, format)[0])
    [ax] = results.plot_series("wait").axes
    assert ax.get_ylabel().startswith("wait (")
    assert [line.get_ydata()[0] for line in ax.lines] == [2000, 500]
    assert [line.get_xdata()[0] for line in results.plot_cdf("wait").axes[0].lines] == [2000, 500]


def test_a_metric_converts_the_units_of_its_components():
    study = tw.sweep(lambda seed: meters((2, "s"), (500, "ms")), {}, jobs=1)
    assert (study.values("sum(wait:mean)"), study.unit("sum(wait:mean)")) == ([2.5], "s")


def test_components_that_measure_different_things_are_not_combined(tmp_path):
    study = tw.sweep(lambda seed: meters((2, "s"), (500, "B")), {}, jobs=1)
    for combine in (lambda: study.values("sum(wait:mean)"), lambda: study.plot_series("wait")):
        with pytest.raises(tw.InputError, match=r"is in (s|B) and .* is in (s|B)"):
            combine()
    study.report(tmp_path / "page.html")
    assert "500B" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("metric", ["wait:mean", "meter[0].wait:mean", "max(wait:mean)"])
def test_a_study_converts_the_units_of_its_runs(metric):
    study = study_of((2, "s"), (500, "ms"))
    assert (study.values(metric), study.unit(metric)) == ([2, 0.5], "s")
    assert study.table["wait:mean"].to_list() == [2, 0.5]
    assert [line.get_xdata()[0] for line in study.plot_cdf("wait").axes[0].lines] == [2, 0.5]


def test_runs_in_omnetpps_files_are_converted_too(tmp_path):
    for n, reading in enumerate([(2, "s"), (500, "ms")]):
        meters(reading).run().save(tmp_path, "omnetpp", variables={"n": str(n)})
    assert tw.read_results(tmp_path).table["wait:mean"].to_list() == [2, 0.5]


@pytest.mark.parametrize("metric", ["wait:mean", "measured"])
def test_runs_that_measure_different_things_share_no_column(metric):
    def measure(model, results):
        return {"measured": "1" + results.scalars["unit"].max()}

    study = study_of((2, "s"), (500, "B"), measure=measure)
    assert metric not in study.table.columns
    with pytest.raises(tw.InputError, match=r"is in s and .* is in B"):
        study.summary(metric)
