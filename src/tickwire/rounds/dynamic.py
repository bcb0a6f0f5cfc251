"""Graphs whose wires come and go. The wires of a round are laid as it begins."""

# Not compiled: its cost is in the wiring.

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from tickwire.kernel.errors import InputError
from tickwire.kernel.random import RandomStream
from tickwire.rounds.node import Node

if TYPE_CHECKING:
    from tickwire.rounds.topology import Topology

Pair = tuple[Node | int, Node | int]
Interval = tuple[int, int | None]


class _Wiring:
    """Lays and takes away wires, by the number of their pair."""

    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self._present: dict[int, None] = {}

    def _ends(self, pair: int) -> tuple[Node, Node]:
        raise NotImplementedError

    def _set(self, pair: int, is_present: bool) -> None:
        if is_present == (pair in self._present):
            return
        if is_present:
            self._present[pair] = None
        else:
            del self._present[pair]
        a, b = self._ends(pair)
        if not (a._is_removed or b._is_removed):
            self.topology._clock.graph.wire(a, b, False, is_present)
            self.topology._clock.graph.notices.tell()

    def _checked(self, pairs: Iterable[Pair]) -> list[tuple[Node, Node]]:
        topology, found, seen = self.topology, [], set()
        for pair in pairs:
            a, b = (topology._own(n) if isinstance(n, Node) else topology.node(n) for n in pair)
            key = frozenset((a._id, b._id))
            if a is b or key in seen:
                problem = "are one node" if a is b else "are paired twice"
                raise InputError(f"{a.path} and {b.path} {problem}")
            seen.add(key)
            found.append((a, b))
        return found


class TimeVaryingGraph(_Wiring):
    """Wires each pair of nodes or ids during its intervals, which repeat if there is a `period`.

    An interval (first, end) is the rounds from `first` to before `end`, which may be None.
    """

    def __init__(
        self,
        topology: Topology,
        intervals: Mapping[Pair, Iterable[Interval]],
        period: int | None = None,
    ) -> None:
        super().__init__(topology)
        if period is not None and not (hasattr(period, "__index__") and period >= 1):
            raise InputError(f"a period is a whole number of rounds, 1 or more, not {period!r}")
        self.period = period
        self._pairs = self._checked(intervals)
        self._intervals = [[check_interval(*each) for each in own] for own in intervals.values()]
        self._changing: dict[int | None, list[int]] = defaultdict(list)  # pairs, by round
        for pair, own in enumerate(self._intervals):
            for round in {date for interval in own for date in interval}:
                self._changing[round].append(pair)
        self._played: int | None = None
        self._play()
        topology.add_listener("round", self._play)
        topology.add_listener("start", self._play)

    def _ends(self, pair: int) -> tuple[Node, Node]:
        return self._pairs[pair]

    def _play(self) -> None:
        round = self.topology.round % self.period if self.period else self.topology.round
        follows, self._played = self._played == round - 1, round
        for pair in self._changing.get(round, ()) if follows else range(len(self._pairs)):
            own = self._intervals[pair]
            self._set(pair, any(first <= round < (end or math.inf) for first, end in own))


class EdgeMarkovianGraph(_Wiring):
    """Each round, an absent wire comes with chance `birth`, and a present one goes with `death`.

    It begins in its steady state. `pairs` are those that can be wired: by default all pairs of the
    nodes there are now. A round costs as much as its changes, however many pairs there are.
    """

    def __init__(
        self, topology: Topology, birth: float, death: float, pairs: Iterable[Pair] | None = None
    ) -> None:
        super().__init__(topology)
        if not (0 <= birth <= 1 and 0 <= death <= 1 and birth + death > 0):
            raise InputError(
                f"birth and death are chances from 0 to 1 and not both 0, not {birth} and {death}"
            )
        self.birth, self.death = birth, death
        self._nodes = topology.nodes
        self._pairs = None if pairs is None else self._checked(pairs)
        self._count = math.comb(len(self._nodes), 2) if self._pairs is None else len(self._pairs)
        self._random = RandomStream(topology._placement.bits(), "edges")
        for pair in self._chosen(self._count, birth / (birth + death)):
            self._set(pair, True)
        topology.add_listener("round", self._play)

    def _ends(self, pair: int) -> tuple[Node, Node]:
        if self._pairs is not None:
            return self._pairs[pair]
        later = (1 + math.isqrt(1 + 8 * pair)) // 2
        return self._nodes[pair - math.comb(later, 2)], self._nodes[later]

    def _play(self) -> None:
        if self.topology.round == 0:
            return
        present = list(self._present)
        born = [pair for pair in self._chosen(self._count, self.birth) if pair not in self._present]
        for index in self._chosen(len(present), self.death):
            self._set(present[index], False)
        for pair in born:
            self._set(pair, True)

    def _chosen(self, count: int, chance: float) -> Iterator[int]:
        """Yield each number below `count` with this chance, by leaping over those not chosen."""
        number = -1
        while chance > 0 and (number := number + 1 + self._random.geometric(chance)) < count:
            yield number


def check_interval(first: int, end: int | None) -> Interval:
    dates = (first,) if end is None else (first, end)
    if not all(hasattr(date, "__index__") for date in dates) or first < 0 or dates[-1] < first:
        raise InputError(f"({first!r}, {end!r}) is not an interval of rounds")
    if end == first:
        raise InputError(f"the interval ({first}, {end}) is empty", hint="Its end is not in it")
    return first, end
