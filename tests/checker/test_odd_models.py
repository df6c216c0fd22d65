"""A model that lacks just one law must not be taken to have it."""

import pytest
from sympy import KroneckerDelta, Mod, Sum, Symbol

import hdcalgebra as hdc
from hdcalgebra.checker import NotProved
from hdcalgebra.checker.operations import Operations
from hdcalgebra.checker.polynomials import Budget
from hdcalgebra.checker.terms import Terms
from hdcalgebra.language import elaborate
from hdcalgebra.models import Levels, Model, Normal, Phases, builtin, d, m
from hdcalgebra.prover.hints import POLICIES, Oracle

j = Symbol("j", integer=True)


def odd(draw=None, **changes):
    """MAP-C, with some operations changed."""
    usual = {"bind": lambda x, y, i: x[i] * y[i], "inverse": lambda x, i: x[i], "one": lambda i: 1}
    return Model("ODD", draw or Normal(), **usual | changes)


def algebra(model, hints=None):
    return Operations(model, False, hints or Oracle(POLICIES[1]), Budget(10**6))


SHIFTED = odd(inverse=lambda x, i: x[i + 1])
LACKING = {
    "~~x == x": (SHIFTED, "inverts powers"),
    "~one == one": (
        odd(inverse=lambda x, i: x[-i], one=lambda i: KroneckerDelta(i, 1)),
        "inverts powers",
    ),
    "~(x * x) == ~x * ~x": (
        odd(inverse=lambda x, i: 2 * Sum(x[j], (j, 0, d - 1)) / d - x[i]),
        "monoid",
    ),
    "x * one == x": (odd(one=lambda i: 2), "commutative"),
    "x * y * z == x * (y * z)": (
        odd(bind=lambda x, y, i: x[i] * y[i] + (x[i] - x[i + 1]) * (y[i] - y[i + 1])),
        "monoid",
    ),
}
CONVOLUTION = {"bind": builtin.HRR.bind, "inverse": builtin.HRR.inverse, "one": builtin.HRR.one}


@pytest.mark.parametrize("claim", LACKING)
def test_powers_get_no_law_that_the_model_lacks(claim):
    model, law = LACKING[claim]
    assert hdc.prove(claim, model).status == "refuted"
    assert not algebra(model).obeys(law)


@pytest.mark.parametrize("model", [SHIFTED, odd(one=lambda i: KroneckerDelta(i, 0))])
def test_powers_commute_with_moves_only_where_all_entries_are_alike(model):
    assert not algebra(model).is_by_entry()


def test_an_inverse_that_shifts_is_no_mirror():
    g = algebra(SHIFTED, lambda *_: [[None, []]])
    with pytest.raises(NotProved):
        g.straightened(g.variable("x", "real", None))


@pytest.mark.parametrize(
    ("model", "claim"),
    [
        (odd(inverse=lambda x, i: x[i] + 1), "zero**e == zero"),
        (
            odd(
                bind=lambda x, y, i: x[i] * (y[i] - y[i + 1]), inverse=lambda x, i: x[i] - x[i + 1]
            ),
            "one**e == one",
        ),
    ],
)
def test_a_power_is_its_base_only_where_zero_stays_zero(model, claim):
    assert hdc.prove(claim, model, {"e": "integer"}, "e != 0").status == "refuted"
    g = algebra(model)
    base = g.one() * claim.startswith("one")
    assert g.fold(base, g.term((g.side, 1)) * -1) != base


def thrice_less_twice_the_cube(x, i):
    """Undoes binding where a Fourier coefficient has size 1, and also where its square is 1/2."""
    k = Symbol("k", integer=True)
    return 3 * x[-i] - 2 * Sum(x[-j] * x[-k] * x[i - j - k], (j, 0, d - 1), (k, 0, d - 1))


@pytest.mark.parametrize(
    "model",
    [
        odd(Phases(), **CONVOLUTION),
        odd(**CONVOLUTION | {"inverse": thrice_less_twice_the_cube}),
        odd(
            shape=(m, m),
            bind=lambda x, y, r, c: Sum(x[r, j] * y[j + 1, c + 1], (j, 0, m - 1)),
            inverse=lambda x, r, c: x[c, r],
            one=lambda r, c: KroneckerDelta(r, c),
        ),
    ],
)
def test_unitary_means_orthogonal_only_for_a_real_convolution_or_matrix_product(model):
    assert not algebra(model).is_orthogonal()


def test_signs_have_no_period_where_one_is_not_all_ones():
    let = {"x": "bipolar", "e": "integer"}
    assert hdc.prove("x**e == x**(e + 2)", odd(one=lambda i: 2), let).status == "refuted"
    problem = elaborate("x", odd(one=lambda i: 2), {"x": "bipolar"})
    assert not Terms(problem, None, Budget(10**4)).is_unit(problem.sides[0])


def test_hamming_among_levels_keeps_the_axes_that_its_powers_need():
    model = odd(
        Levels(3),
        shape=(m, m),
        bind=lambda x, y, r, c: Mod(x[r, c] + y[r, c], 3, evaluate=False),
        inverse=lambda x, r, c: Mod(-x[r, c], 3, evaluate=False),
        one=lambda r, c: 0,
    )
    assert not Terms(elaborate("hamming(x, y)", model), None, Budget(10**4)).flat


def test_a_unitary_vector_of_a_complex_convolution_has_no_unit_phases():
    problem = elaborate("u", odd(Phases(), **CONVOLUTION), {"u": "unitary"})
    assert not Terms(problem, Oracle(POLICIES[1]), Budget(10**4)).is_unit(problem.sides[0])
