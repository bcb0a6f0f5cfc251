"""Which assignment gives a parameter its value: NED's fixed ones, the ini file, or a default."""

from typing import Any, Final, NamedTuple

from tickwire.kernel.errors import did_you_mean
from tickwire.scenario.expression import own_names
from tickwire.scenario.functions import DISTRIBUTIONS
from tickwire.scenario.patterns import Cursor, Scope
from tickwire.scenario.syntax import Node
from tickwire.scenario.types import REQUIRED, Assignment, ComponentType, Patterns

UNKNOWN: Final = object()
INI_DEPTH: Final = -1

# An assignment that fits, and the depth of the module in which its names are looked up.
Candidate = tuple[Assignment, int]


class Binding:
    """The winning assignment. If it is constant, `value` is kept for all who share the plan."""

    __slots__ = ("_tree", "assignment", "depth", "is_constant", "is_plain_draw", "reads", "value")

    def __init__(self, assignment: Assignment, depth: int) -> None:
        self.assignment, self.depth = assignment, depth
        self.is_constant = False
        self.is_plain_draw = False  # a distribution with constant arguments
        self.reads: frozenset[str] | None = None  # its module's parameters, if it needs no more
        self.value: Any = UNKNOWN
        self._tree: Node | None = None

    def tree(self) -> Node:
        if self._tree is None:
            self._tree = self.assignment.tree()
            self.reads = own_names(self._tree)
            self.is_constant = self.reads == frozenset()
            kind, name, arguments = self._tree
            self.is_plain_draw = (
                kind == "call"
                and name in DISTRIBUTIONS
                and all(own_names(argument) == frozenset() for argument in arguments)
            )
        return self._tree


class Plan(NamedTuple):
    """The bindings of all modules that have one type and that no pattern tells apart."""

    type: ComponentType
    scope: Scope
    bindings: dict[str, Binding]
    sizes: dict[int, tuple[int, Node]]  # vectors', by the id of the expression beside it


class Binder:
    """Makes plans, and remembers which assignments won and which lost."""

    def __init__(self, keys: Patterns) -> None:
        self.keys = keys
        self.scope = Scope(frozenset([Cursor(keys.root, INI_DEPTH, 0)]))
        self.plans: dict[tuple[ComponentType, Scope, int], Plan] = {}
        self.used: set[Assignment] = set()
        self.hidden_by: dict[Assignment, Assignment] = {}
        self._type_names: dict[tuple[Scope, Assignment | None, int], Binding | None] = {}

    def plan(self, type: ComponentType, outer: Scope, depth: int) -> Plan:
        plan = self.plans.get((type, outer, depth))
        if plan is None:
            roots = [Cursor(block.root, depth, rank) for rank, block in enumerate(type.patterns)]
            inner = outer.joined(roots)
            inner = inner.joined(inner.renamed(type.renames))
            found = _candidates(inner, type.declarations, depth)
            for name, assignment in type.assignments.items():
                found.setdefault(name, []).insert(0, (assignment, depth))
            bindings = {}
            for name, declaration in type.declarations.items():
                has_default = declaration.default is not REQUIRED
                if name in found and (binding := self._choose(found[name], has_default)):
                    bindings[name] = binding
            plan = self.plans[type, outer, depth] = Plan(type, inner, bindings, {})
        return plan

    def type_name(self, scope: Scope, own: Assignment | None, depth: int) -> Binding | None:
        """Choose the `typename` of a part of the module at `depth`. `own` stands between < >."""
        key = (scope, own, depth)
        if key not in self._type_names:
            found = _candidates(scope, ["typename"], depth).get("typename", [])
            self._type_names[key] = self._choose([(own, depth), *found] if own else found, True)
        return self._type_names[key]

    def _choose(self, candidates: list[Candidate], has_default: bool) -> Binding | None:
        """The first fixed value wins, or else the last default. The ini file's lines come last."""
        defaults = [candidate for candidate in candidates if candidate[0].is_default]
        self.used.update(assignment for assignment, _ in defaults)
        fixed = [
            candidate
            for candidate in candidates
            if not candidate[0].is_default
            and (defaults or has_default or candidate[0].source not in ("default", ""))
        ]
        if fixed:
            winner = fixed[0][0]
            self.used.add(winner)
            for loser, _ in fixed[1:]:
                if loser is not winner:
                    self.hidden_by.setdefault(loser, winner)
            if not winner.takes_default:
                return Binding(*fixed[0])
        return Binding(*defaults[-1]) if defaults else None

    def misspelling_of(self, name: str, scope: Scope) -> str:
        """Return a hint if a key reaches `scope` and ends in something much like `name`."""
        lines = (a for at in scope.cursors for same in at.branch.leaves.values() for a in same)
        for line in sorted(lines, key=lambda assignment: assignment.order):
            written = line.key.rpartition(".")[2]
            if (
                line not in self.used
                and line not in self.hidden_by
                and did_you_mean(written, [name])
            ):
                return f"Is {written} at {line.place} meant to be {name}?"
        return ""


def _candidates(scope: Scope, names: Any, depth: int) -> dict[str, list[Candidate]]:
    """Return the patterns that fit each name: the innermost module's first, then the ini's."""
    matches = sorted(scope.matches(names), key=lambda m: (-m[1].depth, m[1].rank, m[2].order))
    found: dict[str, list[Candidate]] = {}
    for name, cursor, assignment in matches:
        seen_from = depth if cursor.depth == INI_DEPTH else cursor.depth
        found.setdefault(name, []).append((assignment, seen_from))
    return found
