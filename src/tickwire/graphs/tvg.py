"""JBotSim's time-varying graphs: vertices with places, then edges with their intervals."""

import re

from tickwire.graphs import common
from tickwire.graphs.common import Graph, number
from tickwire.kernel.errors import InputError, Place

_INTERVAL = re.compile(r"(\d{1,15})-(\d{1,15})")
_HINT = "Write 'vertices', lines like 'a 200 100', then 'edges' and lines like 'a b 0-30 70-80'"


def read(text: str, place: Place) -> Graph:
    intervals: dict[tuple[object, ...], list[tuple[int, int]]] = {}
    graph, section = common.new_graph(wireless=False, intervals=intervals), ""
    for line, here in common.lines_of(text, place):
        words = line.split()
        if line in ("vertices", "edges"):
            section = line
        elif section == "vertices" and len(words) in (1, 3):
            axes = {a: number(word, a, here) for a, word in zip("xy", words[1:], strict=False)}
            common.add_node(graph, words[0], here, axes)
        elif section == "edges" and len(words) >= 2:
            pair = tuple(sorted(common.two_ends(graph, words[:2], here), key=str))
            intervals.setdefault(pair, []).extend(_interval(word, here) for word in words[2:])
        elif section:  # before the first section, JBotSim takes any text as a comment
            raise InputError(f"cannot read {line[:60]!r}", here, _HINT)
    if section != "edges":
        raise InputError("the line 'edges' is missing", place, _HINT)
    return graph


def _interval(word: str, place: Place) -> tuple[int, int]:
    found = _INTERVAL.fullmatch(word)
    if found is None or int(found[1]) >= int(found[2]):
        hint = "Write it like 70-80: its first round, and the one after its last"
        raise InputError(f"{word[:60]!r} is not an interval", place, hint)
    return int(found[1]), int(found[2])
