"""Results for a person at a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tickwire.stats.flow import FlowRow

if TYPE_CHECKING:
    from tickwire.results.results import Results

_MAX_ROWS = 20
UNWRAPPED_WIDTH = 1000


def report(results: Results) -> RenderableType:
    """Return the flow table, the ledger, the seed and why the run ended."""
    parts: list[RenderableType] = []
    if results.rows.flows:
        parts += [_flows(results.rows.flows), ""]
    if results.ledger.created:
        created, consumed, dropped, in_flight = results.ledger
        sums = f"{consumed:,} consumed + {dropped:,} dropped + {in_flight:,} in flight"
        parts.append(Text(f"Packets: {created:,} created = {sums}"))
        if results.rows.drops:
            parts += ["", _drops(results.rows.drops), ""]
    elif results.rows.scalars[0]:
        parts += [_scalars(results), ""]
    parts.append(
        Text(
            f"Ended at t={results.time:.12g}s after {results.event_count:,} events: "
            f"{results.reason}\nSeed {results.seed}, fingerprint {results.fingerprint}"
        )
    )
    return Group(*parts)


def plain_text(results: Results) -> str:
    console = Console(width=UNWRAPPED_WIDTH, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(report(results))
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _flows(flows: list[FlowRow]) -> Table:
    rows = [
        [
            f"{flow.source} > {flow.destination}:{flow.port}",
            *(f"{count:,}" for count in (flow.sent, flow.delivered, flow.lost)),
            _scaled(flow.throughput, "bps"),
            *(
                _scaled(t, "s")
                for t in (flow.delay_mean, flow.delay_p50, flow.delay_p99, flow.jitter)
            ),
        ]
        for flow in flows[:_MAX_ROWS]
    ]
    numbers = ["sent", "delivered", "lost", "throughput", "delay", "p50", "p99", "jitter"]
    table = _table(["flow"], numbers, rows, len(flows))
    if len(flows) > 1:
        sums = (sum(getattr(flow, count) for flow in flows) for count in numbers[:3])
        table.add_row(f"all {len(flows):,} flows", *(f"{total:,}" for total in sums), style="bold")
    return table


def _drops(drops: list[tuple[str, str, int]]) -> Table:
    worst = sorted(drops, key=lambda drop: -drop[2])[:_MAX_ROWS]
    rows = [[place, reason, f"{count:,}"] for place, reason, count in worst]
    return _table(["dropped at", "reason"], ["count"], rows, len(drops))


def _scalars(results: Results) -> Table:
    first = zip(*(column[:_MAX_ROWS] for column in results.rows.scalars), strict=True)
    rows = [[str(path), str(name), f"{value:.6g}{unit}"] for path, name, value, unit in first]
    return _table(["component", "scalar"], ["value"], rows, len(results.rows.scalars[0]))


def _table(texts: list[str], numbers: list[str], rows: list[list[str]], total: int) -> Table:
    table = Table(
        *(Column(heading, overflow="fold") for heading in texts),
        *(Column(heading, justify="right", no_wrap=True) for heading in numbers),
        box=None,
        padding=(0, 1, 0, 0),
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*map(Text, row))  # as Text, a name such as app[0] is not markup
    if total > len(rows):
        table.add_row(f"({total - len(rows):,} more)", style="dim")
    return table


def _scaled(value: float | None, unit: str) -> str:
    if not value:
        return "-" if value is None else "0"
    value = float(f"{value:.4g}")
    prefixes = {"T": 1e12, "G": 1e9, "M": 1e6, "k": 1e3} if unit == "bps" else {}
    prefixes |= {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12}
    prefix = next((name for name, size in prefixes.items() if value >= size), "p")
    return f"{value / prefixes[prefix]:.4g}{prefix}{unit}"
