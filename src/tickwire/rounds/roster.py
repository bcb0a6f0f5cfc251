"""Gives the nodes their turns in a round."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.random import RandomStream
from tickwire.rounds.hooks import Hooks, Notices, call
from tickwire.rounds.mailroom import BATCH
from tickwire.rounds.node import Node

_TURNS: Final = ("pre_clock", "on_clock", "post_clock")


@mypyc_attr(serializable=True)
class Roster:
    """Lists a node only for the hooks that its class overrides."""

    def __init__(self, random: RandomStream, notices: Notices) -> None:
        self.random: RandomStream = random
        self._notices: Notices = notices
        self._hooks: dict[type, Hooks] = {}
        self._takers: dict[str, dict[int, Node]] = {turn: {} for turn in _TURNS}  # then by slot

    def hooks_of(self, node: Node) -> Hooks:
        hooks = self._hooks.get(type(node))
        if hooks is None:
            hooks = self._hooks[type(node)] = Hooks(type(node), Node)
            self._notices.expect(hooks)
        return hooks

    def add(self, node: Node, hooks: Hooks) -> None:
        node._hooks = hooks
        for turn, takers in self._takers.items():
            if turn in hooks.by_name:
                takers[node._slot] = node

    def remove(self, node: Node) -> None:
        for takers in self._takers.values():
            takers.pop(node._slot, None)

    def call_all(self, turn: str) -> None:
        takers = self._takers[turn]
        if takers:
            for node in list(takers.values()):
                if _is_running(node) and node._hooks is not None:
                    call(node, turn, node._hooks.by_name[turn])

    def clock_due_in_random_order(self, rounds_begun: i64) -> None:
        due = [node for node in self._takers["on_clock"].values() if _is_due(node, rounds_begun)]
        order = self._permutation(len(due))
        for start in range(0, len(order), BATCH):
            batch = [due[index] for index in order[start : start + BATCH]]
            _fetch(batch)
            for node in batch:
                if _is_running(node) and node._hooks is not None:
                    call(node, "on_clock", node._hooks.on_clock)

    def _permutation(self, count: i64) -> vec[i64]:
        order = vec[i64]()
        for index in range(count):
            order = append(order, index)
            other = self.random.below(index + 1)
            order[index], order[other] = order[other], index
        return order


def _fetch(nodes: list[Node]) -> i64:
    total: i64 = 0
    for node in nodes:
        total += node._slot + (1 if node._scope.held is None else 0)
    return total


def _is_running(node: Node) -> bool:
    return node._is_up and node._scope.held is None


def _is_due(node: Node, rounds_begun: i64) -> bool:
    waited = rounds_begun - node._period_start
    return waited > 0 and (node.clock_period == 1 or waited % node.clock_period == 0)
