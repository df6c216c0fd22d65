"""Shows that two sides can differ, for the converse half of `exactly_when`."""

import itertools
from collections.abc import Mapping
from typing import Self

from hdcalgebra.checker.goals import Goal
from hdcalgebra.checker.moves import SHIFT
from hdcalgebra.checker.polynomials import ONE, ZERO, Poly, atoms_of, require
from hdcalgebra.language import walk

_UNBOUNDED = ("real", "complex", "gaussian", "normal")


class Witnessed(Goal):
    """A witness narrows some vectors: to `one`, to bipolar entries, or to a single free entry."""

    def variable(self, name: str, kind: str, subscript: Poly | None) -> Poly:
        if not self.witness or not name or kind in ("scalar", "integer", "count"):
            return super().variable(name, kind, subscript)
        require(subscript is None or (subscript.constant or 0) >= 0, "a subscript is negative")
        require(subscript is None or subscript.constant is not None, "a subscript is symbolic")
        choice, unbounded = self.witness[name], kind in _UNBOUNDED
        require(kind != "dirichlet", "the entries of a dirichlet vector are not free")
        if choice == "one":
            one, x = self.one(), super().variable("", "real", None)
            unitary = kind == "unitary" and self.bind(x, one, self.inverse(one)) == x
            require(
                unbounded or unitary or (kind != "unitary" and one == ONE), "one is not of its kind"
            )
            return one
        require(kind != "unitary", "the entries of a unitary vector are not free")
        x = super().variable(
            name, "bipolar" if choice == "bipolar" and unbounded else kind, subscript
        )
        if choice != "spike":
            return x
        origin = self.network(map(self.delta, self.sizes, self.here), {})
        background = ZERO if unbounded else ONE
        first = self.at(x, self.places([0] * len(self.sizes)))
        return background + self.multiply(origin, first - background)

    def one(self) -> Poly:
        require(not self.flat, "one is not used here")
        return super().one()

    def move(self, by: str, times: Poly, p: Poly) -> Poly:
        """Under a witness, a permutation is the identity or the cyclic shift."""
        if self.witness and by != SHIFT:
            by, times = SHIFT, times if self.witness[by] == "shift" else ZERO
        return super().move(by, times, p)

    def by_witness(self, witness: Mapping[str, str], place: int) -> list[Self]:
        """The difference is a polynomial in free entries. It is not zero unless some coincide."""
        require(not self.equal and witness and type(place) is int, "no witness is needed here")
        counts = {"integer", "count"}
        named = [term for term in walk(*self.problem.conditions) if term.op in ("name", "member")]
        require(all(self.problem.kinds.get(t.value) in counts for t in named), "given has a scalar")
        require(not any(t.is_vector for t in walk(*self.problem.conditions)), "given has a vector")
        goal = self.branch()
        goal.witness, goal.may_presume = witness, False
        gap = goal.difference()
        gap = goal.at(gap, goal.places([place])) if len(self.sizes) == 1 else gap
        deltas, entries = goal.free_entries(gap)
        gap = goal.mapped(gap, lambda atom, e: ZERO if atom in deltas else goal.term((atom, e)))
        free = goal.grouped(gap, lambda atom: atom.key[0] == "net" or goal.is_free_scalar(atom.key))
        require(any(map(goal.is_not_zero, free.values())), "the sides may be equal at the witness")
        pairs = (pair for places in entries.values() for pair in itertools.combinations(places, 2))
        size = goal.product(goal.sizes)
        zeros = {goal.mod(t, size) for t in (*deltas.values(), *(a - b for a, b in pairs))}
        goal.witness, goal.may_presume = {}, True
        cases = ([("==", zero, True)] for zero in sorted(zeros, key=repr))
        return [child for case in cases for child in goal.assuming(case)]

    def is_free_scalar(self, key: tuple[object, ...]) -> bool:
        return key[0] == "variable" and key[2:] == ("scalar", None)

    def free_entries(self, p: Poly) -> tuple[dict[int, Poly], dict[int, set[Poly]]]:
        """The offset in each delta, and the places at which each variable is read."""
        deltas: dict[int, Poly] = {}
        entries: dict[int, set[Poly]] = {}
        for atom in sorted(atoms_of(p)):
            key = self.atoms[atom].key
            if key[0] != "net":
                constant = key[0] == "abs" and key[1].constant is not None
                whole = self.atoms[atom].values == "whole"
                require(constant or whole or self.is_free_scalar(key), "an atom is not free")
                continue
            ((leaf, _, index),) = key[1]
            require(not self.sizes_in(key[1]), "a sum is left")
            place = self.offset(index[0])
            if len(self.sizes) > 1:
                require(index == self.here and leaf > 0, "an entry is not at the coordinate")
                if self.atoms[leaf].key[:2] == ("moved", SHIFT):
                    _, _, place, inner = self.atoms[leaf].key
                    require(self.leaf_of(inner.atom), "an entry is not at the coordinate")
                    leaf = self.atoms[inner.atom].key[1][0][0]
            if leaf < 0:
                deltas[atom] = place
                continue
            if self.atoms[leaf].key[0] == "conjugate":
                leaf = self.atoms[leaf].key[1]
            require(self.atoms[leaf].key[0] == "variable", "an entry is not a variable's")
            entries.setdefault(leaf, set()).add(place)
        return deltas, entries
