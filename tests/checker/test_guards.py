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
from hdcalgebra.prover.hints import written

from .meaning import Meaning

HALF = Fraction(1, 2)


def fresh(model="HRR", **answers):
    """An algebra `g` that gets these answers, with some values in it."""
    g = Witnessed(elaborate("x * y == x", model), lambda _, q, __: answers.get(q), Budget(10**6))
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

    for _ in range(60):
        factors = [
            (rng.choice([-1, -1, *leaves]), 1, (form(),)) for _ in range(rng.randrange(1, 4))
        ]
        p, meaning = v.g.network(factors, v.g.sizes_in(factors)), Meaning(v.g, values, d)
        assert np.allclose(meaning.poly(p), meaning.net(factors)), factors
