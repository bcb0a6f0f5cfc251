"""Goes through all components at the end of a run."""

from sys import intern

from tickwire.components.calls import call_hook
from tickwire.components.world import World
from tickwire.kernel.task import tasks_of
from tickwire.stats.recorder import Selection, selects
from tickwire.stats.windows import Windows


def finish(world: World) -> None:
    for component in list(world.components.values()):
        call_hook(component, "finish")


def flow_windows(world: World) -> Windows:
    timed: set[str] = set()
    waiting: set[str] = set()
    if world.ledger.flows:
        timed = {
            event.scope.path for event in world.scheduler.heap.pending() if not event.packets()
        }
    for path in world.ledger.flows_from:
        sender = world.components.get(path)
        if sender is not None and sender._scope.held:
            timed.add(path)
        if sender is not None and sender._scope.task_count:
            waiting.add(path)
    return Windows(world.ledger, world.scheduler.now, timed, waiting)


def scalar_columns(
    world: World, wanted: Selection
) -> tuple[list[str], list[str], list[float], list[str]]:
    """Return the component, name, value and unit of every scalar."""
    paths: list[str] = []
    names: list[str] = []
    values: list[float] = []
    units: list[str] = []
    for path, component in world.components.items():
        for statistic in (component._statistics or {}).values():
            if selects(wanted, path, statistic.name):
                for figure, value in statistic.summary():
                    paths.append(path)
                    names.append(intern(f"{statistic.name}:{figure}") if figure else statistic.name)
                    values.append(value)
                    units.append("" if figure == "count" else statistic.unit)
    return paths, names, values, units


def models(world: World) -> dict[str, tuple[str, ...]]:
    """Return the names of each component's class and its bases, by path."""
    lineages: dict[type, tuple[str, ...]] = {}
    by_path = {}
    for path, component in world.components.items():
        model = type(component)
        if model not in lineages:
            lineages[model] = tuple([base.__name__ for base in model.__mro__])
        by_path[path] = lineages[model]
    return by_path


def outages(world: World) -> list[tuple[str, float, float | None]]:
    """Return the place, start and end of each outage, in seconds. One that lasts has no end."""
    scale = world.scheduler.scale
    rows: list[tuple[str, float, float | None]] = []
    for place, start, end in world.outages:
        rows.append((place, scale.seconds(start), scale.seconds(end)))
    for place, start in world.down_since.items():
        rows.append((place, scale.seconds(start), None))
    return rows


def blocked(world: World) -> list[str]:
    """Say what each task waits for, if no event is left that could end its wait."""
    if world.scheduler.heap.peek() is not None:
        return []
    return [
        f"{path}: {task.name}() waits for {task.waits_for}"
        for path, scope in [
            ("the simulation", world.scope),
            *[(path, component._scope) for path, component in world.components.items()],
        ]
        if scope.task_count and scope.held is None
        for task in tasks_of(scope)
    ]
