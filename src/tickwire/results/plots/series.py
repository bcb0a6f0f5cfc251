"""Series against time, and the distribution of their values."""

import math
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from tickwire.kernel import units
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.kernel.names import camel_case
from tickwire.kernel.trace import path_pattern
from tickwire.results.metrics import check_units
from tickwire.results.parameters import natural
from tickwire.results.plots.canvas import COLORS, DASHES, add_legend, check_curves, label_axis
from tickwire.results.plots.levels import LEVELS, durations
from tickwire.results.results import Results
from tickwire.results.series import unit_of
from tickwire.results.stored import StoredRun
from tickwire.results.study import StudyResults
from tickwire.stats.recorder import LINEAR_SERIES

THROUGHPUT = "throughput"
_SOURCES = {THROUGHPUT: "packet_received", "delay": "end_to_end_delay"}
_OTHER_SPELLINGS = {"packet_received": ["rcvdPk"], "end_to_end_delay": ["rcvdPkLifetime"]}
_WINDOWS = 100
_MOST_WINDOWS = 1_000_000
_COLUMNS = 1500  # about the pixels across a plot; a long series keeps its extremes in each
_QUANTILES = 1000
_NAMED_OUTAGES = 3


class NoSeriesError(InputError):
    pass


class Choice(NamedTuple):
    """Some of a run's series."""

    rows: pl.LazyFrame
    labels: list[tuple[str, str]]  # component and name, the most prominent first
    unit: str
    is_derived: bool  # whether the name asked for stands for another
    time: float  # at which the run ended; NaN if OMNeT++ made it


def labels_of(results: Results) -> list[tuple[str, str]]:
    """Return the component and name of each series that has values, largest sum first."""
    sums = results.scan_series().group_by("component", "name").agg(pl.col("value").abs().sum())
    ranked = sums.sort("value", "component", "name", descending=[True, False, False])
    return ranked.drop("value").collect(engine="streaming").rows()


def fitting(labels: list[tuple[str, str]], name: str) -> list[tuple[str, str]]:
    """Return the labels with this name: in our spelling or INET's, numbered or not."""
    names = "|".join(map(re.escape, [name, camel_case(name), *_OTHER_SPELLINGS.get(name, [])]))
    pattern = re.compile(rf"({names})(\[\d+\])?(:vector.*)?")
    return [label for label in labels if pattern.fullmatch(label[1])]


def names_of(results: Results) -> list[str]:
    """Return the names that can be plotted."""
    labels = labels_of(results)
    names = sorted({re.sub(r"\[\d+\]$", "", name) for _, name in labels})
    return names + [alias for alias, source in _SOURCES.items() if fitting(labels, source)]


def choose(results: Results, name: str, component: str, like: Choice | None = None) -> Choice:
    """Return the series in one unit: that of `like`, or else of the most prominent."""
    every = labels_of(results)
    own = fitting(every, name)
    named = own or fitting(every, _SOURCES.get(name, name))
    if not named:
        names = names_of(results)
        hint = did_you_mean(name, names) or f"There are: {', '.join(names[:20]) or 'none'}"
        raise NoSeriesError(f"no series {name!r} was recorded", hint=hint)
    pattern = path_pattern(component)
    labels = [label for label in named if pattern.match(label[0])]
    if not labels:
        hint = f"These have: {', '.join(label[0] for label in named[:8])}"
        raise NoSeriesError(
            f"no component that fits {component!r} has a series {name!r}", hint=hint
        )
    known = results.rows.series.units
    first, unit = (like.labels[0], like.unit) if like else (labels[0], unit_of(known, *labels[0]))
    by_unit: dict[str, list[tuple[str, str]]] = {}
    for label in labels:
        by_unit.setdefault(unit_of(known, *label), []).append(label)
    parts = []
    for other, group in by_unit.items():
        check_units((".".join(first), unit), (".".join(group[0]), other))
        rows = _rows_of(results.scan_series(), group)
        if other != unit:
            convert = partial(units.convert, unit=other, target=unit)
            rows = rows.with_columns(pl.col("value").map_elements(convert, pl.Float64))
        parts.append(rows)
    return Choice(pl.concat(parts), labels, unit, not own, results.time)


def _rows_of(rows: pl.LazyFrame, labels: list[tuple[str, str]]) -> pl.LazyFrame:
    components, names = (list(set(column)) for column in zip(*labels, strict=True))
    return rows.filter(pl.col("component").is_in(components), pl.col("name").is_in(names))


def draw_series(
    ax: Axes, results: Results | StudyResults, name: str, component: str, window: float | str | None
) -> None:
    runs = {"": results} if isinstance(results, Results) else _first_runs(results)
    choices: dict[str, Choice] = {}
    for title, run in runs.items():
        choices[title] = choose(run, name, component, next(iter(choices.values()), None))
    first = next(iter(choices.values()))
    is_rate = name == THROUGHPUT and first.is_derived
    if window is not None and not is_rate:
        raise InputError("a window is for throughput, which is counted in it", hint="Leave it out")
    # Of batteries, those that run out first matter most.
    is_charge = any(fitting(first.labels, linear) for linear in LINEAR_SERIES)
    colors, most = iter(COLORS), len(COLORS) // len(runs)
    ends = [_end(choice) for choice in choices.values()]
    width = _window(window, max(ends)) if is_rate else max(ends) / _COLUMNS
    entries: list[tuple[Artist, str]] = []
    for (title, choice), end in zip(choices.items(), ends, strict=True):
        ranked = choice.labels[::-1] if is_charge else choice.labels
        shown = sorted(ranked[:most], key=lambda label: natural(" ".join(label)))
        columns = _in_columns(_rows_of(choice.rows, shown), width, end)
        for label, color in zip(shown, colors, strict=False):
            if is_rate:
                line = _draw_rate(ax, columns[label], width, runs[title].warmup, end, color)
            elif any(fitting([label], linear) for linear in LINEAR_SERIES):
                line = _draw_linear(ax, columns[label], color)
            else:
                line = _draw_level(ax, columns[label], end, color, choice.unit == "s")
            number = re.search(r"\[\d+\]", label[1])
            own = f"{label[0]} {number[0]}" if number else label[0]
            entries.append((line, f"{title}: {own}" if title else own))
    drawn, count = len(entries), sum(len(choice.labels) for choice in choices.values())
    outages = [list(run.rows.outages) for run in runs.values()]
    if all(each == outages[0] for each in outages):
        entries += _shade_outages(ax, outages[0], max(ends))
    ax.set_xlim(0, max(ends))
    if ax.dataLim.ymin >= 0:
        ax.set_ylim(bottom=0)
    label_axis(ax.xaxis, "time", "s")
    label_axis(ax.yaxis, name, "bps" if is_rate else first.unit)
    which = f"the {'lowest' if is_charge else 'largest'} {drawn} of {count}"
    add_legend(ax, entries, which * (drawn < count), True)


def _first_runs(study: StudyResults) -> dict[str, Results]:
    firsts: dict[str, StoredRun] = {}
    for run in study.runs:
        firsts.setdefault(study.label(run), run)
    if not firsts:
        raise InputError("the study has no runs")
    check_curves(len(firsts), len(COLORS))
    return {label: run.load() for label, run in firsts.items()}


def _end(choice: Choice) -> float:
    if math.isnan(choice.time):
        return choice.rows.select(pl.col("time").max()).collect().item() or 1.0
    return choice.time or 1.0


def _in_columns(rows: pl.LazyFrame, width: float, end: float) -> dict[Any, pl.DataFrame]:
    """Return by label what each series does in each span of time."""
    column = (pl.col("time") / width).floor().clip(0, math.ceil(end / width - 1e-9) - 1)
    summaries = rows.group_by("component", "name", column.cast(int).alias("column")).agg(
        pl.col("value").sum().alias("sum"),
        pl.col("value").min().alias("least"),
        pl.col("value").max().alias("most"),
        pl.col("value").last().alias("last"),
        pl.col("value").first().alias("first"),
        pl.col("time").min(),
        pl.col("time").max().alias("last_time"),
    )
    ordered = summaries.sort("column").collect(engine="streaming")
    return ordered.partition_by("component", "name", as_dict=True)


def _window(window: float | str | None, end: float) -> float:
    if window is None:
        decade = 10.0 ** math.floor(math.log10(end / _WINDOWS))
        return next(step * decade for step in (1, 2, 5, 10) if step * decade * _WINDOWS >= end)
    given = units.number(window, "s")
    if not given >= end / _MOST_WINDOWS:
        raise InputError(f"a window of {given:g}s is too short for a run of {end:g}s")
    return given


def _draw_rate(
    ax: Axes, columns: pl.DataFrame, width: float, start: float, end: float, color: str
) -> Artist:
    edges = np.append(np.arange(math.ceil(end / width - 1e-9)) * width, end)
    bits = np.zeros(len(edges) - 1)
    bits[columns["column"].to_numpy()] = 8 * columns["sum"].to_numpy()
    # Nothing is known of the warm-up, which may end within a window.
    skipped = min(int(start / width + 1e-9), len(bits) - 1)
    bits[skipped] += bits[:skipped].sum()
    edges, bits = np.append(start, edges[skipped + 1 :]), bits[skipped:]
    rates = bits / np.diff(edges)
    return ax.plot(edges, np.append(rates, rates[-1]), color=color, lw=1.1, ds="steps-post")[0]


def _draw_linear(ax: Axes, columns: pl.DataFrame, color: str) -> Artist:
    times = np.repeat(columns.select("time", "last_time").to_numpy().ravel(), 2)
    is_rising = pl.col("first") <= pl.col("last")
    early = pl.when(is_rising).then("least").otherwise("most").alias("early")
    late = pl.when(is_rising).then("most").otherwise("least").alias("late")
    values = columns.select("first", early, late, "last")
    return ax.plot(times, values.to_numpy().ravel(), color=color, lw=1.1)[0]


def _draw_level(ax: Axes, columns: pl.DataFrame, end: float, color: str, as_dots: bool) -> Artist:
    """A level holds until it changes, while times such as delays are separate samples."""
    times = np.repeat(columns["time"].to_numpy(), 3)
    values = columns.select("least", "most", "last").to_numpy().ravel()
    if as_dots:
        return ax.plot(times, values, ".", color=color, markersize=2.5)[0]
    times, values = np.append(times, end), np.append(values, values[-1])
    return ax.plot(times, values, color=color, lw=0.9, ds="steps-post")[0]


def _shade_outages(
    ax: Axes, outages: Sequence[tuple[str, float, float | None]], end: float
) -> list[tuple[Artist, str]]:
    if not outages:
        return []
    merged: list[list[float]] = []
    for _, start, stop in sorted(outages, key=lambda outage: outage[1]):
        if not merged or start > merged[-1][1]:
            merged.append([start, start])
        merged[-1][1] = max(merged[-1][1], end if stop is None else stop)
    corners = [[(start, 0), (start, 1), (stop, 1), (stop, 0)] for start, stop in merged]
    shade = PolyCollection(corners, transform=ax.get_xaxis_transform(), fc="#dddddd", zorder=0)
    ax.add_collection(shade, autolim=False)
    places = list(dict.fromkeys(place for place, _, _ in outages))
    names = ", ".join(places) if len(places) <= _NAMED_OUTAGES else f"one of {len(places)} places"
    if len(places) == 2 and all(place.endswith(".channel") for place in places):  # its two ways
        names = "link " + "\N{EN DASH}".join(place.rsplit(".", 2)[0] for place in places)
    return [(shade, f"{names} down")]


def draw_cdf(
    ax: Axes, results: Results | StudyResults, name: str, component: str, log: str
) -> None:
    if isinstance(results, Results):
        curves = _by_component(results, name, component)
    else:
        curves = _by_point(results, name, component)
    entries: list[tuple[Artist, str]] = []
    unit = ""
    for number, (label, choices) in enumerate(curves.items()):
        unit = choices[0].unit
        together = pl.concat([part for choice in choices for part in _weighted(choice)])
        together = together.drop_nans().sort("value")
        values, sums = together["value"].to_numpy(), together["weight"].cum_sum().to_numpy()
        if len(values):
            by_weight = np.searchsorted(sums, np.linspace(0, sums[-1], _QUANTILES))
            ranks = np.union1d(by_weight, [0, len(values) - 1])
            shares = np.append(0, sums[ranks] / sums[-1])
            color, dashes = (
                COLORS[number % len(COLORS)],
                DASHES[(number + number // len(COLORS)) % len(DASHES)],
            )
            steps = values[np.append(0, ranks)]
            [line] = ax.plot(steps, shares, color=color, ls=dashes, lw=1.3, ds="steps-post")
            entries.append((line, label))
    if "x" in log:
        ax.set_xscale("log")
    if "y" in log:
        ax.set_yscale("log")
    else:
        ax.set_ylim(0, 1.02)
    label_axis(ax.xaxis, name, unit)
    is_level = _level_of(next(iter(curves.values()))[0]) is not None
    ax.set_ylabel("cumulative share of time" if is_level else "cumulative probability")
    if len(entries) > 1:
        add_legend(ax, entries)


def _level_of(choice: Choice) -> str | None:
    return next((level for level in LEVELS if fitting(choice.labels[:1], level)), None)


def _weighted(choice: Choice) -> list[pl.DataFrame]:
    """A sample counts once, and a level for as long as it holds."""
    level = _level_of(choice)
    if level is None:
        return [choice.rows.select("value").collect().with_columns(weight=1.0)]
    end, each = _end(choice), choice.rows.collect().partition_by("component", "name")
    return [durations(rows, level, end) for rows in each]


def _by_component(results: Results, name: str, component: str) -> dict[str, list[Choice]]:
    """Return a curve a component, or one for all if they are many."""
    choice = _choose_values(results, name, component)
    curves = {
        path: [choice._replace(rows=choice.rows.filter(component=path))]
        for path in sorted({label[0] for label in choice.labels})
    }
    return curves if len(curves) <= len(COLORS) else {"": [choice]}


def _by_point(study: StudyResults, name: str, component: str) -> dict[str, list[Choice]]:
    """Return a curve a point, of all its runs and components together."""
    check_curves(len({study.point(run) for run in study.runs}))
    curves: dict[str, list[Choice]] = {}
    refusal = InputError("the study has no runs")
    choice = None
    for run in study.runs:
        try:
            choice = _choose_values(run.load(), name, component, choice)
        except NoSeriesError as error:  # as when nothing was delivered
            refusal = error
        else:
            curves.setdefault(study.label(run), []).append(choice)
    if not curves:
        raise refusal
    return curves


def _choose_values(
    results: Results, name: str, component: str, like: Choice | None = None
) -> Choice:
    choice = choose(results, name, component, like)
    if name == THROUGHPUT and choice.is_derived:
        raise InputError("throughput has no samples of its own", hint="Plot it as a series")
    return choice
