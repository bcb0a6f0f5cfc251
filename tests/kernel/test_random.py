from collections import Counter

import numpy as np
import pytest
from scipy import stats

import tickwire as tw
from tickwire.kernel.random import RandomStream

DRAWS = 6000


def test_the_generator_gives_the_published_splitmix64_sequence():
    stream = RandomStream(0, "")
    stream.state = 1234567
    assert [stream.bits() % 2**64 for _ in range(5)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]


def draws(name, arguments):
    draw = getattr(RandomStream(1, name), name)
    return [draw(*arguments) for _ in range(DRAWS)]


@pytest.mark.parametrize(
    ("name", "arguments", "law"),
    [
        ("uniform", (2, 5), stats.uniform(2, 3)),
        ("exponential", (3,), stats.expon(scale=3)),
        ("normal", (1, 2), stats.norm(1, 2)),
        ("truncnormal", (1, 2), stats.truncnorm(-0.5, np.inf, 1, 2)),
        ("lognormal", (0.5, 0.7), stats.lognorm(0.7, scale=np.exp(0.5))),
        ("gamma", (0.4, 2), stats.gamma(0.4, scale=2)),
        ("gamma", (3.5, 2), stats.gamma(3.5, scale=2)),
        ("erlang", (3, 6), stats.erlang(3, scale=2)),
        ("beta", (2, 5), stats.beta(2, 5)),
        ("chi_square", (3,), stats.chi2(3)),
        ("student_t", (4,), stats.t(4)),
        ("cauchy", (1, 2), stats.cauchy(1, 2)),
        ("triangular", (1, 2, 5), stats.triang(0.25, 1, 4)),
        ("weibull", (2, 1.5), stats.weibull_min(1.5, scale=2)),
        ("pareto", (2.5, 3, 1), stats.pareto(2.5, -1, 3)),
    ],
)
def test_a_continuous_distribution_follows_its_law(name, arguments, law):
    assert stats.kstest(draws(name, arguments), law.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("name", "arguments", "law"),
    [
        ("randint", (-2, 4), stats.randint(-2, 5)),
        ("bernoulli", (0.3,), stats.bernoulli(0.3)),
        ("geometric", (0.2,), stats.geom(0.2, loc=-1)),
        ("binomial", (10, 0.3), stats.binom(10, 0.3)),
        ("binomial", (5000, 0.7), stats.binom(5000, 0.7)),
        ("negative_binomial", (4, 0.4), stats.nbinom(4, 0.4)),
        ("poisson", (3,), stats.poisson(3)),
        ("poisson", (400,), stats.poisson(400)),
    ],
)
def test_a_discrete_distribution_follows_its_law(name, arguments, law):
    # Spreading each value over its step of the distribution function makes the sample uniform.
    values = np.array(draws(name, arguments), dtype=int)
    spread = law.cdf(values) - np.random.default_rng(1).random(DRAWS) * law.pmf(values)
    assert stats.kstest(spread, "uniform").pvalue > 0.001


def test_every_order_is_equally_likely():
    stream, shuffles, samples = RandomStream(1, ""), Counter(), Counter()
    for _ in range(DRAWS):
        items = [1, 2, 3]
        samples[tuple(stream.sample(items, 2))] += 1
        stream.shuffle(items)
        shuffles[tuple(items)] += 1
    for counts in (shuffles, samples):
        assert len(counts) == 6
        assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_neighbouring_seeds_and_paths_give_unrelated_streams():
    first_draws = [RandomStream(s, f"host[{n}]").random() for s in range(50) for n in range(50)]
    assert stats.kstest(first_draws, "uniform").pvalue > 0.001
    assert abs(np.corrcoef(first_draws[:-1], first_draws[1:])[0, 1]) < 0.07


def test_adding_a_component_changes_no_other_components_draws():
    def draw_of_b(names):
        sim = tw.Simulation(seed=3)
        return {name: sim.add(name, tw.Component()).random.random() for name in names}["b"]

    assert draw_of_b("b") == draw_of_b("abc")


@pytest.mark.parametrize(
    "distribution",
    [tw.exponential("-1s"), tw.uniform(2, 1), tw.normal("1s", "1B"), tw.erlang(1.5, 1)],
)
def test_bad_arguments_of_a_distribution_are_refused_before_the_run(distribution):
    with pytest.raises(tw.InputError):
        tw.Param(unit="s", volatile=True).accept(distribution)
