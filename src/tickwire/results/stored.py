"""A run that has been saved: what is known of it at once, and how to load the rest."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tickwire.kernel.errors import InputError, Place
from tickwire.results.frames import SCHEMAS, fields_from
from tickwire.results.metrics import FLOW_FIGURES, scalar_units_of
from tickwire.results.results import Results, Rows
from tickwire.results.series import SavedSeries
from tickwire.stats.flow import FlowRow
from tickwire.stats.ledger import Balance

FORMAT_VERSION = 2
_READABLE = (1, FORMAT_VERSION)  # version 1 has no warm-up, and no flow's window
Value = bool | int | float | str | None
OUTCOME = ("seed", "fingerprint", "time", "event_count", "reason")


class StoredRun(NamedTuple):
    name: str
    parameters: dict[str, Value]
    repetition: int
    outcome: Mapping[str, Any]  # has at least the keys of OUTCOME
    figures: Mapping[str, float | None]  # as `metrics.figures_of` returns them
    load: Callable[[], Results]

    def unit(self, figure: str) -> str | None:
        """Return the unit of one of `figures`, or None if that takes loading the run."""
        if figure in self.outcome.get("units", ()):  # of those that `measure` gave
            return str(self.outcome["units"][figure])
        if "scalar_units" not in self.outcome:
            return None
        return str(self.outcome["scalar_units"].get(figure, FLOW_FIGURES.get(figure, "")))


def outcome_of(results: Results) -> dict[str, Any]:
    outcome = {name: getattr(results, name) for name in OUTCOME}
    return outcome | {"scalar_units": scalar_units_of(results)}


def extras_of(results: Results) -> dict[str, Any]:
    """Return, for JSON, what is neither in a table nor in the outcome."""
    rows = results.rows._asdict()
    others = {name: rows[name] for name in rows.keys() - {*SCHEMAS, "series", "models"}}
    return {
        "warmup": results.warmup,
        "ledger": results.ledger._asdict(),
        "series_units": results.rows.series.units,
        **dict(sorted(others.items())),
    }


def schemas_of(saved: Mapping[str, Any]) -> dict[str, dict[str, type]]:
    """Return the columns of a stored run, which may be of format version 1."""
    if "warmup" in saved:
        return SCHEMAS
    added = FlowRow._field_defaults
    return SCHEMAS | {"flows": {k: kind for k, kind in SCHEMAS["flows"].items() if k not in added}}


def assemble(
    saved: Mapping[str, Any], tables: dict[str, Sequence[Sequence[Any]]], series: SavedSeries
) -> Results:
    """Return results from their outcome and extras, and their tables by column."""
    others = {name: saved[name] for name in Rows._field_defaults.keys() - SCHEMAS.keys()}
    return Results(
        **{name: saved[name] for name in OUTCOME},
        warmup=saved.get("warmup", 0.0),
        ledger=Balance(**saved["ledger"]),
        rows=Rows(**fields_from(tables), **others, series=series, models={}),
    )


def read_description(file: Path, *needed: str) -> dict[str, Any]:
    """Return the content of a run.json or a study.json, which must have the keys `needed`."""
    try:
        description: dict[str, Any] = json.loads(file.read_text(encoding="utf-8-sig"))
        version = description["format_version"]
        if version in _READABLE and not description.keys() >= set(needed):
            raise KeyError
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", Place(str(file))) from None
    except ValueError, KeyError, TypeError:
        hint = "Restore it, or run again with another -o"
        raise InputError("it is damaged, or is not tickwire's", Place(str(file)), hint) from None
    if version not in _READABLE:
        problem = f"this release reads format versions up to {FORMAT_VERSION}, not {version}"
        raise InputError(problem, Place(str(file)), "Upgrade tickwire")
    return description


def value_of(text: str) -> Value:
    """Return an iteration variable's value as a table shows it."""
    try:
        value = json.loads(text)
    except ValueError, RecursionError:
        return text
    is_number = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_number or isinstance(value, str) else text


def point_text(parameters: Mapping[str, Value]) -> str:
    return ", ".join(f"{name}={value}" for name, value in parameters.items())
