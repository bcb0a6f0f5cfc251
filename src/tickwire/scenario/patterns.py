"""OMNeT++'s wildcard patterns, and an index that matches many of them down a module tree.

Patterns are stored in a trie of path segments. A `Scope` is the set of trie branches that a
path has reached. Modules that no pattern tells apart share one scope, so the work of matching
is done once for all of them.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache, reduce
from itertools import product
from typing import Any, Final, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.scenario import limits

_PIECE: Final = re.compile(r"\*\*+|\\.|[\[{]\d*\.\.\d*[\]}]|\{[^}]+\}|.", re.DOTALL)
_RANGE: Final = re.compile(r"[\[{](\d*)\.\.(\d*)[\]}]")
_SEGMENT: Final = re.compile(r"(?:\[[^\]]*\]|\{[^}]*\}|[^.])+")
_PLAIN: Final = re.compile(r"([\w$]+)(?:\[(?:(\d{1,18})|\*|(\d{0,18})\.\.(\d{0,18}))\])?")
_SEES_DIGITS: Final = re.compile(r"[\d?{]|\.\.")
_LISTED_RANGE: Final = 256  # a shorter range is filed under each of its indices


class Pattern:
    """A compiled pattern. Matching takes time in proportion to pattern x text at worst."""

    def __init__(self, pattern: str) -> None:
        self._pieces: list[str] = _PIECE.findall(pattern)
        self._prefix = re.split(r"\W", pattern)[0]
        if "{" in self._pieces:
            raise InputError(f"a '{{' in the pattern {pattern!r} is not closed")

    def fullmatch(self, text: str) -> bool:
        if not text.startswith(self._prefix):
            return False
        positions = {0}
        for piece in self._pieces:
            positions = {end for start in positions for end in _ends(piece, text, start)}
            if not positions:
                return False
        return len(text) in positions


def _ends(piece: str, text: str, start: int) -> Collection[int]:
    """Return each position at which `piece` can end if it begins at `start`."""
    if piece[0] == "*":
        dot = text.find(".", start) if piece == "*" else -1
        return range(start, (len(text) if dot < 0 else dot) + 1)
    char = text[start : start + 1]
    if len(piece) == 1 or piece[0] == "\\":
        fits = char not in ("", ".") if piece == "?" else char == piece[-1]
    elif bounds := _RANGE.fullmatch(piece):
        number = re.match(r"\[(\d+)\]" if piece[0] == "[" else r"(\d+)", text[start:])
        if number and float(bounds[1] or 0) <= float(number[1]) <= float(bounds[2] or "inf"):
            return (start + number.end(),)
        return ()
    else:
        spans = re.findall(r"(.)(?:-(.))?", piece[1:-1].removeprefix("^"))
        listed = any(low <= char <= (high or low) for low, high in spans)
        fits = char != "" and listed != piece.startswith("{^")
    return (start + 1,) if fits else ()


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> Pattern:
    return Pattern(pattern)


def segments(pattern: str) -> list[str]:
    """Split a pattern at its dots, but not at those of a range."""
    return _SEGMENT.findall(pattern)


class Branch:
    """A node of the trie. `leaves` holds the items whose pattern has only its last name left."""

    __slots__ = ("_children", "exact", "leaves", "loops", "ranges", "wild", "wild_leaves")

    def __init__(self, loops: bool = False) -> None:
        self.loops = loops  # reached by "**", which may swallow more segments
        self._children: dict[str, Branch] = {}
        self.exact: dict[str, dict[int | None, list[Branch]]] = {}
        self.ranges: dict[str, list[tuple[int, float, Branch]]] = {}
        self.wild: list[tuple[str, Branch]] = []
        self.leaves: dict[str, list[Any]] = {}
        self.wild_leaves: list[tuple[Pattern, Any]] = []

    def add(self, pattern: str, item: Any) -> None:
        """File `item` under a pattern for a module's path and a name in that module."""
        for *owner, name in _spellings(pattern):
            branch = self
            for segment in owner:
                branch = branch._children.get(segment) or branch._grow(segment)
            if name.replace("-", "_").isidentifier():
                branch.leaves.setdefault(name, []).append(item)
            else:
                branch.wild_leaves.append((compile_pattern(name), item))

    def graft(self, path: str, branch: Branch) -> None:
        """Make a module's plain path lead to a branch of another trie too."""
        *owner, name = segments(path)
        parent = self
        for segment in owner:
            parent = parent._children.get(segment) or parent._grow(segment)
        parent.exact.setdefault(name, {}).setdefault(None, []).append(branch)

    def _grow(self, segment: str) -> Branch:
        child = self._children[segment] = Branch(loops=segment == "**")
        plain = _PLAIN.fullmatch(segment)
        if not plain:
            compile_pattern(segment)
            self.wild.append((segment, child))
            return child
        name, index, low, high = plain.groups()
        indices: Collection[int | None]
        if name == segment or index:
            indices = [int(index) if index else None]
        elif high and int(high) - int(low or 0) < _LISTED_RANGE:
            indices = range(int(low or 0), int(high) + 1)
        else:
            self.ranges.setdefault(name, []).append((int(low or 0), float(high or "inf"), child))
            return child
        for each in indices:
            self.exact.setdefault(name, {}).setdefault(each, []).append(child)
        return child

    def follow(self, name: str, index: int | None) -> Iterator[Branch]:
        if self.loops:
            yield self
        if name in self.exact:
            yield from self.exact[name].get(index, ())
        if index is not None:
            yield from (to for low, high, to in self.ranges.get(name, ()) if low <= index <= high)
        for segment, child in self.wild:
            if segment in ("*", "**") or compile_pattern(segment).fullmatch(full_name(name, index)):
                yield child

    def items_under(self, name: str | None) -> Iterator[Any]:
        """Yield the items whose pattern goes on with the plain name `name`, or with anything."""
        below = [self]
        if name is not None:
            below = [child for same in self.exact.get(name, {}).values() for child in same]
            below += [child for _, _, child in self.ranges.get(name, ())]
        for branch in below:
            below.extend(branch._children.values())
            yield from (item for items in branch.leaves.values() for item in items)
            yield from (item for _, item in branch.wild_leaves)

    def tells_apart(self, name: str) -> bool:
        """Tell whether it may matter here which element of the vector `name` a module is."""
        return (
            name in self.exact
            or any(low or high < float("inf") for low, high, _ in self.ranges.get(name, ()))
            or any(_SEES_DIGITS.search(segment) for segment, _ in self.wild)
        )


def full_name(name: str, index: int | None) -> str:
    return name if index is None else f"{name}[{index}]"


def _spellings(pattern: str) -> list[list[str]]:
    """Rewrite a pattern so that "**" stands only as a whole segment, and never last."""
    parts = segments(pattern)
    if "**" not in parts[-1] and all(part == "**" or "**" not in part for part in parts):
        return [parts]
    first, *rest = re.split(r"\*\*+", pattern)
    limits.check(len(rest), limits.WILDCARDS_IN_A_NAME, f"'**' in {pattern!r}")
    return [
        segments(first + "".join(gap + part for gap, part in zip(gaps, rest, strict=True)))
        for gaps in product(["*", "*.*", "*.**.*"], repeat=len(rest))
    ]


class Cursor(NamedTuple):
    """A branch that a path has reached, with where its trie was rooted."""

    branch: Branch
    depth: int  # of the module whose NED block holds the patterns; -1 for the ini file
    rank: int  # among that module's blocks


class Scope:
    """The patterns that may still match at or below a path."""

    __slots__ = ("_elements", "_known", "_steps", "_told_apart", "cursors")

    def __init__(
        self, cursors: frozenset[Cursor], known: dict[frozenset[Cursor], Scope] | None = None
    ) -> None:
        self.cursors = cursors
        self._known = {} if known is None else known
        self._steps: dict[tuple[str, int | None], Scope] = {}
        self._elements: dict[str, Scope] = {}
        self._told_apart: set[str] = set()

    def step(self, name: str, index: int | None = None) -> Scope:
        """Return the scope of the part `name`, or of one element of it."""
        if index is not None and name in self._elements:
            return self._elements[name]
        scope = self._steps.get((name, index))
        if scope is None:
            scope = self._steps[name, index] = self._shared(
                frozenset(
                    Cursor(to, depth, rank)
                    for branch, depth, rank in self.cursors
                    for to in branch.follow(name, index)
                )
            )
            if index is not None and name not in self._told_apart:
                if any(cursor.branch.tells_apart(name) for cursor in self.cursors):
                    self._told_apart.add(name)
                else:
                    self._elements[name] = scope
        return scope

    def joined(self, cursors: list[Cursor]) -> Scope:
        return self._shared(self.cursors.union(cursors)) if cursors else self

    def renamed(self, renames: Mapping[str, str]) -> list[Cursor]:
        """Return cursors that lead to each new path whatever leads to its old one."""
        roots: dict[tuple[int, int], Branch] = defaultdict(Branch)
        for old, new in renames.items():
            *steps, name = old.split(".")
            scope = reduce(Scope.step, steps, self)
            for _, (_, depth, rank), item in scope.matches([name]) if name else ():
                roots[depth, rank].add(new, item)
            for branch, depth, rank in () if name else scope.cursors:
                if not branch.loops or Cursor(branch, depth, rank) not in self.cursors:
                    roots[depth, rank].graft(new, branch)
        return [Cursor(root, *origin) for origin, root in roots.items()]

    def _shared(self, cursors: frozenset[Cursor]) -> Scope:
        if cursors not in self._known:
            self._known[cursors] = Scope(cursors, self._known)
        return self._known[cursors]

    def matches(self, names: Collection[str]) -> Iterator[tuple[str, Cursor, Any]]:
        """Yield each item whose pattern ends here in one of `names`, in no order."""
        for cursor in self.cursors:
            leaves = cursor.branch.leaves
            for name in leaves.keys() & names if leaves else ():
                yield from ((name, cursor, item) for item in leaves[name])
            for pattern, item in cursor.branch.wild_leaves:
                yield from ((name, cursor, item) for name in names if pattern.fullmatch(name))
