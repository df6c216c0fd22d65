"""Hands what is left of a goal to Z3, as arithmetic on one coordinate. Z3's "no" is trusted.

Each atom becomes a variable, with some of what is known about it. Leaving a fact out is safe.
"""

import itertools
import math
from functools import reduce
from operator import mul
from typing import TYPE_CHECKING, Any

import z3

from hdcalgebra.checker.indices import MOST_AXES, Factor
from hdcalgebra.checker.polynomials import IDEMPOTENT, ONE, Number, Poly, require, size_of, total
from hdcalgebra.language.integers import MOST_FACTORS, RELATIONS

if TYPE_CHECKING:
    from hdcalgebra.checker.goals import Goal

_MOST_CARRIED = 12
_EFFORT_PER_MILLISECOND = 600


class Arithmetic:
    def __init__(self, goal: "Goal") -> None:
        self.goal, self.context = goal, z3.Context()
        self.solver = z3.Solver(ctx=self.context)
        self.values: dict[tuple[int, int], Any] = {}  # for (atom, r), the atom's r-th root
        self.alike: dict[Any, list[tuple[Any, list[tuple[Poly, Poly]]]]] = {}

    def is_impossible(self, gap: Poly | None) -> bool:
        """Whether the goal's facts cannot hold, or cannot together with `gap != 0`."""
        goal = self.goal
        facts = [(relation, goal.compared(p, sure)) for relation, p, sure in goal.comparisons]
        if gap is not None:
            parts = goal.grouped(gap, lambda atom: not atom.is_real).values()
            self.solver.add(z3.Or([self.poly(part) != 0 for part in parts], self.context))
        facts += [("==", p) for p in goal.relations]
        facts += [("!=", p) for p in sorted(goal.not_zero, key=repr)]
        facts += [("<=", p) for p in sorted(goal.not_negative, key=repr)]
        for relation, p in facts:
            if p is not None and goal.is_real(p) and not goal.indices_of(p):
                self.solver.add(RELATIONS[relation](0, self.poly(p)))
        self.solver.set(rlimit=goal.effort, timeout=goal.effort // _EFFORT_PER_MILLISECOND)
        return bool(self.solver.check() == z3.unsat)

    def fresh(self, whole: bool) -> Any:
        return (z3.FreshInt if whole else z3.FreshReal)(ctx=self.context)

    def number(self, c: Number) -> Any:
        return (z3.IntVal if c.denominator == 1 else z3.RealVal)(str(c), self.context)

    def poly(self, p: Poly) -> Any:
        self.goal.budget.spend(100 * sum(1 + len(monomial) for monomial in p))
        terms = [self.monomial(monomial, c) for monomial, c in sorted(p.items())]
        return reduce(lambda a, b: a + b, terms or [self.number(0)])

    def monomial(self, monomial: Any, c: Number) -> Any:
        """Signs multiply as Booleans, which keeps a sum of them linear."""
        signs = [self.root(a, 1) < 0 for a, _ in monomial if self.goal.atoms[a].period == 2]
        others = [(a, e) for a, e in monomial if self.goal.atoms[a].period != 2]
        require(sum(max(e.numerator, 1) for _, e in others) <= MOST_FACTORS, "a product is long")
        size = reduce(mul, itertools.starmap(self.power, others), self.number(c))
        return z3.If(reduce(z3.Xor, signs), -size, size) if signs else size

    def power(self, atom: int, e: Number) -> Any:
        require(max(abs(e.numerator), e.denominator) <= MOST_FACTORS, "a power is too high")
        power = reduce(mul, [self.root(atom, e.denominator)] * abs(e.numerator))
        if e > 0:
            return power
        self.solver.add((inverse := self.fresh(False)) * power == 1)
        return inverse

    def root(self, atom: int, r: int) -> Any:
        if (atom, r) in self.values:
            return self.values[atom, r]
        goal, facts = self.goal, self.goal.atoms[atom]
        require(facts.is_real, "an atom is not real")
        value = self.values[atom, r] = self.fresh(r == 1 and facts.values == "whole")
        if r > 1:
            whole = self.root(atom, 1)
            self.solver.add(
                z3.Implies(whole >= 0, z3.And(value >= 0, math.prod([value] * r) == whole))
            )
            return value
        if facts.period:
            low = 0 if facts.period == IDEMPOTENT else -1
            value = self.values[atom, r] = z3.If(z3.FreshBool(ctx=self.context), low, 1)
        for side in (1, -1):
            if (low := goal.bound(atom, side)) is not None:  # type: ignore[assignment]
                self.solver.add(side * value >= self.number(low))
        if atom in goal.rules and goal.is_real(goal.rules[atom][1]):
            self.solver.add(self.power(atom, goal.rules[atom][0]) == self.poly(goal.rules[atom][1]))
        self.solver.add(self.meaning(value, facts.key))
        return value

    def meaning(self, value: Any, key: tuple[Any, ...]) -> list[Any]:
        match key:
            case "floor", top, bottom if self.goal.is_real(top):
                a, b = self.poly(top), self.poly(bottom)
                rest = a - b * value
                above = z3.And(rest >= 0, rest < b, *self.by_parts(value, top, bottom))
                return [z3.Implies(b > 0, above), z3.Implies(b < 0, z3.And(rest <= 0, rest > b))]
            case "gcd", first, second:
                (a, b), (s, t, u, v) = map(self.poly, (first, second)), map(self.fresh, [True] * 4)
                facts = [a == value * u, b == value * v, value == s * a + t * b]
                for p, q in ((first, second), (second, first)):
                    if self.goal.is_positive(q):
                        facts.append((value == self.poly(q)) == self.divides(q, p))
                return facts
            case "abs", q if self.goal.is_real(q):
                return [value == z3.If((inner := self.poly(q)) >= 0, inner, -inner)]
            case "net", factors:
                return self.congruent(value, factors) + (
                    [] if factors[1:] else self.entry(value, *factors[0])
                )
        return []

    def by_parts(self, value: Any, top: Poly, bottom: Poly) -> list[Any]:
        """A floor is near the sum of the floors of its terms. That makes most remainders linear."""
        goal, most = self.goal, int(sum(map(size_of, top.values())))
        if (
            top.atom
            or most > _MOST_CARRIED
            or not (goal.is_whole(top) and goal.is_positive(bottom))
        ):
            return []
        near = total(goal.floor(Poly({monomial: 1}), bottom) * c for monomial, c in top.items())
        cases = (near + ONE * carry for carry in range(-most, most + 1))
        product = self.poly(bottom) * value
        return [
            z3.Or(
                [
                    z3.And(value == self.poly(p), product == self.poly(goal.multiply(bottom, p)))
                    for p in cases
                ]
            )
        ]

    def entry(self, value: Any, leaf: int, e: Number, index: Any) -> list[Any]:
        goal, variables = self.goal, [v for form in index for v, _ in form]
        if leaf < 0 and min(variables, default=MOST_AXES) >= MOST_AXES:
            return [(value == 1) == self.divides(goal.sizes[~leaf], goal.offset(index[0]))]
        kind, *key = goal.atoms[leaf].key
        if kind in ("sign", "reciprocal") and min(variables, default=0) >= 0:
            inner = self.poly(goal.at(key[0], index))
            return [(value == 1) == (inner >= 0) if kind == "sign" else value * inner == 1]
        return []

    def divides(self, size: Poly, p: Poly) -> Any:
        return self.poly(self.goal.mod(p, size)) == 0

    def congruent(self, value: Any, factors: tuple[Factor, ...]) -> list[Any]:
        """Two sums that differ just in their offsets are equal where those are congruent."""
        goal = self.goal
        forms = list(itertools.chain.from_iterable(map(goal.sized, factors)))
        shape = [[term for term in form if term[0] < MOST_AXES] for _, form in forms]
        offsets = [(size, goal.offset(form)) for size, form in forms]
        others = self.alike.setdefault(repr(([f[:2] for f in factors], shape)), [])
        facts = []
        for other, theirs in list(others):
            pairs = zip(offsets, theirs, strict=True)
            same = [self.divides(size, a - b) for (size, a), (_, b) in pairs]
            facts.append(z3.Implies(z3.And(same), value == other))
        others.append((value, offsets))
        return facts
