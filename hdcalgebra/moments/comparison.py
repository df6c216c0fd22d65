"""Decides a claim between statistics, from their exact formulas alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from random import Random
from typing import Any

import sympy as sp

from hdcalgebra.errors import InputError, TooLarge, Undefined, Unsupported
from hdcalgebra.language import Problem
from hdcalgebra.models import m
from hdcalgebra.moments.cases import is_impossible
from hdcalgebra.moments.derivation import has_divergence
from hdcalgebra.moments.domain import Domain
from hdcalgebra.moments.engine import Engine
from hdcalgebra.moments.formulas import numerator, tidy
from hdcalgebra.moments.functions import evaluate, mean_of, variance_of
from hdcalgebra.moments.narration import clipped
from hdcalgebra.moments.polynomials import NoExactForm
from hdcalgebra.moments.result import Comparison

Point = Mapping[sp.Symbol, sp.Expr]

_SMALL_SIDES = 5
_SMALL_POINTS = 12  # for each side
_MOST_CANDIDATES = 40
_MOST_ENTRIES = 256  # of a counterexample that lists a vector
_LARGEST_COUNT = 10_000  # at which a sum or a binomial is still worked out
_TRIED = {"count": (1, 2, 3, 4), "integer": (0, 1, 2, -1, 3), "scalar": (1, 2, 0, -1)}


def compare(problem: Problem) -> Comparison:
    """Whether the two sides agree for every d and parameter that `given` allows."""
    if len(problem.sides) != 2:
        raise InputError("A claim is an equality, left == right.")
    try:
        if has_divergence(problem):
            from hdcalgebra.moments.kl import compare_kl

            return compare_kl(problem)
        return _compare(problem)
    except NoExactForm as refusal:
        advice = "An approximation proves nothing; state its limit(...) instead."
        return Comparison("undecided", reason=f"{refusal} {advice}")
    except (Unsupported, TooLarge) as refusal:
        return Comparison("undecided", reason=str(refusal))


def _compare(problem: Problem) -> Comparison:
    engine = Engine(problem)
    domain, (left, right) = engine.domain, map(engine.value, problem.sides)
    if engine.asymptotics.formal:
        raise Unsupported(
            "It is not shown that this quotient by a random norm has moments. Write it with cos "
            "or normalize, which are bounded."
        )
    if left.is_infinite and right.is_infinite:
        raise Unsupported("Both limits are infinite.")
    given = domain.condition(problem.given)
    defined, assumed = sp.And(given, *engine.ring.guards), engine.asymptotics.series.assumed
    claim = _Claim(domain, left, right, sp.And(defined, *assumed))
    claim.check_defined(given, defined)
    shown = [clipped(str(domain.public(tidy(side)))) for side in (left, right)]
    steps = (*engine.narrator.steps, "So the left side is `{}`, and the right `{}`.".format(*shown))
    condition = domain.condition(problem.exactly_when)
    found = claim.search(condition, equal=False)
    if found is None and problem.exactly_when is not None:
        found = claim.search(~condition, equal=True)
    if found is not None:
        return replace(found, steps=steps)
    if assumed and not is_impossible([defined, ~sp.And(*assumed)]):
        raise Unsupported(f"The limit is found only where {domain.public(sp.And(*assumed))}.")
    return Comparison("equal", (*steps, claim.conclusion))


@dataclass(frozen=True)
class _Claim:
    """Two formulas, in the domain's own symbols, and where both are meant and have a value."""

    domain: Domain
    left: sp.Expr
    right: sp.Expr
    scope: sp.Basic

    @cached_property
    def gap(self) -> sp.Expr:
        """A formula that is zero just where the sides agree."""
        difference = self.left - self.right
        return sp.S.One if difference.has(sp.oo, -sp.oo) else numerator(difference)

    @property
    def conclusion(self) -> str:
        problem = self.domain.problem
        if problem.exactly_when is not None:
            return f"Z3 confirms that they agree exactly when `{problem.exactly_when_text}`."
        if self.gap == 0:
            return "Their difference multiplies out to 0."
        where = f" where `{problem.given_text}`" * (problem.given is not None)
        return f"Z3 confirms that their difference is 0 for all values{where}."

    def check_defined(self, given: sp.Basic, defined: sp.Basic) -> None:
        """Refuse a claim that is about nothing."""
        if defined == sp.true or any(self.values(p, sp.true) for p in self.small_points()):
            return
        if is_impossible([given]):
            raise Undefined(f"Nothing meets the condition {self.domain.problem.given_text!r}.")
        if is_impossible([defined]):
            raise Undefined("The claim has a value nowhere.")
        from hdcalgebra.moments.solver import solve

        point = solve([self.scope])
        if point is None or not self.values(point, sp.true):
            raise Unsupported("No point was found at which the claim has a value.")

    def small_points(self) -> Iterator[Point]:
        symbols, problem = self.domain.symbols, self.domain.problem
        names = [name for name in symbols if name not in problem.families]
        for side in range(1, _SMALL_SIDES + 1):
            choices = product(*(_TRIED[problem.kinds[name]] for name in names))
            for choice in islice(choices, _SMALL_POINTS):
                numbers = zip(map(symbols.get, names), map(sp.Integer, choice), strict=True)
                yield {m: sp.Integer(side), **dict(numbers)}

    def search(self, condition: sp.Basic, equal: bool) -> Comparison | None:
        """A point that meets `condition` and where the sides are equal, or else differ.

        None means that there is certainly no such point.
        """
        if not equal and self.gap == 0:
            return None
        for point in self.small_points():
            if found := self.example(point, condition, equal):
                break
        else:
            found = self.solved([self.scope, condition], condition, equal)
        model = self.domain.problem.model
        for _ in range(_MOST_CANDIDATES):  # look below the dimension that was found
            side = model.side(found.counterexample["d"]) if found and found.counterexample else 0
            if side <= 1 or not (self.domain.symbols or side > _SMALL_SIDES):
                break
            try:
                halved = self.solved([self.scope, condition, m <= side // 2], condition, equal)
                smaller = halved or self.solved([self.scope, condition, m < side], condition, equal)
            except Unsupported:
                break
            if smaller is None:
                break
            found = smaller
        return found

    def solved(
        self, facts: Sequence[sp.Basic], condition: sp.Basic, equal: bool
    ) -> Comparison | None:
        """`search`, by Z3. A candidate that fails is split off and settled by itself."""
        from hdcalgebra.moments.solver import opaque_symbols, solve

        shape = self.domain.problem.model.shape
        inside = [entry < size for entry, size in zip(self.domain.entries, shape, strict=True)]
        inside = inside if self.gap.has(*self.domain.entries) else []
        pending: list[tuple[list[sp.Basic], Point]] = [([*facts, *inside], {})]
        for _ in range(_MOST_CANDIDATES):
            if not pending:
                return None
            known, fixed = pending.pop()
            gap = numerator(self.gap.xreplace(fixed)) if fixed else self.gap
            asked = [fact.xreplace(fixed) for fact in known] + [
                sp.Eq(gap, 0) if equal else sp.Ne(gap, 0)
            ]
            if (point := solve(asked)) is None:
                continue
            if found := self.example({**point, **fixed}, condition, equal):
                return found
            symbol = min(opaque_symbols(asked) & point.keys(), key=str, default=None)
            if symbol is None or abs(point[symbol]) > _LARGEST_COUNT:
                break
            pending += [([*known, sp.Ne(symbol, point[symbol])], fixed)]
            pending += [(known, {**fixed, symbol: point[symbol]})]
        public = (clipped(str(self.domain.public(tidy(side)))) for side in (self.left, self.right))
        raise Unsupported(
            "The sides are {} and {}. No point tried tells against the claim, and it was not "
            "shown for all.".format(*public)
        )

    @cached_property
    def public(self) -> tuple[sp.Basic, ...]:
        return tuple(map(self.domain.public, (self.left, self.right, self.scope)))

    def values(self, point: Point, condition: sp.Basic) -> dict[str, Any] | None:
        """Every parameter at a point, with arrays filled in, if the claim is about that point."""
        domain, problem = self.domain, self.domain.problem
        values: dict[str, Any] = {"d": problem.model.dimension(int(point.get(m, 1)))}
        values |= {name: point.get(symbol, sp.S.One) for name, symbol in domain.symbols.items()}
        heavy = any(
            side.has(sp.Sum, sp.binomial, sp.gamma) or _has_exponents(side) for side in self.public
        )
        if heavy and max(map(abs, values.values())) > _LARGEST_COUNT:
            return None
        if problem.names("gaussian") or problem.families & domain.symbols.keys():
            if values["d"] > _MOST_ENTRIES:
                return None
            try:
                values |= _arrays(problem, values)
            except Undefined:
                return None
        scope = self.public[2] & domain.public(condition)
        entries = range(values["d"]) if scope.has(domain.entry) else range(1)
        try:
            met = all(evaluate(scope, {**values, str(domain.entry): i}) == sp.true for i in entries)
        except (TypeError, ZeroDivisionError):  # a comparison without a value
            return None
        return values if met else None

    def example(self, point: Point, condition: sp.Basic, equal: bool) -> Comparison | None:
        """The counterexample at a point, if exact evaluation shows that it is one."""
        from hdcalgebra.reference.numbers import exact_sign

        problem, entry = self.domain.problem, self.domain.entry
        values, by_entry = self.values(point, condition), problem.sides[0].is_vector
        open_ = (
            problem.names("gaussian", "scalar", "permutation")
            or problem.families & self.domain.symbols.keys()
        )
        if values is None or (by_entry and values["d"] > _MOST_ENTRIES):
            return None
        if (
            equal
            and open_
            and self.gap.xreplace(
                {k: v for k, v in point.items() if k.is_integer and k not in self.domain.entries}
            )
            != 0
        ):
            return None  # agreement at one value of a scalar shows nothing
        sides = [evaluate(side, values) for side in self.public[:2]]
        places = [{str(entry): i} for i in range(values["d"] if by_entry else 1)]
        left, right = ([evaluate(side, {**values, **at}) for at in places] for side in sides)
        if not all(x.is_number and x.is_extended_real for x in (*left, *right)):
            return None
        gaps = (a - b for a, b in zip(left, right, strict=True))
        if any(gap.is_infinite or exact_sign(gap) for gap in gaps) == equal:
            return None
        return Comparison(
            "different",
            counterexample=_counterexample(problem, values),
            left=left if by_entry else left[0],
            right=right if by_entry else right[0],
            reason="The sides agree here, although the condition is not met." * equal,
        )


def _has_exponents(expr: sp.Basic) -> bool:
    return any(not power.exp.is_number for power in expr.atoms(sp.Pow))


def _arrays(problem: Problem, values: Mapping[str, Any]) -> dict[str, Any]:
    """Small, fixed numbers for the means, the variances and the families of scalars."""
    from hdcalgebra.reference import family_sizes

    rng, d = Random(0), values["d"]
    sizes = family_sizes(problem, {name: int(value) for name, value in values.items()}, d)

    def filled(shape: Sequence[int], low: int) -> Any:
        if shape:
            return [filled(shape[1:], low) for _ in range(shape[0])]
        return rng.randint(low, 5)

    arrays = {}
    for name, kind in problem.kinds.items():
        members = [sizes[name]] if name in sizes else []
        if kind == "gaussian":
            arrays[str(mean_of(name))] = filled([*members, d], -3)
            arrays[str(variance_of(name))] = filled([*members, d], 1)
        elif members and kind in _TRIED:
            arrays[name] = filled(members, 1)
    return arrays


def _counterexample(problem: Problem, values: Mapping[str, Any]) -> dict[str, Any]:
    found = {"d": values["d"]}
    for name, kind in problem.kinds.items():
        if kind == "gaussian":
            found[name] = {"mu": values[str(mean_of(name))], "var": values[str(variance_of(name))]}
        elif kind == "permutation":
            found[name] = list(range(min(values["d"], _LARGEST_COUNT)))
        elif kind in _TRIED:
            value = values[name]
            found[name] = int(value) if getattr(value, "is_Integer", False) else value
    return found
