"""How nodes join a topology, start, start again and leave."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mypy_extensions import i64

from tickwire.components import lifecycle
from tickwire.components.calls import family_of
from tickwire.components.component import claim
from tickwire.kernel.errors import InputError
from tickwire.rounds.counts import keep_counts
from tickwire.rounds.node import Node
from tickwire.space.grid import check_position

if TYPE_CHECKING:
    from tickwire.rounds.clock import Clock


def path_for(clock: Clock, node_id: i64) -> str:
    return f"{clock.prefix}node[{node_id}]"


def add(clock: Clock, node: Node, node_id: i64, x: float, y: float, z: float) -> None:
    """Add a node, start it if the topology has started, and only then link it."""
    graph, path, mobility = clock.graph, path_for(clock, node_id), node._mobility
    check_position(x, y, z)
    if path in clock.world.components:
        raise InputError(f"there is a node with the id {node_id} already")
    if mobility is not None:
        clock.motion.begin(mobility, path, x, y, z)
        x, y, z = mobility.x, mobility.y, mobility.z
    claim(node, path)
    clock.next_id = max(clock.next_id, node_id + 1)
    node._clock, node._id, node._x, node._y, node._z = clock, node_id, x, y, z
    _take_defaults(clock, node)
    keep_counts(node)
    graph.seat(node)
    clock.roster.add(node)
    if mobility is not None:
        clock.motion.follow(node, mobility)
    node._is_waiting = not node.starts_down
    if not clock.is_started:
        node.starts_down = True
    clock.world.admit(node, "")
    if not node._is_removed:
        graph.notices.for_listeners("node_added", (node,))
        graph.radio_changed(node)


def start_all(clock: Clock) -> None:
    """Start every node afresh, but for those that were told to start down."""
    nodes = clock.graph.nodes()
    for node in nodes:
        if node._is_waiting:
            node.starts_down = False
        for member in reversed(family_of(node)):
            if member._is_up:
                member._is_up = False
                member._go_down(False)
                member._scope.close()
    for node in nodes:
        if not node.starts_down:
            lifecycle.start_up(node)
    clock.graph.notices.for_listeners("start", ())
    clock.graph.notices.tell()


def _take_defaults(clock: Clock, node: Node) -> None:
    if node._communication_range is None:
        node._communication_range = clock.defaults["communication_range"]
    if node._sensing_range is None:
        node._sensing_range = clock.defaults["sensing_range"]
    if node._wireless is None:
        node._wireless = clock.defaults["wireless"]
