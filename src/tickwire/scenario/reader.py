"""From a module of a built-in type to the keywords of the model that stands for it."""

from typing import Any, Final, NamedTuple

from tickwire.kernel.distributions import SIGNATURES, Named
from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.random import RandomStream
from tickwire.kernel.units import convert
from tickwire.scenario.elaborate import Elaborator
from tickwire.scenario.expression import Formula, distribution
from tickwire.scenario.functions import DISTRIBUTIONS
from tickwire.scenario.inet import TYPES, UNSET, InetType
from tickwire.scenario.modules import Module
from tickwire.scenario.patterns import full_name
from tickwire.scenario.source import located
from tickwire.scenario.syntax import Node
from tickwire.scenario.types import BUILT_IN, REQUIRED, Assignment
from tickwire.scenario.values import show, with_unit

_NO_LIMIT: Final = 2**53
# What our models take where INET reads any negative number as "not set".
_IF_NEGATIVE: Final = {"stop_time": None, "tos": 0, "packet_capacity": _NO_LIMIT}


class Reading(NamedTuple):
    """What all modules with one plan have in common, and what has to be read for each."""

    keywords: dict[str, Any]
    varying: list[str]
    places: dict[str, Place]


def row_of(module: Module) -> InetType:
    """Return a module's row in the table of INET's types, or refuse it."""
    kind, model = module.type, module.type.model
    if model is None or "class" in kind.properties:
        problem = f"{module.path} is a {kind.short_name}, whose behaviour is written in C++"
        raise InputError(
            problem,
            module.place,
            "Use only compound modules and the INET types that tickwire models",
        )
    return TYPES[model]


class Reader:
    """Reads and checks parameters, once for all the modules that have the same ones."""

    def __init__(self, elaborator: Elaborator, clock: Any) -> None:
        self._elaborator, self._tree, self._clock = elaborator, elaborator.tree, clock
        self._readings: dict[int, Reading] = {}
        self._defaults: dict[str, Assignment] = {}

    def keywords(self, module: Module) -> dict[str, Any]:
        """Return the model's keywords, having refused any setting that it cannot honour."""
        reading = self.reading(module)
        if not reading.varying:
            return reading.keywords
        keywords, row = dict(reading.keywords), row_of(module)
        for name in reading.varying:
            self._read(module, row, name, keywords)
        return keywords

    def reading(self, module: Module) -> Reading:
        reading = self._readings.get(id(module.plan))
        if reading is None:
            row = row_of(module)
            _refuse_additions(module)
            reading = self._readings[id(module.plan)] = Reading({}, [], {})
            for name, declaration in module.type.declarations.items():
                is_bound = name in module.plan.bindings and name != "startTime"
                if is_bound or module.is_set(name) or declaration.default is REQUIRED:
                    before = self._tree.particular_reads
                    self._read(module, row, name, reading.keywords)
                    if self._tree.particular_reads > before:
                        reading.varying.append(name)
            reading.places.update((ours, module.place_of(name)) for name, ours in row.takes.items())
        return reading

    def _read(self, module: Module, row: InetType, name: str, keywords: dict[str, Any]) -> None:
        declaration = module.type.declarations[name]
        if name in row.takes:
            value = self._volatile(module, name) if declaration.volatile else module.value(name)
            keywords[row.takes[name]] = accepted(module, name, value, module.place_of(name))
        elif declaration.volatile and name in module.plan.bindings:
            module.folded(name)
        elif (value := module.value(name)) != declaration.default and name in row.fixed:
            shown = show(with_unit(value, declaration.unit) if declaration.unit else value)
            problem = f"{module.path}.{name} = {shown} asks for what tickwire does not model"
            usual = row.fixed[name]
            hint = "Leave it out" + ("" if usual is None else f", or make it {show(usual)}")
            raise InputError(problem, module.place_of(name), hint)

    def _volatile(self, module: Module, name: str) -> Any:
        tree = module.folded(name)
        if tree.kind == "constant":
            return module.value(name)
        kind, unit = module.type.declarations[name][:2]
        subject = f"{module.path}.{name}"
        formula = Formula(tree, kind, unit, module.place_of(name), subject, self._clock)
        formula(RandomStream(0, ""))  # a wrong unit or type shows now, not in mid-run
        return _native(tree, unit) or formula

    def part(
        self, owner: Module, name: str, index: int | None, default: str | None
    ) -> Module | None:
        """Return one of the modules inside a built-in one. Its `typename` may make it none."""
        scope = owner.plan.scope.step(name, index)
        if default is not None and default not in self._defaults:
            source = Node("call", "default", (Node("constant", default),))
            self._defaults[default] = Assignment("typename", source, BUILT_IN, 0)
        own = None if default is None else self._defaults[default]
        type_name, place = self._elaborator.type_name(
            owner, full_name(name, index), scope, own, owner.place
        )
        place = owner.place if place is BUILT_IN else place
        if not type_name and not default:
            return None
        if default == "" or not type_name:
            problem = f"{owner.path}.{name}.typename = {show(type_name)}"
            raise InputError(
                f"{problem} asks for what tickwire does not model", place, "Leave it out"
            )
        found = self._elaborator.library.unimported(type_name, place)
        return Module(self._tree, owner, name, index, found, scope, place)

    def fitting_part(
        self, owner: Module, name: str, index: int | None, default: str | None, role: str
    ) -> Module | None:
        part = self.part(owner, name, index, default)
        if part and (row_of(part).role != role or (role == "part" and part.type.model != default)):
            fitting = [known for known, row in TYPES.items() if row.role == role]
            hint = f"Use {default if role == 'part' else ' or '.join(fitting)}"
            raise InputError(f"{part.path} cannot be a {part.type.short_name}", part.place, hint)
        return part

    def inner_parts(self, owner: Module) -> dict[str, Module]:
        """Check the parts that the table lists, at any depth, and return them by type."""
        row = row_of(owner)
        found: dict[str, Module] = {}
        self.keywords(owner)
        for name in row.inert_parts:
            for cursor in owner.plan.scope.cursors:
                self._tree.binder.used.update(cursor.branch.items_under(name))
        for name, default in row.parts.items():
            if part := self.fitting_part(owner, name, None, default, "part"):
                found |= {default: part, **self.inner_parts(part)}
        return found


def accepted(module: Module, name: str, value: Any, place: Place) -> Any:
    """Return a parameter's value as the model takes it, or refuse it at `place`."""
    row = row_of(module)
    assert row.model
    ours = row.takes[name]
    param = row.model.parameters()[ours]
    if ours in _IF_NEGATIVE and value < 0:
        return _IF_NEGATIVE[ours]
    if value == UNSET and param.default is None and param.kind is int:
        return None
    try:
        return param.accept(value)
    except InputError as error:
        raise located(error, place, f"{module.path}.{name}") from None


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
