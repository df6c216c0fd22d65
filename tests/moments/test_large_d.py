"""Expansions against simulation. Each comparison allows six standard errors, so that the whole
file would raise a false alarm on fewer than one seed in ten million."""

import numpy as np
import pytest
import sympy as sp

import hdcalgebra as hdc
from tests.moments import random_norms

DRAWS = 6_000


def cos(a, b):
    return (a * b.conj()).real.sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def unbound(x, y):
    return np.fft.irfft(np.fft.rfft(x) * abs(np.fft.rfft(y)) ** 2, x.shape[-1])


@pytest.mark.parametrize(
    ("text", "model", "d", "simulate"),
    [
        ("cos(unbind(x * y, y), x)", "HRR", 1024, lambda x, y, z: cos(unbound(x, y), x)),
        ("cos(unbind(x * y, y), x)", "MAP-C", 64, lambda x, y, z: cos(x * y * y, x)),
        ("cos(x + y, x)", "FHRR", 40, lambda x, y, z: cos(x + y, x)),
        ("cos(x + y + z, x)", "MAP", 100, lambda x, y, z: cos(x + y + z, x)),
        ("norm(x + y)", "MAP-C", 50, lambda x, y, z: np.linalg.norm(x + y, axis=-1)),
        (
            "cos(normalize(x + y) + z, x)",
            "HRR",
            100,
            lambda x, y, z: cos((x + y) / np.linalg.norm(x + y, axis=-1, keepdims=True) + z, x),
        ),
    ],
)
def test_expansions_match_simulation(text, model, d, simulate):
    entries = hdc.get_model(model).draw.sample(np.random.default_rng(0), (3, DRAWS, d), d)
    values = simulate(*entries)
    mean, variance = (hdc.derive(f"{op}({text})", model) for op in ("E", "Var"))
    assert not mean.exact
    assert not variance.exact
    assert float(mean.at(d=d)) == pytest.approx(values.mean(), abs=6 * values.std() / DRAWS**0.5)
    spread = ((values - values.mean()) ** 2).std() / DRAWS**0.5
    assert float(variance.at(d=d)) == pytest.approx(
        values.var(), abs=6 * spread + values.var() / 10
    )


def test_the_stated_order_is_the_true_one():
    # In MAP, cos(x + y, x) is sqrt(k / d), where k entries agree.
    mean, variance = (hdc.derive(f"{op}(cos(x + y, x))", "MAP") for op in ("E", "Var"))
    assert mean.order == variance.order == "O(1/d**2)"
    for d in (50, 400):
        true = sum(sp.binomial(d, k) * sp.sqrt(sp.Float(k, 30) / d) for k in range(d + 1)) / 2**d
        assert 0.01 < abs(true - mean.at(d=d)) * d**2 < 1
        assert 0.01 < abs(sp.S.Half - true**2 - variance.at(d=d)) * d**2 < 1


def test_an_approximation_says_so_everywhere():
    result = hdc.derive("sqrt(Var(cos(x + y, x)))", "HRR")
    assert result.order == "O(1/d**(3/2))"
    assert "≈" in repr(result)
    assert result.order in str(result)
    assert r"\approx" in result.markdown()
    assert result.to_json()["exact"] is False


@pytest.mark.parametrize(
    ("text", "model", "expected"),
    [
        ("E(cos(unbind(x * y, y), x))", "HRR", 1 / sp.sqrt(2)),
        ("cos(unbind(x * y, y), x)", "TVTB", 1 / sp.sqrt(2)),
        # E(y**2) / sqrt(E(y**4)), for y uniform on [-1, 1]
        ("E(cos(unbind(x * y, y), x))", "MAP-C", sp.sqrt(5) / 3),
        ("E(cos(sum(v[j] for j in range(n)), v[0]))", "FHRR", 1 / sp.sqrt(sp.Symbol("n"))),
        ("d * Var(dot(x * y, x * y))", "HRR", 6),
        ("E(norm(x))", "HRR", 1),
        ("Var(dot(x, y))", "MAP", sp.oo),
    ],
)
def test_limits(text, model, expected):
    result = hdc.derive(f"limit({text})", model)
    assert result.exact
    assert result.expr == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("limit(dot(x, y) * sqrt(d))", "stays random"),
        ("limit(d**2 * Var(dot(x * y, x * y)) - 6 * d)", "No limit"),
        ("limit(d**3 * (E(cos(x + y, x)) - 1 / sqrt(2)))", "No limit|no finite"),
        ("limit((d % 2) / (d % 2 + 1 / d))", "No limit"),
        ("E(1 / dot(x, y))", "need not exist"),
        ("E(norm(dot(x, y) * z + x / d))", "does not settle"),
    ],
)
def test_where_there_is_no_expansion_the_reason_is_given(text, reason):
    with pytest.raises(hdc.Error, match=reason):
        hdc.derive(f"1 + {text}", "HRR")


def test_random_quantities_with_norms_match_simulation():
    tally = random_norms.run(seed=0, count=24)
    assert min(tally["exact"], tally["expansion"]) >= 5
