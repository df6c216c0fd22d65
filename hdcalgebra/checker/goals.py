"""A goal is a claim under some comparisons: its sides are equal, or they can differ."""

import copy
import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, Self

import sympy

from hdcalgebra.checker.entries import Entries
from hdcalgebra.checker.polynomials import ONE, Budget, Number, Poly, require, size_of
from hdcalgebra.checker.scalars import primitive
from hdcalgebra.errors import Undefined
from hdcalgebra.language import Node, Problem, node, number, walk

Comparison = tuple[str, Node | Poly, bool]  # relation, right minus left, and whether it is defined
_OPPOSITE = {"==": "!=", "!=": "==", "<": "<=", "<=": "<"}


def alternatives(condition: Node | None, met: bool, budget: Budget) -> list[tuple[Comparison, ...]]:
    """Cases that cover where a condition is met, or is not. An undefined comparison is not met."""
    if condition is None:
        return [()]
    if condition.op in _OPPOSITE:
        left, right = condition.args if met else condition.args[::-1]
        gap = node("plus", right, node("times", number(-1), left))
        return [((condition.op if met else _OPPOSITE[condition.op], gap, met),)]
    parts = [alternatives(part, met != (condition.op == "not"), budget) for part in condition.args]
    if condition.op == "not" or (condition.op == "or") == met:
        return [case for part in parts for case in part]
    budget.spend(10 * math.prod(map(len, parts)))
    return [sum(choice, ()) for choice in itertools.product(*parts)]


class Goal(Entries):
    effort = 4_000_000  # in Z3's own steps. The search allows less, so a replay has room.

    def __init__(
        self, problem: Problem, hints: Callable[[Any, str, Any], Any], budget: Budget
    ) -> None:
        super().__init__(problem, hints, budget)
        self.equal = True
        self.comparisons: tuple[Comparison, ...] = ()
        self.witness: Mapping[str, Any] = {}

    def branch(self) -> Self:
        """A copy, whose facts are its own."""
        other = copy.copy(self)
        for name, table in vars(self).items():
            if type(table) in (dict, set, list):
                self.budget.spend(1 + (len(table) >> 5))
                setattr(other, name, table.copy())
        other.known = {}
        return other

    def assuming(self, more: Iterable[Comparison]) -> list[Self]:
        """This goal under more comparisons, or no goal if they cannot all hold."""
        goal = self.branch()
        goal.comparisons = (*self.comparisons, *more)
        ordered = sorted(goal.comparisons, key=lambda comparison: comparison[0] != "==")
        try:
            possible = all(goal.assume(*comparison) for comparison in ordered * 2)
        except Undefined:
            possible = False
        return [goal] if possible else []

    def compared(self, gap: Node | Poly, defined: bool) -> Poly | None:
        """The value in a comparison, unless it may have none."""

        def value() -> Poly:
            self.known = {}
            return self.multiply(gap, ONE) if isinstance(gap, Poly) else self.value(gap)

        terms = () if defined or isinstance(gap, Poly) else walk(gap)
        if any(term.op == "member" and term.args[0].op != "number" for term in terms):
            return None  # the subscript may be negative
        p = value() if defined else self.surely_defined(value)
        self.known = {}
        return p

    def assume(self, relation: str, gap: Node | Poly, defined: bool) -> bool:
        """Keep what `0 relation gap` tells. False if it is seen to be impossible."""
        if (p := self.compared(gap, defined)) is None:
            return True
        if relation == "==":
            return not self.is_not_zero(p) and self.assume_zero(p)
        if relation == "!=":
            self.not_zero.update(q for q, e in self.factors(p)[1] if e > 0)
            return not self.vanishes(p)
        if relation == "<" and self.is_not_negative(p * -1):
            return False
        if relation == "<":
            self.not_zero.update(q for q, e in self.factors(p)[1] if e > 0)
        p = p - ONE if relation == "<" and self.is_whole(p) else p
        return (self.assume_zero if self.is_not_negative(p * -1) else self.assume_not_negative)(p)

    def assume_not_negative(self, p: Poly) -> bool:
        if self.is_positive(p * -1):
            return False
        self.not_negative.add(primitive(p)[1])
        self.learn_not_negative(p)
        match list((p - ONE * p.get((), 0)).items()):
            case [(((atom, e),), c)] if e == 1 or (atom == self.side and e.denominator == 1 < e):
                side = 1 if c > 0 else -1
                low: Number = -Fraction(p.get((), 0)) / size_of(c)
                low = math.ceil(low) if self.atoms[atom].values == "whole" else low
                if e > 1:
                    root, exact = sympy.integer_nthroot(max(side * low, 0), e)
                    low = side * int(root) + (side > 0 and not exact)
                known = self.bound(atom, side)
                self.bounds[atom, side] = low if known is None else max(low, known)
                other = self.bound(atom, -side)
                return other is None or self.bounds[atom, side] + other <= 0
        return True

    def assume_zero(self, p: Poly) -> bool:
        p = primitive(p)[1]
        if not (self.assume_not_negative(p) and self.assume_not_negative(p * -1)):
            return False
        if p and self.is_whole(p):
            self.relations.append(p)
            side = self.term((self.side, 1))
            if multiple := self.congruences(side).get(()):  # m divides this number
                return self.assume_not_negative(multiple - side) and self.solve(p)
        return self.solve(p)

    def solve(self, p: Poly) -> bool:
        """Turn `p = 0` into a rule for one atom, keeping integers whole."""
        for monomial, c in sorted(p.items(), key=lambda term: self.solving_order(term[0])):
            rest = (p - Poly({monomial: c})) * (-1 / Fraction(c))
            if len(monomial) != 1 or any(monomial[0][0] in dict(other) for other in rest):
                continue
            ((atom, e),) = monomial
            facts = self.atoms[atom]
            whole = e == 1 and self.is_whole(rest) and (atom != self.side or rest.constant)
            free = not (facts.varies or facts.period or atom in self.rules)
            if free and e > 0 and facts.is_real and (facts.values != "whole" or whole):
                self.rules[atom] = (e, rest)
                self.resize()
                break
        return True

    def solving_order(self, monomial: Any) -> tuple[bool, Any]:
        return not any(self.atoms[atom].key[0] == "variable" for atom, _ in monomial), monomial

    def unknown(self, name: str | None) -> Poly:
        """An integer of the claim, or for None the side m."""
        if name is None:
            return self.term((self.side, 1))
        require(self.problem.kinds[name] in ("integer", "count"), "a case is not about an integer")
        require(name not in self.problem.families, "a case is about a family")
        return self.variable(name, self.problem.kinds[name], None)

    def difference(self) -> Poly:
        left, right = map(self.value, self.problem.sides)
        return left - right

    def by_values(self, name: str | None) -> list[Self]:
        """One goal for each value of a bounded integer."""
        p = self.unknown(name)
        low, high = self.least(p), -self.least(p * -1)
        require(high - low < math.inf, "the integer is not bounded")
        self.budget.spend(10 * max(int(high - low), 0))
        values = range(math.ceil(low), math.floor(high) + 1)
        return [goal for k in values for goal in self.assuming([("==", p - ONE * k, True)])]

    def by_residues(self, name: str | None, modulus: int) -> list[Self]:
        """One goal for each remainder of an integer."""
        require(type(modulus) is int and modulus > 0, "a modulus is not a positive integer")
        self.budget.spend(10 * modulus)
        rest = self.mod(self.unknown(name), ONE * modulus)
        cases = ([("==", rest - ONE * k, True)] for k in range(modulus))
        return [goal for case in cases for goal in self.assuming(case)]

    def by_signs(self, name: str) -> list[Self]:
        """One goal for each sign of an integer."""
        p = self.unknown(name)
        cases = ("<", p * -1), ("==", p), ("<", p)
        return [goal for case in cases for goal in self.assuming([(*case, True)])]

    def by_normal_form(self) -> list[Self]:
        require(self.equal, "equal sides are not what is to be shown")
        goal = self.branch()
        require(goal.vanishes(goal.difference()), "the normal forms differ")
        return []

    def by_solver(self) -> list[Self]:
        from hdcalgebra.checker.arithmetic import Arithmetic

        goal = self.branch()
        goal.budget.spend(2_000)
        gap = goal.difference() if self.equal else None
        require(Arithmetic(goal).is_impossible(gap), "Z3 does not confirm it")
        return []

    def by_entries(self) -> list[Self]:
        require(self.equal, "equal sides are not what is to be shown")
        for permutations in self.each_permutation():
            goal = self.branch()
            goal.permutations = permutations
            gap = goal.difference()
            entries = (goal.at(gap, goal.places(point)) for point in goal.points())
            require(all(map(goal.vanishes, entries)), "the entries differ")
        return []
