"""Ethernet and routing."""

from tickwire.net.ethernet.arp import Arp, GlobalArp
from tickwire.net.ethernet.interface import EthernetInterface
from tickwire.net.ethernet.switch import Switch
from tickwire.net.ping import PingApp
from tickwire.net.routing.protocol import RoutingProtocol
from tickwire.net.routing.rip import Rip

__all__ = ["Arp", "EthernetInterface", "GlobalArp", "PingApp", "Rip", "RoutingProtocol", "Switch"]
