"""TCP and its applications."""

from typing import Final

from tickwire.scenario.inet.rows import InetType

TYPES: Final = {"Tcp": InetType("inet.transportlayer.tcp", "part", is_inert=True)}
