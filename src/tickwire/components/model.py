"""Classes that declare parameters."""

from types import GetSetDescriptorType
from typing import Any, ClassVar, Final

from mypy_extensions import mypyc_attr

from tickwire.components.param import REQUIRED, Param
from tickwire.components.state import Subclassable, set_fields
from tickwire.kernel.errors import InputError, ParameterError, did_you_mean

_TABLES: Final[dict[type, dict[str, Param]]] = {}


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Model(Subclassable):
    """Takes its parameters as keywords, and holds each in the attribute of the same name.

    A subclass declares one with `rate = Param("1Mbps", "bps", "what it means")`, and changes an
    inherited default with `rate = "2Mbps"`. Compiled classes cannot, and list theirs in PARAMS.
    """

    PARAMS: ClassVar[dict[str, Param]] = {}

    def __init__(self, **parameters: Any) -> None:
        set_fields(self, self.checked(parameters, self._label()))

    @classmethod
    def parameters(cls) -> dict[str, Param]:
        """Return the declarations of this class and its bases, by name."""
        return declarations_of(cls)

    @classmethod
    def checked(cls, parameters: dict[str, Any], label: str) -> dict[str, Any]:
        """Return a value for every parameter, as the model would hold it, or refuse."""
        table = declarations_of(cls)
        values = _accept(table, parameters, label)
        for name, param in table.items():
            if name not in values:
                values[name] = _accept_one(name, param, param.default, label)
        return values

    def change(self, **parameters: Any) -> None:
        """Set parameters, also in mid-run. If one is refused, none is set."""
        set_fields(self, _accept(self.parameters(), parameters, self._label()))

    def _label(self) -> str:
        return type(self).__name__


def declarations_of(model: type) -> dict[str, Param]:
    table = _TABLES.get(model)
    if table is None:
        table = _TABLES[model] = _collect(model)
    return table


def _accept(table: dict[str, Param], parameters: dict[str, Any], label: str) -> dict[str, Any]:
    values = {}
    for name, value in parameters.items():
        if name not in table:
            hint = did_you_mean(name, table) or f"It has: {', '.join(table)}"
            raise ParameterError(label, name, "no such parameter", hint)
        values[name] = _accept_one(name, table[name], value, label)
    return values


def _accept_one(name: str, param: Param, value: Any, label: str) -> Any:
    if value is REQUIRED:
        raise ParameterError(
            label, name, "needs a value", param.meaning and f"It is {param.meaning}"
        )
    try:
        return param.accept(value)
    except InputError as error:
        raise ParameterError(label, name, error.cause, error.hint) from None


def _collect(model: type) -> dict[str, Param]:
    table: dict[str, Param] = {}
    fields: dict[str, Any] = {}
    for base in reversed(model.__mro__):
        members = dict(vars(base))
        declared = members.get("PARAMS", {})
        table.update(declared)
        for name, member in members.items():
            if isinstance(member, (GetSetDescriptorType, property)):
                fields[name] = member
            elif isinstance(member, Param):
                table[name] = member
            elif name in table and name not in declared:
                table[name] = table[name].with_default(member)
    _uncover(model, table, fields)
    return table


def _uncover(model: type, table: dict[str, Param], fields: dict[str, Any]) -> None:
    """Make compiled fields settable again where a class attribute of the same name hides them.

    The class attribute moves to the class's own PARAMS, where its subclasses will find it.
    """
    hidden = [name for name in table if name in fields and getattr(model, name) is not fields[name]]
    if hidden:
        own = {**vars(model).get("PARAMS", {}), **{name: table[name] for name in hidden}}
        for name, value in [("PARAMS", own), *[(name, fields[name]) for name in hidden]]:
            setattr(model, name, value)
