"""Where the viewer gets a fresh model from, at first and at each restart."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.scenario.ini import IniFile
from tickwire.simulation.faults.schedule import Faults
from tickwire.simulation.faults.step import Step
from tickwire.study.model_file import ScenarioFile, call_build, check_call, open_file, simulation_of


class Opened(NamedTuple):
    model: Any
    title: str
    config: str | None = None
    configs: Sequence[str] = ()
    steps: Sequence[Step] = ()  # of the schedule that has been applied to it
    notes: Sequence[str] = ()
    keeps_series: bool = False  # whether anybody can ask it for its results


Source = Callable[[str | None], Opened]
"""Takes the name of a config, or None for the one that it was made with."""


def from_file(
    file: Path, config: str | None = None, seed: int | None = None, run: int = 0, **options: Any
) -> Source:
    """The file is read each time, so a restart shows edits. `options` are those of `open_file`."""

    def open_config(chosen: str | None) -> Opened:
        is_first = chosen is None or chosen == (config or "General")
        # The faults and the run's number were meant for the first config.
        given: dict[str, Any] = options if is_first else {**options, "faults": None}
        source = open_file(file, chosen or config, **given)
        configs = source.scenario.ini.runnable_configs() if isinstance(source, ScenarioFile) else []
        job = source.job(seed, run if is_first else 0)
        title, steps = job.about.get("network", job.name), (source.faults or Faults()).steps
        return Opened(job.model, title, source.config, configs, steps, job.notes)

    return open_config


def first_config(file: Path) -> str | None:
    """Return the config to open an ini file with if its General cannot be run."""
    if file.suffix == ".py" or not file.is_file():
        return None
    configs = IniFile(file).runnable_configs()
    return configs[0] if configs and "General" not in configs else None


def from_function(build: Callable[..., Any], keeps_series: bool = False) -> Source:
    check_call(build, {})

    def open_built(_config: str | None) -> Opened:
        model = call_build(build, 0, {})
        return Opened(model, type(model).__name__, keeps_series=keeps_series)

    return open_built


def from_model(model: Any) -> Source:
    """The first run is the model's own. Later ones are of copies of it as it is now."""
    simulation_of(model)
    copy: Any
    unused, copy, problem = [model], None, ""
    try:
        copy = model.branch()
    except Exception as error:  # users' objects can raise anything
        problem = str(error)

    def open_copy(_config: str | None) -> Opened:
        if not unused and copy is None:
            hint = "Give view() a function build(seed) that returns the model"
            raise InputError(f"a restart needs a copy of the model: {problem}", hint=hint)
        fresh = unused.pop() if unused else copy.branch()
        return Opened(fresh, type(fresh).__name__, keeps_series=True)

    return open_copy


def limited(source: Source, until: float | str | None) -> Source:
    """Give each model this time limit, if it is one."""

    def open_limited(config: str | None) -> Opened:
        opened = source(config)
        simulation_of(opened.model).time_limit = until
        return opened

    return source if until is None else open_limited
