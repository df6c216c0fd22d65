"""Division with remainder, and congruences, for polynomials whose values are integers."""

import math
from collections.abc import Callable
from typing import Any

from hdcalgebra.checker.polynomials import (
    ONE,
    ZERO,
    Budget,
    Monomial,
    Poly,
    atoms_of,
    collect,
    require,
)
from hdcalgebra.checker.scalars import Scalars, primitive
from hdcalgebra.errors import Undefined


class Integers(Scalars):
    def __init__(self, hints: Callable[[Any, str, Any], Any], budget: Budget) -> None:
        super().__init__(hints, budget)
        self.relations: list[Poly] = []  # integer polynomials that are zero

    def is_whole(self, p: Poly) -> bool:
        return all(
            c.denominator == 1
            and all(self.atoms[a].values == "whole" and e > 0 and e % 1 == 0 for a, e in monomial)
            for monomial, c in p.items()
        )

    def integer(self, p: Poly) -> Poly:
        """A shift, count or subscript. It is an integer wherever the claim is defined."""
        if self.is_whole(p):
            return p
        self.presume(False)
        if p.constant is not None:
            raise Undefined("a shift, count or index that is not an integer")
        whole = self.term((self.atom(("floor", p, ONE), values="whole"), 1))
        if self.is_whole(relation := primitive(whole - p)[1]) and not self.indices_of(p):
            self.relations.append(relation)
        return whole

    def read_integer(self, written: Any) -> Poly:
        p = self.read(written, lambda atom, _: self.atoms[atom].values == "whole")
        require(self.is_whole(p) and self.is_lasting(p), "a hint is not an integer")
        return p

    def is_lasting(self, p: Poly) -> bool:
        """Whether an integer has a value at every index, and not just inside one range."""
        self.budget.spend(1)
        keys = [self.atoms[atom].key for atom in atoms_of(p) if self.atoms[atom].indices]
        return all(
            self.is_whole(key[1]) and self.is_not_zero(key[2]) for key in keys if key[0] == "floor"
        ) and all(self.is_lasting(part) for key in keys for part in key if isinstance(part, Poly))

    def divide(self, a: Poly, b: Poly) -> tuple[Poly, Poly]:
        """Some integer quotient, and what it leaves."""
        lead, terms = max(b), []
        for monomial, c in a.items():
            powers = dict(monomial)
            for atom, e in lead:
                powers[atom] = powers.get(atom, 0) - e
            if min(powers.values(), default=0) >= 0:
                terms.append((tuple((x, e) for x, e in powers.items() if e), c // b[lead]))
        quotient = collect(terms)
        return quotient, a - self.multiply(quotient, b) if quotient else a

    def congruences(self, modulus: Poly) -> dict[Monomial, Poly]:
        """Multiples of the modulus in echelon form, by their last monomial."""
        rows = [self.divide(self.multiply(r, ONE), modulus)[1] for r in self.relations]
        rows = [row for row in rows if self.is_whole(row)]
        rows += [
            Poly({mono: 1}) * k - self.divide(Poly({mono: k}), modulus)[1]
            for k in modulus.values()
            for mono in sorted({mono for row in rows for mono in row})
        ]
        pivots: dict[Monomial, Poly] = {}
        for row in rows:
            while row:
                lead = max(row)
                pivot = pivots.get(lead, ZERO)
                while lead in row:
                    self.budget.spend(len(row))
                    pivot, row = row, pivot - row * (pivot.get(lead, 0) // row[lead])
                pivots[lead] = pivot if pivot[lead] > 0 else pivot * -1
        return pivots

    def residue(self, p: Poly, modulus: Poly) -> Poly:
        """A simplest polynomial that is congruent to `p`."""
        p = self.divide(p, modulus)[1]
        for lead, row in sorted(self.congruences(modulus).items(), reverse=True) if p else ():
            p = p - row * (p.get(lead, 0) // row[lead])
        return self.divide(p, modulus)[1] if self.relations else p

    def check_divisor(self, b: Poly) -> None:
        self.presume(self.is_not_zero(b))
        if not b:
            raise Undefined("a division by zero")

    def floor(self, a: Poly, b: Poly) -> Poly:
        self.check_divisor(b)
        if not self.is_whole(a):
            return self.integer(a)  # only `integer` makes such an atom, with b = 1
        quotient, rest = self.divide(a, b)
        if rest.constant is not None and b.constant:
            return quotient + ONE * (rest.constant // b.constant)
        if not rest or (self.least(rest) >= 0 and self.least(b - rest) >= 1):
            return quotient
        if self.least(rest + b) >= 0 and self.least(rest * -1) >= 1:
            return quotient - ONE
        atom = self.atom(("floor", rest, b), values="whole")
        if self.least(b) > 0:
            self.not_negative.add(primitive(rest - self.multiply(b, self.term((atom, 1))))[1])
        if self.least(rest) >= 0 and self.least(b) > 0:
            self.bounds[atom, 1] = max(self.bound(atom) or 0, 0)
        return quotient + self.term((atom, 1))

    def mod(self, a: Poly, b: Poly) -> Poly:
        self.check_divisor(b)
        rest = self.residue(a, b)
        return rest - self.multiply(b, self.floor(rest, b))

    def gcd(self, a: Poly, b: Poly) -> Poly:
        for _ in range(2):
            a, b = b, self.residue(a, b) if b else a
        if a.constant is not None and b.constant is not None:
            return ONE * math.gcd(int(a.constant), int(b.constant))
        if not (a and b):
            return self.integer(self.absolute(a + b, 1))
        return self.term(
            (self.atom(("gcd", *sorted((a, b), key=repr)), values="whole", least=0), 1)
        )
