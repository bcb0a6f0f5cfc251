"""HostAutoConfigurator: a node numbers one interface by itself, and gets no routes."""

from ipaddress import IPv4Address
from typing import Final

from tickwire.scenario.inet.rows import PATHS, InetType
from tickwire.scenario.parts import Part


def _number(configurator: Part) -> None:
    names = [name for name in configurator.value("interfaces").split() if name != "lo0"]
    own = {interface.short_name: interface for interface in configurator.host.interfaces}
    if len(names) != 1 or names[0] not in own:
        hint = f"Choose one of {', '.join(own)}"
        raise configurator.refusal("interfaces", "must name one interface", hint)
    try:
        address = (
            IPv4Address(configurator.value("addressBase")) + configurator.node.module.serial + 1
        )
    except ValueError as error:
        raise configurator.refusal("addressBase", str(error)) from None
    path = configurator.component_path(own[names[0]])
    written = f"{address}/{configurator.value('netmask')}"
    configurator.builder.on_joining("assign_address", (path, written), configurator.module.place)


TYPES: Final = {
    "HostAutoConfigurator": InetType(
        "inet.networklayer.configurator.ipv4",
        "node configurator",
        free={**PATHS, "interfaces": "wlan", "addressBase": "10.0.0.0", "netmask": "255.0.0.0"},
        fixed={"mcastGroups": "", "networkConfiguratorModule": "", "configureRoutingTable": False},
        build=_number,
    ),
}
