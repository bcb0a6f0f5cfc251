"""A learning, store-and-forward switch (IEEE 802.1D).

Left out: spanning trees (a loop is refused), VLANs, multicast snooping, any limit on the size of
the table, and any delay inside the switch.
"""

from typing import Any, ClassVar

from mypy_extensions import mypyc_attr

from tickwire.components.component import Component
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.components.world import World
from tickwire.kernel.scheduler import Scheduler
from tickwire.net.device import Device
from tickwire.net.ethernet.frames import mac_text
from tickwire.net.ethernet.mac_table import MacTable, Sighting
from tickwire.net.interface import Interface
from tickwire.net.packet import Packet
from tickwire.net.segment import Segment, segment_around


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Switch(Device):
    """Sends a frame to the port where its addressee was last heard, or else to all other ports."""

    aging_time: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "aging_time": Param(300, "s", "how long it remembers where an address is", minimum=0),
    }
    start_stage: ClassVar[int] = Stage.LINK_LAYER_2

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.segment: Segment = segment_around(self)
        self._table: MacTable = MacTable()
        self._scheduler: Scheduler

    @property
    def table(self) -> dict[str, Interface]:
        """The port of each MAC address that it knows."""
        known = [each for each in self._table.sightings if _is_fresh(self, each)]
        return {mac_text(each.mac): each.port for each in known}

    def relay(self, packet: Packet, arrival: Interface) -> None:
        if not self._is_up:
            packet.drop(self, "switch down")
            return
        self._table.note(packet.source_mac, arrival, self._scheduler.now)
        sighting = self._table.find(packet.destination_mac)
        if sighting is None or not _is_fresh(self, sighting):
            _flood(self, packet, arrival)
        elif sighting.port is arrival:
            packet.drop(self, "not addressed to it")
        else:
            _send(packet, sighting.port)

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        self._scheduler = world.scheduler

    def _adopt(self, part: Component) -> None:
        super()._adopt(part)
        if isinstance(part, Interface):
            part.switch = self

    def _go_down(self, orderly: bool) -> None:
        self._table = MacTable()


def _is_fresh(switch: Switch, sighting: Sighting) -> bool:
    age = float(switch._scheduler.now - sighting.tick)
    return age < switch.aging_time * switch._scheduler.scale.per_second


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
