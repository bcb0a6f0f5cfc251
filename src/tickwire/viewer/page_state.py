"""What one open page looks at, and what it has been sent."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any

from tickwire.study.failures import describe
from tickwire.viewer import editing, inspector
from tickwire.viewer.history import trace_row

if TYPE_CHECKING:
    from tickwire.viewer.scene import Scene
    from tickwire.viewer.session import Session

_PANEL_PERIOD = 0.2  # seconds; text that changes faster cannot be read
_MOST_SUGGESTIONS = 50
_FIRST_CHARTS = 3
_MOST_INSTANTS = 50


@dataclass
class Look:
    level: str = ""
    tab: str = "inspect"
    selected: str = ""  # a component's path, or a link's name
    packet: str | None = None
    series: list[str] | None = None  # until the user chooses, the first few
    expanded: list[str] = field(default_factory=list)
    search: str = ""


class Page:
    """Gets a frame only once it has shown the last, so a slow page just sees fewer."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self._send = send
        self.look = Look()
        self.is_ready = True
        self.is_urgent = True
        self._shown: dict[str, Any] = {}
        self._frame_time = self._panel_time = self._cost = 0.0
        self._flight_count = self._tick = 0

    def tell(self, **message: Any) -> None:
        self._send(to_json(message))

    def refresh(self, session: Session, least_gap: float, share: float) -> None:
        """Send what has changed, unless the last frame was too recent for what it cost."""
        began = time.perf_counter()
        is_due = began - self._frame_time >= max(least_gap, share * self._cost)
        if not (self.is_urgent or is_due):
            return
        frame = session.status()
        try:
            frame |= editing.status(session.run)
            scene = session.scene(self.look.level)
            frame |= scene.frame()
            frame["instants"] = self._instants(session, scene)
            if self.is_urgent or began - self._panel_time >= _PANEL_PERIOD:
                frame |= self._panel(session, scene)
                self._panel_time = began
        except Exception as error:  # users' properties and mobility models run here
            frame["error"] = frame["error"] or describe(error)
        if changes := changed(self._shown, frame):
            self._shown |= changes
            self.is_ready = False
            self.tell(frame=changes)
        self.is_urgent = False
        self._frame_time = time.perf_counter()
        self._cost = self._frame_time - began

    def _instants(self, session: Session, scene: Scene) -> list[dict[str, Any]]:
        """Return the deliveries since the last frame that were too quick for any frame."""
        history = session.run.history
        count = min(max(0, history.flight_count - self._flight_count), _MOST_INSTANTS)
        self._flight_count = history.flight_count
        recent = islice(reversed(history.flights), count)
        since, self._tick = self._tick, session.run.now
        drawn = (scene.flight(it) for it in recent if it.start > since or it.start == it.due)
        return [flight for flight in drawn if flight]

    def _panel(self, session: Session, scene: Scene) -> dict[str, Any]:
        run, look = session.run, self.look
        panel: dict[str, Any] = {"selection": inspector.selection(run, scene, look.selected)}
        if look.tab == "inspect":
            panel["tree"] = inspector.tree(run.world, look.expanded, look.selected)
            panel["details"] = inspector.details(run, scene, look.selected, look.packet)
        elif look.tab == "flows":
            panel["flows"] = inspector.flows(run.world)
        elif look.tab == "charts":
            numbers = run.charts.names()
            wanted = [*numbers][:_FIRST_CHARTS] if look.series is None else look.series
            panel["charts"] = [run.charts.chart(numbers[it]) for it in wanted if it in numbers]
            panel["seriesNames"] = self._suggestions(numbers)
        else:
            panel["nodeNames"] = self._suggestions(run.world.components)
            if look.tab == "sequence":
                panel["arrows"] = run.history.arrows()
            else:
                panel["trace"] = [trace_row(line) for line in run.history.lines()]
        return panel

    def _suggestions(self, names: dict[str, Any]) -> list[str]:
        return list(islice((it for it in names if self.look.search in it), _MOST_SUGGESTIONS))


def changed(before: dict[str, Any], frame: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in frame.items()
        if name not in before or (before[name] is not value and before[name] != value)
    }


def to_json(message: Any) -> str:
    try:
        return json.dumps(message, separators=(",", ":"), allow_nan=False)
    except ValueError:  # JSON has no infinity, which a range or a figure can be
        finite = json.loads(json.dumps(message), parse_constant=lambda _: None)
        return to_json(finite)
