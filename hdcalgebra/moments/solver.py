"""Asks Z3 whether conditions on d and the parameters can be met.

What Z3 has no word for becomes an unknown of its own. So "no" is certain, and a solution is only a
candidate, which the caller evaluates exactly.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import sympy as sp
import z3

from hdcalgebra.errors import Unsupported
from hdcalgebra.moments.functions import AtLeast, Divides, Gcd, Remainder

Point = dict[sp.Symbol, sp.Expr]
_EFFORT = 1_500_000  # in Z3's own steps, so that the answer does not depend on the machine
_MILLISECONDS = 3_000
_MOST_DEGREE = 64
_LARGEST_FACTORED = 10**9


class _Translation:
    def __init__(self) -> None:
        self.context = z3.Context()
        self.facts: list[Any] = []
        self.unknowns: dict[sp.Expr, Any] = {}

    def condition(self, expr: sp.Basic) -> Any:
        if isinstance(expr, sp.Rel):
            top, bottom = (expr.lhs - expr.rhs).as_numer_denom()
            signed = expr.rel_op not in ("==", "!=") and not bottom.is_positive
            value = self.number(top * bottom if signed else top)
            return {
                "==": value == 0,
                "!=": value != 0,
                "<": value < 0,
                "<=": value <= 0,
                ">": value > 0,
                ">=": value >= 0,
            }[expr.rel_op]
        if expr in (sp.true, sp.false):
            return z3.BoolVal(bool(expr), self.context)
        joint = {sp.And: z3.And, sp.Or: z3.Or, sp.Not: z3.Not}[type(expr)]
        return joint(*map(self.condition, expr.args))

    def number(self, expr: sp.Expr) -> Any:
        if expr.is_Integer:
            return z3.IntVal(int(expr), self.context)
        if expr.is_Rational:
            return z3.RatVal(expr.p, expr.q, self.context)
        if expr.is_Add or expr.is_Mul:
            parts = map(self.number, expr.args)
            return reduce((lambda a, b: a + b) if expr.is_Add else (lambda a, b: a * b), parts)
        if expr.is_Pow and expr.exp.is_Rational and abs(expr.exp.p) + expr.exp.q <= _MOST_DEGREE:
            base = self.number(expr.base) if expr.exp.q == 1 else self.root(expr.base, expr.exp.q)
            power = z3.Product(*[base] * abs(expr.exp.p))
            return power if expr.exp > 0 else z3.RealVal(1, self.context) / power
        if isinstance(expr, AtLeast):
            return z3.If(self.condition(sp.Ge(*expr.args)), 1, 0)
        if isinstance(expr, sp.Abs):
            return z3.Abs(self.number(expr.args[0]))
        if isinstance(expr, sp.Max | sp.Min):
            larger = isinstance(expr, sp.Max)
            return reduce(lambda a, b: z3.If((a > b) == larger, a, b), map(self.number, expr.args))
        found = self.division(expr)
        return self.unknown(expr) if found is None else found

    def division(self, expr: sp.Expr) -> Any:
        if not isinstance(expr, sp.floor | Remainder | sp.Mod | Divides | Gcd):
            return None
        args = expr.args[0].as_numer_denom() if isinstance(expr, sp.floor) else expr.args
        a, b = map(self.number, args)
        if not (z3.is_int(a) and z3.is_int(b)):
            return None
        if isinstance(expr, Divides):
            return z3.If(z3.If(a == 0, b == 0, b % a == 0), 1, 0)
        if isinstance(expr, Gcd):
            if not (args[0].is_Integer and 0 < abs(args[0]) <= _LARGEST_FACTORED):
                return None
            one = z3.IntVal(1, self.context)
            return reduce(lambda g, k: z3.If(b % k == 0, k, g), sp.divisors(args[0])[1:], one)
        # Z3's remainder is never negative; Python's has the sign of the divisor.
        if isinstance(expr, sp.floor):
            return a / b if args[1].is_positive else z3.If(b > 0, a / b, -a / -b)
        return a % b if args[1].is_positive else z3.If(b > 0, a % b, -(-a % -b))

    def root(self, base: sp.Expr, degree: int) -> Any:
        root, value = (
            self.unknown(sp.Pow(base, sp.Rational(1, degree), evaluate=False)),
            self.number(base),
        )
        self.facts.append(
            z3.Implies(value >= 0, z3.And(root >= 0, z3.Product(*[root] * degree) == value))
        )
        return root

    def unknown(self, expr: sp.Expr) -> Any:
        if expr not in self.unknowns:
            sort = z3.Int if expr.is_integer else z3.Real
            self.unknowns[expr] = value = sort(f"x{len(self.unknowns)}", self.context)
            if expr.is_Symbol and expr.is_nonnegative:
                self.facts.append(value > 0 if expr.is_positive else value >= 0)
        return self.unknowns[expr]


def solve(conditions: Iterable[sp.Basic]) -> Point | None:
    """A candidate that may meet all the conditions, or None if it is certain that nothing does."""
    translation = _Translation()
    solver = z3.Solver(ctx=translation.context)
    solver.set(rlimit=_EFFORT, timeout=_MILLISECONDS, ctrl_c=False)
    solver.add(*map(translation.condition, conditions))
    solver.add(*translation.facts)
    answer = solver.check()
    if answer == z3.unsat:
        return None
    if answer != z3.sat:
        raise Unsupported("Z3 did not settle the arithmetic within its budget.")
    model, point = solver.model(), {}
    for symbol, unknown in translation.unknowns.items():
        if symbol.is_Symbol:
            value = model.eval(unknown, model_completion=True)
            value = value.approx(6) if z3.is_algebraic_value(value) else value
            point[symbol] = sp.Rational(
                value.as_long() if z3.is_int(value) else value.as_fraction()
            )
    return point


def is_impossible(conditions: Iterable[sp.Basic]) -> bool:
    """Whether it is certain that nothing meets all the conditions."""
    try:
        return solve(conditions) is None
    except Unsupported:
        return False


def opaque_symbols(conditions: Iterable[sp.Basic]) -> set[sp.Symbol]:
    """The symbols inside the parts that Z3 has no word for."""
    translation = _Translation()
    for condition in conditions:
        translation.condition(condition)
    return {s for part in translation.unknowns if not part.is_Symbol for s in part.free_symbols}
