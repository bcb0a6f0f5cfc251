"""Random streams on SplitMix64 (Steele, Lea and Flood, 2014), with the usual distributions."""

import math
from collections.abc import Iterable, MutableSequence, Sequence
from hashlib import blake2b
from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.constructible import Constructible
from tickwire.kernel.errors import InputError

_LOW_63_BITS: Final = 2**63 - 1
_SIGN_BIT: Final = -(2**63)
_GOLDEN_GAMMA: Final = 0x9E3779B97F4A7C15 - 2**64
_MIX_1: Final = 0xBF58476D1CE4E5B9 - 2**64
_MIX_2: Final = 0x94D049BB133111EB - 2**64
_EPSILON: Final = 1.0 / 9007199254740992.0  # 2**-53
_MAX_REDRAWS: Final = 1_000_000


def _wrap(number: i64) -> i64:
    """Keep the low 64 bits, signed. Compiled arithmetic has done so already."""
    return (number & _LOW_63_BITS) + ((number >> 63) & 1) * _SIGN_BIT


def _refuse(need: str, *given: float) -> InputError:
    return InputError(f"{need}, not {', '.join([f'{value:g}' for value in given])}")


@mypyc_attr(serializable=True)
class RandomStream(Constructible):
    """A stream that depends on a seed and a path, and on nothing else."""

    def __init__(self, seed: int, path: str) -> None:
        digest = blake2b(f"{seed}/{path}".encode(), digest_size=8).digest()
        self.state: i64 = int.from_bytes(digest, "little", signed=True)
        self.first_state: i64 = self.state

    def bits(self) -> i64:
        """Return the generator's next 64 bits, as a signed number."""
        z = self.state = _wrap(self.state + _GOLDEN_GAMMA)
        z = _wrap((z ^ ((z >> 30) & (2**34 - 1))) * _MIX_1)
        z = _wrap((z ^ ((z >> 27) & (2**37 - 1))) * _MIX_2)
        return z ^ ((z >> 31) & (2**33 - 1))

    def random(self) -> float:
        """Draw from [0, 1)."""
        return float((self.bits() >> 11) & (2**53 - 1)) * _EPSILON

    def below(self, count: i64) -> i64:
        """Draw a whole number from 0 to `count` - 1, without bias."""
        if count <= 0:
            raise _refuse("there must be something to choose from", float(count))
        while True:
            bits = self.bits() & _LOW_63_BITS
            choice = bits % count
            if bits - choice <= _LOW_63_BITS - count + 1:
                return choice

    def randint(self, low: i64, high: i64) -> i64:
        """Draw a whole number from `low` to `high`, both included."""
        if low > high:
            raise _refuse("randint needs low <= high", float(low), float(high))
        return low + self.below(int(high) - int(low) + 1)

    def choice[T](self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.below(last + 1)
            items[last], items[other] = items[other], items[last]

    def sample[T](self, items: Iterable[T], count: i64) -> list[T]:
        """Draw `count` of the items without replacement."""
        pool = list(items)
        if not 0 <= count <= len(pool):
            raise _refuse(f"a sample of {len(pool)} items has 0 to {len(pool)}", float(count))
        for first in range(count):
            other = first + self.below(len(pool) - first)
            pool[first], pool[other] = pool[other], pool[first]
        return pool[:count]

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        if not low <= high:
            raise _refuse("uniform needs low <= high", low, high)
        return low + (high - low) * self.random()

    def exponential(self, mean: float) -> float:
        if not mean >= 0.0:
            raise _refuse("exponential needs a mean of 0 or more", mean)
        return 0.0 - mean * math.log(1.0 - self.random())

    def normal(self, mean: float = 0.0, stddev: float = 1.0) -> float:
        if not stddev >= 0.0:
            raise _refuse("normal needs a standard deviation of 0 or more", stddev)
        radius = math.sqrt(self.exponential(2.0))
        return mean + stddev * radius * math.cos(2.0 * math.pi * self.random())

    def truncnormal(self, mean: float, stddev: float) -> float:
        """Draw from a normal distribution until the value is not negative."""
        for _ in range(_MAX_REDRAWS):
            value = self.normal(mean, stddev)
            if value >= 0.0:
                return value
        raise _refuse("truncnormal needs a fair chance of a value above 0", mean, stddev)

    def lognormal(self, mu: float, sigma: float) -> float:
        return math.exp(self.normal(mu, sigma))

    def gamma(self, shape: float, scale: float) -> float:
        """Draw by Marsaglia and Tsang's method."""
        if not (shape > 0.0 and scale > 0.0):
            raise _refuse("gamma needs a shape and a scale above 0", shape, scale)
        if shape < 1.0:
            return self.gamma(shape + 1.0, scale) * math.pow(1.0 - self.random(), 1.0 / shape)
        d = shape - 1.0 / 3.0
        while True:
            x = self.normal()
            root = 1.0 + x / math.sqrt(9.0 * d)
            v = root * root * root
            if v > 0.0 and -self.exponential(1.0) < x * x / 2.0 + d - d * v + d * math.log(v):
                return d * v * scale

    def erlang(self, stages: float, mean: float) -> float:
        if not stages >= 1.0:
            raise _refuse("erlang needs one stage or more", stages)
        return self.gamma(stages, mean / stages)

    def beta(self, alpha: float, beta: float) -> float:
        first = self.gamma(alpha, 1.0)
        return first / (first + self.gamma(beta, 1.0))

    def chi_square(self, degrees: float) -> float:
        return self.gamma(degrees / 2.0, 2.0)

    def student_t(self, degrees: float) -> float:
        return self.normal() / math.sqrt(self.chi_square(degrees) / degrees)

    def cauchy(self, location: float, scale: float) -> float:
        if not scale > 0.0:
            raise _refuse("cauchy needs a scale above 0", scale)
        return location + scale * math.tan(math.pi * self.random())

    def triangular(self, low: float, mode: float, high: float) -> float:
        if not (low <= mode <= high and low < high):
            raise _refuse("triangular needs low <= mode <= high and low < high", low, mode, high)
        area = self.random() * (high - low)
        if area < mode - low:
            return low + math.sqrt(area * (mode - low))
        return high - math.sqrt((high - low - area) * (high - mode))

    def weibull(self, scale: float, shape: float) -> float:
        if not (scale > 0.0 and shape > 0.0):
            raise _refuse("weibull needs a scale and a shape above 0", scale, shape)
        return scale * math.pow(self.exponential(1.0), 1.0 / shape)

    def pareto(self, shape: float, scale: float, shift: float = 0.0) -> float:
        """Draw from a Pareto distribution that starts at `scale` - `shift`."""
        if not shape > 0.0:
            raise _refuse("pareto needs a shape above 0", shape)
        return scale * math.exp(self.exponential(1.0) / shape) - shift

    def bernoulli(self, probability: float) -> bool:
        if not 0.0 <= probability <= 1.0:
            raise _refuse("a probability is from 0 to 1", probability)
        return self.random() < probability

    def geometric(self, probability: float) -> int:
        """Count the failures before the first success."""
        if not 0.0 < probability <= 1.0:
            raise _refuse("geometric needs a probability above 0 and up to 1", probability)
        if probability == 1.0:
            return 0
        return int(self.exponential(1.0) / -math.log1p(-probability))

    def binomial(self, trials: i64, probability: float) -> i64:
        if trials < 0:
            raise _refuse("binomial needs 0 trials or more", float(trials))
        successes: i64 = 0
        # The median of the trials' uniform draws settles half of them at once.
        while trials > 32 and 0.0 < probability < 1.0:
            half = trials // 2
            median = self.beta(float(half + 1), float(trials - half))
            if median < probability:
                successes += half + 1
                trials, probability = trials - half - 1, (probability - median) / (1.0 - median)
            else:
                trials, probability = half, probability / median
        for _ in range(trials):
            successes += i64(self.bernoulli(probability))
        return successes

    def negative_binomial(self, successes: i64, probability: float) -> i64:
        """Count the failures before the given number of successes."""
        if not 0.0 < probability <= 1.0:
            raise _refuse("negative_binomial needs a probability above 0 and up to 1", probability)
        return self.poisson(self.gamma(float(successes), 1.0) * (1.0 - probability) / probability)

    def poisson(self, mean: float) -> i64:
        if not 0.0 <= mean < 1e18:
            raise _refuse("poisson needs a mean from 0 to below 1e18", mean)
        count: i64 = 0
        # The time of the n-th arrival of a unit-rate process settles n arrivals at once.
        while mean > 32.0:
            arrivals = i64(mean * 0.875)
            time = self.gamma(float(arrivals), 1.0)
            if time > mean:
                return count + self.binomial(arrivals - 1, mean / time)
            count, mean = count + arrivals, mean - time
        time = self.exponential(1.0)
        while time < mean:
            count, time = count + 1, time + self.exponential(1.0)
        return count
