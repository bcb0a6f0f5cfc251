"""Batteries, their management, generators and radios' consumers."""

import math
from typing import Any, Final

from tickwire.net.energy.consumer import RadioConsumer
from tickwire.net.energy.harvester import Harvester
from tickwire.net.energy.storage import Battery, EnergyStorage
from tickwire.scenario.inet.rows import LOOK, InetType, each, same_names
from tickwire.scenario.parts import Part
from tickwire.scenario.values import Quantity

_NEVER: Final = Quantity(math.nan, "J")


def _add_battery(storage: Part) -> Any:
    management = storage.node.get("energyManagement")
    stop = management.value("nodeShutdownCapacity") if management else math.nan
    start = management.value("nodeStartCapacity") if management else math.nan
    if management and start <= (0 if math.isnan(stop) else stop):
        problem = "must be above the charge at which the node goes down"
        raise management.refusal("nodeStartCapacity", problem)
    battery = storage.make(
        node_shutdown_capacity=stop if stop > 0 else None,
        node_start_capacity=math.inf if math.isnan(start) else start,
    )
    return _add(storage, battery)


def _add(part: Part, made: Any = None) -> Any:
    return part.host.add_part(part.name, part.make() if made is None else made)


def _check_battery(management: Part) -> None:
    storage = management.node.get("energyStorage")
    if storage is None or storage.settings.row.model is not Battery:
        problem = "needs a battery to manage"
        hint = 'Set energyStorage.typename = "SimpleEpEnergyStorage"'
        raise management.refusal("nodeShutdownCapacity", problem, hint)


def _make_consumer(consumer: Part) -> Any:
    for whole, parts in _PARTS_OF_FRAMES.items():
        for name in parts:
            if consumer.value(name) != consumer.value(whole):
                problem = "the parts of a frame all draw the same power in tickwire"
                raise consumer.refusal(name, problem, f"Set only {whole}")
    return consumer.make()


_PARTS_OF_FRAMES: Final = {
    f"{state}PowerConsumption": [
        f"{state}{part}PowerConsumption" for part in ("Preamble", "Header", "Data")
    ]
    for state in ("receiverReceiving", "transmitterTransmitting")
}

_CONSUMER: Final = InetType(
    "inet.physicallayer.wireless.common.energyconsumer",
    "energy consumer",
    RadioConsumer,
    same_names(RadioConsumer),
    free={
        **{name: Quantity(0.0, "W") for parts in _PARTS_OF_FRAMES.values() for name in parts},
        "switchingPowerConsumption": Quantity(1e-3, "W"),  # switching takes no time
        "energySourceModule": "",
    },
    lines={
        name: f"default({whole})" for whole, parts in _PARTS_OF_FRAMES.items() for name in parts
    },
    build=_make_consumer,
)

_SENSOR_DRAWS: Final = {
    "sleep": "0.001mW",
    "receiverIdle": "0.005mW",
    "receiverBusy": "0.1mW",
    "receiverReceiving": "50mW",
    "transmitterIdle": "5mW",
    "transmitterTransmitting": "75mW",
}

TYPES: Final = {
    "IdealEpEnergyStorage": InetType(
        "inet.power.storage", "energy storage", EnergyStorage, build=_add
    ),
    "SimpleEpEnergyStorage": InetType(
        "inet.power.storage",
        "energy storage",
        Battery,
        same_names(Battery, but="node_shutdown_capacity node_start_capacity"),
        free={**LOOK, "printCapacityStep": Quantity(0.0, "J")},
        build=_add_battery,
    ),
    "SimpleEpEnergyManagement": InetType(
        "inet.power.management",
        "energy management",
        free=each("nodeShutdownCapacity nodeStartCapacity", _NEVER),
        build=_check_battery,
    ),
    "AlternatingEpEnergyGenerator": InetType(
        "inet.power.generator",
        "energy generator",
        Harvester,
        same_names(Harvester),
        fixed={"energySinkModule": "^.energyStorage"},
        build=_add,
    ),
    "StateBasedEpEnergyConsumer": _CONSUMER,
    "SensorStateBasedEpEnergyConsumer": _CONSUMER.extended(
        lines={
            f"{state}PowerConsumption": f"default({draw})" for state, draw in _SENSOR_DRAWS.items()
        }
    ),
}
