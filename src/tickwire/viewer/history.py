"""The recent past of a run, for the trace and the sequence chart."""

import re
from collections import deque
from collections.abc import Callable
from typing import Any

from tickwire.components.world import World
from tickwire.kernel.event import Event
from tickwire.kernel.trace import TraceLine, Tracer
from tickwire.viewer import readers, topologies
from tickwire.viewer.drawing import Flight

_KEPT = 4000
_SHOWN = 200
_MOST_LANES = 6
# In a larger model only the followed nodes are recorded.
_MOST_FOR_ALL = 1000


class History:
    """Records while it is switched on, which makes every event a good deal slower."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._own_tracer: Tracer | None = None
        self._tracer: Tracer | None = None
        self._lines: deque[TraceLine] = deque(maxlen=_KEPT)
        self._pattern = re.compile("")
        self._stop_listening: Callable[[], None]
        self.flights: deque[Flight] = deque(maxlen=_KEPT)
        self.flight_count = 0
        self.is_on = False
        self.has_gap = False
        """Whether the latest events went unrecorded."""
        self.followed = [node.path for node in readers.top_level(world)[:_MOST_LANES]]

    @property
    def size(self) -> int:
        return len(self._lines) + len(self.flights)

    def forget_nothing(self) -> None:
        self._lines, self.flights = deque(self._lines), deque(self.flights)

    def follow(self, paths: list[str]) -> None:
        self.switch(False)
        self.followed = paths

    def switch(self, on: bool) -> None:
        if on == self.is_on:
            return
        self.is_on = on
        if not on:
            self._stop_listening()
            if self._world.scheduler.tracer is self._tracer:  # else the user has set another
                self._world.trace_with(self._own_tracer)
            return
        own = self._own_tracer = self._world.scheduler.tracer
        is_small = len(self._world.components) <= _MOST_FOR_ALL
        self._pattern = re.compile("") if is_small else _within(self.followed)
        either = self._pattern.pattern + (f"|{own.pattern.pattern}" if own else "")
        self._tracer = Tracer(re.compile(either), self._write)
        self._world.trace_with(self._tracer)
        self._stop_listening = topologies.listen(self._world, self._note)

    def before(self, event: Event) -> None:
        """Note the event that is about to fire."""
        self.has_gap = False
        if flight := readers.flight_of(event):
            self._note(flight)

    def skip(self) -> None:
        """Note that events are about to fire unrecorded."""
        if not self.has_gap:
            now = self._world.scheduler.scale.text(self._world.scheduler.now)
            self._lines.append(TraceLine(None, now, "", "…", "", "not recorded from here"))
        self.has_gap = True

    def lines(self, most: int = _SHOWN) -> list[TraceLine]:
        pattern = _within(self.followed)
        return [
            line for line in self._lines if not line.component or pattern.match(line.component)
        ][-most:]

    def arrows(self, most: int = _SHOWN) -> list[dict[str, Any]]:
        pattern, seconds = _within(self.followed), self._world.scheduler.scale.seconds
        arrows = []
        for flight in reversed(self.flights):
            a, b = pattern.match(flight.sender.path), pattern.match(flight.receiver.path)
            if a and b and a[1] != b[1]:
                times = {"start": seconds(flight.start), "due": seconds(flight.due)}
                arrows.append(
                    {"a": a[1], "b": b[1], "label": flight.label, "family": flight.family, **times}
                )
                if len(arrows) == most:
                    break
        return arrows[::-1]

    def _note(self, flight: Flight) -> None:
        if self._pattern.match(flight.receiver.path):
            self.flights.append(flight._replace(cargo=None))
            self.flight_count += 1

    def _write(self, line: TraceLine) -> None:
        own = self._own_tracer
        if own and own.pattern.match(line.component):
            own.write(line)
        if line.component and self._pattern.match(line.component):
            self._lines.append(line)


def trace_row(line: TraceLine) -> list[str]:
    when = f"{line.time} s" if line.stage is None else f"stage {line.stage}"
    return [when, line.component, line.hook, f"{line.kind} {line.detail}".strip()[:200]]


def _within(paths: list[str]) -> re.Pattern[str]:
    """Match these components and their parts. Group 1 is the innermost of them that matches."""
    choices = "|".join(map(re.escape, sorted(paths, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"({choices})(?:\.|\Z)")
