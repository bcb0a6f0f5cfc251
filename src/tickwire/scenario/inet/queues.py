"""Queues."""

from typing import Final

from tickwire.net.queue import DropTailQueue
from tickwire.scenario.inet.rows import LOOK, UNSET, InetType, each
from tickwire.scenario.parts import Part
from tickwire.scenario.values import Quantity

TYPES: Final = {
    "DropTailQueue": InetType(
        "inet.queueing.queue",
        "queue",
        DropTailQueue,
        {"packetCapacity": "packet_capacity"},
        free=LOOK,
        fixed={
            "dataCapacity": Quantity(UNSET, "b"),
            "dropperClass": "inet::queueing::PacketAtCollectionEndDropper",
            **each("comparatorClass bufferModule", ""),
        },
        build=Part.make,
    ),
}
