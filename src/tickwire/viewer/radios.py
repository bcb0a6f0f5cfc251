"""Reads wireless nodes: where they are, how far they reach, what they send, and their charge."""

import math
from collections.abc import Iterator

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
    for radio in _radios(drawing.world):
        number = drawing.numbers.get(radio.path, -1)
        if number not in drawing.pinned or not radio._is_tuned:
            continue
        drawing.ranges[number] = max(radio.typical_range(), drawing.ranges.get(number, 0))
        if (sending := radio._transceiver.sending) is not None and now <= sending.end:
            label, family = _names(sending.frame)
            times = {"start": seconds(sending.start), "end": seconds(sending.end)}
            drawing.air.append({"node": number, "label": label, "family": family, **times})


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


def bitrates(world: World) -> list[float]:
    return [radio._mode.bitrate for radio in _radios(world) if radio._is_tuned]


def _radios(world: World) -> Iterator[Radio]:
    return (radio for medium in world.shared(Media).all for radio in medium.radios)


def _place(drawing: Drawing, number: int, position: Position) -> None:
    model = located(position)
    drawing.places[number] = model.x, model.y
    drawing.pinned.add(number)
    (left, right), (top, bottom) = model.walls("x"), model.walls("y")
    if drawing.area is None and 0 < (right - left) * (bottom - top) < math.inf:
        drawing.area = [left, top, right, bottom]


def _names(frame: Frame) -> tuple[str, str]:
    return (frame.kind, frame.kind) if frame.packet is None else hosts.names(frame.packet)
