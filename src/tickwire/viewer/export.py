"""One HTML file that replays a run."""

import base64
import gzip
import math
from pathlib import Path
from typing import Any

from tickwire.kernel.errors import InputError
from tickwire.kernel.time import NEVER
from tickwire.viewer import editing, inspector, readers
from tickwire.viewer.assets import PAGE, standalone_script
from tickwire.viewer.history import trace_row
from tickwire.viewer.page_state import changed, to_json
from tickwire.viewer.session import Session

FORMAT_VERSION = 1

_MOST_FRAMES = 1000
_FEWEST_FRAMES = 30
_MOST_NODE_FRAMES = 500_000
_MOST_LEVELS = 12
_MOST_CHARTS = 100
_MOST_RECORDED = 20_000  # events, and entries of the history
_MOST_ROWS = 4000


def export(session: Session, file: Path) -> None:
    """Run to the time limit, and write the file. An exception of the model is raised after that."""
    if not file.parent.is_dir() or file.is_dir():
        raise InputError(f"cannot write {file}", hint="Name a file in a folder that exists")
    recording = gzip.compress(to_json(record(session)).encode(), 6, mtime=0)
    packed = base64.b64encode(recording).decode()
    script = (
        f'{standalone_script("replay.js")}start(document.getElementById("viewer"), "{packed}");'
    )
    page = (PAGE / "index.html").read_text(encoding="utf-8")
    try:
        file.write_text(page.replace(' src="socket.js">', f">\n{script}\n"), encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    if session.run.error is not None:
        raise session.run.error


def record(session: Session) -> dict[str, Any]:
    """Take a frame at each instant with events. If those are too many, space them evenly."""
    run = session.run
    editing.start_if_waiting(run)
    frames, gap = [_frame(session)], 0
    size = len(run.world.components) + len(frames[0]["scenes"][""]["links"])
    most = max(_FEWEST_FRAMES, min(_MOST_FRAMES, _MOST_NODE_FRAMES // max(1, size)))
    run.history.forget_nothing()
    last_recorded = run.sim.event_count + _MOST_RECORDED
    while run.error is None and not run.ended and not run.sim.is_paused:
        due = run.next_due()
        if due == NEVER or (due > run.limit and run.now >= run.limit):
            run.ended = "no events left" if due == NEVER else "time limit reached"
            frames[-1]["ended"] = run.ended
            break
        if run.limit == NEVER and len(frames) == most:
            raise InputError(
                "this run has no time limit, and is long", hint="Give one with --until"
            )
        until = min(max(due, run.now + gap), run.limit)
        records = run.sim.event_count < last_recorded and run.history.size < _MOST_RECORDED
        run.advance(until, math.inf, records)
        frames.append(_frame(session))
        if len(frames) > most:
            gap = max(2 * gap, 2 * run.now // most)
            frames = _spaced(frames, run.scale.seconds(gap))
    run.let_go()
    numbers = list(run.charts.names().values())[:_MOST_CHARTS]
    lines = run.history.lines(run.history.size)[:_MOST_ROWS]
    return {
        "version": FORMAT_VERSION,
        "frames": [_changes(*pair) for pair in zip([{}, *frames], frames, strict=False)],
        "charts": [run.charts.chart(number) for number in numbers],
        "arrows": run.history.arrows(run.history.size)[:_MOST_ROWS],
        "trace": [{"time": float(line.time), "row": trace_row(line)} for line in lines],
    }


def _frame(session: Session) -> dict[str, Any]:
    world = session.run.world
    composites = [node.path for node in readers.top_level(world) if node.parts]
    levels = ["", *composites] if len(composites) < _MOST_LEVELS else [""]
    scenes = {level: session.scene(level).frame() for level in levels}
    for scene in scenes.values():
        scene["composites"] = [it for it in scene["composites"] if scene["paths"][it] in scenes]
        for flight in scene["flights"]:
            del flight["id"]  # an address in memory, which would make each export differ
    return {
        **session.status(),
        **editing.status(session.run),
        "scenes": scenes,
        "flows": inspector.flows(world),
    }


def _spaced(frames: list[dict[str, Any]], gap: float) -> list[dict[str, Any]]:
    kept = frames[:1]
    for frame in frames[1:-1]:
        if frame["time"] - kept[-1]["time"] >= 0.99 * gap:
            kept.append(frame)
    return [*kept, frames[-1]]


def _changes(before: dict[str, Any], frame: dict[str, Any]) -> dict[str, Any]:
    earlier = before.get("scenes", {})
    scenes = {name: changed(earlier.get(name, {}), it) for name, it in frame["scenes"].items()}
    return changed(before, frame) | {"scenes": scenes}
