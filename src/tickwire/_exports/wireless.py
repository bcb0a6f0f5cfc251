"""Radios, MACs, AODV, energy, and more mobility models."""

from tickwire.net.aodv.protocol import Aodv
from tickwire.net.energy.consumer import RadioConsumer
from tickwire.net.energy.harvester import Harvester
from tickwire.net.energy.storage import Battery, EnergyStorage
from tickwire.net.wireless.acking import AckingMac
from tickwire.net.wireless.csma import CsmaCaMac
from tickwire.net.wireless.error_model import ErrorModel
from tickwire.net.wireless.ieee80211 import Ieee80211Mac
from tickwire.net.wireless.interface import WirelessInterface
from tickwire.net.wireless.mac import Mac
from tickwire.net.wireless.medium import RadioMedium
from tickwire.net.wireless.nodes import AccessPoint, AdhocHost, AodvRouter, WirelessHost
from tickwire.net.wireless.path_loss import (
    FreeSpacePathLoss,
    LogDistancePathLoss,
    LogNormalShadowing,
    PathLoss,
    TwoRayGroundReflection,
)
from tickwire.net.wireless.position import Position
from tickwire.net.wireless.scalar import ScalarRadio
from tickwire.net.wireless.unit_disk import UnitDiskRadio
from tickwire.space.bonnmotion import BonnMotionMobility
from tickwire.space.patterns import MassMobility, RectangleMobility, StaticGridMobility

__all__ = [
    "AccessPoint",
    "AckingMac",
    "AdhocHost",
    "Aodv",
    "AodvRouter",
    "Battery",
    "BonnMotionMobility",
    "CsmaCaMac",
    "EnergyStorage",
    "ErrorModel",
    "FreeSpacePathLoss",
    "Harvester",
    "Ieee80211Mac",
    "LogDistancePathLoss",
    "LogNormalShadowing",
    "Mac",
    "MassMobility",
    "PathLoss",
    "Position",
    "RadioConsumer",
    "RadioMedium",
    "RectangleMobility",
    "ScalarRadio",
    "StaticGridMobility",
    "TwoRayGroundReflection",
    "UnitDiskRadio",
    "WirelessHost",
    "WirelessInterface",
]
