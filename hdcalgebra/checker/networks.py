"""Sums over indices of products of entries. The atom ("net", factors) is one connected sum."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from hdcalgebra.checker.indices import (
    MOST_AXES,
    Factor,
    Form,
    combine,
    components,
    hermite,
    minus,
    replaced,
    summed,
)
from hdcalgebra.checker.integers import Integers
from hdcalgebra.checker.polynomials import (
    IDEMPOTENT,
    ONE,
    ZERO,
    Atom,
    Budget,
    Monomial,
    Number,
    Poly,
    atoms_of,
    collect,
    require,
    size_of,
    total,
)

Operand = tuple[Poly, tuple[Form, ...]]  # a vector, and the place at which it is read
Sizes = Mapping[int, Poly]  # the size of each index of summation


class Networks(Integers):
    """A vector is a polynomial for its entry at the coordinate, and a scalar one that is constant.

    A leaf is a vector that is not expanded: a variable, or a function such as sign.
    """

    sizes: tuple[Poly, ...]

    def __init__(self, hints: Callable[[Any, str, Any], Any], budget: Budget, rank: int) -> None:
        super().__init__(hints, budget)
        self.here: tuple[Form, ...] = tuple(((axis, 1),) for axis in range(rank))
        for axis in range(rank):
            self.atoms[~axis] = Atom(("delta",), frozenset(), period=IDEMPOTENT, least=0)

    def within(self, atom: int, operation: Callable[[Poly], Poly], avoid: set[int]) -> Poly:
        """A sum over a range, with a linear operation applied to its body."""
        raise NotImplementedError

    def delta(self, size: Poly, form: Form) -> Factor:
        return ~self.sizes.index(size), 1, (form,)

    def sized(self, factor: Factor) -> Iterable[tuple[Poly, Form]]:
        return zip(self.sizes[~factor[0] if factor[0] < 0 else 0 :], factor[2], strict=False)

    def sizes_in(self, factors: Iterable[Factor]) -> dict[int, Poly]:
        return {v: n for f in factors for n, form in self.sized(f) for v, _ in form if v < 0}

    def as_form(self, offset: Poly) -> Form:
        return combine((self.atom(("offset", Poly({m: 1}))), int(c)) for m, c in offset.items())

    def offset(self, form: Form) -> Poly:
        return total(self.atoms[v].key[1] * c for v, c in form if v >= MOST_AXES)

    def wrapped(self, size: Poly, form: Form) -> Form:
        """A form reduced modulo the size of its axis."""
        if form and form[-1][0] >= MOST_AXES:
            offset = self.as_form(self.residue(self.offset(form), size))
            form = (*(term for term in form if term[0] < MOST_AXES), *offset)
        if n := int(size.constant or 0):
            form = combine((v, (c + (n - 1) // 2) % n - (n - 1) // 2) for v, c in form)
        return form

    def of(self, atom: int, e: Number = 1) -> Poly:
        """A power of an atom, or of a leaf at the coordinate."""
        if self.atoms[atom].varies and self.atoms[atom].key[0] not in ("net", "sum"):
            return self.network([(atom, e, self.here)], {})
        return self.term((atom, e))

    def leaf_of(self, atom: int) -> tuple[Any, ...]:
        """The key of the leaf, if the atom is one leaf at the coordinate."""
        here = tuple(map(self.wrapped, self.sizes, self.here))  # an axis of size 1 has no index
        match self.atoms[atom].key:
            case "net", ((leaf, 1, index),) if index == here and any(here):
                return self.atoms[leaf].key
        return ()

    def contract(self, operands: Sequence[Operand], bound: Sizes, *deltas: Factor) -> Poly:
        """The sum, over the bound indices, of the product of the operands and the deltas."""
        places = [place for _, place in operands]
        groups = [self.grouped(p, lambda atom: atom.varies).items() for p, _ in operands]
        parts = []
        for choice in itertools.product(*groups):
            joined = self.joined([mono for mono, _ in choice], places, dict(bound), deltas)
            parts.append(self.product([joined, *(scalar for _, scalar in choice)]))
        return total(parts)

    def joined(
        self,
        monomials: list[Monomial],
        places: list[tuple[Form, ...]],
        bound: dict[int, Poly],
        deltas: tuple[Factor, ...],
    ) -> Poly:
        ranges = [(k, a) for k, m in enumerate(monomials) for a, _ in m if self.is_range(a)]
        if ranges:
            (k, atom), polys = ranges[0], [Poly({monomial: 1}) for monomial in monomials]
            forms = [form for index in (*places, *(delta[2] for delta in deltas)) for form in index]
            avoid, rest = self.indices_of(*polys, *map(self.offset, forms)), [(atom, -1)]

            def with_body(body: Poly) -> Poly:
                opened = self.multiply(self.term(*monomials[k], *rest), body)
                operands = zip([*polys[:k], opened, *polys[k + 1 :]], places, strict=True)
                return self.contract(list(operands), bound, *deltas)

            return self.within(atom, with_body, avoid)
        factors, fresh = list(deltas), itertools.count(min(bound, default=0) - 1, -1)
        for monomial, place in zip(monomials, places, strict=True):
            for atom, e in monomial:
                inner, at = self.atoms[atom].key[1], dict(enumerate(place))
                if not (sizes := self.sizes_in(inner)):
                    factors += replaced([(inner[0][0], e, inner[0][2])], at)
                    continue
                require(e.denominator == 1 and e > 0, "a sum stands in a denominator")
                for _ in range(int(e)):
                    self.budget.spend(len(inner))
                    renamed = dict(zip(sizes, fresh, strict=False))
                    bound |= {renamed[j]: size for j, size in sizes.items()}
                    factors += replaced(inner, at | {j: ((new, 1),) for j, new in renamed.items()})
        return self.network(factors, bound)

    def is_range(self, atom: int) -> bool:
        return self.atoms[atom].key[:1] == ("sum",)

    def merged(self, factors: Iterable[Factor]) -> list[Factor]:
        """Reduced forms, and one power for equal entries. Deltas come first."""
        powers: dict[tuple[int, tuple[Form, ...]], Number] = {}
        for factor in factors:
            leaf, index = factor[0], tuple(self.wrapped(*pair) for pair in self.sized(factor))
            if leaf < 0:
                index = (max(index[0], self.wrapped(self.sizes[~leaf], minus((), index[0]))),)
            powers[leaf, index] = powers.get((leaf, index), 0) + factor[1]
        kept = []
        for (leaf, index), e in powers.items():
            if period := self.atoms[leaf].period:
                e = int(e != 0) if period == IDEMPOTENT else e % period
            if e and (leaf > 0 or index[0]):
                kept.append((leaf, e if e.denominator > 1 else int(e), index))
        return sorted(kept)

    def network(self, factors: Iterable[Factor], bound: Sizes) -> Poly:
        """The sum of a product of factors over the bound indices."""
        product = self.merged(factors)
        self.budget.spend(8 + (6 + 10 * bool(bound)) * len(self.sizes) * len(product))
        product = hermite(product, self.budget) if bound else product
        for k, (leaf, _, (form, *_)) in enumerate(product):
            if leaf < 0 and len(form) == 1 and form[0][0] < 0 and form[0][1] == 1:
                rest = replaced(product[:k] + product[k + 1 :], {form[0][0]: ()})
                return self.network(rest, {j: n for j, n in bound.items() if j != form[0][0]})
        used = set(summed(product))
        unused = [size for j, size in bound.items() if j not in used]
        groups = components(product) if used else [[factor] for factor in product]
        loose = [self.entry(*group[0]) for group in groups if not summed(group)]
        sums = [self.connected(group) for group in groups if summed(group)]
        powers = [power for power in loose if isinstance(power, tuple)]
        others = [p for p in loose if isinstance(p, Poly)]
        return self.product([self.term(*powers), *others, *sums, *unused])

    def entry(self, leaf: int, e: Number, index: tuple[Form, ...]) -> tuple[int, Number] | Poly:
        """A power of one entry, with no sum around it."""
        factor, facts = (leaf, 1, index), self.atoms[leaf]
        index = tuple(self.wrapped(*pair) for pair in self.sized(factor))
        varies = any(v < MOST_AXES for form in index for v, _ in form)
        if leaf < 0 and not varies:
            gap = self.offset(index[0]).constant
            if gap is not None and size_of(gap) < self.least(self.sizes[~leaf]):
                return ZERO if gap else ONE
        atom = self.atom(
            ("net", ((leaf, 1, index),)),
            self.parts([factor]),
            values=facts.values,
            period=facts.period,
            least=facts.least,
            varies=varies,
        )
        return atom, e

    def parts(self, factors: Sequence[Factor]) -> list[int]:
        offsets = [v for _, _, index in factors for f in index for v, _ in f if v >= MOST_AXES]
        return [leaf for leaf, _, _ in factors] + offsets

    def renamed(self, factors: Sequence[Factor]) -> tuple[Factor, ...]:
        names = {j: ((~k, 1),) for k, j in enumerate(summed(factors))}
        return tuple(
            (f[0], f[1], tuple(self.wrapped(*pair) for pair in self.sized(f)))
            for f in replaced(factors, names)
        )

    def connected(self, group: list[Factor]) -> Poly:
        """One connected sum in Hermite form. A hint orders the factors that look alike."""
        sizes, factors = self.sizes_in(group), self.renamed(group)
        if len({factor[:2] for factor in factors}) < len(factors):
            order = self.hint("order", factors) or range(len(factors))
            require(sorted(order) == list(range(len(factors))), "an order repeats a factor")
            factors = self.renamed(hermite([factors[k] for k in order], self.budget))
        lost = list(sizes.values())  # a small size can make an index drop out of every form
        for size in self.sizes_in(factors).values():
            lost.remove(size)
        if lost:
            return self.product([self.network(factors, self.sizes_in(factors)), *lost])
        return self.closed(factors)

    def closed(self, factors: tuple[Factor, ...]) -> Poly:
        real = all(self.atoms[leaf].is_real for leaf, _, _ in factors)
        squares = real and all(e % 2 == 0 or leaf < 0 for leaf, e, _ in factors)
        atom = self.atom(
            ("net", factors),
            self.parts(factors),
            values="real" if real else "complex",
            varies=any(0 <= v < MOST_AXES for _, _, index in factors for f in index for v, _ in f),
            least=0 if squares else None,
        )
        return self.term((atom, 1))

    def at(self, p: Poly, place: tuple[Form, ...]) -> Poly:
        return p if place == self.here else self.contract([(p, place)], {})

    def sum_of_entries(self, p: Poly) -> Poly:
        place = tuple(((~axis, 1),) for axis in range(len(self.sizes)))
        return self.contract([(p, place)], {~axis: size for axis, size in enumerate(self.sizes)})

    def rewoven(
        self,
        atom: int,
        e: Number,
        change: Callable[[int, Number], Poly],
        offsets: Callable[[Poly], Poly] = lambda p: p,
    ) -> Poly:
        """A power of a net, with its leaves and offsets changed."""
        factors = self.atoms[atom].key[1]
        bound, keys = self.sizes_in(factors), self.parts(factors)[len(factors) :]
        moved = {v: self.as_form(offsets(self.atoms[v].key[1])) for v in keys}
        factors = replaced(factors if bound else [(factors[0][0], e, factors[0][2])], moved)
        operands = [(change(leaf, k), index) for leaf, k, index in factors if leaf > 0]
        result = self.contract(operands, bound, *(f for f in factors if f[0] < 0))
        return self.power(result, e) if bound else result

    def is_real(self, p: Poly) -> bool:
        return all(self.atoms[atom].is_real for atom in atoms_of(p))

    def conjugate(self, p: Poly) -> Poly:
        if all(self.atoms[atom].values != "complex" for atom in atoms_of(p)):
            turn = {a: -1 if self.atoms[a].values == "phase" else 1 for a in atoms_of(p)}
            return collect(
                (monomial, c * k)
                for powers, c in p.items()
                for monomial, k in self.term(*((a, e * turn[a]) for a, e in powers)).items()
            )
        return self.mapped(p, self.conjugate_power)

    def conjugate_power(self, atom: int, e: Number) -> Poly:
        facts = self.atoms[atom]
        if facts.values != "complex":
            return self.of(atom, -e if facts.values == "phase" else e)
        match facts.key:
            case "net", _:
                return self.rewoven(atom, e, self.conjugate_power)
            case "sum", *_:
                return self.power(self.within(atom, self.conjugate, set()), e)
            case "conjugate", inner:
                return self.of(inner, e)
        return self.of(
            self.atom(("conjugate", atom), [atom], values="complex", varies=facts.varies), e
        )
