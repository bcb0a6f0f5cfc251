"""What stands in the way of each config of an ini file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Final, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.scenario.modules import MissingValue
from tickwire.scenario.problems import each_of
from tickwire.scenario.runs import Scenario
from tickwire.scenario.table import rows

MOST_RUNS_TRIED: Final = 10


class Verdict(NamedTuple):
    config: str
    runs: int | None  # None if they could not even be counted
    points: int  # the runs that differ in more than their repetition
    tried: int
    variables: list[str]
    refusals: list[str]
    notes: list[str]
    is_base: bool = False  # it lacks values, and is there for other configs to extend


def check_config(
    path: Path, config: str, filter: str | None, settings: Mapping[str, object]
) -> Verdict:
    """Build and initialize a config's runs: all that `filter` names, or else a spread of them."""
    try:
        scenario = Scenario(path, config, settings)
        runs = scenario.runs(filter)
    except InputError as error:
        return Verdict(config, None, 0, 0, [], [str(error)], [])
    points = list({tuple(run.variables.values()): run for run in reversed(runs)}.values())[::-1]
    tried = points
    if len(points) > MOST_RUNS_TRIED and not filter:
        last = MOST_RUNS_TRIED - 1
        tried = [points[n * (len(points) - 1) // last] for n in range(MOST_RUNS_TRIED)]
    errors, notes = [], []
    for run in tried:
        try:
            run.build().initialize()
        except InputError as error:
            errors += each_of(error)
        notes += run.notes
    refusals, notes = list(dict.fromkeys(map(str, errors))), list(dict.fromkeys(notes))
    counts = len(runs), len(points), len(tried)
    is_incomplete = any(isinstance(error, MissingValue) for error in errors)
    is_base = is_incomplete and scenario.ini.is_extended(config)
    return Verdict(config, *counts, list(runs[0].variables), refusals, notes, is_base)


def supported_types() -> dict[str, list[str]]:
    """Return the names of the types that are modelled, by the place where they can stand."""
    by_role: dict[str, list[str]] = {}
    for name, row in sorted(rows().items()):
        if not name.endswith("Visualizer"):
            role = {"global": "beside the nodes", "part": "inside another type"}.get(row.role)
            by_role.setdefault(role or row.role, []).append(name)
    by_role["beside the nodes"].append("every visualizer")
    return dict(sorted(by_role.items(), key=lambda item: item[0].lower()))
