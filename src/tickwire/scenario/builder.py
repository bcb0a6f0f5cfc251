"""From a module tree to a Network."""

import re
from collections.abc import Callable, Iterator
from typing import Any, Final, NamedTuple

from tickwire.kernel.errors import InputError
from tickwire.net.host import Host
from tickwire.net.link import Channel
from tickwire.net.network import Network
from tickwire.net.ppp import PppInterface
from tickwire.scenario.elaborate import Elaborator
from tickwire.scenario.links import Hops, in_series, trace
from tickwire.scenario.modules import Gate, Module
from tickwire.scenario.reader import Reader, row_of
from tickwire.scenario.source import located
from tickwire.scenario.syntax import NOTHING, Node

_NUM_APPS: Final = Node("name", ("numApps",), (NOTHING,))
_DEFAULT_ADDRESSES: Final = {"hosts": "**", "address": "10.x.x.x", "netmask": "255.x.x.x"}


class _Interface(NamedTuple):
    keywords: dict[str, Any]
    queue_model: Any  # None for the interface's own default
    queue_keywords: dict[str, Any]


class Builder:
    """Adds the hosts and links of a module tree to a network."""

    def __init__(self, elaborator: Elaborator, root: Module, net: Network) -> None:
        self.elaborator, self.root, self.net = elaborator, root, net
        self.reader = Reader(elaborator, net.sim)
        self.hops = Hops(elaborator, self.reader)
        self.interfaces: dict[Gate, PppInterface] = {}
        self.script_holders: list[Module] = []
        self._shared: dict[object, Any] = {}
        self._own_name = re.compile(rf"(?<![^\s>]){re.escape(root.name)}\.")

    def build(self) -> None:
        if self.root.type.model:
            raise InputError(f"a network cannot extend {self.root.type.model}", self.root.place)
        for module in [self.root, *_in_order_of_creation(self.root)]:
            self._add(module)
        for gate, interface in self.interfaces.items():
            if interface.channel is None and (gate.target or gate.is_fed):
                self._link(gate, interface)

    def _add(self, module: Module) -> None:
        if module.type.model is None and module.type.kind != "simple":
            for name, declaration in module.type.declarations.items():
                (module.folded if declaration.volatile else module.value)(name)
            return
        role = row_of(module).role
        self.reader.keywords(module)
        if role == "node":
            self._add_node(module)
        elif role == "configurator":
            _check_addresses(module)
        elif role == "script":
            self.script_holders.append(module)
        else:
            problem = (
                f"a {module.type.short_name} is modelled only inside a StandardHost or a Router"
            )
            raise InputError(problem, module.place, "Use one of those")

    def _once(self, key: object, read: Callable[..., Any], *arguments: Any) -> Any:
        """Return `read(*arguments)`, or the earlier result if that held for all with this key."""
        if key in self._shared:
            return self._shared[key]
        before = self.root.tree.particular_reads
        result = read(*arguments)
        if self.root.tree.particular_reads == before:
            self._shared[key] = result
        return result

    def _add_node(self, node: Module) -> None:
        model, keywords, app_count = self._once(id(node.plan), self._read_node, node)
        host: Host = model(**keywords)
        for gate in node.gates.get("ethg", ()):
            problem = f"{gate} is an Ethernet gate, and tickwire does not model Ethernet"
            raise InputError(problem, gate.place, "Connect pppg instead")
        for gate in node.gate_vector("pppg"):
            key = (node.plan.scope.step("ppp", gate.index), node.depth)
            settings, queue_model, queue = self._once(key, self._read_interface, node, gate.index)
            interface = PppInterface(queue_model and queue_model(**queue), **settings)
            self.interfaces[gate] = host.add_interface(interface)
        for index in range(app_count):
            self._add_application(node, index, host)
        self.net.add(node.path, host)

    def _read_node(self, node: Module) -> tuple[Any, dict[str, Any], int]:
        parts = self.reader.inner_parts(node)
        self._check_configurator(parts["Ipv4NodeConfigurator"])
        keywords = {**self.reader.keywords(node), **self.reader.keywords(parts["Ipv4"])}
        if node.value("hasStatus"):
            keywords["starts_down"] = self._starts_down(node)
        app_count = node.size(_NUM_APPS, node.place_of("numApps"), "app")
        if app_count and not node.value("hasUdp"):
            self.reader.fitting_part(node, "app", 0, None, "application")  # the likelier cause
            problem = f"{node.path} has applications but no UDP"
            raise InputError(problem, node.place_of("numApps"), "Set its hasUdp to true")
        return row_of(node).model, keywords, app_count

    def _starts_down(self, node: Module) -> bool:
        status = self.reader.fitting_part(node, "status", None, "NodeStatus", "status")
        assert status
        initial = status.value("initialStatus")
        if initial.upper() not in ("UP", "DOWN", ""):
            problem = f"{status.path}.initialStatus is {initial!r}"
            raise InputError(problem, status.place_of("initialStatus"), 'Make it "UP" or "DOWN"')
        return bool(initial.upper() == "DOWN")

    def _check_configurator(self, asker: Module) -> None:
        path = asker.value("networkConfiguratorModule")
        found = self.find(path, asker)
        if found is None or found.type.model != "Ipv4NetworkConfigurator":
            problem = (
                f"there is no Ipv4NetworkConfigurator named {path!r}, so no host has an address"
            )
            hint = "Add the submodule 'configurator: Ipv4NetworkConfigurator;' to the network"
            raise InputError(problem, asker.place_of("networkConfiguratorModule"), hint)

    def _read_interface(self, node: Module, index: int) -> _Interface:
        reader = self.reader
        interface = reader.fitting_part(node, "ppp", index, "PppInterface", "interface")
        assert interface
        keywords = reader.keywords(reader.inner_parts(interface)["Ppp"])
        queue = reader.fitting_part(interface, "queue", None, "DropTailQueue", "queue")
        assert queue
        queue_keywords = reader.keywords(queue)
        # The interface's default capacity overrides that of the queue's type.
        own = queue.type.assignments.get("packetCapacity")
        binding = queue.plan.bindings.get("packetCapacity")
        if binding is None or (binding.assignment is own and binding.assignment.is_default):
            return _Interface(keywords, None, {})
        return _Interface(keywords, row_of(queue).model, queue_keywords)

    def _add_application(self, node: Module, index: int, host: Host) -> None:
        app = self.reader.fitting_part(node, "app", index, None, "application")
        if app is None:
            return
        keywords = self.reader.keywords(app)
        if self.root.name in keywords.get("dest_addresses", ""):
            relative = self._own_name.sub("", keywords["dest_addresses"])
            keywords = {**keywords, "dest_addresses": relative}
        model: Any = row_of(app).model
        host.add(model(**keywords), f"app[{index}]")
        places = self.net.sim.places
        for parameter, place in self.reader.reading(app).places.items():
            places[app.path, parameter] = place

    def _link(self, gate: Gate, interface: PppInterface) -> None:
        forward, far = trace(gate)
        if far is not gate and far not in self.interfaces:
            return  # it ends at a compound module's open gate
        backward, near = trace(far)
        if near is not gate or not forward or far is gate:
            problem = f"{gate} does not send to and receive from one other gate"
            raise InputError(problem, gate.place, "Connect both $o and $i, or use <-->")
        there, back = [self.hops.at(g) for g in forward], [self.hops.at(g) for g in backward]
        out, home = in_series(there, gate, gate.place), in_series(back, far, far.place)
        try:
            link = self.net.link(interface, self.interfaces[far], **out)
        except InputError as error:
            raise located(error, gate.place, f"the link from {gate}") from None
        if home != out:
            link.channels[1].change(**with_defaults(home))
        if any(hop and hop.is_disabled for hop in there + back):
            link.cut()  # as in INET, neither end has a carrier then

    def find(self, path: str, start: Module) -> Module | None:
        """Return the module at a path, which is relative to `start` if it begins with . or ^."""
        module: Module | None = start if path[:1] in (".", "^") else self.root
        steps = path.removeprefix(".").split(".")
        if module is self.root and steps[0] in (self.root.name, "<root>"):
            del steps[0]
        for step in steps:
            name, _, index = step.removesuffix("]").partition("[")
            if module is None or step == "^":
                module = module and module.parent
            elif isinstance(found := module.children.get(name), list):
                module = (
                    found[int(index)] if index.isdecimal() and int(index) < len(found) else None
                )
            else:
                module = None if index else found
        return module


def with_defaults(keywords: dict[str, Any]) -> dict[str, Any]:
    """Return all of a channel's keywords, so that a change leaves nothing of the old ones."""
    return Channel.checked(keywords, "channel")


def _in_order_of_creation(parent: Module) -> Iterator[Module]:
    """INET hands out addresses in this order."""
    yield from parent.submodules()
    for child in parent.submodules():
        if child.children:
            yield from _in_order_of_creation(child)


def _check_addresses(configurator: Module) -> None:
    config = configurator.value("config")
    if config is not None and [(e.tag, e.attrib) for e in config] != [
        ("interface", _DEFAULT_ADDRESSES)
    ]:
        problem = (
            f"{configurator.path}.config sets addresses or routes, which tickwire does not model"
        )
        hint = "Leave it out to get automatic addresses and shortest paths"
        raise InputError(problem, configurator.place_of("config"), hint)
