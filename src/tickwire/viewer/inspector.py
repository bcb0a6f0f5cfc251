"""What the inspector shows, as tables of text."""

import math
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from itertools import islice
from typing import Any

from tickwire.components.calls import family_of
from tickwire.components.component import Component
from tickwire.components.lifecycle import is_immune
from tickwire.components.model import Model
from tickwire.components.self_message import SelfMessage
from tickwire.components.state import fields_of
from tickwire.components.world import World
from tickwire.kernel.event import Event
from tickwire.kernel.task import Task, tasks_of
from tickwire.kernel.timer import Call
from tickwire.net.packet import Packet
from tickwire.rounds.message import Message
from tickwire.simulation import gather
from tickwire.viewer import hosts, radios, readers, topologies
from tickwire.viewer.drawing import Cell, Edge, brief
from tickwire.viewer.run import Run
from tickwire.viewer.scene import Scene

Table = dict[str, Any]

_MOST_ROWS = 100
_MOST_EVENTS = 20
_MOST_TEXT = 5000


def table(title: str, rows: Iterable[Iterable[Cell]], *head: str, total: int = 0) -> list[Table]:
    """Return a list of one table, or of none if there are no rows."""
    shown = [list(row) for row in islice(rows, _MOST_ROWS)]
    note = f"and {total - len(shown):,} more" if total > len(shown) else ""
    return [{"title": title, "head": head, "rows": shown, "note": note}] if shown else []


def selection(run: Run, scene: Scene, selected: str) -> dict[str, Any] | None:
    """Say what can be done to the selected component or link."""
    component, edge = run.world.components.get(selected), scene.edges.get(selected)
    if component is not None:
        verbs = ["crash", "shutdown"] if component._is_up else ["startup"]
        verbs = [] if is_immune(component, "crash") else verbs
        verbs += ["select", "remove"] if topologies.is_node(component) else []
    elif edge is not None:
        verbs = ["repair" if scene.is_cut(edge) else "cut"]
        verbs += ["remove"] if topologies.is_wire(edge.source) else []
    else:
        return None
    can_open = component is not None and bool(component._parts) and scene.level != selected
    return {"id": selected, "verbs": verbs, "canOpen": can_open}


def tree(world: World, expanded: list[str], selected: str) -> list[dict[str, Any]]:
    def rows(components: list[Component], depth: int) -> Iterator[dict[str, Any]]:
        later = [it for it in components[_MOST_ROWS:] if _is_within(selected, it.path)]
        for component in components[:_MOST_ROWS] + later:
            path = component.path
            is_open = path in expanded or selected.startswith(f"{path}.")
            yield {
                "path": path,
                "name": component._name,
                "model": type(component).__name__,
                "depth": depth,
                "isUp": not readers.is_down(component),
                "isOpen": is_open if component._parts else None,
                "isSelected": path == selected,
            }
            if is_open:
                yield from rows(list(component.parts.values()), depth + 1)
        if (hidden := len(components) - _MOST_ROWS - len(later)) > 0:
            yield {"name": f"and {hidden:,} more", "depth": depth, "isUp": True}

    return list(rows([it for it in world.components.values() if it._owner is None], 0))


def details(run: Run, scene: Scene, selected: str, packet: str | None) -> list[Table]:
    if packet is not None:
        return _packet(scene, packet)
    if selected in run.world.components:
        return _component(run.world, run.world.components[selected])
    if selected in scene.edges:
        return _link(scene, scene.edges[selected])
    facts = [("seed", str(run.sim.seed)), ("fingerprint", run.sim.fingerprint)]
    return [
        *table("Run", facts),
        *_events("Next events", run.world, run.scheduler.heap.pending()),
        *table("Steps", ([str(step)] for step in reversed(run.steps.steps))),
    ]


def flows(world: World) -> list[Table]:
    ledger, windows = world.ledger, gather.flow_windows(world)
    tables = []
    if rows := [windows.row(flow) for flow in windows.flows[:_MOST_ROWS]]:
        names = [f"{row.source} → {row.destination}:{row.port}" for row in rows]
        counts: Iterator[list[Cell]] = (
            [name, f"{row.sent:,}", f"{row.delivered:,}", f"{row.lost:,}", (row.throughput, "bps")]
            for name, row in zip(names, rows, strict=True)
        )
        delays: Iterator[list[Cell]] = (
            [
                name,
                *((it, "s") for it in (row.delay_mean, row.delay_p50, row.delay_p99, row.jitter)),
            ]
            for name, row in zip(names, rows, strict=True)
        )
        head = "flow", "sent", "delivered", "lost", "throughput"
        tables += table("Flows", counts, *head, total=len(windows.flows))
        tables += table("Delay", delays, "flow", "mean", "p50", "p99", "jitter")
    balance = world.balance()._asdict().items()
    tables += table("Ledger", ((name.replace("_", " "), f"{it:,}") for name, it in balance))
    drops = ([*key, f"{count:,}"] for key, count in ledger.drops.items())
    return tables + table("Drops", drops, "place", "reason", "count", total=len(ledger.drops))


def _component(world: World, component: Component) -> list[Table]:
    scopes = {id(member._scope) for member in family_of(component)}
    timers = [event for event in world.scheduler.heap.pending() if id(event.scope) in scopes]
    waits = [task for task in tasks_of(component._scope) if task.wait is not None]
    routes = (
        shown
        for title, head, rows in hosts.tables(component)
        for shown in table(title, rows, *head, total=len(rows))
    )
    figures = (
        (f"{statistic.name} {figure}", _figure(value, "" if figure == "count" else statistic.unit))
        for statistic in (component._statistics or {}).values()
        for figure, value in statistic.summary()
    )
    return [
        *table(component.path, [[_info(component)]]),
        *_parameters(component),
        *_events("Pending timers", world, timers),
        *table("Waiting tasks", ((task.name, str(task.waits_for)) for task in waits)),
        *routes,
        *table("Statistics", figures),
    ]


def _info(component: Component) -> str:
    """Leave out the lines for its own parameters, which have a table."""
    try:
        lines = str(component.info())[:_MOST_TEXT].splitlines()
    except Exception as error:
        return f"info() raised {error!r}"
    listed = tuple(f"{name} = " for name in component.parameters())
    return "\n".join(line for line in lines if not line.startswith(listed))


def _parameters(model: Model) -> list[Table]:
    values = ((name, getattr(model, name), it.unit) for name, it in model.parameters().items())
    return table("Parameters", ((name, _figure(value, unit)) for name, value, unit in values))


def _figure(value: object, unit: str) -> Cell:
    if type(value) is float and math.isfinite(value):
        return f"{value:,.0f} {unit}" if value.is_integer() and unit in ("", "B") else (value, unit)
    if type(value).__repr__ is object.__repr__:
        return type(value).__name__
    return f"{value} {unit}".strip() if type(value) is int else brief(value)


def _link(scene: Scene, edge: Edge) -> list[Table]:
    state = table(edge.name, [("state", "cut" if scene.is_cut(edge) else "whole")])
    return state + (_parameters(edge.source) if isinstance(edge.source, Model) else [])


def _packet(scene: Scene, name: str) -> list[Table]:
    flight = next((flight for flight in scene.flights() if flight.name == name), None)
    if flight is None:
        return table("Packet", [["It is not on a link now."]])
    cargo = flight.cargo
    journey = [("what", brief(cargo)), ("from", flight.sender.path), ("to", flight.receiver.path)]
    parts = hosts.headers(cargo) if isinstance(cargo, Packet) else [("Fields", _fields(cargo))]
    return [shown for part in [("Under way", journey), *parts] for shown in table(*part)]


def _fields(data: object) -> list[tuple[str, str]]:
    if isinstance(data, Message):
        fields = {"flag": data.flag, "content": data.content, "sent in round": data.round}
    else:
        fields = data._asdict() if hasattr(data, "_asdict") else fields_of(data)
    return [(name, brief(value)) for name, value in fields.items()]


def _events(title: str, world: World, events: list[Event]) -> list[Table]:
    first = nsmallest(_MOST_EVENTS, events, key=lambda event: (event.due, event.order))
    text = world.scheduler.scale.text
    rows = ((f"{text(event.due)} s", _whereabouts(event), _purpose(event)) for event in first)
    return table(title, rows, "time", "where", "what", total=len(events))


def _whereabouts(event: Event) -> str:
    flight = readers.flight_of(event)
    return flight.receiver.path if flight else event.scope.path or radios.whereabouts(event)


def _purpose(event: Event) -> str:
    if flight := readers.flight_of(event):
        return flight.label
    if isinstance(event, Call):
        return getattr(event.callback, "__name__", type(event.callback).__name__)
    if isinstance(event, Task):
        return event.name
    return event.kind if isinstance(event, SelfMessage) else type(event).__name__


def _is_within(path: str, top: str) -> bool:
    return path == top or path.startswith(f"{top}.")
