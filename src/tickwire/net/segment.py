"""Which interfaces reach each other without a router."""

from typing import TYPE_CHECKING

from mypy_extensions import mypyc_attr

from tickwire.kernel.constructible import Constructible

if TYPE_CHECKING:
    from tickwire.net.ethernet.switch import Switch
    from tickwire.net.interface import Interface


@mypyc_attr(serializable=True)
class Segment:
    """A broadcast domain: a link between two hosts, or all that switches and cells join."""

    def __init__(self) -> None:
        self.members: list[Interface] = []  # of hosts
        self.bridges: list[Switch | Cell] = []

    def absorb(self, other: Segment) -> None:
        for member in other.members:
            member.segment = self
        for bridge in other.bridges:
            bridge.segment = self
        self.members.extend(other.members)
        self.bridges.extend(other.bridges)


@mypyc_attr(serializable=True)
class Cell(Constructible):
    """A shared medium, on which the interfaces of hosts and switches are all neighbours."""

    def __init__(self) -> None:
        self.members: list[Interface] = []
        self.segment: Segment = segment_around(self)


def segment_around(bridge: Switch | Cell) -> Segment:
    segment = Segment()
    segment.bridges.append(bridge)
    return segment


def merge(a: Segment, b: Segment) -> None:
    """The larger takes in the smaller, so that building a LAN of any shape takes n log n steps."""
    if len(a.members) + len(a.bridges) < len(b.members) + len(b.bridges):
        a, b = b, a
    a.absorb(b)
