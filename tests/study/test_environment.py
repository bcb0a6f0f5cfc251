import random
import runpy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import ROOT

import tickwire as tw

pytestmark = pytest.mark.filterwarnings("ignore:.*Not able to test alternative render modes")


class Shop(tw.Component):
    """A customer comes every second and pays a random sum times the price."""

    asks = tw.Param(False)
    customers = price = takings = 0

    def on_start(self):
        self.every(1, self.serve)

    def serve(self):
        self.customers += 1
        self.takings = self.price * self.random.random()
        if self.price == 2:
            self.sim.stop()
        elif self.asks:
            self.sim.pause()


def build(seed, asks=False):
    sim = tw.Simulation(seed=seed)
    sim.add("shop", Shop(asks=asks))
    return sim


def shop(reward=lambda sim: sim["shop"].takings, **options):
    return tw.Environment(
        build,
        observe=lambda sim: np.array([sim["shop"].customers, sim["shop"].takings], np.float32),
        act=lambda sim, price: setattr(sim["shop"], "price", int(price)),
        reward=reward,
        observation_space=gymnasium.spaces.Box(0, 100, (2,)),
        action_space=gymnasium.spaces.Discrete(2),
        **{"until": 6.5, **options},
    )


def episode(environment, seed=1, action=1):
    environment.reset(seed=seed)
    steps = [environment.step(action)]
    while not (steps[-1][2] or steps[-1][3]):
        steps.append(environment.step(action))
    return [(info["time"], *rest) for _, *rest, info in steps]


@pytest.mark.parametrize(
    ("options", "times"),
    [
        ({"every": 2}, [2, 4, 6, 6.5]),
        ({"when": lambda sim: sim["shop"].customers % 2}, [3, 5, 6.5]),
        ({"parameters": {"asks": True}}, [2, 3, 4, 5, 6, 6.5]),
    ],
)
def test_steps_end_at_decisions_and_the_episode_is_truncated_at_its_limit(options, times):
    steps = episode(shop(**options))
    assert [step[0] for step in steps] == times
    assert [step[2:] for step in steps] == [(False, False)] * (len(times) - 1) + [(False, True)]
    check_env(shop(**options))


def test_an_episode_terminates_when_it_is_done_or_the_model_stops():
    environment = shop(every=1, done=lambda sim: sim["shop"].customers == 3)
    assert episode(environment)[-1][::2] == (3, True)
    assert episode(environment, action=2)[-1][::2] == (1, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        environment.step(0)


def test_stepping_changes_nothing_in_the_run_and_the_seed_decides_it():
    environment, plain = shop(every=0.7), build(5)
    plain["shop"].price = 1
    assert episode(environment, seed=5) == episode(shop(every=0.7), seed=5)
    assert environment.model.fingerprint == plain.run(until=6.5).fingerprint
    assert environment.model["shop"].takings == plain["shop"].takings
    assert episode(environment, seed=5) != episode(environment, seed=6)


@pytest.mark.parametrize("processes", [False, True])
def test_vector_environments_step_as_single_ones_with_successive_seeds(processes):
    environment = shop(every=1)
    environment.reset(seed=3)  # an episode under way, whose task cannot be pickled
    vector = environment.vector(2, processes=processes)
    vector.reset(seed=10)
    rewards = vector.step(np.array([1, 1]))[1]
    vector.close()
    assert list(rewards) == [episode(shop(every=1), seed)[0][1] for seed in (10, 11)]


def test_an_episode_has_global_generators_of_its_own_and_leaves_the_agents_alone():
    environment = shop(every=1, reward=lambda sim: random.random() + np.random.random())
    random.seed(99)
    np.random.seed(99)
    for seed in (4, 5):
        python, numpy = random.Random(seed), np.random.RandomState(seed)
        rewards = [step[1] for step in episode(environment, seed)]
        assert rewards == [python.random() + numpy.random() for _ in range(7)]
    assert random.random() == random.Random(99).random()
    assert np.random.random() == np.random.RandomState(99).random()


def test_a_model_that_draws_from_them_only_once_at_first_keeps_its_own_generators():
    def reward(sim):
        return random.random() if sim.now in (1, 1200) else 0

    rewards = [step[1] for step in episode(shop(reward, every=1, until=1200), seed=4)]
    own = random.Random(4)
    assert (rewards[0], rewards[-1]) == (own.random(), own.random())


def test_a_q_learner_beats_a_random_policy_at_congestion_control():
    example = runpy.run_path(str(ROOT / "examples" / "search" / "congestion_env.py"))
    environment, mean_reward = example["environment"](), example["mean_reward"]
    check_env(environment)
    environment.action_space.seed(1)
    chance = mean_reward(environment, lambda _: environment.action_space.sample())
    assert mean_reward(environment, example["learn"](environment, 100)) > chance + 0.2
