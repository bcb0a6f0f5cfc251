"""A metric against a parameter, with error bars."""

import math

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from tickwire.kernel.errors import InputError
from tickwire.results.parameters import order, quantity
from tickwire.results.plots.canvas import (
    COLORS,
    DASHES,
    MARKERS,
    add_legend,
    check_curves,
    label_axis,
    verbatim,
)
from tickwire.results.statistics import Interval
from tickwire.results.stored import Value, point_text
from tickwire.results.study import Metric, StudyResults


def default_x(study: StudyResults) -> str | None:
    """Return the parameter with the most values, preferring one whose values are sizes."""

    def merit(name: str) -> tuple[bool, int]:
        values = {run.parameters.get(name) for run in study.runs}
        return all(map(quantity, values)), len(values)

    return max(study.varied or study.parameters, key=merit, default=None)


def curve_count(study: StudyResults) -> int:
    others = set(study.varied) - {default_x(study)}
    return len({tuple(map(run.parameters.get, others)) for run in study.runs})


def draw_metric(
    ax: Axes, study: StudyResults, metric: Metric, x: str | None, confidence: float, log: str
) -> None:
    if not study.runs:
        raise InputError("the study has no runs")
    x = x or default_x(study)
    if x is not None:
        study.check_parameter(x)
    curves: dict[str, dict[Value, Interval]] = {}
    for point, interval in study.intervals(metric, confidence).items():
        values = dict(zip(study.parameters, point, strict=True))
        label = point_text({name: values[name] for name in study.varied if name != x})
        curves.setdefault(label, {})[study.name if x is None else values[x]] = interval
    check_curves(len(curves))
    xs = sorted({value for curve in curves.values() for value in curve}, key=order)
    sizes = [size for size in map(quantity, xs) if size]
    is_scale = len(sizes) == len(xs) and len({unit for _, unit in sizes}) == 1
    places = dict(zip(xs, [size for size, _ in sizes] if is_scale else range(len(xs)), strict=True))
    entries: list[tuple[Artist, str]] = []
    for number, (label, curve) in enumerate(curves.items()):
        shift = 0 if is_scale else 0.5 * (number - (len(curves) - 1) / 2) / len(curves)
        rows = [(places[value] + shift, curve[value]) for value in xs if value in curve]
        entries.append((_draw_curve(ax, rows, number, is_scale), label))
    if "y" in log:
        ax.set_yscale("log")
    if is_scale:
        if "x" in log:
            ax.set_xscale("log")
        elif all(isinstance(value, int) for value in xs):
            ax.locator_params("x", integer=True)
        label_axis(ax.xaxis, x or "", sizes[0][1])
    else:
        is_crowded = len(xs) * max(len(str(value)) for value in xs) > 60
        slant = {"rotation": 30, "ha": "right"} if is_crowded else {}
        ax.set_xticks(range(len(xs)), [verbatim(value) for value in xs], minor=False, **slant)
        ax.set(xlim=(-0.5, len(xs) - 0.5), xlabel=verbatim(x or ""))
    name = metric if isinstance(metric, str) else getattr(metric, "__name__", "").strip("<>")
    label_axis(ax.yaxis, name, study.unit(metric))
    if len(entries) > 1:
        add_legend(ax, entries, beside=not is_scale)  # where bare markers would pass for data


def _draw_curve(ax: Axes, rows: list[tuple[float, Interval]], number: int, joined: bool) -> Artist:
    means = [math.nan if row.mean is None else row.mean for _, row in rows]
    highs = [math.nan if row.high is None else row.high for _, row in rows]
    bars = ax.errorbar(
        [place for place, _ in rows],
        means,
        [high - mean for high, mean in zip(highs, means, strict=True)],
        color=COLORS[number % len(COLORS)],
        marker=MARKERS[number % len(MARKERS)],
        linestyle=DASHES[number // len(COLORS)] if joined else "none",
        markersize=4,
        linewidth=1.2,
        elinewidth=0.9,
        capsize=2.5,
    )
    return bars.lines[0]
