"""Permutations of the coordinates. They distribute over sums and products of entries.

The leaf ("moved", by, times, x) is x permuted that often, by a name or by the cyclic shift.
"""

from typing import Any

from hdcalgebra.checker.indices import Factor, minus
from hdcalgebra.checker.networks import Networks
from hdcalgebra.checker.polynomials import ONE, Number, Poly, require

SHIFT = ""


class Moves(Networks):
    def like(self, atom: int) -> dict[str, Any]:
        facts = self.atoms[atom]
        return {"values": facts.values, "period": facts.period, "least": facts.least}

    def scaled_angle(self, p: Poly, e: Number) -> Poly:
        """`p**e` for one atom `p`. The power of a phase multiplies its angle."""
        if e.denominator == 1:
            return self.repeated(p, int(e))
        require(p.atom is not None, "a fractional power lost its base")
        return self.raised(p, e)

    def move(self, by: str, times: Poly, p: Poly) -> Poly:
        if by == SHIFT and sum(size != ONE for size in self.sizes) <= 1:
            return self.at(p, tuple(minus(form, self.as_form(times)) for form in self.here))
        return self.mapped(p, lambda atom, e: self.moved_power(by, times, atom, e))

    def moved_power(self, by: str, times: Poly, atom: int, e: Number) -> Poly:
        if not self.atoms[atom].varies:
            return self.term((atom, e))
        if self.is_range(atom):
            avoid = self.indices_of(times)
            return self.power(self.within(atom, lambda p: self.move(by, times, p), avoid), e)
        inner = Poly({((atom, 1),): 1})
        if (key := self.leaf_of(atom))[:2] == ("moved", by):
            times, inner = times + key[2], key[3]
        times = self.residue(times, self.product(self.sizes)) if by == SHIFT else times
        row = self.product(self.sizes[1:]).constant if by == SHIFT else None
        if row and (rows := times.get((), 0) // row):  # whole rows move along the first axis
            inner = self.at(inner, (minus(self.here[0], self.as_form(ONE * rows)), *self.here[1:]))
            return self.move(by, times - ONE * (rows * row), self.scaled_angle(inner, e))
        if not times:
            return self.scaled_angle(inner, e)
        return self.of(self.atom(("moved", by, times, inner), varies=True, **self.like(atom)), e)

    def conjugate_power(self, atom: int, e: Number) -> Poly:
        match self.atoms[atom].key:
            case "moved", by, times, inner if self.atoms[atom].values == "complex":
                return self.repeated(self.move(by, times, self.conjugate(inner)), int(e))
        return super().conjugate_power(atom, e)

    def closed(self, factors: tuple[Factor, ...]) -> Poly:
        scalar = super().closed(factors)
        moved = any(self.atoms[leaf].key[0] == "moved" for leaf, _, _ in factors)
        if moved and not self.varies(scalar) and (k := self.hint("unmove", factors)) is not None:
            return self.unmoved(factors, k)
        return scalar

    def unmoved(self, factors: tuple[Factor, ...], k: int) -> Poly:
        """A scalar sum, as <P x, y> = <x, P**-1 y> for the factor at `k`."""
        others = list(factors)
        leaf, e, index = others.pop(k)
        kind, by, times, inner = self.atoms[leaf].key
        require(kind == "moved", "the factor is not permuted")
        ties = map(self.delta, self.sizes, map(minus, self.here, index))
        rest = self.network([*others, *ties], self.sizes_in(factors))
        moved_back = self.move(by, times * -1, rest)
        return self.sum_of_entries(self.multiply(moved_back, self.scaled_angle(inner, e)))

    def mirror(self, p: Poly) -> Poly:
        """The model's inverse, if all that it does is to read entries at other places."""
        raise NotImplementedError

    def straightened(self, p: Poly) -> tuple[Poly, list[tuple[str | None, Poly]]]:
        """`p` after some hinted moves, and the moves that bring it back. None is the mirror."""
        back: list[tuple[str | None, Poly]] = []
        for by, written in (self.hint("moves", p) or ()) if self.varies(p) else ():
            if by is None:
                p, before = self.mirror(p), p
                require(self.mirror(p) == before, "the inverse is not a reflection")
                back.append((None, ONE))
            else:
                times = self.read_integer(written)
                p = self.move(str(by), times, p)
                back.append((str(by), times * -1))
        return p, back[::-1]

    def by_entry(self, kind: str, p: Poly, *more: Poly, e: Number = 1, **facts: Any) -> Poly:
        """A power of a function that acts on each entry alone, and so commutes with moves."""
        p, back = self.straightened(p)
        leaf = self.atom((kind, p, *more), varies=self.varies(p), **facts)
        return self.moved_back(self.of(leaf, e), back)

    def moved_back(self, p: Poly, back: list[tuple[str | None, Poly]]) -> Poly:
        for by, times in back:
            p = self.mirror(p) if by is None else self.move(by, times, p)
        return p
