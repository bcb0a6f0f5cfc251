"""The keys that had no effect: hidden by another line, misspelt, or matching nothing."""

from typing import Final

from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.scenario.bindings import Binder
from tickwire.scenario.inet3 import TELLING_KEYS
from tickwire.scenario.modules import Module
from tickwire.scenario.patterns import segments
from tickwire.scenario.source import misspelt
from tickwire.scenario.table import rows
from tickwire.scenario.types import BUILT_IN, Assignment

SETTINGS: Final = "--set"  # the section of what the caller sets; no ini section has this name

_MOST_HINTS: Final = 50
_INNER_NAMES: Final = ("app", "channel", "ppp", "pppg$o", "queue", "status")


def review_keys(binder: Binder, root: Module) -> list[str]:
    """Return a note for each line without effect. Refuse a line that is surely a mistake."""
    blocks = dict.fromkeys(block for plan in binder.plans.values() for block in plan.type.patterns)
    lines = [line for block in (binder.keys, *blocks) for line in block.assignments]
    notes, unmatched = [], []
    for line in lines:
        if line in binder.used or line.place is BUILT_IN:
            continue
        if (winner := binder.hidden_by.get(line)) is None:
            unmatched.append(line)
        elif winner.section is None and line.section == SETTINGS:
            raise InputError(_overruled(line, winner), line.place, "Make that a default(...)")
        elif winner.section in (None, line.section):  # else a config overrides its parent
            notes.append(f"{line.place}: {_overruled(line, winner)}")
    return notes + (_Unmatched(binder, root).review(unmatched) if unmatched else [])


def _overruled(line: Assignment, winner: Assignment) -> str:
    if winner.section is not None:
        return f"{line.key} has no effect: {winner.key} at {winner.place} comes first"
    where = "INET" if winner.place is BUILT_IN else winner.place
    return f"{line.key} has no effect: {where} gives it a fixed value"


class _Unmatched:
    def __init__(self, binder: Binder, root: Module) -> None:
        plans, self._problems = binder.plans.values(), root.tree.problems
        self._parameters = {name for plan in plans for name in plan.type.declarations}
        self._modules = {root.name, *(module.name for module in root.descendants()), *_INNER_NAMES}
        for row in [
            *rows().values(),
            *{id(p.type): p.type.row for p in plans if p.type.row}.values(),
        ]:
            self._parameters.update(["typename"], row.takes, row.free, row.fixed, row.renames)
            self._modules.update(old.partition(".")[0] for old in row.renames)
            self._modules.update(row.parts, row.inert_parts)
        # For each key whose last name no type has, the parameters of the modules that it reaches.
        self._reached: dict[Assignment, set[str]] = {}
        for branch, kind in {(at.branch, plan.type) for plan in plans for at in plan.scope.cursors}:
            for name in branch.leaves.keys() - self._parameters:
                for line in branch.leaves[name]:
                    self._reached.setdefault(line, {"typename"}).update(kind.declarations)

    def review(self, lines: list[Assignment]) -> list[str]:
        notes = []
        for number, line in enumerate(lines):
            if line in self._reached:
                with self._problems:
                    self._refuse_misspelling(line)
            hint = self._hint(line) if number < _MOST_HINTS else ""
            if line.section == SETTINGS:
                raise InputError(f"{line.key} matches nothing", line.place, hint)
            notes.append(f"{line.place}: {line.key} matches nothing. {hint}".strip())
        return notes

    def _refuse_misspelling(self, line: Assignment) -> None:
        written = segments(line.key)[-1]
        if written.startswith("display"):
            return  # it cannot change a result, and may be a visualizer's
        if meant := misspelt(written, sorted(self._reached[line])):
            hint = f"Did you mean {meant!r}?"
            raise InputError(f"there is no parameter {written}", line.place, hint)

    def _hint(self, line: Assignment) -> str:
        *path, parameter = segments(line.key)
        if " " in line.key:
            return "It has a space in it"
        if parameter in TELLING_KEYS and parameter not in self._parameters:
            return "That is INET 3's name, and the network is written for INET 4"
        for name in (step.partition("[")[0] for step in path):
            if name.isidentifier() and name not in self._modules:
                return did_you_mean(name, sorted(self._modules)) or f"No module is named {name}"
        if parameter.isidentifier() and parameter not in self._parameters:
            candidates = sorted(self._reached.get(line, self._parameters))
            return did_you_mean(parameter, candidates) or f"No module has a parameter {parameter}"
        if "status" in path:
            return "A node has a status only if its hasStatus is true"
        return f"No module at that path has {parameter}; mind the indices, and that * stops at dots"
