"""Display strings, which give modules their positions."""

import math
import re
from typing import Final

from tickwire.kernel.errors import InputError
from tickwire.scenario.expression import evaluate
from tickwire.scenario.modules import Module, ModuleContext
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.values import show, split
from tickwire.simulation.display import Display

_GAP: Final = 80.0
_COLUMNS: Final = 5


def place_modules(root: Module, display: Display) -> None:
    """Note the position and the icon of each module that has one."""
    for module in root.descendants():
        if "i" in module.type.display and (icon := display_tag(module, "i")[0]):
            display.icons[module.path] = icon
        if "p" in module.type.display and (place := position(module)):
            display.places[module.path] = place


def position(module: Module) -> tuple[float, float] | None:
    """Return where the tag p puts a module, with a vector's layout applied."""
    arguments = display_tag(module, "p") + [""] * 5
    x, y, layout = arguments[:3]
    siblings = module.parent.children.get(module.name) if module.parent else None
    index, count = module.index or 0, len(siblings) if isinstance(siblings, list) else 1
    try:
        a, b, c = (float(size) if size else None for size in arguments[3:6])
        left, top = float(x or (_GAP if layout else "")), float(y or (_GAP if layout else ""))
    except ValueError:
        return None
    if layout in ("r", "row"):
        left += index * (a or _GAP)
    elif layout in ("c", "col", "column"):
        top += index * (a or _GAP)
    elif layout in ("m", "matrix"):
        row, column = divmod(index, int(a) if a and 1 <= a < math.inf else _COLUMNS)
        left, top = left + column * (b or _GAP), top + row * (c or b or _GAP)
    elif layout in ("i", "ri", "ring"):
        across, angle = a or _GAP * count / math.tau, math.tau * index / count
        left += across * (1 - math.sin(angle))
        top += (b or across) * (1 - math.cos(angle))
    elif layout in ("x", "e", "exact"):
        left, top = left + (a or 0), top + (b or 0)
    elif count > 1 and not any("$" in each for each in module.type.display["p"][:2]):
        return None  # OMNeT++ spreads such a vector out by itself
    return (left, top) if math.isfinite(left + top) else None


def display_tag(module: Module, tag: str) -> list[str]:
    """Return a tag's arguments, with $name and ${expression} filled in."""

    def fill(match: re.Match[str]) -> str:
        for owner in (module, module.parent or module):
            try:
                context = ModuleContext(owner, module.place, None, module, "display")
                value = evaluate(parse_expression(match[1] or match[2]), context)
                return value if isinstance(value, str) else show(split(value)[0])
            except InputError:
                continue
        return ""

    return [re.sub(r"\$(?:\{(.*)\}|(\w+))", fill, a) for a in module.type.display.get(tag, [])]
