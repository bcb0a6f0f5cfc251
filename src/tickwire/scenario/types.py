"""NED types with their inheritance worked out, and the assignments that give values."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.scenario.ned import Block, Definition, NedFile, Parameter, parse_expression
from tickwire.scenario.patterns import Branch
from tickwire.scenario.source import located
from tickwire.scenario.syntax import Node
from tickwire.scenario.values import Value, short_unit

REQUIRED = ...  # the default of a parameter that has none
BUILT_IN = Place("a built-in default")


class Declaration(NamedTuple):
    kind: str
    unit: str = ""
    volatile: bool = False
    default: Value = REQUIRED  # only a built-in type's; a NED file's default is an Assignment
    place: Place | None = None


class Assignment:
    """A line that gives a value: in NED (then `section` is None) or in an ini file."""

    __slots__ = ("is_default", "is_inner", "key", "order", "place", "section", "source")

    def __init__(
        self,
        key: str,
        source: str | Node,
        place: Place,
        order: int,
        section: str | None = None,
        is_inner: bool = False,
    ) -> None:
        self.is_default = False
        self.is_inner = is_inner
        if isinstance(source, Node) and source[:2] == ("call", "default") and source.operands:
            self.is_default, source = True, source.operands[0]
        elif isinstance(source, Node) and source[:2] in [
            ("name", ("default",)),
            ("name", ("ask",)),
        ]:
            source = source.value[0]
        self.key, self.source, self.place = key, source, place
        self.order, self.section = order, section

    @property
    def takes_default(self) -> bool:
        """Nobody is there to answer `ask`, so it too takes the default."""
        return self.source in ("default", "ask", "")

    def tree(self) -> Node:
        return parse_expression(self.source) if isinstance(self.source, str) else self.source


class Patterns:
    """The pattern assignments of one NED block, or the keys of an ini file."""

    def __init__(self, assignments: list[Assignment]) -> None:
        self.assignments = assignments
        self.root = Branch()
        for assignment in assignments:
            try:
                self.root.add(assignment.key, assignment)
            except InputError as error:
                raise located(error, assignment.place) from None


class GateType(NamedTuple):
    direction: str
    is_vector: bool
    size: Node | None = None
    is_loose: bool = False  # may stay unconnected
    place: Place | None = None
    is_inner: bool = False  # its size is written in a submodule's body or in an inner type


class Site(NamedTuple):
    """A definition and where it stands, which decides what its type names mean."""

    definition: Definition
    file: NedFile
    outer: Site | None = None

    def at(self, line: int) -> Place:
        return Place(self.file.path, line)


class ComponentType:
    """A module or channel type, or such a type with a submodule's or a channel's body applied.

    `model` is the last name of the built-in type from which it descends, if any, and `row` is
    that type's row in the table.
    """

    def __init__(self, name: str, kind: str, base: ComponentType | None = None) -> None:
        self.name, self.kind = name, kind
        self.model: str | None = base.model if base else None
        self.row: Any = base.row if base else None
        self.has_own_class: bool = base.has_own_class if base else False  # in C++
        self.renames: Mapping[str, str] = base.renames if base else {}
        self.declarations: dict[str, Declaration] = dict(base.declarations) if base else {}
        self.assignments: dict[str, Assignment] = dict(base.assignments) if base else {}
        self.gates: dict[str, GateType] = dict(base.gates) if base else {}
        self.properties: dict[str, str] = dict(base.properties) if base else {}
        self.display: dict[str, list[str]] = dict(base.display) if base else {}
        self.patterns: list[Patterns] = list(base.patterns) if base else []
        self.sites: list[Site] = list(base.sites) if base else []

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_compound(self) -> bool:
        """Whether it is a user's type that only holds other modules."""
        return self.kind in ("module", "network") and not (self.model or self.has_own_class)

    def apply(self, block: Block, file: str, is_inner: bool, skip_unknown: bool = False) -> None:
        """Add a block's declarations and assignments to those inherited.

        An inner block is a submodule's, a connection's or an inner type's.
        """
        self.properties |= block.properties
        tags = (tag.partition("=") for tag in block.properties.get("display", "").split(";"))
        for tag, _, text in tags:
            pairs = zip_longest(text.split(","), self.display.get(tag.strip(), []), fillvalue="")
            self.display[tag.strip()] = [new.strip() or old for new, old in pairs]
        patterns = list(block.patterns)
        for line in block.parameters:
            if not line.kind and line.name in self.renames:
                patterns.append(line)
            elif line.kind or line.name in self.declarations or not skip_unknown:
                self._apply_parameter(line, Place(file, line.line), is_inner)
        if patterns:
            assignments = [
                Assignment(line.name, line.value, Place(file, line.line), order, is_inner=is_inner)
                for order, line in enumerate(patterns)
                if line.value
            ]
            self.patterns.append(Patterns(assignments))
        for gate in block.gates:
            place = Place(file, gate.line)
            is_loose = not {"loose", "directIn"}.isdisjoint(gate.properties)
            if gate.direction:
                declared = GateType(gate.direction, gate.is_vector)
            elif gate.name in self.gates:
                declared = self.gates[gate.name]
            else:
                problem = f"{self.short_name} has no gate {gate.name}"
                raise InputError(problem, place, did_you_mean(gate.name, self.gates))
            if gate.size:
                declared = declared._replace(size=gate.size, is_inner=is_inner)
            is_loose |= declared.is_loose
            self.gates[gate.name] = declared._replace(is_loose=is_loose, place=place)

    def _apply_parameter(self, line: Parameter, place: Place, is_inner: bool) -> None:
        name = line.name
        if line.kind and name in self.declarations:
            hint = f"To give it a value, leave '{line.kind}' out"
            raise InputError(f"{self.short_name} already has a parameter {name}", place, hint)
        if line.kind:
            unit = short_unit(line.properties.get("unit", ""))
            self.declarations[name] = Declaration(line.kind, unit, line.volatile, REQUIRED, place)
        elif name not in self.declarations:
            hint = did_you_mean(name, self.declarations) or "Declare it with a type, such as int"
            raise InputError(f"{self.short_name} has no parameter {name}", place, hint)
        if line.value is None:
            return
        earlier = self.assignments.get(name)
        if earlier and not earlier.is_default:
            problem = f"{name} already has a fixed value from {earlier.place}"
            raise InputError(problem, place, "Only a default(...) can be overridden")
        assignment = Assignment(name, line.value, place, 0, is_inner=is_inner)
        if assignment.takes_default:
            if earlier is None:
                return
            assignment.source = earlier.source
        self.assignments[name] = assignment


MISSING = ComponentType("?", "missing")  # stands for a module or vector that was refused
