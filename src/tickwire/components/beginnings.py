"""What each component's parameters and own fields were just before its first `on_start`."""

from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.model import Model, is_same
from tickwire.components.own_fields import built_in_fields, check_crash_declaration
from tickwire.components.resources import Mailbox, Resource, ResourceCore
from tickwire.components.setting import STORED_PREFIX
from tickwire.components.snapshot import Record, Snapshot, put_back, remembered, restore_all
from tickwire.components.state import drop_field, fields_of
from tickwire.kernel.errors import InputError
from tickwire.kernel.extensible import is_built_in
from tickwire.kernel.time import NEVER

if TYPE_CHECKING:
    from tickwire.components.component import Component

# Past these sizes a model is remembered only on request, so that a large one pays nothing.
MAX_COMPONENTS: Final = 2000
MAX_ITEMS: Final = 1_000_000
NOT_REMEMBERED_HINT: Final = (
    f"Models of over {MAX_COMPONENTS:,} components or {MAX_ITEMS:,} values need "
    "`sim.resettable = True` before they are initialized"
)


@mypyc_attr(serializable=True)
class _Beginning:
    def __init__(self, component: Component) -> None:
        self.parameters: dict[str, Any] = parameters_of(component)
        self.fields: dict[str, Any] = remembered(own_fields_of(component))
        self.random_state: int | None = None
        if component._random is not None:
            self.random_state = component._random.state
        self.obstacle: str = ""


@mypyc_attr(serializable=True)
class Beginnings(Snapshot):
    """An object in several components' fields is held by their nearest common owner, if any.

    Only winding its holder back winds it back.
    """

    def __init__(self) -> None:
        super().__init__()
        self._by_component: dict[Component, _Beginning] = {}
        self._by_id: dict[int, Record] = {}
        self._taker: Component | None = None

    def remember(self, component: Component, is_wanted: bool | None) -> None:
        cls: Any = type(component)
        if cls.lost_in_crash is not None or cls.durable is not None:
            check_crash_declaration(component)
        elif is_wanted is None:
            if len(self._by_component) < MAX_COMPONENTS and self.size < MAX_ITEMS:
                self._remember(component, MAX_ITEMS)
            return
        elif not is_wanted:
            return
        self._remember(component, NEVER)

    def _remember(self, component: Component, limit: i64) -> None:
        beginning = _Beginning(component)
        self._taker, self.obstacle = component, ""
        if self.take([*beginning.fields.values(), *beginning.parameters.values()], limit):
            beginning.obstacle = self.obstacle
            self._by_component[component] = beginning
        else:
            self.size = limit  # what others share with this one is no longer known

    def forget(self, component: Component) -> None:
        beginning = self._by_component.pop(component, None)
        if beginning is not None:
            values = [*beginning.fields.values(), *beginning.parameters.values()]
            for record in self._held(values, {component}):
                self.size -= record.size()
                del self._by_id[id(record.subject)]

    def check(self, component: Component) -> None:
        beginning = self._by_component.get(component)
        if beginning is None:
            raise InputError(f"{component.path} cannot be reset", hint=NOT_REMEMBERED_HINT)
        if beginning.obstacle:
            raise InputError(
                f"{component.path} holds {beginning.obstacle}, which cannot be wound back",
                hint="Make it in on_start()",
            )

    def wind_back(self, component: Component, family: set[Component]) -> None:
        beginning = self._by_component[component]
        present = parameters_of(component)
        changed = {
            name: value
            for name, value in beginning.parameters.items()
            if not is_same(value, present[name])
        }
        restore_all(self._held(list(beginning.parameters.values()), family))
        if changed:
            component.change(**changed)
        self._restore(component, [*beginning.fields, *own_fields_of(component)], family)
        stream = component._random
        if stream is not None:
            state = beginning.random_state
            stream.state = stream.first_state if state is None else state

    def lose_memory(self, component: Component) -> None:
        """Wind back the fields that a crash loses, by the component's class."""
        cls: Any = type(component)
        names = cls.lost_in_crash
        if cls.durable is not None:
            fields = [*self._by_component[component].fields, *own_fields_of(component)]
            names = [name for name in fields if name not in cls.durable]
        if names is not None:
            self.check(component)
            self._restore(component, list(names), {component})

    def _restore(self, component: Component, names: list[str], family: set[Component]) -> None:
        then, now = self._by_component[component].fields, own_fields_of(component)
        restore_all(self._held([then[name] for name in names if name in then], family))
        for name in dict.fromkeys(names):
            if name in then:
                put_back(component, name, then[name])
            elif name in now and not _is_structure_of(component, now[name]):
                drop_field(component, name)

    def _held(self, values: list[Any], family: set[Component]) -> list[Record]:
        found: dict[int, Record] = {}
        while values:
            key = id(values.pop())
            record = self._by_id.get(key)
            if record is not None and record.holder in family and key not in found:
                found[key] = record
                values.extend(record.members())
        return list(found.values())

    def covers(self, subject: Any) -> bool:
        record = self._by_id.get(id(subject))
        if record is not None:
            record.holder = _common_owner(record.holder, self._taker)
            return False
        if isinstance(subject, Model):
            return not hasattr(subject, "_join")
        return isinstance(subject, (Mailbox, Resource, ResourceCore)) or not is_ours(subject)

    def add(self, record: Record) -> None:
        record.holder = self._taker
        self._by_id[id(record.subject)] = record

    def __getstate__(self) -> tuple[Any, ...]:
        records = [(record.subject, record) for record in self._by_id.values()]
        return self.size, self._by_component, records

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.size, self._by_component = state[0], state[1]
        self._by_id = {id(subject): record for subject, record in state[2]}
        self._taker, self.obstacle, self.records = None, "", []


def parameters_of(component: Component) -> dict[str, Any]:
    return {name: getattr(component, name) for name in component.parameters()}


def own_fields_of(component: Component) -> dict[str, Any]:
    """Return the fields that are neither parameters nor the business of built-in code."""
    cls: Any = type(component)
    if is_built_in(cls):
        return {}
    theirs, parameters = built_in_fields(cls), component.parameters()
    return {
        name: value
        for name, value in fields_of(component).items()
        if name not in theirs and name not in parameters and not name.startswith(STORED_PREFIX)
    }


def is_ours(subject: Any) -> bool:
    cls = type(subject)
    return cls.__module__ != "builtins" and any(is_built_in(base) for base in cls.__mro__)


def _is_structure_of(component: Component, value: Any) -> bool:
    """Ports and parts stay, and so does a field that names one."""
    return getattr(value, "owner", None) is component


def _common_owner(first: Component | None, second: Component | None) -> Component | None:
    owners: set[Component] = set()
    while first is not None:
        owners.add(first)
        first = first._owner
    while second is not None and second not in owners:
        second = second._owner
    return second
