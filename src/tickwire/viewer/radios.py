"""Reads wireless nodes: where they are, how far they reach, what they send, and their charge."""

import math
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from tickwire.components.component import Component
from tickwire.components.world import World
from tickwire.kernel.event import Event
from tickwire.net.device import Device
from tickwire.net.energy.storage import Battery
from tickwire.net.ethernet.switch import Switch
from tickwire.net.wireless.frame import Frame
from tickwire.net.wireless.medium import Media
from tickwire.net.wireless.position import Position, located, position_of
from tickwire.net.wireless.radio import Radio
from tickwire.net.wireless.transceiver import Signal, Transmission
from tickwire.viewer import hosts
from tickwire.viewer.drawing import Drawing, Flight

_INDEXED = re.compile(r"(.+)\[(\d+)\]")
_FEWEST_IN_CROWD = 10
_MOST_JOINED = 500
_MOST_LINES_EACH = 6


def kind_of(component: Component) -> str | None:
    if isinstance(component, Radio):
        return "station"
    if not isinstance(component, Device) or all(it.kind != "wlan" for it in component.interfaces):
        return None
    return "access_point" if isinstance(component, Switch) else "station"


def draw(drawing: Drawing) -> None:
    for number, member in enumerate(drawing.members):
        if member._parts is None:
            continue
        if (position := position_of(member)) is not None:
            _place(drawing, number, position)
        for part in member._parts.values():
            if isinstance(part, Battery):
                drawing.charges[number] = round(part.fraction, 2)
    seconds, now = drawing.world.scheduler.scale.seconds, drawing.world.scheduler.now
    on_air: dict[int, dict[int, float]] = {}  # by what they share, the range of each member
    for radio in _radios(drawing.world):
        number = drawing.numbers.get(radio.path, -1)
        if number not in drawing.pinned or not radio._is_tuned:
            continue
        drawing.ranges[number] = max(radio.typical_range(), drawing.ranges.get(number, 0))
        if (sending := radio._transceiver.sending) is not None and now <= sending.end:
            label, family = _names(sending.frame)
            times = {"start": seconds(sending.start), "end": seconds(sending.end)}
            drawing.air.append({"node": number, "label": label, "family": family, **times})
        if radio._is_up:
            on_air.setdefault(id(radio._transceiver.air), {})[number] = radio.typical_range()
    for ranges in on_air.values():
        _draw_reach(drawing, ranges)


def short_names(members: list[Component]) -> dict[int, str]:
    """In a crowd such as node[0] to node[19], each station goes by its index alone."""
    stations = {
        number: found
        for number, member in enumerate(members)
        if (found := _INDEXED.fullmatch(member._name)) and kind_of(member) == "station"
    }
    for stem, count in Counter(found[1] for found in stations.values()).most_common(1):
        if count >= _FEWEST_IN_CROWD:
            return {number: found[2] for number, found in stations.items() if found[1] == stem}
    return {}


def transmissions(world: World) -> list[Transmission]:
    return [each for medium in world.shared(Media).all for each in medium.transmissions]


def flights(world: World) -> Iterator[Flight]:
    for transmission in transmissions(world):
        yield from filter(None, map(flight_of, transmission.signals))


def flight_of(event: Event) -> Flight | None:
    """A signal counts while a radio that it is meant for is locked on to it."""
    if not isinstance(event, Signal) or event.receiver.locked is not event:
        return None
    sent, frame = event.transmission, event.transmission.frame
    if not frame.is_broadcast and frame.destination != event.receiver.address:
        return None
    ends, due = (sent.sender.radio, event.receiver.radio), sent.end + event.delay
    return Flight(*ends, sent.start, sent.start, due, frame.packet or frame, *_names(frame))


def whereabouts(event: Event) -> str:
    if isinstance(event, Signal):
        return event.receiver.radio.path
    return event.sender.radio.path if isinstance(event, Transmission) else ""


def bitrates(world: World) -> list[float]:
    return [radio._mode.bitrate for radio in _radios(world) if radio._is_tuned]


def _radios(world: World) -> Iterator[Radio]:
    return (radio for medium in world.shared(Media).all for radio in medium.radios)


def _draw_reach(drawing: Drawing, ranges: dict[int, float]) -> None:
    """Join the members that are typically within reach of one another."""
    if len(ranges) > _MOST_JOINED:
        return
    numbers, reach = np.array(list(ranges)), np.array(list(ranges.values()))
    places = np.array([complex(*drawing.places[number]) for number in ranges])
    reaches = np.abs(places[:, None] - places) <= reach[:, None]
    both, one_way = np.argwhere(np.triu(reaches & reaches.T, 1)), np.argwhere(reaches & ~reaches.T)
    # Where nearly all hear all, the lines would only hide the nodes.
    if len(both) + len(one_way) <= _MOST_LINES_EACH * len(ranges):
        drawing.radio += numbers[both].ravel().tolist()
        drawing.one_way += numbers[one_way].ravel().tolist()


def _place(drawing: Drawing, number: int, position: Position) -> None:
    model = located(position)
    drawing.places[number] = model.x, model.y
    drawing.pinned.add(number)
    (left, right), (top, bottom) = model.walls("x"), model.walls("y")
    if drawing.area is None and 0 < (right - left) * (bottom - top) < math.inf:
        drawing.area = [left, top, right, bottom]


def _names(frame: Frame) -> tuple[str, str]:
    return (frame.kind, frame.kind) if frame.packet is None else hosts.names(frame.packet)
