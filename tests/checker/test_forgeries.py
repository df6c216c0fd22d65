"""No steps and no hints may get a false claim past the checker."""

import random

import pytest

from hdcalgebra.checker import NotProved, Proof, Theorem
from hdcalgebra.prover.search import Search
from tests.prover.claims import FALSE, TRUE, rows

from .forging import HOSTILE_STEPS, accepts, careless_hints, with_answers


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


# Each hint would prove its claim if the checker took it on trust.
FORGED_HINTS = [
    ("MAP | x * sign(y + z) == sign(x * y + x * z)", "sign", lambda a, p: ["odd", 1, shared(a, p)]),
    ("MAP | sign(-x - y) == -sign(x + y)", "sign", lambda a, p: ["odd", max(p.values()), []]),
    ("MAP | sign(x + y + z) == 2 * sign(x + y + z)", "sign", lambda a, p: ["odd", 0, []]),
    ("MAP | sign(x + y + z) == zero", "sign", lambda a, p: ["odd", 0, []]),
    ("MAP-C | sign(x) == x", "sign", lambda a, p: ["cases", atoms(a, p)[0], []]),
    ("MAP-C | sign(x) == x | given d > 0", "sign", lambda a, p: ["odd", 1, atoms(a, p)]),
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


@pytest.mark.parametrize(("text", "question", "answer"), FORGED_HINTS, ids=lambda p: str(p)[:40])
def test_a_forged_hint_is_refused(text, question, answer):
    (row,) = rows(text)
    assert row.prove().status == "refuted"
    assert not accepts(row.problem, [["normal_form"]], with_answers(question, answer))


@pytest.mark.parametrize("row", TRUE[::4], ids=str)
def test_a_proof_needs_all_of_its_steps_and_no_more(row):
    theorem = Search(row.problem).run(10**6)
    steps, hints = theorem.proof.steps, theorem.proof.hints
    changed = [Proof(steps[:-1], hints), Proof([*steps, ["normal_form"]], hints)]
    for proof in (*changed, Proof(steps, {**hints, "order 0": [0]})):
        with pytest.raises(NotProved):
            Theorem(row.problem, proof)
