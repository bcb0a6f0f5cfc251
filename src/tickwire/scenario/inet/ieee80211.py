"""802.11 interfaces and access points. INET's tree of MAC modules folds into one model."""

import math
from collections.abc import Callable
from typing import Any, Final

from tickwire.kernel.errors import InputError, ParameterError
from tickwire.net.wireless.ieee80211 import Ieee80211Mac
from tickwire.net.wireless.modes import MODE_SETS
from tickwire.scenario.inet.ethernet import TYPES as ETHERNET
from tickwire.scenario.inet.queues import TYPES as QUEUES
from tickwire.scenario.inet.rows import ANY_RATE, PATHS, UNSET, InetType, Slot, each
from tickwire.scenario.inet.wlan import MAC, WLAN, add_wlan
from tickwire.scenario.parts import Part
from tickwire.scenario.values import Quantity

_PACKAGE: Final = "inet.linklayer.ieee80211"
_WIRING: Final = each("mibModule macModule rxModule txModule rateSelectionModule", "") | PATHS
_NO_FRAGMENTS: Final = 2**16


def _add_interface(interface: Part) -> Any:
    mac = interface["mac"]
    made = Ieee80211Mac(**interface.shared(_mac_keywords))
    queue = mac["dcf"]["channelAccess"]["pendingQueue"]
    return add_wlan(interface, made, queue, mtu=mac.value("mtu"), ssid=_ssid(interface))


def _mac_keywords(interface: Part) -> dict[str, Any]:
    mac = interface["mac"]
    dcf, mode = mac["dcf"], interface.value("opMode")
    if mode not in MODE_SETS:
        hint = f"Use one of {', '.join(MODE_SETS)}"
        raise interface.refusal("opMode", f"{mode!r} is not modelled", hint)
    if mac.value("modeSet") != mode:
        raise mac.refusal("modeSet", "must be the interface's opMode", "Set only that")
    rates = dcf["rateSelection"]
    if rates.value("responseCtsFrameBitrate") not in (
        UNSET,
        rates.value("responseAckFrameBitrate"),
    ):
        raise rates.refusal("responseCtsFrameBitrate", "must be the rate of an ACK")
    keywords: dict[str, Any] = {"op_mode": mode, "fragmentation_threshold": _NO_FRAGMENTS}
    if mode == "g(mixed)":
        keywords["cw_min"] = MODE_SETS["b"].cw_min  # INET's choice, where the standard has 15
    if interface["radio"].type_name.startswith("Ieee80211"):
        keywords["control_bitrate"] = MODE_SETS[mode].mandatory[-1].bitrate
    folded = [part for part in dcf.inside() if part.settings.row.model is Ieee80211Mac]
    for part in folded:
        keywords |= {name: value for name, value in part.keywords.items() if value is not None}
    try:
        Ieee80211Mac(**keywords)
    except ParameterError as error:
        part = next(part for part in folded if error.parameter in part.keywords)
        name = next(k for k, ours in part.settings.row.takes.items() if ours == error.parameter)
        raise part.refusal(name, error.problem, error.hint) from None
    return keywords


def _ssid(interface: Part) -> str:
    management, agent = interface["mgmt"], interface.get("agent")
    is_access_point = management.type_name.startswith("Ieee80211MgmtAp")
    if is_access_point != (interface.node.type_name == "AccessPoint"):
        problem = f"a {management.type_name} is not modelled in a {interface.node.type_name}"
        raise InputError(f"{management.path}: {problem}", management.module.place)
    if management.type_name == "Ieee80211MgmtAdhoc":
        return ""
    if is_access_point:
        return str(management.value("ssid")) or "SSID"
    interface.builder.later(_check_station, interface)
    if management.type_name == "Ieee80211MgmtStaSimplified":
        return _ssid_at(management)
    if agent is None:
        hint = 'Give it an agent, or set mgmt.typename = "Ieee80211MgmtAdhoc"'
        raise InputError(f"{interface.path} would never associate", management.module.place, hint)
    return str(agent.value("defaultSsid")) or "SSID"


def _ssid_at(management: Part) -> str:
    wanted = management.value("accessPointAddress").lower().replace("-", ":")
    for node in management.builder.parts.values():
        for wlan in node.all("wlan") if node.type_name == "AccessPoint" else ():
            if wlan.value("address").lower().replace("-", ":") == wanted:
                return _ssid(wlan)
    raise management.refusal("accessPointAddress", "no access point has this address")


def _check_station(interface: Part) -> None:
    choices, place = interface.made._service_set.access_points, interface["mgmt"].module.place
    if not choices:
        problem = f"{interface.path} finds no access point with the SSID {interface.made.ssid!r}"
        hint = 'Add an AccessPoint, or set mgmt.typename = "Ieee80211MgmtAdhoc"'
        raise InputError(problem, place, hint)
    is_moving = not interface.node["mobility"].type_name.startswith("Stat")
    if len(choices) > 1 and (is_moving or interface["mgmt"].type_name != "Ieee80211MgmtSta"):
        problem = f"{interface.path} could change between access points, which is not modelled"
        raise InputError(problem, place, "Give each access point an SSID of its own")


def _folded(package: str, takes: dict[str, str], **changes: Any) -> InetType:
    row = InetType(f"{_PACKAGE}.mac.{package}", "part", Ieee80211Mac, takes, _WIRING)
    return row.extended(**changes)


def _part(package: str, **changes: Any) -> InetType:
    return InetType(f"{_PACKAGE}.{package}", "part", free=_WIRING).extended(**changes)


def _or_default(name: str) -> Callable[[int], Any]:
    return lambda value: Ieee80211Mac.parameters()[name].default if value == UNSET else value


_MANAGEMENT: Final = _part("mgmt", role="management")
_ACCESS_POINT: Final = _MANAGEMENT.extended(free={"ssid": "SSID"})

TYPES: Final = {
    "AccessPoint": ETHERNET["EthernetSwitch"].extended(
        package="inet.node.wireless",
        free={"numWlanInterfaces": 1},
        lines={
            "wlan[*].mgmt.typename": 'default("Ieee80211MgmtAp")',
            "wlan[*].llc.typename": 'default("Ieee80211Portal")',
            "wlan[*].agent.typename": 'default("")',
        },
        parts={
            "mobility": Slot("StationaryMobility", "mobility"),
            "wlan": Slot("Ieee80211Interface", size="numWlanInterfaces"),
        },
    ),
    "Ieee80211Interface": WLAN.extended(
        package=_PACKAGE,
        # A MAC address only serves to name an access point.
        free={"opMode": "g(mixed)", "bitrate": ANY_RATE, "address": "auto"},
        lines={
            "**.opMode": "this.opMode",
            "**.bitrate": "this.bitrate",
            "mac.modeSet": "default(this.opMode)",
            "mac.*.rateSelection.dataFrameBitrate": "default(this.bitrate)",
        },
        parts={
            "llc": Slot("Ieee80211LlcLpd", "LLC"),
            "agent": Slot("Ieee80211AgentSta", may_be_empty=True),
            "mgmt": Slot("Ieee80211MgmtSta", "management"),
            "mac": Slot("Ieee80211Mac"),
            "radio": Slot("Ieee80211ScalarRadio", "radio"),
        },
        inert_parts=("mib",),
        build=_add_interface,
    ),
    "Ieee80211LlcLpd": _part("llc", role="LLC"),
    "Ieee80211Portal": _part("portal", role="LLC", free={"fcsMode": "declared"}),
    "Ieee80211MgmtAdhoc": _MANAGEMENT,
    "Ieee80211MgmtSta": _MANAGEMENT.extended(free={"numChannels": 1}),
    "Ieee80211MgmtStaSimplified": _MANAGEMENT.extended(free={"accessPointAddress": ""}),
    "Ieee80211MgmtApSimplified": _ACCESS_POINT,
    "Ieee80211MgmtAp": _ACCESS_POINT.extended(
        free={"radioModule": "^.radio"},
        fixed={"beaconInterval": Quantity(0.1, "s"), "numAuthSteps": 4},
    ),
    "Ieee80211AgentSta": _part(
        "mgmt",
        free={"defaultSsid": "SSID"},
        fixed={
            **each("authenticationTimeout associationTimeout", Quantity(5.0, "s")),
            "activeScan": True,
            "channelsToScan": "",
            "probeDelay": Quantity(0.1, "s"),
            "minChannelTime": Quantity(0.15, "s"),
            "maxChannelTime": Quantity(0.3, "s"),
            "startingTime": Quantity(-1.0, "s"),
        },
    ),
    "Ieee80211Mac": MAC.extended(
        package=f"{_PACKAGE}.mac",
        role="part",
        model=Ieee80211Mac,
        free={**_WIRING, "modeSet": "g(mixed)", "mtu": Quantity(2304, "B")},
        fixed={"qosStation": False, "initialRadioMode": "receiver"},
        parts={"dcf": Slot("Dcf")},
        inert_parts=("ds", "rx", "tx"),
    ),
    "Dcf": _part(
        "mac.coordinationfunction",
        parts={
            "channelAccess": Slot("Dcaf"),
            "originatorMacDataService": Slot("OriginatorMacDataService"),
            "rateSelection": Slot("RateSelection"),
            "rateControl": Slot(),
            "recoveryProcedure": Slot("NonQosRecoveryProcedure"),
            "originatorAckPolicy": Slot("OriginatorAckPolicy"),
            "rtsPolicy": Slot("RtsPolicy"),
        },
    ),
    "Dcaf": _folded(
        "channelaccess",
        {"cwMin": "cw_min", "cwMax": "cw_max", "difsn": "difsn"},
        converts={"cwMax": _or_default("cw_max"), "difsn": _or_default("difsn")},
        parts={"pendingQueue": Slot("PendingQueue", "queue"), "contention": Slot("Contention")},
    ),
    "Contention": _part(
        "mac.contention", fixed=each("initialChannelBusy backoffOptimization", True)
    ),
    "PendingQueue": QUEUES["DropTailQueue"].extended(
        package=f"{_PACKAGE}.mac.queue",
        fixed={"comparatorClass": "inet::ieee80211::MgmtOverDataComparator"},
    ),
    "OriginatorMacDataService": _part(
        "mac.originator",
        parts={"fragmentationPolicy": Slot("BasicFragmentationPolicy", may_be_empty=True)},
    ),
    "BasicFragmentationPolicy": _folded(
        "fragmentation",
        {"fragmentationThreshold": "fragmentation_threshold"},
        free={"fragmentationThreshold": Quantity(1500, "B")},
    ),
    "RateSelection": _folded(
        "rateselection",
        {
            "dataFrameBitrate": "bitrate",
            "multicastFrameBitrate": "multicast_bitrate",
            "controlFrameBitrate": "control_bitrate",
            "responseAckFrameBitrate": "response_bitrate",
        },
        free={
            **each("mgmtFrameBitrate responseCtsFrameBitrate", ANY_RATE),
            "rateControlModule": "",
        },
        fixed={"dataFrameBandwidth": Quantity(math.nan, "Hz"), "dataFrameNumSpatialStreams": UNSET},
    ),
    "NonQosRecoveryProcedure": _folded(
        "originator", {"shortRetryLimit": "short_retry_limit", "longRetryLimit": "long_retry_limit"}
    ),
    "OriginatorAckPolicy": _folded("originator", {"ackTimeout": "ack_timeout"}),
    "RtsPolicy": _folded(
        "originator", {"rtsThreshold": "rts_threshold", "ctsTimeout": "cts_timeout"}
    ),
}
