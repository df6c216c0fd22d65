"""Each kind of exercise, as a lecturer would define it and students would answer it."""

import json
from fractions import Fraction

import numpy as np
import pytest
import sympy

import hdcalgebra as hdc
from hdcalgebra.course import (
    Condition,
    Counterexample,
    Encoder,
    Formula,
    Identity,
    Number,
    Prediction,
    Sheet,
    Steps,
    setting,
)

x, y = hdc.vectors("x y")

CANCEL = Identity("x * y * x", model="MAP", hint="Sort.", mistakes={"x * y": "Both cancel."})
EXPAND = Identity("k * (x + y)", model="HRR", expanded=True)
ONE_SHIFT = Identity("permute(x, k) * permute(y, k)", model="HRR", most={"permute": 1})
NOISE = Formula("Var(dot(x, y))", model="MAP", mistakes={"d**2": "Not in step."})
GAUSSIAN = Formula("E(x * x)", model="MAP", let={"x": "gaussian"})
PERIOD = Condition("permute(x, 3 * k) == x", model="MAP", mistakes={"k % d == 0": "Thirds."})
MODELS = Prediction("x * y == y * x", model=["MAP", "HRR", "VTB"])
MOVED = Counterexample("permute(x, k) == x", model="MAP", given="d > 1")
BITS = Counterexample("x * y == x", model="BSC")
PHASE = Counterexample("x * x == one", model="FHRR")
UNITARY = Counterexample("u == ~u", model="HRR", let={"u": "unitary"})
MATRIX = Counterexample("x * y == y * x", model="VTB")
SHUFFLE = Counterexample("permute(x, 2, by=P) == x", model="HRR")
FAMILY = Counterexample("sum(v[j] for j in range(n)) == v[0]", model="HRR")
LENGTH = Counterexample("normalize(x) == x", model="HRR")
ORDERED = Encoder(
    "a b",
    model="MAP",
    holds={"f(a, b) * f(a, b) == one": "stay bipolar"},
    fails={"f(a, b) == f(b, a)": "keep the order"},
)
PROOF = Steps(
    "k * (k * x + k * y) == x + y",
    model="MAP",
    laws={"distributivity": "a * (b + c) == a * b + a * c", "cancelling": "a * a == one"},
)
MATRIX_PROOF = Steps(
    "(x * one) * (y * z) == (x * y) * z",
    model="TVTB",
    laws={"identity": "a * one == a", "brackets": "(a * b) * c == a * (b * c)"},
)
HALF = Number(lambda value: None if value == 0.5 else "Not a half.", mistakes={2: "Inverted."})

ANSWERS = {
    "correct": [
        *[(CANCEL, a) for a in ("y", y, "~y", "x*y*x == y", "y = x ⊗ y ⊗ x", x * y * x == y)],
        *[(EXPAND, a) for a in ("k*x + k*y", "bundle(y * k, bind(x, k))")],
        *[(ONE_SHIFT, a) for a in ("permute(x * y, k + k)", "y * permute(x, 2 * k + d)")],
        *[(NOISE, a) for a in ("d", "(d**2 + d) / (d + 1)", hdc.d, sympy.Symbol("d"))],
        (GAUSSIAN, "Var(x) + E(x) * E(x)"),
        *[(PERIOD, a) for a in ("(3 * k) % d == 0", "not (-3 * k) % d > 0")],
        *[(MODELS, a) for a in (["HRR", "MAP"], {"map", "hrr"}, "MAP, HRR")],
        (MOVED, {"x": [1, -1], "k": -7}),
        (MOVED, {"d": 3, "x": np.array([1.0, 1.0, -1.0]), "k": np.int64(2)}),
        (MOVED, {"x": np.random.default_rng(0).choice([-1, 1], 1000), "k": 1}),
        (BITS, {"x": [0, 1], "y": [False, True]}),
        *[(PHASE, {"x": [z]}) for z in (1j, 0.6 - 0.8j, sympy.I, "(1 + I) / sqrt(2)")],
        *[(PHASE, {"x": [z]}) for z in (np.exp(2j), -0.7071 + 0.7071j)],
        (UNITARY, {"u": ["2/3", Fraction(2, 3), sympy.Rational(-1, 3)]}),
        (MATRIX, {"x": [0, 1, 0, 0], "y": [0, 0, 0, 1]}),
        (SHUFFLE, {"x": [1, 2, 3], "P": [1, 2, 0]}),
        (FAMILY, {"v": [[1], [2]], "n": 2}),
        (LENGTH, {"x": [0.6, 0.8000001]}),
        (ORDERED, "a * permute(b)"),
        (ORDERED, lambda p, q: hdc.permute(p, 7) * q),
        (ORDERED, "permute(a, 1, by=P) * b"),
        (PROOF, ["k*k*x + k*k*y"]),
        (PROOF, "k * (k*x + k*y) == x*k**2 + k*y*k == one*x + k*k*y == y + x"),
        (PROOF, ["k * k * (x + y)", "x + y"]),
        (PROOF, ["x + y", "k*k*x + k*k*y", "k * (k * x + k * y)"]),
        (MATRIX_PROOF, ["x * (y * z)"]),
        (Formula("E(dot(sum(v[j] for j in range(n)), v[0])) * n", model="MAP"), "n * d"),
        *[(HALF, a) for a in (0.5, "1/2", Fraction(1, 2), np.float32(0.5))],
    ],
    "wrong": [
        *[(CANCEL, a) for a in ("x", "x == x", "x * y * x == one")],
        (ONE_SHIFT, "permute(x * y, k)"),
        *[(NOISE, a) for a in (1, "d + (d - 1) * (d - 2) * (d - 3)")],
        (GAUSSIAN, "E(x)**2"),
        *[(PERIOD, a) for a in ("k % d == 0", "d > 0")],
        *[(MODELS, a) for a in ([], ["MAP"], ["MAP", "HRR", "VTB"])],
        (MOVED, {"x": [1, 1], "k": 1}),
        (MOVED, {"x": [1, 2], "k": 1}),
        (Counterexample("x == one", model="MAP", given="d > 1"), {"x": [-1]}),
        (BITS, {"x": [1], "y": [-1]}),
        (PHASE, {"x": [2j]}),
        (UNITARY, {"u": [0, 2, 0]}),
        (MATRIX, {"x": [1j, 1, 0, 0], "y": [0, 0, 0, 1]}),
        (SHUFFLE, {"x": [1, 2, 3], "P": [1, 1, 0]}),
        (LENGTH, {"x": [0.6, 0.8]}),
        (LENGTH, {"x": [0, 0]}),
        *[(ORDERED, a) for a in ("a * b", "a + permute(b)")],
        (PROOF, ["k * x + k * y"]),
        (HALF, 2),
    ],
    "unfinished": [
        *[(CANCEL, a) for a in ("x * y * x", "y * x * x", "x*y*x == x*y*x", "x*y*x + zero")],
        *[(EXPAND, a) for a in ("(y + x) * k", "k * (x + y) + zero", "1 * (k * (x + y))")],
        (ONE_SHIFT, "permute(x * permute(y, k), k)"),
        *[(NOISE, a) for a in ("Var(dot(x, y))", "E(dot(y, x)**2)", "Var(dot(x, y)) + 0")],
        *[(GAUSSIAN, a) for a in ("E(x * x)", "E(x**2)")],
        *[(PROOF, a) for a in ([], ["x + y"], ["y + x"], ["(k * y + k * x) * k"])],
        (PROOF, ["x + y * x * x"]),
    ],
    "unreadable": [
        *[(CANCEL, a) for a in ("x *", "z", "d", ["y"], True, "__import__('os')", "x ^ y")],
        (NOISE, "n"),
        *[(PERIOD, a) for a in ("k", "x == x")],
        *[(MODELS, a) for a in (["HRRR"], 3)],
        *[(MOVED, {"x": v, "k": 1}) for v in ([], 1, [[1]], [1, [1]], ["x"], [None], [np.nan])],
        *[(MOVED, a) for a in ([1, -1], {"x": [1, -1]}, {"x": [1, -1], "k": 0.5})],
        (BITS, {"x": [0], "y": [0, 1]}),
        (MATRIX, {"x": [0, 1], "y": [1, 0]}),
        (FAMILY, {"v": [[1]], "n": 2}),
        *[(ORDERED, a) for a in ("a * c", "dot(a, b)", lambda a: a, lambda a, b: np.roll(a, 1)[9])],
        *[(HALF, a) for a in ("half", "1/0", [0.5], float("inf"))],
    ],
    "blank": [
        *[(CANCEL, a) for a in (..., None, "", "...")],
        (MOVED, {"x": ..., "k": 1}),
        (ORDERED, lambda a, b: ...),
        (PROOF, [...]),
    ],
    "unknown": [
        (CANCEL, "x * " * 100_000 + "y"),
        (LENGTH, {"x": [1] * 5_000}),
        (LENGTH, {"x": [10**5_000]}),
        (HALF, 10**5_000),
        (PHASE, {"x": [np.exp(1j * np.pi)]}),
        (UNITARY, {"u": [2 / 3, 2 / 3, -1 / 3]}),
    ],
}
CASES = [(status, *case) for status, cases in ANSWERS.items() for case in cases]


@pytest.mark.parametrize(("status", "exercise", "answer"), CASES, ids=range(len(CASES)))
def test_an_answer_gets_its_status_and_keeps_it_when_saved(status, exercise, answer):
    feedback = exercise.check(answer)
    assert feedback.status == status, feedback
    assert bool(feedback) == (status == "correct")
    if feedback.answer is not None:
        assert exercise.check(json.loads(json.dumps(feedback.answer))).status == status


def test_a_wrong_answer_gets_values_then_advice_then_the_hint():
    text = repr(CANCEL.check("y * x"))
    assert text.index("With d = 1, x = [-1]") < text.index("Both cancel.") < text.index("Sort.")
    assert not CANCEL.check("x").advice
    assert not CANCEL.check("y").hint


def test_a_typical_mistake_is_recognised_in_any_equivalent_form():
    assert NOISE.check("d * d").advice == "Not in step."
    assert PERIOD.check("(k + d) % d == 0").advice == "Thirds."
    assert HALF.check("4 / 2").advice == "Inverted."


def test_an_unquoted_formula_is_pointed_out():
    d = 10_000
    assert all("quotes" in NOISE.check(answer).advice for answer in (d, 1 / d))


def test_the_first_false_step_is_named():
    feedback = PROOF.check(["k*k*x + k*k*y", "x + k*y", "y"])
    assert "Step 2" in feedback.message
    assert "x + k * y" in feedback.evidence


def test_a_correct_proof_names_its_laws():
    evidence = PROOF.check(["k*k*x + k*k*y"]).evidence
    assert evidence.index("(distributivity)") < evidence.index("(cancelling)")


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [(CANCEL, "x"), (NOISE, "1"), (PERIOD, "d > 1"), (ORDERED, "a * b"), (PROOF, ["x"])],
)
def test_unknown_is_never_marked_wrong(monkeypatch, exercise, answer):
    class Undecided:
        status, reason = "unknown", "The budget ran out."

        def __bool__(self):
            return False

    monkeypatch.setattr(setting, "prove", lambda *_: Undecided())
    feedback = exercise.check(answer)
    assert (feedback.status, feedback.evidence) == ("unknown", "The budget ran out.")


def test_the_provers_own_counterexamples_pass():
    for exercise in (MOVED, BITS, PHASE, UNITARY, MATRIX, SHUFFLE, FAMILY, LENGTH):
        verdict = hdc.prove(exercise.claim, exercise.model, exercise.let, exercise.given)
        assert exercise.check(verdict.counterexample), verdict


def test_a_students_text_stays_text():
    markdown = CANCEL.check("<img src=x>\x1b[31m `y`").markdown()
    assert "\x1b" not in markdown
    assert all(line.startswith(">     ") for line in markdown.splitlines() if "<img" in line)


@pytest.mark.parametrize(
    "define",
    [
        lambda: Identity("x * y == y * x", model="MAP"),
        lambda: Identity("x * y", model="MAP", most={"bind": 1}),
        lambda: Identity("x * y", model="MAP", most={"binds": 0}),
        lambda: Formula("1 / d", model="MAP"),
        lambda: Formula("Var(x)", model="NOPE"),
        lambda: Counterexample("E(x) == 0", model="MAP"),
        lambda: Prediction({"a": "x == x"}, model=["MAP", "HRR"]),
        lambda: Encoder("a b", model="MAP"),
        lambda: Encoder("a b", model="MAP", holds={"f(a) == a": "be a"}),
        lambda: Steps("x", model="MAP", laws={}),
        lambda: Sheet({"1": "x == x"}),
    ],
)
def test_a_faulty_exercise_is_refused_when_it_is_defined(define):
    with pytest.raises(hdc.InputError):
        define()


def test_a_misspelt_exercise_name_gets_a_suggestion():
    assert "'warm-up'" in repr(Sheet({"warm-up": CANCEL}).check("warmup", "y"))
