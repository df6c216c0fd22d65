"""Writes conditions on d and the parameters for Z3. What it has no word for becomes an unknown."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import sympy as sp
import z3

from hdcalgebra.errors import Unsupported
from hdcalgebra.language.integers import MOST_FACTORS
from hdcalgebra.moments.functions import AtLeast, Divides, Gcd, Remainder

_LARGEST_FACTORED = 10**12


def _factors(expr: sp.Expr) -> int:
    """A bound on the longest product that Z3 gets by multiplying out."""
    if expr.is_Add or expr.is_Mul:
        return (max if expr.is_Add else sum)([_factors(arg) for arg in expr.args])
    if expr.is_Pow and expr.exp.is_Rational:
        return int(max(abs(expr.exp.p) * max(_factors(expr.base), 1), expr.exp.q))
    return 0 if expr.is_Rational else 1


class Translation:
    def __init__(self, conditions: Iterable[sp.Basic]) -> None:
        self.context = z3.Context()
        self.facts: list[Any] = []
        self.unknowns: dict[sp.Expr, Any] = {}
        self.facts.extend([self.condition(condition) for condition in conditions])

    def solution(self, effort: int, milliseconds: int) -> dict[sp.Symbol, sp.Expr] | None:
        solver = z3.Solver(ctx=self.context)
        solver.set(rlimit=effort, timeout=milliseconds, ctrl_c=False)
        solver.add(*self.facts)
        answer = solver.check()
        if answer == z3.unsat:
            return None
        if answer != z3.sat:
            raise Unsupported("Z3 did not settle the arithmetic within its budget.")
        model, point = solver.model(), {}
        for symbol, unknown in self.unknowns.items():
            if symbol.is_Symbol:
                value = model.eval(unknown, model_completion=True)
                value = value.approx(6) if z3.is_algebraic_value(value) else value
                point[symbol] = sp.S(value.as_long() if z3.is_int(value) else value.as_fraction())
        return point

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
        if not isinstance(expr, sp.And | sp.Or | sp.Not):
            raise Unsupported(f"The condition {expr} is not handled.")
        joint = {sp.And: z3.And, sp.Or: z3.Or, sp.Not: z3.Not}[type(expr)]
        return joint(*map(self.condition, expr.args))

    def number(self, expr: sp.Expr) -> Any:
        if expr.is_Atom and not (expr.is_Symbol or expr.is_finite):
            raise Unsupported("A formula has no value at a point that was tried.")
        if expr.is_Integer:
            return z3.IntVal(int(expr), self.context)
        if expr.is_Rational:
            return z3.RatVal(expr.p, expr.q, self.context)
        if (expr.is_Mul or expr.is_Pow) and _factors(expr) > MOST_FACTORS:
            return self.unknown(expr)
        if expr.is_Add or expr.is_Mul:
            parts = map(self.number, expr.args)
            return reduce((lambda a, b: a + b) if expr.is_Add else (lambda a, b: a * b), parts)
        if expr.is_Pow and expr.exp.is_Rational:
            base = self.number(expr.base) if expr.exp.q == 1 else self.root(expr.base, expr.exp.q)
            power = z3.Product(*[base] * abs(expr.exp.p))
            return power if expr.exp > 0 else z3.RealVal(1, self.context) / power
        if isinstance(expr, AtLeast):
            return z3.If(self.condition(sp.Ge(*expr.args)), 1, 0)
        if isinstance(expr, sp.sinc):
            return z3.If(self.number(expr.args[0] / sp.pi) == 0, 1, self.unknown(expr))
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
            return z3.If(self.divides(*args), 1, 0)
        if isinstance(expr, Gcd):
            if not (args[0].is_Integer and 0 < abs(args[0]) <= _LARGEST_FACTORED):
                return None
            one = z3.IntVal(1, self.context)
            return reduce(lambda g, k: z3.If(b % k == 0, k, g), sp.divisors(args[0])[1:], one)
        # Z3's remainder is never negative; Python's has the sign of the divisor.
        if isinstance(expr, sp.floor):
            return a / b if args[1].is_positive else z3.If(b > 0, a / b, -a / -b)
        return a % b if args[1].is_positive else z3.If(b > 0, a % b, -(-a % -b))

    def divides(self, size: sp.Expr, multiple: sp.Expr) -> Any:
        """Divisibility, with facts that spare Z3 some number theory."""
        content, rest = multiple.primitive()
        a, b, whole = map(self.number, (size, rest, multiple))
        if size.is_positive and content.is_Integer and 1 < content <= _LARGEST_FACTORED:
            divisors = sp.divisors(content)
            if rest in (1, -1):
                return z3.Or(*(a == k for k in divisors))
            # a divides c b just if it divides gcd(a, c) b.
            same = reduce(lambda f, k: z3.If(a % k == 0, k * b % a == 0, f), divisors, False)
            self.facts.append(same == (whole % a == 0))
        return whole % a == 0 if size.is_positive else z3.If(a == 0, whole == 0, whole % a == 0)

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
