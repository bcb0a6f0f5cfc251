"""A source of power that comes and goes, such as the sun."""

import math
from typing import Any, ClassVar

from mypy_extensions import mypyc_attr

from tickwire.components.calls import blame, world_of
from tickwire.components.component import Component
from tickwire.components.param import Param
from tickwire.components.stage import Stage
from tickwire.kernel.errors import InputError
from tickwire.kernel.timer import Timer
from tickwire.net.energy.storage import Account, storage_of


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Harvester(Component):
    """Charges its owner's battery, also while the owner is down.

    It generates and sleeps in turn. A subclass overrides `next_phase`. A change applies to
    the phase that is under way.
    """

    power_generation: Any
    generation_interval: Any
    sleep_interval: Any
    PARAMS: ClassVar[dict[str, Param]] = {
        "power_generation": Param(0, "W", "the power of a phase", volatile=True, minimum=0),
        "generation_interval": Param(
            math.inf, "s", "how long it generates", volatile=True, minimum=0
        ),
        "sleep_interval": Param(0, "s", "how long it then rests", volatile=True, minimum=0),
    }
    start_stage: ClassVar[int] = Stage.PHYSICAL_ENVIRONMENT
    _immune_to: ClassVar[tuple[str, ...]] = ("stop", "crash", "shutdown")

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._is_generating: bool = False
        self._phase: Phase | None = None  # None while the next is being chosen

    def next_phase(self) -> Any:
        """Return the power in watts from now on, and the seconds for which it holds."""
        self._is_generating = not self._is_generating
        if self._is_generating:
            return self.draw(self.power_generation), self.draw(self.generation_interval)
        return 0.0, self.draw(self.sleep_interval)

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        phase = self._phase
        if phase is None:
            return
        if self._is_generating and "power_generation" in values:
            phase.generate(self.draw(self.power_generation))
        interval = "generation_interval" if self._is_generating else "sleep_interval"
        base: Any = Harvester
        if type(self).next_phase is not base.next_phase:
            if not phase.pending:  # or the change would never be looked at
                phase.set_after(0)
        elif interval in values:
            phase.end_after(max(0.0, phase.start + self.draw(values[interval]) - self.now))

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.PHYSICAL_ENVIRONMENT:
            storage = None if self._owner is None else storage_of(self._owner)
            if storage is None:
                raise InputError(f"{self.path} has nothing to charge", hint="Add a Battery")
            Phase(self, storage._account).set_after(0)


@mypyc_attr(serializable=True)
class Phase(Timer):
    """Ends one phase and begins the next."""

    def __init__(self, harvester: Harvester, account: Account) -> None:
        world = world_of(harvester)
        super().__init__(world.scheduler, world.scope, 0)
        self._harvester: Harvester = harvester
        self._account: Account = account
        self.start: float = 0.0
        self._power: float = 0.0
        self._instant_phases: int = 0

    def fire(self) -> None:
        try:
            self._begin_next()
        except Exception as error:
            blame(self._harvester, error)
            raise

    def _begin_next(self) -> None:
        power, seconds = 0.0, math.inf
        harvester = self._harvester
        harvester._phase = None
        if not harvester._is_removed:
            power, seconds = harvester.next_phase()
            harvester._phase, self.start = self, harvester.now
        self.generate(power)
        self.end_after(seconds)

    def generate(self, power: float) -> None:
        if not 0.0 <= power < math.inf:
            raise InputError(f"a harvester's power must be zero or more, not {power:g}W")
        self._account.adjust(0.0, power - self._power)
        self._power = power

    def end_after(self, seconds: float) -> None:
        self.cancel()
        if seconds != math.inf:
            self.reschedule(seconds)
            self._instant_phases = self._instant_phases + 1 if self.due == self.scheduler.now else 0
            if self._instant_phases > 1000:
                raise InputError("the phases of a harvester take no time", hint="Lengthen one")
