"""A digest of a function or a model, and of all that it refers to.

It is of the code in memory, as that is what runs. Comments, line numbers and whatever else in the
same file it does not use make no difference, so a script can ask for more repetitions.
"""

import dis
import gc
import hashlib
import marshal
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from tickwire.components.model import Model
from tickwire.kernel.errors import Place
from tickwire.kernel.global_generators import GlobalGenerators
from tickwire.kernel.own_code import is_own_module
from tickwire.study.packing import REDUCERS, global_generators

_NUMBERS = {type(None), type(...), bool, int, float, complex}
_VALUES = {tuple, frozenset, CodeType}  # whether two equal ones are one object is an accident
_LOADS = {"LOAD_GLOBAL", "LOAD_NAME"}
_BOOKKEEPING = {"__annotations__", "__annotations_cache__", "__annotate_func__", "__dict__"}
_BOOKKEEPING |= {"__doc__", "__firstlineno__", "__module__", "__slotnames__", "__weakref__"}
_BOOKKEEPING |= {"_abc_impl"}


class Survey(NamedTuple):
    digest: str
    objects: list[Any]
    texts: set[str]

    @property
    def sources(self) -> set[str]:
        """The names of the files, or notebook cells, of the user's code."""
        functions = (item for item in self.objects if isinstance(item, FunctionType))
        return {function.__code__.co_filename for function in filter(_is_by_value, functions)}


def survey(top: object, folders: Sequence[str] = ()) -> Survey:
    """`folders` are left out of paths, so that a model has one digest wherever it is."""
    tokens: list[object] = []
    texts: set[str] = set()
    seen: dict[int, tuple[int, object]] = {}  # which keeps each alive, and so its id unique
    shared = global_generators()
    waiting: list[Any] = [top]
    while waiting:
        kind = type(item := waiting.pop())
        if kind in _NUMBERS:
            tokens.append(item)
        elif kind is str:
            texts.add(item)
            for folder in folders:
                item = item.removeprefix(folder)
            tokens.append(item)
        elif kind is bytes:
            tokens.append(hashlib.sha256(item).digest())
        elif id(item) in seen:
            tokens.append((seen[id(item)][0],))
        elif kind is not Place and kind is not GlobalGenerators and id(item) not in shared:
            if kind not in _VALUES:
                seen[id(item)] = (len(seen), item)
            parts = _parts(item)
            tokens.append((kind.__name__, len(parts)))
            waiting += parts
    digest = hashlib.sha256(_as_bytes(tokens)).hexdigest()
    return Survey(digest, [item for _, item in seen.values()], texts)


def _as_bytes(plain: Sequence[object]) -> bytes:
    return marshal.dumps(plain, 2)  # type: ignore[arg-type]  # later versions tell apart equal objects


def _parts(item: Any) -> list[Any]:
    if type(item) in (list, tuple):
        is_data = len(item) > 100 and _NUMBERS.issuperset(map(type, item))
        return [_as_bytes(item)] if is_data else list(item)
    if type(item) is dict:
        return [*item, *item.values()]
    if isinstance(item, set | frozenset):
        return sorted(item, key=_text)
    if isinstance(item, PurePath):
        return [str(item)]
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
    try:
        reduced = reducer(item) if reducer else item.__reduce_ex__(4)
    except Exception:  # such as a coroutine, or a user's object, which can raise anything
        return [_text(item), *gc.get_referents(item)]
    if isinstance(reduced, str):
        return [reduced]
    return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]


def _text(item: object) -> str:
    return re.sub(r" at 0x\w+", "", repr(item))


def _is_by_value(item: type | FunctionType) -> bool:
    if isinstance(item, FunctionType):
        return "<" in item.__qualname__ or is_own_module(item.__module__)
    # The module of an extension's type need not exist.
    is_python = item.__module__ in sys.modules or "__module__" in vars(item)
    return is_python and is_own_module(item.__module__)


def _class_parts(kind: type) -> list[Any]:
    if issubclass(kind, Model):
        kind.parameters()  # its first call rearranges the class
    return [kind.__qualname__, kind.__bases__, *_members(kind, vars(kind).keys() - _BOOKKEEPING)]


def _members(owner: object, names: Iterable[str]) -> list[Any]:
    return [part for name in sorted(names) for part in (name, vars(owner)[name])]


def _function_parts(function: FunctionType) -> list[Any]:
    names = sorted(_names_in(function.__code__) & function.__globals__.keys())
    used = [(name, function.__globals__[name]) for name in names if not name.startswith("__")]
    cells = gc.get_referents(*function.__closure__ or ())
    defaults = (function.__defaults__, function.__kwdefaults__)
    return [function.__code__, *defaults, *cells, *used, dict(vars(function))]


@cache
def _names_in(code: CodeType) -> set[str]:
    own = {step.argval for step in dis.get_instructions(code) if step.opname in _LOADS}
    return own.union(*(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
