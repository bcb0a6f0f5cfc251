"""Pickles a model's code and data for a process that may have none of the user's files."""

import functools
import importlib
import io
import os
import pickle
import sys
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from tickwire.kernel.own_code import is_own, is_own_module


def _with_cache(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _reduce_cached_function(cached: Any) -> Any:
    if not is_own_module(cached.__module__):
        return cached.__qualname__
    return _with_cache, (cached.__wrapped__, cached.cache_parameters())


def _reduce_cached_property(cached: Any) -> Any:
    return functools.cached_property, (cached.func,), {"attrname": cached.attrname}


def _code_in_file(make: Callable[..., CodeType], arguments: tuple[Any, ...], file: str) -> CodeType:
    return make(*arguments).replace(co_filename=file)


def _reduce_code(code: CodeType) -> Any:
    """cloudpickle leaves out the file's name, which a traceback needs."""
    return _code_in_file, (*cloudpickle.Pickler.dispatch_table[CodeType](code), code.co_filename)


REDUCERS: ChainMap[type, Callable[[Any], Any]] = ChainMap(
    {
        CodeType: _reduce_code,
        type(functools.cache(len)): _reduce_cached_function,
        functools.cached_property: _reduce_cached_property,
    },
    cloudpickle.Pickler.dispatch_table,
)


def global_generators() -> dict[int, str]:
    """Return, by the id of each global generator, the module whose functions are its methods."""
    names = [name for name in ("random", "numpy.random") if name in sys.modules]
    return {id(_generator_of(name)): name for name in names}


def _generator_of(module: str) -> object:
    return importlib.import_module(module).uniform.__self__


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    dispatch_table = REDUCERS

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._generators = global_generators()

    def persistent_id(self, value: object) -> str | tuple[bytes, bool] | None:
        """Set apart a global generator, and what names a file of the user's, such as `__file__`.

        `from random import uniform` would else bring a copy of the generator that no seed reaches.
        """
        if id(value) in self._generators:
            return self._generators[id(value)]
        if isinstance(value, Path) or (type(value) is str and value.startswith(os.sep)):
            name = str(value)
            # Text as short as "/" is more likely a separator.
            if name.count(os.sep) > 1 and os.path.exists(name) and is_own(name):  # noqa: PTH110
                return os.fsencode(name), isinstance(value, Path)
        return None


class _Unpacker(pickle.Unpickler):
    mirror: Path | None

    def persistent_load(self, saved: str | tuple[bytes, bool]) -> object:
        if isinstance(saved, str):
            return _generator_of(saved)
        name = relocated(os.fsdecode(saved[0]), self.mirror)
        return Path(name) if saved[1] else name


def pack(value: object) -> bytes:
    file = io.BytesIO()
    with _own_modules_by_value():
        _Packer(file).dump(value)
    return file.getvalue()


def unpack(packed: bytes, mirror: Path | None = None, classes: list[type] | None = None) -> Any:
    """Return a fresh copy, in which the paths that `mirror` has a copy of lead there.

    `classes` gains the user's, which are not fresh: cloudpickle makes each once in a process.
    """
    unpacker = _Unpacker(io.BytesIO(packed))
    unpacker.mirror = mirror
    value = unpacker.load()
    if classes is not None:
        memo: Any = unpacker.memo
        made = (item for item in memo.copy().values() if isinstance(item, type))
        classes += {kind for kind in made if is_own_module(kind.__module__)}
    return value


def mirrored(path: Path, mirror: Path) -> Path:
    """Return the place in `mirror` of the copy of an absolute path."""
    return mirror / path.relative_to(path.anchor)


def relocated(name: str, mirror: Path | None) -> str:
    if mirror is None or not Path(name).is_absolute():
        return name
    copy = mirrored(Path(name), mirror)
    return f"{copy}{os.sep * name.endswith(os.sep)}" if copy.exists() else name


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    """So that what runs is the code in memory, whatever has become of its file."""
    already = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in list(sys.modules.items())
        if is_own_module(name) and name not in already and getattr(module, "__name__", 0) == name
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
