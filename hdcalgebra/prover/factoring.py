"""Finds factors of the checker's polynomials. The checker multiplies them back."""

import math
from fractions import Fraction

import sympy

from hdcalgebra.checker.polynomials import Budget, Monomial, Poly, atoms_of, collect

_MOST_TERMS, _MOST_ATOMS, _MOST_DEGREE = 60, 8, 12


def quotient(p: Poly, q: Poly, budget: Budget) -> Poly | None:
    """`p / q`, if the division leaves nothing."""
    if p == q or not 1 < len(q) <= len(p) or not atoms_of(q) <= atoms_of(p):
        return None

    def lexical(monomial: Monomial) -> list[tuple[int, int | Fraction]]:
        return [(-atom, e) for atom, e in monomial]

    lead, result = max(q, key=lexical), Poly()
    while p:
        budget.spend(len(p) + len(q))
        top = max(p, key=lexical)
        step, c = _times(top, tuple((atom, -e) for atom, e in lead)), Fraction(p[top], q[lead])
        if any(e < 0 for _, e in step) or len(result) > _MOST_TERMS * len(q):
            return None
        result[step] = c
        p = p - collect((_times(step, monomial), c * k) for monomial, k in q.items())
    return result


def _times(a: Monomial, b: Monomial) -> Monomial:
    powers = dict(a)
    for atom, e in b:
        powers[atom] = powers.get(atom, 0) + e
    return tuple(sorted(power for power in powers.items() if power[1]))


def factorised(p: Poly, budget: Budget) -> list[Poly] | None:
    """SymPy's factors of a small polynomial, if it has several."""
    atoms = sorted(atoms_of(p))
    root = {a: math.lcm(*(dict(monomial).get(a, 0).denominator for monomial in p)) for a in atoms}
    terms = {tuple(int(dict(m).get(a, 0) * root[a]) for a in atoms): int(c) for m, c in p.items()}
    degree = max(map(sum, terms))
    if len(p) > _MOST_TERMS or len(atoms) > _MOST_ATOMS or not 1 < degree <= _MOST_DEGREE:
        return None
    budget.spend(40 * len(p) * len(atoms))
    symbols = sympy.symbols(f"a:{len(atoms)}")
    scale, found = sympy.Poly.from_dict(terms, *symbols).factor_list()

    def back(factor: sympy.Poly) -> Poly:
        return collect(
            (
                tuple((a, Fraction(e, root[a])) for a, e in zip(atoms, powers, strict=True) if e),
                int(c),
            )
            for powers, c in factor.terms()
        )

    parts = [back(factor) for factor, times in found for _ in range(times)]
    return [parts[0] * int(scale), *parts[1:]] if parts[1:] else None
