"""A learning, store-and-forward switch (IEEE 802.1D).

Left out: spanning trees (a loop is refused), VLANs, multicast snooping, any limit on the size of
the table, and any delay inside the switch.
"""

from typing import Any, ClassVar

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.components.component import Component
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.net.device import Device
from tickwire.net.ethernet.frames import mac_text
from tickwire.net.interface import Interface
from tickwire.net.packet import Packet
from tickwire.net.segment import Segment, segment_around


@mypyc_attr(serializable=True)
class _Sighting:
    def __init__(self, port: Interface, tick: i64) -> None:
        self.port: Interface = port
        self.tick: i64 = tick


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Switch(Device):
    """Sends a frame to the port where its addressee was last heard, or else to all other ports."""

    aging_time: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "aging_time": Param(120, "s", "how long it remembers where an address is", minimum=0),
    }
    start_stage: ClassVar[int] = Stage.LINK_LAYER_2

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.segment: Segment = segment_around(self)
        self._sightings: dict[int, _Sighting] = {}

    @property
    def table(self) -> dict[str, Interface]:
        """The port of each MAC address that it knows."""
        ports = {mac: _port_of(self, mac, world_of(self).scheduler.now) for mac in self._sightings}
        return {mac_text(mac): port for mac, port in ports.items() if port is not None}

    def relay(self, packet: Packet, arrival: Interface) -> None:
        if not self._is_up:
            packet.drop(self, "switch down")
            return
        now = world_of(self).scheduler.now
        sighting = self._sightings.get(packet.source_mac)
        if sighting is None:
            self._sightings[packet.source_mac] = _Sighting(arrival, now)
        else:
            sighting.port, sighting.tick = arrival, now
        port = _port_of(self, packet.destination_mac, now)
        if port is None:
            _flood(self, packet, arrival)
        elif port is arrival:
            packet.drop(self, "not addressed to it")
        else:
            _send(packet, port)

    def _adopt(self, part: Component) -> None:
        super()._adopt(part)
        if isinstance(part, Interface):
            part.switch = self

    def _go_down(self, orderly: bool) -> None:
        self._sightings.clear()


def _port_of(switch: Switch, mac: i64, now: i64) -> Interface | None:
    sighting = switch._sightings.get(mac)
    if sighting is None:
        return None
    age = world_of(switch).scheduler.scale.seconds(now - sighting.tick)
    return sighting.port if age < switch.aging_time else None


def _flood(switch: Switch, packet: Packet, arrival: Interface) -> None:
    ports = [port for port in switch.interfaces if port is not arrival and port.is_usable()]
    if not ports:
        packet.drop(switch, "no other port")
        return
    last = ports.pop()
    for port in ports:
        _send(packet.fork(switch), port)
    _send(packet, last)


def _send(packet: Packet, port: Interface) -> None:
    if packet.size <= port.mtu:
        port.send(packet)
    else:
        packet.drop(port, "frame too long")
