"""Finding the Python class that gives a NED type its behaviour."""

import importlib.util
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Final

from tickwire.components.model import Model
from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.global_generators import GlobalGenerators
from tickwire.kernel.own_code import forget, is_own_module, source_of
from tickwire.scenario.source import read_text

_CLASS: Final = re.compile(r"^class[ \t]+(\w+)[ \t]*\(", re.MULTILINE)
_imported: dict[str, ModuleType] = {}  # the user's modules that the latest run had imported


class PythonClasses:
    """One run's classes: those handed over, and those in .py files in the scenario's folders.

    Only a file that defines a class that is asked for gets imported, and for each run anew, so that
    no run sees what another has left in it. `on_find` is called before a class is returned.
    """

    def __init__(
        self, folders: list[Path], given: Iterable[type], seed: int, on_find: Callable[[], object]
    ) -> None:
        _forget_imports()
        self._folders, self._seed, self._on_find = folders, seed, on_find
        self._given = {each.__name__: each for each in given}
        self._files: dict[Path, dict[str, Path]] = {}

    def find(self, name: str, beside: Place) -> type[Model] | None:
        found, place = self._given.get(name), beside
        for folder in [] if found else [Path(beside.file).parent, *self._folders]:
            if file := self._index(folder).get(name):
                with GlobalGenerators.of_import(self._seed):
                    found, place = getattr(_import_file(file), name, None), Place(str(file))
                break
        if found is None:
            return None
        if isinstance(found, type) and issubclass(found, Model):
            self._on_find()
            return found
        hint = "Derive it from tw.Component, or from one of tickwire's models"
        raise InputError(f"the class {name} is not a model", place, hint)

    def _index(self, folder: Path) -> dict[str, Path]:
        if folder not in self._files:
            files = sorted((file for file in folder.glob("*.py") if file.is_file()), reverse=True)
            self._files[folder] = {n: f for f in files for n in _CLASS.findall(read_text(f))}
        return self._files[folder]


def _forget_imports() -> None:
    """Forget the earlier run's modules, unless the script or notebook has imported one since."""
    held = {
        value.__name__ if isinstance(value, ModuleType) else value.__module__
        for value in vars(sys.modules["__main__"]).values()
        if isinstance(value, ModuleType | type | FunctionType)
    }
    if held.isdisjoint(_imported):
        forget(_imported)
    _imported.clear()


def _import_file(file: Path) -> ModuleType:
    """Import a file if nobody has, under its own name if that is free, with its neighbours."""
    file = file.resolve()
    for module in list(sys.modules.values()):
        if (known := source_of(module)).endswith(file.name) and Path(known).resolve() == file:
            return module
    name = re.sub(r"\W", "_", file.stem)
    while name in sys.modules or name in sys.stdlib_module_names:
        name += "_"
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    before = set(sys.modules)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException as error:
        del sys.modules[name]
        if isinstance(error, SyntaxError):
            raise InputError(error.msg, Place(error.filename or str(file), error.lineno)) from None
        raise
    finally:
        new = filter(is_own_module, sys.modules.keys() - before)
        _imported.update({each: sys.modules[each] for each in new})
    return module
