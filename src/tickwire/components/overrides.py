"""Refuses what a user's subclass defines in vain, or in the place of something that is needed."""

# Not compiled: it runs once for each class, and reads Python's bytecode.

import inspect
import linecache
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from types import CodeType, FunctionType, GetSetDescriptorType, ModuleType
from typing import Any

from tickwire.components.own_fields import built_in_fields
from tickwire.components.param import Param
from tickwire.components.setting import Setting, name_taken, settings_of
from tickwire.components.state import blank
from tickwire.kernel.errors import InputError, generator_refused
from tickwire.kernel.extensible import first_built_in, is_built_in

# Ours, and two of OMNeT++'s and JBotSim's.
_LOOKS_LIKE_A_HOOK = re.compile(r"on[_A-Z]|(?i:handle_?message|is_?heard_?by)$")
_NEAR = 0.82  # how alike two names are, if one is a slip for the other
_READ_BY_TEXT = {"getattr", "hasattr", "vars", "__dict__", "attrgetter", "methodcaller"}
# Natural names for a field. Only the class's own code calls these methods.
_MAY_BE_HIDDEN = {"distance", "lock", "move", "port", "record", "sleep", "wait"}


def check_taken_names(cls: Any) -> None:
    """Refuse a field or a class attribute whose name means something to a built-in base."""
    fields = built_in_fields(cls)
    for base in _own_classes(cls):
        if vars(base).get("__slots__") and not hasattr(base, "_assign"):  # compiled, it cannot be
            raise TypeError(f"{base.__name__} has __slots__, so it cannot be mixed into a model")
        for name in vars(base).get("__static_attributes__", ()):
            inherited = _built_in_member(cls, name)
            if isinstance(inherited, Setting) or _is_open(cls, name):
                continue
            if name in fields or _is_read_only(cls, name) or _hides_method(cls, name):
                raise name_taken(cls, name, first_built_in(cls).__name__)
        for name, member in vars(base).items():
            inherited = _built_in_member(cls, name)
            if name.startswith("__") or isinstance(inherited, Setting):
                continue
            is_data = not hasattr(member, "__get__") and not callable(member)
            if (
                name in fields
                or (_is_property(inherited) and not isinstance(member, property))
                or ((is_data or isinstance(member, Setting)) and _hides_method(cls, name))
            ):
                raise name_taken(cls, name, first_built_in(cls).__name__)


def check_overrides(cls: Any) -> None:
    """Refuse a hook or a default that would never be used."""
    for base in _own_classes(cls):
        for name in vars(base).get("__static_attributes__", ()):
            meant = None if name.startswith("_") else _parameter_meant(cls, name)
            if meant is not None and name not in built_in_fields(cls) and not is_used(cls, name):
                problem = f"{cls.__name__}.{name} is set, but nothing reads it"
                raise InputError(problem, hint=f"Did you mean {meant!r}?")
        for name, member in vars(base).items():
            if name in getattr(cls, "_never_calls", ()) and not is_used(cls, name):
                problem = f"{cls.__name__}.{name} is not a hook of {first_built_in(cls).__name__}"
                raise InputError(problem, hint=_hint_at_hook(cls, ""))
            if name.startswith("_") or isinstance(member, Param | Setting | property):
                continue
            if _built_in_member(cls, name) is None:
                _check_is_no_slip(cls, name, member)
            elif inspect.isgeneratorfunction(member) or inspect.isasyncgenfunction(member):
                raise generator_refused(f"{cls.__name__}.{name}")


def check_attribute(model: Any, name: str) -> None:
    """Refuse what was set on one object, if it is a hook or a slip for a parameter."""
    cls: Any = type(model)
    subject = f"{model._label()}.{name}"
    if _hides_method(cls, name):
        problem = f"{subject} was set on the object, but that name is taken by a method"
        raise InputError(problem, hint="Override it in a subclass, or choose another name")
    if name.startswith("_") or name in built_in_fields(cls) or name in settings_of(cls):
        return
    if is_built_in(cls) and (relative := _relative_with(cls, name)):
        raise InputError(f"{subject} is not a parameter", hint=f"It is one of {relative}")
    is_hook = _LOOKS_LIKE_A_HOOK.match(name) and callable(getattr(model, name))
    meant = _parameter_meant(cls, name)
    if (is_hook or meant) and not is_used(cls, name):
        if is_hook:
            raise InputError(f"{subject} is not a hook", hint=_hint_at_hook(cls, name))
        raise InputError(f"{subject} is not a parameter", hint=f"Did you mean {meant!r}?")


def is_under_way(model: object, *methods: str) -> bool:
    """Whether one of these methods of a user's class has been called on `model`, and not ended."""
    members = [vars(base).get(name) for base in _own_classes(type(model)) for name in methods]
    codes = [code for member in members for code in _code_of(member)]
    frame: Any = sys._getframe() if codes else None
    while frame is not None:
        code = frame.f_code
        if code in codes and frame.f_locals.get(code.co_varnames[0]) is model:
            return True
        frame = frame.f_back
    return False


def _relative_with(cls: Any, parameter: str) -> str:
    """Return the name of another radio, say, that has a parameter which this radio lacks."""
    from pkgutil import iter_modules

    package = import_module(cls.__module__.rpartition(".")[0])
    for module in iter_modules(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    is_first_of_kind = cls.__base__.__module__.startswith("tickwire.components.")
    relatives = [cls if is_first_of_kind else cls.__base__]
    for each in [] if cls.__module__.startswith("tickwire.components.") else relatives:
        if parameter in settings_of(each):
            return str(each.__name__)
        relatives += filter(is_built_in, each.__subclasses__())
    return ""


def _parameter_meant(cls: Any, name: str) -> str | None:
    fields = [each for each in sorted(built_in_fields(cls)) if _is_open(cls, each)]
    meant = nearest(name, [*settings_of(cls), *fields])
    return None if meant is None or _is_derived(name, meant) else meant


def _is_derived(name: str, other: str) -> bool:
    """A plural, or a name with one more word, is no slip."""
    return name in (other, other + "s") or f"_{other}_" in f"_{name}_"


def _is_open(cls: Any, field: str) -> bool:
    """Whether it is a built-in field that a subclass is meant to assign."""
    if getattr(cls, "_open_fields", None) is None:
        return not field.startswith("_") and field in built_in_fields(cls)
    return field in cls._open_fields


def _check_is_no_slip(cls: Any, name: str, member: object) -> None:
    if not (callable(member) or hasattr(member, "__get__")) or isinstance(member, type):
        meant = _parameter_meant(cls, name)
        if meant is not None and not is_used(cls, name):
            hint = f"Did you mean {meant!r}?"
            raise InputError(f"{cls.__name__}.{name} is not a parameter", hint=hint)
        return
    meant = nearest(name, _methods_of(cls))
    if meant is not None and any(meant in vars(base) for base in _own_classes(cls)):
        return
    is_like_hook = _LOOKS_LIKE_A_HOOK.match(name) is not None
    if meant is None or (_is_derived(name, meant) and not is_like_hook):
        is_simpy = name == "run" and inspect.isgeneratorfunction(member)
        if is_simpy and name not in _names_in(_code_of(cls)):
            raise InputError(
                f"{cls.__name__}.run is a generator", hint="Make it `async def on_start`"
            )
        if not is_like_hook or "getattr" in _names_in(_code_of(cls)) or _is_decorated(member):
            return
    if not is_used(cls, name):
        hint = _hint_at_hook(cls, name)
        raise InputError(
            f"{cls.__name__}.{name} is not a hook, and nothing calls it",
            hint=f"{hint}. If it is a helper, start its name with _",
        )


def _is_decorated(method: Any) -> bool:
    code = getattr(method, "__code__", None)
    line = "@" if code is None else linecache.getline(code.co_filename, code.co_firstlineno)
    return line.lstrip().startswith("@") and not inspect.isbuiltin(method)


def _hint_at_hook(cls: type, name: str) -> str:
    methods = _methods_of(cls)
    without_on = [each for each in methods if _letters(name) == "on" + _letters(each)]
    meant = without_on[0] if without_on else nearest(name, methods)
    hooks = [each for each in methods if each.startswith("on_") or each == "process"] or methods
    listed = f"The hooks of {first_built_in(cls).__name__} are {', '.join(hooks)}"
    return f"Name it {meant}" if meant else listed


def nearest(name: str, names: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    by_letters = {_letters(each): each for each in names}
    found = get_close_matches(_letters(name), by_letters, 1, _NEAR)
    swapped = [each for each in by_letters if _is_swapped(_letters(name), each)]
    return next((by_letters[each] for each in found + swapped), None)


def _is_swapped(first: str, second: str) -> bool:
    """Whether two neighbouring letters have changed places."""
    swaps = (first[:i] + first[i + 1] + first[i] + first[i + 2 :] for i in range(len(first) - 1))
    return len(first) > 3 and second in swaps


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def _own_classes(cls: type) -> list[type]:
    return [base for base in cls.__mro__[:-1] if not is_built_in(base)]


def _built_in_member(cls: type, name: str) -> object:
    for base in filter(is_built_in, cls.__mro__):
        if name in vars(base):
            member = vars(base)[name]
            return ... if member is None else member
    return None


def _methods_of(cls: type) -> list[str]:
    """Return the public methods of the built-in bases, those of the nearest first."""
    return [
        *dict.fromkeys(
            name
            for base in filter(is_built_in, cls.__mro__)
            for name, member in vars(base).items()
            if callable(member) and not name.startswith("_")
        )
    ]


def _is_property(member: object) -> bool:
    return isinstance(member, property | GetSetDescriptorType)


def _is_read_only(cls: type, name: str) -> bool:
    member = getattr(cls, name, None)
    if isinstance(member, GetSetDescriptorType):  # which tells only by its error
        try:
            member.__delete__(blank(member.__objclass__))
        except AttributeError as error:
            return "not writable" in str(error)
    return (
        member is _built_in_member(cls, name) and isinstance(member, property) and not member.fset
    )


def _hides_method(cls: type, name: str) -> bool:
    if not callable(_built_in_member(cls, name)) or name.startswith("__"):
        return False
    return name not in _MAY_BE_HIDDEN or name in _names_in(_code_of(cls), calls_only=True)


def is_used(cls: type, name: str) -> bool:
    """Whether the user's code reads an attribute of this name, or may put the name together."""
    own = _names_in(_code_of(cls))
    if name in own or ("getattr" in own and any(name.startswith(each) for each in own if each)):
        return True
    codes, spaces = [], [vars(sys.modules.get(cls.__module__, cls))]
    frame: Any = sys._getframe()
    while frame is not None:
        if _is_users(frame.f_globals.get("__name__", ""), frame.f_code.co_filename):
            codes.append(frame.f_code)
            spaces.append(frame.f_globals)
        frame = frame.f_back
    codes += [code for each in _defined_in(spaces) for code in _code_of(each)]
    return name in _names_in(codes)


def _defined_in(spaces: list[Any]) -> Iterator[object]:
    """Yield what some modules define or import, and so on through the user's other modules."""
    seen = set()
    for space in spaces:
        if id(space) not in seen:
            seen.add(id(space))
            for each in list(space.values()):
                yield each
                if type(each) is ModuleType and _is_users(each.__name__, _file_of(each)):
                    spaces.append(vars(each))


def _file_of(module: ModuleType) -> str:
    return vars(module).get("__file__") or ""


def _code_of(subject: object) -> list[CodeType]:
    if isinstance(subject, type):
        members = [each for base in _own_classes(subject) for each in vars(base).values()]
        return [code for each in members if not isinstance(each, type) for code in _code_of(each)]
    if isinstance(subject, property | staticmethod | classmethod):
        return _code_of(subject.fget if isinstance(subject, property) else subject.__func__)
    if not isinstance(subject, FunctionType):
        return []
    code = inspect.unwrap(subject).__code__
    return [code] if _is_users(subject.__module__ or "", code.co_filename) else []


def _is_users(module: str, file: str) -> bool:
    package = module.partition(".")[0]
    return not (
        package == "tickwire" or package in sys.stdlib_module_names or "site-packages" in file
    )


def _names_in(codes: Iterable[CodeType], calls_only: bool = False) -> set[str]:
    return {name for code in codes for name in _names_read_by(code, calls_only)}


@cache
def _names_read_by(code: CodeType, calls_only: bool) -> set[str]:
    import dis

    names = _names_in([each for each in code.co_consts if type(each) is CodeType], calls_only)
    reads_by_text = not _READ_BY_TEXT.isdisjoint(code.co_names)
    loads = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_CONST" if reads_by_text else "")
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_ATTR" and (not calls_only or (step.arg or 0) & 1):
            names.add(step.argval)
        elif step.opname in loads and not calls_only:
            names.update([step.argval] if isinstance(step.argval, str) else [])
    return names
