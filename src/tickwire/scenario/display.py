"""Display strings, which give modules their positions."""

import re

from tickwire.kernel.errors import InputError
from tickwire.scenario.expression import evaluate
from tickwire.scenario.modules import Module, ModuleContext
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.values import show, split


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
