"""Classes that declare parameters."""

from typing import Any, ClassVar, Final

from mypy_extensions import mypyc_attr

from tickwire.components import overrides
from tickwire.components.param import REQUIRED, Param
from tickwire.components.setting import Setting, current_settings_of, install_settings, settings_of
from tickwire.components.state import Subclassable, attributes_of, set_fields
from tickwire.kernel.errors import InputError, ParameterError, did_you_mean
from tickwire.kernel.extensible import is_built_in


class _Declarations:
    """One class's parameters."""

    def __init__(self, settings: dict[str, Setting]) -> None:
        self.settings: dict[str, Setting] = settings
        self.params: dict[str, Param] = {name: each.param for name, each in settings.items()}
        self.defaults: dict[str, Any] = {}  # as a model holds them
        self.sound_attributes: set[str] = set()


_DECLARATIONS: Final[dict[type, _Declarations]] = {}


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Model(Subclassable):
    """Takes its parameters as keywords, and holds each in the attribute of the same name.

    A subclass declares one with `rate = Param("1Mbps", "bps", "what it means")`, and changes an
    inherited default with `rate = "2Mbps"`. Compiled classes cannot, and list theirs in PARAMS.
    Assigning to a parameter is the same as calling `change`.
    """

    PARAMS: ClassVar[dict[str, Param]] = {}
    # The built-in fields that a user's subclass may assign. None stands for all public ones.
    _open_fields: ClassVar[tuple[str, ...] | None] = None

    def __init_subclass__(cls, **keywords: Any) -> None:
        install_settings(cls)
        if not is_built_in(cls):
            overrides.check_taken_names(cls)
        super().__init_subclass__(**keywords)

    def __init__(self, **parameters: Any) -> None:
        cls = type(self)
        if getattr(cls, "__abstractmethods__", None):  # which Python checks only uncompiled
            raise TypeError(f"Can't instantiate abstract class {cls.__name__}")
        settings = current_settings_of(cls)
        for name, value in attributes_of(self).items():  # what was assigned before this call
            if name in settings:
                parameters.setdefault(name, value)
                del self.__dict__[name]
        set_fields(self, cls.checked(parameters, self._label()))
        self._check_parameters()
        self._is_built: bool = True

    @classmethod
    def parameters(cls) -> dict[str, Param]:
        """Return the declarations of this class and its bases, by name."""
        return declarations_of(cls)

    @classmethod
    def checked(cls, parameters: dict[str, Any], label: str) -> dict[str, Any]:
        """Return a value for every parameter, as the model would hold it, or refuse."""
        declared = _declarations(cls)
        values, defaults = _accept(declared.params, parameters, label), declared.defaults
        for name, param in declared.params.items():
            if name not in values:
                if name not in defaults:
                    defaults[name] = _accept_one(name, param, param.default, label)
                values[name] = defaults[name]
        return values

    def change(self, **parameters: Any) -> None:
        """Set parameters, also in mid-run. All take effect, or else none does and this raises."""
        _change(self, parameters)

    # For built-in models

    def _check_parameters(self) -> None:
        """Refuse what the declarations alone do not, such as two values that conflict."""

    def _set_parameters(self, values: dict[str, Any]) -> None:
        """Make a change take effect. An override that cannot raises InputError, which undoes it."""
        set_fields(self, values)
        self._check_parameters()

    def _fixed_since(self, name: str) -> str:
        """Say when a parameter cannot change, if that is so now. Else return no text."""
        when = declarations_of(type(self))[name].fixed
        return when if when and self._is_fixed(when) else ""

    def _is_fixed(self, when: str) -> bool:
        """Whether the time has come that a parameter's `fixed` names."""
        return True

    def _assign(self, name: str, value: Any) -> None:
        if not hasattr(self, "_is_built"):
            self.__dict__[name] = value
        elif overrides_change(self) and overrides.is_under_way(self, "__init__", "change"):
            _change(self, {name: value})  # the override is not ready for it, or would never end
        else:
            self.change(**{name: value})

    def _label(self) -> str:
        return type(self).__name__


def declarations_of(model: type) -> dict[str, Param]:
    return _declarations(model).params


def overrides_change(model: Model) -> bool:
    base: Any = Model
    return type(model).change is not base.change


def is_same(first: Any, second: Any) -> bool:
    """Compare two values of a parameter. Distributions have no `==`, and arrays no plain one."""
    return first is second or (not isinstance(first, Model) and repr(first) == repr(second))


def check_ready(model: Model) -> None:
    """Refuse a model that is about to be used, if something in it would have no effect."""
    if not hasattr(model, "_is_built"):
        is_dataclass = hasattr(model, "__dataclass_fields__")
        hint = "In a dataclass, call it in __post_init__" if is_dataclass else ""
        raise InputError(f"{type(model).__name__}.__init__ must call super().__init__()", hint=hint)
    declared = _declarations(type(model))
    for name in attributes_of(model):
        if name in declared.sound_attributes:
            continue
        setting = declared.settings.get(name)
        if setting is not None and setting.home is not None:  # set while a new default hid it
            model._assign(name, model.__dict__.pop(name))
        else:
            overrides.check_attribute(model, name)
            declared.sound_attributes.add(name)


def _change(model: Model, parameters: dict[str, Any]) -> None:
    label = model._label()
    values = _accept(declarations_of(type(model)), parameters, label)
    for name in parameters:
        when = model._fixed_since(name)
        if when and not is_same(values.pop(name), getattr(model, name)):
            raise ParameterError(label, name, f"cannot change {when}")
    earlier = {name: getattr(model, name) for name in values}
    try:
        model._set_parameters(values)
    except InputError:
        model._set_parameters(earlier)
        raise


def _declarations(model: type) -> _Declarations:
    declared, settings = _DECLARATIONS.get(model), settings_of(model)
    if declared is None or declared.settings is not settings:
        overrides.check_overrides(model)
        declared = _DECLARATIONS[model] = _Declarations(settings)
    return declared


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
        if isinstance(value, Model):
            check_ready(value)
        return param.accept(value)
    except InputError as error:
        raise ParameterError(label, name, error.cause, error.hint) from None
