"""The numbers that stand for a run in a study's table, and the names that pick others."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from tickwire.kernel.errors import InputError
from tickwire.kernel.trace import path_pattern
from tickwire.results.statistics import fairness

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


def _flow_totals(results: Results) -> dict[str, float | None]:
    flows = results.rows.flows
    sent, lost = sum(flow.sent for flow in flows), sum(flow.lost for flow in flows)

    def over_packets(column: str) -> float | None:
        known = [flow for flow in flows if getattr(flow, column) is not None]
        count = sum(flow.delivered for flow in known)
        total = math.fsum(getattr(flow, column) * flow.delivered for flow in known)
        return total / count if count else None

    return {
        "sent": sent,
        "delivered": sum(flow.delivered for flow in flows),
        "lost": lost,
        "loss_ratio": lost / sent if sent else None,
        "throughput": math.fsum(flow.throughput or 0 for flow in flows),
        "delay_mean": over_packets("delay_mean"),
        "delay_p99": max((f.delay_p99 for f in flows if f.delay_p99 is not None), default=None),
        "jitter": over_packets("jitter"),
        "fairness": fairness(flow.throughput for flow in flows) if len(flows) > 1 else None,
    }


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
        unit = "" if combined[1] == "fairness" else found[0][2]
        return _COMBINATIONS[combined[1]]([value for _, value, _ in found]), unit
    if len(found) > 1:
        hint = f"Name one, such as {found[0][0]!r}, or combine them, as in 'mean({metric})'"
        raise InputError(f"{len(found)} scalars of a run are called {metric!r}", hint=hint)
    return found[0][1:]


_pattern = cache(path_pattern)
