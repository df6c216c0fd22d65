"""Shows that two sides can differ, for the converse half of `exactly_when`."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, Self

from hdcalgebra.checker.goals import Goal
from hdcalgebra.checker.indices import MOST_AXES, Form, minus
from hdcalgebra.checker.moves import SHIFT
from hdcalgebra.checker.polynomials import ONE, ZERO, Number, Poly, atoms_of, require, total
from hdcalgebra.language.elaboration import counts_only

_UNBOUNDED = ("real", "complex", "gaussian", "normal")
_SIGNED = (*_UNBOUNDED, "bipolar", "phasor")


class Witnessed(Goal):
    """A witness narrows each vector to a part of its kind.

    The choices are "free", "one", "signs", and a point, where the vector has its only free entry.
    """

    def variable(self, name: str, kind: str, subscript: Poly | None) -> Poly:
        member = subscript.constant if self.witness and subscript else 0
        require(member is not None and member >= 0, "a subscript is symbolic or negative")
        if not self.witness or not name or kind in ("scalar", "integer", "count"):
            return super().variable(name, kind, subscript)
        require(kind != "dirichlet", "the entries of a dirichlet vector are not free")
        choice, unbounded = self.witness[name], kind in _UNBOUNDED
        if choice == "one":
            one, x = self.one(), super().variable("", "real", None)
            fits = self.bind(x, one, self.inverse(one)) == x if kind == "unitary" else one == ONE
            require(unbounded or fits, "one is not of its kind")
            return one
        require(kind != "unitary", "the entries of a unitary vector are not free")
        narrowed = "bipolar" if choice == "signs" and kind in _SIGNED else kind
        x = super().variable(name, narrowed, subscript)
        if choice in ("free", "signs"):
            return x
        place, background = self.point(choice), ZERO if unbounded else ONE
        there = self.network(map(self.delta, self.sizes, map(minus, self.here, place)), {})
        return background + self.multiply(there, self.at(x, place) - background)

    def point(self, numbers: Any) -> tuple[Form, ...]:
        require(len(numbers) == len(self.sizes), "a point has the wrong number of axes")
        require(all(type(k) is int for k in numbers), "a point is not made of integers")
        return self.places(numbers)

    def one(self) -> Poly:
        require(not self.flat, "one is not used here")
        return super().one()

    def move(self, by: str, times: Poly, p: Poly) -> Poly:
        """Under a witness, a permutation is the identity or the cyclic shift."""
        if self.witness and by != SHIFT:
            by, times = SHIFT, times if self.witness[by] == "shift" else ZERO
        return super().move(by, times, p)

    def position(self, index: tuple[Form, ...]) -> Poly:
        """The place of an entry, counted row by row, up to a multiple of d."""
        first, *others = map(self.offset, index)
        places = [first, *map(self.mod, others, self.sizes[1:])]
        return total(self.product([p, *self.sizes[k + 1 :]]) for k, p in enumerate(places))

    def entry(self, leaf: int, e: Number, index: tuple[Form, ...]) -> tuple[int, Number] | Poly:
        """Under a witness, a function or a shift is looked into at a point."""
        key = self.atoms[leaf].key
        if self.witness and all(v >= MOST_AXES for form in index for v, _ in form):
            if key[0] in ("sign", "nearest"):
                return self.rebuilt(leaf, e, lambda p: self.at(p, index))
            if key[0] == "moved" and self.leaf_of(key[3].atom)[:1] != ("variable",):
                source = self.position(index) - key[2]
                strides = (self.product(self.sizes[k + 1 :]) for k in range(len(index)))
                place = tuple(self.as_form(self.floor(source, stride)) for stride in strides)
                return self.at(self.scaled_angle(key[3], e), place)
        return super().entry(leaf, e, index)

    def gap_at_witness(self, witness: Mapping[str, Any], point: Sequence[int]) -> Poly:
        self.witness, self.may_presume = witness, False
        return self.at(self.difference(), self.point(point))

    def by_witness(self, witness: Mapping[str, Any], point: Sequence[int]) -> list[Self]:
        """The difference is a polynomial in free entries. It is not zero unless some coincide."""
        require(not self.equal and witness, "no witness is needed here")
        require(counts_only(self.problem.given, self.problem.kinds), "given is not about integers")
        goal = self.branch()
        gap = goal.gap_at_witness(witness, point)
        deltas, entries = goal.free_entries(gap)
        gap = goal.mapped(gap, lambda atom, e: ZERO if atom in deltas else goal.term((atom, e)))
        free = goal.grouped(gap, lambda atom: atom.key[0] == "net" or goal.is_free_scalar(atom.key))
        factors = sorted(free.values(), key=lambda p: (not goal.is_not_zero(p), len(p), repr(p)))
        require(factors, "the sides may be equal at the witness")
        pairs = (pair for places in entries.values() for pair in itertools.combinations(places, 2))
        d = goal.product(goal.sizes)
        gaps = {min(a - b, b - a, key=repr) for a, b in pairs}
        zeros = {*deltas.values(), *(goal.mod(gap, d) for gap in gaps), factors[0]}
        goal.witness, goal.may_presume = {}, True
        cases = ([("==", zero, True)] for zero in sorted(zeros, key=repr))
        return [child for case in cases for child in goal.assuming(case)]

    def is_free_scalar(self, key: tuple[object, ...]) -> bool:
        return key[0] == "variable" and key[2:] == ("scalar", None)

    def free_entries(self, p: Poly) -> tuple[dict[int, Poly], dict[int, list[Poly]]]:
        """What is 0 where each delta is 1, and the positions at which each variable is read."""
        deltas: dict[int, Poly] = {}
        entries: dict[int, list[Poly]] = {}
        for atom in sorted(atoms_of(p)):
            key = self.atoms[atom].key
            if key[0] != "net":
                constant = key[0] == "abs" and key[1].constant is not None
                whole = self.atoms[atom].values == "whole"
                require(constant or whole or self.is_free_scalar(key), "an atom is not free")
                continue
            require(not self.sizes_in(key[1]), "a sum is left")
            ((leaf, _, index),) = key[1]
            if leaf < 0:
                deltas[atom] = self.mod(self.offset(index[0]), self.sizes[~leaf])
                continue
            place = self.position(index)
            if self.atoms[leaf].key[:2] == ("moved", SHIFT):
                _, _, times, inner = self.atoms[leaf].key
                place, leaf = place - times, self.atoms[inner.atom].key[1][0][0]
            key = self.atoms[leaf].key
            key = self.atoms[key[1]].key if key[0] == "conjugate" else key
            require(key[0] == "variable", "an entry is not a variable's")
            entries.setdefault(leaf, []).append(place)  # two atoms can have one position
        return deltas, entries
