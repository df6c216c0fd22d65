"""The binding of a symbolic number of independent draws, which is itself one draw.

This needs a basis in which binding multiplies: there each coefficient is a product of independent
ones, whose moments are powers of theirs. Members that are also read elsewhere are split off.
"""

from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING

import sympy as sp

from hdcalgebra.language import Node, literal_integer, node, substitute, walk
from hdcalgebra.models import Normal
from hdcalgebra.moments.compound import Repeated
from hdcalgebra.moments.domain import require
from hdcalgebra.moments.draws import random_atom, unitary_axis
from hdcalgebra.moments.functions import AtLeast
from hdcalgebra.moments.majority import is_unimodular
from hdcalgebra.moments.monomials import APERIODIC, Factor
from hdcalgebra.moments.polynomials import ONE, NeedsNumbers, Polynomial, single, size_of

if TYPE_CHECKING:
    from hdcalgebra.moments.expansion import Expander

_REFUSAL = (
    "A binding over a symbolic range is derived where binding commutes and each factor is a "
    "random member v[j], shifted or not, whose family is otherwise read only as v[0], v[1], ..."
)


def bound_range(expander: "Expander", term: Node) -> Polynomial:
    """The polynomial for `bind(... for j in range(...))`."""
    ring, usage = expander.ring, expander.usage
    start, stop = (ring.domain.whole(expander.scalar(end)) for end in term.args[1:])
    index = node("name", value=term.value)
    leaves = list(_leaves(expander, term.args[0], term))
    names = {member.value for _, member in leaves}
    inner = {part.value for part in walk(term) if part.op == "name"} - {term.value}
    if len(names) < len(leaves) or inner & ring.domain.loops.keys():
        raise NeedsNumbers(_REFUSAL)
    factors = []
    for leaf, member in leaves:
        others = [other.args[0] for other in usage.members[member.value] if other is not member]
        if member.args[0] is not index or None in map(literal_integer, others):
            raise NeedsNumbers(_REFUSAL)
        first, gaps = start, sp.S.Zero
        for subscript in sorted(others, key=lambda other: other.value):
            inside = AtLeast(subscript.value, start) * AtLeast(stop, subscript.value + 1)
            vector = expander.expand(substitute(leaf, {index: subscript}))
            factors.append(_optional(expander, vector, inside))
            first, gaps = (first + 1, gaps) if first == subscript.value else (first, gaps + inside)
        count = stop - first - gaps
        factors.append(_optional(expander, _draw(expander, member.value, count), AtLeast(count, 1)))
    require(sp.Le(stop, start) | sp.Ge(start, 0), ring.guards, "a negative subscript")
    return reduce(expander.bind, factors)


def _leaves(expander: "Expander", part: Node, whole: Node) -> Iterator[tuple[Node, Node]]:
    """Each factor of a range's body, with the member that it holds."""
    guards = len(expander.ring.guards)
    if not expander.usage.is_only_in(part, whole):
        raise NeedsNumbers(_REFUSAL)
    if part.op == "member":
        yield part, part
    elif part.op == "bind":
        for arg in part.args:
            yield from _leaves(expander, arg, part)
    elif part.op in ("shift", "permute") and part.args[0].op != "bind":
        [(_, member)] = _leaves(expander, part.args[0], part)
        expander.domain.whole(expander.scalar(part.args[1]))
        if expander.ring.guards[guards:] or expander.problem.draw_of(member.value) is None:
            raise NeedsNumbers(_REFUSAL)
        yield part, member  # a permutation keeps the law of independent entries
    else:
        raise NeedsNumbers(_REFUSAL)


def _draw(expander: "Expander", family: str, count: sp.Expr) -> Polynomial:
    """The binding of `count` members of a family that nothing else reads, if `count` is not 0."""
    ring, model, draw = expander.ring, expander.model, expander.problem.draw_of(family)
    atom = random_atom(ring, family, f"bind({family})", is_family=False)
    convolves = model.phase_kind == "unitary"
    multiplies = model.pointwise and expander.expand(node("one")) == ONE
    if atom is None or not (multiplies or convolves):
        raise NeedsNumbers(_REFUSAL)
    if not (atom.period != APERIODIC if multiplies else atom.kind == "unitary"):
        if draw is None or (convolves and not isinstance(draw, Normal)):
            raise NeedsNumbers(_REFUSAL)
        length = size_of(ring.axes[unitary_axis(ring) or 0]) if convolves else None
        atom = atom._replace(kind=atom.name)
        ring.draws[atom.kind] = Repeated(draw, count, length)
    return single(Factor(atom, 1, ring.entry))


def _optional(expander: "Expander", vector: Polynomial, present: sp.Expr) -> Polynomial:
    """`vector` where the indicator is 1, and `one` where it is 0."""
    ring = expander.ring
    if is_unimodular(vector) and not present.is_number:  # as a power, it keeps its modulus
        [[factor]] = (term.factors for term in vector)
        return single(expander.twisted(factor, present))
    one = expander.expand(node("one"))
    return ring.add(ring.scale(present, vector), ring.scale(1 - present, one))
