"""How nodes join a topology, start, start again and leave."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64

from tickwire.components import lifecycle
from tickwire.components.calls import family_of
from tickwire.components.model import check_ready
from tickwire.components.tree import claim
from tickwire.kernel.errors import InputError
from tickwire.kernel.random import RandomStream
from tickwire.rounds.counts import keep_counts
from tickwire.rounds.node import Node, hold_back, is_held_back, take_defaults
from tickwire.space.grid import check_position

if TYPE_CHECKING:
    from tickwire.rounds.clock import Clock

MAX_ID: Final = 2**53


def path_for(clock: Clock, node_id: i64) -> str:
    return f"{clock.prefix}node[{node_id}]"


def is_id(value: Any) -> bool:
    return hasattr(value, "__index__") and bool(0 <= value <= MAX_ID)


def check_new(node: object) -> None:
    if not isinstance(node, Node):
        hint = "Pass an instance, with () after the class" if isinstance(node, type) else ""
        raise InputError(f"{node!r} is not a node", hint=hint)
    check_ready(node)
    if node._name:
        raise InputError(f"{node.path} has been added already", hint="Make another, or clone() it")


def add(clock: Clock, node: Node, node_id: i64, x: float, y: float, z: float) -> None:
    """Add a node, start it if the topology has started, and only then link it."""
    graph, path, mobility = clock.graph, path_for(clock, node_id), node._mobility
    check_position(x, y, z)
    hooks = clock.roster.hooks_of(node)
    if path in clock.world.components:
        raise InputError(f"there is a node with the id {node_id} already")
    if mobility is not None:
        clock.motion.begin(mobility, path, x, y, z)
        x, y, z = mobility.x, mobility.y, mobility.z
    claim(node, path)
    clock.next_id = max(clock.next_id, node_id + 1)
    node._clock, node._id, node._x, node._y, node._z = clock, node_id, x, y, z
    take_defaults(node, clock)
    keep_counts(node)
    graph.seat(node)
    clock.roster.add(node, hooks)
    if mobility is not None:
        clock.motion.follow(node, mobility)
    node._is_waiting = True
    if clock.batch is not None:
        clock.batch.append(node)
    if not clock.is_started or clock.batch is not None:
        hold_back(node)
    clock.world.admit(node, "")
    if not node._is_removed:
        graph.notices.for_listeners("node_added", (node,))
        graph.go_on_air(node)


@contextmanager
def starting_together(clock: Clock) -> Iterator[None]:
    """Keep the nodes that are added meanwhile from starting until the end."""
    if clock.batch is not None:
        yield
        return
    batch: list[Node] = []
    clock.batch = batch
    try:
        yield
    finally:
        clock.batch = None
    if clock.is_started:
        _let_go(clock, batch)


def shuffle_ids(clock: Clock, random: RandomStream) -> None:
    """Deal the ids out again. Paths follow them."""
    nodes, world = clock.graph.nodes(), clock.world
    ids = [node._id for node in nodes]
    random.shuffle(ids)
    outages = dict(world.down_since)
    for node in nodes:
        for member in family_of(node):
            del world.components[member._scope.path]
            world.down_since.pop(member._scope.path, None)
    for node, node_id in zip(nodes, ids, strict=True):
        old_name, node._id, node._name = node._name, node_id, path_for(clock, node_id)
        for member in family_of(node):
            old_path = member._scope.path
            path = node._name + old_path.removeprefix(old_name)
            world.components[path] = member
            world.label(member, path)
            if old_path in outages:
                world.down_since[path] = outages[old_path]
    clock.graph.by_id = {node._id: node for node in nodes}


def start_all(clock: Clock) -> None:
    """Start every node afresh, but for those that were told to start down."""
    nodes = clock.graph.nodes()
    for node in nodes:
        for member in reversed(family_of(node)):
            if member._is_up:
                member._is_up = False
                member._go_down(False)
                member._scope.close()
    for node in nodes:
        if lifecycle.has_reached_start(node) and not node.starts_down:
            lifecycle.start_up(node)
    _let_go(clock, nodes)
    clock.graph.notices.for_listeners("start", ())
    clock.graph.notices.tell()


def _let_go(clock: Clock, nodes: list[Node]) -> None:
    held = [member for node in nodes if is_held_back(node) for member in family_of(node)]
    for member in held:
        member._stages_passed = 0
    for stage in range(clock.world.stage + 1):
        clock.world._pass(held, stage)
