"""The faults that a search may try, and how it draws them."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Final, NamedTuple

from tickwire.components.lifecycle import is_immune
from tickwire.kernel import units
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.kernel.trace import path_pattern
from tickwire.rounds.clock import Clock
from tickwire.simulation.faults.aim import can_be_linked
from tickwire.simulation.faults.schedule import Faults
from tickwire.simulation.simulation import Time
from tickwire.study.model_file import simulation_of

# Each fault that needs undoing, and the step that undoes it. The others are spells.
_RECOVERY: Final = {"crash": "startup", "shutdown": "startup", "cut": "repair", "partition": "heal"}
KINDS: Final = (*_RECOVERY, "lose", "delay", "reorder")
DIGITS: Final = 6  # of a drawn time
_SHORTEST_SHARE: Final = 1e-3


@dataclass(frozen=True)
class FaultSpace:
    """Which kinds of fault to try, on which components, how many at most, and how long.

    `targets` are paths or patterns; by default, all components that are no part of another.
    Faults start from `start` on and are over by `end`. By default that is the end of the run,
    or its middle if something must happen eventually.
    """

    kinds: Sequence[str] = ("crash", "cut", "partition", "lose", "delay", "reorder")
    targets: str | Sequence[str] | None = None
    at_most: int = 6
    start: Time = 0
    end: Time | None = None
    longest: Time | None = None

    def __post_init__(self) -> None:
        if isinstance(self.kinds, str):
            object.__setattr__(self, "kinds", tuple(self.kinds.replace(",", " ").split()))
        for kind in self.kinds:
            if kind not in KINDS:
                hint = did_you_mean(str(kind), KINDS) or f"Use {', '.join(KINDS)}"
                raise InputError(f"unknown kind of fault {kind!r}", hint=hint)
        if self.at_most < 0:
            raise InputError(f"at_most must be 0 or more, not {self.at_most}")


def space_of(faults: Any) -> FaultSpace:
    """Take a space, or only its kinds, or None for the default."""
    if isinstance(faults, FaultSpace):
        return faults
    if not isinstance(faults, str | list | tuple | None):
        raise InputError(f"faults is a FaultSpace or a list of kinds, not {faults!r}")
    return FaultSpace() if faults is None else FaultSpace(faults)


class Fault(NamedTuple):
    """One fault together with its recovery."""

    kind: str
    paths: tuple[str, ...]
    start: float
    lasting: float
    strength: float  # a chance of loss, or a delay

    def add_to(self, faults: Faults) -> None:
        if self.kind in _RECOVERY:
            where = [self.paths] if self.kind == "partition" else self.paths
            faults.add(_text(self.start), self.kind, *where)
            faults.add(_text(self.start + self.lasting), _RECOVERY[self.kind], *where)
        else:
            strength = self.strength if self.kind == "lose" else _text(self.strength)
            faults.add(_text(self.start), self.kind, strength, _text(self.lasting), self.paths)

    def rounded(self, start: int, lasting: int, strength: int) -> Fault:
        """Return it with so many significant digits in each number."""
        numbers = (self.start, start), (self.lasting, lasting), (self.strength, strength)
        return Fault(self.kind, self.paths, *(float(f"{x:.{digits}g}") for x, digits in numbers))


def _text(seconds: float) -> str:
    return f"{seconds:.{DIGITS + 3}g}s"


class Drawer:
    """Draws lists of faults from a space, for runs that must be calm from `calm` seconds on."""

    def __init__(self, space: FaultSpace, calm: float, random: Random) -> None:
        self._space, self._random = space, random
        self._start = units.number(space.start, "s")
        self.end = calm if space.end is None else units.number(space.end, "s")
        window = self.end - self._start
        self._longest = window if space.longest is None else units.number(space.longest, "s")
        if min(window, self._longest) <= 0:
            raise InputError(f"there is no time for faults from {self._start:g}s to {self.end:g}s")

    def draw(self, model: Any) -> list[Fault]:
        space, random = self._space, self._random
        targets = _targets(model, space.targets)
        if not (space.kinds and space.at_most):
            return []
        by_kind = {kind: _affected(model, kind, targets) for kind in space.kinds}
        if not any(by_kind.values()):
            raise InputError(f"{' or '.join(space.kinds)} has no effect on {', '.join(targets)}")
        # Each try leaves out some kinds, or rare runs of one kind would drown in the mixture.
        kinds = random.sample(sorted(space.kinds), random.randint(1, len(space.kinds)))
        count = random.randint(1, space.at_most)
        chosen = (random.choice(kinds) for _ in range(count))
        drawn = [self._draw_one(kind, model, by_kind[kind]) for kind in chosen if by_kind[kind]]
        return [fault for fault in drawn if fault is not None]

    def _draw_one(self, kind: str, model: Any, targets: list[str]) -> Fault | None:
        random = self._random
        paths = self._draw_paths(kind, model, targets)
        if paths is None:
            return None
        start = random.uniform(self._start, self.end)
        lasting = min(self._draw_duration(), self.end - start)
        strength = (
            random.choice([1.0, random.random()]) if kind == "lose" else self._draw_duration()
        )
        if kind in ("delay", "reorder"):  # what it holds back must arrive before the calm too
            strength = min(strength, self.end - start)
        return Fault(kind, paths, start, lasting, strength).rounded(DIGITS, DIGITS, DIGITS)

    def _draw_paths(self, kind: str, model: Any, targets: list[str]) -> tuple[str, ...] | None:
        random = self._random
        if kind in ("crash", "shutdown"):
            return (random.choice(targets),)
        if kind == "partition":
            return tuple(sorted(random.sample(targets, random.randint(1, len(targets) // 2 or 1))))
        if kind == "cut":
            pairs = _neighbours(model, targets)
            return random.choice(pairs) if pairs else None
        everywhere = self._space.targets is None and random.random() < 0.5
        return () if everywhere else (random.choice(targets),)

    def _draw_duration(self) -> float:
        """Races need short faults and timeouts need long ones, so each decade is as likely."""
        return self._longest * math.pow(_SHORTEST_SHARE, self._random.random())


def _targets(model: Any, wanted: str | Sequence[str] | None) -> list[str]:
    components = simulation_of(model).world.components
    if wanted is None:
        found = [
            path
            for path, component in components.items()
            if component.owner is None and not isinstance(component, Clock)
        ]
        if not found:
            raise InputError("the model has no components")
        return found
    found = []
    for pattern in [wanted] if isinstance(wanted, str) else wanted:
        fits = path_pattern(pattern).match  # the parts of a match too, which fail along with it
        matches = [path for path in components if fits(path) and not fits(path.rpartition(".")[0])]
        if not matches:
            hint = did_you_mean(pattern, components)
            raise InputError(f"no component matches the target {pattern!r}", hint=hint)
        found += matches
    return list(dict.fromkeys(found))


def _affected(model: Any, kind: str, targets: list[str]) -> list[str]:
    sim = simulation_of(model)
    if kind in ("crash", "shutdown"):
        return [path for path in targets if not is_immune(sim[path], kind)]
    return [path for path in targets if can_be_linked(sim[path])]


def _neighbours(model: Any, targets: list[str]) -> list[tuple[str, ...]]:
    """Return the linked pairs with a target at an end, or for a model without links, any pairs."""
    links = getattr(model, "links", None)
    if not links:
        return list(itertools.islice(itertools.combinations(targets, 2), 10_000))
    ends = [
        (link.a.owner, link.b.owner) if hasattr(link, "a") else (link.source, link.destination)
        for link in links
    ]
    chosen = set(targets)
    return [(a.path, b.path) for a, b in ends if a.path in chosen or b.path in chosen]
