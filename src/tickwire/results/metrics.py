"""The numbers that stand for a run in a study's table, and the names that pick others."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from tickwire.kernel.errors import InputError
from tickwire.kernel.trace import path_pattern
from tickwire.kernel.units import convert, convertible
from tickwire.results.statistics import fairness
from tickwire.stats.flow import FlowRow

if TYPE_CHECKING:
    from tickwire.results.results import Results

FLOW_FIGURES = {
    "sent": "",
    "delivered": "",
    "lost": "",
    "loss_ratio": "",
    "throughput": "bps",
    "delay_mean": "s",
    "delay_p99": "s",
    "jitter": "s",
    "fairness": "",
}
# This component's scalars are totals, under the same names as its nodes' own.
_TOTALS = "topology"
_COMBINATIONS: dict[str, Callable[[Sequence[float]], float | None]] = {
    "sum": math.fsum,
    "mean": lambda values: math.fsum(values) / len(values),
    "min": min,
    "max": max,
    "fairness": fairness,
}
_COMBINED = re.compile(rf"({'|'.join(_COMBINATIONS)})\((.+)\)")


class UnitsError(InputError):
    """Statistics that were to be combined measure different things."""


def figures_of(results: Results) -> dict[str, float | None]:
    """Return the totals of all flows, and each scalar by its bare name.

    The figure is None where several components have a scalar of that name, and there is no total.
    """
    scalars: dict[str, float | None] = {}
    of_all_nodes = {}
    for component, name, value in zip(*results.rows.scalars[:3], strict=True):
        scalars[name] = None if name in scalars else value
        if component == _TOTALS:
            of_all_nodes[name] = value
    scalars |= of_all_nodes
    totals = _flow_totals(results) if results.rows.flows else {}
    return {name: value for name, value in totals.items() if value is not None} | scalars


def scalar_units_of(results: Results) -> dict[str, str]:
    """Return the unit of each scalar by its bare name, unless it plainly has none."""
    _, names, _, units = results.rows.scalars
    return {
        name: unit for name, unit in zip(names, units, strict=True) if unit or name in FLOW_FIGURES
    }


def _flow_totals(results: Results) -> dict[str, float | None]:
    flows = results.rows.flows
    sent, lost = sum(flow.sent for flow in flows), sum(flow.lost for flow in flows)

    def over_packets(column: str, fewer: int = 0) -> float | None:
        known = [flow for flow in flows if getattr(flow, column) is not None]
        count = sum(flow.delivered - fewer for flow in known)
        total = math.fsum(getattr(flow, column) * (flow.delivered - fewer) for flow in known)
        return total / count if count else None

    return {
        "sent": sent,
        "delivered": sum(flow.delivered for flow in flows),
        "lost": lost,
        "loss_ratio": lost / sent if sent else None,
        "throughput": total_throughput(flows),
        "delay_mean": over_packets("delay_mean"),
        "delay_p99": max((f.delay_p99 for f in flows if f.delay_p99 is not None), default=None),
        "jitter": over_packets("jitter", fewer=1),  # it is between packets
        "fairness": flow_fairness(flows),
    }


def total_throughput(flows: Sequence[FlowRow]) -> float | None:
    """Return all bytes over one window, from the first flow's start to the last one's end."""
    if len(flows) == 1:
        return flows[0].throughput
    start = min((flow.start or 0 for flow in flows), default=0)
    end = max((flow.end or 0 for flow in flows), default=0)
    return 8 * sum(flow.delivered_bytes for flow in flows) / (end - start) if end > start else None


def flow_fairness(flows: Sequence[FlowRow]) -> float | None:
    """Return Jain's index over the time that the flows share, if several do."""
    shares = [f.concurrent_throughput for f in flows if f.concurrent_throughput is not None]
    return fairness(shares) if len(shares) > 1 else None


def scalar_metric(results: Results, metric: str) -> tuple[float | None, str]:
    """Return the value and unit of "name", "component.name" or such as "sum(**.name)"."""
    combined = _COMBINED.fullmatch(metric)
    wanted = combined[2] if combined else metric
    pattern = _pattern(wanted)
    found = [
        (f"{component}.{name}", value, unit)
        for component, name, value, unit in zip(*results.rows.scalars, strict=True)
        if name == wanted or pattern.fullmatch(f"{component}.{name}")
    ]
    if not found:
        return None, ""
    totals = [scalar for scalar in found if scalar[0].startswith(f"{_TOTALS}.")]
    if 0 < len(totals) < len(found):
        found = [scalar for scalar in found if scalar not in totals] if combined else totals
    if combined:
        values, unit = in_one_unit(found)
        return _COMBINATIONS[combined[1]](values), "" if combined[1] == "fairness" else unit
    if len(found) > 1:
        hint = f"Name one, such as {found[0][0]!r}, or combine them, as in 'mean({metric})'"
        raise InputError(f"{len(found)} scalars of a run are called {metric!r}", hint=hint)
    return found[0][1:]


def in_one_unit(figures: Sequence[tuple[str, float, str]]) -> tuple[list[float], str]:
    """Return the values of figures, each a name, a value and a unit, in the first one's unit."""
    first, _, unit = figures[0]
    for name, _, own in figures:
        check_units((first, unit), (name, own))
    return [convert(value, own, unit) for _, value, own in figures], unit


def check_units(first: tuple[str, str], second: tuple[str, str]) -> None:
    """Refuse two statistics, each a name and a unit, that measure different things."""
    if not convertible(first[1], second[1]):
        both = [f"{name} is in {unit or 'no unit'}" for name, unit in (first, second)]
        raise UnitsError(" and ".join(both), hint="Choose only those whose units agree")


_pattern = cache(path_pattern)
