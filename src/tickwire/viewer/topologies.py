"""Reads topologies: their nodes, links and messages."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from tickwire.components.component import Component
from tickwire.components.world import World
from tickwire.rounds import adjacency
from tickwire.rounds.clock import Clock
from tickwire.rounds.link import Link
from tickwire.rounds.message import Message
from tickwire.rounds.node import Node
from tickwire.rounds.obstacles import Box, Disc, Obstacle, Wall
from tickwire.rounds.topology import Topology
from tickwire.viewer.drawing import (
    Drawing,
    Edge,
    Flight,
    brief,
    css_color,
    family_of_data,
    label_of_data,
)

# With more links than this, those that the model has not coloured are plain lines.
_MOST_EDGES = 600


def clocks(world: World) -> list[Clock]:
    return [each for each in world.components.values() if type(each) is Clock]


def first_in(world: World) -> Topology | None:
    """Return the topology that the page's controls act on."""
    return next((clock.topology for clock in clocks(world)), None)


def draw(drawing: Drawing) -> None:
    for clock in clocks(drawing.world):
        nodes = clock.graph.nodes()
        if nodes and drawing.numbers.get(nodes[0].path) is None:
            continue
        if drawing.level == "":
            drawing.area = [0, 0, clock.width, clock.height]
            rule = clock.topology.link_rule
            drawing.wraps = getattr(rule, "wraps", False)
            drawing.obstacles += map(_outline, getattr(rule, "obstacles", ()))
        numbers = [drawing.numbers[node._scope.path] for node in nodes]
        for number, node in zip(numbers, nodes, strict=True):
            drawing.places[number] = node._x, node._y
            if node.wireless:
                drawing.ranges[number] = node.communication_range
            if node.sensing_range:
                drawing.sensing[number] = node.sensing_range
            if node.icon_size != 10:
                drawing.sizes[number] = float(node.icon_size) / 10
        _draw_links(drawing, clock, nodes, numbers)


def flights(world: World) -> Iterator[Flight]:
    for clock in clocks(world):
        next_round = clock.post.round + 1
        next_due = clock._timer.due if clock._timer.pending else world.scheduler.now
        for message, receiver, due in clock.post.under_way():
            # Unless the engine has said when it arrives, it gets half way in its first round.
            rounds_left = 1 if due is None else due - next_round
            start = next_due - (next_round - message.round) * clock.round_ticks
            end = next_due + rounds_left * clock.round_ticks
            names = _names(message)
            for each in message.sender.out_neighbors if receiver is None else [receiver]:
                yield Flight(message.sender, each, start, start, end, message, *names)


def listen(world: World, note: Callable[[Flight], None]) -> Callable[[], None]:
    """Pass on each message that is delivered, until the returned function is called."""

    def delivered(clock: Clock, message: Message, receiver: Node) -> None:
        now = world.scheduler.now
        start = max(0, now - (clock.post.round - message.round) * clock.round_ticks)
        note(Flight(message.sender, receiver, start, start, now, message, *_names(message)))

    def stop() -> None:
        for topology, listener in listeners:
            topology.remove_listener("message", listener)

    listeners = [(clock.topology, partial(delivered, clock)) for clock in clocks(world)]
    for topology, listener in listeners:
        topology.add_listener("message", listener)
    return stop


def is_node(component: Component) -> bool:
    return isinstance(component, Node)


def is_wire(link: object) -> bool:
    return isinstance(link, Link) and link.wired


def _draw_links(drawing: Drawing, clock: Clock, nodes: list[Node], numbers: list[int]) -> None:
    """Work on the topology's own rows of numbers, as an object for each link would be too slow."""
    links, by_slot = clock.graph.links, clock.graph.by_slot
    rows: list[Any] = list(links.pairs.rows)
    entries = np.frombuffer(b"".join(rows), np.int64)
    pairs = np.column_stack(
        [np.repeat(np.arange(len(rows)), list(map(len, rows))), entries >> adjacency.ENTRY_BITS]
    )
    ways = (entries | entries >> adjacency.WIRE_SHIFT) & adjacency.BOTH
    two_way = pairs[(ways == adjacency.BOTH) & (pairs[:, 0] < pairs[:, 1])]
    one_way = pairs[ways == adjacency.OUT]
    special = dict.fromkeys(links.data)
    if len(two_way) + len(one_way) <= _MOST_EDGES:
        plain = [(a, b, False) for a, b in two_way.tolist()]
        plain += [(a, b, True) for a, b in one_way.tolist()]
        special = dict.fromkeys(plain) | special
    else:
        number_of = np.zeros(len(rows), np.int64)
        number_of[[node._slot for node in nodes]] = numbers
        drawing.radio += number_of[two_way].ravel().tolist()
        drawing.one_way += number_of[one_way].ravel().tolist()
    for a, b, is_directed in special:
        if (link := links.between(by_slot[a], by_slot[b], is_directed)) is not None:
            drawing.edges.append(_edge(link))


def _edge(link: Link) -> Edge:
    color = None if link.color is None else css_color(link.color)
    width = float(link.width) * (1.4 if link.wired or color is not None else 0.75)
    label = () if link.get("label") is None else (brief(link.get("label")),)
    return Edge(*link.ends, label, link.directed, color=color, width=width, source=link)


def _outline(obstacle: Obstacle) -> dict[str, Any]:
    if isinstance(obstacle, Disc):
        return {"xy": [obstacle.x, obstacle.y], "radius": obstacle.radius}
    if isinstance(obstacle, Box):
        (left, top), (right, bottom) = obstacle.low[:2], obstacle.high[:2]
        return {"xy": [left, top, right, top, right, bottom, left, bottom], "isSolid": True}
    points = obstacle.points if isinstance(obstacle, Wall) else []
    return {"xy": [coordinate for point in points for coordinate in point]}


def _names(message: Message) -> tuple[str, str]:
    words = [label_of_data(part) for part in (message.flag, message.content) if part is not None]
    kind = message.content if message.flag is None else str(message.flag)
    return " ".join(words), family_of_data(kind)
