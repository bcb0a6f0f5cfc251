"""Users' own modules: a NED type and a Python class become a row of the table."""

from typing import Any, Final

from tickwire.components.component import Component
from tickwire.components.model import Model
from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.names import camel_case
from tickwire.net.application import Application
from tickwire.net.queue import Queue
from tickwire.scenario.inet.rows import PATHS, InetType, application
from tickwire.scenario.parts import Part, snake_case
from tickwire.scenario.table import InetTypes, make_type
from tickwire.scenario.types import REQUIRED, ComponentType
from tickwire.space.mobility import Mobility

_PORT_KINDS: Final[dict[str, dict[str, Any]]] = {
    "input": {"sends": None},
    "output": {"accepts": None},
    "inout": {},
}


class AllTypes(InetTypes):
    """INET's types, and users' classes beside them."""

    def bind(self, type: ComponentType, model: type[Model], place: Place) -> None:
        """Make `model` the behaviour of a type. NED's parameters that it lacks become fields."""
        name, row = (type.model, type.row) if type.row else self._nearest(model, place)
        if row.model and not issubclass(model, row.model) and row.role != "component":
            name, row = self._nearest(model, place)
        inherited = row.model.parameters() if row.model in model.__mro__[1:] else {}
        params = {n: p for n, p in model.parameters().items() if n != "starts_down"}
        spelt = {snake_case(written): written for written in type.declarations}
        takes = {written: ours for written, ours in row.takes.items() if ours in params}
        takes |= {spelt.get(n, camel_case(n)): n for n in params if n not in inherited}
        row = row._replace(model=model, takes=takes)
        known = make_type(type.name, str(name), row)
        fields = [n for n in type.declarations if n not in known.declarations and n not in PATHS]
        for written in fields:
            _check_is_free(model, written, type.declarations[written].place or place)
        for written, declared in type.declarations.items():
            if written in PATHS and declared.default is REQUIRED:
                type.declarations[written] = declared._replace(default="")  # its host sets it
            elif written in takes and declared.unit and (unit := params[takes[written]].unit):
                type.declarations[written] = declared._replace(unit=unit)
        type.has_own_class = False
        type.model, type.row = name, row._replace(fields=tuple(fields))
        type.declarations = known.declarations | type.declarations
        type.assignments = known.assignments | type.assignments
        type.patterns = type.patterns or known.patterns
        type.gates = known.gates | type.gates

    def _nearest(self, model: type[Model], place: Place) -> tuple[str, InetType]:
        """Return the row of the class's nearest base that can stand by itself."""
        for base in model.__mro__[1:]:
            for name, row in self.rows.items():
                if row.model is base and (row.build or row.role == "node"):
                    return name, row
        if issubclass(model, Application):
            return model.__name__, application("", model)
        if issubclass(model, Queue):
            return model.__name__, InetType("", "queue", model, build=Part.make)
        if issubclass(model, Component):
            return model.__name__, InetType("", "component", model, build=_make_component)
        if issubclass(model, Mobility):
            return "StationaryMobility", self.rows["StationaryMobility"]
        raise InputError(f"tickwire has no place for a {model.__name__} in a scenario", place)


def _check_is_free(model: type, written: str, place: Place) -> None:
    taken = getattr(model, snake_case(written), None)
    if hasattr(taken, "__get__"):
        problem = f"the parameter {written} would hide {model.__name__}.{snake_case(written)}"
        raise InputError(problem, place, "Rename one of them")


def _make_component(part: Part) -> Component:
    module = part.module
    component: Component = part.make()
    if module.parent and isinstance(vector := module.parent.children[module.name], list):
        for name, value in [("index", module.index), ("vector_size", len(vector))]:
            if not hasattr(component, name):
                setattr(component, name, value)
    present = {(port.name, port.group) for port in component.ports()}
    for name, declared in module.type.gates.items():
        for gate in module.gate_vector(name):
            key = (name, "") if gate.index is None else (str(gate.index), name)
            if key not in present:
                component.add_port(*key, **_PORT_KINDS[declared.direction])
            part.builder.ports[gate] = component.port(*key)
    return component
