"""Ethernet and routing."""

from tickwire.net.ethernet.arp import Arp, GlobalArp
from tickwire.net.ethernet.interface import EthernetInterface
from tickwire.net.ethernet.switch import Switch

__all__ = ["Arp", "EthernetInterface", "GlobalArp", "Switch"]
