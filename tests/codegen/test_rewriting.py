"""Which rewrites are made, and that none is made without the prover."""

import numpy as np
import pytest

import hdcalgebra as hdc
from hdcalgebra.codegen import optimiser
from hdcalgebra.language import elaborate, show
from tests.codegen.comparison import check

U = {"u": "unitary"}
OVER = " for j in range(n))"
REWRITTEN = [
    ("unbind(x * u, u)", "MAP FHRR HRR VTB TVTB BLOCKS-2", U, "x"),
    ("unbind(x * u, u)", "BSC MOD-5", {}, "x"),
    ("u * x * u * y", "MAP", {"u": "bipolar"}, "x * y"),
    ("x * ~u * y * u", "FHRR", {"u": "phasor"}, "x * y"),
    ("unbind(x * u * v, u * v)", "HRR", {"u": "unitary", "v": "unitary"}, "x"),
    ("~u * (u * x)", "TVTB", U, "x"),
    ("u**101 * x", "MAP", U, "u * x"),
    ("k * a + k * b - 2 * k * c + e", "MAP HRR VTB", {}, "k * (a + b - 2 * c) + e"),
    ("k * a + k * permute(b, 1) + c * k", "MAP HRR", {}, "k * (a + permute(b, 1) + c)"),
    (f"sequence(k * v[j]{OVER}", "HRR", {}, f"k * sum(permute(v[j], j){OVER}"),
    ("permute(a * b, k) + permute(x, k)", "MAP HRR VTB", {}, "permute(a * b + x, k)"),
    ("a * k + b * k", "VTB PERMUTED-HRR", {}, "(a + b) * k"),
    (f"sum(k * v[j]{OVER}", "MAP FHRR HRR VTB", {}, f"k * sum(v[j]{OVER}"),
    (f"sum(v[j] * k{OVER}", "TVTB", {}, f"sum(v[j]{OVER} * k"),
    (f"sum(dot(q, v[j]){OVER}", "HRR", {}, f"dot(q, sum(v[j]{OVER})"),
    ("permute(permute(x, k), l)", "HRR VTB BSC", {}, "permute(x, k + l)"),
    ("permute(permute(x, k + d), -k)", "MAP VTB", {}, "x"),
    ("permute(permute(x, 2, by=P), -2, by=P)", "MAP HRR", {}, "x"),
    ("permute(x, k) + permute(y, k)", "MAP", {}, "permute(x + y, k)"),
    ("path(a, b, c)", "HRR", {}, "permute(a * b * c, 3)"),
    ("unbind(permute(x * u, k), permute(u, k))", "FHRR", U, "permute(x, k)"),
    ("cos(x * u, y * u)", "MAP HRR", U, "cos(x, y)"),
    ("~~x * one", "HRR VTB", {}, "x"),
]
KEPT = [
    ("x * x", "MAP", {}),
    ("x * ~x", "FHRR", {}),
    ("x * u * u", "FHRR HRR VTB", U),
    ("u * ~u", "VTB", U),
    ("unbind(x * y, y)", "MAP MAP-C HRR TVTB", {}),
    ("unbind(x * u, u)", "HRR", {"u": "bipolar"}),
    ("k * a + b * k", "VTB", {}),
    ("one * x", "VTB", {}),
    ("bundle(k * a, k * b)", "BSC", {}),
    ("sign(x)", "MAP", {}),
]


def optimised(text, model, let):
    problem = elaborate(text, model, let).relaxed()
    return show(optimiser.optimise(problem, problem.sides[0])[0])


@pytest.mark.parametrize(("text", "models", "let", "cheaper"), REWRITTEN)
def test_rewrites(text, models, let, cheaper):
    for model in models.split():
        assert optimised(text, model, let) == cheaper
        assert check(hdc.compile(text, model, let), text, model, let, 16, on_numpy=True)


@pytest.mark.parametrize(("text", "models", "let"), KEPT)
def test_nothing_is_cancelled_that_let_does_not_allow(text, models, let):
    for model in models.split():
        assert optimised(text, model, let) == show(elaborate(text, model, let).sides[0])


def test_nothing_is_rewritten_unless_the_prover_confirms_it(monkeypatch):
    monkeypatch.setattr(optimiser, "_confirmed", lambda lemma: False)
    for text, models, let, _ in REWRITTEN:
        model = models.split()[0]
        assert optimised(text, model, let) == show(elaborate(text, model, let).sides[0])


def test_the_docstring_states_the_lemma_and_the_assumption():
    source = hdc.compile("unbind(x * u, u)", "HRR", U).source
    assert "a * b * ~b == a, with b unitary" in source
    assert "u: (..., d), real; assumed: unitary." in source


@pytest.mark.parametrize(
    ("text", "transforms"),
    [
        ("unbind(unbind(a * b * c * e, f), g)", 7),
        ("k * a + k * b + k * c", 3),
        ("sum(a[j] * b[j] for j in range(8))", 3),
        ("permute(a * b, 2) * c + a * c", 4),
        ("cos(a * b, c * e)", 4),
        ("normalize(a * b) * ~a", 3),
    ],
)
def test_each_argument_is_transformed_once_and_the_result_once(text, transforms):
    kernel = hdc.compile(text, "HRR")
    arguments = dict.fromkeys(kernel.parameters, np.ones((8, 6), "float32"))
    found = kernel.jitted.lower(**arguments).as_text().count("call @fft")
    assert found == transforms
