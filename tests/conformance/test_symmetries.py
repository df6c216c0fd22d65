import jax.numpy as jnp
import numpy as np
import pytest

import hdcalgebra as hdc
from tests.conformance.correct import convolve, cosine, involution, rng


@pytest.mark.parametrize("d", [5, 16, 1000])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("function", "diagonal", "arguments"),
    [
        (np.multiply, 1, (None, None)),
        (convolve, 2, (1, 1)),
        (lambda x, y: convolve(x, involution(y)), 0, (1, -1)),
        (cosine, 0, (None, None)),
        (lambda x, y: np.tanh(x) * y.std(), 1, (1, 0)),
        (lambda x, y: np.cumsum(x + y), None, (None, None)),
        (lambda x, y: np.sort(x)[:3] + y.max(), 0, (0, 0)),
    ],
)
def test_symmetries(function, diagonal, arguments, dtype, d):
    x, y = rng(d).normal(size=(2, d)).astype(dtype)
    found = hdc.symmetries(function, x, y)
    assert (found.diagonal, found.arguments) == (diagonal, arguments)
    assert hdc.is_equivariant(function, x, y) == (diagonal == 1)
    assert hdc.is_invariant(function, x, y) == (diagonal == 0)
    assert hdc.is_equivariant(function, x, y, argument=0) == (arguments[0] == 1)
    assert hdc.is_invariant(function, x, y, argument=1) == (arguments[1] == 0)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_tolerance_follows_the_size_of_the_values(scale):
    x, y = (scale * rng(0).normal(size=(2, 256))).astype("float32")
    assert hdc.is_equivariant(np.multiply, x, y)
    assert not hdc.is_equivariant(convolve, x, y)
    assert not hdc.is_equivariant(lambda x: x * np.linspace(1, 1.01, 256), x)


def test_bits_batches_and_jax():
    bits = rng(1).random((2, 3, 40)) < 0.5
    assert hdc.is_equivariant(np.logical_xor, *bits)
    assert hdc.is_equivariant(lambda v: jnp.tanh(v.at[0].mul(2).sum(0)), jnp.array(bits[0] * 1.0))


def test_words():
    text = str(hdc.symmetries(convolve, *rng(0).normal(size=(2, 9))))
    assert "all arguments shifted by k: the output shifts by 2k" in text


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (np.add, (np.arange(4), np.arange(5)), "last axis"),
        (np.negative, (np.ones(4),), "constant"),
        (np.negative, (), "no arguments"),
        (lambda x: None, (np.arange(4),), "finite numbers"),
        (rng(0).permutation, (np.arange(40),), "two results"),
        (np.negative, ("text",), "last axis"),
    ],
)
def test_bad_input(function, arguments, message):
    with pytest.raises(hdc.InputError, match=message):
        hdc.symmetries(function, *arguments)
