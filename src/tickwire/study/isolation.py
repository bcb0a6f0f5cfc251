"""Undoes what a run has left in its process, so that it does not matter which run came before."""

import gc
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from types import ModuleType
from typing import Any

from tickwire.kernel.extensible import is_built_in
from tickwire.kernel.own_code import forget, is_own_module, source_of


@contextmanager
def process_restored() -> Iterator[None]:
    """Restore the folder and the environment, and forget the model's modules."""
    before, environment = set(sys.modules), dict(os.environ)
    try:
        with chdir("."):
            yield
    finally:
        if os.environ != environment:
            os.environ.clear()
            os.environ.update(environment)
        modules = {name: sys.modules[name] for name in _of_the_model(sys.modules.keys() - before)}
        forget(modules)
        if modules:
            gc.collect()  # the model's finalizers need their globals
        for module in modules.values():
            vars(module).clear()  # a model's class is never freed, and would keep all this alive


@contextmanager
def classes_restored(classes: Iterable[type]) -> Iterator[None]:
    """Remove the data that a run adds to classes, as unpickling only sets what they had."""
    before = {kind: set(vars(kind)) for kind in classes}
    try:
        yield
    finally:
        for kind, names in before.items():
            for name in vars(kind).keys() - names:
                if not name.startswith("__"):
                    delattr(kind, name)


def _of_the_model(names: Iterable[str]) -> list[str]:
    """Return the user's own modules, and those of installed packages that build on tickwire."""
    tops = {name: name.partition(".")[0] for name in names if source_of(sys.modules[name])}
    users = {top for name, top in tops.items() if any(map(_is_ours, _values_in(name)))}
    return [n for n, top in tops.items() if is_own_module(n) or top in users - {"tickwire"}]


def _values_in(module: str) -> list[Any]:
    return list(vars(sys.modules[module]).values())


def _is_ours(value: Any) -> bool:
    if type(value) is ModuleType:
        return value.__name__.partition(".")[0] == "tickwire"
    return issubclass(type(value), type) and is_built_in(value)
