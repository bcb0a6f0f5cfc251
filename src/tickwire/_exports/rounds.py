from tickwire.rounds.engines import (
    AsyncEngine,
    DelayEngine,
    LossyEngine,
    MessageEngine,
    RandomDelayEngine,
)
from tickwire.rounds.message import Message
from tickwire.rounds.node import Node
from tickwire.rounds.rules import LinkRule, ToroidalRule
from tickwire.rounds.topology import Topology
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
    "AsyncEngine",
    "CircleMobility",
    "DelayEngine",
    "GaussMarkovMobility",
    "LegMobility",
    "LinearMobility",
    "LinkRule",
    "LossyEngine",
    "Message",
    "MessageEngine",
    "Mobility",
    "Node",
    "RandomDelayEngine",
    "RandomWalkMobility",
    "RandomWaypointMobility",
    "StationaryMobility",
    "Topology",
    "ToroidalRule",
]
