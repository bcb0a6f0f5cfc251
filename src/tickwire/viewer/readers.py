"""Asks each kind of model in turn. Nothing here changes a run."""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import chain, islice

from tickwire.components.component import Component
from tickwire.components.world import World
from tickwire.kernel.event import Event
from tickwire.net.wireless.medium import RadioMedium
from tickwire.rounds.clock import Clock
from tickwire.rounds.node import Node
from tickwire.simulation.display import Display
from tickwire.viewer import hosts, radios, topologies, wires
from tickwire.viewer.drawing import Drawing, Flight, brief, css_color

_TYPICAL_FRAME_BITS = 4000


def top_level(world: World) -> list[Component]:
    """Return what the canvas shows at first."""
    tops = (each for each in world.components.values() if each._owner is None)
    return [each for each in tops if not isinstance(each, Clock | RadioMedium)]


def name_of(component: Component) -> str:
    return str(component._id) if isinstance(component, Node) else component._name


def kind_of(component: Component, icon: str) -> str:
    if isinstance(component, Node):
        return "node"
    return radios.kind_of(component) or hosts.kind_of(component, icon) or wires.kind_of(component)


def is_down(component: Component) -> bool:
    return not component._is_up and not (isinstance(component, Node) and component._is_waiting)


def draw(drawing: Drawing) -> None:
    places = drawing.world.shared(Display).places
    for number, member in enumerate(drawing.members):
        if places and member.path in places:
            drawing.places[number] = places[member.path]
        if (color := getattr(member, "color", None)) is not None:
            drawing.colors[number] = color if type(color) is str else css_color(color)
        if (label := getattr(member, "label", None)) is not None and not callable(label):
            drawing.labels[number] = brief(label)
    for reader in (hosts, wires, radios, topologies):
        reader.draw(drawing)


def flight_of(event: Event) -> Flight | None:
    return hosts.flight_of(event) or wires.flight_of(event) or radios.flight_of(event)


def flights(world: World, most: int) -> Iterator[Flight]:
    carriers = [event for event in world.scheduler.heap.pending() if event.packets()]
    soonest = nsmallest(most, carriers, key=lambda event: event.due)
    on_wires = filter(None, map(flight_of, soonest))
    return islice(chain(on_wires, radios.flights(world), topologies.flights(world)), most)


def is_idle(world: World) -> bool:
    """Whether the picture has nothing that moves between events."""
    has_packets = any(event.packets() for event in world.scheduler.heap.pending())
    return not (has_packets or radios.transmissions(world) or topologies.clocks(world))


def hop_times(world: World) -> list[float]:
    """Return roughly how long it takes to cross each link."""
    if topology := topologies.first_in(world):
        return [topology.round_duration]
    carriers = [edge.source for edge in chain(hosts.cables(world), wires.edges(world))]
    on_wires = [it.delay + (it.rate and _TYPICAL_FRAME_BITS / it.rate) for it in carriers]
    return on_wires + [_TYPICAL_FRAME_BITS / rate for rate in radios.bitrates(world)]
