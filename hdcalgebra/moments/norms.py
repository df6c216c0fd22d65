"""Powers of norms, which are not polynomials, and the cases in which they cancel."""

from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

import sympy as sp

from hdcalgebra.language import Node, walk
from hdcalgebra.language.nodes import VARIABLES
from hdcalgebra.language.problem import is_statistic
from hdcalgebra.moments import majority
from hdcalgebra.moments.draws import same_place, unitary_axis
from hdcalgebra.moments.monomials import Atom, Factor, Monomial, canonical, is_spare
from hdcalgebra.moments.polynomials import NeedsNumbers, Polynomial, Ring, Term, single, size_of

MAY_VANISH = "may vanish"  # the kind of a norm that is zero with a chance above zero


def power(ring: Ring, vector: Polynomial, square: Polynomial, exponent: Fraction) -> Polynomial:
    """A power of `square`, the squared norm of `vector`, as an opaque factor."""
    if ring.is_in_loop(square):
        raise NeedsNumbers("A norm that changes along a symbolic range has no moments here.")
    ballots = majority.votes(vector)
    odd = ballots is not None and majority.count(ring, ballots).is_odd
    atoms = {factor.atom for term in vector for factor in term.factors}
    discrete = any(
        atom.period > 0 or atom.kind == "unitary" or atom.role == "norm" for atom in atoms
    )
    alone = len(square) == 1 and plain_variable(ring, square) is not None
    kind = MAY_VANISH if discrete and not odd and not alone else ""
    scale = next(iter(square.values()))
    scale = scale if len(square) == 1 and scale.is_positive else sp.S.One
    atom = ring.opaque(Atom("norm", "", (), kind), ring.scale(1 / scale, square))
    ring.divisors += [atom] * (exponent < 0)
    return ring.scale(scale ** sp.Rational(exponent), single(Factor(atom, exponent, ())))


def plain_variable(ring: Ring, square: Polynomial) -> Atom | None:
    """The variable x, if `square` is a multiple of dot(x, x)."""
    term = next(iter(square))
    if len(square) > 1 or len(term.factors) != 1 or term.deltas or term.bounds:
        return None
    atom, exponent, place = term.factors[0]
    long = [form for form, size in zip(place, atom.moduli, strict=True) if size != 1]
    whole = atom.moduli == ring.axes and long == [((k, 1),) for k in range(len(long))]
    return atom if atom.role == "random" and exponent == 2 and whole else None


def split(monomial: Monomial) -> tuple[Monomial, Monomial]:
    """The norms of a monomial, and the rest of it."""
    lengths = tuple(f for f in monomial.factors if f.atom.role == "norm")
    others = tuple(f for f in monomial.factors if f.atom.role != "norm")
    return Monomial(factors=lengths), monomial._replace(factors=others)


def has_norms(polynomial: Polynomial) -> bool:
    return any(f.atom.role == "norm" for monomial in polynomial for f in monomial.factors)


def by_norms(polynomial: Polynomial) -> dict[Monomial, Polynomial]:
    """For each product of norms, the polynomial that it multiplies."""
    groups: dict[Monomial, dict[Monomial, sp.Expr]] = defaultdict(dict)
    for monomial, coefficient in polynomial.items():
        lengths, rest = split(monomial)
        groups[lengths][rest] = coefficient
    return dict(groups)


def cancel(ring: Ring, polynomial: Polynomial) -> Polynomial:
    """Cancel a squared norm against its reciprocal, and multiply out its whole powers."""
    if not has_norms(polynomial):
        return polynomial
    parts = []
    for lengths, part in by_norms(polynomial).items():
        kept = []
        for atom, exponent, _ in lengths.factors:
            square = ring.arguments[atom]
            if exponent < 0 and (ratio := _ratio(ring, part, square)) is not None:
                part, exponent = {Monomial(): ratio}, exponent + 1
            while exponent > 0 and exponent.denominator == 1:
                part, exponent = ring.times(part, square), exponent - 1
            kept.append(Factor(atom, exponent, ()))
        parts.append(ring.times(part, {Monomial(factors=tuple(kept)): sp.S.One}))
    return ring.add(*parts)


def _ratio(ring: Ring, a: Polynomial, b: Polynomial) -> sp.Expr | None:
    """The constant c for which a = c b, if there is one."""
    shapes = [{tuple(f[:2] for f in term.factors) for term in side} for side in (a, b)]
    if shapes[0] != shapes[1]:
        return None
    a, b = (ring.add(*({canonical(term): c} for term, c in side.items())) for side in (a, b))
    if a.keys() != b.keys():
        return None
    ratios = {sp.cancel(a[term] / b[term]) for term in a}
    return ratios.pop() if len(ratios) == 1 else None


@lru_cache(maxsize=4096)
def is_tame(term: Node) -> bool:
    """Whether each division by a norm is seen to be bounded, as those in `cos` are.

    Such a term is no larger than some polynomial, so all its moments exist.
    """
    if term.op not in ("times", "scale", "raise"):
        return all(map(is_tame, term.args))
    degrees: dict[Node, Fraction] = defaultdict(Fraction)
    pending = [(term, Fraction(1))]
    for part, times in pending:
        if part.op in ("times", "scale"):
            pending += [(arg, times) for arg in part.args]
        elif part.op == "raise" and part.args[1].op == "number":
            pending.append((part.args[0], times * part.args[1].value))
        elif part.op == "norm" or (part.op == "dot" and (times > 0 or len(set(part.args)) == 1)):
            for vector in part.args:
                degrees[vector] += times
        elif part.op == "raise" and not is_fixed(part):
            return False
        else:
            degrees[part] += times
    return all(is_fixed(part) or (n >= 0 and is_tame(part)) for part, n in degrees.items())


def holds_norm(term: Node) -> bool:
    """Whether a term holds a norm or a power of a scalar, which an expansion may get past."""
    return any(part.op in ("norm", "normalize", "cos", "raise") for part in walk(term))


def is_fixed(term: Node) -> bool:
    """Whether a term has no random vector outside a statistic."""
    return is_statistic(term) or not any(p.op in VARIABLES and p.is_vector for p in walk(term))


def contract(ring: Ring, polynomial: Polynomial) -> Polynomial:
    """Cancel each unitary vector that is bound to its own inverse."""
    while True:
        changes = {term: _contracted(ring, term) for term in polynomial}
        if not any(changes.values()):
            return polynomial
        pairs = ((changes[term] or (term, sp.S.One), c) for term, c in polynomial.items())
        polynomial = ring.collect((term, weight * c) for (term, weight), c in pairs)


def _contracted(ring: Ring, monomial: Monomial) -> Term | None:
    """Use that the sum over t of u[t + a] u[t + b] is 1 if a = b, and otherwise 0."""
    units = [f for f in monomial.factors if f.atom.kind == "unitary"]
    if not units:
        return None
    convolved = unitary_axis(ring)
    entries = [f._replace(power=1) for f in units for _ in range(int(f.power))]
    fixed = [f for f in monomial.factors if f.atom.kind != "unitary"]
    for one, two in combinations(range(len(entries)), 2):
        a, b = entries[one], entries[two]
        if a.atom != b.atom:
            continue
        ring.spend(len(monomial.factors))
        rest = (*fixed, *(f for k, f in enumerate(entries) if k not in (one, two)))
        gaps, start = same_place(a, b), len(a.place) - len(ring.axes)
        for axis in (start, start + 1) if convolved is None else (start + convolved,):
            free = axis if convolved is not None else 2 * start + 1 - axis
            if any(gap for k, (_, gap) in enumerate(gaps) if k != free):
                continue
            places = list(zip(a.atom.moduli, a.place, strict=True))
            held = [pair for f in rest for pair in zip(f.atom.moduli, f.place, strict=True)]
            held += [*monomial.deltas, gaps[free], *places[:axis], *places[axis + 1 :]]
            if is_spare(monomial.sizes, held, places[axis]):
                size = size_of(places[axis][0])

                term = monomial._replace(factors=rest, deltas=(*monomial.deltas, gaps[free]))
                return term, size ** (-2 if convolved is None else -1)
    return None
