"""The distributions of the cosine with the target and with each rival."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from hdcalgebra.capacity.statistics import Cosine, Statistics

Array = Any
_REACH = 10  # standard deviations that are summed over, on each side
_STEPS = np.linspace(-_REACH, _REACH, 301)
_NORMAL = special.softmax(-(_STEPS**2) / 2)
_ALMOST_ONE = 1 - 1e-12
_TINY = 1e-300
_MOST_COUNTED = 20_000  # beyond it, ties are too rare to matter


@dataclass(frozen=True)
class Matches:
    """The cosine of two vectors with 2 or 3 levels, whose entries match independently."""

    d: int
    levels: int
    chance: float

    def cosine(self, matches: Array) -> Array:
        """The cosine when that many entries match."""
        return (self.levels * matches / self.d - 1) / (self.levels - 1)

    def needed(self, cosine: Array) -> Array:
        """The fewest matches that reach a cosine."""
        return np.ceil(self.d * (cosine * (self.levels - 1) + 1) / self.levels - 1e-6)

    def at_least(self, cosine: Array) -> Array:
        """The chance of reaching a cosine."""
        fewer = np.clip(self.needed(cosine) - 1, -1, self.d).astype(int)
        return special.bdtrc(fewer, self.d, self.chance)

    def beaten(self, cosine: Array, count: int) -> Array:
        """The chance that a cosine wins against `count` such scores, with a tie drawn by lot."""
        reach, above = self.at_least(cosine), self.at_least(self.cosine(self.needed(cosine) + 1))
        tie = np.clip((reach - above) / np.maximum(1 - above, _TINY), _TINY, 1)
        lot = -np.expm1(special.xlog1py(count + 1.0, -tie)) / ((count + 1) * tie)
        return np.exp(special.xlog1py(count, -above)) * lot

    def outcomes(self) -> tuple[Array, Array]:
        """The cosines that are not out of reach, and their chances."""
        d, p = self.d, self.chance
        reach = _REACH * (math.sqrt(d * p * (1 - p)) + 1)
        k = np.arange(max(int(d * p - reach), 0), min(int(d * p + reach), d) + 1)
        ways = -special.betaln(k + 1, d - k + 1)
        chances = special.softmax(ways + special.xlogy(k, p) + special.xlog1py(d - k, -p))
        return self.cosine(k), chances


@dataclass(frozen=True)
class Correlation:
    """A cosine whose Fisher transform, `atanh`, is normal."""

    centre: float
    spread: float

    @classmethod
    def of(cls, cosine: Cosine) -> "Correlation":
        """The one that matches to order 1/d. The bias is held within the spread at tiny d."""
        if abs(cosine.centre) >= _ALMOST_ONE:
            return cls(math.copysign(math.inf, cosine.centre), 1)
        slope = 1 / (1 - cosine.centre**2)
        spread = max(slope * math.sqrt(cosine.variance), 1e-12)
        bias = slope * cosine.bias + cosine.centre * spread**2
        return cls(math.atanh(cosine.centre) + min(max(bias, -spread / 2), spread / 2), spread)

    def at_least(self, cosine: Array) -> Array:
        """The chance of reaching a cosine."""
        transformed = np.arctanh(np.clip(cosine, -_ALMOST_ONE, _ALMOST_ONE))
        return special.ndtr((self.centre - transformed) / self.spread) * (cosine <= 1)

    def outcomes(self) -> tuple[Array, Array]:
        """Cosines and weights for an average."""
        return np.tanh(self.centre + self.spread * _STEPS), _NORMAL


@dataclass(frozen=True)
class Chance:
    """The cosine with an unrelated vector: a symmetric beta law of given variance and kurtosis.

    For a direction that is uniform on the sphere, that is exact. `identical` is the chance that
    the cosine is 1.
    """

    variance: float
    shape: float
    identical: float

    def at_least(self, cosine: Array) -> Array:
        """The chance of reaching a cosine."""
        width = math.sqrt((2 * self.shape + 1) * self.variance)
        squared = np.minimum((cosine / width) ** 2, 1)
        tail = special.betainc(self.shape, 0.5, 1 - squared) / 2
        tail = np.where(cosine < 0, 1 - tail, tail)
        return np.where(cosine > 1 - 1e-9, self.identical, np.maximum(tail, self.identical))

    def beaten(self, cosine: Array, count: int) -> Array:
        """The chance that a cosine wins against `count` such scores."""
        return np.exp(special.xlog1py(count, -self.at_least(cosine)))


@dataclass(frozen=True)
class Scores:
    """The cosine with the target, and with each kind of rival with the number of those."""

    target: Matches | Correlation
    rivals: tuple[tuple[Matches | Chance, int], ...]

    def false_alarm(self, cosine: Array) -> Array:
        """The chance that some rival reaches a cosine."""
        quiet = sum(special.xlog1py(count, -law.at_least(cosine)) for law, count in self.rivals)
        return -np.expm1(quiet)

    def recall(self) -> float:
        """The chance that the target wins."""
        cosines, chances = self.target.outcomes()
        wins = math.prod(law.beaten(cosines, count) for law, count in self.rivals if count)
        # At a tiny d the continuous laws miss the ties. A query with any signal beats a guess.
        guess = 1 / (1 + sum(count for _, count in self.rivals))
        least = guess if chances @ cosines > 0 else 0.0
        return min(max(1 - float(np.sum(chances * (1 - wins))), least), 1.0)


def scores_of(statistics: Statistics, levels: int | None, strangers: int, stored: int) -> Scores:
    """The laws that match the statistics. `levels` counts the values of an item's entries."""
    d, cosine, freedom = statistics.d, statistics.cosine, statistics.freedom
    # How far each squared length varies more than a normal vector's: -1 if it is constant.
    of_query = freedom * statistics.query_variance / (2 * statistics.query**2) - 1
    of_item = freedom * statistics.target_variance / (2 * statistics.target**2) - 1
    if levels in (2, 3) and math.isclose(of_query, -1) and d <= _MOST_COUNTED:
        chance = min(max((cosine.centre * (levels - 1) + 1) / levels, 0), 1)
        if cosine.variance <= (levels / (levels - 1)) ** 2 * chance * (1 - chance) / d + 1e-12:
            unrelated = Matches(d, levels, 1 / levels)
            return Scores(Matches(d, levels, chance), ((unrelated, strangers + stored),))
    # To order 1/d, the excess kurtosis of the cosine is -6/freedom, as on a sphere, plus a term
    # for entries that are not normal on either side. It is kept where it lengthens the tail.
    lightness = 6 - (4 if freedom <= d else 3) * max(of_query * of_item, 0)
    shape = max(3 * freedom / max(lightness, 1e-3) - 1 / 2, 1e-9)
    identical = float(levels) ** -d if levels else 0
    stored_variance = statistics.rival_variance / statistics.noise_variance / freedom
    laws = Chance(1 / freedom, shape, identical), Chance(stored_variance, shape, identical)
    return Scores(Correlation.of(cosine), tuple(zip(laws, (strangers, stored), strict=True)))
