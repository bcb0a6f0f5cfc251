"""A wireless interface: a queue, a MAC and a radio.

Left out: scanning, authentication and handover. A station is associated from its start.
"""

import math
from collections.abc import Callable
from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal, world_of
from tickwire.components.component import Component
from tickwire.components.param import ONCE_ADDED, Param
from tickwire.components.stage import Stage
from tickwire.components.tree import check_instance
from tickwire.components.world import World
from tickwire.kernel.errors import InputError
from tickwire.net.address import Address
from tickwire.net.energy.storage import storage_of
from tickwire.net.ethernet.frames import is_group_mac
from tickwire.net.ethernet.mac import MacInterface
from tickwire.net.interface import Interface
from tickwire.net.internet import Internet
from tickwire.net.packet import Packet
from tickwire.net.queue import DropTailQueue, Queue
from tickwire.net.wireless.ieee80211 import Ieee80211Mac
from tickwire.net.wireless.mac import Mac
from tickwire.net.wireless.medium import ServiceSet, medium_for
from tickwire.net.wireless.position import located, position_of
from tickwire.net.wireless.radio import Radio
from tickwire.net.wireless.scalar import ScalarRadio

_LEAST_COST: Final = 1e-3  # so that of two faultless paths the shorter wins


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class WirelessInterface(MacInterface):
    """By default 802.11 over a scalar radio. `mac` is its address, and `mac_layer` its MAC."""

    ssid: str
    PARAMS: ClassVar[dict[str, Param]] = {
        "ssid": Param(
            "",
            "",
            "the name of its access point's network; empty if it is ad hoc",
            fixed=ONCE_ADDED,
        ),
    }
    kind: ClassVar[str] = "wlan"

    def __init__(
        self, radio: Any = None, mac: Any = None, queue: Any = None, **parameters: Any
    ) -> None:
        mac = _instance("mac", mac, Mac, Ieee80211Mac)
        radio = _instance("radio", radio, Radio, ScalarRadio)
        parameters.setdefault("mtu", mac.default_mtu)
        super().__init__(_instance("queue", queue, Queue, DropTailQueue), **parameters)
        self.radio: Radio = self.add_part("radio", radio)
        self.mac_layer: Mac = self.add_part("mac", mac)
        self.mac_layer.interface, self.mac_layer.radio = self, self.radio
        self.mac_layer._transceiver = self.radio._transceiver
        self.radio._transceiver.mac = self.mac_layer
        self.access_point: WirelessInterface | None = None  # of a station
        self._service_set: ServiceSet
        self._uplink: i64 = 0  # where a station sends every frame
        self._cell: i64 = 0
        self._stations: set[int] | None = None  # of an access point
        self._start: tuple[float, float, float] = (0.0, 0.0, 0.0)
        self._link_watchers: tuple[Callable[[int, Packet | None], object], ...] = ()

    def send(self, packet: Packet) -> None:
        stations, addressee = self._stations, packet.destination_mac
        if not self._is_up:
            packet.drop(self, "interface down")
        elif stations is not None and addressee not in stations and not is_group_mac(addressee):
            packet.drop(self, "not addressed to it")
        else:
            self._backlog.offer(packet, self._scheduler.now)
            self._serve_queue()

    def has_carrier(self) -> bool:
        return True

    def wire_size(self, packet: Packet) -> i64:
        return packet.size + self.mac_layer.header_length

    def sending_time(self, packet: Packet) -> i64:
        return self._scheduler.scale.round(self.mac_layer.airtime(self.wire_size(packet)))

    def cost_to(self, other: Interface, metric: str) -> float:
        """Judge the step from where the two were at their start."""
        if metric != "error_rate" or not isinstance(other, WirelessInterface):
            return 1.0
        if self.ssid:
            return _LEAST_COST
        mode, distance = self.mac_layer._data_mode(), math.dist(self._start, other._start)
        chance = self.radio.success_rate(other.radio, distance, mode, self.mtu)
        return _LEAST_COST - math.log(chance) if chance > 0.0 else math.inf

    def _note_unresolved(self, target: Address) -> None:
        if target.interface is not None:
            for watcher in self._link_watchers:
                watcher(target.interface.mac, None)

    def _peers(self) -> list[Interface]:
        """An ad hoc interface reaches all others. A station and its access point, each other."""
        group = self._service_set
        members: list[Interface] = [*group.cell.members, *group.access_points]
        if self.ssid:
            return [each for each in members if (each.switch is None) != (self.switch is None)]
        return [each for each in members if each is not self]

    def _serve_queue(self) -> None:
        if self.mac_layer._is_up:
            self.mac_layer.on_packet_queued()
        self._backlog.record_length()

    def _arrive(self, packet: Packet, lag: i64) -> None:
        packet.receiver = self
        if lag:
            world = world_of(self)
            packet.scope = world.scope
            world.scheduler.schedule(packet, world.scheduler.after(lag, world.scheduler.now))
        elif self._is_up:
            self.process(packet, None)
        else:
            packet.drop(self, "interface down")

    def _accept(self, packet: Packet) -> None:
        stations = self._stations
        if stations is not None:
            if packet.destination_mac in stations:
                self.send(packet)
                return
            if is_group_mac(packet.destination_mac):
                self.send(packet.fork(self))
        super()._accept(packet)

    def _join(self, world: World, path: str) -> None:
        super()._join(world, path)
        medium = medium_for(self.radio, world, f"{path}.radio")
        transceiver = self.radio._transceiver
        transceiver.world, transceiver.air = world, medium._air
        transceiver.place, transceiver.address = path, self.mac
        medium._air.admit(self.radio)
        group = self._service_set = medium._air.service_set(self.ssid)
        if self.switch is not None:
            if not self.ssid:
                raise refusal(self, "ssid", "needs a value, as this is an access point")
            self._cell, self._stations = self.mac, set()
            group.access_points.append(self)
        # Further access points are on the first one's LAN, and would close a loop.
        if self.switch is None or len(group.access_points) == 1:
            world.shared(Internet).attach(self, group.cell)

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL:
            _install_radio(self)
        elif stage == Stage.PHYSICAL_LAYER and self.ssid:
            _associate(self)


def _instance(name: str, given: Any, kind: type, usual: Any) -> Any:
    if given is None:
        return usual()
    check_instance(given, kind, name)
    return given


def _install_radio(interface: WirelessInterface) -> None:
    node, transceiver = interface._owner, interface.radio._transceiver
    position = None if node is None else position_of(node)
    if node is None or position is None:
        hint = "Use a WirelessHost, or add a Position to the node as its part 'mobility'"
        raise InputError(f"{interface.path} has no position", hint=hint)
    here = transceiver.mobility = located(position)
    position._transceivers.append(transceiver)
    interface._start = (here.x, here.y, here.z)
    storage = storage_of(node)
    transceiver.account = None if storage is None else storage._account
    interface.radio._tune()
    transceiver.air.enter(transceiver)


def _associate(interface: WirelessInterface) -> None:
    choices = interface._service_set.access_points
    if not choices:
        problem = f"no access point on its medium has the ssid {interface.ssid!r}"
        raise refusal(interface, "ssid", problem, "Add an AccessPoint, or make it ad hoc")
    if interface.switch is not None:
        if interface.switch.segment is not interface._service_set.cell.segment:
            problem = f"{choices[0].path} has this ssid too, and is on another LAN"
            raise refusal(interface, "ssid", problem, "Link the two, or give each its own")
        return
    channel = interface.radio.center_frequency
    nearest, least = choices[0], math.inf
    for choice in choices:
        distance = math.dist(interface._start, choice._start)
        if distance < least and choice.radio.center_frequency == channel:
            nearest, least = choice, distance
    assert nearest._stations is not None
    nearest._stations.add(interface.mac)
    interface.access_point = nearest
    interface._uplink = interface._cell = nearest.mac


def wireless_interfaces(node: Component) -> list[WirelessInterface]:
    return [part for part in (node._parts or {}).values() if isinstance(part, WirelessInterface)]
