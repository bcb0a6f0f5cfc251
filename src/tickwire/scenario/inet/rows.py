"""What the table says of one INET type.

A parameter is taken by one of our models, which declares it; or it is `free`, because it cannot
change a result or a `build` function reads it; or it is `fixed`, and any other value is refused.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from tickwire.components.model import Model
from tickwire.kernel.names import camel_case
from tickwire.scenario.types import GateType
from tickwire.scenario.values import Quantity, Value

if TYPE_CHECKING:
    from tickwire.scenario.parts import Part

UNSET: Final = -1  # INET's way to write None
NO_XML: Final = None
NO_LIMIT: Final = 2**53  # a capacity that is never reached
ANY_RATE: Final = Quantity(-1.0, "bps")


class Slot(NamedTuple):
    """A place for a module inside a built-in one. Its `typename` chooses among those of `role`.

    `default` is a type's name, "" for none, or None if the user must choose. With no `role`, only
    the default may stand there. `when` and `size` are NED expressions over the owner's parameters.
    """

    default: str | None = ""
    role: str = ""
    when: str = ""
    size: str = ""  # makes it a vector
    gate: str = ""  # makes it a vector with an element for each of the owner's gates of this name
    may_be_empty: bool = False  # typename = "" is allowed, though the default is a type


class InetType(NamedTuple):
    """A row of the table.

    A value in `free` or `fixed` is the default, and gives the type and unit; a `Declaration` can
    say more. A name that is in both `takes` and `free` has INET's default, not the model's.
    """

    package: str
    role: str  # "node", "global" and "channel" stand in a network; any other fills a Slot
    model: type[Model] | None = None
    takes: Mapping[str, str] = {}  # INET's name of a parameter, and the model's
    free: Mapping[str, Value] = {}
    fixed: Mapping[str, Value] = {}
    lines: Mapping[str, str] = {}  # NED assignments that the type makes, patterns included
    parts: Mapping[str, Slot] = {}
    inert_parts: tuple[str, ...] = ()  # these cannot change a result, however they are set
    is_inert: bool = False  # the same for the whole type, whose parameters need no listing
    needs: str = ""  # a part that its node must have, such as "udp"
    gates: Mapping[str, str | GateType] = {}  # a str is the size of a vector of inout gates
    converts: Mapping[str, Callable[[Any], Any]] = {}  # by INET's name, its value to the model's
    fields: tuple[str, ...] = ()  # parameters of a user's NED type that become attributes
    renames: Mapping[str, str] = {}  # older paths of parameters (or, ending in ".", of modules)
    statistics: Mapping[str, str | None] = {}  # ours to INET's; None if INET has no such one
    build: Callable[[Part], Any] | None = None  # without it, each of its parts is built in turn

    def extended(self, **changes: Any) -> InetType:
        """Return a row like this one. Mappings are merged, and a parameter may change its class."""
        freed = {*changes.get("takes", ()), *changes.get("free", ())}
        base = self._replace(fixed={k: v for k, v in self.fixed.items() if k not in freed})
        for field, value in changes.items():
            if isinstance(value, Mapping):
                changes[field] = {**getattr(base, field), **value}
        return base._replace(**changes)


def each(names: str, value: Any) -> dict[str, Any]:
    return dict.fromkeys(names.split(), value)


def same_names(model: type[Model], but: str = "") -> dict[str, str]:
    """Return `takes` for a model whose parameters are INET's in snake case."""
    left_out = ("starts_down", *but.split())
    return {camel_case(name): name for name in model.parameters() if name not in left_out}


PATHS: Final = each("interfaceTableModule routingTableModule", "")
LOOK: Final = {"displayStringTextFormat": ""}
CRC: Final = {"crcMode": "declared"}
STOP_TIMEOUT: Final = {"stopOperationTimeout": Quantity(2.0, "s")}
STOP_DELAY: Final = {"stopOperationExtraTime": Quantity(-1.0, "s")}


def application(package: str, model: type[Model], but: str = "", **changes: Any) -> InetType:
    """Return the row of an application, which takes all of the model's parameters `but` some."""
    free = {**PATHS, **STOP_TIMEOUT}
    if "tos" in model.parameters():
        free["dscp"] = UNSET
    row = InetType(package, "application", model, same_names(model, but), free, STOP_DELAY)
    return row._replace(build=add_application).extended(**changes)


def add_application(app: Part) -> Any:
    keywords = {}
    if "dscp" in app.settings.row.free and (dscp := app.value("dscp")) != UNSET:
        if not 0 <= dscp < 64:
            raise app.refusal("dscp", f"must be from 0 to 63, not {dscp}")
        if not (app.is_set("tos") and app.value("tos") != UNSET):
            keywords["tos"] = dscp << 2
    return app.host.add(app.make(**keywords), app.name)
