"""Stores of energy. Left out: voltage, self-discharge, ageing and losses in charging."""

import math
from typing import Any, ClassVar, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import refusal, world_of
from tickwire.components.causes import BATTERY
from tickwire.components.component import Component
from tickwire.components.lifecycle import fail, recover
from tickwire.components.param import ONCE_ADDED, Param
from tickwire.components.stage import Stage
from tickwire.components.world import World
from tickwire.kernel import units
from tickwire.kernel.errors import InputError
from tickwire.kernel.time import NEVER
from tickwire.kernel.timer import Timer
from tickwire.stats.recorder import RESIDUAL_ENERGY, Recorder
from tickwire.stats.statistics import Statistic

_LAST_PRIORITY: Final = 1  # what happens at the instant a battery runs out is still powered


@mypyc_attr(serializable=True)
class Account(Statistic):
    """Integrates power when asked, so time alone costs no event. Energies are in joules."""

    def __init__(self) -> None:
        super().__init__(RESIDUAL_ENERGY, "J")
        self.lowest: float = -math.inf
        self.highest: float = math.inf
        self.consumption: float = 0.0
        self.generation: float = 0.0
        self.settled: float = 0.0
        self.alarm: Alarm | None = None
        self._consumed: float = 0.0  # since the warm-up
        self._since: i64 = 0
        self._last_row: i64 = -1  # its tick

    def attach(self, recorder: Recorder, component: str) -> None:
        super().attach(recorder, component)
        if not (self.consumption or self.generation):
            self._since = recorder.scheduler.now
        if self.series >= 0:
            recorder.lazy[self] = None

    def charge(self) -> float:
        return self._charge_at(self.recorder.scheduler.now)

    def _charge_at(self, tick: i64) -> float:
        elapsed = self.recorder.scheduler.scale.seconds(tick - self._since)
        charge = self.settled + (self.generation - self.consumption) * elapsed
        return min(self.highest, max(self.lowest, charge))

    def consumed(self) -> float:
        scheduler = self.recorder.scheduler
        elapsed = scheduler.now - max(self._since, self.recorder.warmup)
        return self._consumed + self.consumption * max(0.0, scheduler.scale.seconds(elapsed))

    def adjust(self, consumption: float, generation: float) -> None:
        """Add to the two powers."""
        self.settle(self.charge())
        self.consumption = _sum(self.consumption, consumption)
        self.generation = _sum(self.generation, generation)
        if self.alarm is not None:
            self.alarm.plan()

    def settle(self, charge: float) -> None:
        now = self.recorder.scheduler.now
        if self.series >= 0 and self.recorder.is_recording():
            self.catch_up(self.recorder)
            self._last_row = now
            if charge != self.charge():
                self.recorder.write(self.series, charge)
        self._consumed = self.consumed()
        self.settled, self._since = charge, now

    def catch_up(self, recorder: Recorder) -> None:
        """Write the corners of the curve since the last settlement."""
        now, start = recorder.scheduler.now, max(self._since, recorder.warmup)
        if self.series < 0 or now == self._last_row:
            return
        if self._last_row < start < now:
            recorder.write_at(self.series, start, self._charge_at(start))
        charge, gain = self.charge(), self.generation - self.consumption
        if gain and (charge == self.lowest or charge == self.highest):
            reached = self._since + recorder.scheduler.scale.round((charge - self.settled) / gain)
            if start < reached < now:
                recorder.write_at(self.series, reached, charge)
        recorder.write(self.series, charge)

    def spend(self, energy: float) -> None:
        charge = self.charge()
        self.settle(max(self.lowest, charge - energy))
        if self.recorder.is_recording():
            self._consumed += charge - self.settled
        self.adjust(0.0, 0.0)

    def summary(self) -> list[tuple[str, float]]:
        return [("last", self.charge()), ("consumed", self.consumed())]


def _sum(power: float, change: float) -> float:
    """Add, and see that rounding leaves nothing once the last load is gone."""
    total = power + change
    return total if total > 1e-9 * power else 0.0


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class EnergyStorage(Component):
    """A store that never runs out: its charge is the balance, from zero."""

    start_stage: ClassVar[int] = Stage.PHYSICAL_ENVIRONMENT
    _immune_to: ClassVar[tuple[str, ...]] = ("stop", "crash", "shutdown")

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._account: Account = self.keep_statistic(Account())

    @property
    def charge(self) -> float:
        """The energy that it holds now, in joules."""
        return self._account.settled if self._world is None else self._account.charge()

    @property
    def power_consumption(self) -> float:
        return self._account.consumption

    @property
    def power_generation(self) -> float:
        return self._account.generation

    def spend(self, energy: Any) -> None:
        """Take energy out at once, as for a measurement: joules, or text such as "0.2J"."""
        joules = units.number(energy, "J")
        if not 0.0 <= joules < math.inf:
            raise InputError(f"the energy to spend must be zero or more, not {energy!r}")
        world_of(self)
        self._account.spend(joules)

    def _leave(self) -> None:
        self._account.settle(self._account.charge())
        self._account.recorder.lazy.pop(self._account, None)


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Battery(EnergyStorage):
    """Crashes its owner when it is empty, and starts it again once it is charged.

    It does not start an owner that something else took down.
    """

    nominal_capacity: float
    initial_capacity: float | None
    node_shutdown_capacity: float | None
    node_start_capacity: float | None
    PARAMS: ClassVar[dict[str, Param]] = {
        "nominal_capacity": Param(
            ..., "J", "what it holds when full", minimum=1e-12, maximum=1e18, fixed=ONCE_ADDED
        ),
        "initial_capacity": Param(
            None, "J", "its first charge; by default it is full", minimum=0, fixed=ONCE_ADDED
        ),
        "node_shutdown_capacity": Param(
            None, "J", "the charge at which the node shuts down in order", minimum=0
        ),
        "node_start_capacity": Param(
            None, "J", "the charge at which the node starts again; by default, full", minimum=0
        ),
    }

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._fill()

    def _fill(self) -> None:
        initial = self.initial_capacity
        self._account.lowest, self._account.highest = 0.0, self.nominal_capacity
        self._account.settled = self.nominal_capacity if initial is None else initial

    @property
    def fraction(self) -> float:
        """How full it is now, from 0 to 1."""
        return self.charge / self.nominal_capacity

    def _set_parameters(self, values: dict[str, Any]) -> None:
        super()._set_parameters(values)
        if self._world is None:
            self._fill()
        elif self._account.alarm is not None:
            self._account.adjust(0.0, 0.0)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if (self.initial_capacity or 0.0) > self.nominal_capacity:
            raise refusal(self, "initial_capacity", "must not exceed the nominal capacity")
        if _start_level(self) <= _stop_level(self):
            problem = "must be above the charge at which the node goes down"
            raise refusal(self, "node_start_capacity", problem, "Or it would go down again at once")

    def _prepare(self, stage: Stage) -> None:
        if stage == Stage.LOCAL:
            if self._owner is None:
                raise InputError(f"{self.path} powers nothing", hint="Make it a part of a host")
            self._account.alarm = Alarm(self, self._owner, world_of(self))
        elif stage == Stage.LAST:
            self._account.adjust(0.0, 0.0)

    def _come_up(self) -> None:
        assert self._account.alarm is not None
        self._account.alarm.is_waiting_for_charge = False
        self._account.adjust(0.0, 0.0)


def _stop_level(battery: Battery) -> float:
    return battery.node_shutdown_capacity or 0.0


def _start_level(battery: Battery) -> float:
    level = battery.node_start_capacity
    return battery.nominal_capacity if level is None else level


@mypyc_attr(serializable=True)
class Alarm(Timer):
    """Rings no later than the charge reaches a level that matters. It outlives the node."""

    def __init__(self, battery: Battery, node: Component, world: World) -> None:
        super().__init__(world.scheduler, world.scope, _LAST_PRIORITY)
        self._battery: Battery = battery
        self._node: Component = node
        self.is_waiting_for_charge: bool = node.starts_down and battery.charge < _start_level(
            battery
        )
        if self.is_waiting_for_charge:
            world.down_causes.add(node, BATTERY)

    def plan(self) -> None:
        """Ring sooner if need be. Ringing too soon is harmless, and cheaper than moving."""
        ticks = self._time_left() * self.scheduler.scale.per_second
        if ticks < 0.99 * float(NEVER - self.scheduler.now):
            due = self.scheduler.now + i64(ticks + 0.5)
            if not self.pending or due < self.due:
                self.set_at(due)
        else:
            self.cancel()

    def fire(self) -> None:
        battery, account = self._battery, self._battery._account
        if battery._is_removed:
            return
        account.settle(account.charge())
        if self._time_left() * self.scheduler.scale.per_second >= 0.5:
            self.plan()
        elif self.is_waiting_for_charge:
            self.is_waiting_for_charge = False
            recover(self._node, BATTERY)
        else:
            account.settled = min(account.settled, _stop_level(battery))
            self.is_waiting_for_charge = True
            fail(self._node, BATTERY, orderly=account.settled > 0.0)
            self.plan()

    def _time_left(self) -> float:
        """Seconds from the latest settlement, which is now, to the next level."""
        battery, account = self._battery, self._battery._account
        gain = account.generation - account.consumption
        if self.is_waiting_for_charge:
            level = _start_level(battery)
            if gain <= 0.0 or level > battery.nominal_capacity:
                return math.inf
            return max(0.0, level - account.settled) / gain
        reserve = account.settled - _stop_level(battery)
        if not (self._node._is_up or battery._is_up):  # a battery comes up before its node
            return math.inf
        if reserve <= 0.0:
            return 0.0 if gain <= 0.0 or reserve < 0.0 else math.inf
        return reserve / -gain if gain < 0.0 else math.inf


def storage_of(node: Component) -> EnergyStorage | None:
    for part in (node._parts or {}).values():
        if isinstance(part, EnergyStorage):
            return part
    return None
