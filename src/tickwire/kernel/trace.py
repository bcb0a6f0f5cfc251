"""The lifecycle trace: a line for each hook and timer of the components that match a pattern."""

# Not compiled: it is off the hot path.

import re
from collections.abc import Callable
from typing import NamedTuple


class TraceLine(NamedTuple):
    stage: int | None  # None once the simulation is initialized
    time: str  # exact seconds
    component: str
    hook: str
    kind: str  # of a timer
    detail: str  # the packet, or when a timer will fire

    def __str__(self) -> str:
        return _columns("-" if self.stage is None else self.stage, *self[1:])


def _columns(stage: object, time: str, component: str, hook: str, kind: str, detail: str) -> str:
    return f"{stage:>5}  {time:<12} {component:<22} {hook:<17} {kind:<6} {detail}".rstrip()


HEADING = _columns("stage", "time", "component", "hook", "kind", "detail")


def path_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a pattern in which `*` and `?` stop at dots, `**` does not, and the rest is literal.

    Whatever matches, its parts match too.
    """
    wildcards = {r"\*\*": ".*", r"\*": "[^.]*", r"\?": "[^.]"}
    body = re.sub(r"\\\*\\\*|\\\*|\\\?", lambda found: wildcards[found[0]], re.escape(pattern))
    return re.compile(rf"{body}(\..*)?\Z")


class Tracer(NamedTuple):
    pattern: re.Pattern[str]
    write: Callable[[TraceLine], object]
