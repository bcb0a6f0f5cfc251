"""What hosts and switches share: interfaces."""

from typing import Any

from mypy_extensions import mypyc_attr

from tickwire.components.component import Component
from tickwire.net.interface import Interface, links_between
from tickwire.net.link import Link


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Device(Component):
    """A box with interfaces."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.interfaces: list[Interface] = []

    def add_interface[InterfaceT: Interface](self, interface: InterfaceT) -> InterfaceT:
        """Add an interface, as `ppp[0]`, `ppp[1]`, `eth[0]` and so on."""
        return self.add_part(f"{interface.kind}[{_next_index(self, interface)}]", interface)

    def links_to(self, other: Component) -> list[Link]:
        """Return the links between it and another device or an interface."""
        return links_between(self, self.interfaces, other)

    def _adopt(self, part: Component) -> None:
        if isinstance(part, Interface):
            part.index = _next_index(self, part)
            self.interfaces.append(part)


def _next_index(device: Device, interface: Interface) -> int:
    for earlier in reversed(device.interfaces):
        if earlier.kind == interface.kind:
            return earlier.index + 1
    return 0
