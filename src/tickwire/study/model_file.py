"""What a command's FILE holds: a config of an ini file, or a Python file's `build` function."""

import ast
import importlib.util
import inspect
import os
import re
import sys
import warnings
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from tickwire.kernel import units
from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.global_generators import GlobalGenerators
from tickwire.kernel.signatures import signature_of
from tickwire.simulation.faults.schedule import Faults
from tickwire.simulation.front import SimulationFront
from tickwire.simulation.simulation import Simulation

# A name of our own hides no module, as a file called random.py would.
MODULE_NAME = "tickwire_model"


class Job(NamedTuple):
    """One run, built and not yet initialized."""

    model: Any  # a Network, Topology or Simulation
    name: str
    about: dict[str, str]
    variables: dict[str, str]
    notes: list[str]
    wall_time: float | None = None

    @property
    def sim(self) -> Simulation:
        return simulation_of(self.model)


class ModelFile(ABC):
    """A file that has been read once, and builds any number of models."""

    path: Path
    settings: dict[str, str]
    config: str | None
    names: dict[str, Any]
    """All that a Python file defines; nothing for an ini file."""
    faults: Faults | None = None

    @property
    def measure(self) -> Callable[..., Any] | None:
        return self.names.get("measure")

    def job(self, seed: int | None = None, run: int = 0) -> Job:
        """Build a fresh model. Without `seed` it has that of the faults, the ini file's, or 0."""
        job = self._build(self.faults.seed if seed is None and self.faults else seed, run)
        apply_faults(self.faults, job.model)
        return job

    @abstractmethod
    def _build(self, seed: int | None, number: int) -> Job: ...


def open_file(
    file: str | os.PathLike[str],
    config: str | None = None,
    settings: Iterable[str] = (),
    *,
    faults: str | os.PathLike[str] | None = None,
    ned_path: Sequence[str] = (),
) -> ModelFile:
    """Read FILE as `tickwire run` does, with its `-c`, `--set`, `--faults` and `--ned-path`."""
    path = Path(file)
    if path.is_dir():
        raise InputError("this is a folder", Place(str(path)), "Name an ini or Python file in it")
    if not path.is_file():
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*")))
        raise InputError("there is no such file", Place(str(path)), hint)
    if path.suffix == ".py" and (config or ned_path):
        problem = f"{'-c chooses from' if config else '-n goes with'} an ini file"
        raise InputError(problem, hint="Pass parameters with --set")
    values = ini_settings(settings, ned_path)
    source = (
        PythonFile(path, values) if path.suffix == ".py" else ScenarioFile(path, config, values)
    )
    source.faults = None if faults is None else Faults.load(faults)
    return source


class ScenarioFile(ModelFile):
    def __init__(self, path: Path, config: str | None, settings: Mapping[str, str]) -> None:
        from tickwire.scenario import Scenario

        self.path, self.settings = path, dict(settings)
        self.scenario = Scenario(path, config, settings)
        self.config, self.names = self.scenario.config, {}

    def _build(self, seed: int | None, number: int) -> Job:
        (run,) = self.scenario.runs(str(number))
        network = run.build(seed)
        about = {
            "file": str(self.path),
            "config": self.scenario.config,
            "run": str(run.number),
            "repetition": str(run.repetition),
            "network": run.network_name,
        }
        name = f"{self.config}-{run.number}"
        return Job(network, name, about, run.variables, run.notes, run.wall_time_limit)


class PythonFile(ModelFile):
    def __init__(self, path: Path, settings: Mapping[str, str]) -> None:
        self.path, self.settings = path, dict(settings)
        self.config, self.names = None, vars(_load_module(path))
        build = self.names.get("build")
        if not inspect.isfunction(build):
            hint = "Add `def build(seed): ...` that returns the network or simulation"
            raise InputError("there is no function build", Place(str(path)), hint)
        self.build: Callable[..., Any] = build
        self.parameters = {key: self.value(key, text) for key, text in settings.items()}

    def value(self, key: str, text: str) -> Any:
        """Return what `text` means for a parameter of `build`."""
        value, declared = literal(text), signature_of(self.build).parameters.get(key)
        is_flag = declared and (
            type(declared.default) is bool or declared.annotation in (bool, "bool")
        )
        if is_flag and isinstance(value, str):
            problem = f"{key} is true or false, not {text}"
            raise InputError(problem, _place(self.build), "Any text would count as true")
        return value

    def _build(self, seed: int | None, number: int) -> Job:
        if number:
            raise InputError("-r chooses from an ini file", hint="Pass parameters with --set")
        check_call(self.build, self.parameters)
        model = call_build(self.build, seed or 0, self.parameters)
        return Job(model, self.path.stem, {"file": str(self.path)}, self.settings, [])


def simulation_of(model: Any) -> Simulation:
    sim = model.sim if isinstance(model, SimulationFront) else model
    if not isinstance(sim, Simulation):
        raise InputError(f"{model!r} is not a network, topology or simulation")
    return sim


def apply_faults(faults: Faults | None, model: Any) -> None:
    if faults is not None:
        faults.apply(model)
        if faults.until is not None:
            simulation_of(model).time_limit = faults.until


def check_call(build: Callable[..., Any], parameters: Mapping[str, Any]) -> None:
    """Refuse parameters that `build(seed, **parameters)` does not take, or lacks."""
    if not callable(build):
        hint = "Pass the function itself, without calling it"
        raise InputError(f"build is a function of a seed, not a {type(build).__name__}", hint=hint)
    signature, name = signature_of(build), getattr(build, "__name__", "build")
    hint = f"It is declared as {name}{signature}"
    first = next(iter(signature.parameters.values()), None)
    if first is None or (first.default is not first.empty and "seed" not in first.name):
        raise InputError(f"{name}() must take the seed first", _place(build), hint)
    if first.name == "seed" and "seed" in parameters:
        hint = "Choose the first seed, and the number of repeats"
        raise InputError("the seed is not a parameter", hint=hint)
    try:
        signature.bind(0, **parameters)
    except TypeError as error:
        raise InputError(f"{name}(seed, ...): {error}", _place(build), hint) from None


def call_build(build: Callable[..., Any], seed: int, parameters: Mapping[str, Any]) -> Any:
    with GlobalGenerators(seed) as generators:
        model = build(seed, **parameters)
    if not isinstance(model, SimulationFront | Simulation):
        hint = "Return the network, topology or simulation"
        raise InputError(f"build() returned {model!r}", _place(build), hint)
    simulation_of(model).global_generators = generators
    if seed and simulation_of(model).seed != seed:
        warnings.warn(
            "the model does not have the seed that build() was given, so other seeds may all give "
            "the same run. Pass it on, as in tw.Network(seed=seed)",
            stacklevel=2,
        )
    return model


def ini_settings(settings: Iterable[str] | None, ned_path: Iterable[str] | None) -> dict[str, str]:
    """Return the ini lines that `--set` and `--ned-path` stand for."""
    lines = dict(map(split_setting, settings or []))
    folders = [name for names in ned_path or [] for name in re.split(f"[;{os.pathsep}]", names)]
    if folders:
        lines["ned-path"] = ";".join(str(Path(name).absolute()) for name in folders if name)
    return lines


def split_setting(setting: str, option: str = "--set") -> tuple[str, str]:
    key, equals, value = setting.partition("=")
    if not (key.strip() and equals):
        raise InputError(f"{option} takes KEY=VALUE, not {setting!r}")
    return key.strip(), value.strip()


def iteration_lines(lists: Mapping[str, str], repeats: int | None) -> list[str]:
    """Return the settings that iterate over each key's list. A key's last word names its list."""
    lines, names = [], Counter[str]()
    for key, values in lists.items():
        name = re.sub(r"\W|^(?=\d)", "_", re.split(r"[.*]", key)[-1]) or "value"
        names[name] += 1
        lines.append(f"{key}=${{{name}{names[name] if names[name] > 1 else ''}={values}}}")
    return lines + ([f"repeat={repeats}"] if repeats else [])


def literal(text: str) -> Any:
    """Return the Python value that `text` spells, or else the text, such as 10ms."""
    try:
        return ast.literal_eval(_Booleans().visit(ast.parse(text.strip(), mode="eval")))
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        return text


class _Booleans(ast.NodeTransformer):
    """Reads true and false as an ini file does."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        word = node.id.lower()
        return ast.Constant(word == "true") if word in ("true", "false") else node


def typed_time(text: str) -> str:
    """Return a time that somebody has typed, where a bare number is seconds."""
    time = text.strip() + "s" * text.strip()[-1:].isdigit()
    units.parse(time, "s")
    return time


def _place(function: Callable[..., Any]) -> Place | None:
    code = getattr(function, "__code__", None)
    return code and Place(os.path.relpath(code.co_filename), code.co_firstlineno)


def _load_module(file: Path) -> ModuleType:
    # As with `python FILE`, its neighbours can be imported.
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)
    spec = importlib.util.spec_from_file_location(MODULE_NAME, file)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        with GlobalGenerators.of_import(0):  # it is run once, for all seeds
            spec.loader.exec_module(module)
    except SyntaxError as error:
        raise InputError(error.msg, Place(error.filename or str(file), error.lineno)) from None
    return module
