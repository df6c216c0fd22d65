"""Sums that a unitary vector u makes trivial.

Where binding convolves, the leaf ("spectral", u, e) is u**e, and a sum over two powers is one
power. Where it multiplies matrices, rows are orthogonal and so are columns.
"""

from collections import Counter

from hdcalgebra.checker.functions import Functions
from hdcalgebra.checker.indices import Factor, Form, combine, hermite, minus
from hdcalgebra.checker.polynomials import ONE, Poly, require


class Unitary(Functions):
    convolved: tuple[int, ...]  # the axes along which binding convolves, if it does
    gain: Poly  # the coefficient in the definition of binding

    def integer_power(self, base: Poly, e: int) -> Poly:
        raise NotImplementedError

    def as_power(self, leaf: int) -> tuple[Poly, Poly] | None:
        """The unitary base and the exponent of a leaf that has them."""
        match self.atoms[leaf].key:
            case "variable", _, "unitary", _:
                return self.of(leaf), ONE
            case "spectral", base, exponent:
                return base, exponent
        return None

    def spectral(self, base: Poly, exponent: Poly) -> Poly:
        if not exponent:
            origin = [self.delta(self.sizes[axis], self.here[axis]) for axis in self.convolved]
            return self.multiply(self.network(origin, {}), self.power(self.gain, -1))
        if exponent[max(exponent)] < 0:
            back = [minus((), f) if a in self.convolved else f for a, f in enumerate(self.here)]
            return self.at(self.spectral(base, exponent * -1), tuple(back))
        is_variable = base.atom is not None and self.leaf_of(base.atom)[:1] == ("variable",)
        if exponent == ONE or (not is_variable and isinstance(exponent.constant, int)):
            return self.integer_power(base, int(exponent[()]))
        return self.of(self.atom(("spectral", base, exponent), varies=True))

    def connected(self, group: list[Factor]) -> Poly:
        if sum(e for leaf, e, _ in group if leaf > 0 and self.as_power(leaf)) > 1:
            factors = self.renamed(group)
            if (pair := self.hint("pair", factors)) and len(self.sizes_in(factors)) == len(
                self.sizes_in(group)
            ):
                return self.cancelled(factors, *pair)
        return super().connected(group)

    def cancelled(self, factors: tuple[Factor, ...], first: int, second: int, axis: int) -> Poly:
        """The sum without two factors, which must have some indices of summation to themselves."""
        left, bound = Counter({k: f[1] for k, f in enumerate(factors)}), self.sizes_in(factors)
        left.subtract([first, second])
        require(min(left.values()) >= 0, "a factor is used twice")
        rest: list[Factor] = [
            (leaf, left[k], index) for k, (leaf, _, index) in enumerate(factors) if left[k]
        ]
        pair = [(factors[k][0], 1, factors[k][2]) for k in (first, second)]
        *rest, (u, _, a), (v, _, b) = changed = hermite([*rest, *pair], self.budget)
        (base, e), (other, f) = self.as_power(u) or (), self.as_power(v) or ()  # type: ignore[misc]
        require(base == other, "the two factors are of different vectors")
        uses = Counter(j for _, _, index in changed for form in index for j, _ in form)
        axes, sides, gaps = self.convolved or ((0, 1)[axis],), set(), list(b)
        for k in axes:
            ((j, c),) = a[k]
            require(j < 0 and c == 1 and uses[j] == 2, "the index is not theirs alone")
            sides.add(dict(b[k])[j])
            gaps[k] = combine(term for term in b[k] if term[0] != j)
            del bound[j]

        def tied(k: int, form: Form) -> bool:
            return not self.wrapped(self.sizes[k], minus(a[k], form))

        scale = self.power(self.gain, -1)
        if not self.convolved:
            across = 1 - axes[0]
            require(tied(axes[0], b[axes[0]]), "the two factors are not a row and a row")
            tie = self.delta(self.sizes[across], minus(a[across], b[across]))
            return self.product([self.network([*rest, tie], bound), scale, scale])
        require(sides in ({1}, {-1}), "the two factors are not convolved")
        require(all(k in axes or tied(k, form) for k, form in enumerate(b)), "the blocks differ")
        operands = [(self.of(leaf, k), index) for leaf, k, index in rest if leaf > 0]
        operands.append((self.spectral(base, f - e * sides.pop()), tuple(gaps)))
        return self.multiply(self.contract(operands, bound, *(f for f in rest if f[0] < 0)), scale)
