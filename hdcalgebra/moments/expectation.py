"""Exact means and covariances of polynomials in random entries."""

from collections import Counter
from fractions import Fraction

import sympy as sp

from hdcalgebra.models import Normal, d
from hdcalgebra.moments import norms
from hdcalgebra.moments.draws import SIGNUM, average_block, draw_of, is_symmetric
from hdcalgebra.moments.majority import without_signs
from hdcalgebra.moments.monomials import Atom, Factor, Monomial
from hdcalgebra.moments.polynomials import ONE, NoExactForm, Polynomial, Ring, Term, product

MOST_TRACED = 4


class Averager:
    """Takes means, and remembers them for monomials that differ only in their variables' names."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.known: dict[Monomial, Polynomial] = {}
        self.trace: list[tuple[str, Polynomial]] = []  # what each variable left, in the last mean

    def mean(self, a: Polynomial, b: Polynomial = ONE) -> Polynomial:
        """The mean of the product of `a` and `b`."""
        ring, self.trace = self.ring, []
        polynomial = norms.cancel(ring, ring.neutral_product(a, b))
        if not ring.held and not norms.has_norms(polynomial):
            polynomial = without_signs(ring, polynomial)
            if len(polynomial) <= MOST_TRACED:
                return self._averaged(polynomial, set())
            mean = ring.add(*(ring.scale(c, self._monomial(t)) for t, c in polynomial.items()))
            self.trace = []
            return mean
        # Average what no composite norm depends on. The norms may then cancel.
        parts = [self._beside_norms(*term) for term in without_signs(ring, polynomial).items()]
        reduced = norms.cancel(ring, ring.add(*parts))
        if norms.has_norms(reduced) or (ring.held and ring.variables(*reduced)):
            raise NoExactForm("The mean of this function of a random norm has no exact form here.")
        return self._averaged(without_signs(ring, reduced), set())

    def _monomial(self, monomial: Monomial) -> Polynomial:
        random = [f.atom for f in monomial.factors if f.atom.role == "random"]
        uses = Counter(atom.name for atom in random if atom.kind != "gaussian")
        names = {name: f"#{k:04}" for k, name in enumerate(sorted(uses, key=uses.__getitem__))}
        renamed = (
            f._replace(atom=f.atom._replace(name=names[f.atom.name]))
            if f.atom.role == "random" and f.atom.name in names
            else f
            for f in monomial.factors
        )
        key = monomial._replace(factors=tuple(renamed))
        if key not in self.known:
            self.known[key] = self._averaged(self.ring.collect([(key, sp.S.One)]), set())
        return self.known[key]

    def _averaged(self, polynomial: Polynomial, kept: set[str]) -> Polynomial:
        """Average over every variable but those in `kept`, one variable after another."""
        ring = self.ring
        polynomial = norms.contract(ring, polynomial)
        atoms = {f.atom for term in polynomial for f in term.factors if f.atom.role == "random"}
        order = sorted((atom.kind == "unitary", atom.name) for atom in atoms)
        for is_unitary, name in dict.fromkeys(item for item in order if item[1] not in kept):
            done = []
            polynomial = norms.contract(ring, polynomial) if is_unitary else polynomial
            while polynomial:
                todo = {t: c for t, c in polynomial.items() if _entries(t, name)}
                done.append({t: c for t, c in polynomial.items() if t not in todo})
                polynomial = ring.collect(
                    (block, product(weight, c))
                    for term, c in todo.items()
                    for block, weight in average_block(ring, term, name)
                )
            polynomial = ring.add(*done)
            self.trace.append((name, polynomial))
        return polynomial

    def _beside_norms(self, monomial: Monomial, coefficient: sp.Expr) -> Polynomial:
        ring = self.ring
        lengths = norms.split(monomial)[0].factors
        inside = Counter(n for f in lengths for n in ring.variables(*ring.arguments[f.atom]))
        kept = set(inside) | ring.held
        for factor in lengths:
            square = ring.arguments[factor.atom]
            atom = norms.plain_variable(ring, square)
            if atom is not None and inside[atom.name] == 1 and atom.name not in ring.held:
                radial = self._radial(monomial, factor, atom)
                if radial is not None:
                    scale = next(iter(square.values())) ** sp.Rational(factor.power)
                    monomial, coefficient = radial[0], coefficient * scale * radial[1]
                    kept.remove(atom.name)
        return self._averaged({monomial: coefficient}, kept)

    def _radial(self, monomial: Monomial, length: Factor, atom: Atom) -> Term | None:
        """A term with the same mean over one draw x, without its power of dot(x, x)."""
        draw, size = draw_of(self.ring, atom.kind), self.ring.domain.dimension
        own = _entries(monomial, atom.name)
        degree = sum(f.power for f in own if SIGNUM not in f.atom.kind)
        rest = monomial._replace(factors=tuple(f for f in monomial.factors if f != length))
        if draw is None or not is_symmetric(draw) or degree + 2 * length.power < 0:
            return None
        variance = draw.moment(2).xreplace({d: size})
        if isinstance(draw, Normal):  # the direction of x is independent of its length
            ratio = _gamma(size, Fraction(degree, 2) + length.power) / _gamma(
                size, Fraction(degree, 2)
            )
            return rest, (2 * variance) ** sp.Rational(length.power) * ratio
        if (degree, length.power) == (2, -1) and all(f.atom == atom for f in own):
            return rest, 1 / (size * variance)  # the d squares share the norm equally
        return None


def _entries(monomial: Monomial, name: str) -> list[Factor]:
    return [f for f in monomial.factors if f.atom.name == name and f.atom.role == "random"]


def _gamma(size: sp.Expr, offset: Fraction) -> sp.Expr:
    """gamma(size / 2 + offset), in terms of the gamma of an offset below 1."""
    whole, part = divmod(offset, 1)
    start = size + 2 * sp.Rational(part)
    return sp.gamma(start / 2) * sp.Mul(*(start + 2 * k for k in range(whole))) / 2**whole
