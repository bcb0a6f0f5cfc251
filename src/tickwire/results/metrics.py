"""The numbers that stand for a run in a study's table, and the names that pick others."""

from __future__ import annotations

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
    "fairness": "",
}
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

    The figure is None where several components have a scalar of that name.
    """
    scalars: dict[str, float | None] = {}
    for name, value in zip(*results.rows.scalars[1:3], strict=True):
        scalars[name] = None if name in scalars else value
    totals = _flow_totals(results) if results.rows.flows else {}
    return {name: value for name, value in totals.items() if value is not None} | scalars


def _flow_totals(results: Results) -> dict[str, float | None]:
    flows = results.rows.flows
    sent, lost = sum(flow.sent for flow in flows), sum(flow.lost for flow in flows)
    timed = [(flow.delay_mean, flow.delivered) for flow in flows if flow.delay_mean is not None]
    count = sum(delivered for _, delivered in timed)
    return {
        "sent": sent,
        "delivered": sum(flow.delivered for flow in flows),
        "lost": lost,
        "loss_ratio": lost / sent if sent else None,
        "throughput": math.fsum(flow.throughput or 0 for flow in flows),
        "delay_mean": math.fsum(delay * n for delay, n in timed) / count if count else None,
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
    if combined:
        unit = "" if combined[1] == "fairness" else found[0][2]
        return _COMBINATIONS[combined[1]]([value for _, value, _ in found]), unit
    if len(found) > 1:
        hint = f"Name one, such as {found[0][0]!r}, or combine them, as in 'mean({metric})'"
        raise InputError(f"{len(found)} scalars of a run are called {metric!r}", hint=hint)
    return found[0][1:]


_pattern = cache(path_pattern)
