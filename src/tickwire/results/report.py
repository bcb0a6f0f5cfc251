"""Results for a person at a terminal."""

import math
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tickwire.results.metrics import total_throughput
from tickwire.results.parameters import natural
from tickwire.results.prefixes import digits, prefix_for, scaled
from tickwire.stats.flow import FlowRow

if TYPE_CHECKING:
    from tickwire.results.journal import Failure
    from tickwire.results.results import Results
    from tickwire.results.statistics import Interval
    from tickwire.results.study import StudyResults

_MAX_ROWS = 20
_MAX_APART = 3
_INDEX = re.compile(r"\[\d+\]")
_MAX_POINTS = 60
_MAX_FAILURES = 3
UNWRAPPED_WIDTH = 1000


def report(results: Results) -> RenderableType:
    """Return the flow table, the ledger, the seed and why the run ended."""
    parts: list[RenderableType] = []
    if results.rows.flows:
        parts += [_flows(results.rows.flows), ""]
    if results.ledger.created:
        created, consumed, dropped, in_flight = results.ledger
        sums = f"{consumed:,} consumed + {dropped:,} dropped + {in_flight:,} in flight"
        title = "Packets, warm-up included" if results.warmup else "Packets"
        parts += [Text(f"{title}: {created:,} created = {sums}"), ""]
        if results.rows.drops:
            parts += [_drops(results.rows.drops), ""]
    if results.rows.scalars[0] and not results.rows.flows:
        parts += [_scalars(results), ""]
    if results.rows.blocked:
        parts += [_table(["Blocked for good"], [], *_first([b] for b in results.rows.blocked)), ""]
    if results.fingerprint:
        ending = f"t={results.time:.12g}s after {results.event_count:,} events: {results.reason}"
        parts.append(Text(f"Ended at {ending}"))
        parts.append(Text(f"Seed {results.seed}, fingerprint {results.fingerprint}"))
    else:  # OMNeT++ records none of that
        parts.append(Text(f"Seed set {results.seed}"))
    return Group(*parts)


def study_report(study: StudyResults, metrics: Sequence[str] = ()) -> RenderableType:
    """Return a row a point, with the means and intervals of `metrics` or of the main figures."""
    metrics = list(metrics or study.main_figures)
    columns = [(study.intervals(metric), study.unit(metric)) for metric in metrics]
    counts = Counter(map(study.point, study.runs))
    shown = study.parameters if study.failures else study.varied  # whose other values may be lost
    places = [study.parameters.index(name) for name in shown]
    rows = (
        [
            *(str(point[place]) for place in places),
            f"{count:,}",
            *(_with_error(intervals[point], unit) for intervals, unit in columns),
        ]
        for point, count in counts.items()
    )
    parts: list[RenderableType] = [
        _table(shown, ["runs", *metrics], *_first(rows, _MAX_POINTS), gap=3)
    ]
    if not metrics:
        parts += ["", "No scalar stands for a whole run. Combine some, as in mean(NAME)."]
    elif any(count > 1 for count in counts.values()):
        parts += ["", "Each figure is a mean, with half the width of its 95% confidence interval."]
    return Group(*parts)


def failure_text(failures: Sequence[Failure]) -> str:
    """Return the first failures of different kinds, each with its command."""
    kinds: dict[str, list[Failure]] = {}
    for failure in failures:
        kinds.setdefault(re.sub(r"\d+(\.\d+)?", "", failure.error), []).append(failure)
    texts = []
    for first, *others in list(kinds.values())[:_MAX_FAILURES]:
        alike = f", and so did {len(others):,} more" if others else ""
        texts.append(f"{first.name} failed{alike}:\n{first.error}\nTo repeat it: {first.command}")
    if len(kinds) > _MAX_FAILURES:
        texts.append(f"{len(failures):,} runs failed in all, in {len(kinds):,} ways.")
    return "\n\n".join(texts)


def show(renderable: RenderableType) -> None:
    if sys.stdout.isatty():
        Console(highlight=False).print(renderable)
    else:
        print(plain_text(renderable))


def plain_text(renderable: RenderableType) -> str:
    console = Console(width=UNWRAPPED_WIDTH, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(renderable)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _flows(flows: list[FlowRow]) -> Table:
    rows = [
        [
            f"{flow.source} > {flow.destination}:{flow.port}",
            *(f"{count:,}" for count in (flow.sent, flow.delivered, flow.lost)),
            scaled(flow.throughput, "bps"),
            *(
                scaled(t, "s")
                for t in (flow.delay_mean, flow.delay_p50, flow.delay_p99, flow.jitter)
            ),
        ]
        for flow in sorted(flows[:_MAX_ROWS], key=lambda flow: natural(flow.source))
    ]
    numbers = ["sent", "delivered", "lost", "throughput", "delay", "p50", "p99", "jitter"]
    table = _table(["flow"], numbers, rows, len(flows))
    if len(flows) > 1:
        sums = (sum(getattr(flow, count) for flow in flows) for count in numbers[:3])
        totals = [*(f"{total:,}" for total in sums), scaled(total_throughput(flows), "bps")]
        table.add_row(f"all {len(flows):,} flows", *totals, style="bold")
    return table


def _drops(drops: list[tuple[str, str, int]]) -> Table:
    worst = sorted(drops, key=lambda drop: -drop[2])[:_MAX_ROWS]
    rows = [[place, reason, f"{count:,}"] for place, reason, count in worst]
    return _table(["dropped at", "reason"], ["count"], rows, len(drops))


def _scalars(results: Results) -> Table:
    """Many components that differ only in their index share a row."""
    groups: dict[tuple[str, str, str], list[tuple[str, float]]] = {}
    for path, name, value, unit in zip(*results.rows.scalars, strict=True):
        groups.setdefault((_INDEX.sub("[*]", path), name, unit), []).append((path, value))
    rows = []
    for (pattern, name, unit), members in groups.items():
        if len(members) <= _MAX_APART:
            rows += [[path, name, scaled(value, unit), ""] for path, value in members]
        else:
            values = [value for _, value in members]
            spread = f"{scaled(min(values), unit)} to {scaled(max(values), unit)}"
            mean = scaled(sum(values) / len(values), unit)
            rows.append([pattern, name, mean, f"(mean of {len(values):,}, from {spread})"])
    table = _table(["component", "scalar"], ["value", ""], *_first(rows), gap=2)
    table.columns[-1].justify = "left"
    return table


def _table(
    texts: list[str], numbers: list[str], rows: list[list[str]], total: int, gap: int = 1
) -> Table:
    table = Table(
        *(Column(Text(heading), overflow="fold") for heading in texts),
        *(Column(Text(heading), justify="right", no_wrap=True) for heading in numbers),
        box=None,
        padding=(0, gap, 0, 0),
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*map(Text, row))  # as Text, a name such as app[0] is not markup
    if total > len(rows):
        table.add_row(f"({total - len(rows):,} more)", style="dim")
    return table


def _first(rows: Iterable[list[str]], most: int = _MAX_ROWS) -> tuple[list[list[str]], int]:
    listed = list(rows)
    return listed[:most], len(listed)


def _with_error(interval: Interval, unit: str) -> str:
    if interval.mean is None or interval.high is None:
        return scaled(interval.mean, unit)
    prefix, size = prefix_for(interval.mean, unit)
    mean, error = interval.mean / size, (interval.high - interval.mean) / size
    if 1e-7 < error < math.inf:  # two digits of the error, and the mean as far as those go
        decimals = max(0, 1 - math.floor(math.log10(error)))
        texts = f"{mean:,.{decimals}f}", f"{error:,.{decimals}f}"
    else:
        texts = digits(mean), digits(error, 2)
    return f"{texts[0]} \N{PLUS-MINUS SIGN} {texts[1]} {prefix}{unit}".rstrip()
