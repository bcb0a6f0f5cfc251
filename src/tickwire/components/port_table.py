"""A component's ports, by `name` or `name@group`."""

from typing import TYPE_CHECKING, Any

from tickwire.components.port import Port
from tickwire.components.wire import Wire
from tickwire.kernel.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from tickwire.components.component import Component


def add(component: Component, name: str, group: str, sends: object, accepts: object) -> Port:
    key = _key(name, group)
    name, _, group = key.partition("@")
    port = _enter(component, key, Port(component, name, group, sends, accepts))
    port._arrivals.name(component._scope.path)
    return port


def expose(component: Component, port: Port, name: Any, group: str) -> Port:
    owner = port.owner._owner
    while owner is not None and owner is not component:
        owner = owner._owner
    if owner is None:
        raise InputError(f"{port.path} is not the port of a part of {component._label()}")
    key = _key(port.name, group or port.group) if name is None else _key(str(name), group)
    return _enter(component, key, port)


def remove(component: Component, port: Port) -> None:
    if port.owner is not component:
        raise InputError(f"{port.path} is not a port of {component._label()}'s own")
    port.disconnect()
    holder: Component | None = component
    while holder is not None:
        if holder._ports is not None:
            holder._ports = {key: each for key, each in holder._ports.items() if each is not port}
        holder = holder._owner


def find(component: Component, name: str, group: str) -> Port:
    key, table = _key(name, group), component._ports or {}
    if key not in table:
        hint = did_you_mean(key, table) or f"It has: {', '.join(table) or 'none'}"
        raise InputError(f"{component._label()} has no port {key!r}", hint=hint)
    return table[key]


def in_group(component: Component, group: str | None) -> list[Port]:
    table = component._ports or {}
    return [port for key, port in table.items() if group in (None, key.partition("@")[2])]


def name_arrivals(component: Component) -> None:
    if component._ports is not None:
        for port in component._ports.values():
            if port.owner is component:
                port._arrivals.name(component._scope.path)


def ports_of(components: list[Component]) -> list[Port]:
    tables = [component._ports for component in components if component._ports is not None]
    return list(dict.fromkeys([port for table in tables for port in table.values()]))


def wires_of(components: list[Component]) -> list[Wire]:
    """Return each wire that touches one of the components, once."""
    return list(dict.fromkeys([wire for port in ports_of(components) for wire in port._wires]))


def _key(name: str, group: str) -> str:
    return f"{name}@{group}" if group else name.removesuffix("@")


def _enter(component: Component, key: str, port: Port) -> Port:
    if component._ports is None:
        component._ports = {}
    if not key or key.startswith("@") or key.count("@") > 1:
        raise InputError(f"a port is called `name` or `name@group`, not {key!r}")
    if key in component._ports:
        raise InputError(f"{component._label()} has a port {key!r} already")
    component._ports[key] = port
    return port
