"""What a step of a schedule can do. Higher layers add their own with `@action`."""

# Not compiled: a file's steps are checked against these functions' signatures.

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from tickwire.components.impairments import Impairment, Impairments
from tickwire.kernel.errors import InputError
from tickwire.kernel.random import RandomStream
from tickwire.kernel.time import NEVER

if TYPE_CHECKING:
    from tickwire.simulation.simulation import Simulation, Time

Target = str | list[str]  # a component, or the two ends of a link


class Action(NamedTuple):
    perform: Callable[..., None]  # takes the simulation, then the step's arguments
    story: str  # a sentence, with {0}, {1} and so on for the arguments


ACTIONS: dict[str, Action] = {}


def action[F: Callable[..., None]](story: str) -> Callable[[F], F]:
    def register[F: Callable[..., None]](function: F) -> F:
        ACTIONS[function.__name__] = Action(function, story)
        return function

    return register


@action("{0} crashes")
def crash(sim: Simulation, path: str) -> None:
    sim[path].crash()


@action("{0} shuts down")
def shutdown(sim: Simulation, path: str) -> None:
    sim[path].shutdown()


@action("{0} starts up")
def startup(sim: Simulation, path: str) -> None:
    sim[path].startup()


@action("the link between {0} and {1} is cut")
def cut(sim: Simulation, a: str, b: str) -> None:
    links = _links(sim, a, b)
    for link in links:
        link.cut()
    if not links:
        _impair(sim, [a], [b], None).loss = 1.0


@action("the link between {0} and {1} is repaired")
def repair(sim: Simulation, a: str, b: str) -> None:
    for link in _links(sim, a, b):
        link.repair()
    _lift(sim, lambda rule: [rule.side, rule.other_side] in ([{a}, {b}], [{b}, {a}]))


@action("a partition cuts {0} off from the rest")
def partition(sim: Simulation, side: list[str]) -> None:
    if not side:
        raise InputError("a partition needs a component on its side")
    _impair(sim, side, [], None).loss = 1.0


@action("the partition around {0} heals")
def heal(sim: Simulation, side: list[str]) -> None:
    _lift(sim, lambda rule: not rule.other_side and (not side or rule.side == set(side)))


@action("for {1}, the messages of {2} are lost with probability {0}")
def lose(sim: Simulation, chance: float, lasting: Time, between: list[str]) -> None:
    if not 0 <= chance <= 1:
        raise InputError(f"a chance is from 0 to 1, not {chance}")
    _spell(sim, between, lasting).loss = float(chance)


@action("for {1}, the messages of {2} take {0} longer")
def delay(sim: Simulation, by: Time, lasting: Time, between: list[str]) -> None:
    _spell(sim, between, lasting).delay = sim.world.scheduler.scale.ticks(by)


@action("for {1}, the messages of {2} are reordered by delays of up to {0}")
def reorder(sim: Simulation, within: Time, lasting: Time, between: list[str]) -> None:
    _spell(sim, between, lasting).jitter = sim.world.scheduler.scale.ticks(within)


@action("{0} keep failing, after {1} and for {2} on average")
def churn(sim: Simulation, targets: list[Target], time_to_fail: Time, time_to_repair: Time) -> None:
    scale = sim.world.scheduler.scale
    means = [scale.seconds(scale.ticks(mean)) for mean in (time_to_fail, time_to_repair)]
    if not all(means):
        raise InputError("the mean times to fail and to repair must be above 0")
    for target in targets:
        _Churner(sim, [target] if isinstance(target, str) else target, means).wait(is_failed=False)


class _Churner:
    """Fails and repairs one component or link. Its own stream keeps it apart from the others."""

    def __init__(self, sim: Simulation, paths: list[str], means: list[float]) -> None:
        self._sim, self._paths, self._means = sim, [sim[path].path for path in paths], means
        self._random = RandomStream(sim.seed, f"/churn/{'/'.join(paths)}")

    def wait(self, is_failed: bool) -> None:
        self._sim.after(self._random.exponential(self._means[is_failed]), self._flip, is_failed)

    def _flip(self, is_failed: bool) -> None:
        if all(path in self._sim for path in self._paths):
            verbs = (crash, startup) if len(self._paths) == 1 else (cut, repair)
            verbs[is_failed](self._sim, *self._paths)
            self.wait(not is_failed)


def _links(sim: Simulation, a: str, b: str) -> list[Any]:
    """Return the cables between two components. Their interfaces notice a cut, unlike a loss."""
    one, other = sim[a], sim[b]
    return list(one.links_to(other)) if hasattr(one, "links_to") else []


def _spell(sim: Simulation, between: list[str], lasting: Time) -> Impairment:
    if len(between) > 2:
        raise InputError(f"between names one or two components, not {len(between)}")
    return _impair(sim, between[:1], between[1:], lasting)


def _impair(
    sim: Simulation, side: list[str], other_side: list[str], lasting: Time | None
) -> Impairment:
    world, scheduler = sim.world, sim.world.scheduler
    for path in side + other_side:
        world.find(path)
    ends = NEVER if lasting is None else scheduler.now + scheduler.scale.ticks(lasting)
    if world.impairments is None:
        world.impairments = Impairments(scheduler, world.seed)
    rule = Impairment(side, other_side, ends)
    world.impairments.add(rule)
    return rule


def _lift(sim: Simulation, is_meant: Callable[[Impairment], bool]) -> None:
    """End the cuts and partitions that are meant. Spells end by themselves."""
    if (impairments := sim.world.impairments) is not None:
        impairments.rules = [
            rule for rule in impairments.rules if rule.ends != NEVER or not is_meant(rule)
        ]
