"""Any model as a Gymnasium environment."""

import math
import pickle
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from copy import deepcopy
from functools import partial
from typing import Any

from tickwire.kernel.errors import InputError
from tickwire.kernel.time import NEVER
from tickwire.simulation.simulation import Simulation, Time
from tickwire.study.model_file import call_build, check_call, simulation_of
from tickwire.study.packing import pack, unpack

try:
    import gymnasium
except ModuleNotFoundError as error:
    error.add_note("Environments need tickwire's extra `gym`.")
    raise

_AT_DECISION = ("paused", "condition met")
# Giving an episode its own state of the global generators takes several times as long as a step.
# So it ends if this many first steps draw nothing from them.
_QUIET_STEPS = 1000


class Environment(gymnasium.Env[Any, Any]):
    """Each episode is a fresh `build(seed, **parameters)`, run in this process.

    A step calls `act(model, action)`, runs to the next decision, and calls `observe(model)` and
    `reward(model)`. Decisions come `every` so much time, or `when(model)` is true after an event,
    or else whenever the model calls `pause()`. An episode is truncated at `until`. It terminates
    when `done(model)` is true, the model calls `stop()`, or nothing is left to wait for.
    """

    def __init__(
        self,
        build: Callable[..., Any],
        *,
        observe: Callable[[Any], Any],
        act: Callable[[Any, Any], object],
        reward: Callable[[Any], float],
        observation_space: gymnasium.Space[Any],
        action_space: gymnasium.Space[Any],
        every: Time | None = None,
        when: Callable[[Any], object] | None = None,
        until: Time | None = None,
        done: Callable[[Any], object] | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> None:
        if every is not None and when is not None:
            raise InputError("decisions come either `every` so often or `when` something holds")
        self._parameters = dict(parameters or {})
        check_call(build, self._parameters)
        self.observation_space, self.action_space = observation_space, action_space
        self._build, self._observe, self._act, self._reward = build, observe, act, reward
        self._every, self._when, self._until, self._done = every, when, until, done
        self.model: Any = None
        """The model of the present episode."""
        self._sim: Simulation
        self._period = self._end = 0
        self._quiet_steps_left: float = _QUIET_STEPS
        self._is_over = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode. `options` are further parameters of `build`."""
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**62)) if seed is None else seed
        self.model = call_build(self._build, seed, self._parameters | (options or {}))
        sim = self._sim = simulation_of(self.model)
        sim.resettable = bool(sim.resettable)  # each episode is built afresh
        scale = sim.world.scheduler.scale
        if self._until is not None:
            sim.time_limit = self._until
        self._end = NEVER if sim.time_limit is None else scale.ticks(sim.time_limit)
        sim.initialize()
        if self._every is not None:
            self._period = scale.ticks(self._every)
            if not self._period:
                raise InputError(f"every must be above 0, not {self._every!r}")
        elif not sim.is_paused and self._run_to_decision() not in _AT_DECISION:
            raise InputError("the model ended before its first decision")
        self._is_over = False
        with sim.global_generators:
            return self._observe(self.model), {"seed": seed}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._is_over:
            raise gymnasium.error.ResetNeeded("call reset() to start an episode")
        if not self._quiet_steps_left:
            self._sim.global_generators = nullcontext()
            return self._step(action)
        generators = self._sim.global_generators
        before = pickle.dumps(generators)
        with generators:
            answer = self._step(action)
        has_drawn = pickle.dumps(generators) != before
        self._quiet_steps_left = math.inf if has_drawn else self._quiet_steps_left - 1
        return answer

    def _step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        model, sim = self.model, self._sim
        self._act(model, action)
        reason = self._run_to_decision()
        if reason in _AT_DECISION:
            truncated = terminated = False
        elif reason == "time limit reached" or (reason == "no events left" and self._period):
            truncated, terminated = sim.world.scheduler.now >= self._end, False
        else:
            truncated, terminated = False, True
        observation, reward = self._observe(model), float(self._reward(model))
        terminated = terminated or bool(self._done and self._done(model))
        self._is_over = terminated or truncated
        return observation, reward, terminated, truncated, {"time": sim.now}

    def vector(
        self, count: int, *, processes: bool = False
    ) -> gymnasium.vector.VectorEnv[Any, Any, Any]:
        """Return `count` such environments that step together, each in a process if wanted."""
        if not processes:
            return gymnasium.vector.SyncVectorEnv([partial(_unused_twin, self)] * count)
        packed = pack(_unused_twin(self))
        return gymnasium.vector.AsyncVectorEnv([partial(unpack, packed)] * count)

    def _run_to_decision(self) -> str:
        sim = self._sim
        sim.resume()
        if self._period:
            scheduler = sim.world.scheduler
            tick = min(scheduler.now + self._period, self._end)
            reason = sim.advance(scheduler.scale.seconds(tick) if tick < self._end else None)
        elif self._when is None:
            reason = sim.advance()
        else:
            when, model, first = self._when, self.model, sim.event_count
            reason = sim.advance(lambda: sim.event_count > first and when(model))
        if reason == "interrupted":
            raise KeyboardInterrupt
        return reason


def _unused_twin(environment: Environment) -> Environment:
    twin = object.__new__(type(environment))
    left_out = ("model", "_sim", "_np_random", "_np_random_seed")
    vars(twin).update(
        {key: value for key, value in vars(environment).items() if key not in left_out}
    )
    twin.observation_space = deepcopy(environment.observation_space)
    twin.action_space = deepcopy(environment.action_space)
    twin.model, twin._is_over = None, True
    return twin
