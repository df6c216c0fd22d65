"""The primitives that lowered formulas are built from."""

import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike, DTypeLike

from hdcalgebra.kernels._arrays import _dot, _reflect, _shift
from hdcalgebra.kernels._support import _require


def _parameters(name: str, value: Any, *fields: str) -> tuple[Any, ...]:
    """The arrays of a distribution, which must all have one shape."""
    kind = "GaussianHV(mu, var)" if "mu" in fields else "DirichletHV(alpha)"
    found = all(hasattr(value, field) for field in fields)
    given = "an array" if isinstance(value, Array) else type(value).__name__
    _require(found, f"{name} must be a {kind}, got {given}")
    arrays = tuple(getattr(value, field) for field in fields)
    expected, actual = jnp.shape(arrays[0]), jnp.shape(arrays[-1])
    _require(expected == actual, f"{name}.{fields[-1]} must have shape {expected}, got {actual}")
    return arrays


def _for_model(model: object, kernels: dict[str, Any]) -> Any:
    """The kernel for a model, by its name in any letter case."""
    name = str(model).upper()
    _require(name in kernels, f"model must be one of {', '.join(kernels)}, got {name[:80]!r}")
    return kernels[name]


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


def _octaves(b: Array, a: Array) -> Array:
    """How often to halve b to bring it within a factor of 2 of a, read from their bits."""
    form = jnp.finfo(a.dtype)
    b, a = (lax.bitcast_convert_type(x, f"int{form.bits}") for x in (b, a))
    return (jnp.where(b < a, b - a + (2**form.nmant - 1), b - a) >> form.nmant).astype(form.dtype)


def _halved(b: Array, k: Array) -> Array:
    """b / 2**k, exactly. It takes two steps, since 2**k alone could overflow."""
    form = jnp.finfo(b.dtype)
    k = k.astype(f"int{form.bits}")
    for part in (k >> 1, k - (k >> 1)):
        b *= lax.bitcast_convert_type((form.maxexp - 1 - part) << form.nmant, b.dtype)
    return b


def _others(x: Array) -> Array:
    """For each entry of x >= 0, the sum of all the others."""
    total = jnp.sum(x, axis=-1, keepdims=True)
    leads = x > 0.75 * total
    return jnp.where(leads, jnp.sum(jnp.where(leads, 0, x), axis=-1, keepdims=True), total - x)


def _at_least_zero(x: Array) -> Array:
    """A variance without the rounding error that took it below zero. The gradient is kept."""
    return x - lax.stop_gradient(jnp.minimum(x, 0))


def _convolve(*pairs: tuple[Array, Array]) -> Array:
    """Entry i is the sum over the pairs and over j of x[j] * y[i - j], modulo the length."""
    first, *others = (jnp.fft.rfft(x) * jnp.fft.rfft(y) for x, y in pairs)
    return jnp.fft.irfft(sum(others, first), pairs[0][0].shape[-1])


def _inner(*pairs: tuple[Array, Array]) -> Array:
    """The sum of the pairs' dot products: in one pass, or as matmuls where batch axes differ."""
    if len({x.shape for pair in pairs for x in pair}) == 1:
        first, *others = (x * y for x, y in pairs)
        return jnp.sum(sum(others, first), -1)
    first, *others = (_dot(x, y) for x, y in pairs)
    return sum(others, first)


def _filled(x: ArrayLike, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """`x` with its last axes at their full lengths."""
    return jnp.broadcast_to(jnp.asarray(x, dtype), jnp.broadcast_shapes(jnp.shape(x), shape))


def _chosen(name: str, family: Array, rank: int, places: Any, *shape: int) -> Array:
    """The members at these places, on axes of that shape. A member has `rank` axes."""
    axis = family.ndim - rank - 1
    first, last, n = min(places, default=0), max(places, default=-1), family.shape[axis]
    _require(first >= 0, f"{name} has no member {first}: members are numbered from 0")
    _require(last < n, f"{name} must have at least {last + 1} members, got {n}")
    if list(places) == list(range(first, last + 1)):
        members = lax.slice_in_dim(family, first, last + 1, axis=axis)
    else:
        members = jnp.take(family, jnp.asarray(places), axis)
    return members.reshape(*family.shape[:axis], *shape, *family.shape[axis + 1 :])


def _advanced(x: Array, steps: Any, axis: int, rank: int) -> Array:
    """Entry j along the axis is x[j + steps]. Batch axes stand before the last `rank` axes."""
    back = -steps % x.shape[axis]
    back = jnp.expand_dims(back, range(1 - rank, 0)) if jnp.ndim(back) else back
    return jnp.moveaxis(_shift(jnp.moveaxis(x, axis, -1), back), -1, axis)


def _multiples(step: int, count: int, n: int) -> Array:
    """0, step, 2 * step, ... modulo n."""
    step = (step + n // 2) % n - n // 2
    _require(abs(step) * count < 2**31, f"the stride {step} is too large for {count} entries")
    return step * jnp.arange(count, dtype=jnp.int32) % n


def _strided(x: Array, step: int, axis: int) -> Array:
    """Entry j along the axis is x[step * j], with indices modulo the length."""
    n = x.shape[axis]
    return _reflect(x, (axis,)) if step == -1 else jnp.take(x, _multiples(step, n, n), axis)


def _scattered(x: Array, step: int) -> Array:
    """Entry i is the sum of the x[j] with step * j = i, modulo the length."""
    n = x.shape[-1]
    if step == -1:
        return _reflect(x, (-1,))
    return jnp.zeros_like(x).at[..., _multiples(step, n, n)].add(x)


def _gathered(x: Array, shape: tuple[int, ...], slopes: tuple[tuple[int, ...], ...]) -> Array:
    """On a grid of that shape, the entries whose subscripts have these slopes along its axes."""
    places = []
    for row, n in zip(slopes, x.shape[-len(slopes) :], strict=True):
        steps = (_multiples(step, count, max(n, 1)) for step, count in zip(row, shape, strict=True))
        places.append(sum(jnp.meshgrid(*steps, indexing="ij", sparse=True)) % max(n, 1))
    return x[..., *places]


def _looped(term: Callable[..., Array], n: int, depth: int, *arguments: Any) -> Array:
    """The sum of term(*arguments, j) for j below n, one term at a time, also in the gradient."""
    limit = "this formula has nested loops over the entries, and takes at most 256 of them"
    _require(depth == 0 or n <= 256, f"{limit}, got {n}")
    one: Callable[[Array], Array] = jax.checkpoint(lambda j: term(*arguments, j))
    places = jnp.arange(1, n, dtype=jnp.int32)
    return lax.scan(lambda total, j: (total + one(j), None), one(jnp.int32(0)), places)[0]


def _by_rows(function: Callable[..., Array], *arrays: Array) -> Array:
    """A number from vectors of one shape. A lone CPU takes a few rows at a time, in its cache."""
    arrays = tuple(jnp.broadcast_arrays(*arrays))
    count, *row = arrays[0].shape
    alone = [device.platform for device in jax.devices()] == ["cpu"]
    sharded = any(any(jax.typeof(x).sharding.spec) for x in arrays)
    if not row or arrays[0].size <= 2**18 or sharded or not alone:
        return function(*arrays)
    most = max(1, 2**17 // math.prod(row))
    rows = next((n for n in range(most, most // 4, -1) if count % n == 0), most)

    def value_and_slopes(block: tuple[Array, ...]) -> tuple[Array, tuple[Array, ...]]:
        value, pull = jax.vjp(function, *block)
        return value, pull(jnp.ones_like(value))

    @jax.custom_jvp
    def blocked(*whole: Array) -> Array:
        values: Array = lax.map(lambda block: function(*block), whole, batch_size=rows)
        return values

    @blocked.defjvp
    def in_one_pass(whole: tuple[Array, ...], tangents: tuple[Array, ...]) -> tuple[Array, Array]:
        values, slopes = lax.map(value_and_slopes, whole, batch_size=rows)
        return values, _inner(*zip(slopes, tangents, strict=True))

    return blocked(*arrays)


def _in_decimals(formula: Callable[[Any], Any]) -> float:
    """A formula in 50 digits, with no bound on the exponent. It is given the type of number."""
    import decimal

    with decimal.localcontext(decimal.Context(50, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)):
        return float(formula(decimal.Decimal))


def _gamma(x: Any) -> Any:
    """The gamma function of a decimal number, to 30 digits, by Stirling's series."""
    below = math.prod((x + k for k in range(100)), start=1)
    y, number = x + 100, type(x)
    series = ((1, 12), (-1, 360), (1, 1260), (-1, 1680), (1, 1188), (-691, 360360), (1, 156))
    rest = sum(p / (q * y ** (2 * k + 1)) for k, (p, q) in enumerate(series))
    root = number("2.5066282746310005024157652848110452530070")  # of 2 pi
    return root * (y * y.ln() - y + rest).exp() / (y.sqrt() * below)


def _binomial(n: int, k: int, number: Any) -> Any:
    """The binomial coefficient, as a decimal number."""
    if n < 0 or k < 0 or k > n or n < 5_000:
        return number(
            0 if k < 0 else math.comb(n, k) if n >= 0 else (-1) ** k * math.comb(k - n - 1, k)
        )
    return _gamma(number(n + 1)) / (_gamma(number(k + 1)) * _gamma(number(n - k + 1)))
