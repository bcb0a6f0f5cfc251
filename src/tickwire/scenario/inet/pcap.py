"""PcapRecorder."""

from typing import Any, Final

from tickwire.net.capture.recorder import PcapRecorder
from tickwire.net.interface import Interface
from tickwire.scenario.inet.rows import LOOK, InetType
from tickwire.scenario.parts import Part
from tickwire.scenario.types import Declaration

# The protocols of INET's that each kind of interface shows a recorder.
_PROTOCOLS: Final = {
    "ppp": {"ppp"},
    "eth": {"ethernetmac"},
    "wlan": {"ieee80211mac", "ackingmac", "csmacamac"},
}
_SIGNALS: Final = {
    "sendingSignalNames": {"packetSentToLower", "sentDownPk"},
    "receivingSignalNames": {"packetReceivedFromLower"},
}


def _add_recorder(recorder: Part) -> None:
    for parameter, known in _SIGNALS.items():
        if known.isdisjoint(recorder.value(parameter).split()):
            problem = "only the frames that an interface sends and receives are recorded"
            raise recorder.refusal(parameter, problem, "Leave it at its default")
    if recorder.value("pcapFile"):
        recorder.builder.later(_attach, recorder)


def _attach(recorder: Part) -> None:
    assert recorder.owner
    owner = recorder.net[recorder.owner.path]
    patterns = recorder.value("moduleNamePatterns").split()
    protocols = set(recorder.value("dumpProtocols").split())
    candidates = [owner] if isinstance(owner, Interface) else owner.interfaces
    chosen = [
        interface
        for interface in candidates
        if _PROTOCOLS[interface.kind] & protocols
        and (interface is owner or any(_names(pattern, interface) for pattern in patterns))
    ]
    owner.add_part(recorder.name, recorder.make(chosen))


def _names(pattern: str, interface: Any) -> bool:
    return pattern in (interface.name, f"{interface.kind}[*]") or pattern.startswith(".")


TYPES: Final = {
    "PcapRecorder": InetType(
        "inet.common.packet.recorder",
        "recorder",
        PcapRecorder,
        {"pcapFile": "pcap_file", "snaplen": "snaplen"},
        free={
            **LOOK,
            "pcapFile": "",
            "snaplen": 65535,
            "verbose": True,
            "alwaysFlush": False,
            "dumpBadFrames": True,
            "helpers": "",
            "moduleNamePatterns": "wlan[*] eth[*] ppp[*]",
            "sendingSignalNames": "packetSentToLower",
            "receivingSignalNames": "packetReceivedFromLower",
            "dumpProtocols": "ethernetmac ppp ieee80211mac",
        },
        fixed={"fileFormat": "pcapng", "packetFilter": Declaration("object", default="*")},
        build=_add_recorder,
    )
}
