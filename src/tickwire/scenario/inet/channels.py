"""Channels."""

from typing import Final

from tickwire.net.channel import Channel
from tickwire.scenario.inet.rows import InetType
from tickwire.scenario.values import Quantity

_DELAY: Final = InetType("ned", "channel", Channel, {"delay": "delay"}, {"disabled": False})
_DATARATE: Final = _DELAY.extended(
    takes={"datarate": "rate", "ber": "bit_error_rate", "per": "packet_error_rate"},
    lines={"datarate": "default(0bps)"},
)
_CABLE: Final = _DATARATE.extended(
    package="inet.node.ethernet",
    free={"length": Quantity(10.0, "m")},
    lines={"delay": 'default(replaceUnit(length / 2e8, "s"))'},
)

TYPES: Final = {
    "IdealChannel": InetType("ned", "channel"),
    "DelayChannel": _DELAY,
    "DatarateChannel": _DATARATE,
    "ThruputMeteringChannel": _DATARATE.extended(
        package="inet.common.misc", free={"thruputDisplayFormat": "", "displayAsTooltip": False}
    ),
    "EthernetLink": _CABLE,
    **{
        f"Eth{rate}": _CABLE.extended(lines={"datarate": f"{rate}bps"})
        for rate in ["10M", "100M", "1G", "10G", "40G", "100G", "200G", "400G"]
    },
}
