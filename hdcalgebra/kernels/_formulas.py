"""The primitives that lowered formulas are built from."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from hdcalgebra.kernels._support import _require


def _parameters(name: str, value: Any, *fields: str) -> tuple[Any, ...]:
    """The arrays of a distribution, which must all have one shape."""
    kind = "GaussianHV(mu, var)" if "mu" in fields else "DirichletHV(alpha)"
    found = all(hasattr(value, field) for field in fields)
    _require(found, f"{name} must be a {kind}, got {type(value).__name__}")
    arrays = tuple(getattr(value, field) for field in fields)
    expected, actual = jnp.shape(arrays[0]), jnp.shape(arrays[-1])
    _require(expected == actual, f"{name}.{fields[-1]} must have shape {expected}, got {actual}")
    return arrays


def _series(single: tuple[float, ...], double: tuple[float, ...], *points: Array) -> Array:
    """The sum of c[k] times all monomials of degree k in the points, by Horner's rule."""
    *lower, leading = double if jnp.result_type(*points).itemsize == 8 else single
    sums: list[Any] = [leading] * len(points)
    for coefficient in reversed(lower):
        carried: Any = coefficient
        for place, point in enumerate(points):
            carried = sums[place] = sums[place] * point + carried
    return jnp.asarray(sums[-1])


def _residual(b: Array, c: Array, a: Array) -> Array:
    """b - c * a. Each factor is split in two halves, whose products are exact."""
    form = jnp.finfo(a.dtype)
    c_high, a_high = (lax.reduce_precision(x, form.nexp, (form.nmant - 1) // 2) for x in (c, a))
    c_low, a_low = c - c_high, a - a_high
    residual: Array = b - c_high * a_high - c_high * a_low - c_low * a_high - c_low * a_low
    return residual


def _others(x: Array) -> Array:
    """For each entry of x >= 0, the sum of all the others."""
    total = jnp.sum(x, axis=-1, keepdims=True)
    leads = x > 0.75 * total
    return jnp.where(leads, jnp.sum(jnp.where(leads, 0, x), axis=-1, keepdims=True), total - x)


def _at_least_zero(x: Array) -> Array:
    """A variance without the rounding error that took it below zero. The gradient is kept."""
    return x - lax.stop_gradient(jnp.minimum(x, 0))


def _convolve(x: Array, y: Array) -> Array:
    """Entry i is the sum over j of x[j] * y[i - j], with indices modulo the length."""
    return jnp.fft.irfft(jnp.fft.rfft(x) * jnp.fft.rfft(y), x.shape[-1])


def _strided(x: Array, step: int, start: ArrayLike, axis: int) -> Array:
    """Entry j along the axis is x[step * j + start], with indices modulo the length."""
    n = x.shape[axis]
    if step in (1, -1):
        moved = x if step == 1 else jnp.flip(x, axis)
        return jnp.roll(moved, (-start if step == 1 else start + 1) % n, axis)  # type: ignore[operator]
    return jnp.take(x, (_multiples(step, n) + start % n) % n, axis)  # type: ignore[operator]


def _scattered(x: Array, step: int) -> Array:
    """Entry i is the sum of the x[j] with step * j = i, modulo the length."""
    return jnp.zeros_like(x).at[..., _multiples(step, x.shape[-1])].add(x)


def _multiples(step: int, n: int) -> Array:
    """0, step, 2 * step, ... modulo n."""
    step = (step + n // 2) % n - n // 2
    _require(abs(step) * n < 2**31, f"the stride {step} is too large for a length of {n}")
    return step * jnp.arange(n, dtype=jnp.int32) % n


def _looped(term: Callable[[Array], Array], n: int) -> Array:
    """term(0) + ... + term(n - 1), one term at a time, also in the gradient."""
    places = jnp.arange(1, n, dtype=jnp.int32)
    first = term(jnp.int32(0))
    return lax.scan(lambda total, j: (total + jax.checkpoint(term)(j), None), first, places)[0]
