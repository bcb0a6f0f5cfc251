"""The modules that manage or watch a whole network."""

from typing import Final

from tickwire.scenario.inet.rows import NO_XML, InetType
from tickwire.scenario.parts import Part

_PICTURED: Final = (
    "DataLink EnergyStorage GateSchedule Ieee80211 Info Integrated IntegratedMulti InterfaceTable"
    " LinkBreak Medium Mobility NetworkConnection NetworkNode NetworkRoute PacketDrop PacketFlow"
    " PhysicalEnvironment PhysicalLink Queue Radio RoutingTable Scene Statistic"
    " TracingObstacleLoss TransportConnection TransportRoute"
)


def _hold_script(manager: Part) -> None:
    manager.builder.script_holders.append(manager.module)


def _watcher(package: str) -> InetType:
    return InetType(package, "global", is_inert=True)


TYPES: Final = {
    "ScenarioManager": InetType(
        "inet.common.scenario", "global", free={"script": NO_XML}, build=_hold_script
    ),
    "RoutingTableRecorder": _watcher("inet.networklayer.ipv4"),
    "NetAnimTrace": _watcher("inet.common.misc"),
    "SceneOsgEarthVisualizer": _watcher("inet.visualizer.osg.scene"),
    **{
        f"{subject}{medium}Visualizer": _watcher(f"inet.visualizer.{medium.lower() or 'common'}")
        for subject in _PICTURED.split()
        for medium in ("", "Canvas", "Osg")
    },
}
