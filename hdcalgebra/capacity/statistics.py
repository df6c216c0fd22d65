"""The moments of a query's dot products as numbers, and what damage does to them."""

from dataclasses import dataclass, replace
from typing import NamedTuple


class Cosine(NamedTuple):
    """A cosine's limit, and its bias and variance to order 1/d."""

    centre: float
    bias: float
    variance: float


@dataclass(frozen=True)
class Statistics:
    """Means, variances and covariances of dot(q, t), dot(q, q) and dot(t, t), as numbers.

    Those three are the `signal` and the squared lengths of `query` and `target`. `noise_variance`
    is that of the dot product with a stranger, and `rival_variance` with another stored item.
    """

    d: int
    signal: float
    signal_variance: float
    noise_variance: float
    rival_variance: float
    query: float
    target: float
    target_variance: float
    signal_with_target: float
    query_variance: float = 0
    signal_with_query: float = 0
    query_with_target: float = 0

    @property
    def freedom(self) -> float:
        """The number of real coordinates: d, or 2 d for complex entries."""
        return round(self.query * self.target / self.noise_variance / self.d, 9) * self.d

    @property
    def cosine(self) -> Cosine:
        """cos(q, t) by the delta method."""
        q, t, scale = self.query, self.target, (self.query * self.target) ** 0.5
        centre = self.signal / scale
        joint = (self.signal_with_query / q + self.signal_with_target / t) / scale
        own = self.query_variance / q**2 + self.target_variance / t**2
        shared = self.query_with_target / (q * t)
        bias = centre * (3 * own / 8 + shared / 4) - joint / 2
        variance = self.signal_variance / (q * t) - centre * joint
        return Cosine(centre, bias, max(variance + centre**2 * (own + 2 * shared) / 4, 0))

    def with_normal_remainder(self) -> "Statistics":
        """The moments of the query's length, if what is not target in it is independent noise."""
        a, joint, own = self.signal / self.target, self.signal_with_target, self.target_variance
        with_signal, with_target = (
            2 * a * self.signal_variance - a**2 * joint,
            2 * a * joint - a**2 * own,
        )
        of_remainder = 2 * (self.query - a * self.signal) ** 2 / self.freedom
        return replace(
            self,
            signal_with_query=with_signal,
            query_with_target=with_target,
            query_variance=2 * a * with_signal - a**2 * with_target + of_remainder,
        )

    def repeated(self, times: float) -> "Statistics":
        """Each further copy of an item adds to its score the variance that one copy does."""
        extra = (times - 1) * (self.rival_variance - self.noise_variance)
        return replace(
            self,
            signal_variance=self.signal_variance + extra,
            rival_variance=self.rival_variance + extra,
        )

    def flipped(self, chance: float, levels: int) -> "Statistics":
        """After each entry moves, with this chance, to another of `levels` phases."""
        kept = 1 - chance * levels / (levels - 1)
        if levels == 2:  # the sum of the entries' squared products, which a sign keeps
            a = self.signal / self.target
            along = a**2 * (self.target**2 / self.d + self.target_variance)
            before = after = along + (self.query - a * self.signal) * self.target / self.freedom
        else:
            before = self.signal_variance + self.signal**2 / self.d
            after = kept * before + (1 - kept) * self.noise_variance
        return replace(
            self,
            signal=kept * self.signal,
            signal_variance=kept**2 * (self.signal_variance - before) + after,
            rival_variance=kept**2 * self.rival_variance + (1 - kept**2) * self.noise_variance,
            signal_with_query=kept * self.signal_with_query,
            signal_with_target=kept * self.signal_with_target,
        )

    def with_noise(self, ratio: float) -> "Statistics":
        """After normal noise whose length is `ratio` times the query's."""
        each = ratio**2 * self.query / self.freedom
        return replace(
            self,
            query=self.query * (1 + ratio**2),
            signal_variance=self.signal_variance + each * self.target,
            noise_variance=self.noise_variance + each * self.target,
            rival_variance=self.rival_variance + each * self.target,
            query_variance=self.query_variance + 2 * each * self.query * (2 + ratio**2),
            signal_with_query=self.signal_with_query + 2 * each * self.signal,
        )
