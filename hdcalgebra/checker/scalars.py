"""Signs, quotients and roots of scalars. The atom ("abs", q) is |q|, to any rational power."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from hdcalgebra.checker.polynomials import (
    ONE,
    ZERO,
    Budget,
    Monomial,
    NotProved,
    Number,
    Poly,
    Polynomials,
    atoms_of,
    require,
    size_of,
)
from hdcalgebra.errors import Undefined

Factors = list[tuple[Poly, Number]]


class MaybeUndefined(NotProved):
    """A term that must be shown to have a value may have none."""


def primitive(p: Poly) -> tuple[Fraction, Poly]:
    """`p` as a positive number times a polynomial with coprime integer coefficients."""
    top = math.gcd(*(c.numerator for c in p.values())) or 1
    scale = Fraction(top, math.lcm(*(c.denominator for c in p.values())))
    return scale, p if scale == 1 else p * (1 / scale)


class Scalars(Polynomials):
    """Both sides of a claim are taken to be defined, so a divisor is known not to be zero."""

    def __init__(self, hints: Callable[[Any, str, Any], Any], budget: Budget) -> None:
        super().__init__(hints, budget)
        self.bounds: dict[tuple[int, int], Number] = {}  # (atom, s): s * atom is at least this
        self.not_negative: set[Poly] = set()
        self.not_zero: set[Poly] = set()
        self.may_presume = True

    def conjugate(self, p: Poly) -> Poly:
        raise NotImplementedError

    def presume(self, known: bool) -> None:
        """Go on as if a term is defined, unless that has to be shown."""
        if not (known or self.may_presume):
            raise MaybeUndefined("a term may be undefined where it is needed")

    def bound(self, atom: int, side: int = 1) -> Number | None:
        return self.bounds.get((atom, side), self.atoms[atom].least if side > 0 else None)

    def is_bipolar(self, monomial: Monomial) -> bool:
        return all(self.atoms[atom].period == 2 for atom, _ in monomial)

    def least(self, p: Poly) -> Number | float:
        """A lower bound for a real polynomial, from the bounds on its atoms."""
        result: Number = 0
        for monomial, c in p.items():
            lows = [self.bound(atom, 1 if c > 0 else -1) for atom, _ in monomial]
            if len(monomial) == 1 and monomial[0][1] == 1 and lows[0] is not None:
                result += size_of(c) * lows[0]
                continue
            if monomial and self.is_bipolar(monomial):
                result -= size_of(c)
                continue
            floor: Number = c
            for (atom, e), low in zip(monomial, lows, strict=True):
                even = e % 2 == 0 and self.atoms[atom].is_real
                if c < 0 or not (even or (low is not None and low >= 0)):
                    return -math.inf
                floor *= (low or 0) ** min(int(e), 8) if e > 0 and (low or 0) >= 1 else 0
            result += floor
        return result

    def is_not_negative(self, p: Poly) -> bool:
        return self.least(p) >= 0 or primitive(p)[1] in self.not_negative

    def is_not_zero(self, p: Poly) -> bool:
        q = primitive(p)[1]
        if self.least(q) > 0 or self.least(q * -1) > 0 or {q, q * -1} & self.not_zero:
            return True
        parts = [Poly({((atom, 1),): 1}) for atom in atoms_of(p)] if len(p) == 1 else []
        return bool(parts) and parts != [q] and all(map(self.is_not_zero, parts))

    def is_positive(self, p: Poly) -> bool:
        return self.is_not_negative(p) and self.is_not_zero(p)

    def stripped(self, p: Poly) -> tuple[Factors, Poly]:
        """The scalar atoms common to all terms, and the rest, which has no denominators."""
        terms = [dict(monomial) for monomial in p]
        divisors = {atom for monomial in p for atom, e in monomial if e < 0}
        shared = divisors.union(terms[0]) if terms else ()
        plain = [a for a in sorted(shared) if not (self.atoms[a].varies or self.atoms[a].period)]
        self.budget.spend(len(plain) * len(p) >> 3)
        lowest = [(atom, min(term.get(atom, 0) for term in terms)) for atom in plain]
        common = [(atom, e) for atom, e in lowest if e and self.atoms[atom].values != "phase"]
        rest = self.multiply(p, Poly({tuple((a, -e) for a, e in common): 1})) if common else p
        return [(Poly({((atom, 1),): 1}), e) for atom, e in common], rest

    def vanishes(self, p: Poly) -> bool:
        return not self.stripped(p)[1]

    def factors(self, p: Poly) -> tuple[Fraction, Factors]:
        """`p` as a number times powers of polynomials whose last coefficient is positive."""
        common, rest = self.stripped(p)
        if rest.constant is not None:
            return Fraction(rest.constant), common
        scale, rest = primitive(rest)
        scale, rest = (scale, rest) if rest[max(rest)] > 0 else (-scale, rest * -1)
        if len(rest) == 1 or (written := self.hint("factors", rest)) is None:
            return scale, [*common, (rest, 1)]
        inside = atoms_of(rest)
        roots = {atom for monomial in rest for atom, e in monomial if e.denominator > 1}
        parts = [
            self.read(part, lambda atom, e: atom in (roots if e.denominator > 1 else inside))
            for part in written
        ]
        require(self.product(parts) == rest, "the factors do not multiply back")
        for number, more in map(self.factors, parts):
            scale, common = scale * number, common + more
        powers: dict[Poly, Number] = {}
        for q, e in common:
            powers[q] = powers.get(q, 0) + e
        return scale, list(powers.items())

    def learn_not_negative(self, p: Poly) -> None:
        """Keep the sign of the one factor that decides the sign of `p`, if there is just one."""
        scale, factors = self.factors(p)
        open_ = [(q, e) for q, e in factors if not self.is_positive_power(q, e)]
        if scale and len(open_) == 1 and open_[0][1] in (1, -1):
            q, side = open_[0][0], 1 if scale > 0 else -1
            self.not_negative.add(q * side)
            if q.atom is not None:
                self.bounds[q.atom, side] = max(self.bound(q.atom, side) or 0, 0)

    def is_positive_power(self, q: Poly, e: Number) -> bool:
        even = e % 2 == 0 and all(self.atoms[atom].is_real for atom in atoms_of(q))
        return (e < 0 or self.is_not_zero(q)) and (even or self.is_not_negative(q))

    def power(self, p: Poly, e: Number) -> Poly:
        """A rational power of a scalar, or a natural power of anything."""
        if e.denominator == 1 and e >= 0:
            return p if e == 1 else self.repeated(p, int(e))
        scale, factors = self.factors(p)
        lasting = not self.indices_of(p)  # a fact about an index holds only inside its range
        if e < 0:
            self.presume(bool(scale) and all(k < 0 or self.is_not_zero(q) for q, k in factors))
            if not scale:
                raise Undefined("a division by zero")
            self.not_zero.update(q for q, _ in factors if lasting)
        if e.denominator == 1:
            inverses = (self.inverse_of(q) if k > 0 else q for q, k in factors)
            powers = map(self.raised, inverses, (size_of(k * e) for _, k in factors))
            return self.product([self.repeated(ONE * scale, int(e)), *powers])
        signs = [self.is_not_negative(q) or self.is_positive_power(q, k) for q, k in factors]
        self.presume(self.is_not_negative(p) or (scale >= 0 and all(signs)))
        if self.is_positive(p * -1):
            raise Undefined("a root of a negative number")
        if lasting:
            self.learn_not_negative(p)
        return self.absolute(p, e)

    def raised(self, p: Poly, e: Number) -> Poly:
        """A positive power of `p`, which is one power of an atom if `e` is a fraction."""
        if e.denominator == 1:
            return self.repeated(p, int(e))
        (monomial,) = p
        return self.term(*((atom, k * e) for atom, k in monomial))

    def inverse_of(self, q: Poly) -> Poly:
        if len(q) == 1:
            return Poly({tuple((atom, -e) for atom, e in max(q)): 1})
        if side := self.side_of(q):
            return self.magnitude(q, -1) * side
        return self.multiply(self.conjugate(q), self.magnitude(q, -2))

    def side_of(self, q: Poly) -> int:
        return 1 if self.is_not_negative(q) else -1 if self.is_not_negative(q * -1) else 0

    def absolute(self, p: Poly, e: Number) -> Poly:
        """|p|**e, factor by factor."""
        scale, factors = self.factors(p)
        if not scale:
            return ZERO
        for whole, side in ((abs(scale.numerator), 1), (scale.denominator, -1)):
            primes = sympy.factorint(whole, limit=1000) if whole < 2**200 else {whole: 1}
            factors = factors + [(ONE * int(prime), side * int(k)) for prime, k in primes.items()]
        return self.product(self.magnitude(q, k * e) for q, k in factors)

    def magnitude(self, q: Poly, e: Number) -> Poly:
        side = self.side_of(q)
        if side > 0 and q.atom is not None and not self.atoms[q.atom].period:
            self.bounds[q.atom, 1] = max(self.bound(q.atom) or 0, 0)
            return self.term((q.atom, e))
        atom = self.atom(("abs", q), least=0 if q.constant is None else 1)
        if side:
            self.rules[atom] = (1, q * side)
        elif atom not in self.rules:
            self.rules[atom] = (2, self.multiply(q, self.conjugate(q)))
        if self.is_not_zero(q):
            self.not_zero.add(Poly({((atom, 1),): 1}))
        return self.term((atom, e))

    def exponential(self, base: Poly, exponent: Poly) -> Poly:
        """A scalar to a scalar power. Exponents add only over a positive base."""
        if exponent.constant is not None:
            return self.power(base, exponent.constant)
        if not self.is_positive(base):
            self.presume(False)
            return self.term((self.atom(("exponential", base, exponent)), 1))
        parts = [self.power(base, exponent.get((), 0))]
        for monomial, c in exponent.items() if base != ONE else ():
            if monomial:
                atom = self.atom(("exponential", base, Poly({monomial: 1})))
                self.bounds[atom, 1] = 0
                self.not_zero.add(Poly({((atom, 1),): 1}))
                parts.append(self.term((atom, c)))
        return self.product(parts)
