"""At one fixed dimension, sums are written out and every entry is a variable of its own."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

from hdcalgebra.checker.indices import MOST_AXES, Factor, Form, replaced
from hdcalgebra.checker.moves import SHIFT
from hdcalgebra.checker.polynomials import ONE, Number, Poly, require, total
from hdcalgebra.checker.terms import Terms


class Entries(Terms):
    permutations: Mapping[str, Sequence[int]] | None = None  # set while sums are written out

    def points(self) -> list[tuple[int, ...]]:
        """Every coordinate, row by row."""
        require(all(size.constant for size in self.sizes), "the dimension is not fixed")
        self.budget.spend(math.prod(int(size[()]) for size in self.sizes))
        return list(itertools.product(*(range(int(size[()])) for size in self.sizes)))

    def each_permutation(self) -> Iterator[dict[str, Sequence[int]]]:
        names, d = self.problem.names("permutation"), len(self.points())
        self.budget.spend(math.factorial(min(d, 20)) ** len(names))
        orders = list(itertools.permutations(range(d))) if names else []
        for chosen in itertools.product(orders, repeat=len(names)):
            yield dict(zip(names, chosen, strict=True))

    def connected(self, group: list[Factor]) -> Poly:
        if self.permutations is None:
            return super().connected(group)
        bound = self.sizes_in(group)
        j, size = bound.popitem()
        values = (self.as_form(ONE * k) for k in range(int(size[()])))
        return total(self.network(replaced(group, {j: value}), bound) for value in values)

    def entry(self, leaf: int, e: Number, index: tuple[Form, ...]) -> tuple[int, Number] | Poly:
        key = self.atoms[leaf].key
        if self.permutations is not None and all(v >= MOST_AXES for f in index for v, _ in f):
            if key[0] in ("sign", "nearest", "reciprocal", "phase"):
                return self.rebuilt(leaf, e, lambda p: self.at(p, index))
            if key[0] == "moved" and (source := self.source(key[1], key[2], index)):
                return self.at(self.scaled_angle(key[3], e), self.places(source))
        return super().entry(leaf, e, index)

    def source(self, by: str, times: Poly, index: tuple[Form, ...]) -> tuple[int, ...] | None:
        """The coordinate that a move brings to `index`, if all the numbers are known."""
        points = self.points()
        shift = [*range(1, len(points)), 0]
        step = shift if by == SHIFT else (self.permutations or {})[by]
        period = len(points) if by == SHIFT else math.factorial(len(points))
        count = self.residue(times, ONE * period).constant
        point = tuple(
            self.residue(self.offset(f), n).constant for n, f in zip(self.sizes, index, strict=True)
        )
        if count is None or None in point:
            return None
        place = points.index(point)  # type: ignore[arg-type]
        self.budget.spend(int(count))
        for _ in range(int(count)):
            place = step.index(place)
        return points[place]
