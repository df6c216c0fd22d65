"""Exact values of the scalars and conditions that depend only on d and integers."""

import math
import operator
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy

from hdcalgebra.errors import TooLarge, Undefined, Unsupported
from hdcalgebra.language.nodes import Node, unroll

MOST_BITS = 10_000
# Z3 tries every split of a product into two, and does not look at its clock meanwhile.
MOST_FACTORS = 16
RELATIONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}


def rational_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    """The power if it is rational, and None if it is irrational."""
    if (base == 0 and exponent < 0) or (base < 0 and exponent.denominator > 1):
        raise Undefined("a division by zero" if base == 0 else "a root of a negative number")
    size = max(abs(base.numerator), base.denominator).bit_length() - 1
    if size * abs(exponent) > MOST_BITS:
        raise TooLarge(f"A number has more than {MOST_BITS:,} bits.")
    if exponent.denominator > 1:
        roots = [sympy.integer_nthroot(n, exponent.denominator) for n in base.as_integer_ratio()]
        if not all(exact for _, exact in roots):
            return None
        base = Fraction(int(roots[0][0]), int(roots[1][0]))
    return base**exponent.numerator


def rational(term: Node, values: Mapping[str, Any], d: int) -> Fraction:
    """The value of a scalar in which no vector appears."""
    if term.op in ("number", "d", "name"):
        return Fraction(
            values[term.value] if term.op == "name" else d if term.op == "d" else term.value
        )
    if term.op == "member":
        return Fraction(values[term.value][position(term.args[0], values, d)])
    if term.op == "sum_over":
        return rational(unroll(term, bounds(term, values, d)), values, d)
    if term.op in ("floordiv", "mod", "gcd"):
        a, b = (integer(arg, values, d) for arg in term.args)
        if term.op != "gcd" and not b:
            raise Undefined("a division by zero")
        return Fraction(math.gcd(a, b) if term.op == "gcd" else divmod(a, b)[term.op == "mod"])
    if term.op not in ("plus", "times", "raise"):
        raise Unsupported(f"{term.op} is not a function of integers")
    args = [rational(arg, values, d) for arg in term.args]
    if term.op != "raise":
        return Fraction(sum(args) if term.op == "plus" else math.prod(args))
    power = rational_power(*args)
    if power is None:
        raise Unsupported("an irrational number stands where integers are computed")
    return power


def integer(term: Node, values: Mapping[str, Any], d: int) -> int:
    """The value of a shift, a count or an index."""
    value = rational(term, values, d)
    if value.denominator != 1:
        raise Undefined("a shift, count or index that is not an integer")
    return int(value)


def position(term: Node, values: Mapping[str, Any], d: int) -> int:
    """The value of a subscript."""
    index = integer(term, values, d)
    if index < 0:
        raise Undefined("a negative subscript")
    return index


def bounds(term: Node, values: Mapping[str, Any], d: int) -> tuple[int, int]:
    """Where a range starts and stops."""
    return integer(term.args[1], values, d), integer(term.args[2], values, d)


def holds(condition: Node | None, values: Mapping[str, Any], d: int) -> bool:
    """Whether a condition on d and numbers is met. A comparison without a value is not met."""
    if condition is None:
        return True
    if condition.op in RELATIONS:
        try:
            a, b = (rational(side, values, d) for side in condition.args)
        except Undefined:
            return False
        return bool(RELATIONS[condition.op](a, b))
    parts = (holds(part, values, d) for part in condition.args)
    return any(parts) if condition.op == "or" else all(parts) != (condition.op == "not")
