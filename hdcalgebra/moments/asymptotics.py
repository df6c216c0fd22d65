"""Large-d expansions and limits of quantities that hold the norm of a composite.

Each random polynomial is its exact mean plus a noise. A squared norm settles near its mean as d
grows, so its powers have a binomial series, whose terms the exact engine averages.
"""

import math
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import sympy as sp

from hdcalgebra.errors import Undefined, Unsupported
from hdcalgebra.language import Node, show, unfold, walk
from hdcalgebra.language.nodes import STATISTICS
from hdcalgebra.models import d, m
from hdcalgebra.moments import norms
from hdcalgebra.moments.counting import closed
from hdcalgebra.moments.draws import SIGNUM
from hdcalgebra.moments.expansion import Expander
from hdcalgebra.moments.expectation import Averager
from hdcalgebra.moments.formulas import tidy
from hdcalgebra.moments.monomials import Factor
from hdcalgebra.moments.narration import Narrator
from hdcalgebra.moments.polynomials import ONE, Polynomial
from hdcalgebra.moments.series import NOTHING, Arithmetic, Series, Size, eventually, monomial

_DEPTH = Fraction(3, 2)  # in powers of d: through the cubes of noises


class Diverges(Undefined):
    """A limit that is infinite. `value` is oo or -oo."""

    def __init__(self, argument: Node, value: sp.Expr) -> None:
        super().__init__(f"{show(argument)[:200]} has no finite limit: it tends to {value}.")
        self.argument, self.value = argument, value


class Noise(NamedTuple):
    centred: Polynomial
    size: Fraction  # its standard deviation is O(m**size)
    is_whole: bool


class Asymptotics:
    """`formal` says that some quotient was expanded whose moments may not exist."""

    def __init__(self, expander: Expander, averager: Averager, narrator: Narrator) -> None:
        self.expander, self.averager, self.narrator = expander, averager, narrator
        self.ring, self.domain = expander.ring, expander.domain
        self.series = Arithmetic(self.ring, _DEPTH * expander.model.shape.count(m))
        self.noises: list[Noise] = []
        self.parts: list[tuple[Polynomial, Series]] = []
        self.moments: dict[tuple[int, ...], Series] = {}
        self.known: dict[Node | Factor, Series] = {}
        self.formal = False

    def expansion(self, term: Node) -> Series:
        if term not in self.known:
            self.known[term] = self._expansion(term)
        return self.known[term]

    def _expansion(self, term: Node) -> Series:
        series, args = self.series, term.args
        outside = norms.is_fixed(term) and any(part.op in STATISTICS for part in walk(term))
        split = outside or not term.is_vector
        match term.op:
            case "E" | "Var" | "Cov":
                return self.statistic(term)
            case "plus" | "add" | "fill" if split:
                return series.add(*map(self.expansion, args))
            case "times" | "scale" if split:
                return reduce(series.times, map(self.expansion, args))
            case "cos":
                return self.expansion(unfold(term, self.expander.problem))
            case "root":
                return series.power(self.expansion(args[0]), sp.S.Half)
            case "raise" if args[0].op != "norm":
                exponent = self.expander.scalar(args[1])
                if norms.is_fixed(args[0]) or (exponent.is_Integer and exponent >= 0):
                    return series.power(self.expansion(args[0]), exponent)
        return self.polynomial(self.expander.expand(term))

    def polynomial(self, polynomial: Polynomial) -> Series:
        series, terms = self.series, []
        for lengths, part in norms.by_norms(polynomial).items():
            powers = map(self.norm, lengths.factors)
            terms.append(reduce(series.times, powers, self.mean_and_noise(part)))
        return series.add(*terms)

    def norm(self, factor: Factor) -> Series:
        if factor not in self.known:
            square = self.polynomial(self.ring.arguments[factor.atom])
            self.known[factor] = self.series.power(square, sp.Rational(factor.power))
        return self.known[factor]

    def exact(self, polynomial: Polynomial) -> Series:
        return self.series.reduced(self.series.of(closed(self.ring, polynomial)))

    def mean_and_noise(self, part: Polynomial) -> Series:
        ring, series = self.ring, self.series
        if not ring.variables(*part):
            return self.exact(part)
        for known, result in self.parts:
            if known == part:
                return result
        mean = self.averager.mean(part)
        centred, result = ring.add(part, ring.scale(-1, mean)), self.exact(mean)
        conjugate = ring.conjugate(centred)
        conjugate = centred if conjugate == centred else conjugate
        variance = self.averager.mean(centred, conjugate)
        spread = self.exact(variance)
        self.narrator.concentration(part, mean, variance)
        if spread.size != NOTHING:
            size, number = Fraction(spread.size) / 2, len(self.noises)
            self.noises.append(Noise(centred, size, self.is_whole(centred)))
            if conjugate is centred:
                self.moments[number, number] = spread
            result = series.add(result, monomial(sp.S.One, size, (number,)))
        self.parts.append((part, result))
        return result

    def statistic(self, term: Node) -> Series:
        series, mark = self.series, self.narrator.mark()
        try:
            return self.exact(self.expander.expand(term))
        except Unsupported:
            if not norms.holds_norm(term):
                raise
            self.narrator.forget(mark)
        self.formal |= not norms.is_tame(term)
        self.narrator.expansion(term)
        if term.op == "E":
            return series.reduced(self.mean(self.expansion(term.args[0])))
        a = b = self.expansion(term.args[0]).noise
        if term.is_vector:
            b = self.polynomial(self.ring.conjugate(self.expander.expand(term.args[-1]))).noise
        elif term.op == "Cov":
            b = self.expansion(term.args[1]).noise
        means = series.times(monomial(sp.S.NegativeOne), series.times(self.mean(a), self.mean(b)))
        return series.reduced(series.add(self.mean(series.times(a, b)), means))

    def mean(self, a: Series) -> Series:
        """The mean, exact in pairs of noises and in the leading terms, and bounded in the rest."""
        scaled = {key: key[0] - sum(self.noises[k].size for k in key[1]) for key in a.terms}
        bounds = {key: scaled[key] + self.bound(key[1]) for key in a.terms if len(key[1]) != 1}
        skipped = {key for key in bounds if len(key[1]) > 2 and key[0] < a.size}
        error = max([a.error, *(bounds[key] for key in skipped)])
        parts = [
            self.series.times(monomial(a.terms[key], scaled[key]), self.moment(key[1]))
            for key, bound in bounds.items()
            if key not in skipped and bound > error
        ]
        return self.series.add(Series(error=error), *parts)

    def moment(self, noises: tuple[int, ...]) -> Series:
        if noises not in self.moments:
            factors = [ONE, *(self.noises[k].centred for k in noises)]
            others = reduce(self.ring.times, factors[:-1], ONE)
            self.moments[noises] = self.exact(self.averager.mean(others, factors[-1]))
        return self.moments[noises]

    def bound(self, noises: tuple[int, ...]) -> Size:
        """A power of m that bounds the mean of a product of noises, by Hölder's inequality.

        Where that mean can hold only whole powers of m, the bound is rounded down.
        """
        size = sum((self.noises[k].size for k in noises), Fraction(0))
        return math.floor(size) if all(self.noises[k].is_whole for k in noises) else size

    def is_whole(self, polynomial: Polynomial) -> bool:
        """Whether the polynomial and its entries' moments hold only whole powers of m."""
        model = self.expander.model
        moments = [model.draw.moment(p).xreplace({d: m}) for p in (1, 2, 3)]
        powers = {p for c in {*moments, *polynomial.values()} for p in c.atoms(sp.Pow)}
        atoms = {factor.atom for monomial in polynomial for factor in monomial.factors}
        roots = any(p.has(m) and not p.exp.is_Integer for p in powers)
        return not (roots or any(SIGNUM in a.kind or a.role == "weight" for a in atoms))

    def limit(self, term: Node) -> sp.Expr:
        """The limit for fixed values of the other symbols. A random term's is in probability."""
        if self.expander.problem.names("gaussian"):
            raise Unsupported("The means and variances of a gaussian vector do not follow d.")
        series = self.expansion(term)
        settled = {key: eventually(c) for key, c in series.terms.items()}
        series = self.series.reduced(Series(settled, series.error))
        self.series.assumed[:] = map(eventually, self.series.assumed)
        if any(needed.has(m) for needed in self.series.assumed):
            raise Unsupported("No limit is found: a divisor has different sizes at different d.")
        top = {key: c for key, c in series.terms.items() if key[0] == series.size >= 0}
        value, text = tidy(series.terms.get((Fraction(0), ()), sp.S.Zero)), show(term)[:200]
        if any(noises for _, noises in top) or (series.size == 0 and series.noise.size >= 0):
            raise Unsupported(f"{text} stays random as d grows. Ask for the limit of its E or Var.")
        lead = next(iter(top.values()), sp.S.Zero)
        if series.size > 0 and (lead.is_positive or lead.is_negative):
            raise Diverges(term, sp.oo if lead.is_positive else -sp.oo)
        moving = (m, *self.domain.entries) if self.ring.axes[1:] else (m,)
        if series.size > 0 or series.error >= 0 or value.has(*moving):
            raise Unsupported(
                f"No limit is found for {text}. At large d it is {self.narrator.series(series)}."
            )
        self.narrator.limit(term, series, value)
        return value
