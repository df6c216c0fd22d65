"""Sums and bindings over a range whose end is symbolic.

The atoms ("sum", j, body, n) and ("folded", j, body, n) run over 0 <= j < n. For n < 0 the sum is
minus that over n <= j < 0, so that every range is a difference of two.
"""

import itertools
from collections.abc import Callable
from typing import Any

from hdcalgebra.checker.polynomials import ONE, Monomial, Number, Poly, atoms_of, require, total
from hdcalgebra.checker.unitary import Unitary

MOST_PEELED = 1_000


class Ranges(Unitary):
    def fresh(self, role: str, taken: set[int]) -> int:
        indices = (self.atom(("index", role, k), values="whole") for k in itertools.count())
        return next(index for index in indices if index not in taken)

    def opened(self, atom: int, avoid: set[int]) -> tuple[Poly, int, Poly]:
        """The body of a range in a new index, that index, and the end."""
        _, bound, body, stop = self.atoms[atom].key
        index = self.fresh("open", avoid | self.atoms[atom].indices)
        return self.substitute(body, bound, self.term((index, 1))), index, stop

    def within(self, atom: int, operation: Callable[[Poly], Poly], avoid: set[int]) -> Poly:
        body, index, stop = self.opened(atom, avoid)
        return self.sum(operation(body), index, stop)

    def binder(self, kind: str, body: Poly, index: int, stop: Poly, **facts: Any) -> Poly:
        bound = self.fresh("bound", self.indices_of(body, stop))
        body = self.substitute(body, index, self.term((bound, 1)))
        terms = [(body, 1)] if kind == "folded" else [(Poly({m: 1}), c) for m, c in body.items()]
        parts = []
        for p, c in terms:
            usual: dict[str, Any] = {"values": "real" if self.is_real(p) else "complex"}
            varies = kind == "folded" or self.varies(p)
            parts.append(
                self.of(self.atom((kind, bound, p, stop), varies=varies, **usual | facts)) * c
            )
        return total(parts)

    def sum(self, body: Poly, index: int, stop: Poly) -> Poly:
        """The sum over 0 <= index < stop. A number added to `stop` is taken off term by term."""
        extra = int(stop.get((), 0))
        require(abs(extra) <= MOST_PEELED, "a range ends too far from its count")
        stop, ends = stop - ONE * extra, range(min(extra, 0), max(extra, 0))
        parts = [self.substitute(body, index, stop + ONE * k) * (1 if k >= 0 else -1) for k in ends]
        groups = self.grouped(body, lambda atom: index in atom.indices) if stop else {}
        for inside, outside in groups.items():
            parts.append(self.multiply(self.summed_term(inside, index, stop), outside))
        return total(parts)

    def summed_term(self, monomial: Monomial, index: int, stop: Poly) -> Poly:
        if not monomial:
            return stop
        if any(self.is_range(atom) for atom, _ in monomial):
            inner = self.hint("swap", (monomial, index, stop))
            if inner is not None:
                return self.swapped(monomial, index, stop, inner)
        return self.binder("sum", Poly({monomial: 1}), index, stop)

    def swapped(self, monomial: Monomial, index: int, stop: Poly, inner: int) -> Poly:
        """The same double sum, with the range `inner` outermost."""
        require(self.is_range(inner) and dict(monomial)[inner] >= 1, "there is no inner sum")
        rest = self.term(*monomial, (inner, -1))
        body, other, end = self.opened(inner, {index, *self.indices_of(rest, stop)})
        require(index not in self.indices_of(end), "the inner range depends on the outer")
        summed = self.sum(self.multiply(rest, body), index, stop)
        return total(
            self.multiply(self.binder("sum", Poly({m: 1}), other, end) if m else end, outside)
            for m, outside in self.grouped(summed, lambda atom: other in atom.indices).items()
        )

    def folded(self, body: Poly, index: int, stop: Poly) -> Poly:
        return self.binder("folded", body, index, stop)

    def substitute(self, p: Poly, index: int, value: Poly) -> Poly:
        def inside(q: Poly) -> Poly:
            return self.mapped(q, change) if index in self.indices_of(q) else q

        def change(atom: int, e: Number) -> Poly:
            facts = self.atoms[atom]
            if index not in facts.indices:
                return self.of(atom, e)
            match facts.key:
                case "index", *_:
                    return self.power(value, e)
                case "net", _:
                    return self.rewoven(atom, e, change, inside)
                case "conjugate", inner:
                    return self.conjugate(change(inner, e))
                case "sum" | "folded" as kind, *_:
                    body, other, stop = self.opened(atom, {index, *self.indices_of(value)})
                    return self.power(getattr(self, kind)(inside(body), other, inside(stop)), e)
                case "abs", q:
                    if self.is_not_negative(q):
                        self.learn_not_negative(inside(q))
                    return self.absolute(inside(q), e)
            return self.rebuilt(atom, e, inside)

        return inside(p)

    def rebuilt(self, atom: int, e: Number, change: Callable[[Poly], Poly]) -> Poly:
        """A power of a function's value, after a change of its arguments."""
        kind, *args = self.atoms[atom].key
        if kind == "moved":
            return self.move(args[0], change(args[1]), change(self.scaled_angle(args[2], e)))
        args = [change(arg) if isinstance(arg, Poly) else arg for arg in args]
        if kind == "phase":
            return self.phase(args[0], args[1] * e)
        value: Poly = getattr(self, kind)(*args)
        is_phase = value.atom and all(self.atoms[a].values == "phase" for a in atoms_of(value))
        return self.scaled_angle(value, e) if is_phase else self.power(value, e)
