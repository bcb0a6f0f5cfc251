"""The module tree, and how a module's parameter gets its value."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final

from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.random import RandomStream
from tickwire.scenario import limits
from tickwire.scenario.bindings import UNKNOWN, Binder, Binding
from tickwire.scenario.expression import Context, evaluate, fold, own_names
from tickwire.scenario.patterns import Scope, compile_pattern, full_name
from tickwire.scenario.problems import Consequence, Problems
from tickwire.scenario.source import located
from tickwire.scenario.syntax import NOTHING, Node, checked, constant
from tickwire.scenario.types import BUILT_IN, MISSING, REQUIRED, ComponentType
from tickwire.scenario.values import Value, coerce, text, whole, with_unit

_IN_PROGRESS: Final = object()


class MissingValue(InputError):
    """Nothing gives a parameter its value, or a submodule its type."""


class Tree:
    """What all modules of one run share."""

    def __init__(self, binder: Binder, seed: int, expand: Callable[[str], str]) -> None:
        self.binder, self.seed, self.expand = binder, seed, expand
        self.problems = Problems()
        self.inner_modules: Callable[[Module, str], Module | list[Module] | None] | None = None
        self.is_old = False  # written for INET 3, and so for OMNeT++ 5 or older
        self.size = self.loop_turns = self.gate_count = 0
        self.is_uniform = True  # so far, nothing could make modules of one plan differ in size
        # Counts the reads of values that may differ between modules with the same scope.
        self.particular_reads = 0
        # By depth, how many of those came from a module up there, and so are alike within it.
        self.reads_from_above: Counter[int] = Counter()
        self.functions = {**Context(Place("")).functions(), **_OF_MODULE}


class Gate:
    """One side of a gate. `through` is the other side of a compound module's gate."""

    __slots__ = (
        *("channel", "index", "is_fed", "is_inner", "module"),
        *("name", "place", "target", "through"),
    )

    def __init__(self, module: Module, name: str, index: int | None) -> None:
        self.module, self.name, self.index = module, name, index
        self.target: Gate | None = None
        self.is_fed = self.is_inner = False
        self.through: Gate | None = None
        self.channel: Any = None  # the ChannelUse of the connection that starts here
        self.place = module.place

    def inner_side(self) -> Gate:
        if self.through is None:
            self.through = Gate(self.module, self.name, self.index)
            self.through.through, self.through.is_inner = self, True
        return self.through

    def __str__(self) -> str:
        return f"{self.module.path}.{full_name(self.name, self.index)}"


class Module:
    """A module or a channel. `path` leaves out the network's name, except for the network."""

    __slots__ = (
        *("_values", "children", "depth", "gates", "index", "name", "outer_scope"),
        *("parent", "path", "place", "plan", "tree", "type", "serial", "variables"),
    )

    def __init__(
        self,
        tree: Tree,
        parent: Module | None,
        name: str,
        index: int | None,
        type: ComponentType,
        scope: Scope,
        place: Place,
    ) -> None:
        self.tree, self.parent, self.name, self.index = tree, parent, name, index
        self.type, self.outer_scope, self.place = type, scope, place
        self.serial = tree.size
        self.depth: int = parent.depth + 1 if parent else 0
        own = name if index is None else f"{name}[{index}]"
        self.path: str = f"{parent.path}.{own}" if parent and parent.depth else own
        self.plan = tree.binder.plan(type, scope, self.depth)
        self.children: dict[str, Module | list[Module]] = {}
        self.gates: dict[str, list[Gate]] = {}
        self.variables: Mapping[str, Value] | None = None
        self._values: dict[str, Value] = {}

    def ancestor(self, depth: int) -> Module:
        module = self
        while module.parent and module.depth > depth:
            module = module.parent
        return module

    def full_path(self) -> str:
        return f"{self.ancestor(0).name}.{self.path}" if self.parent else self.name

    def submodules(self) -> Iterator[Module]:
        for child in self.children.values():
            yield from child if isinstance(child, list) else (child,)

    def descendants(self) -> Iterator[Module]:
        for child in self.submodules():
            yield child
            if child.children:
                yield from child.descendants()

    def gate_sides(self) -> Iterator[Gate]:
        """Yield the outer side of each gate, and the inner side of those that have one."""
        for gates in self.gates.values():
            for gate in gates:
                yield from (gate, gate.through) if gate.through else (gate,)

    def is_set(self, name: str) -> bool:
        """Tell whether the user's files, and not a built-in default, give a parameter its value."""
        return name in self.plan.bindings and self.plan.bindings[name].assignment.place != BUILT_IN

    def place_of(self, name: str) -> Place:
        """Return the line that set a parameter, or else the one that made the module."""
        binding = self.plan.bindings.get(name)
        return binding.assignment.place if binding and self.is_set(name) else self.place

    def value(self, name: str) -> Any:
        """Return a parameter's value; a number is in the declared unit."""
        binding = self.plan.bindings.get(name)
        if binding is None:
            return self._default(name)
        if binding.value is not UNKNOWN:
            return binding.value
        value = self._values.get(name, UNKNOWN)
        if value is UNKNOWN or value is _IN_PROGRESS:
            before = self.tree.particular_reads
            value = self._compute(name, binding, evaluate)
            if self.tree.particular_reads == before and self.follows_plan(binding):
                binding.value = value
                return value
            if binding.depth < self.depth and binding.reads is not None and not self.variables:
                self.tree.reads_from_above[binding.depth] += 1  # it draws nothing, so keep nothing
            else:
                self._values[name] = value
        self.tree.particular_reads += 1
        return value

    def follows_plan(self, binding: Binding) -> bool:
        """Tell whether an evaluated binding reads nothing but this module's own parameters."""
        if binding.is_constant or binding.reads is None:
            return binding.is_constant
        return binding.depth == self.depth and binding.reads.isdisjoint(self.variables or ())

    def folded(self, name: str) -> Node:
        """Return a parameter as an expression with its unit, evaluated unless it is volatile."""
        declaration, binding = self.type.declarations[name], self.plan.bindings.get(name)
        if binding and declaration.volatile:
            tree: Node = self._compute(name, binding, fold)
            is_alike = binding.is_plain_draw or self.follows_plan(binding)
            self.tree.particular_reads += not is_alike
            return tree
        value = self.value(name)
        return constant(with_unit(value, declaration.unit) if declaration.unit else value)

    def _default(self, name: str) -> Any:
        declaration = self.type.declarations[name]
        if declaration.default is REQUIRED:
            hint = self.tree.binder.misspelling_of(name, self.plan.scope)
            key = f"*.{self.path}.{name}" if self.parent else f"*.{name}"
            hint = hint or f"Add a line such as '{key} = ...', or pass it with --set"
            problem = f"{self.path} ({self.type.short_name}) needs a value for {name}"
            raise MissingValue(problem, declaration.place or self.place, hint)
        return declaration.default

    def _compute(self, name: str, binding: Binding, how: Callable[[Node, Context], Any]) -> Any:
        place = binding.assignment.place
        earlier = self._values.get(name, UNKNOWN)
        if earlier is _IN_PROGRESS:
            hint = f"Did you mean parent.{name}?" if self.parent else "Break the circle"
            raise InputError(f"{self.path}.{name} refers to itself", place, hint)
        self._values[name] = _IN_PROGRESS
        try:
            seen_from, is_inner = self.ancestor(binding.depth), binding.assignment.is_inner
            context = ModuleContext(seen_from, place, self.variables, self, name, is_inner)
            declaration, tree = self.type.declarations[name], binding.tree()
            result = how(
                context.as_int(tree, declaration.unit) if declaration.kind == "int" else tree,
                context,
            )
            if how is fold:
                return checked(result, limits.VOLATILE_TERMS)
            return coerce(result, declaration.kind, declaration.unit)
        except InputError as error:
            raise located(error, place, f"{self.path}.{name}") from None
        finally:
            self._values[name] = earlier

    def gate_vector(self, name: str) -> list[Gate]:
        """Return the outer sides of the gates with this name. A scalar gate is a list of one."""
        gates = self.gates.get(name)
        if gates is None:
            declared = self.type.gates.get(name)
            if declared is None:
                hint = did_you_mean(name, self.type.gates)
                raise InputError(f"{self.path} has no gate {name}", hint=hint)
            gates = self.gates[name] = [] if declared.is_vector else [Gate(self, name, None)]
            if declared.size:
                place = declared.place or self.place
                size = self.size(declared.size, place, name, declared.is_inner)
                self.tree.gate_count += size
                limits.check(self.tree.gate_count, limits.PARTS, "gates", place)
                gates += [Gate(self, name, index) for index in range(size)]
        return gates

    def size(self, expression: Node, place: Place, name: str, is_inner: bool = False) -> int:
        """Evaluate the size of the vector `name`."""
        if (known := self.plan.sizes.get(id(expression))) is not None:
            return known[0]
        before = self.tree.particular_reads
        try:
            size = ModuleContext(self, place, None, self, name, is_inner).whole(expression)
            limits.check(size, limits.VECTOR_SIZE, "elements in a vector")
            if size < 0:
                raise InputError(f"{size} is negative", hint="Make it 0 or more")
        except InputError as error:
            raise located(error, place, f"the size of {self.path}.{name}") from None
        if self.tree.particular_reads == before and own_names(expression) is not None:
            self.plan.sizes[id(expression)] = size, expression
        return size

    def inside(self, name: str) -> Module | list[Module] | None:
        """Return the submodule or vector of this name, also if this module is built in."""
        if name in self.children or not (self.type.row and self.tree.inner_modules):
            return self.children.get(name)
        return self.tree.inner_modules(self, name)

    def child(self, name: str, index: int | None) -> Module:
        found = self.inside(name)
        if found is None:
            hint = did_you_mean(name, self.children) or "Check its condition, if it has one"
            raise InputError(f"{self.path} has no submodule {name}", hint=hint)
        if not isinstance(found, list):
            if index is not None and found.type is not MISSING:
                raise InputError(f"{name} is not a vector", hint="Leave the index out")
            return found
        if index is None or not 0 <= index < len(found):
            hint = f"{name} is a vector of {len(found)}, counted from 0"
            raise InputError(f"there is no {full_name(name, index)}", hint=hint)
        return found[index]


class ModuleContext(Context):
    """What an expression sees in `module`, when it is evaluated for `purpose` of `owner`."""

    __slots__ = ("_is_inner_line", "_owner", "_purpose", "_stream", "module")

    def __init__(
        self,
        module: Module,
        place: Place,
        variables: Mapping[str, Value] | None,
        owner: Module,
        purpose: str,
        is_inner_line: bool = False,
    ) -> None:
        self.module, self.place, self.variables = module, place, variables or {}
        self._owner, self._purpose, self._is_inner_line = owner, purpose, is_inner_line
        self._stream: RandomStream | None = None

    def random(self) -> RandomStream:
        self.module.tree.is_uniform = False
        if self._stream is None:
            path = f"{self._owner.path}:{self._purpose}"
            self._stream = RandomStream(self.module.tree.seed, path)
        return self._stream

    def functions(self) -> Mapping[str, Callable[..., Value]]:
        return self.module.tree.functions

    def as_int(self, tree: Node, unit: str = "") -> Node:
        """Before version 6, OMNeT++ cut the fraction off wherever it needed a whole number."""
        if not self.module.tree.is_old:
            return tree
        return Node("call", "int", (Node("call", "convertUnit", (tree, constant(unit))),))

    def whole(self, tree: Node) -> int:
        return whole(evaluate(self.as_int(tree), self))

    def xml_name(self, variable: str) -> str:
        parts = re.fullmatch(
            r"(|PARENT|GRANDPARENT)MODULE_(FULLPATH|FULLNAME|NAME|INDEX|ID)", variable
        )
        if parts is None:
            return super().xml_name(variable)
        module = _above(self._owner, ["", "PARENT", "GRANDPARENT"].index(parts[1]))
        meanings = {
            "FULLPATH": module.full_path(),
            "FULLNAME": full_name(module.name, module.index),
            "NAME": module.name,
            "INDEX": "" if module.index is None else module.index,
            "ID": module.serial + 1,
        }
        return f"'{meanings[parts[2]]}'"

    def look_up(self, reference: Node) -> Value:
        return evaluate(self._resolve(reference), self)

    def inline(self, reference: Node) -> Node:
        if reference.value[0] in self.variables:
            return super().inline(reference)
        return self._resolve(reference)

    def _resolve(self, reference: Node) -> Node:
        kind, names, indices = reference
        module = self._holder_of(names[0])
        for name, index in zip(names[:-1], indices, strict=False):
            module = self._enter(module, name, index)
        name, index = names[-1], indices[-1]
        if module.type is MISSING:
            raise Consequence(module.path)
        module.tree.is_uniform &= kind == "name"
        if kind == "sizeof":
            return constant(self._size_of(module, name))
        if kind == "exists":
            found = module.inside(name)
            if index is NOTHING or not isinstance(found, list):
                return constant(found is not None)
            return constant(0 <= whole(evaluate(index, self)) < len(found))
        if name in module.type.declarations:
            value = module.folded(name)
            return value if index is NOTHING else fold(Node("call", "get", (value, index)), self)
        if name in ("index", "typename"):
            return constant(_index(module) if name == "index" else module.type.name)
        if module.parent and name in module.parent.type.declarations:
            hint = f"Did you mean parent.{name}?"
        else:
            hint = did_you_mean(name, module.type.declarations) or "If it is text, put it in quotes"
        raise InputError(f"{module.path} has no parameter {name}", hint=hint)

    def _holder_of(self, name: str) -> Module:
        """In a body or an inner type, OMNeT++ 5 meant the parent's names, and 6 means its own."""
        own, parent = self.module, self.module.parent
        if not (self._is_inner_line and parent and _has(parent, name)):
            return own
        if _has(own, name) and name != self._purpose and not own.tree.is_old:
            return own
        own.tree.particular_reads += 1
        return parent

    def _enter(self, module: Module, name: str, index: Node) -> Module:
        if name in ("this", "parent"):
            return module if name == "this" else _above(module, 1)
        return module.child(name, None if index is NOTHING else whole(evaluate(index, self)))

    def _size_of(self, module: Module, name: str) -> int:
        if name in ("this", "parent"):
            element = self._enter(module, name, NOTHING)
            module, name = _above(element, 1), element.name
        if (found := module.inside(name)) is not None:
            if not isinstance(found, list) and found.type is MISSING:
                raise Consequence(found.path)
            return len(found) if isinstance(found, list) else 1
        if name.partition("$")[0] not in module.type.gates:
            hint = did_you_mean(name, [*module.children, *module.type.gates])
            raise InputError(f"{module.path} has no submodule or gate {name}", hint=hint)
        return len(module.gate_vector(name.partition("$")[0]))


def _has(module: Module, name: str) -> bool:
    return name in module.type.declarations or name in module.children or name in module.type.gates


def _above(module: Module, levels: int) -> Module:
    if not 0 <= levels <= module.depth:
        raise InputError(f"{module.path} has no module {levels} level(s) above it")
    return module.ancestor(module.depth - levels)


def _index(module: Module) -> int:
    module.tree.is_uniform = False
    if module.index is None:
        raise InputError(f"{module.path} has no index, since it is not in a vector")
    return module.index


def _list_modules(context: ModuleContext, fits: Callable[[Module], bool]) -> str:
    return " ".join(m.full_path() for m in context.module.ancestor(0).descendants() if fits(m))


def _by_path(context: ModuleContext, *patterns: Value) -> str:
    compiled = [compile_pattern(text(pattern)) for pattern in patterns]
    return _list_modules(context, lambda m: any(p.fullmatch(m.full_path()) for p in compiled))


def _by_type(context: ModuleContext, *names: Value) -> str:
    last_names = {text(name).rpartition(".")[2] for name in names}
    return _list_modules(context, lambda module: module.type.short_name in last_names)


def _absolute_path(context: ModuleContext, path: Value) -> str:
    if text(path)[:1] not in (".", "^"):
        return text(path)
    steps = context.module.full_path().split(".")
    for step in filter(None, path.split(".")):
        steps = steps[:-1] if step == "^" else [*steps, step]
    return ".".join(steps)


_OF_MODULE: Final[dict[str, Callable[..., Value]]] = {
    "ancestorIndex": lambda at, levels: _index(_above(at.module, whole(levels))),
    "parentIndex": lambda at: _index(_above(at.module, 1)),
    "componentId": lambda at: at.module.serial + 1,
    "hasVisualizer": lambda at: True,
    "getId": lambda at: at.module.serial + 1,
    "absPath": _absolute_path,
    "fullName": lambda at: full_name(at.module.name, at.module.index),
    "fullPath": lambda at: at.module.full_path(),
    "expand": lambda at, template: at.module.tree.expand(text(template)),
    "moduleListByPath": _by_path,  # this and the next are INET's
    "moduleListByNedType": _by_type,
}
