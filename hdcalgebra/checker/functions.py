"""The functions that act on each entry: sign, the nearest level, the reciprocal and phases."""

from fractions import Fraction

from sympy import Rational, cyclotomic_poly

from hdcalgebra.checker.moves import Moves
from hdcalgebra.checker.polynomials import (
    IDEMPOTENT,
    ONE,
    ZERO,
    Number,
    Poly,
    atoms_of,
    require,
    size_of,
    total,
)
from hdcalgebra.checker.scalars import primitive

_BELOW_PI = Fraction(314, 100)


class Functions(Moves):
    levels: int | None

    def is_odd(self, p: Poly) -> bool:
        """Whether every entry is an odd integer, as a sum of an odd number of signs is."""
        counts = []
        for monomial, c in p.items():
            counts.append(ONE * c)
            for atom, e in monomial:
                key, power = self.atoms[atom].key, Poly({((atom, e),): 1})
                if key[0] == "sum" and e == 1 and self.is_bipolar(max(key[2])):
                    counts[-1] = self.multiply(counts[-1], key[3])
                elif self.atoms[atom].period != 2:
                    counts[-1] = self.multiply(counts[-1], power)
        return all(map(self.is_whole, counts)) and self.residue(total(counts), ONE * 2) == ONE

    def sign(self, p: Poly) -> Poly:
        scale, factors = self.factors(p)
        kept = [ONE * ((scale > 0) - (scale < 0))]
        for q, e in factors:
            if self.is_positive_power(q, e):
                continue
            if e % 2 == 1 and self.is_positive(q * -1):
                kept.append(ONE * -1)
            else:  # a factor that is not zero counts only through its sign
                odd = e % 2 == 1 and self.is_real(q)
                kept.append(q if odd else self.scaled_angle(q, e))
        p = primitive(self.product(kept))[1]
        if self.is_not_negative(p) or self.is_positive(p * -1):
            return ONE if self.is_not_negative(p) else ONE * -1
        match self.hint("sign", p):
            case ["odd", int(side), atoms]:
                require(side in (1, -1), "a factor is not a sign")
                flip = self.signs_in(p, atoms) * side
                if self.is_positive(flipped := self.multiply(flip, p)):
                    return flip
                require(self.is_odd(p), "the sum may be zero, where sign is not odd")
                return self.multiply(flip, self.by_entry("sign", flipped, period=2))
            case ["cases", atom, others]:
                return self.sign_by_cases(p, atom, others)
        return self.by_entry("sign", p, period=2)

    def signs_in(self, p: Poly, atoms: list[int]) -> Poly:
        """The product of some hinted atoms of `p`, each of which is +1 or -1."""
        powers = tuple((atom, 1) for atom in atoms)
        require(set(atoms) <= atoms_of(p) and self.is_bipolar(powers), "a factor is not a sign")
        return self.term(*powers)

    def sign_by_cases(self, p: Poly, atom: int, others: list[int]) -> Poly:
        """Split on a delta, or on whether a bipolar atom equals a product of others."""
        if atom in atoms_of(p) and self.atoms[atom].period == IDEMPOTENT:
            this = self.term((atom, 1))
            cases = [(this, ONE), (ONE - this, ZERO)]
        else:
            this, rest = self.signs_in(p, [atom]), self.signs_in(p, others)
            agree = (ONE + self.multiply(this, rest)) * Fraction(1, 2)
            cases = [(agree, rest), (ONE - agree, rest * -1)]

        def case(value: Poly) -> Poly:
            return self.sign(self.mapped(p, lambda a, e: value if a == atom else self.term((a, e))))

        return total(self.multiply(chance, case(value)) for chance, value in cases)

    def nearest(self, p: Poly) -> Poly:
        """The nearest level. A level outweighs others that turn it by less than half a step."""
        q, p = self.levels or 0, primitive(p)[1]
        if p and all(self.atoms[atom].period == q for atom in atoms_of(p)):
            lead, half_step = max(p, key=p.__getitem__), _BELOW_PI / q
            others = sum(size_of(c) for monomial, c in p.items() if monomial != lead)
            if others < p[lead] * (half_step - half_step**3 / 6):  # at most sin(pi / q)
                return Poly({lead: 1})
            root = self.names.get(("root",), 0)
            if root and atoms_of(p) <= {root}:
                from hdcalgebra.reference.numbers import nearest_level, unit_phase

                value = sum(c * unit_phase(Rational(sum(e for _, e in m), q)) for m, c in p.items())
                return self.term((root, nearest_level(value, q)))
            if (atom := self.hint("level", p)) is not None:
                require(atom in atoms_of(p) and atom != root, "the cases are not about this sum")
                return total(self.nearest_at_level(p, atom, level) for level in range(q))
        return self.by_entry("nearest", p, values="phase", period=q) if p else ONE

    def root_of_unity(self) -> int:
        """The first level, with the equation of least degree that it meets."""
        q = self.levels or 0
        root = self.atom(("root",), values="phase", period=q)
        if root not in self.rules:
            self.budget.spend(q * q)
            _, *lower = cyclotomic_poly(q, polys=True).all_coeffs()
            powers = (self.term((root, e)) * -int(c) for e, c in enumerate(lower[::-1]))
            self.rules[root] = (len(lower), total(powers))
        return root

    def nearest_at_level(self, p: Poly, atom: int, level: int) -> Poly:
        """The nearest level where an atom has one level, and 0 where it has another."""
        q, root = self.levels or 0, self.root_of_unity()
        there = total(self.term((atom, r), (root, -r * level)) for r in range(q)) * Fraction(1, q)
        fixed = self.mapped(p, lambda a, e: self.term((root, e * level) if a == atom else (a, e)))
        return self.multiply(there, self.nearest(fixed))

    def reciprocal(self, p: Poly) -> Poly:
        self.presume(False)
        keys = [self.atoms[atom].key for atom in atoms_of(p) if self.atoms[atom].varies]
        if not keys:
            return self.power(p, -1)
        if len(p) == 1 and all(key[0] == "net" and not self.sizes_in(key[1]) for key in keys):
            return self.mapped(self.repeated(p, -1), self.without_double_reciprocal)
        return self.by_entry("reciprocal", p, values="real" if self.is_real(p) else "complex")

    def without_double_reciprocal(self, atom: int, e: Number) -> Poly:
        match self.atoms[atom].key:
            case "net", ((leaf, 1, index),) if e < 0 and e.denominator == 1:
                kind, *key = self.atoms[leaf].key
                if kind == "reciprocal":
                    return self.repeated(self.at(key[0], index), -int(e))
                if kind == "moved":
                    inner = self.without_double_reciprocal(key[2].atom, e)
                    return self.at(self.move(key[0], key[1], inner), index)
        return self.term((atom, e))

    def phase(self, base: Poly, exponent: Poly) -> Poly:
        """exp(i angle exponent), for the principal angle of each entry of a unit vector."""
        if base == ONE:
            return ONE
        period = 2 if self.multiply(base, base) == ONE else self.levels or 0
        parts = []
        for monomial, c in exponent.items():
            unit = Poly({monomial: 1})
            if not monomial and (c.denominator == 1 or self.is_plain_phase(base)):
                parts.append(self.scaled_angle(base, c))
            elif period and c.denominator == 1 and self.is_whole(unit):
                values = "real" if period == 2 else "phase"
                parts.append(self.by_entry("phase", base, unit, e=c, values=values, period=period))
            else:
                whole: Number = 0 if monomial else c // 1
                if period and monomial:  # not the atom above, whose powers must stay whole
                    unit, c = unit * Fraction(1, period), c * period
                root = self.by_entry("phase", base, unit, e=c - whole, values="phase")
                if not monomial and len(max(root)) == 1:
                    self.rules[max(root)[0][0]] = (1, base)
                parts += [self.repeated(base, int(whole)), root]
        return self.product(parts)

    def is_plain_phase(self, p: Poly) -> bool:
        """Whether `p` is an entry of a phasor variable, whose angle is the principal one."""
        facts = self.atoms[p.atom] if p.atom else None
        if not facts or facts.values != "phase" or facts.period or facts.key[0] != "net":
            return False
        key = self.atoms[facts.key[1][0][0]].key
        return key[0] == "variable" or (key[0] == "moved" and self.is_plain_phase(key[3]))
