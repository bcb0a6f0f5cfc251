"""TCP and its applications."""

from typing import Any, Final

from tickwire.kernel.errors import ParameterError, did_you_mean
from tickwire.net.tcp.apps.base import TcpApp
from tickwire.net.tcp.apps.clients import TcpBasicClientApp, TelnetApp
from tickwire.net.tcp.apps.senders import TcpSessionApp
from tickwire.net.tcp.apps.servers import TcpEchoApp, TcpGenericServerApp, TcpSinkApp
from tickwire.net.tcp.congestion.dctcp import Dctcp
from tickwire.net.tcp.layer import Tcp
from tickwire.net.tcp.segment import MAX_UNSCALED_WINDOW
from tickwire.scenario.inet.rows import CRC, STOP_TIMEOUT, UNSET, InetType, application, each
from tickwire.scenario.parts import Part
from tickwire.scenario.values import Quantity

_PACKAGE: Final = "inet.applications.tcpapp"
_ALGORITHMS: Final = {
    "TcpTahoe": "tahoe",
    "TcpReno": "reno",
    "TcpNewReno": "newreno",
    "DcTcp": "dctcp",
    "TcpCubic": "cubic",  # INET 4.5 has neither of these two
    "TcpBbr": "bbr",
}
_SETTINGS: Final = {
    "advertisedWindow": "advertised_window",
    "delayedAcksEnabled": "delayed_acks_enabled",
    "dupthresh": "dupthresh",
    "ecnWillingness": "ecn_willingness",
    "initialSsthresh": "initial_ssthresh",
    "limitedTransmitEnabled": "limited_transmit_enabled",
    "msl": "msl",
    "mss": "mss",
    "nagleEnabled": "nagle_enabled",
    "sackSupport": "sack_support",
    "timestampSupport": "timestamp_support",
    "windowScalingFactor": "window_scaling_factor",
    "windowScalingSupport": "window_scaling_support",
}
_NO_THRESHOLD: Final = 0xFFFFFFFF
# What INET has in its code, and not as parameters.
_BUILT_IN: Final = {
    "inet_rules": True,
    "byte_counting": False,
    "window_validation": False,
    "minshall_enabled": False,
    "accepts_ecn": False,
    "dctcp_all_ect": False,
    "delayed_ack_timeout": 0.2,
    "acks_full_pairs": True,
    "quick_acks": 0,
    "initial_rto": 3,
    "min_rto": 1,
    "max_rto": 240,
    "retries": 12,
    "connect_timeout": 75,
}


def _settings(tcp: Part) -> dict[str, Any]:
    settings = _BUILT_IN | {ours: tcp.value(name) for name, ours in _SETTINGS.items()}
    settings["congestion_control"] = _algorithm(tcp)
    # RFC 3390's window, or RFC 2001's.
    is_increased, mss = tcp.value("increasedIWEnabled"), max(settings["mss"], 1)
    settings["initial_window"] = min(4, max(2, 4380 / mss)) if is_increased else 1
    for name, unset in ("window_scaling_factor", UNSET), ("initial_ssthresh", _NO_THRESHOLD):
        if settings[name] == unset:
            del settings[name]
    if settings["advertised_window"] > MAX_UNSCALED_WINDOW and not tcp.value(
        "windowScalingSupport"
    ):
        problem = f"is over {MAX_UNSCALED_WINDOW}, which needs window scaling"
        raise tcp.refusal("advertisedWindow", problem, "Set windowScalingSupport = true")
    try:
        Tcp.checked(settings, tcp.path)
    except ParameterError as error:
        name = next(name for name, ours in _SETTINGS.items() if ours == error.parameter)
        raise tcp.refusal(name, error.problem, error.hint) from None
    return settings


def _algorithm(tcp: Part) -> Any:
    name = tcp.value("tcpAlgorithmClass")
    if name not in _ALGORITHMS:
        hint = did_you_mean(name, _ALGORITHMS) or f"There are: {', '.join(_ALGORITHMS)}"
        raise tcp.refusal("tcpAlgorithmClass", f"tickwire does not model {name!r}", hint)
    if name != "DcTcp":
        return _ALGORITHMS[name]
    if not tcp.value("ecnWillingness"):
        return "reno"  # as it never sees a mark
    if not 0 <= (gain := tcp.value("dctcpGamma")) <= 1:
        raise tcp.refusal("dctcpGamma", f"must be from 0 to 1, not {gain}")
    return Dctcp(gain=gain)


def _set_up(tcp: Part) -> None:
    tcp.host.tcp_settings = tcp.shared(_settings)


def _app(model: type[TcpApp], **changes: Any) -> InetType:
    row = application(_PACKAGE, model, "congestion_control", needs="tcp", free={"localAddress": ""})
    return row.extended(**changes)


def _client(model: type[TcpApp], **changes: Any) -> InetType:
    return _app(model, free={"connectAddress": "", "tos": UNSET}, **changes)


def _threaded(model: type[TcpApp], **changes: Any) -> InetType:
    thread = f"{_PACKAGE}.{model.__name__}Thread"
    return _app(model, fixed={"serverThreadModuleType": thread}, **changes)


TYPES: Final = {
    "Tcp": InetType(
        "inet.transportlayer.tcp",
        "part",
        free={
            **CRC,
            **STOP_TIMEOUT,
            **each("delayedAcksEnabled limitedTransmitEnabled increasedIWEnabled", False),
            **each("sackSupport windowScalingSupport timestampSupport ecnWillingness", False),
            "advertisedWindow": 14 * 536,
            "nagleEnabled": True,
            "windowScalingFactor": UNSET,
            "mss": 536,
            "msl": Quantity(120.0, "s"),
            "tcpAlgorithmClass": "TcpReno",
            "dupthresh": 3,
            "initialSsthresh": _NO_THRESHOLD,
            "dctcpGamma": 0.0625,
        },
        fixed={"useDataNotification": False, "stopOperationExtraTime": Quantity(0.0, "s")},
        lines={"advertisedWindow": "default(14 * this.mss)"},
        build=_set_up,
    ),
    "TcpSessionApp": _client(TcpSessionApp, fixed={"active": True}),
    "TcpBasicClientApp": _client(TcpBasicClientApp),
    "TelnetApp": _client(
        TelnetApp,
        lines={
            "numCommands": "default(int(exponential(10)))",
            "commandOutputLength": "default(intWithUnit(exponential(1000B)))",
        },
    ),
    "TcpSinkApp": _threaded(TcpSinkApp, statistics={"packet_sent": None}),
    "TcpEchoApp": _threaded(TcpEchoApp),
    "TcpGenericServerApp": _app(TcpGenericServerApp),
}
