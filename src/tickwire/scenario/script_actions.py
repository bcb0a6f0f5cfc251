"""What a script can do besides the usual steps of a fault schedule."""

import math
from typing import Any

from tickwire.components.state import set_fields
from tickwire.kernel.extensible import is_built_in
from tickwire.net.internet import Internet
from tickwire.simulation.faults.actions import action
from tickwire.simulation.simulation import Simulation


@action("{1} of {0} becomes {2}")
def set_parameter(sim: Simulation, target: Any, name: str, value: Any) -> None:
    """`target` is a component's path, or a model that has none."""
    model = sim[target] if isinstance(target, str) else target
    param = model.parameters().get(name)
    if param is not None and param.volatile and is_built_in(type(model)):
        set_fields(model, {name: param.accept(value)})  # as in INET, only its next draw differs
    else:
        setattr(model, name, value)


@action("the channel from {0} changes")
def set_channel(sim: Simulation, interface: str, keywords: dict[str, Any]) -> None:
    sim[interface].channel.change(**keywords)


@action("{0} is linked to {1}")
def plug(sim: Simulation, a: str, b: str, keywords: dict[str, Any]) -> None:
    sim.world.shared(Internet).replug(sim[a], sim[b], **keywords)


@action("the wire from {0} leads to {1}")
def set_wire(sim: Simulation, start: list[str], end: list[str], keywords: dict[str, Any]) -> None:
    """A port is given as its component's path and its name. No `end` means no wire."""
    source = sim[start[0]].port(start[1])
    target = sim[end[0]].port(end[1]) if end else None
    for wire in [wire for wire in source._wires if source in wire.senders]:
        if target in wire.receivers:
            wire.change(**keywords | {"rate": keywords["rate"] or math.inf})
            return
        wire.remove()
    if target:
        source.connect_to(target, **keywords)


@action("{0} is created")
def create(sim: Simulation, path: str, component: Any) -> None:
    if path in sim:
        sim.remove(sim[path])  # deleted earlier, and kept until now for its statistics
    sim.add(path, component)


@action("{0} gets the address {1}")
def assign_address(sim: Simulation, interface: str, address: str) -> None:
    sim[interface].assign(address)
