"""A built-in module as its row's `build` function sees it."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from tickwire.components.param import Param
from tickwire.kernel.errors import InputError, ParameterError, Place
from tickwire.scenario.display import display_tag
from tickwire.scenario.inet3 import TYPE_NAMES
from tickwire.scenario.modules import Gate
from tickwire.scenario.patterns import full_name
from tickwire.scenario.reader import Settings

if TYPE_CHECKING:
    from tickwire.net.network import Network
    from tickwire.scenario.builder import Builder


class Part:
    """A node, a module beside the nodes, or a module at any depth inside one of those.

    `module` may be that of another part with the very same settings, so take `path`, `name` and
    `index` from here. `made` is what `build` returned, and `instance` what `make` did.
    """

    __slots__ = (
        *("_inside", "builder", "index", "instance", "made"),
        *("module", "node", "owner", "settings", "slot"),
    )

    def __init__(
        self, builder: Builder, settings: Settings, owner: Part | None, slot: str, index: int | None
    ) -> None:
        self.builder, self.settings, self.module = builder, settings, settings.module
        self.owner, self.slot, self.index = owner, slot, index
        self.node: Part = owner.node if owner else self  # its `module` is always its own
        self.made: Any = None
        self.instance: Any = None
        self._inside: dict[str, list[Part]] = {}

    @property
    def name(self) -> str:
        return full_name(self.slot, self.index)

    @property
    def path(self) -> str:
        return f"{self.owner.path}.{self.name}" if self.owner else self.module.path

    @property
    def type_name(self) -> str:
        """The name of its row in the table."""
        return str(self.module.type.model)

    @property
    def net(self) -> Network:
        return self.builder.net

    @property
    def host(self) -> Any:
        """The component of its node. It joins the network once all its parts are built."""
        return self.node.made

    @property
    def gate(self) -> Gate | None:
        """The node's gate, if this is an interface that has one."""
        slot = self.owner.settings.row.parts.get(self.slot) if self.owner else None
        return self.node.module.gates[slot.gate][self.index or 0] if slot and slot.gate else None

    @property
    def keywords(self) -> dict[str, Any]:
        """The parameters in `takes` that are set, as the model takes them. Do not change it."""
        return self.settings.keywords

    def component_path(self, component: Any = None) -> str:
        """Return the path that its component, or another of its node's, has or will have."""
        component, names = self.made if component is None else component, []
        while component.owner is not None:
            names.append(component.name)
            component = component.owner
        return ".".join([self.node.path, *reversed(names)])

    def value(self, name: str) -> Any:
        """Return any parameter's value. A number is in the declared unit."""
        value = self.module.value(name)
        return (
            TYPE_NAMES.get(value, value)
            if self.module.tree.is_old and name.endswith("Class")
            else value
        )

    def shared[T](self, read: Callable[[Part], T]) -> T:
        """Return `read(self)`, worked out once for all the parts that have the same settings."""
        known, key = self.builder.shared, (read, id(self.settings))
        if key not in known:
            known[key] = read(self)
        found: T = known[key]
        return found

    def is_set(self, name: str) -> bool:
        return self.module.is_set(name)

    def place_of(self, name: str) -> Place:
        return self.module.place_of(name)

    def refusal(self, name: str, problem: str, hint: str = "") -> InputError:
        """Return the error to raise for a parameter, at the line that set it."""
        return InputError(f"{self.path}.{name}: {problem}", self.place_of(name), hint)

    def display(self, tag: str) -> list[str]:
        """Return the arguments of a tag of its node's display string, such as p or i."""
        return display_tag(self.node.module, tag)

    def all(self, slot: str) -> list[Part]:
        """Return the parts in a slot: none, one, or the elements of a vector."""
        if slot not in self._inside:
            self._inside[slot] = [
                Part(self.builder, settings, self, slot, index)
                for index, settings in self.settings.parts.get(slot, ())
            ]
        return self._inside[slot]

    def get(self, slot: str) -> Part | None:
        return next(iter(self.all(slot)), None)

    def __getitem__(self, slot: str) -> Part:
        """Return the part in a slot that must not be empty."""
        if (part := self.get(slot)) is None:
            raise InputError(f"{self.path} has no {slot}", self.module.place, "Give it a typename")
        return part

    def inside(self) -> Iterator[Part]:
        """Yield the parts at every depth."""
        for slot in self.settings.parts:
            for part in self.all(slot):
                yield part
                yield from part.inside()

    def release_parts(self) -> None:
        """Free the memory of the parts inside. If asked for again, they have no `made`."""
        for parts in self._inside.values():
            for part in parts:
                part.release_parts()
        self._inside.clear()

    def find(self, path: str) -> Part | None:
        """Return the node or global module that a parameter such as radioMediumModule names."""
        if path[:1] in (".", "^"):
            steps, start = path.removeprefix(".").split("."), self
            while start.owner and steps[:1] == ["^"]:
                steps, start = steps[1:], start.owner
            if start.owner or not steps:
                return None if start.owner else start
            path = "." + ".".join(steps)
        found = self.builder.find(path, self.node.module)
        return self.builder.parts.get(found) if found else None

    def make(self, *arguments: Any, **keywords: Any) -> Any:
        """Return a new instance of the row's model. `keywords` go before the scenario's."""
        model: Any = self.settings.row.model
        try:
            made = model(*arguments, **self.keywords | keywords)
        except ParameterError as error:
            error.component = self.path
            error.written_at(self.settings.places.get(error.parameter, self.module.place))
            raise
        for name in self.settings.row.fields:
            setattr(made, snake_case(name), self.field(name))
        if self.settings.places:
            self.builder.placed.append((made, self.settings.places))
        self.instance = made
        return made

    def field(self, name: str) -> Any:
        """Return a parameter of a user's NED type as the attribute that it becomes."""
        kind, unit, is_volatile = self.module.type.declarations[name][:3]
        if not is_volatile:
            return deepcopy(self.value(name))  # modules that are alike share their values
        value = self.builder.reader.volatile(self.module, name)
        if kind in ("int", "double"):
            return Param(..., unit, volatile=True).accept(value)
        if callable(value):
            raise self.refusal(name, f"a {kind} cannot vary from use to use", "Make it a number")
        return value

    def build(self) -> Any:
        """Run the row's `build`, or else build each of the parts."""
        row = self.settings.row
        if row.needs and not self.node.settings.parts.get(row.needs):
            problem = f"{self.node.path} has a {self.type_name} but no {row.needs.upper()}"
            hint = f"Set its has{row.needs.title()} to true"
            raise InputError(problem, self.module.place, hint)
        if row.build:
            self.made = row.build(self)
        else:
            self.build_parts()
        if self.index is not None and (gate := self.gate):
            self.builder.interfaces[gate] = self
        return self.made

    def build_parts(self) -> None:
        """Build what is in each slot, in the row's order."""
        for slot in self.settings.built_slots:
            for part in self.all(slot):
                part.build()


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
