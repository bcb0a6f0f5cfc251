"""Goes through all components at the end of a run."""

from tickwire.components.calls import call_hook
from tickwire.components.world import World
from tickwire.stats.recorder import Selection, selects


def finish(world: World) -> None:
    for component in list(world.components.values()):
        call_hook(component, "finish")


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
                    names.append(f"{statistic.name}:{figure}" if figure else statistic.name)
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
