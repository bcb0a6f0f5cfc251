"""Remembers what objects hold, to put it back into the same objects or to see if it changed.

Left out: the variables of closures, globals, class attributes and open files.
"""

from collections import deque
from contextlib import suppress
from copy import copy
from enum import Enum
from functools import partial
from io import IOBase
from logging import Logger
from types import (
    CoroutineType,
    FunctionType,
    GeneratorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.iterators import copy_of_iterator
from tickwire.components.model import Model
from tickwire.components.state import drop_field, fields_of, set_fields
from tickwire.kernel.constructible import Constructible
from tickwire.kernel.extensible import is_built_in

# How the objects of a class hold their state.
_NOTHING: Final = 0
_FIXED: Final = 1  # in other objects only
_SEQUENCE: Final = 2
_SET: Final = 3
_MAPPING: Final = 4
_ARRAY: Final = 5
_FIELDS: Final = 6
_STATE: Final = 7  # by __getstate__ and __setstate__
_ITERATOR: Final = 8
_FRAME: Final = 9

_KINDS: Final[dict[type, int]] = {}
_OPAQUE: Final = (type, ModuleType, FunctionType, Enum, IOBase, Logger, str, bytes, int, float)
_HEAP_TYPE: Final = 1 << 9
_OBJECT_SIZE: Final = 8  # what an object counts for beside its items


@mypyc_attr(serializable=True)
class Record(Constructible):
    """One object, and what it held. That is not copied: what can change has a record too."""

    def __init__(self, subject: Any) -> None:
        self.subject: Any = subject
        self.kind: i64 = kind_of(subject)
        self.content: Any = _content_of(subject, self.kind)
        self.holder: Any = None  # for the maker of the snapshot

    def members(self) -> list[Any]:
        if self.kind in (_MAPPING, _FIELDS):
            content: dict[Any, Any] = self.content
            return [*content.values(), *content] if self.kind == _MAPPING else [*content.values()]
        if self.kind == _ARRAY:
            return []
        members: list[Any] = [self.content] if self.kind == _STATE else self.content
        return members

    def size(self) -> i64:
        items = len(self.content) if self.kind in (_FIXED, _FIELDS) else 0
        return _OBJECT_SIZE + items + _least_size(self.content, self.kind)

    def restore(self) -> None:
        subject, content = self.subject, self.content
        if self.kind == _SEQUENCE:
            subject.clear()
            subject.extend([_afresh(each) for each in content])
        elif self.kind == _SET:
            subject.clear()
            subject.update(content)
        elif self.kind == _MAPPING:
            subject.clear()
            for key, value in content.items():
                subject[key] = _afresh(value)
        elif self.kind == _ARRAY:
            _restore_array(subject, content)
        elif self.kind == _STATE:
            subject.__setstate__(content)
        elif self.kind == _FIELDS:
            for name in fields_of(subject):
                if name not in content:
                    drop_field(subject, name)
            for name, value in content.items():
                put_back(subject, name, value)

    def has_changed(self) -> bool:
        if self.kind == _FIXED:
            return False
        then, now = self.content, _content_of(self.subject, self.kind)
        if self.kind == _ARRAY:
            return bool(then.tobytes() != now.tobytes())
        if self.kind == _STATE:
            return repr(then) != repr(now)
        if self.kind in (_MAPPING, _FIELDS):
            then, now = [*then, *then.values()], [*now, *now.values()]
        return len(then) != len(now) or not all(map(_is_same, then, now, strict=True))


@mypyc_attr(serializable=True)
class Snapshot(Constructible):
    """The records of all that can be reached from some objects. Subclasses say where to stop."""

    def __init__(self) -> None:
        self.size: i64 = 0
        self.obstacle: str = ""  # what it met that cannot be wound back
        self.records: list[Record] = []

    def take(self, roots: list[Any], limit: i64) -> bool:
        """Add records. Give up, and return False, once they hold over `limit` items in all."""
        waiting, seen = list(roots), set()
        while waiting:
            subject = waiting.pop()
            kind = kind_of(subject)
            if kind == _NOTHING or id(subject) in seen:
                continue
            seen.add(id(subject))
            if kind == _FRAME:
                self.obstacle = f"the {type(subject).__name__} {subject.__qualname__}()"
            elif kind == _ITERATOR:  # that no _Bookmark stands for
                self.obstacle = f"an iterator of the type {type(subject).__name__}"
            elif self.covers(subject):
                if self.size + _least_size(subject, kind) > limit:
                    return False
                record = Record(subject)
                self.size += record.size()
                self.add(record)
                waiting.extend(record.members())
        return True

    def covers(self, subject: Any) -> bool:
        return True

    def add(self, record: Record) -> None:
        self.records.append(record)


def restore_all(records: list[Record]) -> None:
    # A __setstate__ may read the containers that it is given.
    for record in records:
        if record.kind != _STATE:
            record.restore()
    for record in reversed(records):
        if record.kind == _STATE:
            record.restore()


def remembered(fields: dict[Any, Any]) -> dict[Any, Any]:
    return {name: _kept(value) for name, value in fields.items()}


def put_back(subject: Any, name: str, value: Any) -> None:
    set_fields(subject, {name: _afresh(value)})


@mypyc_attr(serializable=True)
class _Bookmark(Constructible):
    """Stands for an iterator, which cannot be wound back, and holds a copy of it."""

    def __init__(self, iterator: Any) -> None:
        self.iterator: Any = copy_of_iterator(iterator)


def _kept(value: Any) -> Any:
    if kind_of(value) == _ITERATOR:
        with suppress(TypeError):
            return _Bookmark(value)
    return value


def _afresh(value: Any) -> Any:
    return copy_of_iterator(value.iterator) if isinstance(value, _Bookmark) else value


def kind_of(subject: Any) -> i64:
    cls = type(subject)
    kind = _KINDS.get(cls)
    if kind is None:
        kind = _KINDS[cls] = _classify(subject, cls)
    return kind


def _classify(subject: Any, cls: Any) -> int:
    if isinstance(subject, _OPAQUE) or cls is _Bookmark:
        return _NOTHING
    if isinstance(subject, (GeneratorType, CoroutineType)):
        return _FRAME
    if isinstance(subject, (tuple, frozenset, MethodType, MethodWrapperType, partial)):
        return _FIXED
    if isinstance(subject, (list, deque, bytearray)):
        return _SEQUENCE
    if isinstance(subject, (set, dict)):
        return _SET if isinstance(subject, set) else _MAPPING
    if hasattr(cls, "tobytes") and hasattr(cls, "__setitem__") and hasattr(cls, "__copy__"):
        return _ARRAY
    if hasattr(cls, "bit_generator"):  # NumPy's random generator
        return _FIXED
    if hasattr(cls, "__next__") and cls.__module__ in ("builtins", "itertools"):
        return _ITERATOR
    if isinstance(subject, Model) or hasattr(cls, "_snapshot_by_fields"):
        return _FIELDS
    if hasattr(cls, "__setstate__") and cls.__getstate__ is not object.__getstate__:
        return _STATE
    if is_built_in(cls) or (cls.__flags__ & _HEAP_TYPE and cls.__new__ is object.__new__):
        return _FIELDS
    return _FIELDS if cls.__dictoffset__ and not callable(subject) else _NOTHING


def _content_of(subject: Any, kind: i64) -> Any:
    if kind == _FIELDS:
        return remembered(fields_of(subject))
    if kind == _MAPPING:
        return remembered(dict(subject))
    if kind == _SEQUENCE:
        return [_kept(each) for each in subject]
    if kind == _STATE:
        return subject.__getstate__()
    if kind == _ARRAY:
        return copy(subject)
    if isinstance(subject, (MethodType, MethodWrapperType)):
        return [subject.__self__]
    if isinstance(subject, partial):
        return [subject.func, subject.args, subject.keywords]
    return [subject.bit_generator] if hasattr(subject, "bit_generator") else list(subject)


def _least_size(subject: Any, kind: i64) -> i64:
    if kind == _ARRAY:
        return i64(subject.size if hasattr(subject, "size") else len(subject))
    return len(subject) if _SEQUENCE <= kind <= _MAPPING else 0


def _restore_array(subject: Any, content: Any) -> None:
    if not hasattr(subject, "flags"):  # of the module array
        subject[:] = content
    elif subject.flags.writeable:
        subject[...] = content


def _is_same(then: Any, now: Any) -> bool:
    if then is now or isinstance(then, _Bookmark):
        return True
    # A compiled field is boxed anew each time that it is read.
    return type(then) is type(now) and kind_of(then) <= _FIXED and bool(then == now)
