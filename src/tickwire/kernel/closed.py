"""Makes an uncompiled class as closed as it is when compiled."""

# Not compiled: it reads Python's frames and source.

import sys
from functools import cache
from pathlib import Path
from typing import Any

from tickwire._extension import why_uncompiled
from tickwire.kernel.extensible import first_built_in, is_built_in


def compiled_fields() -> Any:
    """Return `__slots__` for the class that is being defined, which then takes no other fields."""
    if why_uncompiled() is None:
        return ()
    body = sys._getframe(1).f_locals
    return sorted(fields_declared_in(body["__module__"])[body["__qualname__"]])


def refuse_subclass(cls: type) -> None:
    if not is_built_in(cls):
        base = first_built_in(cls)
        raise TypeError(f"{base.__name__} cannot be subclassed. Hold one in a class of your own")


@cache
def fields_declared_in(module: str) -> dict[str, set[str]]:
    """Return, by class, the fields that a module's source declares."""
    import ast

    file = Path(sys.modules[module].__file__ or "")
    if file.suffix != ".py":
        return {}
    declared: dict[str, set[str]] = {}
    for cls in ast.parse(file.read_bytes()).body:
        if isinstance(cls, ast.ClassDef):
            names = declared[cls.name] = set()
            for node in cls.body:
                if isinstance(node, ast.AnnAssign) and "ClassVar" not in ast.dump(node.annotation):
                    names.add(ast.unparse(node.target))
            for part in ast.walk(cls):
                is_set = isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store)
                if is_set and getattr(part.value, "id", "") == "self":  # type: ignore[attr-defined]
                    names.add(part.attr)  # type: ignore[attr-defined]
            names.difference_update(getattr(node, "name", "") for node in cls.body)  # properties
    return declared
