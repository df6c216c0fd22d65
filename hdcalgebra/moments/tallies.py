"""Means of several majorities that share many votes, by counting outcomes.

If the majorities read each variable at one offset from their own place, then all that is read at
one place is independent of the rest. Votes that play the same part there are counted together.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import sympy as sp

from hdcalgebra.moments.draws import same_place
from hdcalgebra.moments.monomials import UNIT, Atom, Form, Monomial, minus
from hdcalgebra.moments.polynomials import Polynomial, Ring, Term

MOST_OUTCOMES = 1 << 21
_Vote = frozenset[Atom]  # a product of variables and majorities at one place


def tallied(ring: Ring, monomial: Monomial) -> Polynomial | None:
    """The mean over the variables of the majorities, or None if it cannot be found this way."""
    offsets = _offsets(ring, _majorities(ring, [f.atom for f in monomial.factors]))
    if offsets is None:
        return None
    names = {atom.name for atom in offsets}
    others = tuple(f for f in monomial.factors if f.atom.role != "sign" and f.atom not in offsets)
    if names & (ring.variables(Monomial(factors=others)) | ring.held):
        return None
    own = [
        f._replace(place=tuple(map(minus, f.place, offsets[f.atom]))) if f.atom in offsets else f
        for f in monomial.factors
        if f not in others
    ]
    ring.spend(4 ** min(len(own), 32))
    subsets = (s for size in range(1, len(own) + 1) for s in combinations(range(len(own)), size))
    means: dict[tuple[int, ...], sp.Expr] = {}
    for subset in subsets:
        odd = frozenset(atom for atom, n in Counter(own[k].atom for k in subset).items() if n % 2)
        if odd not in ring.tallies:
            ring.tallies[odd] = _mean(ring, odd)
        if (mean := ring.tallies[odd]) is None:
            return None
        means[subset] = mean
    cumulants: dict[tuple[int, ...], sp.Expr] = {}
    for subset, mean in means.items():
        cumulants[subset] = mean - sum(cumulants[b] * means[r] for b, r in _splits(subset) if r)

    def partitions(subset: tuple[int, ...], term: Term) -> Iterator[Term]:
        if not subset:
            yield term
        for block, rest in _splits(subset) if subset else ():
            ties = tuple(tie for k in block[1:] for tie in same_place(own[block[0]], own[k]))
            if cumulants[block] != 0:
                tied = term[0]._replace(deltas=term[0].deltas + ties)
                yield from partitions(rest, (tied, term[1] * cumulants[block]))

    start = monomial._replace(factors=others), sp.S.One
    return ring.collect(partitions(tuple(range(len(own))), start))


def _splits(items: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Each block that holds the first item, with the items that it leaves."""
    for size in range(len(items)):
        for chosen in combinations(items[1:], size):
            yield (items[0], *chosen), tuple(k for k in items[1:] if k not in chosen)


def _majorities(ring: Ring, atoms: Sequence[Atom]) -> list[Atom]:
    """The majorities among and inside the atoms, innermost first."""
    found = [atom for atom in atoms if atom.role == "sign"]
    seen = set(found)
    for atom in found:
        ring.spend(len(ring.arguments[atom]))
        inner = {f.atom for term in ring.arguments[atom] for f in term.factors} - seen
        found += [other for other in inner if other.role == "sign"]
        seen |= inner
    return [atom for atom in ring.arguments if atom in seen and atom.role == "sign"]


def _offsets(ring: Ring, majorities: Sequence[Atom]) -> dict[Atom, tuple[Form, ...]] | None:
    """Where each variable is read, from the majority's place, if that is always the same."""
    offsets: dict[Atom, tuple[Form, ...]] = {}
    entries = {form[0][0] for form in ring.entry}
    for term in (term for atom in majorities for term in ring.arguments[atom]):
        if term.sizes or term.bounds:
            return None
        for atom, _, place in term.factors:
            plain = atom.role == "sign" or (atom.kind == "bipolar" and atom.twist == UNIT)
            if not plain or atom.moduli != ring.axes:
                return None
            offset = tuple(map(minus, place, ring.entry))
            moves = any(v in entries or atom.role == "sign" for form in offset for v, _ in form)
            if moves or (atom.role != "sign" and offsets.setdefault(atom, offset) != offset):
                return None
    return offsets


def _mean(ring: Ring, product: _Vote) -> sp.Expr | None:
    """The mean of a product at one place, or None if there are too many outcomes to list."""
    import numpy as np

    majorities = _majorities(ring, list(product))
    roles: dict[_Vote, dict[Atom | None, int]] = defaultdict(dict, {product: {None: 1}})
    for atom in majorities:
        for term, weight in ring.arguments[atom].items():
            roles[frozenset(f.atom for f in term.factors)][atom] = int(weight)
    # A vote with a variable that no other holds is a fair coin, independent of all the others.
    uses = Counter(atom for vote in roles for atom in vote if atom.role == "random")
    coins = {vote for vote in roles if any(uses[atom] == 1 for atom in vote)}
    if product in coins and len(roles[product]) == 1:
        return sp.S.Zero
    alike = Counter(frozenset(roles[vote].items()) for vote in coins)
    core = list({atom for vote in roles.keys() - coins for atom in vote if atom.role == "random"})
    counts = [*alike.values(), *[1] * len(core)]
    outcomes = math.prod(count + 1 for count in counts)
    if outcomes > MOST_OUTCOMES or sum(abs(w) for r in roles.values() for w in r.values()) >> 31:
        return None
    ring.spend(outcomes * (len(roles) - len(coins) + len(alike) + 8) // 500 + 5 * len(roles))
    totals = np.ix_(*(np.arange(-count, count + 1, 2, dtype=np.int32) for count in counts))
    values: dict[Atom, Any] = dict(zip(core, totals[len(alike) :], strict=True))

    def tally(atom: Atom | None) -> Any:
        free = (dict(role).get(atom, 0) * total for role, total in zip(alike, totals, strict=False))
        bound = (vote for vote, role in roles.items() if atom in role and vote not in coins)
        return sum(free) + sum(roles[v][atom] * math.prod(values[a] for a in v) for v in bound)

    for atom in majorities:
        values[atom] = np.where(tally(atom) < 0, -1, 1).astype(np.int32)
    table = np.broadcast_to(tally(None), [count + 1 for count in counts]).astype(np.int64)
    for count in reversed(counts):
        ways = [math.comb(count, k) for k in range(count + 1)]
        table = np.asarray(table @ np.array(ways, dtype=object if count > 1 else np.int64))
    return sp.Rational(int(table), 2 ** sum(counts))
