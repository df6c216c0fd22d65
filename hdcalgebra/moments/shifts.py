"""The cyclic shift of a vector whose entries are laid out on one or two axes."""

import sympy as sp

from hdcalgebra.models import m
from hdcalgebra.moments.monomials import UNIT, Form, Monomial, combine, minus, variable
from hdcalgebra.moments.polynomials import Polynomial, Ring, Term

MOST_CARRIED = 6
_ONE = variable(UNIT)
_EVERYWHERE: list[Term] = [(Monomial(), sp.S.One)]


def shifted(ring: Ring, x: Polynomial, steps: sp.Expr) -> Polynomial | None:
    """The shifted vector, or None if its indices are not affine in any few cases."""
    long = [axis for axis, size in enumerate(ring.axes) if size != 1]
    if len(long) == 1:
        shift = tuple(part for part in ring.form(steps) if part[0] != ring.parameter(m))
        place = [minus(e, shift) if axis in long else e for axis, e in enumerate(ring.entry)]
        return ring.collect(ring.placed(_EVERYWHERE, x, place))
    if len(ring.axes) != 2 or ring.loops_in(steps):
        return None
    if ring.axes[1] > 0:
        return _by_column(ring, x, steps)
    if not steps.is_Integer or abs(steps) > MOST_CARRIED:
        return None
    for _ in range(abs(steps)):
        x = _by_one(ring, x, 1 if steps > 0 else -1)
    return x


def _where(size: int, form: Form, weight: int = 1) -> list[Term]:
    return [(Monomial(deltas=((size, form),)), sp.Integer(weight))]


def _by_column(ring: Ring, x: Polynomial, steps: sp.Expr) -> Polynomial:
    """Rows of a fixed width: a case for each column, and for each remainder of the shift."""
    (row, column), width, terms = ring.entry, ring.axes[1], []
    whole, rows = ring.form(steps), ring.form(sp.floor(steps / width))
    ring.spend(20 * width * (1 if steps.is_Integer else width))
    for rest in [int(steps % width)] if steps.is_Integer else range(width):
        for c in range(width):
            cases = (combine((1, column), (-c, _ONE)), combine((1, whole), (-rest, _ONE)))
            here = Monomial(deltas=tuple((width, form) for form in cases))
            carry, source = divmod(c - rest, width)
            place = combine((1, row), (-1, rows), (carry, _ONE)), combine((source, _ONE))
            terms += ring.placed([(here, sp.S.One)], x, place)
    return ring.collect(terms)


def _by_one(ring: Ring, x: Polynomial, step: int) -> Polynomial:
    """Each row turns by itself, except that the entry which wraps comes from the next row."""
    row, column = ring.entry
    source, carried = (combine((1, form), (-step, _ONE)) for form in (column, row))
    wraps = column if step > 0 else source
    return ring.collect(
        ring.placed(_EVERYWHERE, x, (row, source))
        + ring.placed(_where(ring.axes[1], wraps), x, (carried, source))
        + ring.placed(_where(ring.axes[1], wraps, -1), x, (row, source))
    )
