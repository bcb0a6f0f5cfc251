"""Radios. INET's transmitter, receiver and antenna fold into one model."""

import math
from typing import Any, Final

from tickwire.net.energy.consumer import RadioConsumer
from tickwire.net.wireless.medium import RadioMedium
from tickwire.net.wireless.scalar import ScalarRadio
from tickwire.net.wireless.unit_disk import UnitDiskRadio
from tickwire.scenario.inet.radio_media import COMMON
from tickwire.scenario.inet.rows import ANY_RATE, CRC, InetType, Slot, each
from tickwire.scenario.parts import Part
from tickwire.scenario.types import Declaration
from tickwire.scenario.values import Quantity

_UNIT_DISK: Final = "inet.physicallayer.wireless.unitdisk"
_APSK: Final = "inet.physicallayer.wireless.apsk.packetlevel"
IEEE80211: Final = "inet.physicallayer.wireless.ieee80211.packetlevel"

# The first channel's centre, the step to the next in MHz, and how many there are.
_BANDS: Final = {
    "2.4 GHz": (2412, 5, 14),
    "5 GHz": (5002.5, 5, 200),
    "5 GHz (20 MHz)": (5010, 20, 50),
    "5.9 GHz": (5860, 10, 7),
}
_NO_DRAW: Final = dict.fromkeys(RadioConsumer.parameters(), 0)
_MODULATIONS: Final = {"16-QAM": "QAM-16", "64-QAM": "QAM-64", "256-QAM": "QAM-256"}


def _make_radio(radio: Part, **keywords: Any) -> Any:
    path = radio.value("radioMediumModule")
    medium = radio.find(path)
    if medium is None or not isinstance(medium.made, RadioMedium):
        hint = "Add the submodule 'radioMedium: UnitDiskRadioMedium;', or another kind"
        raise radio.refusal("radioMediumModule", f"there is no radio medium {path!r}", hint)
    is_unit_disk = medium["analogModel"].type_name == "UnitDiskAnalogModel"
    if is_unit_disk != (radio.settings.row.model is UnitDiskRadio):
        problem = f"a {radio.type_name} does not work on a {medium.type_name}"
        raise radio.refusal("radioMediumModule", problem, "Choose both of one kind")
    if any(word.strip("0.") for word in radio.value("switchingTimes").split()[1:]):
        raise radio.refusal("switchingTimes", "radios switch in no time", "Leave it out")
    consumer = radio.get("energyConsumer")
    if consumer is not None:
        keywords["energy_consumer"] = consumer.build()
    elif radio.node.get("energyStorage"):
        keywords["energy_consumer"] = RadioConsumer(**_NO_DRAW)
    folded = radio["transmitter"].keywords | radio["receiver"].keywords
    return radio.make(medium=medium.made, **folded | keywords)


def _make_scalar(radio: Part, **keywords: Any) -> Any:
    antenna = radio["antenna"]
    return _make_radio(
        radio,
        antenna_height=0,
        antenna_gain=antenna.value("gain") if antenna.type_name == "ConstantGainAntenna" else 0,
        error_model=radio["receiver"].get("errorModel") is not None,
        **keywords,
    )


def _make_apsk(radio: Part) -> Any:
    transmitter, receiver = radio["transmitter"], radio["receiver"]
    for name in ("centerFrequency", "bandwidth", "modulation"):
        if transmitter.value(name) != receiver.value(name):
            raise receiver.refusal(name, "must be the transmitter's", "Set both, or the radio's")
    return _make_scalar(radio)


def _channel(radio: Part) -> float:
    band, number = radio.value("bandName"), radio.value("channelNumber")
    if band not in _BANDS:
        raise radio.refusal("bandName", f"{band!r} is not modelled", f"Use {', '.join(_BANDS)}")
    first, step, count = _BANDS[band]
    if not 0 <= number < count:
        raise radio.refusal("channelNumber", f"must be from 0 to {count - 1}")
    return 1e6 * (2484 if (band, number) == ("2.4 GHz", 13) else first + step * number)


def _make_ieee80211(radio: Part) -> Any:
    if radio.settings.row.model is UnitDiskRadio:
        return _make_radio(radio, center_frequency=_channel(radio))
    width = "22MHz" if radio.value("bandName") == "2.4 GHz" else "20MHz"
    return _make_scalar(radio, center_frequency=_channel(radio), bandwidth=width)


def _needed(unit: str, kind: str = "double") -> Declaration:
    return Declaration(kind, unit)


def _ends(transmitter: str, receiver: str) -> dict[str, Slot]:
    return {"transmitter": Slot(transmitter), "receiver": Slot(receiver)}


_RADIO: Final = InetType(
    "",
    "radio",
    free={
        **each("separateTransmissionParts separateReceptionParts sendRawBytes", False),
        **each("displayCommunicationRange displayInterferenceRange", False),
        "radioMediumModule": "radioMedium",
        "energySourceModule": "",
        "initialRadioMode": "off",  # every MAC sets it at once
        "switchingTimes": "ms" + " 0" * 25,
    },
    parts={
        "antenna": Slot("IsotropicAntenna", "antenna"),
        "energyConsumer": Slot("", "energy consumer"),
    },
    statistics=dict.fromkeys(["frame_sent", "frame_received", "frame_corrupt"]),
    build=_make_radio,
)
_ANTENNA: Final = InetType(
    f"{COMMON}.antenna",
    "antenna",
    free={"mobilityModule": ""},
    fixed={"numAntennas": 1},
    parts={"mobility": Slot("", "mobility")},
)

_FRAMING: Final = {
    "bitrate": "bitrate",
    "headerLength": "header_length",
    "preambleDuration": "preamble_duration",
}
_RANGES: Final = {
    "communicationRange": "communication_range",
    "interferenceRange": "interference_range",
    "detectionRange": "detection_range",
}
_BAND: Final = each("centerFrequency bandwidth", _needed("Hz"))
_THRESHOLDS: Final = {
    "sensitivity": "sensitivity",
    "energyDetection": "energy_detection",
    "snirThreshold": "snir_threshold",
}
_ERROR_MODEL: Final = InetType(
    "",
    "error model",
    fixed={"corruptionMode": "packet", "snirMode": "min", "snirOffset": Quantity(0.0, "dB")},
)

# Under 802.11 the MAC's modes and the channel decide all of these, in INET too.
_FROM_THE_MODE: Final = {
    **each("opMode bandName", ""),
    **each("centerFrequency bandwidth", Quantity(math.nan, "Hz")),
    "channelNumber": 0,
    "modulation": "BPSK",
}
_IEEE80211_RADIO: Final = _RADIO.extended(
    package=IEEE80211,
    free={**CRC, **each("centerFrequency bandwidth", Quantity(math.nan, "Hz"))}
    | {"opMode": "g(mixed)", "bandName": "2.4 GHz", "channelNumber": 0},
    fixed={"signalAnalogRepresentation": "scalar"},
    build=_make_ieee80211,
)
_IEEE80211_SCALAR: Final = _IEEE80211_RADIO.extended(
    model=ScalarRadio, parts=_ends("Ieee80211ScalarTransmitter", "Ieee80211ScalarReceiver")
)
_IEEE80211_TRANSMITTER: Final = InetType(
    IEEE80211,
    "part",
    free={
        **_FROM_THE_MODE,
        "bitrate": ANY_RATE,
        "headerLength": Quantity(192, "b"),
        "preambleDuration": Quantity(-1.0, "s"),
        "power": Quantity(0.02, "W"),
        "codeRate": 1.0,
    },
)
_IEEE80211_RECEIVER: Final = InetType(
    IEEE80211,
    "part",
    free={
        **_FROM_THE_MODE,
        **each("sensitivity energyDetection", Quantity(-85.0, "dBm")),
        "snirThreshold": Quantity(4.0, "dB"),
    },
    fixed={"snirThresholdMode": "min"},
    parts={"errorModel": Slot("Ieee80211NistErrorModel", may_be_empty=True)},
)
_APSK_RADIO: Final = _RADIO.extended(
    package=_APSK,
    model=ScalarRadio,
    free={**_BAND, "protocol": ""},
    fixed={"signalAnalogRepresentation": "scalar"},
    lines={f"*.{name}": f"default(this.{name})" for name in _BAND},
    parts=_ends("ApskScalarTransmitter", "ApskScalarReceiver"),
    build=_make_apsk,
)

TYPES: Final = {
    "IsotropicAntenna": _ANTENNA,
    "ConstantGainAntenna": _ANTENNA.extended(free={"gain": _needed("dB")}),
    "UnitDiskRadio": _RADIO.extended(
        package=_UNIT_DISK,
        model=UnitDiskRadio,
        parts=_ends("UnitDiskTransmitter", "UnitDiskReceiver"),
    ),
    "UnitDiskTransmitter": InetType(
        _UNIT_DISK,
        "part",
        UnitDiskRadio,
        _FRAMING | _RANGES,
        free={"bitrate": _needed("bps"), "communicationRange": _needed("m")},
    ),
    "UnitDiskReceiver": InetType(
        _UNIT_DISK, "part", UnitDiskRadio, {"ignoreInterference": "ignore_interference"}
    ),
    "ApskRadio": _APSK_RADIO,
    "ApskScalarRadio": _APSK_RADIO,
    "ApskScalarTransmitter": InetType(
        _APSK,
        "part",
        ScalarRadio,
        _FRAMING
        | {"centerFrequency": "center_frequency"}
        | {name: name for name in ("power", "bandwidth", "modulation")},
        free={
            **_BAND,
            "bitrate": _needed("bps"),
            "headerLength": _needed("b", "int"),
            "preambleDuration": _needed("s"),
            "power": _needed("W"),
        },
        fixed={"codeRate": 1.0},
        converts={"modulation": lambda name: _MODULATIONS.get(name, name)},
    ),
    "ApskScalarReceiver": InetType(
        _APSK,
        "part",
        ScalarRadio,
        _THRESHOLDS,
        free={
            **_BAND,
            **each("sensitivity energyDetection", _needed("dBm")),
            "snirThreshold": _needed("dB"),
            "modulation": "BPSK",
        },
        fixed={"snirThresholdMode": "min"},
        parts={"errorModel": Slot("ApskErrorModel", may_be_empty=True)},
    ),
    "ApskErrorModel": _ERROR_MODEL.extended(package=f"{_APSK}.errormodel"),
    "Ieee80211Radio": _IEEE80211_SCALAR,
    "Ieee80211ScalarRadio": _IEEE80211_SCALAR,
    "Ieee80211ScalarTransmitter": _IEEE80211_TRANSMITTER.extended(
        model=ScalarRadio, takes={"power": "power"}
    ),
    "Ieee80211ScalarReceiver": _IEEE80211_RECEIVER.extended(model=ScalarRadio, takes=_THRESHOLDS),
    "Ieee80211NistErrorModel": _ERROR_MODEL.extended(package=f"{IEEE80211}.errormodel"),
    "Ieee80211UnitDiskRadio": _IEEE80211_RADIO.extended(
        model=UnitDiskRadio,
        parts=_ends("Ieee80211UnitDiskTransmitter", "Ieee80211UnitDiskReceiver"),
    ),
    "Ieee80211UnitDiskTransmitter": _IEEE80211_TRANSMITTER.extended(
        model=UnitDiskRadio, takes=_RANGES, free={"communicationRange": _needed("m")}
    ),
    "Ieee80211UnitDiskReceiver": _IEEE80211_RECEIVER,
}
