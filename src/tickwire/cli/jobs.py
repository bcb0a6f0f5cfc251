"""What a command's FILE asks for: the runs of an ini file's config, or a Python file's model."""

import ast
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.simulation.front import SimulationFront
from tickwire.simulation.simulation import Simulation


class Job(NamedTuple):
    """One run, built and ready."""

    sim: Simulation
    name: str
    about: dict[str, str]
    variables: dict[str, str]
    notes: list[str]
    wall_time: float | None = None


def jobs_from(
    file: Path, config: str | None, runs: str | None, seed: int | None, settings: list[str]
) -> Iterator[Job]:
    if not file.is_file():
        hint = did_you_mean(file.name, (other.name for other in file.parent.glob("*")))
        raise InputError("there is no such file", Place(str(file)), "" if file.is_dir() else hint)
    values = dict(_split(setting) for setting in settings)
    if file.suffix != ".py":
        yield from _scenario_jobs(file, config, runs, seed, values)
    elif config or runs:
        raise InputError("-c and -r choose from an ini file", hint="Pass parameters with --set")
    else:
        yield _python_job(file, seed or 0, values)


def _split(setting: str) -> tuple[str, str]:
    key, equals, value = setting.partition("=")
    if not (key.strip() and equals):
        raise InputError(f"--set takes KEY=VALUE, not {setting!r}")
    return key.strip(), value.strip()


def _scenario_jobs(
    file: Path, config: str | None, runs: str | None, seed: int | None, values: dict[str, str]
) -> Iterator[Job]:
    from tickwire.scenario import Scenario

    scenario = Scenario(file, config, values)
    chosen = scenario.runs(runs)
    first = min((run.repetition for run in chosen), default=0)
    for run in chosen:
        # Repetitions keep seeds of their own, or they would all be one run.
        network = run.build(None if seed is None else seed + run.repetition - first)
        about = {
            "file": str(file),
            "config": scenario.config,
            "run": str(run.number),
            "repetition": str(run.repetition),
            "network": run.network_name,
        }
        name = f"{scenario.config}-{run.number}"
        yield Job(network.sim, name, about, run.variables, run.notes, run.wall_time_limit)


def _python_job(file: Path, seed: int, values: dict[str, str]) -> Job:
    build = _build_function(file)
    place = Place(str(file), build.__code__.co_firstlineno)
    parameters = {key: _literal(text) for key, text in values.items()}
    try:
        inspect.signature(build).bind(seed, **parameters)
    except TypeError as error:
        hint = f"It is declared as build{inspect.signature(build)}"
        raise InputError(f"build(seed, ...): {error}", place, hint) from None
    model = build(seed, **parameters)
    sim = model.sim if isinstance(model, SimulationFront) else model
    if not isinstance(sim, Simulation):
        raise InputError(f"build() returned {model!r}", place, "Return the network or simulation")
    return Job(sim, file.stem, {"file": str(file)}, values, [])


def _build_function(file: Path) -> Callable[..., Any]:
    # As with `python FILE`, its neighbours can be imported. A name of our own hides no module.
    sys.path.insert(0, str(file.resolve().parent))
    spec = importlib.util.spec_from_file_location("tickwire_model", file)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except SyntaxError as error:
        raise InputError(error.msg, Place(error.filename or str(file), error.lineno)) from None
    build = getattr(module, "build", None)
    if not inspect.isfunction(build):
        hint = "Add `def build(seed): ...` that returns the network or simulation"
        raise InputError("there is no function build", Place(str(file)), hint)
    return build


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):  # such as 10ms
        return text
