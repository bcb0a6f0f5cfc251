"""What the canvas shows of one level of a model: the top, or the inside of a composite."""

from itertools import groupby
from typing import Any

from tickwire.components.calls import family_of
from tickwire.components.component import Component
from tickwire.components.world import World
from tickwire.kernel.errors import InputError
from tickwire.simulation.display import Display
from tickwire.viewer import layout, radios, readers
from tickwire.viewer.drawing import Drawing, Edge, Flight

_MOST_FLIGHTS = 1000
_LOAD_WINDOW = 0.25  # simulated seconds, or the run so far if that is less


class Scene:
    """Remembers the places that it has chosen, and how busy the links have been."""

    def __init__(self, world: World, level: str) -> None:
        self._world, self.level = world, level
        self._known: list[Component] | None = None
        self.members: list[Component] = []
        self.numbers: dict[str, int] = {}
        self.chosen_places: dict[str, complex] = {}
        self.edges: dict[str, Edge] = {}
        self._fixed: dict[str, Any] = {}
        self._loads: dict[tuple[str, int], tuple[float, float]] = {}  # busy so far, and the load
        self._loads_time = 0.0
        self._pinned: set[int] = set()

    def frame(self) -> dict[str, Any]:
        drawing = self._drawing()
        self._find_places(drawing)
        self._pinned = drawing.pinned
        edges = list(drawing.visible_edges())
        self.edges = {edge.name: edge for _, _, edge in edges}
        flights = [self.flight(flight) for flight in self.flights()]
        return {
            **self._fixed,
            "xy": [
                _rounded(at) for node in range(len(self.members)) for at in drawing.places[node]
            ],
            "down": [
                node
                for node, member in enumerate(self.members)
                if not member._is_up and readers.is_down(member)
            ],
            "colors": drawing.colors,
            "sizes": drawing.sizes,
            "labels": drawing.labels,
            "ranges": drawing.ranges,
            "sensing": drawing.sensing,
            "charges": drawing.charges,
            "area": drawing.area,
            "wraps": drawing.wraps,
            "obstacles": drawing.obstacles,
            "drops": self._drops(),
            "links": [self._link(*edge) for edge in edges],
            "traffic": self._traffic([edge for _, _, edge in edges]),
            "radio": drawing.radio,
            "oneWay": drawing.one_way,
            "air": drawing.air,
            "flights": [flight for flight in flights if flight],
        }

    def flights(self) -> list[Flight]:
        return list(readers.flights(self._world, _MOST_FLIGHTS))

    def flight(self, flight: Flight) -> dict[str, Any] | None:
        a, b = self.numbers.get(flight.sender.path), self.numbers.get(flight.receiver.path)
        if a is None or b is None or a == b:
            return None
        seconds = self._world.scheduler.scale.seconds
        times = {name: seconds(getattr(flight, name)) for name in ("start", "sent", "due")}
        names = {"id": flight.name, "label": flight.label, "family": flight.family}
        return {"a": a, "b": b, **times, **names}

    def put(self, path: str, place: complex) -> None:
        if self.numbers.get(path) in self._pinned:
            raise InputError(f"{path} is where its mobility model puts it")
        if self._fixed and path in self._fixed["paths"]:
            self.chosen_places[path] = place

    def is_cut(self, edge: Edge) -> bool:
        impairments = self._world.impairments
        return edge.is_cut or bool(impairments and impairments.separates(edge.a.path, edge.b.path))

    def _drawing(self) -> Drawing:
        components = list(self._world.components.values())
        if components != self._known:
            self._known = components
            self._take_stock()
        drawing = Drawing(self._world, self.level, self.members, self.numbers)
        readers.draw(drawing)
        return drawing

    def _take_stock(self) -> None:
        opened = self._world.components.get(self.level)
        self.members = (
            readers.top_level(self._world) if opened is None else [*opened.parts.values()]
        )
        self.numbers = {
            part.path: node
            for node, member in enumerate(self.members)
            for part in family_of(member)
        }
        trail: list[tuple[str, str]] = []
        while opened is not None:
            trail.insert(0, (opened.path, opened.name))
            opened = opened.owner
        icons = self._world.shared(Display).icons
        names = [readers.name_of(member) for member in self.members]
        kinds = [readers.kind_of(member, icons.get(member.path, "")) for member in self.members]
        for node, name in radios.short_names(self.members).items():
            names[node], kinds[node] = name, "node"
        self._fixed = {
            "level": self.level,
            "trail": trail,
            "paths": [member.path for member in self.members],
            "names": names,
            "kinds": kinds,
            "composites": [node for node, member in enumerate(self.members) if member._parts],
        }

    def _find_places(self, drawing: Drawing) -> None:
        if len(drawing.places) == len(self.members) and not self.chosen_places:
            return
        paths, chosen = self._fixed["paths"], self.chosen_places
        missing = [
            n for n, path in enumerate(paths) if n not in drawing.places and path not in chosen
        ]
        if missing:
            chosen.update({paths[node]: at for node, at in self._lay_out(drawing, missing).items()})
        self.chosen_places = {path: chosen[path] for path in paths if path in chosen}
        for path, at in self.chosen_places.items():
            drawing.places[self.numbers[path]] = at.real, at.imag

    def _lay_out(self, drawing: Drawing, missing: list[int]) -> dict[int, complex]:
        pairs = [(a, b, edge.is_directed) for a, b, edge in drawing.visible_edges()]
        placed = {node: complex(*at) for node, at in drawing.places.items()}
        placed |= {self.numbers[p]: at for p, at in self.chosen_places.items() if p in self.numbers}
        if placed:
            return layout.beside(placed, missing, pairs)
        if self.level and not pairs:  # such as a host's layers, the highest on top

            def height(node: int) -> int:
                return -self.members[node].start_stage

            return layout.in_rows(
                [[*row] for _, row in groupby(sorted(missing, key=height), height)]
            )
        return dict(enumerate(layout.lay_out(len(missing), pairs)))

    def _link(self, a: int, b: int, edge: Edge) -> dict[str, Any]:
        looks = {"label": edge.label, "color": edge.color, "width": edge.width}
        state = {"directed": edge.is_directed, "cut": self.is_cut(edge)}
        return {"id": edge.name, "a": a, "b": b, **looks, **state}

    def _traffic(self, edges: list[Edge]) -> list[list[dict[str, Any]]]:
        """A load is the share of the time spent sending, in an average that favours the recent."""
        scheduler = self._world.scheduler
        now = scheduler.scale.seconds(scheduler.now)
        elapsed, self._loads_time = now - self._loads_time, now
        weight = min(1.0, elapsed / min(_LOAD_WINDOW, now)) if elapsed else 0.0
        earlier, self._loads = self._loads, {}
        traffic = []
        for edge in edges:
            ways = []
            for back, way in enumerate(edge.ways):
                key = (edge.source.sender.path, back)
                busy, load = earlier.get(key, (0.0, 0.0))
                if elapsed:
                    load += weight * (min(1.0, max(0.0, way.busy - busy) / elapsed) - load)
                self._loads[key] = (way.busy, load)
                ways.append(
                    {"load": round(load, 2), "queued": way.queued, "capacity": way.capacity}
                )
            traffic.append(ways)
        return traffic

    def _drops(self) -> dict[int, int]:
        drops: dict[int, int] = {}
        for (place, _), count in self._world.ledger.drops.items():
            if (node := self.numbers.get(place)) is not None:
                drops[node] = drops.get(node, 0) + count
        return drops


def _rounded(coordinate: float) -> float:
    return (coordinate * 100 + 0.5) // 1 / 100  # several times as fast as round()
