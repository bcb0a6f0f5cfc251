"""Radio media, and the flat ground that the two-ray model needs."""

import math
from typing import Any, Final

from tickwire.net.wireless.medium import SPEED_OF_LIGHT, RadioMedium
from tickwire.net.wireless.path_loss import (
    FreeSpacePathLoss,
    LogNormalShadowing,
    PathLoss,
    TwoRayGroundReflection,
)
from tickwire.scenario.inet.rows import NO_XML, InetType, Slot, each, same_names
from tickwire.scenario.parts import Part
from tickwire.scenario.types import Declaration
from tickwire.scenario.values import Quantity

COMMON: Final = "inet.physicallayer.wireless.common"
_BELOW_NOISE: Final = 20.0  # dB; a signal this much weaker adds a hundredth to the noise


def _unknown(unit: str) -> Quantity:
    return Quantity(math.nan, unit)


def _add_medium(medium: Part) -> Any:
    noise = medium.get("backgroundNoise")
    level = noise.value("power") if noise else -math.inf
    faintest = medium["mediumLimitCache"].value("minInterferencePower")
    made = medium.make(
        path_loss=medium["pathLoss"].make(),
        background_noise=level,
        min_interference_power=level - _BELOW_NOISE if math.isnan(faintest) else faintest,
        propagation_speed=medium["propagation"].value("propagationSpeed"),
    )
    return medium.net.add(medium.path, made)


def _check_empty(environment: Part) -> None:
    config = environment.value("config")
    if config is not None and len(config):
        raise environment.refusal("config", "obstacles are not modelled", "Leave it out")


def _path_loss(model: type[PathLoss], **changes: Any) -> InetType:
    row = InetType(f"{COMMON}.pathloss", "path loss", model, same_names(model))
    return row.extended(**changes)


_MEDIUM: Final = InetType(
    f"{COMMON}.medium",
    "global",
    RadioMedium,
    free={
        **each("radioModeFilter listeningFilter recordTransmissionLog recordReceptionLog", False),
        "physicalEnvironmentModule": "physicalEnvironment",
        "rangeFilter": "",
        "signalAnalogRepresentation": "scalar",
    },
    fixed={"macAddressFilter": False},
    lines={
        "analogModel.typename": 'default(signalAnalogRepresentation == "unitDisk" ? '
        '"UnitDiskAnalogModel" : signalAnalogRepresentation == "scalar" ? "ScalarAnalogModel" : '
        '"DimensionalAnalogModel")',
        "backgroundNoise.typename": 'default(signalAnalogRepresentation == "scalar" ? '
        '"IsotropicScalarBackgroundNoise" : "")',
    },
    parts={
        "propagation": Slot("ConstantSpeedPropagation"),
        "analogModel": Slot("ScalarAnalogModel", "analog model"),
        "backgroundNoise": Slot("", "background noise"),
        "pathLoss": Slot("FreeSpacePathLoss", "path loss"),
        "obstacleLoss": Slot(),
        "mediumLimitCache": Slot("MediumLimitCache"),
    },
    inert_parts=("communicationCache", "neighborCache"),
    build=_add_medium,
)

_IEEE80211: Final = _MEDIUM.extended(
    package="inet.physicallayer.wireless.ieee80211.packetlevel",
    lines=each("backgroundNoise.power mediumLimitCache.minInterferencePower", "default(-110dBm)"),
)

TYPES: Final = {
    "RadioMedium": _MEDIUM,
    "UnitDiskRadioMedium": _MEDIUM.extended(
        package="inet.physicallayer.wireless.unitdisk",
        free={"signalAnalogRepresentation": "unitDisk"},
    ),
    "ApskScalarRadioMedium": _MEDIUM.extended(
        package="inet.physicallayer.wireless.apsk.packetlevel"
    ),
    "Ieee80211RadioMedium": _IEEE80211,
    "Ieee80211ScalarRadioMedium": _IEEE80211,
    "UnitDiskAnalogModel": InetType("inet.physicallayer.wireless.unitdisk", "analog model"),
    "ScalarAnalogModel": InetType(
        f"{COMMON}.analogmodel.packetlevel",
        "analog model",
        fixed={"ignorePartialInterference": False},
    ),
    "ConstantSpeedPropagation": InetType(
        f"{COMMON}.propagation",
        "part",
        free={"propagationSpeed": Quantity(SPEED_OF_LIGHT, "mps")},
        fixed={
            f"ignoreMovementDuring{phase}": True
            for phase in ("Transmission", "Propagation", "Reception")
        },
    ),
    "IsotropicScalarBackgroundNoise": InetType(
        f"{COMMON}.backgroundnoise",
        "background noise",
        free={"power": Declaration("double", "dBm")},
        fixed={"bandwidth": _unknown("Hz")},
    ),
    # Its limits only let INET skip work that cannot matter.
    "MediumLimitCache": InetType(
        f"{COMMON}.medium",
        "part",
        free={
            **each("minInterferencePower minReceptionPower", _unknown("dBm")),
            **each("maxCommunicationRange maxInterferenceRange", _unknown("m")),
            "centerFrequency": _unknown("Hz"),
            "maxSpeed": _unknown("mps"),
            "maxTransmissionPower": _unknown("W"),
            "maxAntennaGain": Quantity(0.0, "dB"),
            "maxTransmissionDuration": Quantity(0.01, "s"),
        },
        fixed={"minInterferenceTime": Quantity(1e-12, "s")},
    ),
    "FreeSpacePathLoss": _path_loss(FreeSpacePathLoss),
    "TwoRayGroundReflection": _path_loss(
        TwoRayGroundReflection, free={"physicalEnvironmentModule": "physicalEnvironment"}
    ),
    "LogNormalShadowing": _path_loss(LogNormalShadowing, free={"sigma": 1.0}),
    "PhysicalEnvironment": InetType(
        "inet.environment.common",
        "global",
        free={
            **{f"space{end}{axis}": _unknown("m") for end in ("Min", "Max") for axis in "XYZ"},
            "temperature": Quantity(293.0, "K"),
            "config": NO_XML,
        },
        fixed={"coordinateSystemModule": ""},
        parts={"ground": Slot("", "ground")},
        inert_parts=("objectCache",),
        build=_check_empty,
    ),
    "FlatGround": InetType(
        "inet.environment.ground", "ground", fixed={"elevation": Quantity(0.0, "m")}
    ),
}
