"""vector-recording and its kin, as a function of a component's path and a statistic's name."""

from typing import Any, Final

from tickwire.kernel.names import camel_case
from tickwire.results.omnetpp import INET_NAMES
from tickwire.scenario.expression import Context, evaluate_as
from tickwire.scenario.ini import Entry
from tickwire.scenario.options import option_name
from tickwire.scenario.patterns import Branch, Cursor, Scope
from tickwire.scenario.values import FLAG_WORDS
from tickwire.stats.recorder import Selection

Rule = tuple[str, bool]

# One of our statistics stands for several of INET's results, and is kept if any is wanted.
# Each result is listed with its possible spellings.
_RESULTS: Final = {
    "vector-recording": [[":vector", ":vector(packetBytes)"]],
    "scalar-recording": [[":count"], [":sum(packetBytes)"], [":mean"], [":max"], [":timeavg"]],
}
_IN_INET_3: Final = {"packet_sent": "sentPk", "packet_received": "rcvdPk"}
_STATISTIC: Final = "statistic-recording"


def selection(option: str, entries: list[Entry], network: str) -> Selection:
    """Return what the lines for `option` and for statistic-recording leave switched on."""
    own, general = (
        [(entry.key, _is_on(entry)) for entry in entries if option_name(entry.key) == name]
        for name in (option, _STATISTIC)
    )
    for name, rules in [(option, own), (_STATISTIC, general)]:
        if rules[:1] == [(f"**.{name}", False)]:
            return False
    return all(is_on for _, is_on in own + general) or Switches(option, own + general, network)


def _is_on(entry: Entry) -> bool:
    if entry.text in FLAG_WORDS:
        return FLAG_WORDS[entry.text]
    return bool(evaluate_as("bool", "", entry.text, Context(entry.place), entry.key))


class Switches:
    """A picklable selection."""

    def __init__(self, option: str, rules: list[Rule], network: str) -> None:
        self._arguments = (option, rules, network)
        root = Branch()
        for order, (key, is_on) in enumerate(rules):
            root.add(key, (order, is_on))
        self._scope = Scope(frozenset([Cursor(root, 0, 0)])).step(network)
        self._answers: dict[tuple[Scope, str], bool] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Switches, self._arguments

    def __call__(self, path: str, statistic: str) -> bool:
        scope = self._scope
        for step in path.split("."):
            name, _, index = step.removesuffix("]").partition("[")
            scope = scope.step(name, int(index)) if index.isdecimal() else scope.step(step)
        if (scope, statistic) not in self._answers:
            self._answers[scope, statistic] = self._decide(scope, statistic)
        return self._answers[scope, statistic]

    def _decide(self, scope: Scope, statistic: str) -> bool:
        aliases = [renamed.get(statistic) for renamed in INET_NAMES.values()]
        aliases.append(_IN_INET_3.get(statistic))
        names = [camel_case(statistic), *filter(None, aliases)]
        option = self._arguments[0]
        return _first(scope, names, _STATISTIC) and any(
            _first(scope, [name + end for name in names for end in ends], option)
            for ends in _RESULTS[option]
        )


def _first(scope: Scope, names: list[str], option: str) -> bool:
    rules = [rule for name in names for _, _, rule in scope.step(name).matches([option])]
    return bool(min(rules)[1]) if rules else True
