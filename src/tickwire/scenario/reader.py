"""From a module of a built-in type to the keywords of the model that stands for it."""

import re
from collections.abc import Callable
from typing import Any, Final, NamedTuple

from tickwire.kernel.distributions import SIGNATURES, Named
from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.random import RandomStream
from tickwire.kernel.units import convert
from tickwire.scenario import limits
from tickwire.scenario.elaborate import Elaborator
from tickwire.scenario.expression import Formula, distribution
from tickwire.scenario.functions import DISTRIBUTIONS
from tickwire.scenario.inet.rows import NO_LIMIT, UNSET, InetType, Slot
from tickwire.scenario.modules import Module
from tickwire.scenario.problems import Consequence
from tickwire.scenario.slots import Slots, indices
from tickwire.scenario.source import located
from tickwire.scenario.syntax import Node
from tickwire.scenario.types import REQUIRED
from tickwire.scenario.values import show, with_unit

# What our models take where INET reads any negative number as "not set".
_IF_NEGATIVE: Final = {"stop_time": None, "tos": 0, "packet_capacity": NO_LIMIT}


class Reading(NamedTuple):
    """What all modules with one plan have in common, and what has to be read for each."""

    keywords: dict[str, Any]
    varying: list[str]
    places: dict[str, Place]


class Settings(NamedTuple):
    """A built-in module with all that is inside it, read and checked."""

    module: Module
    row: InetType
    keywords: dict[str, Any]
    places: dict[str, Place]
    parts: dict[str, list[tuple[int | None, Settings]]]  # by slot; none is empty
    built_slots: list[str]  # those with something to build
    inherited: dict[type, dict[str, Any]]  # by model, the keywords of the parts without a `build`


def row_of(module: Module) -> InetType:
    """Return a module's row in the table of INET's types, or refuse it."""
    kind = module.type
    if kind.row is None:
        name = kind.properties.get("class", kind.short_name).rpartition("::")[2]
        place = kind.sites[-1].at(kind.sites[-1].definition.line) if kind.sites else module.place
        problem = f"the behaviour of {kind.short_name} is written in C++, which tickwire cannot run"
        hint = f"Write it in Python, as 'class {name}(tw.Component):' in a file beside this one"
        raise InputError(problem, place, hint)
    row: InetType = kind.row
    return row


class Reader:
    """Reads and checks parameters, once for all the modules that have the same ones."""

    def __init__(self, elaborator: Elaborator, clock: Any) -> None:
        self._tree, self._clock = elaborator.tree, clock
        self._readings: dict[int, Reading] = {}
        self._slots, self._part_count = Slots(elaborator), 0
        self._shared: dict[object, Any] = {}

    def keywords(self, module: Module) -> dict[str, Any]:
        """Return the model's keywords, having refused any setting that it cannot honour."""
        reading = self.reading(module)
        if not reading.varying:
            return reading.keywords
        keywords, row = dict(reading.keywords), row_of(module)
        for name in reading.varying:
            with self._tree.problems:
                self._read(module, row, name, keywords)
        return keywords

    def reading(self, module: Module) -> Reading:
        reading = self._readings.get(id(module.plan))
        if reading is None:
            row = row_of(module)
            reading = self._readings[id(module.plan)] = Reading({}, [], {})
            for name, declaration in module.type.declarations.items():
                is_bound = name in module.plan.bindings and not _follows_interval(module, name)
                is_inets = name in row.takes and name in row.free
                if is_bound or is_inets or module.is_set(name) or declaration.default is REQUIRED:
                    before = self._tree.particular_reads
                    refused = self._tree.problems.count
                    with self._tree.problems:
                        self._read(module, row, name, reading.keywords)
                    if self._tree.particular_reads > before or self._tree.problems.count > refused:
                        reading.varying.append(name)
            written = [(name, ours) for name, ours in row.takes.items() if module.is_set(name)]
            reading.places.update((ours, module.place_of(name)) for name, ours in written)
        return reading

    def _read(self, module: Module, row: InetType, name: str, keywords: dict[str, Any]) -> None:
        declaration = module.type.declarations[name]
        if name in row.takes:
            value = self.volatile(module, name) if declaration.volatile else module.value(name)
            if isinstance(value, str) and "addr" in row.takes[name]:
                value = _without_network(value, module.ancestor(0).name)
            keywords[row.takes[name]] = accepted(module, name, value, module.place_of(name))
        elif declaration.volatile and name in module.plan.bindings:
            module.folded(name)
        elif (value := module.value(name)) != declaration.default and name in row.fixed:
            shown = show(with_unit(value, declaration.unit) if declaration.unit else value)
            problem = f"{module.path}.{name} = {shown} asks for what tickwire does not model"
            usual = row.fixed[name]
            hint = "Leave it out" + ("" if usual is None else f", or make it {show(usual)}")
            raise InputError(problem, module.place_of(name), hint)

    def volatile(self, module: Module, name: str) -> Any:
        tree = module.folded(name)
        if tree.kind == "constant":
            return module.value(name)
        kind, unit = module.type.declarations[name][:2]
        subject = f"{module.path}.{name}"
        formula = Formula(tree, kind, unit, module.place_of(name), subject, self._clock)
        formula(RandomStream(0, ""))  # a wrong unit or type shows now, not in mid-run
        return _native(tree, unit) or formula

    def node_settings(self, node: Module) -> Settings:
        """Like `settings`, but read only once for nodes that differ in nothing but their paths."""
        sizes = [len(node.gate_vector(name)) for name in node.type.gates]
        found: Settings | None = self._once((id(node.plan), *sizes), self.settings, node)
        if found is None:
            raise Consequence(node.path)
        self._part_count += sum(map(len, found.parts.values()))
        limits.check(self._part_count, limits.PARTS, "modules inside nodes", node.place)
        return found._replace(module=node)

    def settings(self, module: Module) -> Settings:
        """Read a built-in module and all that is inside it."""
        tree, depth = self._tree, module.depth
        before = tree.reads_from_above[depth]
        settings = self._read_with_parts(module)
        tree.particular_reads -= tree.reads_from_above[depth] - before
        return settings

    def _read_with_parts(self, module: Module) -> Settings:
        row = row_of(module)
        if row.is_inert:
            self._mark_used(module, None)
            return Settings(module, row, {}, {}, {}, [], {})
        keywords = self._once(("own", id(module.plan)), self._read_own, module)
        parts = {}
        for name, slot in self._once(("slots", id(module.plan)), self._live_slots, module) or ():
            if found := self._slot(module, name, slot):
                parts[name] = found
        built, inherited = [], dict[type, dict[str, Any]]()
        for name, found in parts.items():
            first = found[0][1]
            if any(part.row.build or part.built_slots for _, part in found):
                built.append(name)
            if not first.row.build:
                for model, more in [*first.inherited.items(), (first.row.model, first.keywords)]:
                    if model and more:
                        inherited[model] = inherited.get(model, {}) | more
        places = self._readings[id(module.plan)].places
        return Settings(module, row, keywords or {}, places, parts, built, inherited)

    def _once(self, key: object, read: Callable[..., Any], *arguments: Any) -> Any:
        """Return `read(*arguments)`, or the earlier result if that held for all with this key.

        If it is refused, that is noted and the result is None.
        """
        tree = self._tree
        if key in self._shared:
            result, is_refused = self._shared[key]
            tree.problems.count += is_refused
            return result
        reads, refused, result = tree.particular_reads, tree.problems.count, None
        with tree.problems:
            result = read(*arguments)
        if tree.particular_reads == reads:
            self._shared[key] = result, tree.problems.count > refused
        return result

    def _read_own(self, module: Module) -> dict[str, Any]:
        with self._tree.problems:
            _refuse_additions(module)
        for name in row_of(module).inert_parts:
            self._mark_used(module, name)
        return self.keywords(module)

    def _mark_used(self, module: Module, part: str | None) -> None:
        for cursor in module.plan.scope.cursors:
            lines = cursor.branch.items_under(part)
            if not part and cursor.branch.loops:  # such a line may be meant for any module
                lines = (line for line in lines if ".display" in line.key)
            self._tree.binder.used.update(lines)

    def _live_slots(self, owner: Module) -> list[tuple[str, Slot]]:
        """Return the slots that may hold something."""
        return [pair for pair in row_of(owner).parts.items() if self._slots.is_live(owner, *pair)]

    def _slot(self, owner: Module, name: str, slot: Slot) -> list[tuple[int | None, Settings]]:
        if slot.size:
            numbers = self._once((id(owner.plan), name), indices, owner, name, slot) or ()
        else:
            numbers = indices(owner, name, slot)
        found = []
        for index in numbers:
            key = (id(owner.plan), name, owner.plan.scope.step(name, index))
            if settings := self._once(key, self._part, owner, name, index, slot):
                found.append((index, settings))
        return found

    def _part(self, owner: Module, name: str, index: int | None, slot: Slot) -> Settings | None:
        part = self._slots.module(owner, name, index, slot)
        return self.settings(part) if part else None


def _without_network(addresses: str, network: str) -> str:
    return re.sub(rf"(?<![^\s>]){re.escape(network)}\.", "", addresses)


def accepted(module: Module, name: str, value: Any, place: Place) -> Any:
    """Return a parameter's value as the model takes it, or refuse it at `place`."""
    row = row_of(module)
    assert row.model
    ours = row.takes[name]
    param = row.model.parameters()[ours]
    try:
        if name in row.converts:
            value = row.converts[name](value)
        elif ours in _IF_NEGATIVE and isinstance(value, int | float) and value < 0:
            return _IF_NEGATIVE[ours]
        elif value == UNSET and param.default is None:
            return None
        return param.accept(value)
    except InputError as error:
        raise located(error, place, f"{module.path}.{name}") from None


def _follows_interval(module: Module, name: str) -> bool:
    """Tell whether this is UdpBasicApp's own default, which the model works out by itself."""
    return name == "startTime" and module.type.model == "UdpBasicApp"


def _native(tree: Node, unit: str) -> Named | None:
    """Return the kernel's own distribution, if the expression is nothing else."""
    if tree.kind != "call" or tree.value not in DISTRIBUTIONS:
        return None
    if any(operand.kind != "constant" for operand in tree.operands):
        return None
    method, numbers, written = distribution(tree.value, [node.value for node in tree.operands])
    if method == "randint" and written != unit:
        return None  # its steps are those of the written unit
    roles = zip(numbers, SIGNATURES[method], strict=True)
    return Named(method, *[convert(n, written, unit) if role == "q" else n for n, role in roles])


def _refuse_additions(module: Module) -> None:
    for site in module.type.sites:
        for item in (*site.definition.submodules, *site.definition.connections):
            problem = f"{site.definition.name} adds to the inside of {module.type.model}"
            hint = "Set only parameters here; applications go in app[i]"
            raise InputError(f"{problem}, which tickwire does not model", site.at(item.line), hint)
