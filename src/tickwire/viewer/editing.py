"""Checks the page's edits of a topology, since a step that is taken stays in the script."""

from typing import Any

from tickwire.kernel.errors import InputError
from tickwire.kernel.time import NEVER
from tickwire.rounds.edits import RANGES, node_makers
from tickwire.rounds.topology import Topology
from tickwire.scenario.topology_files import topology_text
from tickwire.space.grid import check_position
from tickwire.viewer import topologies
from tickwire.viewer.run import Run

FORMATS = [".xml", ".plain", ".dot", ".graphml", ".g6", ".tikz"]


def status(run: Run) -> dict[str, Any]:
    """Return what the page needs for a topology's controls."""
    topology = topologies.first_in(run.world)
    if topology is None:
        return {
            "round": None,
            "roundTime": None,
            "nodeClasses": [],
            "defaultRanges": {},
            "formats": [],
        }
    return {
        "round": topology.round,
        "roundTime": topology.round_duration,
        "nodeClasses": list(node_makers(topology)),
        "defaultRanges": {kind: getattr(topology, f"{kind}_range") for kind in RANGES},
        "formats": FORMATS,
    }


def start_if_waiting(run: Run) -> None:
    """Start a topology that was made with running=False, unless an event may yet do that."""
    for clock in topologies.clocks(run.world):
        if not clock.is_started and run.next_due() == NEVER:
            run.take("start_topology", clock.path)


def next_round(run: Run) -> int:
    timer = _topology(run)._clock._timer
    if not timer.pending:
        raise InputError("the topology's clock is not running")
    return timer.due


def add_node(run: Run, model: str, x: float, y: float) -> None:
    topology = _topology(run)
    check_position(x, y, 0.0)
    if model not in node_makers(topology):
        raise InputError(f"there is no node class {model!r}")
    run.take("add_node", topology.name, model, x, y)


def move_node(run: Run, path: str, x: float, y: float) -> None:
    check_position(x, y, 0.0)
    run.take("move_node", path, x, y)


def wire(run: Run, a: str, b: str) -> None:
    one, other = run.sim[a], run.sim[b]
    are_nodes = topologies.is_node(one) and topologies.is_node(other)
    if a == b or not are_nodes or one.topology is not other.topology:
        raise InputError("a wire joins two nodes of one topology")
    run.take("wire", a, b)


def set_range(run: Run, kind: str, value: float) -> None:
    if kind not in RANGES or value < 0:
        raise InputError(f"there is no {kind} range of {value}")
    run.take("set_range", _topology(run).name, kind, value)


def as_text(run: Run, suffix: str) -> str:
    if suffix not in FORMATS:
        raise InputError(f"a topology is saved as one of {', '.join(FORMATS)}")
    return topology_text(_topology(run), suffix)


def _topology(run: Run) -> Topology:
    topology = topologies.first_in(run.world)
    if topology is None:
        raise InputError("this model has no topology")
    return topology
