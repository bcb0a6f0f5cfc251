"""Reads the wires between components' ports, and the data on them."""

from collections.abc import Iterator
from itertools import pairwise, product

from tickwire.components.component import Component
from tickwire.components.port import Transit
from tickwire.components.port_table import wires_of
from tickwire.components.world import World
from tickwire.kernel.event import Event
from tickwire.viewer.drawing import (
    Drawing,
    Edge,
    Flight,
    carrier_label,
    family_of_data,
    label_of_data,
)


def kind_of(component: Component) -> str:
    if component._parts:
        return "composite"
    ports = list((component._ports or {}).values())
    sends = any(port._lanes for port in ports)
    receives = any(port in wire.receivers for port in ports for wire in port._wires)
    return "component" if sends == receives else "source" if sends else "sink"


def draw(drawing: Drawing) -> None:
    drawing.edges.extend(edges(drawing.world))


def edges(world: World) -> Iterator[Edge]:
    """Yield an edge for each pair of components, however many wires join them."""
    found: dict[tuple[str, str], Edge] = {}
    for wire in wires_of([each for each in world.components.values() if each._ports]):
        label = carrier_label(wire.rate, wire.delay)
        # A bus is drawn as a chain, since a line for each pair would hide all else.
        pairs = pairwise(wire.ports) if wire.is_shared else product(wire.senders, wire.receivers)
        for source, target in pairs:
            a, b = source.owner, target.owner
            if (b.path, a.path) in found:
                found[b.path, a.path] = found[b.path, a.path]._replace(is_directed=False)
            elif a is not b:
                edge = Edge(a, b, label, is_directed=not wire.is_shared, source=wire)
                found.setdefault((a.path, b.path), edge)
    yield from found.values()


def flight_of(event: Event) -> Flight | None:
    if not isinstance(event, Transit) or event.lane is None:
        return None
    ends = event.lane.source.owner, event.target.owner
    names = label_of_data(event.data), family_of_data(event.data)
    return Flight(*ends, event.sent, event.sent, event.due, event.data, *names)
