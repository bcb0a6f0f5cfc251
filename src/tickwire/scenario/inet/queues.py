"""INET's queues, and those that only tickwire has."""

from typing import Any, Final

from tickwire.net.queue import DropHeadQueue, DropTailQueue, LimitedQueue
from tickwire.net.queues.codel import CoDelQueue, FqCoDelQueue
from tickwire.net.queues.drr import DrrQueue
from tickwire.net.queues.ecn import EcnQueue
from tickwire.net.queues.priority import PriorityQueue
from tickwire.net.queues.red import RedQueue
from tickwire.net.queues.token_bucket import TokenBucketQueue
from tickwire.net.queues.wfq import WfqQueue
from tickwire.scenario.inet.rows import LOOK, NO_LIMIT, UNSET, InetType, Slot, each, same_names
from tickwire.scenario.parts import Part
from tickwire.scenario.types import Declaration
from tickwire.scenario.values import Quantity

_NO_DATA_LIMIT: Final = {"dataCapacity": Quantity(UNSET, "b")}
# What INET has wrapped a packet in by the time that it waits, by the slot of the interface.
_OVERHEAD: Final = {"ppp": 0, "eth": 18}


def _limits(queue: Part) -> dict[str, Any]:
    packets, bits = queue.value("packetCapacity"), queue.value("dataCapacity")
    limits = {"packet_capacity": NO_LIMIT if packets < 0 else packets}
    if bits < 0:
        return limits
    interface = queue
    while interface.owner and interface.owner.owner:
        interface = interface.owner
    if interface.slot not in _OVERHEAD:
        problem = "is modelled on PPP and Ethernet interfaces only"
        raise queue.refusal("dataCapacity", problem, "Use packetCapacity")
    return limits | {"data_capacity": bits // 8, "overhead": _OVERHEAD[interface.slot]}


def _limited(queue: Part) -> Any:
    return queue.make(**queue.shared(_limits))


def _red(queue: Part) -> Any:
    red, limits = queue["red"], _limits(queue["fifo"])
    if queue["fifo"].settings.row.model is not DropTailQueue:
        raise queue["fifo"].refusal("packetCapacity", "RED is modelled before a FIFO only")
    rooms = [red.value("packetCapacity"), queue.value("packetCapacity"), limits["packet_capacity"]]
    return red.make(**limits | {"packet_capacity": min(room for room in rooms if room >= 0)})


def _data_queue(queue: Part) -> Any:
    """No PAUSE frames are modelled, so of a QoS queue only the part for data is left."""
    made = queue["dataQueue"].build()
    if 0 <= (room := queue.value("packetCapacity")) < made._most_packets:
        made.change(packet_capacity=room)
    return made


def _fifo(model: type[LimitedQueue], capacity: int, dropper: str) -> InetType:
    return InetType(
        "inet.queueing.queue",
        "queue",
        model,
        free={**LOOK, **_NO_DATA_LIMIT, "packetCapacity": capacity},
        fixed={
            "dropperClass": dropper and f"inet::queueing::PacketAtCollection{dropper}Dropper",
            **each("comparatorClass bufferModule", ""),
        },
        build=_limited,
    )


def _own(model: type[LimitedQueue]) -> InetType:
    return InetType("tickwire", "queue", model, same_names(model), build=Part.make)


def _weighted(model: type[LimitedQueue]) -> InetType:
    free = {"weights": Declaration("object", "", False, {})}
    return _own(model).extended(free=free, converts={"weights": _numbers_as_keys})


def _numbers_as_keys(weights: Any) -> Any:
    """An object's keys are always text, but ports and DSCP values are numbers."""
    if not isinstance(weights, dict):
        return weights
    return {int(key) if key.isdecimal() else key: weight for key, weight in weights.items()}


_DROP_TAIL: Final = _fifo(DropTailQueue, 100, "End")
_COMPOUND: Final = InetType(
    "inet.queueing.queue",
    "queue",
    free={**LOOK, "packetCapacity": UNSET},
    fixed={**_NO_DATA_LIMIT, "dropperClass": ""},
)
_ETHERNET: Final = "inet.linklayer.ethernet.common"

TYPES: Final = {
    "PacketQueue": _fifo(DropTailQueue, UNSET, ""),
    "DropTailQueue": _DROP_TAIL,
    "DropHeadQueue": _fifo(DropHeadQueue, 100, "Begin"),
    "EthernetQueue": _DROP_TAIL.extended(
        package=_ETHERNET, fixed={"comparatorClass": "inet::EthernetFrameTypeComparator"}
    ),
    "EthernetQosQueue": _COMPOUND.extended(
        package=_ETHERNET,
        parts={"dataQueue": Slot("DropTailQueue", "queue")},
        inert_parts=("pauseQueue",),
        build=_data_queue,
    ),
    "RedDropperQueue": _COMPOUND.extended(
        parts={"red": Slot("RedDropper"), "fifo": Slot("PacketQueue", "queue")}, build=_red
    ),
    "RedDropper": InetType(
        "inet.queueing.filter",
        "part",
        RedQueue,
        same_names(RedQueue, but="packet_capacity data_capacity overhead"),
        free={**LOOK, "packetCapacity": UNSET, "pkrate": 150.0},
        fixed={"collectionModule": "", "backpressure": False},
        lines={"packetCapacity": "default(int(maxth))"},
    ),
    "EcnQueue": _own(EcnQueue),
    "CoDelQueue": _own(CoDelQueue),
    "FqCoDelQueue": _own(FqCoDelQueue),
    "StrictPriorityQueue": _own(PriorityQueue),
    "DrrQueue": _weighted(DrrQueue),
    "WfqQueue": _weighted(WfqQueue),
    "TokenBucketQueue": _own(TokenBucketQueue),
}
