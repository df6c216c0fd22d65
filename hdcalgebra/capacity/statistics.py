"""The derived moments of a query's dot products, and what damage does to them."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import sympy as sp

from hdcalgebra.capacity.lookup import QUERIES, Question
from hdcalgebra.errors import TooLarge, Undefined, Unsupported
from hdcalgebra.language import Problem
from hdcalgebra.language.problem import SCALAR_KINDS
from hdcalgebra.moments import Derivation, derive

# q is the query, t its target, z an item that is not stored and r another one that is.
_QUANTITIES = {
    "signal": "E(dot({q}, {t}))",
    "signal_variance": "Var(dot({q}, {t}))",
    "noise_variance": "Var(dot({q}, {z}))",
    "query": "E(dot({q}, {q}))",
    "target": "E(dot({t}, {t}))",
    "target_variance": "Var(dot({t}, {t}))",
    "signal_with_target": "Cov(dot({q}, {t}), dot({t}, {t}))",
}
_OF_LENGTH = {
    "query_variance": "Var(dot({q}, {q}))",
    "signal_with_query": "Cov(dot({q}, {t}), dot({q}, {q}))",
    "query_with_target": "Cov(dot({q}, {q}), dot({t}, {t}))",
}
_OF_RIVAL = {"rival_variance": "Var(dot({q}, {r}))"}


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
    def cosine(self) -> tuple[float, float]:
        """The mean and variance of cos(q, t), by the delta method, to order 1/d."""
        q, t, scale = self.query, self.target, (self.query * self.target) ** 0.5
        centre = self.signal / scale
        joint = (self.signal_with_query / q + self.signal_with_target / t) / scale
        own = self.query_variance / q**2 + self.target_variance / t**2
        shared = self.query_with_target / (q * t)
        mean = centre * (1 + 3 * own / 8 + shared / 4) - joint / 2
        variance = self.signal_variance / (q * t) - centre * joint
        return mean, max(variance + centre**2 * (own + 2 * shared) / 4, 0)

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
        a = self.signal / self.target
        along = a**2 * (self.target**2 / self.d + self.target_variance)
        squares = along + (self.query - a * self.signal) * self.target / self.freedom
        # A sign keeps each entry's square. Any other turn makes it that of a stranger.
        after = squares if levels == 2 else self.noise_variance
        spread = kept * self.signal_variance + kept * (1 - kept) * self.signal**2 / self.d
        return replace(
            self,
            signal=kept * self.signal,
            signal_variance=kept**2 * self.signal_variance + (1 - kept**2) * after
            if levels == 2
            else spread + (1 - kept) * after,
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


@dataclass(frozen=True, eq=False)
class Formulas:
    """The derivation of each field of `Statistics`, as far as the budget allowed."""

    problem: Problem
    derivations: Mapping[str, Derivation]

    @property
    def has_length(self) -> bool:
        """Whether the fluctuation of the query's length was derived."""
        return _OF_LENGTH.keys() <= self.derivations.keys()

    @property
    def notes(self) -> tuple[str, ...]:
        """Where the moments themselves are not exact."""
        expanded = not all(found.exact for found in self.derivations.values())
        notes = ["The moments are expansions for large d."] * expanded
        lacking = "The spread of the query's length is past the budget, and is taken to be normal."
        return tuple(notes + [lacking] * (not self.has_length))

    @cached_property
    def _function(self) -> Callable[..., Any]:
        symbols = [sp.Symbol(name) for name in ("d", *self.problem.names(*SCALAR_KINDS))]
        found = self.derivations.values()
        results = [sp.And(*(part.defined for part in found)), *(part.expr for part in found)]
        function: Callable[..., Any] = sp.lambdify(symbols, results, "mpmath", dummify=True)
        return function

    def at(self, d: int, values: Mapping[str, float]) -> Statistics:
        """The numbers at a dimension."""
        try:
            defined, *results = self._function(
                d, *map(values.get, self.problem.names(*SCALAR_KINDS))
            )
            numbers = dict(zip(self.derivations, map(float, results), strict=True))
        except (ArithmeticError, TypeError):
            defined = False
        if not (defined and 1e-100 < numbers["noise_variance"] < 1e100):
            raise Undefined(f"At d = {d} the query is zero, has no value, or is out of range.")
        statistics = Statistics(d, **{"rival_variance": numbers["noise_variance"]} | numbers)
        return statistics if self.has_length else statistics.with_normal_remainder()


@lru_cache(maxsize=128)
def derive_formulas(question: Question) -> Formulas:
    """Derive what the estimate needs."""
    if question.structure == "sequence":
        # The entries of a draw are independent and alike, so a shifted draw is just another draw.
        return derive_formulas(replace(question, query=QUERIES["set"], structure="set"))
    problem, target = question.problem(), question.target_name
    entries = problem.draw_of(target)
    if entries is not None and entries.moment(1) != 0:
        raise Unsupported(
            f"The entries of {question.model} do not have mean zero, so all its vectors resemble "
            "each other, and recall is not estimated. A simulation still measures it."
        )
    stranger = next(f"z{k}" for k in itertools.count() if f"z{k}" not in problem.text)
    names = {"q": problem.text, "t": question.target, "z": stranger, "r": "v[1]"}
    of_target = {name: kind for name, kind in question.let if name == target}
    declared = {
        "q": dict(question.let),
        "t": of_target,
        "z": dict.fromkeys([stranger] * len(of_target), of_target.get(target, "")),
    }

    def derived(quantities: Mapping[str, str]) -> dict[str, Derivation]:
        found = {}
        for name, text in quantities.items():
            let = {
                n: k for key in declared if f"{{{key}}}" in text for n, k in declared[key].items()
            }
            found[name] = derive(text.format(**names), question.model, let)
        return found

    derivations = derived(_QUANTITIES | (_OF_RIVAL if question.structure == "record" else {}))
    try:
        return Formulas(problem, derivations | derived(_OF_LENGTH))
    except TooLarge:
        return Formulas(problem, derivations)
