"""Guards that the terms of the language seldom reach, each called with what it must refuse."""

import random
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
import sympy

from hdcalgebra.checker import NotProved, polynomials
from hdcalgebra.checker.arithmetic import Arithmetic
from hdcalgebra.checker.indices import MOST_AXES, combine
from hdcalgebra.checker.polynomials import ONE, Budget, Poly
from hdcalgebra.checker.proofs import take
from hdcalgebra.checker.witnesses import Witnessed
from hdcalgebra.errors import Undefined
from hdcalgebra.language import elaborate
from hdcalgebra.prover.hints import POLICIES, Oracle, written

from .meaning import Meaning

HALF = Fraction(1, 2)


def fresh(model="HRR"):
    """An algebra `g`, with some values in it."""
    g = Witnessed(elaborate("x * y == x", model), Oracle(POLICIES[1]), Budget(10**6))
    kinds = {"x": "real", "y": "real", "s": "bipolar", "t": "bipolar", "z": "complex"}
    kinds |= {"u": "phasor", "a": "scalar", "b": "scalar", "k": "integer", "n": "count"}
    names = {name: g.variable(name, kind, None) for name, kind in kinds.items()}
    i, j = (g.term((g.atom(("index", "open", k), values="whole"), 1)) for k in range(2))
    return SimpleNamespace(g=g, i=i, j=j, **names)


def power(p, e):
    return Poly({((p.atom, e),): 1})


def member(v, index):
    return v.g.variable("f", "real", index)


def swap(v, inner, e=1):
    return v.g.swapped(((inner.atom, e),), v.j.atom, v.n, inner.atom)


def reindexed_by_itself(v):
    v.g.hints = lambda *_: [1, written(v.j)]
    return v.g.reindexed(member(v, v.j), v.j.atom, ONE, v.n)


def folded_and_moved_by_its_index(_):
    v = fresh("MAP-C")
    v.g.hints = lambda *_: [["P", written(v.j)]]
    return v.g.folded(member(v, v.j), v.j.atom, v.n)


def witnessed(v, kind, choice, subscript=None):
    v.g.witness = {"x": choice}
    return v.g.variable("x", kind, subscript)


def differing(claim, model):
    goal = Witnessed(elaborate(claim, model), Oracle(POLICIES[1]), Budget(10**6))
    goal.equal = False
    return goal


REFUSED = {
    "a complex number for Z3": lambda v: Arithmetic(v.g).poly(v.z),
    "a sign from elsewhere": lambda v: v.g.signs_in(v.s, [v.t.atom]),
    "half of an integer": lambda v: v.g.read_integer(written(v.k * HALF)),
    "an integer in one range": lambda v: v.g.read_integer(written(v.g.integer(v.j * HALF))),
    "the same, further in": lambda v: v.g.read_integer(
        written(v.g.floor(v.g.integer(v.j * HALF), ONE * 2))
    ),
    "a divisor in a hint": lambda v: v.g.read(written(power(v.a, -1)), lambda *_: True),
    "a root in a hint": lambda v: v.g.read(written(power(v.a, HALF)), lambda _, e: e == 1),
    "half the angle of a product": lambda v: v.g.scaled_angle(v.g.multiply(v.u, v.s), HALF),
    "unmoving what is not moved": lambda v: v.g.unmoved(v.g.atoms[v.x.atom].key[1], 0),
    "dividing by a sum": lambda v: v.g.sum_of_entries(power(v.g.bind(v.x, v.y), -1)),
    "the root of a sum": lambda v: v.g.sum_of_entries(power(v.g.bind(v.x, v.y), HALF)),
    "a coefficient that is a sum": lambda v: v.g.constant(1 + sympy.sqrt(2)),
    "swapping with a product": lambda v: swap(v, v.g.folded(member(v, v.i), v.i.atom, v.n)),
    "swapping with a divisor": lambda v: swap(v, v.g.sum(member(v, v.i), v.i.atom, v.n), -1),
    "swapping a triangle": lambda v: swap(v, v.g.sum(member(v, v.i), v.i.atom, v.j)),
    "an index as its own offset": reindexed_by_itself,
    "a product moved by its own index": folded_and_moved_by_its_index,
    "a root of any vector": lambda v: v.g.vector_power(v.g.problem.sides[1], v.a, False),
    "a witness for any member": lambda v: witnessed(v, "real", "free", v.k),
    "a witness for no member": lambda v: witnessed(v, "real", "free", ONE * -1),
    "free entries that sum to 1": lambda v: witnessed(v, "dirichlet", "free"),
    "free entries of a unitary vector": lambda v: witnessed(v, "unitary", "free"),
    "a delta as a vector of signs": lambda v: witnessed(v, "bipolar", "one"),
    "a point with too few axes": lambda v: v.g.point([]),
    "a point between two entries": lambda v: v.g.point([HALF]),
    "one without its axes": lambda _: differing("x == y", "VTB").one(),
    "an empty witness": lambda _: differing("x == y", "MAP").by_witness({}, [0]),
    "a sum as a free entry": lambda v: v.g.free_entries(v.g.sum_of_entries(v.x)),
    "a function as a free entry": lambda v: v.g.free_entries(v.g.sign(v.x)),
    "a size as a free scalar": lambda v: v.g.free_entries(v.g.absolute(v.a, 1)),
    "a method that is no step": lambda v: take(v.g, ["entry", "sign", ""]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_does_not_follow_is_refused(name):
    with pytest.raises(NotProved):
        REFUSED[name](fresh())


@pytest.mark.parametrize("name", [*range(MOST_AXES + 1), "taken"])
def test_an_atom_never_has_the_name_of_an_axis_or_of_another(name, monkeypatch):
    v = fresh()
    monkeypatch.setattr(polynomials, "digest", lambda _: v.a.atom if name == "taken" else name)
    with pytest.raises(NotProved):
        v.g.variable("other", "scalar", None)


@pytest.mark.parametrize(
    ("equal", "step", "permutations"),
    [(False, "normal_form", []), (True, "residues", []), (True, "entries", ["P"])],
)
def test_a_side_without_a_value_closes_only_a_goal_where_it_never_has_one(
    equal, step, permutations
):
    def undefined():
        raise Undefined("a division by zero")

    problem = SimpleNamespace(names=lambda _: permutations)
    with pytest.raises(NotProved):
        take(SimpleNamespace(equal=equal, problem=problem, **{f"by_{step}": undefined}), [step])


def test_z3_is_told_no_fact_about_an_index():
    v = fresh()
    v.g.not_negative |= {v.j - ONE, v.j * -1}  # each in a range of its own
    assert not Arithmetic(v.g).is_impossible(None)


def test_z3_takes_a_floor_apart_only_with_whole_coefficients():
    v = fresh()
    arithmetic = Arithmetic(v.g)
    third = arithmetic.poly(v.g.integer(v.a * Fraction(2, 3)))
    a = arithmetic.poly(v.a)
    assert str(arithmetic.solver.check(2 * a == 3, third == 1)) == "sat"


def test_a_complex_cube_is_not_a_sign_of_its_base():
    g = fresh().g
    a, b = (g.term((g.atom((name,), values="complex"), 1)) for name in "ab")
    assert g.sign(g.product([a, a, a, b])) != g.sign(g.multiply(a, b))  # at a = b = i


def test_a_phase_is_not_taken_out_as_a_number():
    v = fresh()
    entry = v.g.at(v.u, v.g.places([0]))
    assert v.g.stripped(entry) == ([], entry)  # its powers multiply its angle


def test_only_a_level_is_its_own_nearest_level():
    v = fresh("MOD-3")
    assert v.g.nearest(v.u) != v.u


@pytest.mark.parametrize("d", [2, 4, 6])
def test_a_network_is_the_sum_that_it_spells_out(d):
    v, rng = fresh(), random.Random(d)
    leaves = [v.g.names["variable", name, "real", None] for name in "xy"]
    values = {name: [rng.randrange(1, 9) for _ in range(d)] for name in "xy"}

    def form():
        return combine((index, rng.choice([0, 0, 1, 1, -1, 2])) for index in (-2, -1, 0))

    def factor():
        return rng.choice([-1, -1, *leaves]), 1, (form(),)

    tangled = [
        (-1, 1, (((-2, 2),),)),
        (-1, 1, (((-2, 3), (-1, 2)),)),
        (leaves[0], 1, (((-2, 1),),)),
    ]
    for factors in [tangled, *([factor() for _ in range(1 + k % 3)] for k in range(60))]:
        p, meaning = v.g.network(factors, v.g.sizes_in(factors)), Meaning(v.g, values, d)
        assert np.allclose(meaning.poly(p), meaning.net(factors)), factors


J, ROW, COLUMN = (((variable, 1),) for variable in (-1, 0, 1))
TWICE_J, MINUS_J = ((-1, 2),), ((-1, -1),)


def unitary_factors(g, factors):
    for name, kind in (("u", "unitary"), ("v", "unitary"), ("x", "real")):
        g.variable(name, kind, None)
    leaves = {key[1]: atom for key, atom in g.names.items() if key[2:] == ("unitary", None)}
    leaves["x"] = g.names["variable", "x", "real", None]
    return tuple((leaves[name], 1, tuple(index)) for name, *index in factors)


@pytest.mark.parametrize(
    ("model", "factors", "second"),
    [
        ("HRR", [("u", J)], 0),
        ("HRR", [("u", J), ("v", J)], 1),
        ("HRR", [("u", J), ("u", TWICE_J)], 1),
        ("HRR", [("u", ROW), ("u", ROW)], 1),
        ("HRR", [("u", J), ("u", J), ("x", J)], 1),
        ("TVTB", [("u", TWICE_J, ROW), ("u", TWICE_J, COLUMN)], 1),
        ("TVTB", [("u", J, ROW), ("u", MINUS_J, COLUMN)], 1),
        ("BLOCKS-2", [("u", ROW, J), ("u", (), J)], 1),
    ],
)
def test_only_a_row_against_a_row_cancels(model, factors, second):
    g = fresh(model).g
    factors = unitary_factors(g, factors)
    with pytest.raises(NotProved):
        g.cancelled(factors, 0, second, 0)


def test_an_index_that_drops_out_of_a_pair_still_counts_its_values():
    g = fresh().g
    g.sizes = (ONE * 2,)
    factors = unitary_factors(g, [("u", J), ("u", ((-2, 2), *J))])
    assert g.connected(list(factors)) == ONE * 2


def test_minus_one_is_no_witness_among_three_levels():
    v = fresh("MOD-3")
    assert v.g.atoms[witnessed(v, "levels", "signs").atom].period == 3


def test_an_even_power_of_a_complex_number_is_not_positive():
    g = fresh().g
    z = g.term((g.atom(("z",), values="complex"), 1))
    assert not g.is_positive_power(z, -2) and not g.is_not_negative(power(z, 2))


def test_a_real_multiple_of_d_is_not_congruent_to_zero():
    v = fresh()
    (d,) = v.g.sizes
    assert v.g.residue(v.g.integer(v.g.multiply(v.a, d)), d)  # a may be 1 / d


def test_a_root_keeps_to_the_size_of_a_new_argument():
    v = fresh()
    half = v.g.floor(v.j, ONE * 2).atom
    root = v.g.rebuilt(half, HALF, lambda p: p * 2 if p == v.j else p)
    assert root == v.g.absolute(v.j, HALF) != power(v.j, HALF)
