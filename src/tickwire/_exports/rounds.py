from tickwire.rounds.dynamic import EdgeMarkovianGraph, TimeVaryingGraph
from tickwire.rounds.engines import (
    AsyncEngine,
    DelayEngine,
    LossyEngine,
    MessageEngine,
    RandomDelayEngine,
)
from tickwire.rounds.message import Message
from tickwire.rounds.node import Node
from tickwire.rounds.obstacles import Box, Disc, Obstacle, ObstacleRule, Wall
from tickwire.rounds.recording import Recorder, Recording
from tickwire.rounds.rules import LinkRule, ToroidalRule
from tickwire.rounds.topology import Topology
from tickwire.rounds.udp import UdpEngine
from tickwire.scenario.topology_files import (
    load_recording,
    load_topology,
    save_recording,
    save_topology,
    topology_text,
)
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
    "Box",
    "CircleMobility",
    "DelayEngine",
    "Disc",
    "EdgeMarkovianGraph",
    "GaussMarkovMobility",
    "LegMobility",
    "LinearMobility",
    "LinkRule",
    "LossyEngine",
    "Message",
    "MessageEngine",
    "Mobility",
    "Node",
    "Obstacle",
    "ObstacleRule",
    "RandomDelayEngine",
    "RandomWalkMobility",
    "RandomWaypointMobility",
    "Recorder",
    "Recording",
    "StationaryMobility",
    "TimeVaryingGraph",
    "Topology",
    "ToroidalRule",
    "UdpEngine",
    "Wall",
    "load_recording",
    "load_topology",
    "save_recording",
    "save_topology",
    "topology_text",
]
