"""Goes through all that a function or a model refers to, so that any change in it is noticed.

Comments, line numbers and whatever else in the same file it does not use make no difference.
"""

import dis
import hashlib
import re
import sys
from collections.abc import Iterable
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from tickwire.components.model import Model
from tickwire.kernel.random import RandomStream
from tickwire.study.own_files import is_own_module
from tickwire.study.packing import REDUCERS

_ATOMS = {type(None), type(...), type(NotImplemented), bool, int, float, complex, str}
_VALUES = {tuple, frozenset, CodeType}  # whether two equal ones are one object is an accident
_LOADS = {"LOAD_GLOBAL", "LOAD_NAME"}
_BOOKKEEPING = {
    "__annotations__",
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__module__",
    "__slotnames__",
    "__weakref__",
    "_abc_impl",
}


class Survey(NamedTuple):
    digest: str
    sources: set[str]  # the names of the files, or notebook cells, of the user's code
    streams: list[RandomStream]


def survey(top: object) -> Survey:
    hasher = hashlib.sha256()
    seen: dict[int, tuple[int, object]] = {}  # which keeps each alive, and so its id unique
    waiting = [top]
    while waiting:
        item = waiting.pop()
        if type(item) in _ATOMS:
            hasher.update(f"{item!r},".encode())
        elif type(item) is bytes:
            hasher.update(hashlib.sha256(item).digest())
        elif id(item) in seen:
            hasher.update(f"@{seen[id(item)][0]},".encode())
        else:
            if type(item) not in _VALUES:
                seen[id(item)] = (len(seen), item)
            parts = _parts(item)
            hasher.update(f"{type(item).__name__}({len(parts)})".encode())
            waiting += parts
    items = [item for _, item in seen.values()]
    functions = [item for item in items if isinstance(item, FunctionType) and _is_by_value(item)]
    return Survey(
        hasher.hexdigest(),
        {function.__code__.co_filename for function in functions},
        [item for item in items if isinstance(item, RandomStream)],
    )


def _parts(item: Any) -> list[Any]:
    if type(item) in (list, tuple):
        return list(item)
    if type(item) is dict:
        return [*item, *item.values()]
    if isinstance(item, set | frozenset):
        return sorted(item, key=lambda member: re.sub(r" at 0x\w+", "", repr(member)))
    if isinstance(item, CodeType):
        signature = [item.co_argcount, item.co_kwonlyargcount, item.co_varnames, item.co_flags]
        return [*signature, item.co_code, item.co_consts, item.co_names, item.co_exceptiontable]
    if isinstance(item, ModuleType):
        if not is_own_module(item.__name__):
            return [item.__name__]
        return _members(item, [name for name in vars(item) if not name.startswith("__")])
    if isinstance(item, type | FunctionType):
        if not _is_by_value(item):
            return [item.__module__, item.__qualname__]
        return _class_parts(item) if isinstance(item, type) else _function_parts(item)
    reducer = REDUCERS.get(type(item))
    reduced = reducer(item) if reducer else item.__reduce_ex__(4)
    if isinstance(reduced, str):
        return [reduced]
    return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]


def _is_by_value(item: type | FunctionType) -> bool:
    is_made_at_run_time = isinstance(item, FunctionType) and "<" in item.__qualname__
    return is_made_at_run_time or (
        is_own_module(item.__module__) and (item.__module__ in sys.modules or _has_code(item))
    )


def _has_code(item: type | FunctionType) -> bool:
    """Tell it from a type of an extension, whose module need not exist."""
    return isinstance(item, FunctionType) or "__module__" in vars(item)


def _class_parts(kind: type) -> list[Any]:
    if issubclass(kind, Model):
        kind.parameters()  # its first call rearranges the class
    return [kind.__qualname__, kind.__bases__, *_members(kind, vars(kind).keys() - _BOOKKEEPING)]


def _members(owner: object, names: Iterable[str]) -> list[Any]:
    return [part for name in sorted(names) for part in (name, vars(owner)[name])]


def _function_parts(function: FunctionType) -> list[Any]:
    names = sorted(_names_in(function.__code__) & function.__globals__.keys())
    used = [(name, function.__globals__[name]) for name in names if not name.startswith("__")]
    cells = [_content(cell) for cell in function.__closure__ or ()]
    defaults = (function.__defaults__, function.__kwdefaults__)
    return [function.__code__, *defaults, *cells, *used, dict(vars(function))]


def _names_in(code: CodeType) -> set[str]:
    own = {step.argval for step in dis.get_instructions(code) if step.opname in _LOADS}
    return own.union(*(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _content(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # the variable has no value yet
        return None
