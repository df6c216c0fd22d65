"""Whatever the checker says of a term must be true of its value in the reference evaluator."""

import random
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
import z3

from hdcalgebra.checker import NotProved
from hdcalgebra.checker.arithmetic import Arithmetic
from hdcalgebra.checker.polynomials import IDEMPOTENT, Budget, Poly
from hdcalgebra.checker.proofs import first_goals, guarded
from hdcalgebra.checker.witnesses import Witnessed
from hdcalgebra.errors import Undefined
from hdcalgebra.language.integers import RELATIONS
from hdcalgebra.language.problem import VECTOR_KINDS
from hdcalgebra.prover.hints import POLICIES, Oracle
from hdcalgebra.reference.evaluation import evaluate
from hdcalgebra.reference.sampling import draw_vectors
from tests.prover.claims import CASES, rows

from .meaning import Meaning, rounded

TERMS = rows((CASES / "terms.txt").read_text())
POINTS, MEMBERS = 12, 12
CHOICES = {
    "integer": [-3, -2, -1, -1, 0, 0, 1, 1, 2, 3],
    "count": [1, 2, 3],
    "scalar": [Fraction(k, 2) for k in (-4, -2, -1, 0, 0, 1, 2, 3, 4)],
    "bipolar": [-1, 1],
    "real": [-2, -1, 0, 0.5, 1],
    "complex": [-1, 0, 2, 1j, 1 - 2j, -1 + 0.5j],
    "phasor": [-1, 1, 1j, -0.6 + 0.8j, -0.8 - 0.6j],
}


def drawn(problem, rng, d):
    """Small values for every name, with many zeros and ties."""

    def one(name, kind):
        if kind == "permutation":
            return rng.sample(range(d), d)
        if kind in CHOICES:
            choices = CHOICES[kind]
            return rng.choices(choices, k=d) if kind in VECTOR_KINDS else rng.choice(choices)
        return draw_vectors(problem, name, np.random.default_rng(rng.randrange(99)), d)

    return {
        name: [one(name, kind) for _ in range(MEMBERS)]
        if name in problem.families
        else one(name, kind)
        for name, kind in problem.kinds.items()
    }


def points(problem):
    """Dimensions and values that meet `given`."""
    rng, found = random.Random(0), 0
    sizes = [d for d in range(1, 10) if problem.model.allows(d)][:4]
    for k in range(2_000):
        d = sizes[k % len(sizes)]
        if is_met(problem.given, problem, values := drawn(problem, rng, d), d):
            yield values, d
            if (found := found + 1) == POINTS:
                return


def true_value(term, problem, values, d):
    try:
        return evaluate(term, problem, values, d)
    except Undefined:
        return np.nan


def is_met(condition, *point):
    if condition is None:
        return True
    if condition.op in RELATIONS:
        a, b = (rounded(true_value(side, *point)).real for side in condition.args)
        return not np.isnan(a - b) and RELATIONS[condition.op](a, b)
    parts = [is_met(part, *point) for part in condition.args]
    return any(parts) if condition.op == "or" else all(parts) != (condition.op == "not")


def applies(goal, values, d):
    for relation, gap, defined in goal.comparisons:
        if isinstance(gap, Poly):
            value = Meaning(goal, values, d).poly(gap).flat[0]
        else:
            value = true_value(gap, goal.problem, values, d)
        if defined if np.isnan(value) else not RELATIONS[relation](0, rounded(value).real):
            return False
    return True


def assert_facts(meaning, p):
    """Everything that the checker has noted, and can tell about `p`, holds where it has a value."""
    goal = meaning.algebra

    def defined(array):
        return rounded(array[~np.isnan(array)])

    def value(q):
        return defined(meaning.poly(q))

    for atom, facts in goal.atoms.items():
        if atom < 0 or facts.key[0] == "offset":
            continue
        x = defined(meaning.power(atom))
        assert facts.varies or len(set(x)) <= 1, facts
        assert not facts.is_real or not x.imag.any(), facts
        assert facts.values != "whole" or not (x.real % 1).any(), facts
        assert facts.values != "phase" or (abs(abs(x) - 1) < 1e-6).all(), facts
        if facts.period:
            gap = x * x - x if facts.period == IDEMPOTENT else x**facts.period - 1
            assert (abs(gap) < 1e-6).all(), facts
        for side in (1, -1):
            low = goal.bound(atom, side)
            assert low is None or (side * x.real >= float(low) - 1e-9).all(), facts
    for atom, (e, q) in goal.rules.items():
        assert (abs(defined(meaning.power(atom, e) - meaning.poly(q))) < 1e-6).all()
    assert all(value(q).all() for q in goal.not_zero)
    assert all((value(q).real >= 0).all() for q in goal.not_negative)
    assert not any(value(q).any() for q in goal.relations)
    x = value(p)
    assert (x.real >= float(goal.least(p)) - 1e-9).all() or not goal.is_real(p)
    assert x.all() or not goal.is_not_zero(p)
    assert not (x.real % 1).any() or not goal.is_whole(p)
    assert (x.real % 2 == 1).all() or not goal.is_odd(p)


def assert_z3_allows(goal, p, cases):
    """What Z3 is told leaves room for the true value of each atom."""
    arithmetic = Arithmetic(goal)
    with suppress(NotProved):
        guarded(lambda: arithmetic.poly(p))
    goal.effort = 20_000
    assert not arithmetic.is_impossible(None)
    for values, d in cases:
        meaning, pins = Meaning(goal, values, d), []
        for (atom, r), variable in arithmetic.values.items():
            x = meaning.power(atom, Fraction(1, r)).flat[-1]
            if (
                not np.isnan(x)
                and abs(x - (near := Fraction(x.real).limit_denominator(999))) < 1e-9
            ):
                pins.append(variable == arithmetic.number(near))
        assert arithmetic.solver.check(pins) != z3.unsat, (values, d)


@pytest.mark.parametrize("row", TERMS, ids=str)
def test_what_the_checker_says_of_a_term_is_true(row):
    problem, checked = row.problem, 0
    (term,) = problem.sides
    goals = first_goals(Witnessed(problem, Oracle(POLICIES[1]), Budget(10**6)))
    cases = [(values, d, true_value(term, problem, values, d)) for values, d in points(problem)]
    assert all(any(applies(goal, values, d) for goal in goals) for values, d, _ in cases)
    for goal in goals:
        here = [case for case in cases if applies(goal, *case[:2])]
        with suppress(NotProved, Undefined):
            other = goal.branch()
            if other.surely_defined(partial(other.value, term)) is not None:
                assert not any(np.isnan(truth).any() for *_, truth in here)
        here = [case for case in here if not np.isnan(case[2]).any()]
        checked += len(here)
        try:
            p = goal.value(term)
        except NotProved:  # a refusal is safe
            continue
        for values, d, truth in here:
            meaning = Meaning(goal, values, d)
            assert np.allclose(meaning.poly(p).ravel(), truth), (values, d)
            for anywhere in meaning.at_some_indices():
                assert_facts(anywhere, p)
        if here:
            assert_z3_allows(goal, p, [case[:2] for case in here])
    assert checked
