"""Which runs a study has: those of a function over a grid, or of an ini file's iterations."""

import hashlib
import json
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tickwire.kernel.errors import InputError
from tickwire.kernel.global_generators import GlobalGenerators
from tickwire.kernel.random import RandomStream
from tickwire.results.files import file_name
from tickwire.results.stored import Value, value_of
from tickwire.study.digest import survey
from tickwire.study.grid import Grid, check_size
from tickwire.study.inputs import absolute
from tickwire.study.model_file import (
    Job,
    ScenarioFile,
    call_build,
    check_call,
    literal,
    simulation_of,
)
from tickwire.study.task import Task

if TYPE_CHECKING:
    from tickwire.scenario import Run, Scenario

_LONGEST_NAME = 160  # bytes
_WHICH_RUNS = ("repeat", "constraint", "iteration-nesting-order", "description")


class Plan(ABC):
    name: str
    builder: Callable[[Task], Job]  # what workers get
    parts: dict[str, object]
    """By name, what the results depend on beside a run's parameters and the files it reads."""
    understood: Sequence[Path] = ()
    """Files that `parts` stands for, as an edit of them may only add runs."""

    @abstractmethod
    def tasks(self, repeats: int | None = None) -> list[Task]:
        """Return the runs, with another number of repetitions if one is given."""

    @abstractmethod
    def command(self, task: Task) -> str:
        """Return what a user types to repeat one run."""

    def task_of(self, line: Mapping[str, Any], parts: Container[str]) -> Task | None:
        """Return the task of a stored run that is not among `tasks`, if it can still be made.

        `parts` has the names of the parts of all plans that the stored runs came from.
        """
        return None


class FunctionPlan(Plan):
    """`build(seed, **point)` for each point, or `build(copy of start, **point)`.

    `invocation` is the start of the command that makes one such run, if there is a command.
    """

    def __init__(
        self,
        build: Callable[..., Any],
        grid: Grid,
        repeats: int,
        seed: int,
        *,
        start: Any = None,
        name: str | None = None,
        invocation: Sequence[str] = (),
        ending: str = "",
    ) -> None:
        for names in {tuple(point) for point in grid.points}:
            check_call(build, dict.fromkeys(names))
        self._function = getattr(getattr(build, "func", build), "__name__", "build").strip("<>")
        self.name = name or self._function
        self._grid, self._repeats, self._seed = grid, repeats, seed
        self._invocation, self._ending, self._is_warm = invocation, ending, start is not None
        objects = [] if start is None else survey(simulation_of(start)).objects
        streams = [item for item in objects if isinstance(item, RandomStream)]
        self.builder = _FunctionBuilder(self.name, build, grid.objects, start, streams)
        self.parts = {"the model's code": build, "the start": start, "the seed": seed}
        self.parts |= {f"{key}={label}": value for (key, label), value in grid.objects.items()}

    def tasks(self, repeats: int | None = None) -> list[Task]:
        repeats = repeats or self._repeats
        check_size(len(self._grid.points) * repeats)
        return [
            Task(f"{stem}#{repetition}", point, repetition, self._seed + repetition)
            for point in self._grid.points
            for stem in [_stem(self.name, point)]
            for repetition in range(repeats)
        ]

    def task_of(self, line: Mapping[str, Any], parts: Container[str]) -> Task | None:
        labels = [f"{key}={value}" for key, value in line["parameters"].items()]
        if any(label in parts and label not in self.parts for label in labels):
            return None  # its object is not at hand
        return Task(line["name"], line["parameters"], line["repetition"], line["seed"])

    def command(self, task: Task) -> str:
        objects = self._grid.objects
        texts = {k: v if (k, v) in objects else repr(v) for k, v in task.parameters.items()}
        if self._invocation:
            texts |= {k: v for k, v in task.parameters.items() if v == literal(str(v)) == str(v)}
            settings = [word for key in texts for word in ("--set", f"{key}={texts[key]}")]
            return shlex.join([*self._invocation, "--seed", str(task.seed), *settings])
        arguments = [f"{key}={text}" for key, text in texts.items()]
        if self._is_warm:
            point = f"[dict({', '.join(arguments)})]"
            rest = ", ".join(filter(None, [f"start=start, seed={task.seed}", self._ending]))
            return f"tw.sweep({self._function}, {point}, {rest})"
        return f"{self._function}({', '.join([str(task.seed), *arguments])}).run({self._ending})"


@dataclass(frozen=True)
class _FunctionBuilder:
    name: str
    build: Callable[..., Any]
    objects: dict[tuple[str, Value], Any]
    start: Any
    streams: list[RandomStream]  # all of the start's

    def __call__(self, task: Task) -> Job:
        values = {key: self.objects.get((key, v), v) for key, v in task.parameters.items()}
        if self.start is None:
            model = call_build(self.build, task.seed, values)
        else:
            model = self.start
            simulation_of(model).world.seed = task.seed
            for stream in self.streams:
                stream.state = RandomStream(task.seed, str(stream.state)).state
            with GlobalGenerators(task.seed) as generators:
                simulation_of(model).global_generators = generators
                self.build(model, **values)
        about = {"config": self.name, "run": task.name, "repetition": str(task.repetition)}
        return Job(model, task.name, about, {k: str(v) for k, v in task.parameters.items()}, [])


class ScenarioPlan(Plan):
    """The runs of a config that fit `filter`. `options` go at the end of each run's command."""

    def __init__(
        self,
        source: ScenarioFile,
        filter: str | None,
        seed: int | None,
        options: Sequence[str],
        name: str | None,
    ) -> None:
        self._source, self._filter, self._options = source, filter, options
        self._config = source.scenario.config
        self.name = name or self._config
        self.understood = [absolute(file) for file in source.scenario.ini.files]
        first = min(run.repetition for run in source.scenario.runs(filter))
        # Repetitions keep seeds of their own, or they would all be one run.
        self._seed = None if seed is None else seed - first
        meaning = _meaning(source.scenario)
        self.parts = {"the scenario": meaning, "the seed": self._seed}
        settings = tuple(source.settings.items())
        self.builder = _ScenarioBuilder(source.path, self._config, settings, meaning)

    def tasks(self, repeats: int | None = None) -> list[Task]:
        source = self._source
        if repeats is not None:
            if self._filter:
                raise InputError("the precision decides which runs are made", hint="Leave -r out")
            source = ScenarioFile(source.path, self._config, self._settings(repeats))
        tasks = {}
        for run in source.scenario.runs(self._filter):
            point = _point_of(run)
            name = f"{_stem(self.name, point)}#{run.repetition}"
            seed = run.seed if self._seed is None else self._seed + run.repetition
            tasks[name] = Task(name, point, run.repetition, seed, run.number, repeats)
        return list(tasks.values())

    def command(self, task: Task) -> str:
        words = [
            "tickwire",
            "run",
            str(self._source.path),
            "-c",
            self._config,
            "-r",
            str(task.number),
        ]
        for key, value in self._settings(task.repeats).items():
            words += ["--set", f"{key}={value}"]
        seed = [] if self._seed is None else ["--seed", str(task.seed)]
        return shlex.join([*words, *seed, *self._options])

    def _settings(self, repeats: int | None) -> dict[str, str]:
        return self._source.settings | ({"repeat": str(repeats)} if repeats else {})


@dataclass(frozen=True)
class _ScenarioBuilder:
    path: Path
    config: str
    settings: tuple[tuple[str, str], ...]
    meaning: str

    def __call__(self, task: Task) -> Job:
        source, meaning = _opened(self, task.repeats)
        (run,) = source.scenario.runs(str(task.number))
        is_the_run = (_point_of(run), run.repetition) == (task.parameters, task.repetition)
        if meaning != self.meaning or not is_the_run:
            hint = "Give the same command again"
            raise InputError(f"{self.path} changed while the study ran", hint=hint)
        return source.job(None if task.seed == run.seed else task.seed, task.number)


@cache
def _opened(builder: _ScenarioBuilder, repeats: int | None) -> tuple[ScenarioFile, str]:
    source = ScenarioFile(builder.path, builder.config, dict(builder.settings))
    meaning = _meaning(source.scenario)
    if repeats:
        source = ScenarioFile(
            source.path, source.config, source.settings | {"repeat": str(repeats)}
        )
    return source, meaning


def _meaning(scenario: Scenario) -> str:
    """Return a digest of the config's lines, less the lists of values and the repetitions."""
    from tickwire.scenario.iterations import PREDEFINED

    names = {name: f"${{{name}}}" for name in [*PREDEFINED, *scenario.study.variables]}
    options = [line for key, line in sorted(scenario.options.items()) if key not in _WHICH_RUNS]
    lines = [
        (line.key, scenario.study.substitute(line, names))
        for line in [*scenario.parameter_lines, *scenario.switch_lines, *options]
    ]
    counts_runs = any("${runnumber}" in text for key, text in lines if not key.endswith("-file"))
    content = json.dumps([lines, scenario.unrolled if counts_runs else None])
    return hashlib.sha256(content.encode()).hexdigest()


def _point_of(run: Run) -> dict[str, Value]:
    return {name: value_of(text) for name, text in run.variables.items()}


def _stem(study: str, point: Mapping[str, Value]) -> str:
    """Return a file's name that no other point has."""
    values = {k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in point.items()}
    pairs = sorted(values.items())
    text = "-".join(filter(None, [study, ",".join(f"{key}={value}" for key, value in pairs)]))
    stem = file_name(text).encode()[:_LONGEST_NAME].decode(errors="ignore")
    words = [value for value in values.values() if isinstance(value, str)]
    is_ambiguous = any(re.search(r"[,=]|^([-+.\de]+|True|False|None)$", word) for word in words)
    if stem != text or is_ambiguous:
        stem += "-" + hashlib.sha256(repr(pairs).encode()).hexdigest()[:10]
    return stem
