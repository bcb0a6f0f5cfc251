"""Changes to a topology as steps of a fault schedule, which is how the viewer saves them."""

# Not compiled: a file's steps are checked against these functions' signatures.

from collections.abc import Callable
from typing import TYPE_CHECKING

from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.kernel.signatures import signature_of
from tickwire.rounds.clock import Clock
from tickwire.rounds.node import Node
from tickwire.simulation.faults.actions import action

if TYPE_CHECKING:
    from tickwire.rounds.topology import Topology
    from tickwire.simulation.simulation import Simulation

RANGES = ("communication", "sensing")


def node_makers(topology: Topology) -> dict[str, Callable[[], Node]]:
    """Return by name its `node_class`, and those of its nodes' classes that need no arguments."""
    makers: list[Callable[[], Node]] = list(dict.fromkeys(map(type, topology.nodes)))
    makers = [maker for maker in makers if _needs_no_arguments(maker)]
    if topology.node_class is not Node or not makers:
        makers.insert(0, topology.node_class)
    return {getattr(maker, "__name__", "node"): maker for maker in makers}


@action("{0} starts")
def start_topology(sim: Simulation, topology: str) -> None:
    _topology(sim, topology).start()


@action("a {1} is added at ({2}, {3})")
def add_node(sim: Simulation, topology: str, model: str, x: float, y: float) -> None:
    makers = node_makers(_topology(sim, topology))
    if model not in makers:
        raise InputError(
            f"{topology} has no node class {model!r}", hint=did_you_mean(model, makers)
        )
    _topology(sim, topology).add_node(makers[model](), x, y)


@action("{0} is moved to ({1}, {2})")
def move_node(sim: Simulation, path: str, x: float, y: float) -> None:
    _node(sim, path).move_to(x, y)


@action("{0} is removed")
def remove_node(sim: Simulation, path: str) -> None:
    sim.remove(_node(sim, path))


@action("{0} is selected")
def select_node(sim: Simulation, path: str) -> None:
    node = _node(sim, path)
    node.topology.select(node)


@action("{0} and {1} are wired")
def wire(sim: Simulation, a: str, b: str) -> None:
    node = _node(sim, a)
    node.topology.add_link(node, _node(sim, b))


@action("the wire between {0} and {1} is removed")
def unwire(sim: Simulation, a: str, b: str) -> None:
    node = _node(sim, a)
    node.topology.remove_link(node, _node(sim, b))


@action("every {1} range is set to {2}")
def set_range(sim: Simulation, topology: str, kind: str, value: float) -> None:
    if kind not in RANGES:
        raise InputError(f"a range is for {' or '.join(RANGES)}, not {kind!r}")
    setattr(_topology(sim, topology), f"{kind}_range", value)


def _topology(sim: Simulation, path: str) -> Topology:
    clock = sim[path]
    if not isinstance(clock, Clock):
        raise InputError(f"{path} is not a topology")
    topology: Topology = clock.topology
    return topology


def _node(sim: Simulation, path: str) -> Node:
    node = sim[path]
    if not isinstance(node, Node):
        raise InputError(f"{path} is not a node of a topology")
    return node


def _needs_no_arguments(model: Callable[[], Node]) -> bool:
    assert isinstance(model, type) and issubclass(model, Node)
    if any(param.required for param in model.parameters().values()):
        return False
    try:
        signature_of(model.__init__).bind(None)
    except TypeError:
        return False
    return True
