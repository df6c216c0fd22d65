"""Turns a polynomial with nothing random in it into a formula, by counting solutions."""

from collections.abc import Mapping

import sympy as sp

from hdcalgebra.moments.functions import MOST_WRITTEN, AtLeast, Divides, Gcd, RangeSum
from hdcalgebra.moments.monomials import INTEGERS, UNIT, Form, Monomial, canonical, components
from hdcalgebra.moments.polynomials import NeedsNumbers, Polynomial, Ring, size_of

INDEX_LETTERS = "jlpqrstuvw"
_MOST_ADDED = 1_000  # terms of a literal range that are added up at once
_MOST_DEGREE = 24  # of a polynomial that is summed in closed form


def closed(ring: Ring, polynomial: Polynomial) -> sp.Expr:
    """The value of a polynomial. Sums remain only over weights, such as a Gaussian's means."""
    parts = {monomial: components(monomial) for monomial in polynomial}
    values = {part: _component(ring, part) for part in set().union(*parts.values())}
    return sp.Add(*(c * sp.Mul(*map(values.get, parts[key])) for key, c in polynomial.items()))


def _component(ring: Ring, monomial: Monomial) -> sp.Expr:
    ring.spend(100 * len(monomial.factors))
    monomial = canonical(monomial)
    sizes, names = monomial.sizes, ring.domain.unused_names(INDEX_LETTERS)
    natural = {form[-1][0] for form in monomial.bounds if _starts_from_zero(form)}
    indices = {
        v: sp.Symbol(next(names), integer=True, nonnegative=v in natural or None)
        for v in range(len(sizes))
    }

    def value(form: Form) -> sp.Expr:
        return sp.Add(*(c * (indices[v] if v >= 0 else ring.value(v)) for v, c in form))

    def wrapped(form: Form, size: int) -> sp.Expr:
        in_range = [indices[v] for v in indices if sizes[v] == size]
        in_range += [
            e for e, axis in zip(ring.domain.entries, ring.axes, strict=True) if axis == size
        ]
        index = value(form)
        return index if size == INTEGERS or index in in_range else sp.Mod(index, size_of(size))

    body = sp.S.One
    for atom, power, place in monomial.factors:
        body *= ring.weights[atom.name](*map(wrapped, place, atom.moduli)) ** power
    uses = [v for form in monomial.forms() for v, _ in form]
    summed = {v for v in indices if sizes[v] != INTEGERS}
    for size, form in monomial.deltas:
        own = [(v, c) for v, c in form if v in summed and uses.count(v) == 1][:1]
        # c t = b has gcd(c, size) solutions t if that divides b, and otherwise none.
        step = Gcd(abs(own[0][1]), size_of(size)) if own else size_of(size)
        body *= (step if own else 1) * Divides(step, value(tuple(t for t in form if t not in own)))
        summed -= {v for v, _ in own}
    if summed:
        body = _sum(body, *((indices[v], 0, size_of(sizes[v]) - 1) for v in sorted(summed)))
    counters = {v: indices[v] for v in indices if sizes[v] == INTEGERS}
    return _over_ranges(body, counters, {form: value(form) for form in monomial.bounds})


def _starts_from_zero(bound: Form) -> bool:
    return (
        bound[-1][0] >= 0 and bound[-1][1] > 0 and all(v == UNIT and c < 0 for v, c in bound[:-1])
    )


def _sum(body: sp.Expr, *limits: tuple[sp.Expr, sp.Expr, sp.Expr]) -> sp.Expr:
    is_long = any((high - low).is_Integer and high - low > _MOST_ADDED for _, low, high in limits)
    return (sp.Sum if is_long or body.has(sp.Indexed) else RangeSum)(body, *limits)


def _over_ranges(
    body: sp.Expr, counters: Mapping[int, sp.Symbol], bounds: Mapping[Form, sp.Expr]
) -> sp.Expr:
    """Sum over the counters, innermost first, where every bound is at least 0."""
    if not counters:
        return body * sp.Mul(*(AtLeast(bound, 0) for bound in bounds.values()))
    for v, index in counters.items():
        others = {u: symbol for u, symbol in counters.items() if u != v}
        outer = {form: bound for form, bound in bounds.items() if v not in dict(form)}
        sides = {(u, c > 0) for form in outer for u, c in form}
        if all((u, side) in sides for u in others for side in (True, False)):
            ends = [
                (dict(form)[v], b.subs(index, 0)) for form, b in bounds.items() if form not in outer
            ]
            low = sp.Max(*(-sp.floor(rest / c) for c, rest in ends if c > 0))
            high = sp.Min(*(sp.floor(-rest / c) + 1 for c, rest in ends if c < 0)) - 1
            return _over_ranges(_between(body, index, low, high), others, outer)
    raise NeedsNumbers("These nested ranges have no closed form here.")


def _between(body: sp.Expr, index: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The sum from `low` to `high`, which is 0 if that range is empty."""
    outside, inside = body.as_independent(index, as_Add=False)
    length = high - low + 1
    outside *= AtLeast(length, 0)
    if inside == 1 or outside == 0:
        return outside * length
    short = length.is_Integer and length <= MOST_WRITTEN
    if isinstance(inside, Divides) and not short:
        size, form = inside.args
        slope = form.diff(index)
        if size != 0 and abs(slope) == 1:
            last, before = ((slope * form).subs(index, end) for end in (high, low - 1))
            return outside * (sp.floor(last / size) - sp.floor(before / size))
    base, exponent = inside.as_base_exp()
    geometric = base.is_Rational and base != 0 and exponent.diff(index).is_Integer
    geometric = geometric and not length.is_Integer
    degree = sum(abs(p.exp) for p in inside.atoms(sp.Pow) if p.exp.is_number)
    if not short and (geometric or (inside.is_polynomial(index) and degree <= _MOST_DEGREE)):
        return outside * sp.summation(inside, (index, low, high))
    return outside * _sum(inside, (index, low, high))
