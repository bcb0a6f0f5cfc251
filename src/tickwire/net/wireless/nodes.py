"""Hosts and access points that come with a position and a wireless interface."""

# Not compiled: it only puts parts together.

from typing import Any, ClassVar

from tickwire.components.param import Param
from tickwire.components.tree import check_instance
from tickwire.kernel.errors import InputError
from tickwire.net.aodv.protocol import Aodv
from tickwire.net.device import Device
from tickwire.net.energy.harvester import Harvester
from tickwire.net.energy.storage import EnergyStorage
from tickwire.net.ethernet.switch import Switch
from tickwire.net.host import Host
from tickwire.net.queue import Queue
from tickwire.net.wireless.interface import WirelessInterface
from tickwire.net.wireless.mac import Mac
from tickwire.net.wireless.position import Position
from tickwire.net.wireless.radio import Radio
from tickwire.space.mobility import Mobility
from tickwire.space.models import StationaryMobility

_EQUIPMENT = ("x", "y", "z", "mobility", "radio", "mac", "queue", "ssid", "battery", "harvester")


class _Equipped:
    """What a wireless node has beside its kind's own parts."""

    mobility: Position
    wlan: WirelessInterface
    battery: EnergyStorage | None
    harvester: Harvester | None
    _open_fields: ClassVar[tuple[str, ...] | None] = ("battery", "harvester")

    def _equip(
        self,
        x: Any = None,
        y: Any = None,
        z: Any = None,
        mobility: Mobility | None = None,
        radio: Radio | None = None,
        mac: Mac | None = None,
        queue: Queue | None = None,
        ssid: str = "",
        battery: EnergyStorage | None = None,
        harvester: Harvester | None = None,
    ) -> None:
        assert isinstance(self, Device)
        if mobility is None:
            mobility = StationaryMobility(initial_x=x or 0, initial_y=y or 0, initial_z=z)
        elif (x, y, z) != (None, None, None):
            hint = "Give the model initial_x and initial_y"
            raise InputError("a node has either x and y or a mobility model", hint=hint)
        self.mobility = self.add_part("mobility", Position(mobility))
        self.battery, self.harvester = battery, harvester
        for name, part, kind in [
            ("battery", battery, EnergyStorage),
            ("harvester", harvester, Harvester),
        ]:
            if part is not None:
                check_instance(part, kind, name)
                self.add_part(name, part)
        self.wlan = self.add_interface(WirelessInterface(radio, mac, queue, ssid=ssid))

    @property
    def x(self) -> float:
        return self.mobility.x

    @property
    def y(self) -> float:
        return self.mobility.y

    @property
    def radio(self) -> Radio:
        return self.wlan.radio

    @property
    def mac(self) -> Mac:
        return self.wlan.mac_layer


def _take_equipment(keywords: dict[str, Any]) -> dict[str, Any]:
    return {name: keywords.pop(name) for name in _EQUIPMENT if name in keywords}


class WirelessHost(_Equipped, Host):
    """A host at `x`, `y` and `z`, or one that follows `mobility`.

    It also takes `radio`, `mac`, `queue` and `ssid` for its interface, `battery` and `harvester`.
    """

    def __init__(self, **keywords: Any) -> None:
        equipment = _take_equipment(keywords)
        super().__init__(**keywords)
        self._equip(**equipment)


class AdhocHost(WirelessHost):
    """A wireless host that forwards."""

    PARAMS: ClassVar[dict[str, Param]] = {
        "forwarding": Host.PARAMS["forwarding"].with_default(True),
    }


class AodvRouter(AdhocHost):
    """An ad hoc host that finds its routes with `aodv`, by default Aodv()."""

    def __init__(self, *, aodv: Aodv | None = None, **keywords: Any) -> None:
        super().__init__(**keywords)
        aodv = Aodv() if aodv is None else aodv
        check_instance(aodv, Aodv, "aodv")
        self.aodv = self.add_part("aodv", aodv)
        self.apps.remove(self.aodv)  # so that the first application is app[0]


class AccessPoint(_Equipped, Switch):
    """Relays between the stations of its `ssid`, and bridges them to its Ethernet links.

    It takes the keywords of a WirelessHost's position, interface and battery.
    """

    def __init__(self, *, ssid: str = "SSID", **keywords: Any) -> None:
        equipment = _take_equipment(keywords)
        super().__init__(**keywords)
        self._equip(ssid=ssid, **equipment)
