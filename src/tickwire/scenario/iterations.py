"""Parameter studies: the ${...} of a config, unrolled into numbered runs as OMNeT++ does."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Final, NamedTuple

from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.scenario import limits
from tickwire.scenario.expression import Context, evaluate_as
from tickwire.scenario.ini import Entry

REPETITION: Final = "repetition"
PREDEFINED: Final = frozenset(
    [
        "configname",
        "datetime",
        "datetimef",
        "experiment",
        "inifile",
        "iterationvars",
        "iterationvarsd",
        "iterationvarsf",
        "measurement",
        "network",
        "processid",
        "repetition",
        "replication",
        "resultdir",
        "runid",
        "runnumber",
        "seedset",
    ]
)

_STRING_OR_BRACKET: Final = r'"(?:\\.|[^"\\])*+"|[][(){}]'
_PARTS: Final = re.compile(r"(?:([^\W\d]\w*)\s*=(?!=))?(.*?)(?:!\s*([^\W\d]\w*))?", re.DOTALL)
_RANGE: Final = re.compile(r'([^"]*?)\.\.(.*?)(?:\bstep\b(.*))?', re.DOTALL)
_MENTION: Final = re.compile(r"\$(?:\{(\w+)\}|(\w+))")

# A run's values so far, and the position of each in its list.
PartialRun = tuple[dict[str, str], dict[str, int]]


class Variable(NamedTuple):
    name: str
    items: list[str]
    follows: str | None  # the variable after '!', with which it goes in step
    place: Place

    def needs(self) -> set[str]:
        mentioned = {a or b for item in self.items for a, b in _MENTION.findall(item)}
        return mentioned | ({self.follows} if self.follows else set())


class Study:
    """The iteration variables of a config."""

    def __init__(self, entries: list[Entry]) -> None:
        self.variables: dict[str, Variable] = {}
        self._templates: dict[Entry, list[str]] = {}  # text and variables' names in turn
        self._characters = 0  # in all values that were made
        for entry in entries:
            if "${" in entry.text and entry.key != "constraint":
                self._templates[entry] = self._template(entry)
        for entry, template in self._templates.items():
            for name in template[1::2]:
                _require(name, {*self.variables, *PREDEFINED}, entry.place)

    def _template(self, entry: Entry) -> list[str]:
        template, rest = [], entry.text
        limits.check(rest.count("${"), limits.VARIABLES_IN_A_LINE, "${...} in a line", entry.place)
        while "${" in rest:
            before, _, rest = rest.partition("${")
            inside = next(_split_outside_brackets(rest, "}"))
            if inside == rest:
                raise InputError("a '${' is not closed", entry.place, "Add the '}'")
            template += [before, self._define(inside.strip(), entry.place)]
            rest = rest[len(inside) + 1 :]
        return [*template, rest]

    def _define(self, inside: str, place: Place) -> str:
        if inside.isidentifier():
            return inside
        parts = _PARTS.fullmatch(inside)
        assert parts  # every part is optional
        name = parts[1] or str(sum(known.isdigit() for known in self.variables))
        if name in self.variables or name in PREDEFINED:
            hint = f"Write ${{{name}}} to use its value, or choose another name"
            raise InputError(f"the variable {name} is already defined", place, hint)
        limits.check(len(self.variables) + 1, limits.ITERATION_VARIABLES, "variables", place)
        written = list(islice(_split_outside_brackets(parts[2], ","), limits.RUNS + 1))
        limits.check(len(written), limits.RUNS, "runs", place)
        items = [item.strip() for item in written if item.strip()]
        self.variables[name] = Variable(name, items, parts[3], place)
        return name

    def substitute(self, entry: Entry, values: Mapping[str, str]) -> str:
        """Return a line's value with each ${...} replaced."""
        template = self._templates.get(entry, [entry.text])
        for name in template[1::2]:
            if name not in values:
                raise InputError(f"${{{name}}} has no value yet in {entry.key}", entry.place)
        check_expansion(template[1::2], values, entry.place)
        return "".join(values[part] if n % 2 else part for n, part in enumerate(template))

    def unroll(self, options: Mapping[str, Entry]) -> list[dict[str, str]]:
        """Return the variables' values for each run, in the order of the run numbers."""
        repeat = options.get("repeat") or Entry("repeat", "1", Place(""), "")
        count = evaluate_as("int", "", repeat.text, Context(repeat.place), "repeat")
        if count < 1:
            raise InputError(f"repeat is {count}", repeat.place, "Make it 1 or more")
        repetitions = Variable(REPETITION, [f"0..{count - 1}"], None, repeat.place)
        variables = {**self.variables, REPETITION: repetitions}
        # The loops are lazy, so the first run is whole, or refused, before the second is begun.
        runs: Iterable[PartialRun] = [({}, {})]
        fewest = 1
        for variable in _nested(variables, options.get("iteration-nesting-order")):
            if not variable.needs():
                fewest *= len(_values(variable, {}))
                limits.check(fewest, limits.RUNS, "runs", variable.place)
            runs = self._expand(variable, runs)
        values = [run for run, _ in runs]
        if constraint := options.get("constraint"):
            values = [run for run in values if holds(constraint.text, run, constraint.place)]
            if not values:
                raise InputError("no run meets the constraint", constraint.place, "Loosen it")
        return values

    def _expand(self, variable: Variable, runs: Iterable[PartialRun]) -> Iterator[PartialRun]:
        """Add one loop inside the others."""
        name, _, follows, place = variable
        needs, total = sorted(variable.needs() - {follows or ""}), 0
        known: dict[tuple[str, ...], list[str]] = {}
        for values, positions in runs:
            key = tuple(values[other] for other in needs)
            if (choices := known.get(key)) is None:
                choices = known[key] = _values(variable, values)
                self._characters += sum(map(len, choices))
                what = "characters in the values of all runs"
                limits.check(self._characters, limits.STRING_LENGTH, what, place)
            if follows and positions[follows] >= len(choices):
                problem = f"this list has fewer values than {follows}, which it follows"
                raise InputError(problem, place, "Give both the same number of values")
            total += 1 if follows else len(choices)
            limits.check(total, limits.RUNS, "runs", place)
            for position in [positions[follows]] if follows else range(len(choices)):
                yield {**values, name: choices[position]}, {**positions, name: position}
        if not total:
            hint = "List values, or a rising range such as 1..10 step 2"
            raise InputError("this iteration has no values", place, hint)


def check_expansion(names: list[str], values: Mapping[str, str], place: Place | None) -> None:
    """Variables that each name the one before them twice grow without bound."""
    added = sum(len(values.get(name, "")) for name in names)
    limits.check(added, limits.EXPANSION, "characters from ${...} in one value", place)


def _require(name: str, known: Mapping[str, object] | set[str], place: Place) -> None:
    if name not in known:
        hint = did_you_mean(name, known) or f"Define it as in ${{{name}=1,2,3}}"
        raise InputError(f"unknown variable ${name}", place, hint)


def _split_outside_brackets(text: str, separator: str) -> Iterator[str]:
    start, depth = 0, 0
    for token in re.finditer(f"{_STRING_OR_BRACKET}|{separator}", text, re.DOTALL):
        if token[0] == separator and depth == 0:
            yield text[start : token.start()]
            start = token.end()
        else:
            depth += (token[0] in "([{") - (token[0] in ")]}")
    yield text[start:]


def _nested(variables: dict[str, Variable], order: Entry | None) -> Iterator[Variable]:
    """Yield the variables from the outermost loop in. Each comes after those that it needs."""
    names = [*(order.text.strip('"').replace(",", " ").split() if order else []), "*"]
    for name in names:
        if order and name != "*":
            _require(name, variables, order.place)
    names.insert(star := names.index("*"), "*")
    names[star:star] = [name for name in variables if name not in names]
    waiting = [variables[name] for name in dict.fromkeys(names) if name != "*"]
    for variable in waiting:
        for name in sorted(variable.needs()):
            _require(name, variables, variable.place)
    while waiting:
        later = {variable.name for variable in waiting}
        ready = next((variable for variable in waiting if not variable.needs() & later), None)
        if ready is None:
            raise InputError(f"the variable {waiting[0].name} depends on itself", waiting[0].place)
        waiting.remove(ready)
        yield ready


def _values(variable: Variable, outer: Mapping[str, str]) -> list[str]:
    values: list[str] = []
    characters = 0
    for written in variable.items:
        item = _fill(written, outer, variable.place)
        characters += len(item)
        limits.check(characters, limits.STRING_LENGTH, "characters in a list", variable.place)
        bounds = ".." in item and _RANGE.fullmatch(item)
        if not bounds:
            values.append(item)
            continue
        context, subject = Context(variable.place), f"the range {item}"
        first, last, step = (
            evaluate_as("double", "", b, context, subject) for b in bounds.groups("1")
        )
        if step == 0 or not math.isfinite(first + last + step):
            raise InputError(f"{subject} never ends", variable.place, "Give it another step")
        # The slack keeps the last value when the step is not exact in binary.
        count = max((last - first) / step + 1.000001, 0)
        limits.check(len(values) + count - 1, limits.RUNS, "runs", variable.place)
        values += [_spell(first + step * n) for n in range(int(count))]
    return values


def _spell(number: float) -> str:
    short = f"{number:g}"  # as OMNeT++ has it, unless that would change a whole number
    return str(int(number)) if number.is_integer() and float(short) != number else short


def _fill(text: str, values: Mapping[str, str], place: Place) -> str:
    def value(mention: re.Match[str]) -> str:
        _require(mention[1] or mention[2], values, place)
        return values[mention[1] or mention[2]]

    check_expansion([a or b for a, b in _MENTION.findall(text)], values, place)
    return _MENTION.sub(value, text)


def holds(condition: str, values: Mapping[str, str], place: Place) -> bool:
    """Evaluate a constraint or a run filter, in which $name stands for a variable."""
    filled = _fill(condition, values, place)
    return bool(evaluate_as("bool", "", filled, Context(place), condition))
