"""What the front doors to a simulation, such as Network, have in common."""

# Not compiled: users subclass it freely, and it is off the hot path.

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, Self

from tickwire.kernel.errors import InputError
from tickwire.results.results import Results
from tickwire.simulation.guarded import Guarded
from tickwire.simulation.simulation import Simulation


def _passed_on[**P, R](
    method: Callable[Concatenate[Simulation, P], R],
) -> Callable[Concatenate[SimulationFront, P], R]:
    @wraps(method)
    def call(front: SimulationFront, /, *args: P.args, **keywords: P.kwargs) -> R:
        result: R = getattr(front.sim, method.__name__)(*args, **keywords)
        return result

    return call


class SimulationFront(Guarded):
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

    add = _passed_on(Simulation.add)
    remove = _passed_on(Simulation.remove)
    at = _passed_on(Simulation.at)
    after = _passed_on(Simulation.after)
    initialize = _passed_on(Simulation.initialize)
    pause = _passed_on(Simulation.pause)
    resume = _passed_on(Simulation.resume)
    stop = _passed_on(Simulation.stop)
    results = _passed_on(Simulation.results)
    trace = _passed_on(Simulation.trace)
    run: Callable[..., Results] = _passed_on(Simulation.run)
    step: Callable[..., Any] = _passed_on(Simulation.step)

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
