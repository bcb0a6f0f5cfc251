"""Cuts, partitions and spells of loss or delay, for whatever carries data between components."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.causes import NO_CAUSES
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.random import RandomStream

if TYPE_CHECKING:
    from tickwire.components.world import World

LOST: Final = -1
LOSS_REASON: Final = "injected fault"


@mypyc_attr(serializable=True)
class Impairment(Constructible):
    """What a spell does to each message, until the tick `ends`."""

    def __init__(self, ends: i64) -> None:
        self.ends: i64 = ends
        self.loss: float = 0.0
        self.delay: i64 = 0
        self.jitter: i64 = 0


@mypyc_attr(serializable=True)
class Impairments(Constructible):
    """A world has one from its first such fault on. Links, wires, radios and engines ask it.

    A path stands for its parts too. All is filed by path, so that a message pays only for the
    faults at its own two ends.
    """

    def __init__(self, world: World) -> None:
        self._world: World = world
        self._cuts: dict[tuple[str, str], frozenset[str]] = {}  # the causes of each
        self._partitions: dict[str, set[frozenset[str]]] = {}  # the sides that a path is on
        self.sides: set[frozenset[str]] = set()  # of every partition so far
        self._spells_end: i64 = 0
        self._spells: dict[tuple[str, str], list[Impairment]] = {}  # "" stands for all the rest
        self._streams: dict[tuple[str, str, str], RandomStream] = {}

    def cut(self, a: str, b: str, cause: str) -> None:
        self._cuts[_pair(a, b)] = self.causes_of_cut(a, b) | {cause}

    def repair(self, a: str, b: str, cause: str) -> None:
        remaining = self._cuts.pop(_pair(a, b), NO_CAUSES) - {cause}
        if remaining:
            self._cuts[_pair(a, b)] = remaining

    def causes_of_cut(self, a: str, b: str) -> frozenset[str]:
        return self._cuts.get(_pair(a, b), NO_CAUSES)

    def partition(self, paths: list[str]) -> None:
        side = frozenset(paths)
        self.sides.add(side)
        for path in paths:
            self._partitions.setdefault(path, set()).add(side)

    def heal(self, paths: list[str]) -> None:
        """End the partition that has this side, or given none, every partition."""
        side = frozenset(paths)
        for path in paths or list(self._partitions):
            remaining = self._partitions.pop(path, set()) - {side}
            if remaining and paths:
                self._partitions[path] = remaining

    def add_spell(self, a: str, b: str, spell: Impairment) -> None:
        now, pair = self._world.scheduler.now, _pair(a, b)
        self._spells[pair] = [old for old in self._spells.get(pair, []) if old.ends > now] + [spell]
        self._spells_end = max(self._spells_end, spell.ends)

    def separates(self, a: str, b: str) -> bool:
        """Whether a cut or a partition lies between two paths."""
        return self._separates(_with_owners(a), _with_owners(b))

    def extra_delay(self, sender: str, receiver: str, which: str = "") -> i64:
        """Return the ticks to add to what is sent now between these paths, or LOST.

        `which` tells apart the wires of one pair.
        """
        if self._spells and self._spells_end <= self._world.scheduler.now:
            self._spells.clear()
        if not (self._cuts or self._partitions or self._spells):
            return 0
        senders, receivers = _with_owners(sender), _with_owners(receiver)
        if self._separates(senders, receivers):
            return LOST
        delay: i64 = 0
        for spell in self._spells_between(senders, receivers):
            if spell.ends <= self._world.scheduler.now:
                continue
            if spell.loss > 0.0 and self._stream(sender, receiver, which).random() < spell.loss:
                return LOST
            delay += spell.delay
            if spell.jitter:
                delay += self._stream(sender, receiver, which).below(spell.jitter + 1)
        return delay

    def _separates(self, senders: list[str], receivers: list[str]) -> bool:
        if self._cuts:
            for sender in senders:
                for receiver in receivers:
                    if _pair(sender, receiver) in self._cuts:
                        return True
        if self._partitions:
            return self.sides_of(senders) != self.sides_of(receivers)
        return False

    def sides_of(self, paths: list[str]) -> set[frozenset[str]]:
        return {side for path in paths for side in self._partitions.get(path, ())}

    def _spells_between(self, senders: list[str], receivers: list[str]) -> list[Impairment]:
        if not self._spells:
            return []
        pairs = [("", "")]
        pairs += [("", path) for path in senders if path not in receivers]
        pairs += [("", path) for path in receivers if path not in senders]
        pairs += [_pair(sender, receiver) for sender in senders for receiver in receivers]
        return [spell for pair in dict.fromkeys(pairs) for spell in self._spells.get(pair, [])]

    def _stream(self, sender: str, receiver: str, which: str) -> RandomStream:
        """Each direction of each link has its own, so that no other's traffic shifts its draws."""
        stream = self._streams.get((sender, receiver, which))
        if stream is None:
            stream = RandomStream(self._world.seed, f"/faults/{sender}/{receiver}/{which}")
            self._streams[sender, receiver, which] = stream
        return stream


def _pair(a: str, b: str) -> tuple[str, str]:
    return (a, b) if a < b else (b, a)


def _with_owners(path: str) -> list[str]:
    paths = []
    while path:
        paths.append(path)
        path = path.rpartition(".")[0]
    return paths
