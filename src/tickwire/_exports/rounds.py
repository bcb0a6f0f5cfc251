from tickwire.space.mobility import LegMobility, Mobility
from tickwire.space.models import (
    CircleMobility,
    GaussMarkovMobility,
    LinearMobility,
    RandomWalkMobility,
    RandomWaypointMobility,
    StationaryMobility,
)

__all__ = [
    "CircleMobility",
    "GaussMarkovMobility",
    "LegMobility",
    "LinearMobility",
    "Mobility",
    "RandomWalkMobility",
    "RandomWaypointMobility",
    "StationaryMobility",
]
