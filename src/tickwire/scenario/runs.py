"""A config of an ini file, and its runs."""

import os
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Final

from tickwire.kernel.collector import collector_paused
from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.global_generators import GlobalGenerators
from tickwire.kernel.time import TimeScale
from tickwire.net.network import Network
from tickwire.scenario.bindings import Binder
from tickwire.scenario.builder import Builder
from tickwire.scenario.display import place_modules
from tickwire.scenario.elaborate import Elaborator
from tickwire.scenario.expression import Context, evaluate_as
from tickwire.scenario.functions import beside
from tickwire.scenario.inet3 import TYPE_NAMES
from tickwire.scenario.ini import GENERAL, Entry, IniFile
from tickwire.scenario.iterations import REPETITION, Study, check_expansion, holds
from tickwire.scenario.keys import SETTINGS, review_keys
from tickwire.scenario.library import Library
from tickwire.scenario.modules import MissingValue, Tree
from tickwire.scenario.ned_files import NedFiles, project_folders
from tickwire.scenario.options import SWITCHES, option_name, review_options
from tickwire.scenario.own_types import AllTypes
from tickwire.scenario.problems import each_of
from tickwire.scenario.python_classes import PythonClasses
from tickwire.scenario.reader import Reader
from tickwire.scenario.recording import selection
from tickwire.scenario.script import read_scripts
from tickwire.scenario.source import located, misspelt
from tickwire.scenario.table import is_inet3
from tickwire.scenario.types import Assignment, Patterns
from tickwire.simulation.display import Display

_RUN_FILTER: Final = Place("the run filter")
_RUN_RANGE: Final = re.compile(r"(\d{1,9})(?:\s*(?:\.\.|-)\s*(\d{1,9}))?")


class Scenario:
    """One config of an ini file. `settings` are keys and values that come before the file's."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        config: str | None = None,
        settings: Mapping[str, object] | None = None,
        modules: Iterable[type] = (),
    ) -> None:
        self.ini, self.modules = IniFile(Path(path)), list(modules)
        self.config = config or GENERAL
        entries = [
            Entry(key.strip(), _as_text(value), Place(f"{SETTINGS} {key}"), SETTINGS)
            for key, value in (settings or {}).items()
        ]
        entries += self.ini.entries(self.config)
        names = {entry: option_name(entry.key) for entry in entries}
        self.parameter_lines = [entry for entry in entries if names[entry] is None]
        self.switch_lines = [entry for entry in entries if names[entry] in SWITCHES]
        option_lines = [entry for entry in entries if names[entry] is not None]
        self.option_review = review_options(option_lines)
        self.options = {entry.key: entry for entry in reversed(option_lines)}
        self._check_runnable()
        self.study = Study(entries)
        self.unrolled = self.study.unroll(self.options)
        self._types: dict[tuple[tuple[Path, ...], str], tuple[NedFiles, AllTypes]] = {}

    def runs(self, filter: str | None = None) -> list[Run]:
        """Return all runs, or those that fit a list ("0,3..5") or a condition ("$size > 100")."""
        if not filter or filter.isspace():
            return [Run(self, number) for number in range(len(self.unrolled))]
        if re.fullmatch(r"[\d,.\s-]+", filter):
            numbers = [number for part in filter.split(",") for number in self._range(part.strip())]
            return [Run(self, number) for number in dict.fromkeys(numbers)]
        chosen = [run for run in self.runs() if holds(filter, run.all_variables, _RUN_FILTER)]
        if not chosen:
            raise InputError(f"no run of {self.config} fits {filter}", _RUN_FILTER, "Loosen it")
        return chosen

    def types(self, ned_path: tuple[Path, ...], network: str) -> tuple[NedFiles, AllTypes]:
        """Return the NED files and the built-in types, which all runs share."""
        if (ned_path, network) not in self._types:
            old, folder = AllTypes(is_old=True), self.ini.path.parent
            files = NedFiles(folder, list(ned_path), old.owns)
            used = files.types_under(network, {*old.names(), *TYPE_NAMES})
            types = old if is_inet3(used, (e.key for e in self.parameter_lines)) else AllTypes()
            self._types[ned_path, network] = files, types
        return self._types[ned_path, network]

    def other_configs(self) -> str:
        """Return a hint to choose another config, if there are any."""
        others = [name for name in self.ini.configs if name != self.config]
        return f"Choose a config with -c: {', '.join(others)}" if others else ""

    def _check_runnable(self) -> None:
        abstract = self.options.get("abstract")
        if abstract and abstract.section == self.config and abstract.text == "true":
            raise InputError(f"{self.config} is abstract", abstract.place, self.other_configs())
        if "network" not in self.options or not self.options["network"].text:
            for line in self.options.values():
                if line.key != "network" and misspelt(line.key, ["network"]):
                    raise InputError(f"unknown option {line.key}", line.place, "Write network")
            hint = self.other_configs() if self.config == GENERAL else ""
            place, problem = Place(str(self.ini.path)), f"config {self.config} names no network"
            raise InputError(problem, place, hint or "Add a line such as 'network = MyNetwork'")

    def _range(self, text: str) -> range:
        bounds, count = _RUN_RANGE.fullmatch(text), len(self.unrolled)
        if not bounds or not int(bounds[1]) <= int(bounds[2] or bounds[1]) < count:
            hint = f"Its runs are 0..{count - 1}" if count > 1 else "Its only run is 0"
            place = Place(str(self.ini.path))
            raise InputError(f"config {self.config} has no run {text}", place, hint)
        return range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1)


class Run:
    """One combination of a config's iteration variables, in one repetition."""

    def __init__(self, scenario: Scenario, number: int) -> None:
        self.scenario, self.number = scenario, number
        self.variables = dict(scenario.unrolled[number])
        self.repetition = int(self.variables.pop(REPETITION))
        self.notes: list[str] = []

    @cached_property
    def all_variables(self) -> dict[str, str]:
        """The iteration variables and OMNeT++'s predefined ones."""
        config, now = self.scenario.config, time.strftime("%Y%m%d-%H:%M:%S")
        assigned = ", ".join(f"${name}={value}" for name, value in self.variables.items())
        for_files = [re.sub(r"[^\w=.+-]", "", f"{n}={v}") for n, v in self.variables.items()]
        values = self.scenario.unrolled[self.number] | {
            "configname": config,
            "runnumber": str(self.number),
            "inifile": str(self.scenario.ini.path),
            "iterationvars": assigned,
            "iterationvarsf": ",".join(for_files) + "-" * bool(for_files),
            "iterationvarsd": "/".join(for_files),
            "processid": str(os.getpid()),
            "datetime": now,
            "datetimef": now.replace(":", ""),
            "runid": f"{config}-{self.number}-{now}-{os.getpid()}",
        }
        for name, key, default in [
            ("network", "network", ""),
            ("resultdir", "result-dir", "results"),
            ("seedset", "seed-set", str(self.repetition)),
            ("experiment", "experiment-label", config),
            ("measurement", "measurement-label", assigned),
            ("replication", "replication-label", f"#{self.repetition}"),
        ]:
            entry = self.scenario.options.get(key)
            values[name] = (
                self.scenario.study.substitute(entry, values).strip('"') if entry else default
            )
        return values

    @property
    def network_name(self) -> str:
        return self.all_variables["network"].rpartition(".")[2]

    @property
    def seed(self) -> int:
        line = self._seed_line()
        return int(self._option(line.key, "int", "")) if line else self.repetition

    @property
    def wall_time_limit(self) -> float | None:
        limits = [self._option(key, "double", "s") for key in ("cpu-time-limit", "real-time-limit")]
        return min((limit for limit in limits if limit is not None and limit > 0), default=None)

    def build(
        self, seed: int | None = None, inspect: Callable[[Builder], object] | None = None
    ) -> Network:
        """Return the network, not yet initialized, and fill `notes`.

        `inspect` is handed the builder before it begins, and so also if the run is refused.
        """
        try:
            with collector_paused():
                return self._build(seed, inspect)
        except InputError as error:
            is_incomplete = any(isinstance(each, MissingValue) for each in each_of(error))
            others = self.scenario.other_configs() if self.scenario.config == GENERAL else ""
            if is_incomplete and others and error.place:
                error.hint = f"{others}. Or else: {error.hint}"
            elif is_incomplete and others:
                error.cause += f"\n{others}"
            raise
        except RecursionError:
            problem = "parameters, types or expressions refer to each other too deeply"
            raise InputError(
                problem, Place(str(self.scenario.ini.path)), "Look for a circle"
            ) from None

    def _build(self, seed: int | None, inspect: Callable[[Builder], object] | None) -> Network:
        scenario = self.scenario
        net = self._empty_network(self.seed if seed is None else seed)
        keys = [
            Assignment(entry.key, self._text(entry), entry.place, order, entry.section)
            for order, entry in enumerate(scenario.parameter_lines)
        ]
        binder = Binder(Patterns(keys))
        tree = Tree(binder, net.sim.seed, self._expand)
        problems = tree.problems
        for error in scenario.option_review.refusals:
            problems.add(error)
        with problems, ExitStack() as building:
            network = self.all_variables["network"]
            elaborator = Elaborator(self._library(net, building), tree)
            reader = Reader(elaborator, net.sim)
            root = elaborator.network(network, scenario.options["network"].place)
            builder = Builder(elaborator, reader, root, net)
            if inspect:
                inspect(builder)
            builder.build()
            place_modules(root, net.sim.world.shared(Display))
            read_scripts(builder).apply(net)
            self.notes = [*scenario.option_review.notes, *review_keys(binder, root)]
        problems.raise_any()
        self.notes += self._shared_seed_note() if seed is None else []
        watchers = [part.path for part in builder.parts.values() if part.settings.row.is_inert]
        if idle := [*scenario.option_review.idle, *watchers]:
            self.notes.append(f"accepted, since they cannot change a result: {', '.join(idle)}")
        return net

    def _library(self, net: Network, building: ExitStack) -> Library:
        generators = GlobalGenerators.of_run(net.sim.seed)

        def seed_generators() -> None:  # only users' classes need them, and NumPy loads slowly
            net.sim.global_generators = building.enter_context(generators)

        folder, ned_path = self.scenario.ini.path.parent, self._ned_path()
        folders = [folder, *ned_path, *project_folders(folder)]
        classes = PythonClasses(folders, self.scenario.modules, net.sim.seed, seed_generators)
        files, types = self.scenario.types(ned_path, self.all_variables["network"])
        return Library(files, classes, types)

    def _empty_network(self, seed: int) -> Network:
        scale = self._time_scale()
        switches = [entry._replace(text=self._text(entry)) for entry in self.scenario.switch_lines]
        net = Network(
            seed=seed,
            warmup=self._time("warmup-period", scale) or 0,
            resolution=scale.resolution,
            series=selection("vector-recording", switches, self.network_name),
            scalars=selection("scalar-recording", switches, self.network_name),
        )
        net.sim.time_limit = self._time("sim-time-limit", scale)
        net.sim.wall_time_limit = self.wall_time_limit
        return net

    def _time_scale(self) -> TimeScale:
        options = self.scenario.options
        entry = options.get("simtime-resolution") or options.get("simtime-scale")
        if entry is None:
            return TimeScale()
        text = self._text(entry).strip('"')
        try:
            return TimeScale(f"1e{text}s" if re.fullmatch(r"-\d\d?|0", text) else text)
        except InputError as error:
            raise located(error, entry.place, entry.key) from None

    def _time(self, key: str, scale: TimeScale) -> float | None:
        seconds: float | None = self._option(key, "double", "s")
        try:
            scale.ticks(seconds or 0)
        except InputError as error:
            raise located(error, self.scenario.options[key].place, key) from None
        return seconds

    def _text(self, entry: Entry) -> str:
        return self.scenario.study.substitute(entry, self.all_variables)

    def _option(self, key: str, kind: str, unit: str) -> Any:
        entry = self.scenario.options.get(key)
        if entry is None or not entry.text:
            return None
        return evaluate_as(kind, unit, self._text(entry), Context(entry.place), key)

    def _expand(self, template: str) -> str:
        check_expansion(re.findall(r"\$\{(\w+)\}", template), self.all_variables, None)
        return re.sub(r"\$\{(\w+)\}", lambda at: self.all_variables.get(at[1], at[0]), template)

    def _ned_path(self) -> tuple[Path, ...]:
        entry = self.scenario.options.get("ned-path")
        if entry is None:
            return ()
        folders = re.split(r";|:(?![\\])", self._text(entry).strip('"'))
        return tuple(
            beside(entry.place, name.strip().replace("\\", "/")) for name in folders if name
        )

    def _seed_line(self) -> Entry | None:
        lines = map(self.scenario.options.get, ("seed-0-mt", "seed-0-lcg32", "seed-set"))
        return next((line for line in lines if line and line.text), None)

    def _shared_seed_note(self) -> list[str]:
        line, unrolled = self._seed_line(), self.scenario.unrolled
        if line is None or "repeat" not in self.scenario.options:
            return []
        other = unrolled[self.number] | {REPETITION: "0" if self.repetition else "1"}
        if other not in unrolled or Run(self.scenario, unrolled.index(other)).seed != self.seed:
            return []
        return [
            f"{line.place}: repetitions share the seed {self.seed}, so they give the same results."
            " Write seed-set = ${repetition} instead"
        ]


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value).strip()
