"""Finding the Python class that gives a NED type its behaviour."""

import importlib.util
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Final

from tickwire.components.model import Model
from tickwire.kernel.errors import InputError, Place
from tickwire.scenario.source import read_text

_CLASS: Final = re.compile(r"^class[ \t]+(\w+)[ \t]*\(", re.MULTILINE)


class PythonClasses:
    """The classes that were handed over, and those in .py files in the scenario's folders.

    Only a file that defines a class that is asked for gets imported.
    """

    def __init__(self, folders: list[Path], given: Iterable[type]) -> None:
        self._folders = folders
        self._given = {each.__name__: each for each in given}
        self._files: dict[Path, dict[str, Path]] = {}

    def find(self, name: str, beside: Place) -> type[Model] | None:
        found, place = self._given.get(name), beside
        for folder in [] if found else [Path(beside.file).parent, *self._folders]:
            if file := self._index(folder).get(name):
                found, place = getattr(import_file(file), name, None), Place(str(file))
                break
        if found is None or (isinstance(found, type) and issubclass(found, Model)):
            return found
        hint = "Derive it from tw.Component, or from one of tickwire's models"
        raise InputError(f"the class {name} is not a model", place, hint)

    def _index(self, folder: Path) -> dict[str, Path]:
        if folder not in self._files:
            files = sorted((file for file in folder.glob("*.py") if file.is_file()), reverse=True)
            self._files[folder] = {n: f for f in files for n in _CLASS.findall(read_text(f))}
        return self._files[folder]


def import_file(file: Path) -> ModuleType:
    """Import a file once, under its own name if that is free. It can import its neighbours."""
    file = file.resolve()
    for module in list(sys.modules.values()):
        known = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(known, str) and known.endswith(file.name) and Path(known).resolve() == file:
            return module
    name = re.sub(r"\W", "_", file.stem)
    while name in sys.modules or name in sys.stdlib_module_names:
        name += "_"
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException as error:
        del sys.modules[name]
        if isinstance(error, SyntaxError):
            raise InputError(error.msg, Place(error.filename or str(file), error.lineno)) from None
        raise
    return module
