"""What a radio draws in each of its states. Left out: the time and energy of switching."""

from typing import ClassVar

from mypy_extensions import mypyc_attr

from tickwire.components.param import Param
from tickwire.simulation.shared_model import SharedModel


def _power(default: str, state: str) -> Param:
    return Param(default, "W", f"the draw while {state}", minimum=0, maximum=1e9)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class RadioConsumer(SharedModel):
    """A half-duplex radio draws for its receiver or its transmitter; a full-duplex one for both."""

    off_power_consumption: float
    sleep_power_consumption: float
    receiver_idle_power_consumption: float
    receiver_busy_power_consumption: float
    receiver_receiving_power_consumption: float
    transmitter_idle_power_consumption: float
    transmitter_transmitting_power_consumption: float
    PARAMS: ClassVar[dict[str, Param]] = {
        "off_power_consumption": _power("0mW", "it is down"),
        "sleep_power_consumption": _power("1mW", "it sleeps"),
        "receiver_idle_power_consumption": _power("2mW", "it hears nothing"),
        "receiver_busy_power_consumption": _power("5mW", "it hears what it cannot receive"),
        "receiver_receiving_power_consumption": _power("10mW", "it receives"),
        "transmitter_idle_power_consumption": _power("2mW", "a full-duplex radio does not send"),
        "transmitter_transmitting_power_consumption": _power("100mW", "it sends"),
    }
    _held_as: ClassVar[str] = "energy_consumer"
