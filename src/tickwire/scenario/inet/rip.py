"""RIP."""

from typing import Final

from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.net.routing.rip import Rip
from tickwire.scenario.configurator.elements import (
    SELECTORS,
    Selector,
    children,
    reading,
    whole_number,
)
from tickwire.scenario.inet.rows import (
    NO_XML,
    PATHS,
    STOP_DELAY,
    STOP_TIMEOUT,
    InetType,
    each,
    same_names,
)
from tickwire.scenario.parts import Part
from tickwire.scenario.values import Quantity

_MODES: Final = {
    "NoRIP": "off",
    "PASSIVE": "passive",
    "NoSplitHorizon": "no_split_horizon",
    "SplitHorizon": "split_horizon",
    **each("SplitHorizonPoisonReverse SplitHorizonPoisonedReverse", "poison_reverse"),
}
# What INET has in its code, and not as parameters.
_BUILT_IN: Final = {"announces_at_start": False, "triggers_at_once": False, "update_jitter": 0}


def _add_rip(part: Part) -> Rip:
    is_configured = part.value("ripConfig") is not None
    mode = "off" if is_configured else "poison_reverse"
    rip: Rip = part.host.add_part(part.name, part.make(mode=mode, **_BUILT_IN))
    if is_configured:
        part.builder.last(_configure, part)
    return rip


def _configure(part: Part) -> None:
    """The first element that fits an interface decides for it. If none does, RIP is off there."""
    left = list(part.host.interfaces)
    for element in children(part.value("ripConfig"), "interface")["interface"]:
        # INET's own examples have `source` and `dest`, which it does not read.
        with reading(element, f"{SELECTORS} metric mode source dest"):
            selector = Selector(element, part.builder.root.name)
            metric = max(1, whole_number(element.get("metric", "1"), "metric"))
            mode = element.get("mode", "SplitHorizonPoisonReverse")
            if mode not in _MODES:
                hint = did_you_mean(mode, _MODES) or f"Use one of {', '.join(_MODES)}"
                raise InputError(f"RIP has no mode {mode!r}", hint=hint)
            for interface in list(filter(selector.fits, left)):
                left.remove(interface)
                part.made.configure(interface, metric=metric, mode=_MODES[mode])


TYPES: Final = {
    "Rip": InetType(
        "inet.routing.rip",
        "application",
        Rip,
        same_names(Rip, but=" ".join(["mode", *_BUILT_IN])),
        free={**PATHS, **STOP_TIMEOUT, "ripConfig": NO_XML},
        fixed={**STOP_DELAY, "mode": "RIPv2", "shutdownTime": Quantity(1.0, "s")},
        needs="udp",
        statistics=each("packet_sent packet_received end_to_end_delay", None),
        build=_add_rip,
    ),
}
