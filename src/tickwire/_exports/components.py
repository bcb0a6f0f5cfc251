"""Ports, tasks and the base of UDP applications."""

from tickwire.components.port import Port
from tickwire.components.wire import Wire, shared_wire
from tickwire.kernel.combine import all_of, first_of, within
from tickwire.kernel.sharing import Mailbox, Resource
from tickwire.kernel.task import Task
from tickwire.net.udp_application import Datagram, UdpApplication

__all__ = [
    "Datagram",
    "Mailbox",
    "Port",
    "Resource",
    "Task",
    "UdpApplication",
    "Wire",
    "all_of",
    "first_of",
    "shared_wire",
    "within",
]
