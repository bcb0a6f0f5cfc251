"""Copies a model, running or not, by a round trip through pickle within this process.

Objects are made empty at first and filled in afterwards, so a chain of any length takes no stack.
Classes are never copied, so it does not matter where they are defined.
"""

# Not compiled: it subclasses pickle's classes.

import copyreg
import io
import pickle
from collections.abc import Callable
from contextlib import suppress
from types import CellType, CoroutineType, FunctionType, GeneratorType, ModuleType
from typing import Any

from tickwire.kernel.collector import collector_paused
from tickwire.kernel.errors import InputError
from tickwire.kernel.extensible import is_built_in

COPY: Any = object()
"""What a `stand_in` function returns for an object that is to be copied."""

_NEW_OBJECT = copyreg.__newobj__  # type: ignore[attr-defined]
_PROTOCOL = 5


def copy_of[T](original: T, stand_in: Callable[[Any], Any] | None = None) -> T:
    """Return a deep copy. `stand_in(object)` may name what to put in an object's place."""
    with collector_paused():
        return _round_trip(original, stand_in)


def _round_trip[T](original: T, stand_in: Callable[[Any], Any] | None) -> T:
    file = io.BytesIO()
    writer = _Writer(file, stand_in)
    batches = []
    try:
        writer.dump(original)
        while writer.unfilled:
            batch, writer.unfilled = writer.unfilled, []
            writer.dump([state for _, state in batch])
            batches.append(batch)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"the model cannot be copied: {error}", hint="Keep such things outside the model"
        ) from None
    file.seek(0)
    reader = _Reader(file)
    reader.twins = writer.twins
    copy: T = reader.load()
    states = [reader.load() for _ in batches]
    # The deepest first, as an object's __setstate__ may look into what it holds.
    for batch, loaded in zip(reversed(batches), reversed(states), strict=True):
        for (twin, _), state in zip(batch, loaded, strict=True):
            _fill(twin, state)
    return copy


def _twin(number: int) -> Any:
    """Stands for the list of twins, which `_Reader` puts in its place."""


class _Reader(pickle.Unpickler):
    twins: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        if module == __name__:
            return self.twins.__getitem__
        return super().find_class(module, name)


class _Writer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, stand_in: Callable[[Any], Any] | None) -> None:
        super().__init__(file, _PROTOCOL)
        self.stand_in = stand_in
        self.twins: list[Any] = []
        self.unfilled: list[tuple[Any, Any]] = []
        self._cells: dict[int, CellType] = {}

    def reducer_override(self, original: Any) -> Any:
        if original is _twin:
            return NotImplemented
        twin = COPY if self.stand_in is None else self.stand_in(original)
        if twin is not COPY:
            pass
        elif isinstance(original, (type, ModuleType)) or type(original) is object:
            twin = original
        elif isinstance(original, FunctionType):
            twin = self._function(original)
        elif isinstance(original, (GeneratorType, CoroutineType)):
            raise TypeError(f"{original.__qualname__}() is a {type(original).__name__} under way")
        elif type(original) in copyreg.dispatch_table:
            return NotImplemented
        else:
            recipe = original.__reduce_ex__(_PROTOCOL)
            if not _can_be_filled_later(original, recipe):
                return recipe
            twin = _NEW_OBJECT(*recipe[1])
            if recipe[2] is not None:
                self.unfilled.append((twin, recipe[2]))
        self.twins.append(twin)
        return _twin, (len(self.twins) - 1,)

    def _function(self, function: FunctionType) -> FunctionType:
        """Give a lambda or inner function copies of its variables, and of globals in the model."""
        if "<" not in function.__qualname__:
            return function
        space = function.__globals__
        ours = {
            name: space[name]
            for name in function.__code__.co_names
            if name in space and any(map(is_built_in, type(space[name]).__mro__))
        }
        cells = tuple(self._cell(cell) for cell in function.__closure__ or ())
        twin = FunctionType(function.__code__, dict(space) if ours else space, closure=cells)
        twin.__name__, twin.__qualname__ = function.__name__, function.__qualname__
        self.unfilled.append((twin, (function.__defaults__, function.__kwdefaults__, ours)))
        return twin

    def _cell(self, cell: CellType) -> CellType:
        if id(cell) not in self._cells:
            twin = self._cells[id(cell)] = CellType()
            with suppress(ValueError):  # a variable that has no value yet
                self.unfilled.append((twin, cell.cell_contents))
        return self._cells[id(cell)]


def _can_be_filled_later(original: Any, recipe: Any) -> bool:
    cls: Any = type(original)
    return (
        recipe[0] is _NEW_OBJECT
        and len(recipe[1]) == 1
        and recipe[3:] == (None, None)
        and cls.__hash__ in (None, object.__hash__)
        and (not hasattr(cls, "__setstate__") or is_built_in(cls))
    )


def _fill(twin: Any, state: Any) -> None:
    if hasattr(type(twin), "__setstate__"):
        twin.__setstate__(state)
    elif type(twin) is CellType:
        twin.cell_contents = state
    elif type(twin) is FunctionType:
        twin.__defaults__, twin.__kwdefaults__, ours = state
        twin.__globals__.update(ours)
    else:
        fields, slots = state if isinstance(state, tuple) else (state, {})
        if fields:
            twin.__dict__.update(fields)
        for name, value in slots.items():
            object.__setattr__(twin, name, value)
