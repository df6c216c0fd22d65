"""No steps and no hints may get a false claim past the checker."""

import random
from unittest.mock import Mock

import pytest
from sympy import KroneckerDelta, Mod, Sum, Symbol

import hdcalgebra as hdc
from hdcalgebra.checker import NotProved, Proof, Theorem
from hdcalgebra.language import elaborate
from hdcalgebra.models import Levels, Model, Normal, d, m
from hdcalgebra.prover.search import Search
from tests.prover.claims import FALSE, TRUE, rows

from .forging import HOSTILE_STEPS, NORMAL, accepts, careless_hints, with_answers


@pytest.mark.parametrize("row", FALSE, ids=str)
def test_the_search_finds_no_proof_of_a_false_claim(row):
    assert Search(row.problem).run(150_000) is None


@pytest.mark.parametrize("row", FALSE, ids=str)
def test_careless_steps_and_hints_prove_no_false_claim(row):
    problem, rng = row.problem, random.Random(str(row))
    for steps in HOSTILE_STEPS:
        assert not accepts(problem, steps, lambda *_: None), steps
    for _ in range(6):
        assert not accepts(problem, [["normal_form"]], careless_hints(rng))


def atoms(algebra, p):
    return sorted({atom for monomial in p for atom, _ in monomial if algebra.atoms[atom].varies})


def shared(algebra, p):
    return [atom for atom in atoms(algebra, p) if all(atom in dict(monomial) for monomial in p)]


def whole(number):
    return [[[], number, 1]]


def named(algebra, kind):
    return [atom for key, atom in algebra.names.items() if key[0] == kind]


def offset_from_another_range(algebra, subject):
    is_inner = algebra.atoms[subject[1]].key[2] == 1
    return [1, [[[[named(algebra, "floor")[0], 1, 1]], 1, 1]]] if is_inner else None


# Each hint would prove its claim if the checker took it on trust.
FORGED_HINTS = [
    ("MAP | x * sign(y + z) == sign(x * y + x * z)", "sign", lambda a, p: ["odd", 1, shared(a, p)]),
    ("MAP | sign(-x - y) == -sign(x + y)", "sign", lambda a, p: ["odd", max(p.values()), []]),
    ("MAP | sign(x + y + z) == 2 * sign(x + y + z)", "sign", lambda a, p: ["odd", 0, []]),
    ("MAP | sign(x + y + z) == zero", "sign", lambda a, p: ["odd", 0, []]),
    ("MAP-C | sign(x) == x", "sign", lambda a, p: ["cases", atoms(a, p)[0], []]),
    ("MAP-C | sign(x) == x | given d > 0", "sign", lambda a, p: ["odd", 1, atoms(a, p)]),
    (
        "MAP | a * sign(x + y + z) * sign(x + y + z) == 8 * one | a=scalar | given a == 2",
        "sign",
        lambda a, p: ["odd", 1, [a.names["variable", "a", "scalar", None]]],
    ),
    (
        "MAP | sum(1 // (j + 1) * x for j in range(n))"
        " == sum(sum(f[i] for i in range(n)) for j in range(-1, n))",
        "reindex",
        offset_from_another_range,
    ),
    ("HRR | x * x == x * ~x", "order", lambda a, factors: [0, 0]),
    ("HRR | dot(x, permute(x)) == dot(x, permute(x, 2))", "order", lambda a, factors: [0]),
    ("HRR | norm(x + y) == norm(x - y)", "factors", lambda a, p: [whole(1)]),
    ("HRR | unbind(u, v) == one | u=unitary | v=unitary", "pair", lambda a, factors: [0, 1, 0]),
    ("TVTB | u * u == one | u=unitary", "pair", lambda a, factors: [0, 1, 0]),
    ("TVTB | u * u == one | u=unitary | given d > 0", "pair", lambda a, factors: [0, 1, 1]),
    (
        "MAP | sum(f[j] for j in range(n)) == n * f[0]",
        "reindex",
        lambda a, subject: [0, []],
    ),
    (
        "MAP | sum(f[j] for j in range(n)) == sum(f[2 * j] for j in range(n))",
        "reindex",
        lambda a, subject: [2 if "2*" not in repr(list(a.names)) else 1, []],
    ),
]


@pytest.mark.parametrize(
    ("text", "question", "answer"), FORGED_HINTS, ids=lambda p: "" if callable(p) else p[:40]
)
def test_a_forged_hint_is_refused(text, question, answer):
    (row,) = rows(text)
    assert row.prove().status == "refuted"
    forged = Mock(side_effect=answer)
    assert not accepts(row.problem, [["normal_form"]], with_answers(question, forged))
    assert forged.called


FREE = ["witness", {"x": "free", "y": "free"}, [0]]
# Each list of steps would prove its claim if the checker took every step.
FORGED_STEPS = [
    ("MAP | a * a == a | a=scalar | given a >= 0 and a <= 1", [["values", "a"], NORMAL, NORMAL]),
    ("MAP | x * y == y * x | given d == 2 | when d == 1", [["entries"]]),
]


@pytest.mark.parametrize(("text", "steps"), FORGED_STEPS, ids=lambda p: str(p)[:40])
def test_a_forged_step_is_refused(text, steps):
    (row,) = rows(text)
    assert row.prove().status == "refuted"
    assert not accepts(row.problem, steps, lambda *_: None)


@pytest.mark.parametrize("row", TRUE[::4], ids=str)
def test_a_proof_needs_all_of_its_steps_and_no_more(row):
    theorem = Search(row.problem).run(10**6)
    steps, hints = theorem.proof.steps, theorem.proof.hints
    changed = [Proof(steps[:-1], hints), Proof([*steps, ["normal_form"]], hints)]
    for proof in (*changed, Proof(steps, {**hints, "order 0": [0]})):
        with pytest.raises(NotProved):
            Theorem(row.problem, proof)


@pytest.mark.parametrize(
    "row",
    rows("""
    MAP | a[0] * permute(x, k) == a[0] * x | a=scalar | given not (a[k] > 0 or a[k] <= 0) or k == 0
    MAP | permute(x, s[k]) == x | when s[k] % d == 0
    """),
    ids=str,
)
def test_a_negative_subscript_has_no_value(row):
    assert Search(row.problem).run(150_000) is None


@pytest.mark.parametrize(
    "row",
    rows("""
    FHRR | hamming((-one)**0.5, one) == 1 / 2
    FHRR | sign((-one)**0.5) == one
    MAP | x == -x | given sum(sum(j for j in range(2)) for j in range(3)) == 6
    """),
    ids=str,
)
def test_text_without_a_meaning_gets_no_verdict(row):
    with pytest.raises(hdc.InputError):
        row.prove()


def test_a_correlation_is_not_taken_for_a_convolution_in_a_single_block():
    j = Symbol("j", integer=True)
    model = Model(
        "CORRELATED-BLOCKS",
        Normal(1 / d),
        shape=(m, 3),
        bind=lambda x, y, b, i: Sum(x[b, j] * y[b, j - i], (j, 0, 2)),
        inverse=lambda x, b, i: x[b, -i],
        one=lambda b, i: KroneckerDelta(i, 0),
    )
    assert Search(elaborate("u * ~u == one", model, {"u": "unitary"}, "d == 3")).run(10**5) is None


def residues(side, inverse):
    return Model(
        "RESIDUES",
        Levels(3),
        bind=lambda x, y, i: Mod(x[i] + side * y[i], 3, evaluate=False),
        inverse=lambda x, i: Mod(inverse * x[i], 3, evaluate=False),
        one=lambda i: 0,
    )


def test_hamming_is_not_counted_with_powers_where_binding_subtracts():
    with pytest.raises(hdc.InputError):
        hdc.prove("hamming(x, y) == (d - dot(x, y)) / (3 * d)", residues(-1, -1))


def test_minus_one_is_no_counterexample_among_three_levels():
    assert hdc.prove("u == one", residues(1, 1), {"u": "unitary"}).status != "refuted"


@pytest.mark.parametrize(
    ("text", "false"),
    [
        ("FHRR | x**(a / 2) * y == y * x**(a / 2) | a=scalar", "sqrt(x[i]^a)"),
        ("MAP | permute(x * y, -k // 2) == permute(y * x, -k // 2)", "x[i + k // 2]"),
        ("MAP | gcd(2 * k, 0) * x == x * gcd(0, 2 * k)", "2 k = 2 |k|"),
    ],
)
def test_a_derivation_shows_no_false_formula(text, false):
    verdict = rows(text)[0].prove()
    assert verdict and false not in str(verdict)
