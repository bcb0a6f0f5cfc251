"""What a step of a schedule can do. Higher layers add their own with `@action`."""

# Not compiled: a file's steps are checked against these functions' signatures.

import math
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from tickwire.components import lifecycle
from tickwire.components.causes import BATTERY, NO_CAUSES, SCRIPT
from tickwire.components.impairments import Impairment, Impairments
from tickwire.kernel import units
from tickwire.kernel.errors import InputError
from tickwire.kernel.random import RandomStream
from tickwire.kernel.time import NEVER
from tickwire.simulation.faults import aim

if TYPE_CHECKING:
    from tickwire.simulation.simulation import Simulation, Time

Target = str | list[str]  # a component, or the two ends of a link


class Action(NamedTuple):
    perform: Callable[..., None]  # takes the simulation, then the step's arguments
    story: str  # a sentence, with {0}, {1} and so on for the arguments
    # Takes the same. It refuses ahead of time what no change to the model could put right.
    check: Callable[..., object] | None


ACTIONS: dict[str, Action] = {}


def action[F: Callable[..., None]](
    story: str, check: Callable[..., object] | None = None
) -> Callable[[F], F]:
    def register(function: F) -> F:
        ACTIONS[function.__name__] = Action(function, story, check)
        return function

    return register


def _check_life(sim: Simulation, path: str, verb: str = "crash") -> None:
    if path in sim:
        lifecycle.check_affects(sim[path], verb)


def _check_startup(sim: Simulation, path: str) -> None:
    if path in sim and lifecycle.is_immune(sim[path], "crash"):
        raise InputError(f"{path}, a {type(sim[path]).__name__}, works whether it is up or down")


def _check_ends(sim: Simulation, *paths: str) -> None:
    for path in paths:
        if path in sim:
            aim.check_can_be_linked(sim[path])


def _check_side(sim: Simulation, side: list[str]) -> None:
    if not side:
        raise InputError("a partition needs a component on its side")
    _check_ends(sim, *side)


def _check_spell(sim: Simulation, lasting: Time, between: list[str]) -> None:
    if len(between) > 2:
        raise InputError(f"between names one or two components, not {len(between)}")
    _due(sim, units.number(lasting, "s"))
    _check_ends(sim, *between)


def _check_loss(sim: Simulation, chance: float, lasting: Time, between: list[str]) -> None:
    if not 0 <= chance <= 1:
        raise InputError(f"a chance is from 0 to 1, not {chance}")
    _check_spell(sim, lasting, between)


def _check_delay(sim: Simulation, by: Time, lasting: Time, between: list[str]) -> None:
    sim.world.scheduler.scale.ticks(by)
    _check_spell(sim, lasting, between)


def _check_churn(sim: Simulation, targets: list[Target], *means: Time) -> None:
    if not all(_due(sim, units.number(mean, "s")) > sim.world.scheduler.now for mean in means):
        raise InputError("the mean times to fail and to repair must be above 0")
    for target in targets:
        if isinstance(target, str):
            _check_life(sim, target)
        else:
            _check_ends(sim, *target)


@action("{0} crashes", _check_life)
def crash(sim: Simulation, path: str) -> None:
    lifecycle.fail(sim[path], SCRIPT)


@action("{0} shuts down", lambda sim, path: _check_life(sim, path, "shutdown"))
def shutdown(sim: Simulation, path: str) -> None:
    lifecycle.fail(sim[path], SCRIPT, orderly=True)


@action("{0} starts up", _check_startup)
def startup(sim: Simulation, path: str) -> None:
    # With no scripted fault to undo, it starts a node whose battery is not charged yet.
    is_recharging = sim.world.down_causes.of(sim[path]) == {BATTERY}
    lifecycle.recover(sim[path], BATTERY if is_recharging else SCRIPT)


@action("the link between {0} and {1} is cut", _check_ends)
def cut(sim: Simulation, a: str, b: str) -> None:
    aim.check_joined(sim.world, a, b)
    _cut(sim, a, b, SCRIPT)


@action("the link between {0} and {1} is repaired", _check_ends)
def repair(sim: Simulation, a: str, b: str) -> None:
    if not causes_of_cut(sim, a, b):
        aim.check_joined(sim.world, a, b)
    _repair(sim, a, b, SCRIPT)


@action("a partition cuts {0} off from the rest", _check_side)
def partition(sim: Simulation, side: list[str]) -> None:
    aim.check_crossed(sim.world, side)
    _impairments(sim).partition(side)


@action("the partition around {0} heals")
def heal(sim: Simulation, side: list[str]) -> None:
    aim.check_partitioned(sim.world, side)
    if sim.world.impairments is not None:
        sim.world.impairments.heal(side)


@action("for {1}, the messages of {2} are lost with probability {0}", _check_loss)
def lose(sim: Simulation, chance: float, lasting: Time, between: list[str]) -> None:
    _spell(sim, between, lasting).loss = float(chance)


@action("for {1}, the messages of {2} take {0} longer", _check_delay)
def delay(sim: Simulation, by: Time, lasting: Time, between: list[str]) -> None:
    _spell(sim, between, lasting).delay = sim.world.scheduler.scale.ticks(by)


@action("for {1}, the messages of {2} are reordered by delays of up to {0}", _check_delay)
def reorder(sim: Simulation, within: Time, lasting: Time, between: list[str]) -> None:
    _spell(sim, between, lasting).jitter = sim.world.scheduler.scale.ticks(within)


@action("{0} keep failing, after {1} and for {2} on average", _check_churn)
def churn(sim: Simulation, targets: list[Target], time_to_fail: Time, time_to_repair: Time) -> None:
    means = [units.number(mean, "s") for mean in (time_to_fail, time_to_repair)]
    for target in targets:
        if not isinstance(target, str):
            aim.check_joined(sim.world, *target)
        _Churner(sim, [target] if isinstance(target, str) else target, means).wait(is_failed=False)


class _ChurnCounts(Counter[str]):
    """How many churns have been aimed at each target."""


class _Churner:
    """Fails and repairs one component or link. Its own stream keeps it apart from the others."""

    def __init__(self, sim: Simulation, paths: list[str], means: list[float]) -> None:
        self._sim, self._paths, self._means = sim, [sim[path].path for path in paths], means
        name, counts = f"/churn/{'/'.join(paths)}", sim.world.shared(_ChurnCounts)
        self._random = RandomStream(sim.seed, name + "/" * counts[name])
        counts[name] += 1
        self._cause = f"the churn of {' and '.join(paths)} (number {counts[name]})"

    def wait(self, is_failed: bool) -> None:
        mean = self._means[is_failed]
        if mean < math.inf and _due(self._sim, seconds := self._random.exponential(mean)) != NEVER:
            self._sim.after(seconds, self._flip, is_failed)

    def _flip(self, is_failed: bool) -> None:
        sim, paths = self._sim, self._paths
        if not all(path in sim for path in paths):
            return
        if len(paths) == 1:
            (lifecycle.recover if is_failed else lifecycle.fail)(sim[paths[0]], self._cause)
        else:
            (_repair if is_failed else _cut)(sim, paths[0], paths[1], self._cause)
        self.wait(not is_failed)


def causes_of_cut(sim: Simulation, a: str, b: str) -> frozenset[str]:
    impairments = sim.world.impairments
    causes = NO_CAUSES if impairments is None else impairments.causes_of_cut(a, b)
    return causes.union(*(way.causes for link in _cables(sim, a, b) for way in link.channels))


def _cut(sim: Simulation, a: str, b: str, cause: str) -> None:
    """Interfaces notice that a cable is cut. On any other path, messages are simply lost."""
    cables = _cables(sim, a, b)
    for link in cables:
        link.cut(cause)
    if not cables or aim.are_joined(sim.world, a, b, apart_from=cables):
        _impairments(sim).cut(a, b, cause)


def _repair(sim: Simulation, a: str, b: str, cause: str) -> None:
    for link in _cables(sim, a, b):
        link.repair(cause)
    if sim.world.impairments is not None:
        sim.world.impairments.repair(a, b, cause)


def _cables(sim: Simulation, a: str, b: str) -> list[Any]:
    one, other = aim.smaller_first(sim[a], sim[b])
    try:
        return list(one.links_to(other)) if hasattr(one, "links_to") else []
    except InputError:  # a wire may join them still
        return []


def _spell(sim: Simulation, between: list[str], lasting: Time) -> Impairment:
    if len(between) == 2:
        aim.check_joined(sim.world, *between)
    elif between:
        aim.check_crossed(sim.world, between)
    spell = Impairment(_due(sim, units.number(lasting, "s")))
    a, b, *_ = *between, "", ""
    _impairments(sim).add_spell(a, b, spell)
    return spell


def _due(sim: Simulation, seconds: float) -> int:
    """Return the tick that is so far ahead, or NEVER if the clock ends before it."""
    scheduler = sim.world.scheduler
    if seconds >= 0.99 * scheduler.scale.seconds(NEVER - scheduler.now):
        return NEVER
    return scheduler.now + scheduler.scale.ticks(seconds)


def _impairments(sim: Simulation) -> Impairments:
    if sim.world.impairments is None:
        sim.world.impairments = Impairments(sim.world)
    return sim.world.impairments
