"""Mobility models."""

import math
from typing import Any, Final

from tickwire.net.wireless.position import Position
from tickwire.scenario.functions import beside
from tickwire.scenario.inet.rows import LOOK, InetType, each, same_names
from tickwire.scenario.parts import Part
from tickwire.scenario.types import Declaration
from tickwire.scenario.values import Quantity
from tickwire.space.bonnmotion import BonnMotionMobility
from tickwire.space.mobility import Mobility
from tickwire.space.models import (
    CircleMobility,
    GaussMarkovMobility,
    LinearMobility,
    RandomWaypointMobility,
    StationaryMobility,
)
from tickwire.space.patterns import MassMobility, RectangleMobility, StaticGridMobility

_START: Final = "initial_x initial_y initial_z"
_DRAWN: Final = math.nan  # stands for INET's random default, which the model draws by itself


def antenna_mobility(wlan: Part) -> Part | None:
    """A key such as **.mobility.typename gives an antenna a model too, which INET then follows."""
    return wlan["radio"]["antenna"].get("mobility")


def _add(mobility: Part, **keywords: Any) -> Any:
    if mobility.owner is mobility.node and any(map(antenna_mobility, mobility.node.all("wlan"))):
        return None
    position = Position(mobility.make(**keywords))
    # A value that is missing is reported too, at the line that made the module.
    places = dict.fromkeys(mobility.settings.row.takes.values(), mobility.module.place)
    mobility.builder.placed.append((position, places | mobility.settings.places))
    return mobility.host.add_part("mobility", position)


def _add_from_start(mobility: Part) -> Any:
    """As in INET, initialX and initialY count only if initFromDisplayString is false."""
    if mobility.owner is not mobility.node or not mobility.value("initFromDisplayString"):
        return _add(mobility)
    x, y, arrangement = [*mobility.display("p"), "", "", ""][:3]
    if arrangement:
        problem = f"{mobility.node.path} is laid out by its display string, as {arrangement!r}"
        raise mobility.refusal("initFromDisplayString", problem, "Give x and y, or make it false")
    try:
        start: dict[str, float | None] = {"initial_x": float(x), "initial_y": float(y)}
    except ValueError:
        start = dict.fromkeys(_START.split())
    return _add(mobility, **start)


def _add_to_grid(mobility: Part) -> Any:
    return _add(mobility, index=mobility.node.index or 0)


def _add_from_trace(mobility: Part) -> Any:
    node = mobility.value("nodeId")
    path = beside(mobility.place_of("traceFile"), mobility.value("traceFile"))
    return _add(mobility, trace_file=path, node_id=(mobility.node.index or 0) if node < 0 else node)


def _unless_drawn(value: float) -> float | None:
    return None if math.isnan(value) else value


def _row(package: str, model: type[Mobility], but: str, **changes: Any) -> InetType:
    takes = same_names(model, but)
    # -1 is a position or an angle like any other, and cannot stand for "not set".
    declared = {name: model.parameters()[ours] for name, ours in takes.items()}
    optional = {
        name: Quantity(_DRAWN, param.unit)
        for name, param in declared.items()
        if param.default is None and param.unit
    }
    free = {**LOOK, **optional, "subjectModule": "^", "updateDisplayString": True}
    if package == "single" and "updateInterval" not in takes:
        free |= {"updateInterval": Quantity(0.1, "s")}
    return InetType(
        f"inet.mobility.{package}",
        "mobility",
        model,
        takes,
        free | ({"faceForward": True} if package == "single" else {}),
        fixed={"coordinateSystemModule": ""},
        converts=dict.fromkeys(optional, _unless_drawn),
        build=_add,
    ).extended(**changes)


def _started(package: str, model: type[Mobility], **changes: Any) -> InetType:
    """The row of a model whose start can be chosen."""
    row = _row(package, model, "", free={"initFromDisplayString": True}, build=_add_from_start)
    return row.extended(**changes)


_LEVEL: Final = Quantity(0.0, "deg")

TYPES: Final = {
    "StationaryMobility": _started(
        "static",
        StationaryMobility,
        free={
            # No antenna has a direction, and only a coordinate system gives the rest a meaning.
            **each("initialHeading initialElevation initialBank", _LEVEL),
            **each("initialLatitude initialLongitude", Quantity(math.nan, "deg")),
            "initialAltitude": Quantity(0.0, "m"),
            "updateFromDisplayString": True,
        },
    ),
    "StaticGridMobility": _row(
        "static", StaticGridMobility, "index initial_x initial_y", build=_add_to_grid
    ),
    "LinearMobility": _started("single", LinearMobility),
    "RandomWaypointMobility": _started("single", RandomWaypointMobility),
    "MassMobility": _started(
        "single",
        MassMobility,
        fixed=each("initialMovementElevation rotationAxisAngle", _LEVEL),
    ),
    "CircleMobility": _row("single", CircleMobility, _START),
    "RectangleMobility": _row("single", RectangleMobility, _START),
    "GaussMarkovMobility": _row("single", GaussMarkovMobility, _START),
    "BonnMotionMobility": _row(
        "single",
        BonnMotionMobility,
        f"{_START} trace_file node_id is_3d",
        takes={"is3D": "is_3d"},
        free={"traceFile": Declaration("string"), "nodeId": Declaration("int")},
        build=_add_from_trace,
    ),
}
