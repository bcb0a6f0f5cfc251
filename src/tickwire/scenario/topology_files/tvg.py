"""JBotSim's time-varying graphs: vertices with places, then edges with their intervals."""

import re

from tickwire.kernel.errors import InputError, Place
from tickwire.rounds.dynamic import Interval, check_interval
from tickwire.scenario.source import located
from tickwire.scenario.topology_files import common
from tickwire.scenario.topology_files.common import Graph, number

_INTERVAL = re.compile(r"(\d{1,15})-(\d{1,15})")
_HINT = "Write 'vertices', lines like 'a 200 100', then 'edges' and lines like 'a b 0-30 70-80'"


def read(text: str, place: Place) -> Graph:
    intervals: dict[tuple[object, ...], list[Interval]] = {}
    graph, section = common.new_graph(wireless=False, intervals=intervals), ""
    for line, here in common.lines_of(text, place):
        words = line.split()
        if line in ("vertices", "edges"):
            section = line
        elif section == "vertices" and len(words) in (1, 3):
            axes = {a: number(word, a, here) for a, word in zip("xy", words[1:], strict=False)}
            common.add_node(graph, words[0], here, axes)
        elif section == "edges" and len(words) >= 2:
            pair = tuple(sorted(common.ends(graph, words[:2], here), key=str))
            intervals.setdefault(pair, []).extend(_interval(word, here) for word in words[2:])
        elif section:  # before the first section, JBotSim takes any text as a comment
            raise InputError(f"cannot read {line[:60]!r}", here, _HINT)
    if section != "edges":
        raise InputError("the line 'edges' is missing", place, _HINT)
    return graph


def _interval(word: str, place: Place) -> Interval:
    found = _INTERVAL.fullmatch(word)
    if found is None:
        raise InputError(f"{word[:60]!r} is not an interval", place, "Write it like 70-80")
    try:
        return check_interval(int(found[1]), int(found[2]))
    except InputError as error:
        raise located(error, place) from None
