"""From a module tree to a Network."""

from collections.abc import Callable, Iterator
from typing import Any

from tickwire.components.port import Port
from tickwire.kernel.errors import InputError, Place
from tickwire.net.channel import Channel
from tickwire.net.network import Network
from tickwire.scenario.elaborate import Elaborator
from tickwire.scenario.links import Hops, in_series, trace, wire_keywords
from tickwire.scenario.modules import Gate, Module
from tickwire.scenario.parts import Part
from tickwire.scenario.problems import Consequence
from tickwire.scenario.reader import Reader
from tickwire.scenario.source import located
from tickwire.scenario.types import MISSING
from tickwire.simulation.faults.step import Step


class Builder:
    """Adds a module tree to a network: first the global modules, then nodes, then links."""

    def __init__(self, elaborator: Elaborator, reader: Reader, root: Module, net: Network) -> None:
        self.elaborator, self.root, self.net = elaborator, root, net
        self.reader = reader
        self.hops = Hops(elaborator, self.reader)
        self.parts: dict[Module, Part] = {}  # the nodes and global modules
        self.interfaces: dict[Gate, Part] = {}
        self.ports: dict[Gate, Port] = {}  # of users' own modules
        self.links: dict[Gate, Any] = {}
        self.joining_steps: list[Step] = []
        self.script_holders: list[Module] = []
        self.placed: list[tuple[Any, dict[str, Place]]] = []
        self.shared: dict[object, Any] = {}  # what the rows of one area gather
        self._later: list[tuple[Callable[..., object], tuple[Any, ...]]] = []

    def later(self, action: Callable[..., object], *arguments: Any) -> None:
        """Call `action(*arguments)` once all nodes and links are in the network."""
        self._later.append((action, arguments))

    def last(self, action: Callable[..., object], *arguments: Any) -> None:
        """Like `later`, but after all that was put off until then."""
        self.later(self.later, action, *arguments)

    def on_joining(self, action: str, arguments: tuple[Any, ...], place: Place) -> None:
        """Take a step of a script once the node that is being built is in the network."""
        self.joining_steps.append(Step(0, action, arguments, False, place))

    def build(self) -> None:
        if self.root.type.model and self.root.type.row.role != "component":
            raise InputError(f"a network cannot extend {self.root.type.model}", self.root.place)
        problems = self.root.tree.problems
        self._add_sound_parts(self._read_all())
        if problems.count:
            self._read_channels()
            problems.raise_any()
        for gate in self.interfaces:
            if gate not in self.links and (gate.target or gate.is_fed):
                with problems:
                    self._link(gate)
        for gate in self.ports:
            with problems:
                self._wire(gate)
        problems.raise_any()
        for step in self.joining_steps:
            with problems:
                step.take(self.net.sim)
        for action, arguments in self._later:
            with problems:
                action(*arguments)
        known = self.net.sim.places
        for made, places in self.placed:
            if path := getattr(made, "path", ""):
                known[path] = known[path] | places if path in known else places

    def build_for_later(self, top: Module) -> list[Part]:
        """Build the nodes of a module that a script creates, and leave them out of the network."""
        problems, self.joining_steps = top.tree.problems, []
        before, waiting = problems.count, len(self._later)
        if top.type.is_compound:
            self.elaborator.build_inside(top)
        modules = [top, *_in_order_of_creation(top)]
        for module in modules:
            self._read(module)
        if problems.count > before:
            raise Consequence(top.path)
        parts = [self.parts[module] for module in modules if module in self.parts]
        for part in parts:
            if part.settings.row.role == "global":
                raise InputError(f"a {part.type_name} cannot be created in mid-run")
            self._make(part)
        if len(self._later) > waiting:
            hint = "Put it in the NED file, and let the script start it up"
            raise InputError(
                f"{top.path} has parts that are set up with the whole network", hint=hint
            )
        return parts

    def _read_all(self) -> list[Part]:
        """Return the parts that can be built, which may well show further things to refuse."""
        problems, sound = self.root.tree.problems, []
        is_whole = not problems.count
        for module in [self.root, *_in_order_of_creation(self.root)]:
            before = problems.count
            with problems:
                self._read(module)
            if problems.count > before:
                is_whole &= bool(module.type.row) and module.type.row.role != "global"
            elif module in self.parts:
                sound.append(self.parts[module])
        return sound if is_whole else []  # any node may need what is missing

    def _add_sound_parts(self, parts: list[Part]) -> None:
        problems = self.root.tree.problems
        before = problems.count
        for part in parts:
            if part.settings.row.role == "global":
                with problems:
                    part.build()
        for part in parts if problems.count == before else ():
            if part.settings.row.role != "global":
                with problems:
                    self._add(part)

    def _read_channels(self) -> None:
        for module in self.root.descendants():
            for gate in module.gate_sides():
                with self.root.tree.problems:
                    self.hops.at(gate)

    def _read(self, module: Module) -> None:
        if module.type.is_compound or module.type is MISSING:
            for name, declaration in module.type.declarations.items():
                with module.tree.problems:
                    (module.folded if declaration.volatile else module.value)(name)
            return
        settings = self.reader.node_settings(module)
        self.parts[module] = Part(self, settings, None, module.name, module.index)

    def _add(self, part: Part) -> None:
        self._make(part)
        self.net.add(part.path, part.made)
        if not self.script_holders:
            part.release_parts()

    def _make(self, node: Part) -> None:
        row = node.settings.row
        assert row.model
        if row.role == "component":
            node.build()
            return
        keywords: dict[str, Any] = {}
        for model, more in node.settings.inherited.items():
            if issubclass(row.model, model):
                keywords |= more
        if status := node.get("status"):
            keywords["starts_down"] = _starts_down(status)
        node.made = node.make(**keywords)
        (row.build or Part.build_parts)(node)

    def _link(self, gate: Gate) -> None:
        forward, far = trace(gate)
        if far is not gate and far not in self.interfaces:
            return  # it ends at a compound module's open gate
        backward, near = trace(far)
        if near is not gate or not forward or far is gate:
            problem = f"{gate} does not send to and receive from one other gate"
            raise InputError(problem, gate.place, "Connect both $o and $i, or use <-->")
        self.links[gate] = self.links[far] = None  # a refusal is not repeated from the far end
        if far.name != gate.name:
            problem = f"{gate} is connected to {far}, which is another kind of interface"
            raise InputError(problem, gate.place, "Use pppg or ethg at both ends")
        there, back = [self.hops.at(g) for g in forward], [self.hops.at(g) for g in backward]
        out, home = in_series(there, gate, gate.place), in_series(back, far, far.place)
        a, b = self.interfaces[gate], self.interfaces[far]
        try:
            link = self.net.link(a.made, b.made, **out)
        except InputError as error:
            raise located(error, gate.place, f"the link from {gate}") from None
        self.links[gate] = self.links[far] = link
        if home != out:
            link.channels[1].change(**with_defaults(home))
        if any(hop and hop.is_disabled for hop in there + back):
            link.cut()  # as in INET, neither end has a carrier then

    def _wire(self, gate: Gate) -> None:
        starts, far = trace(gate)
        hops = [self.hops.at(start) for start in starts]
        if far in self.interfaces:
            problem = f"{gate} is connected to {far}, and a host takes only other hosts' frames"
            raise InputError(problem, gate.place, "Make your module an application of a host")
        if starts and far in self.ports and not any(hop and hop.is_disabled for hop in hops):
            try:
                self.ports[gate].connect_to(self.ports[far], **wire_keywords(hops, gate))
            except InputError as error:
                raise located(error, gate.place) from None

    def find(self, path: str, start: Module) -> Module | None:
        """Return the module at a path, which is relative to `start` if it begins with . or ^."""
        module: Module | None = start if path[:1] in (".", "^") else self.root
        steps = path.removeprefix(".").split(".") if path != "." else []
        if module is self.root and steps and steps[0] in (self.root.name, "<root>"):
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
            if module and module.type is MISSING:
                return None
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


def _starts_down(status: Part) -> bool:
    initial: str = status.value("initialStatus")
    if initial.upper() not in ("UP", "DOWN", ""):
        problem = f"{status.path}.initialStatus is {initial!r}"
        raise InputError(problem, status.place_of("initialStatus"), 'Make it "UP" or "DOWN"')
    return initial.upper() == "DOWN"
