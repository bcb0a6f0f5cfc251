"""Makes each parameter a descriptor of its class, so that an assignment is a change."""

from types import GetSetDescriptorType
from typing import Any, Final

from tickwire.components.param import Param
from tickwire.kernel.errors import InputError
from tickwire.kernel.extensible import is_built_in

STORED_PREFIX: Final = "_param_"
_COMPILED_FIELDS: Final[dict[tuple[type, str], Any]] = {}
_SETTINGS: Final[dict[type, dict[str, Setting]]] = {}


class Setting:
    """A parameter of a class. `home` is the built-in class that declared it, if one did."""

    def __init__(self, name: str, param: Param, home: type | None, written: Any) -> None:
        self.name: str = name
        self.param: Param = param
        self.home: type | None = home
        self.written: Any = written  # in the body of the class
        # Like a compiled field, an uncompiled one is not in vars() under its own name.
        self._key: str = name if home is None else STORED_PREFIX + name
        field = None if home is None else _COMPILED_FIELDS.get((home, name))
        self._read: Any = None if field is None else field.__get__
        self._write: Any = None if field is None else field.__set__

    def __get__(self, model: Any, owner: Any) -> Any:
        if model is None:
            return self.written
        try:
            return model.__dict__[self._key] if self._read is None else self._read(model)
        except KeyError, AttributeError:  # Model.__init__ is still to come
            value = model.__dict__.get(self.name, self.written)
        if isinstance(value, Param):
            raise AttributeError(f"{self.name} has no value before super().__init__() is called")
        return value

    def __set__(self, model: Any, value: Any) -> None:
        model._assign(self.name, value)

    def __delete__(self, model: Any) -> None:
        raise AttributeError(f"the parameter {self.name} cannot be deleted. Assign it a value")

    def store(self, model: Any, value: Any) -> None:
        """Write the value, and no more."""
        if self._write is None:
            model.__dict__[self._key] = value
        else:
            self._write(model, value)

    def __reduce__(self) -> tuple[Any, ...]:  # a sweep sends a script's classes to its workers
        return Setting, (self.name, self.param, self.home, self.written)


# mypyc leaves the slot for __set__ empty, and Python fills it at an assignment.
setattr(Setting, "__set__", vars(Setting)["__set__"])  # noqa: B010


def settings_of(cls: type) -> dict[str, Setting]:
    settings = _SETTINGS.get(cls)
    if settings is None:
        settings = _SETTINGS[cls] = install_settings(cls) if _is_model(cls) else {}
    return settings


def current_settings_of(cls: type) -> dict[str, Setting]:
    """Like `settings_of`, but notice if a user's class has been given another default since."""
    settings = settings_of(cls)
    if not is_built_in(cls):
        namespaces = [base.__dict__ for base in cls.__mro__]
        for name, setting in settings.items():
            if _first_in(namespaces, name) is not setting:
                del _SETTINGS[cls]
                return settings_of(cls)
    return settings


def install_settings(cls: type) -> dict[str, Setting]:
    """Put a Setting in the place of each parameter or default of a class, and return them all."""
    settings: dict[str, Setting] = {}
    for base in reversed(cls.__mro__[:-1]):
        declared = dict(vars(base).get("PARAMS", {}))
        for name, member in {**declared, **vars(base)}.items():
            inherited = settings.get(name)
            if isinstance(member, Setting):
                settings[name] = member
            elif isinstance(member, Param):
                settings[name] = _install(base, name, member, member, inherited)
                if name not in declared and _is_model(base):  # for when it gets another default
                    declared[name] = member
                    setattr(base, "PARAMS", declared)  # noqa: B010
            elif isinstance(member, GetSetDescriptorType) and name in declared:
                _COMPILED_FIELDS[base, name] = member
                settings[name] = _install(base, name, declared[name], declared[name], inherited)
            elif name in declared or inherited is not None:
                if isinstance(member, property):
                    raise name_taken(base, name, "a parameter")
                param: Param = declared[name] if name in declared else settings[name].param
                settings[name] = _install(base, name, param.with_default(member), member, inherited)
    namespaces = [base.__dict__ for base in cls.__mro__]
    for name, setting in settings.items():
        if _first_in(namespaces, name) is not setting:  # it comes from a plain mixin
            setattr(cls, name, setting)
    return settings


def name_taken(cls: type, name: str, by: str) -> InputError:
    return InputError(f"{cls.__name__}.{name}: that name is taken by {by}", hint="Choose another")


def _install(
    cls: type, name: str, param: Param, written: Any, inherited: Setting | None
) -> Setting:
    home = inherited.home if inherited is not None else cls if is_built_in(cls) else None
    setting = Setting(name, param, home, written)
    if _is_model(cls):
        setattr(cls, name, setting)
    return setting


def _first_in(namespaces: list[Any], name: str) -> Any:
    for members in namespaces:
        if name in members:
            return members[name]
    return None


def _is_model(cls: type) -> bool:
    """Whether it is no plain mixin, which others than models may use too."""
    return hasattr(cls, "_assign")
