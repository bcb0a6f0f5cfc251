"""What a sweep returns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.kernel.units import convertible
from tickwire.results.frames import SCHEMAS, SERIES_SCHEMA, columns_of, frame, lazy
from tickwire.results.journal import Failure
from tickwire.results.metrics import FLOW_FIGURES, in_one_unit, scalar_metric, scalar_units_of
from tickwire.results.parameters import beside, column, order
from tickwire.results.results import Results
from tickwire.results.showing import Showing
from tickwire.results.statistics import Interval, interval
from tickwire.results.stored import OUTCOME, StoredRun, Value, point_text

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from tickwire.results.plots.canvas import File

Metric = str | Callable[[Results], float | None]
Point = tuple[Value, ...]
_ROWS_PER_BATCH = 100_000
_MAIN_FIGURES = 4
_MAIN_FLOW_FIGURES = ("throughput", "delay_mean", "loss_ratio", "fairness")
_TYPICAL = ("", "mean", "timeavg", "last", "sent")


class StudyResults(Showing):
    """The results of many runs, in order of their parameters. `study[n]` is one run's `Results`.

    A metric is a column of `table`, a scalar such as "server.app[0].packet_received:count",
    several combined as in "sum(**.packet_received:count)", or a function of a run's `Results`.
    """

    def __init__(
        self,
        name: str,
        runs: Iterable[StoredRun],
        failures: Sequence[Failure] = (),
        folder: Path | None = None,
    ) -> None:
        self.name, self.failures, self.folder = name, list(failures), folder
        runs = list(runs)
        self.parameters = list(dict.fromkeys(name for run in runs for name in run.parameters))
        self.runs = sorted(runs, key=lambda run: (*map(order, self.point(run)), run.repetition))

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, row: int) -> Results:
        if isinstance(row, str):
            raise TypeError(f"study[n] is a run. For a column, use study.table[{row!r}]")
        return self.runs[row].load()

    def __iter__(self) -> Iterator[Results]:
        return (run.load() for run in self.runs)

    def point(self, run: StoredRun) -> Point:
        return tuple(map(run.parameters.get, self.parameters))

    def where(self, **values: Any) -> StudyResults:
        """Return the runs with these values of parameters, or of `repetition`."""
        runs = self.runs
        for name, value in values.items():
            self.check_parameter(name, "repetition")
            own = [
                run.parameters.get(name, run.repetition if name == "repetition" else None)
                for run in runs
            ]
            runs = [run for run, its in zip(runs, own, strict=True) if order(its) == order(value)]
            if not runs:
                choices = ", ".join(map(str, list(dict.fromkeys(own))[:20]))
                raise InputError(f"no run has {name}={value}", hint=f"There are: {choices}")
        return StudyResults(self.name, runs, (), self.folder)

    def check_parameter(self, name: str, *others: str) -> None:
        known = [*self.parameters, *others]
        if name not in known:
            hint = did_you_mean(name, known) or f"It has: {', '.join(known) or 'none'}"
            raise InputError(f"the study has no parameter {name!r}", hint=hint)

    @cached_property
    def varied(self) -> list[str]:
        """The parameters that have more than one value."""
        return [n for n in self.parameters if len({r.parameters.get(n) for r in self.runs}) > 1]

    @cached_property
    def figures(self) -> list[str]:
        """The columns of `table` that are metrics."""
        return [name for name in self._unambiguous if self._has_one_dimension(name)]

    def _has_one_dimension(self, figure: str) -> bool:
        first, *others = {self._unit_in(run, figure) for run in self.runs if figure in run.figures}
        return all(convertible(first, other) for other in others)

    @cached_property
    def _unambiguous(self) -> list[str]:
        names: dict[str, bool] = {}
        for run in self.runs:
            for name, value in run.figures.items():
                names[name] = names.get(name, True) and value is not None
        return [name for name, is_unambiguous in names.items() if is_unambiguous]

    @cached_property
    def main_figures(self) -> list[str]:
        """The few that a summary shows unasked: those of `measure`, of the flows, or of scalars."""
        measured = {name for run in self.runs for name in run.outcome.get("units", ())}
        main = [name for name in self.figures if name in measured]
        main += [name for name in _MAIN_FLOW_FIGURES if name in self.figures and name not in main]
        typical = [name for name in self.figures if name.partition(":")[2] in _TYPICAL]
        return (main or typical or self.figures)[: max(len(measured), _MAIN_FIGURES)]

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row a run: its parameters, repetition, seed, fingerprint, ending and figures."""
        columns = {name: [run.outcome[name] for run in self.runs] for name in OUTCOME}
        for name in self.figures:
            columns[beside(OUTCOME, name)] = self.values(name)
        others = [column(beside(self._keys.columns, name), columns[name]) for name in columns]
        return self._keys.hstack(others)

    @cached_property
    def flows(self) -> pl.DataFrame:
        """Every run's flows, after its parameters and repetition. So are the other tables."""
        return self._joined("flows")

    @cached_property
    def drops(self) -> pl.DataFrame:
        return self._joined("drops")

    @cached_property
    def scalars(self) -> pl.DataFrame:
        return self._joined("scalars")

    @cached_property
    def outages(self) -> pl.DataFrame:
        return self._joined("outages")

    def scan_series(self) -> pl.LazyFrame:
        """Return every run's series. Only what a query asks for is held in memory."""
        import polars as pl

        def frames() -> Iterator[pl.DataFrame]:
            for row, results in enumerate(self):
                for own in results.rows.series.frames():
                    if len(own):
                        yield self._after_keys(pl.repeat(row, len(own), eager=True), own)

        # Not a concatenation of scans, whose planning takes quadratic time.
        return lazy(frames, self._after_keys([], pl.DataFrame(schema=SERIES_SCHEMA)).schema)

    def values(self, metric: Metric) -> list[float | None]:
        """Return a metric for each row of `table`, with None where a run lacks it."""
        if callable(metric):
            return [metric(results) for results in self]
        if metric in ("time", "event_count") and metric not in self.figures:
            return [run.outcome[metric] for run in self.runs]
        if metric in self._unambiguous:
            found = [(run.figures.get(metric), self._unit_in(run, metric)) for run in self.runs]
        else:
            found = [scalar_metric(results, metric) for results in self]
        known = [
            (f"{metric} of {run.name}", value, unit)
            for run, (value, unit) in zip(self.runs, found, strict=True)
            if value is not None
        ]
        if self.runs and not known:
            components, names, _, _ = self[0].rows.scalars
            choices = [
                *self.figures,
                *names,
                *map("{}.{}".format, components[:2000], names, strict=False),
            ]
            hint = did_you_mean(metric, choices) or f"There are: {', '.join(choices[:12])}"
            raise InputError(f"no run has the metric {metric!r}", hint=hint)
        converted = iter(in_one_unit(known)[0] if known else [])
        return [None if value is None else next(converted) for value, _ in found]

    def unit(self, metric: Metric) -> str:
        """Return the unit of `values`, which is that of the first run that has the metric."""
        if callable(metric):
            return ""
        if metric in self._unambiguous:
            return self._unit_in(next(run for run in self.runs if metric in run.figures), metric)
        for results in self:
            value, unit = scalar_metric(results, metric)
            if value is not None:
                return unit
        return {**FLOW_FIGURES, "time": "s"}.get(metric, "")

    def _unit_in(self, run: StoredRun, figure: str) -> str:
        unit = run.unit(figure)
        if unit is not None:
            return unit
        return self._loaded_units[run.load].get(figure, FLOW_FIGURES.get(figure, ""))

    @cached_property
    def _loaded_units(self) -> dict[object, dict[str, str]]:
        """The units that only a run's tables have, by its `load`, as names may repeat."""
        unknown = [run for run in self.runs if "scalar_units" not in run.outcome]
        return {run.load: scalar_units_of(run.load()) for run in unknown}

    def intervals(self, metric: Metric, confidence: float = 0.95) -> dict[Point, Interval]:
        """Return a metric's mean and interval, by the values of `parameters`."""
        groups: dict[Point, list[float | None]] = {}
        for run, value in zip(self.runs, self.values(metric), strict=True):
            groups.setdefault(self.point(run), []).append(value)
        return {point: interval(values, confidence) for point, values in groups.items()}

    def summary(self, metric: Metric, confidence: float = 0.95) -> pl.DataFrame:
        """Return a row a point: runs, mean, the Student-t interval (low, high) and stddev."""
        return self._interval_frame(self.intervals(metric, confidence))

    def compare(
        self, metric: Metric, confidence: float = 0.95, /, **baseline: Value
    ) -> pl.DataFrame:
        """Like `summary`, for each run's difference from its baseline: `compare(m, queue=10)`.

        A run is paired with the baseline's run of the same repetition and other parameters.
        """
        if not baseline:
            raise InputError("compare needs a baseline", hint="Call it like compare(m, queue=10)")
        for name in baseline:
            self.check_parameter(name)
        bases = {id(run) for run in self.where(**baseline).runs}
        rest = [name for name in self.parameters if name not in baseline]
        rows = [
            (run, (*map(run.parameters.get, rest), run.repetition), value)
            for run, value in zip(self.runs, self.values(metric), strict=True)
        ]
        partners = {pair: value for run, pair, value in rows if id(run) in bases}
        groups: dict[Point, list[float | None]] = {}
        for run, pair, value in rows:
            if id(run) not in bases:
                base = partners.get(pair)
                difference = None if value is None or base is None else value - base
                groups.setdefault(self.point(run), []).append(difference)
        return self._interval_frame({p: interval(group, confidence) for p, group in groups.items()})

    def plot(
        self,
        metric: Metric,
        x: str | None = None,
        *,
        confidence: float = 0.95,
        log: str = "",
        file: File = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Plot a metric's means and intervals against `x`, a curve for each of the other values.

        `log` names the logarithmic axes: "x", "y" or "xy". `file` is a PNG, SVG or PDF.
        """
        from tickwire.results.plots import canvas
        from tickwire.results.plots.metric import draw_metric

        with canvas.drawing(ax, file, log) as axes:
            draw_metric(axes, self, metric, x, confidence, log)
        return canvas.figure_of(axes)

    def label(self, run: StoredRun) -> str:
        """Return the text that tells a run's point from the others."""
        return point_text({name: run.parameters.get(name) for name in self.varied})

    def batches(self, table: str) -> Iterator[pl.DataFrame]:
        """Yield one of the tables of all runs, a part at a time."""
        rows: list[int] = []
        columns: list[list[Any]] = [[] for _ in SCHEMAS[table]]
        for row, results in enumerate(self):
            own = columns_of(results.rows, table)
            rows += [row] * len(own[0])
            for whole, part in zip(columns, own, strict=True):
                whole += part
            if len(rows) >= _ROWS_PER_BATCH:
                yield self._after_keys(rows, frame(table, columns))
                rows, columns = [], [[] for _ in columns]
        yield self._after_keys(rows, frame(table, columns))

    def _after_keys(self, rows: list[int] | pl.Series, own: pl.DataFrame) -> pl.DataFrame:
        keys = self._keys[rows] if len(rows) else self._keys.clear()
        return keys.hstack(own.rename(lambda name: beside(keys.columns, name)))

    def _joined(self, table: str) -> pl.DataFrame:
        import polars as pl

        return pl.concat(self.batches(table))

    @cached_property
    def _keys(self) -> pl.DataFrame:
        import polars as pl

        repetitions = [run.repetition for run in self.runs]
        last = pl.Series(beside(self.parameters, "repetition"), repetitions, pl.Int64)
        return pl.DataFrame([*self._point_columns(list(map(self.point, self.runs))), last])

    def _point_columns(self, points: list[Point]) -> list[pl.Series]:
        return [column(name, [p[n] for p in points]) for n, name in enumerate(self.parameters)]

    def _interval_frame(self, intervals: dict[Point, Interval]) -> pl.DataFrame:
        import polars as pl

        names = [beside(self.parameters, name) for name in Interval._fields]
        schema = dict(zip(names, [int, *[float] * 4], strict=True))
        figures = pl.DataFrame([tuple(row) for row in intervals.values()], schema, orient="row")
        return pl.DataFrame([*self._point_columns(list(intervals)), *figures])

    def __str__(self) -> str:
        from tickwire.results.report import plain_text, study_report

        return plain_text(study_report(self))

    def __repr__(self) -> str:
        failed = f", and {len(self.failures)} that failed" if self.failures else ""
        return f"<StudyResults of {self.name}: {len(self)} run{'s' * (len(self) != 1)}{failed}>"
