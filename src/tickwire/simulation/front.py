"""What the front doors to a simulation, such as Network, have in common."""

# Not compiled: users subclass it freely, and it is off the hot path.

from typing import Any, Self

from tickwire.kernel.errors import InputError
from tickwire.simulation.simulation import Simulation


class SimulationFront:
    """Makes or joins a simulation, `sim`, and passes these calls on to it."""

    def __init__(
        self, seed: int | None = None, *, sim: Simulation | None = None, **options: Any
    ) -> None:
        if seed is not None:
            options["seed"] = seed
        if sim is not None and options:
            raise InputError(
                f"{', '.join(options)} must be given to the simulation that sim= names"
            )
        self.sim = Simulation(**options) if sim is None else sim
        self.sim.fronts.append(self)
        self._bind()

    def _bind(self) -> None:
        sim = self.sim
        self.add, self.remove, self.at, self.after = sim.add, sim.remove, sim.at, sim.after
        self.initialize, self.run, self.step = sim.initialize, sim.run, sim.step
        self.pause, self.resume, self.stop = sim.pause, sim.resume, sim.stop
        self.results, self.trace = sim.results, sim.trace

    @property
    def now(self) -> float:
        return self.sim.now

    @property
    def event_count(self) -> int:
        return self.sim.event_count

    @property
    def fingerprint(self) -> str:
        return self.sim.fingerprint

    def __getitem__(self, path: str) -> Any:
        return self.sim[path]

    def __contains__(self, path: str) -> bool:
        return path in self.sim

    def reset(self) -> None:
        self.sim.reset()

    def branch(self) -> Self:
        """Return a copy that shares nothing with it and goes on as it would."""
        copy: Self = self.sim.branch().fronts[self.sim.fronts.index(self)]
        return copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.branch()
