"""What a run returns."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tickwire.kernel.errors import did_you_mean
from tickwire.results.frames import columns_of, frame
from tickwire.results.metrics import flow_fairness, total_throughput
from tickwire.results.series import SavedSeries, SeriesView
from tickwire.results.showing import Showing
from tickwire.stats.flow import FlowRow
from tickwire.stats.ledger import Balance

if TYPE_CHECKING:
    import polars as pl


class Rows(NamedTuple):
    """The tables as plain data, which needs no Polars."""

    flows: list[FlowRow]
    drops: list[tuple[str, str, int]]
    scalars: tuple[list[str], list[str], list[float], list[str]]  # by column
    series: SeriesView | SavedSeries
    models: dict[str, tuple[str, ...]]  # by path, the names of a component's class and its bases
    outages: Sequence[tuple[str, float, float | None]] = ()  # place, start, end if it is over
    blocked: Sequence[str] = ()  # for each task that can never go on, what it waits for


class Results(Showing):
    """A simulation's figures at one moment. Times are in seconds; the tables are Polars frames."""

    def __init__(
        self,
        *,
        seed: int,
        time: float,
        event_count: int,
        fingerprint: str,
        reason: str,
        ledger: Balance,
        rows: Rows,
        warmup: float = 0.0,
    ) -> None:
        self.seed = seed
        self.time = time
        self.warmup = warmup
        self.event_count = event_count
        self.fingerprint = fingerprint
        self.reason = reason
        """Why the run ended."""
        self.ledger = ledger
        self.rows = rows

    @cached_property
    def flows(self) -> pl.DataFrame:
        """A row for each application and destination that it sent to."""
        return self._frame("flows")

    @property
    def throughput(self) -> float | None:
        """The payload of all flows over one window, in bit/s."""
        return total_throughput(self.rows.flows)

    @property
    def fairness(self) -> float | None:
        """Jain's index of the flows' throughputs while all were under way, if they ever were."""
        return flow_fairness(self.rows.flows)

    @cached_property
    def drops(self) -> pl.DataFrame:
        """Place, reason and count."""
        return self._frame("drops")

    @cached_property
    def scalars(self) -> pl.DataFrame:
        """Component, name, value and unit."""
        return self._frame("scalars")

    @cached_property
    def outages(self) -> pl.DataFrame:
        """Place, start and end of each spell that something was down. The end may be null."""
        return self._frame("outages")

    @cached_property
    def series(self) -> pl.DataFrame:
        """Component, name, time and value, each series in order of time."""
        import polars as pl

        return pl.concat(self.rows.series.frames())

    def scan_series(self) -> pl.LazyFrame:
        """Return `series` lazily, for when they are too large to hold."""
        return self.rows.series.scan()

    def scalar(self, component: str, name: str) -> float:
        """Return one scalar, such as `("server.app[0]", "packet_received:count")`."""
        components, names, values, _ = self.rows.scalars
        own = {n: v for c, n, v in zip(components, names, values, strict=True) if c == component}
        if name not in own:
            hint = f"It has: {', '.join(own)}" if own else did_you_mean(component, set(components))
            raise KeyError(f"{component} has no scalar {name!r}. {hint}".strip())
        return own[name]

    def save(
        self,
        folder: str | os.PathLike[str],
        format: str = "parquet",
        *,
        name: str = "run",
        overwrite: bool = False,
        about: Mapping[str, str] | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> list[Path]:
        """Write the results into `folder` as "parquet", "csv" or "omnetpp", and return the paths.

        If `name` is taken it gets a number, unless `overwrite` is set. `about` and `variables`
        describe the run in the files.
        """
        from tickwire.results.files import save

        return save(self, Path(folder), format, name, overwrite, about or {}, variables or {})

    def _frame(self, table: str) -> pl.DataFrame:
        return frame(table, columns_of(self.rows, table))

    def __str__(self) -> str:
        from tickwire.results.report import plain_text, report

        return plain_text(report(self))

    def __repr__(self) -> str:
        if not self.fingerprint:
            return f"<Results from OMNeT++, with {len(self.rows.scalars[0])} scalars>"
        return f"<Results of {self.event_count} events to t={self.time:g}s: {self.reason}>"
