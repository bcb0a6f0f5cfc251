"""AODV, and the nodes that run it."""

from typing import Any, Final

from tickwire.net.aodv.protocol import Aodv
from tickwire.scenario.inet.nodes import ADHOC_HOST
from tickwire.scenario.inet.rows import Slot, application, each
from tickwire.scenario.parts import Part
from tickwire.scenario.types import Declaration
from tickwire.scenario.values import Quantity

_JITTER: Final = Declaration("double", "s", volatile=True, default=0.0)


def _add_aodv(aodv: Part) -> Any:
    for name, limit in [("jitter", "maxJitter"), ("periodicJitter", "maxPeriodicJitter")]:
        if aodv.is_set(name):
            raise aodv.refusal(name, "a jitter is always uniform in tickwire", f"Set {limit}")
    return aodv.host.add(aodv.make(blacklist_relays=False), aodv.name)


TYPES: Final = {
    "Aodv": application(
        "inet.routing.aodv",
        Aodv,
        but="ask_gratuitous_rrep blacklist_relays wait_after_reboot",
        takes={"askGratuitousRREP": "ask_gratuitous_rrep"},
        free={
            "ttlStart": 2,
            "jitter": _JITTER,
            "periodicJitter": _JITTER,
            "networkProtocolModule": "",
            "localAddTTL": 2,  # of local repair
        },
        fixed={"useLocalRepair": False, "nextHopWait": Quantity(0.05, "s")},
        statistics=dict.fromkeys(["rreq_sent", "rrep_sent", "rerr_sent"]),
        needs="udp",
        build=_add_aodv,
    ),
    "AodvRouter": ADHOC_HOST.extended(package="inet.node.aodv", parts={"aodv": Slot("Aodv")}),
    "ManetRouter": ADHOC_HOST.extended(parts=each("routingApp routing", Slot("", "application"))),
}
