"""Mobility models."""

from typing import Final

from tickwire.scenario.inet.rows import InetType

TYPES: Final = {"StationaryMobility": InetType("inet.mobility.static", "mobility", is_inert=True)}
